"""Kernels over one row at a time."""

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import kernel
from tagwright.compute.sparse import Sparse


@kernel
def add_product(rows: Sparse, row: int, matrix: Sparse, totals: Floats) -> None:
    """Add the product of one sparse row and a sparse matrix to `totals`."""
    starts, columns, values = matrix
    for i in range(rows.starts[row], rows.starts[row + 1]):
        inner, factor = np.uint64(rows.columns[i]), rows.values[i]
        for j in range(np.uint64(starts[inner]), np.uint64(starts[inner + np.uint64(1)])):
            totals[columns[j]] += factor * values[j]


@kernel
def value_at(matrix: Sparse, row: int, column: int) -> float:
    """One cell of a matrix whose rows are sorted by column."""
    low, size = matrix.starts[row], matrix.starts[row + 1] - matrix.starts[row]
    if size == 0:
        return 0.0
    while size > 1:
        half = size >> 1
        low += half * (matrix.columns[np.uint64(low + half)] <= column)
        size -= half
    return float(matrix.values[low]) if matrix.columns[low] == column else 0.0


@kernel
def column_at(matrix: Sparse, rows: Ints, column: int) -> Floats:
    values = np.empty(len(rows), np.float32)
    for i in range(len(rows)):
        values[i] = value_at(matrix, rows[i], column)
    return values


@kernel
def pick_best(scores: Floats, best: Ints, best_scores: Floats) -> None:
    """Fill `best` with the positions of the highest scores, best first; ties go to the earlier.

    `best` must be no longer than `scores`, and `best_scores` as long as `best`.
    """
    last = len(best) - 1
    # Each of len(best) stripes has a maximum, so the least of those is a floor for the winners.
    best_scores[:] = -np.inf
    for start in range(0, len(scores), len(best)):
        stripe = scores[start : start + len(best)]
        for i in range(len(stripe)):
            best_scores[i] = max(best_scores[i], stripe[i])
    floor = best_scores[0]
    for i in range(len(best)):
        floor = min(floor, best_scores[i])
    size = 0
    for position in range(len(scores)):
        score = scores[position]
        if score < floor or (size > last and score <= best_scores[last]):
            continue
        place = min(size, last)
        while place > 0 and best_scores[place - 1] < score:
            best[place], best_scores[place] = best[place - 1], best_scores[place - 1]
            place -= 1
        best[place], best_scores[place] = position, score
        size += 1
        if size > last:
            floor = best_scores[last]
