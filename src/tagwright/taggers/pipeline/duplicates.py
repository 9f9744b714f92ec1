"""Finding copies and near-copies, which must not be on both sides of a held-out split."""

import math

import numpy as np

from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.packed import Packed, column_of, dot, value_of
from tagwright.compute.sparse import Sparse

# Two titles can be nearly the same by chance, and two long texts cannot be even half so.
_SHORT, _LONG = 50, 150  # features
_COSINE_IF_SHORT, _COSINE_IF_LONG = 0.75, 0.4
# Where this share of the documents are plainly copies, a fainter likeness is seldom chance either.
_REPETITIVE, _SHARE_IF_REPETITIVE = 0.3, 0.6
# So many alike, and such a share of all, are a series, like one sender's letters. More will come.
_MOST_COPIES, _SERIES, _COSINE_IN_SERIES = 10, 0.02, 0.95


def tagged_alike(originals: Ints, truth: Sparse, n_tags: int) -> Ints:
    """A copy that has none of its original's tags gives no answer away, and counts as new."""
    copies = np.flatnonzero(originals != np.arange(len(originals)))
    own, theirs = (truth.take(rows).to_scipy(n_tags) for rows in (copies, originals[copies]))
    apart = copies[(own.multiply(theirs).sum(axis=1) == 0) & (own.sum(axis=1) > 0)]
    originals = originals.copy()
    originals[apart] = apart
    return originals


def find_originals(features: Packed, n_documents: int, n_features: int) -> Ints:
    """For each document, the first one that it is a copy of, or else itself.

    The features are TF-IDF, in which a template that many documents share counts for little.
    """
    earlier, last_use = np.arange(n_documents), np.full(n_features, -1, np.int32)
    cosines, least, *by_document = np.zeros((4, n_documents), np.float32)
    by_feature = np.zeros((2, n_features), np.float32)
    _find_nearest(features, earlier, cosines, least, last_use, *by_document, *by_feature)
    if np.count_nonzero(cosines > least) > _REPETITIVE * n_documents:
        least *= _SHARE_IF_REPETITIVE
    originals = _first_of_chain(earlier, cosines > least)
    is_series = np.bincount(originals)[originals] > max(_MOST_COPIES, _SERIES * n_documents)
    return _first_of_chain(earlier, cosines > np.where(is_series, _COSINE_IN_SERIES, least))


def _first_of_chain(earlier: Ints, is_copy: Array) -> Ints:
    originals = np.where(is_copy, earlier, np.arange(len(earlier)))
    while (originals != originals[originals]).any():
        originals = originals[originals]
    return originals


@lean_kernel
def _find_nearest(
    features: Packed,
    earlier: Ints,
    cosines: Floats,
    least: Floats,  # the cosine that would show a copy
    last_use: Ints,
    squares: Floats,
    votes: Floats,
    own: Floats,
    uses: Floats,
) -> None:
    for document in range(len(earlier)):
        # The likeliest original is the last to use most of this one's rare features.
        nearest = -1
        cells = features.cells[features.starts[document] : features.starts[document + 1]]
        for cell in cells:
            column, value = column_of(cell), value_of(cell)
            own[column], other = value, last_use[column]
            squares[document] += value * value
            if other >= 0:
                votes[other] += value / uses[column]
                if nearest < 0 or votes[other] > votes[nearest]:
                    nearest = other
        if nearest >= 0:
            theirs = features.cells[features.starts[nearest] : features.starts[nearest + 1]]
            length = min(max((min(len(cells), len(theirs)) - _SHORT) / (_LONG - _SHORT), 0), 1)
            least[document] = _COSINE_IF_SHORT + length * (_COSINE_IF_LONG - _COSINE_IF_SHORT)
            cosines[document] = dot(theirs, own) / math.sqrt(squares[document] * squares[nearest])
            earlier[document] = nearest
        for cell in cells:
            column = column_of(cell)
            votes[max(last_use[column], 0)] = own[column] = 0
            last_use[column] = document
            uses[column] += 1
