"""Sparse rows in half the bytes, for the features of a whole corpus.

A cell has its column in the upper 24 bits. The lower 8 are a positive value under 2, to within 3%.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.primitives import prefetch
from tagwright.compute.sparse import Sparse, offsets
from tagwright.compute.threads import slices
from tagwright.errors import InputError

MOST_COLUMNS = 1 << 24
_VALUE_BITS, _VALUE_MASK = np.uint32(8), np.uint32(255)
# The byte is a run of a float32's bits: the last four of its exponent, and four of its mantissa.
_DROPPED_BITS, _LEAST = np.uint32(19), np.float32(2.0**-15).view(np.uint32)
_VALUES = ((np.arange(256, dtype=np.uint32) << _DROPPED_BITS) + _LEAST).view(np.float32)
_PER_CACHE_LINE, _FOUR = 16, np.uint64(4)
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
        return Sparse(starts, cells >> _VALUE_BITS, _VALUES.take(cells.astype(np.uint8)))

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


def stack(parts: Iterable[Packed]) -> Packed:
    """It holds one part at a time. A buffer grows in place, where an array would be copied."""
    cells, lengths = bytearray(), [np.empty(0, np.int64)]
    for part in parts:
        cells += part.cells.data
        lengths.append(np.diff(part.starts))
    return Packed(offsets(np.concatenate(lengths)), np.frombuffer(cells, np.uint32))


@lean_kernel
def column_of(cell: Any) -> Any:
    return np.uint32(cell >> _VALUE_BITS)


@lean_kernel
def value_of(cell: Any) -> Any:
    return _VALUES[cell & _VALUE_MASK]


@lean_kernel
def prefetch_row(matrix: Packed, row: int) -> None:
    """Rows are visited in no order, and waiting for each would take longer than using it."""
    start = matrix.starts[row]
    for i in range(start, min(matrix.starts[row + 1], start + _MOST_PREFETCHED), _PER_CACHE_LINE):
        prefetch(matrix.cells, i)


@lean_kernel
def dot(cells: Ints, vector: Floats) -> np.float32:
    """In four sums, so that no addition waits for the one before."""
    first = second = third = fourth = np.float32(0)
    at, size = np.uint64(0), np.uint64(len(cells))
    while at + _FOUR <= size:
        first += _term(cells[at], vector)
        second += _term(cells[at + np.uint64(1)], vector)
        third += _term(cells[at + np.uint64(2)], vector)
        fourth += _term(cells[at + np.uint64(3)], vector)
        at += _FOUR
    while at < size:
        first += _term(cells[at], vector)
        at += np.uint64(1)
    return (first + second) + (third + fourth)


@lean_kernel
def _term(cell: Any, vector: Floats) -> Any:
    return value_of(cell) * vector[column_of(cell)]
