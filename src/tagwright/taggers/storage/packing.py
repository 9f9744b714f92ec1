"""Storing an array in fewer bytes, with no loss, in ways that are quick to undo."""

import math
import sys

import msgspec
import numpy as np

from tagwright.compute.arrays import Array

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SMALLEST = 4096  # values; a shorter array is not worth the time
_SAMPLE = 100_000  # values, which show whether compressing pays


class Packing(msgspec.Struct, frozen=True, omit_defaults=True):
    """How to restore an array from the unsigned integers that stand for it."""

    dtype: str
    running: bool = False  # they are the steps from one value to the next
    halves: bool = False  # they are the upper 16 bits of a float32
    levels: tuple[float, ...] = ()  # they are positions in this list
    compressed: tuple[str, tuple[int, ...]] | None = None  # their own type and shape


def pack(array: Array) -> tuple[Array, Packing | None]:
    found = array.size >= _SMALLEST and (_coarse(array) or _narrow(array))
    if not found:
        return array, None
    numbers, packing = found
    sample = numbers.reshape(-1)[numbers.size // 2 :][:_SAMPLE]
    if len(sample) < _SAMPLE or len(zstd.compress(sample.data, 1)) > sample.nbytes * 2 / 3:
        return numbers, packing
    packing = msgspec.structs.replace(packing, compressed=(numbers.dtype.name, numbers.shape))
    return np.frombuffer(zstd.compress(numbers.data, 1), np.uint8), packing


def unpack(stored: Array, packing: Packing | None) -> Array:
    if packing is None:
        return stored
    if packing.compressed:
        kind, shape = packing.compressed
        try:
            raw = zstd.ZstdDecompressor().decompress(stored.data, 4 * math.prod(shape))
        except zstd.ZstdError as error:
            raise ValueError(error) from None
        stored = np.frombuffer(raw, kind).reshape(shape)
    if packing.halves:
        return np.left_shift(stored, 16, dtype=np.uint32).view(np.float32)
    if packing.levels:
        return np.array(packing.levels, np.float32)[stored]
    return stored.cumsum(dtype=np.int64) if packing.running else stored.astype(packing.dtype)


def _coarse(array: Array) -> tuple[Array, Packing] | None:
    """Two bytes for each value that `rounded` has left, or one if few of them differ."""
    if array.dtype != np.float32 or np.bitwise_or.reduce(array.view(np.uint32), None) & 0xFFFF:
        return None
    upper, used = (array.view(np.uint32) >> 16).astype(np.uint16), np.zeros(1 << 16, bool)
    used[upper] = True
    levels = (np.flatnonzero(used).astype(np.uint32) << 16).view(np.float32)
    if len(levels) > 256 or not np.isfinite(levels).all():
        return upper, Packing("float32", halves=True)
    codes = (used.cumsum() - 1).astype(np.uint8)
    return codes[upper], Packing("float32", levels=tuple(levels.tolist()))


def _narrow(array: Array) -> tuple[Array, Packing] | None:
    """Whole numbers in the smallest type that holds them."""
    running = array.dtype == np.int64 and array.ndim == 1 and bool((array[1:] >= array[:-1]).all())
    numbers = np.diff(array, prepend=0) if running else array
    if array.dtype.kind not in "iuf" or not 0 <= numbers.min() <= (top := numbers.max()) < 2**32:
        return None
    narrow = numbers.astype(np.min_scalar_type(int(top)))
    if narrow.itemsize >= array.itemsize or (array.dtype.kind == "f" and (narrow != array).any()):
        return None
    return narrow, Packing(array.dtype.name, running)
