"""Arithmetic on a few chosen partners of each tag, so that no tags-by-tags array is needed.

`partners` has a row of tag numbers for each tag, and each result has the same shape.
"""

import numpy as np
from scipy.sparse import csr_array

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import kernel
from tagwright.compute.rows import dot
from tagwright.compute.sparse import Sparse
from tagwright.taggings import Matrix

BARRED = np.float32(-1e4)  # a score that loses to any other


def as_matrix(partners: Ints, values: Floats) -> Matrix:
    rows, slots = values.nonzero()
    return csr_array((values[rows, slots], (rows, partners[rows, slots])), (len(partners),) * 2)


def cells(matrix: Matrix, partners: Ints) -> Floats:
    """`matrix[tag, partner]`"""
    return _cells(sparse.from_scipy(matrix), partners)


def product_cells(left: Matrix, right: Matrix, partners: Ints) -> Floats:
    """`(left @ right)[tag, partner]`

    A whole row of the product is nearly dense for any tag beside a popular one, so only the wanted
    cells are summed, a partner at a time.
    """
    shape = len(partners), partners.size
    places = sparse.from_pairs(partners.ravel(), np.arange(partners.size, dtype=np.int32), shape)
    rows, columns = sparse.from_scipy(left), sparse.from_scipy(right.T)
    found = _product_cells(rows, columns, places, np.zeros(right.shape[0], np.float32))
    return found.reshape(partners.shape)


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


def standard(values: Floats) -> Floats:
    """In standard deviations from the mean, which means the same in any collection."""
    return np.asarray(np.clip((values - values.mean()) / (values.std() + 1e-6), -3, 3))


@kernel
def _cells(matrix: Sparse, partners: Ints) -> Floats:
    found, row = np.empty(partners.shape, np.float32), np.zeros(len(partners), np.float32)
    for tag in range(len(partners)):
        _spread(matrix, tag, row, 1)
        for slot in range(partners.shape[1]):
            found[tag, slot] = row[partners[tag, slot]]
        _spread(matrix, tag, row, 0)
    return found


@kernel
def _product_cells(left: Sparse, columns: Sparse, places: Sparse, column: Floats) -> Floats:
    """`places` has a row for each partner, of the cells that it is in. `column` holds zeros."""
    found = np.empty(len(places.columns), np.float32)
    width = len(found) // (len(left.starts) - 1)
    for partner in range(len(places.starts) - 1):
        _spread(columns, partner, column, 1)
        for cell in places.columns[places.starts[partner] : places.starts[partner + 1]]:
            tag, total = cell // width, np.float32(0)
            for i in range(np.uint64(left.starts[tag]), np.uint64(left.starts[tag + 1])):
                total += left.values[i] * column[left.columns[i]]
            found[cell] = total
        _spread(columns, partner, column, 0)
    return found


@kernel
def _spread(matrix: Sparse, row: int, dense: Floats, factor: int) -> None:
    for i in range(matrix.starts[row], matrix.starts[row + 1]):
        dense[matrix.columns[i]] = factor * matrix.values[i]


@kernel
def _dots(left: Floats, right: Floats, partners: Ints) -> Floats:
    found = np.empty(partners.shape, np.float32)
    for tag in range(len(partners)):
        for slot in range(partners.shape[1]):
            found[tag, slot] = dot(left[tag], right[partners[tag, slot]])
    return found
