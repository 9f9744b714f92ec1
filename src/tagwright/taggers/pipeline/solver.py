"""A weight vector for each tag: its centroid, or a linear scorer fitted to chosen documents.

Both are sums of document vectors, built in a dense scratch vector and then pruned.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.packed import Packed, column_of, dot, prefetch_row, value_of
from tagwright.compute.primitives import prefetch
from tagwright.compute.sparse import Sparse, stack
from tagwright.compute.table import mix
from tagwright.compute.threads import in_threads
from tagwright.taggers.pipeline.settings import PipelineSettings

# Every scorer starts at "no". A document that shares nothing with a tag's examples then needs no
# correction, so a few hard negatives can stand in for all the documents.
INTERCEPT = -1.3
# The negatives left out would have held down the weights of common features. Penalising each
# weight by its feature's summed square does their work: it is the diagonal of their squared loss.
_PENALTY_PER_SQUARE = 0.6
_TYPICAL_IDF = 6.0
CENTROID_FLOOR = 0.036  # of a unit vector
_SETTLED_MARGIN = 0.1
_MOST_PIECES, _LEAST_PIECE = 48, 2000  # the least is in documents; each piece needs scratch
_ROOM = 100_000  # for the weights that a kernel gives back at once


class Solver(NamedTuple):
    cost: float
    passes: int
    seed: int
    step_sizes: Floats  # by feature: the inverse of the penalty on its weight
    floors: Floats  # by feature: the least weight worth keeping


class _Scratch(NamedTuple):
    weights: Floats  # by feature, and all zero between tags
    duals: Floats  # these by a tag's document
    curvatures: Floats
    order: Ints


def make_solver(
    squares: Floats, idf: Floats, floor: float, settings: PipelineSettings, seed: int
) -> Solver:
    # A common feature has small values, so its weight must be larger to matter.
    floors = floor * _TYPICAL_IDF / idf
    return Solver(
        settings.cost, settings.passes, seed, 1 / (1 + _PENALTY_PER_SQUARE * squares), floors
    )


def fit_centroids(features: Packed, members: Sparse, mean: Floats, n_documents: int) -> Sparse:
    """What sets each tag's documents apart from the mean document, as a unit vector, by feature."""
    fit = partial(_centroids, features, members, mean, n_documents)
    return _fit_each(fit, members, len(mean), "Finding centroids")


def fit_scorers(
    features: Packed,
    labels: Sparse,
    solver: Solver,
    scores: Floats | None = None,
    costs: Floats | None = None,
    included: Array | None = None,
) -> Sparse:
    """Fit each tag to its row of `labels`: documents marked +1 or -1. Gives weights by feature.

    To correct scorers that exist, give their `scores` beside the labels' values. `costs` scale
    the solver's, by tag, and 0 leaves one out. `included` marks the documents that count.
    """
    labels = labels._replace(values=labels.values.astype(np.int8, copy=False))
    before = np.empty(0, np.float32) if scores is None else scores
    costs = solver.cost * (np.ones(labels.n_rows) if costs is None else costs.astype(np.float64))
    squares = np.zeros(features.n_rows, np.float32)
    included = np.ones(features.n_rows, bool) if included is None else included
    fit = partial(_scorers, features, squares, included, labels, before, costs, solver)
    return _fit_each(fit, labels, len(solver.floors), "Fitting scorers")


