"""Kernels over one row at a time."""

from typing import Any

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.primitives import (
    LANES,
    PER_CACHE_LINE,
    SCRATCH,
    copy_lanes,
    float_scratch,
    index_scratch,
    prefetch,
)
from tagwright.compute.sparse import Sparse

_STRIPES, _RUN = 64, 128
_ONE, _AHEAD = np.uint64(1), np.uint64(24)


@lean_kernel
def fill(array: Floats, value: np.float32) -> None:
    """Unlike assigning to a slice, this compiles to vector instructions."""
    for i in range(len(array)):
        array[i] = value


@lean_kernel
def dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@lean_kernel
def add_product(rows: Sparse, row: int, matrix: Sparse, totals: Floats) -> None:
    """Add the product of one sparse row and a sparse matrix to `totals`.

    A loop over each short row of the matrix would end in a mispredicted branch. So they are first
    copied end to end, `LANES` at a time, and each overwrites the excess of the one before.
    """
    starts, columns, values = matrix
    if not len(values):  # it need not even have the rows
        return
    places, terms, size = index_scratch(), float_scratch(), 0
    for i in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
        _look_ahead(rows.columns, i, matrix)
        inner, factor = np.uint64(rows.columns[i]), rows.values[i]
        start, end = starts[inner], starts[inner + np.uint64(1)]
        while start + LANES <= len(values):
            copy_lanes(columns, start, np.uint32(1), places, size)
            copy_lanes(values, start, factor, terms, size)
            size, start = size + min(end - start, LANES), start + LANES
            if size > SCRATCH - LANES:
                size = _add_terms(places, terms, size, totals)
            if start >= end:
                break
        if start < end:  # too near the matrix's end to read ahead
            size = _add_terms(places, terms, size, totals)
            for j in range(start, end):
                totals[columns[j]] += factor * values[j]
    _add_terms(places, terms, size, totals)


@lean_kernel
def _look_ahead(inner: Ints, i: Any, matrix: Sparse) -> None:
    last = np.uint64(len(inner) - 1)
    prefetch(matrix.starts, inner[min(i + _AHEAD + _AHEAD, last)])
    start = matrix.starts[inner[min(i + _AHEAD, last)]]
    for line in range(3):  # a fixed number, which leaves no branch to mispredict
        prefetch(matrix.columns, start + line * PER_CACHE_LINE)
        prefetch(matrix.values, start + line * PER_CACHE_LINE)


@lean_kernel
def _add_terms(places: Ints, terms: Floats, size: int, totals: Floats) -> int:
    for i in range(np.uint64(size)):
        totals[places[i]] += terms[i]
    return 0


@lean_kernel
def add_products(rows: Sparse, matrix: Sparse, totals: Floats) -> None:
    for row in range(len(totals)):
        add_product(rows, row, matrix, totals[row])


@lean_kernel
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


@lean_kernel
def values_at(matrix: Sparse, row: int, columns: Ints, places: Ints, values: Floats) -> None:
    """As `value_at` for several columns, searched in step. `places` is scratch, as uint64."""
    start, size = matrix.starts[row], matrix.starts[row + 1] - matrix.starts[row]
    for i in range(len(columns)):
        places[i], values[i] = start, 0
    if size == 0:
        return
    while size > 1:
        half = np.uint64(size >> 1)
        for i in range(len(columns)):
            places[i] += half * np.uint64(matrix.columns[places[i] + half] <= columns[i])
        size -= size >> 1
    for i in range(len(columns)):
        values[i] = matrix.values[places[i]] * (matrix.columns[places[i]] == columns[i])


@lean_kernel
def pick_best(scores: Floats, best: Ints, best_scores: Floats) -> None:
    """Fill `best` with the positions of the highest scores, best first; ties go to the earlier.

    `best` must be no longer than `scores`, and `best_scores` as long as `best`.
    """
    last, floor = len(best) - 1, _floor(scores, len(best))
    size, places = 0, index_scratch()
    for start in range(0, len(scores), _RUN):
        run, n_passed = scores[start : start + _RUN], np.uint64(0)
        if size > last and not _any_above(run, floor):
            continue
        for i in range(len(run)):  # with no branch to mispredict
            places[n_passed] = i
            n_passed += np.uint64(not run[i] < floor)
        for i in places[:n_passed]:
            score = run[i]
            if size > last and score <= floor:
                continue
            place = np.uint64(min(size, last))
            while place > 0 and best_scores[place - _ONE] < score:
                best[place], best_scores[place] = best[place - _ONE], best_scores[place - _ONE]
                place -= _ONE
            best[place], best_scores[place] = start + i, score
            size += 1
            if size > last:
                floor = best_scores[last]


@lean_kernel
def _floor(scores: Floats, count: int) -> np.float32:
    """A score that `count` reach, and not many more: the count-th of the maxima of some stripes."""
    floor, maxima = np.float32(-np.inf), float_scratch()[:_STRIPES]
    if count > _STRIPES:
        return floor
    fill(maxima, floor)
    for start in range(0, len(scores) - _STRIPES + 1, _STRIPES):
        for i in range(_STRIPES):
            maxima[i] = max(maxima[i], scores[np.uint64(start + i)])
    for maximum in maxima:
        reached = np.int32(0)
        for other in maxima:
            reached = np.int32(reached + (other >= maximum))
        floor = max(floor, maximum if reached >= count else floor)
    return floor


@lean_kernel
def _any_above(scores: Floats, floor: np.float32) -> bool:
    """With no early way out, this compiles to vector instructions."""
    found = False
    for i in range(len(scores)):
        found |= scores[i] > floor
    return found
