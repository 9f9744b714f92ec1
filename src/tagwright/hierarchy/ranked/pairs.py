"""Arithmetic on a few chosen partners of each tag, so that no tags-by-tags array is needed.

`partners` has a row of tag numbers for each tag, and each result has the same shape.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import kernel
from tagwright.compute.rows import add_product, pick_best
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import in_threads, slices
from tagwright.hierarchy.usage import Matrix

BARRED = np.float32(-1e4)  # a score that loses to any other
_BLOCK = 128


class Best(NamedTuple):
    partners: Ints
    scores: Floats


def best_partners(score_rows: Callable[[slice], Floats], n_tags: int, count: int) -> Best:
    """Each tag's highest-scoring others, from a few rows of scores at a time."""

    def block(rows: slice) -> tuple[Ints, Floats]:
        scores = score_rows(rows).astype(np.float32, copy=False)
        np.fill_diagonal(scores[:, rows], BARRED)
        return _best(scores, min(count, n_tags))

    blocks = in_threads(block, slices(n_tags, _BLOCK), "Comparing tags")
    return Best(*map(np.concatenate, zip(*blocks, strict=True)))


def as_matrix(partners: Ints, values: Floats) -> Matrix:
    rows, slots = values.nonzero()
    return csr_array((values[rows, slots], (rows, partners[rows, slots])), (len(partners),) * 2)


def cells(matrix: Matrix, partners: Ints) -> Floats:
    """`matrix[tag, partner]`"""
    own = np.arange(len(partners))[:, None]
    return product_cells(as_matrix(own, np.ones(own.shape)), matrix, partners)


def product_cells(left: Matrix, right: Matrix, partners: Ints) -> Floats:
    """`(left @ right)[tag, partner]`"""
    return _product_cells(sparse.from_scipy(left), sparse.from_scipy(right), partners)


def dots(left: Floats, right: Floats, partners: Ints) -> Floats:
    """`left[tag] @ right[partner]`"""
    return _dots(
        np.ascontiguousarray(left, np.float32), np.ascontiguousarray(right, np.float32), partners
    )


def at_best(values: Floats, scores: Floats) -> Floats:
    """Each tag's value for its highest-scoring partner."""
    return np.asarray(values[np.arange(len(values)), scores.argmax(axis=1)])


def shares(matrix: Matrix) -> Matrix:
    """Each row as shares of its sum."""
    return csr_array(matrix / np.maximum(matrix.sum(axis=1), 1e-9)[:, None])


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True)) * (scores > BARRED / 2)
    return np.asarray(odds / np.maximum(odds.sum(axis=-1, keepdims=True), 1e-9))


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-6), np.float32)


def standard(values: Floats) -> Floats:
    """In standard deviations from the mean, which means the same in any collection."""
    return np.asarray(np.clip((values - values.mean()) / (values.std() + 1e-6), -3, 3))


@kernel
def _best(scores: Floats, count: int) -> tuple[Ints, Floats]:
    best = np.empty((len(scores), count), np.int32)
    best_scores = np.empty((len(scores), count), np.float32)
    for row in range(len(scores)):
        pick_best(scores[row], best[row], best_scores[row])
    return best, best_scores


@kernel
def _product_cells(left: Sparse, right: Sparse, partners: Ints) -> Floats:
    found = np.empty(partners.shape, np.float32)
    totals = np.zeros(len(partners), np.float32)  # only the partners' are ever read
    for tag in range(len(partners)):
        for partner in partners[tag]:
            totals[partner] = 0
        add_product(left, tag, right, totals)
        for slot in range(partners.shape[1]):
            found[tag, slot] = totals[partners[tag, slot]]
    return found


@kernel
def _dots(left: Floats, right: Floats, partners: Ints) -> Floats:
    found = np.empty(partners.shape, np.float32)
    for tag in range(len(partners)):
        for slot in range(partners.shape[1]):
            own, other, total = left[tag], right[partners[tag, slot]], np.float32(0)
            for i in range(len(own)):
                total += own[i] * other[i]
            found[tag, slot] = total
    return found