def _fit_each(fit: Callable[..., int], members: Sparse, n_features: int, task: str) -> Sparse:
    """Fit runs of tags that each have about as many documents.

    `fit` fills rows from a first tag on, while it has room for any row, and says how many.
    """
    n_pieces = min(_MOST_PIECES, 1 + int(members.starts[-1]) // _LEAST_PIECE)
    cuts = members.starts.searchsorted(np.arange(n_pieces) * members.starts[-1] // n_pieces)

    def fit_piece(tags: tuple[int, int]) -> list[Sparse]:
        (first, end), parts, room = tags, [], n_features + _ROOM
        most = int(members.take(slice(first, end)).lengths.max()) + 1
        by_document = *np.empty((2, most), np.float32), np.empty(most, np.uint32)
        scratch = _Scratch(np.zeros(n_features, np.float32), *by_document)
        columns, values = np.empty(room, np.uint32), np.empty(room, np.float32)
        while first < end:
            starts = np.zeros(end - first + 1, np.int64)
            done = fit(first, scratch, Sparse(starts, columns, values))
            used = slice(starts[done])
            parts.append(Sparse(starts[: done + 1], columns[used].copy(), values[used].copy()))
            first += done
        return parts

    pieces = list(pairwise(sorted({*cuts.tolist(), members.n_rows})))
    return stack(chain.from_iterable(in_threads(fit_piece, pieces, task))).transposed(n_features)


@lean_kernel
def _centroids(
    features: Packed,
    members: Sparse,
    mean: Floats,
    n_documents: int,
    first: int,
    scratch: _Scratch,
    out: Sparse,
) -> int:
    row, weights = 0, scratch.weights
    while _has_room(out, row):
        documents = members.columns[members.starts[first + row] : members.starts[first + row + 1]]
        for turn, document in enumerate(documents):
            prefetch_row(features, documents[min(turn + 2, len(documents) - 1)])
            for cell in features.cells[features.starts[document] : features.starts[document + 1]]:
                weights[column_of(cell)] += value_of(cell)
        columns, values = out.columns[out.starts[row] :], out.values[out.starts[row] :]
        count = _take_out(features, documents, weights, columns, values)
        # A tag on nearly every document is the mean document, and would be left with nothing.
        length, removed = 1e-6, 1 - (len(documents) / (n_documents + 1)) ** 4
        for i in range(count):
            values[i] = max(values[i] / len(documents) - removed * mean[columns[i]], 0)
            length += values[i] * values[i]
        size = 0
        for i in range(count):
            columns[size], values[size] = columns[i], values[i] / math.sqrt(length)
            size += values[size] > CENTROID_FLOOR
        out.starts[row + 1] = out.starts[row] + size
        row += 1
    return row


@lean_kernel
def _scorers(
    features: Packed,
    squares: Floats,
    included: Array,
    labels: Sparse,
    before: Floats,
    costs: Floats,
    solver: Solver,
    first: int,
    scratch: _Scratch,
    out: Sparse,
) -> int:
    row = 0
    while _has_room(out, row):
        tag = first + row
        used = _solve(features, squares, included, labels, before, tag, costs[tag], solver, scratch)
        columns, values = out.columns[out.starts[row] :], out.values[out.starts[row] :]
        size = 0
        for i in range(_take_out(features, scratch.order[:used], scratch.weights, columns, values)):
            columns[size], values[size] = columns[i], values[i]
            size += abs(values[i]) > solver.floors[columns[i]]
        out.starts[row + 1] = out.starts[row] + size
        row += 1
    return row


@lean_kernel
def _has_room(out: Sparse, row: int) -> bool:
    return bool(row + 1 < len(out.starts) and out.starts[row] < _ROOM)


@lean_kernel
def _solve(
    features: Packed,
    squares: Floats,  # by document, or 0 until some tag needs it. Any thread finds the same
    included: Array,
    labels: Sparse,
    before: Floats,
    tag: int,
    cost: float,
    solver: Solver,
    scratch: _Scratch,
) -> int:
    """Dual coordinate descent on the squared hinge loss (Hsieh et al. 2008).

    It leaves the documents that moved the weights in `scratch.order`, and says how many.
    """
    documents = labels.columns[labels.starts[tag] : labels.starts[tag + 1]]
    signs = labels.values[labels.starts[tag] : labels.starts[tag + 1]]
    weights, duals, curvatures, order = scratch
    if cost == 0:
        return 0
    n_active = 0
    for i in range(len(documents)):
        order[n_active], duals[i], curvatures[i] = i, 0, 0
        n_active += included[documents[i]]
    diagonal, random = 0.5 / cost, mix(solver.seed, tag)
    for done in range(solver.passes):
        for i in range(1, n_active):
            random = mix(random, 0)
            other = (random >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32)
            order[i], order[other] = order[other], order[i]
        n_kept = 0
        for turn in range(n_active):
            prefetch(features.starts, documents[order[min(turn + 8, n_active - 1)]])
            prefetch_row(features, documents[order[min(turn + 3, n_active - 1)]])
            i = order[turn]
            document = documents[i]
            cells = features.cells[features.starts[document] : features.starts[document + 1]]
            score = before[labels.starts[tag] + i] if len(before) else INTERCEPT
            slope = signs[i] * (score + dot(cells, weights)) - 1 + diagonal * duals[i]
            if slope < 0 or duals[i] > 0:
                if curvatures[i] == 0:
                    if squares[document] == 0:
                        squares[document] = _square(cells, solver.step_sizes)
                    curvatures[i] = squares[document] + diagonal
                step = max(-slope / curvatures[i], -duals[i])
                duals[i] += step
                _add(cells, np.float32(signs[i] * step), solver.step_sizes, weights)
            order[n_kept] = i
            n_kept += done == 0 or slope < _SETTLED_MARGIN or duals[i] > 0
        n_active = n_kept
    size = 0
    for i in range(len(documents)):
        order[size] = documents[i]
        size += curvatures[i] > 0
    return size


@lean_kernel
def _square(cells: Ints, step_sizes: Floats) -> np.float32:
    total = np.float32(0)
    for cell in cells:
        total += value_of(cell) * value_of(cell) * step_sizes[column_of(cell)]
    return total


@lean_kernel
def _add(cells: Ints, factor: np.float32, step_sizes: Floats, weights: Floats) -> None:
    for cell in cells:
        weights[column_of(cell)] += factor * value_of(cell) * step_sizes[column_of(cell)]


@lean_kernel
def _take_out(
    features: Packed, documents: Ints, weights: Floats, columns: Ints, values: Floats
) -> np.int64:
    """Move the weights of these documents' features out of the scratch, leaving it all zero."""
    room = 1
    for document in documents:
        room += features.starts[document + 1] - features.starts[document]
    size = np.uint64(0)
    if 4 * room > len(weights):  # then one sweep over all the features is less work
        for column in range(len(weights)):
            columns[size], values[size] = column, weights[column]
            size += np.uint64(weights[column] != 0)
            weights[column] = 0
        return np.int64(size)
    for document in documents:
        for cell in features.cells[features.starts[document] : features.starts[document + 1]]:
            column = column_of(cell)
            columns[size], values[size] = column, weights[column]
            size += np.uint64(weights[column] != 0)
            weights[column] = 0
    return np.int64(size)
