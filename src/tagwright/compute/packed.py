"""Sparse rows in half the bytes, for the features of a whole corpus.

A cell has its column in the upper 24 bits. The lower 8 are a positive value under 2, to within 3%.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import lean_kernel, plain
from tagwright.compute.primitives import PER_CACHE_LINE, prefetch
from tagwright.compute.sparse import Sparse, offsets
from tagwright.compute.threads import slices
from tagwright.errors import InputError

MOST_COLUMNS = 1 << 24
_VALUE_BITS, _VALUE_MASK = np.uint32(8), np.uint32(255)
# The byte is a run of a float32's bits: the last four of its exponent, and four of its mantissa.
_DROPPED_BITS, _LEAST = np.uint32(19), np.float32(2.0**-15).view(np.uint32)
_MOST_PREFETCHED = 256  # further along a row, the processor sees the pattern itself
_ROWS_AT_ONCE = 20_000  # of which a copy is no burden


class Packed(NamedTuple):
    """Row r holds `cells[starts[r]:starts[r + 1]]`."""

    starts: Ints  # int64
    cells: Ints  # uint32

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    def take(self, rows: slice | Ints) -> Sparse:
        """A copy, which is unpacked."""
        if isinstance(rows, slice):
            starts = self.starts[rows.start : rows.stop + 1]
            starts, cells = starts - starts[0], self.cells[starts[0] : starts[-1]]
        else:
            lengths = self.starts[rows + 1] - self.starts[rows]
            starts = offsets(lengths)
            shifts = np.repeat(self.starts[rows] - starts[:-1], lengths)
            cells = self.cells[shifts + np.arange(starts[-1])]
        return Sparse(starts, plain(column_of)(cells), plain(value_of)(cells))

    def parts(self, start: int = 0, stop: int | None = None) -> Iterator[Sparse]:
        """These rows, some thousands at a time."""
        for rows in slices((self.n_rows if stop is None else stop) - start, _ROWS_AT_ONCE):
            yield self.take(slice(start + rows.start, start + rows.stop))


def pack(matrix: Sparse) -> Packed:
    if matrix.columns.max(initial=0) >= MOST_COLUMNS:
        raise InputError(f"A model cannot learn from more than {MOST_COLUMNS:,} features.")
    cells = np.maximum(matrix.values.view(np.uint32), _LEAST)
    cells -= _LEAST - (np.uint32(1) << _DROPPED_BITS - np.uint32(1))  # which rounds to the nearest
    cells >>= _DROPPED_BITS
    np.minimum(cells, _VALUE_MASK, out=cells)
    cells |= matrix.columns << _VALUE_BITS
    return Packed(matrix.starts, cells)


def stack(parts: Iterable[Packed], most: int) -> Packed:
    """For up to `most` cells, holding one part at a time. Room left over takes no memory."""
    cells, lengths, end = np.empty(most, np.uint32), [np.empty(0, np.int64)], 0
    for part in parts:
        start, end = end, end + len(part.cells)
        cells[start:end] = part.cells
        lengths.append(np.diff(part.starts))
    return Packed(offsets(np.concatenate(lengths)), cells[:end])


@lean_kernel
def column_of(cell: Any) -> Any:
    return np.uint32(cell >> _VALUE_BITS)


@lean_kernel
def value_of(cell: Any) -> Any:
    return np.uint32(((cell & _VALUE_MASK) << _DROPPED_BITS) + _LEAST).view(np.float32)


@lean_kernel
def prefetch_row(matrix: Packed, row: int) -> None:
    """Rows are visited in no order, and waiting for each would take longer than using it."""
    start = matrix.starts[row]
    for i in range(start, min(matrix.starts[row + 1], start + _MOST_PREFETCHED), PER_CACHE_LINE):
        prefetch(matrix.cells, i)


@lean_kernel
def dot(cells: Ints, vector: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(np.uint64(len(cells))):
        total += value_of(cells[i]) * vector[column_of(cells[i])]
    return total
