"""Sparse rows in a form that kernels take and model files store.

SciPy does the rearranging. It is imported only for that, because suggesting never needs it.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tagwright.compute.arrays import Floats, Ints, expect


class Sparse(NamedTuple):
    """Row r holds `columns[starts[r]:starts[r + 1]]` and the matching `values`."""

    starts: Ints  # int64
    columns: Ints  # uint32: unsigned, so that kernels need not check for negative indices
    values: Floats  # float32

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def row_numbers(self) -> Ints:
        """The row of each stored value."""
        return np.repeat(np.arange(self.n_rows, dtype=np.int32), self.lengths)

    def row(self, row: int) -> tuple[Ints, Floats]:
        start, end = self.starts[row : row + 2]
        return self.columns[start:end], self.values[start:end]

    def take(self, rows: slice | Ints) -> "Sparse":
        if isinstance(rows, slice):
            starts = self.starts[rows.start : rows.stop + 1]
            span = slice(starts[0], starts[-1])
            return Sparse(starts - starts[0], self.columns[span], self.values[span])
        return from_scipy(self.to_scipy(np.iinfo(np.int32).max)[rows])

    def where(self, kept: Ints) -> "Sparse":
        """The same rows with only the values that `kept` marks."""
        before = np.zeros(len(kept) + 1, np.int32 if len(kept) < 2**31 else np.int64)
        before[1:] = kept
        starts = before.cumsum(out=before)[self.starts].astype(np.int64)
        del before
        return Sparse(starts, self.columns[kept], self.values[kept])

    def is_in(self, other: "Sparse") -> Ints:
        """By stored value: whether the other has its cell too. No row may repeat a column."""
        own, theirs = (
            one.row_numbers().astype(np.int64) << 32 | one.columns for one in (self, other)
        )
        return np.isin(own, theirs, assume_unique=True)

    def column_sums(self, n_columns: int) -> Floats:
        return np.asarray(self.to_scipy(n_columns).T @ np.ones(self.n_rows, np.float32))

    def square_sums(self, n_columns: int) -> Floats:
        return self._replace(values=self.values**2).column_sums(n_columns)

    def keeping(self, columns: Ints) -> "Sparse":
        """Only the columns that this mask marks, renumbered."""
        kept = self.where(columns[self.columns])
        return kept._replace(columns=(columns.cumsum() - 1).astype(np.uint32)[kept.columns])

    def with_rows(self, n_rows: int) -> "Sparse":
        """Empty rows added at the end."""
        return self._replace(starts=padded(self.starts, n_rows + 1, self.starts[-1]))

    def transposed(self, n_columns: int) -> "Sparse":
        return from_scipy(self.to_scipy(n_columns).T)

    def check(self, n_rows: int, n_columns: int) -> None:
        """Raise ValueError unless a kernel can take this for a matrix of that shape."""
        check_offsets(self.starts, n_rows, len(self.values))
        expect(self.columns, np.uint32, len(self.values))
        expect(self.values, np.float32, len(self.values))
        if len(self.columns) and self.columns.max() >= n_columns:
            raise ValueError(f"a matrix has more than its {n_columns} columns")

    def to_scipy(self, n_columns: int) -> Any:
        from scipy.sparse import csr_array

        # With narrow offsets SciPy shares the columns instead of widening a copy of them.
        starts = self.starts.astype(np.int32) if self.starts[-1] < 2**31 else self.starts
        parts = self.values, self.columns.view(np.int32), starts
        return csr_array(parts, shape=(self.n_rows, n_columns))


def offsets(lengths: Ints | Sequence[int]) -> Ints:
    """Where each of the rows with these lengths starts, then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def check_offsets(starts: Ints, n_rows: int, size: int) -> None:
    expect(starts, np.int64, n_rows + 1)
    if starts[0] != 0 or starts[-1] != size or (starts[1:] < starts[:-1]).any():
        raise ValueError("a matrix has rows that are out of place")


def padded(array: Floats, length: int, value: float = 0) -> Floats:
    if length == len(array):
        return array
    return np.concatenate(
        [array, np.full((length - len(array), *array.shape[1:]), value, array.dtype)]
    )


def add(first: Sparse, second: Sparse, n_columns: int) -> Sparse:
    return from_scipy(first.to_scipy(n_columns) + second.to_scipy(n_columns))


def empty(n_rows: int) -> Sparse:
    return Sparse(np.zeros(n_rows + 1, np.int64), np.empty(0, np.uint32), np.empty(0, np.float32))


def from_lists(rows: Sequence[Sequence[int]]) -> Sparse:
    """Rows with a one in each listed column."""
    columns = np.fromiter(chain.from_iterable(rows), np.uint32)
    return Sparse(offsets(list(map(len, rows))), columns, np.ones(len(columns), np.float32))


def from_pairs(
    rows: Ints, columns: Ints, shape: tuple[int, int], values: Floats | None = None
) -> Sparse:
    """A matrix with these values, or else ones, summed where a pair of row and column repeats."""
    from scipy.sparse import coo_array

    values = np.ones(len(rows), np.float32) if values is None else values
    return from_scipy(coo_array((values, (rows, columns)), shape=shape))


def from_scipy(matrix: Any) -> Sparse:
    rows = matrix.tocsr()
    columns = rows.indices.astype(np.int32, copy=False).view(np.uint32)
    return Sparse(rows.indptr.astype(np.int64), columns, rows.data.astype(np.float32, copy=False))


def stack(parts: Iterable[Sparse]) -> Sparse:
    """It holds one part at a time. A buffer grows in place, where an array would be copied."""
    lengths, columns, values = [np.empty(0, np.int64)], bytearray(), bytearray()
    for part in parts:
        lengths.append(part.lengths)
        columns += np.ascontiguousarray(part.columns, np.uint32).data
        values += np.ascontiguousarray(part.values, np.float32).data
    starts = offsets(np.concatenate(lengths))
    return Sparse(starts, np.frombuffer(columns, np.uint32), np.frombuffer(values, np.float32))
