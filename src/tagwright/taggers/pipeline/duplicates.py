"""Finding copies and near-copies, which must not be on both sides of a held-out split."""

import math

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.sparse import Sparse

# Two titles can be nearly the same by chance, and two long texts cannot be even half so.
_SHORT, _LONG = 50, 150  # features
_COSINE_IF_SHORT, _COSINE_IF_LONG = 0.75, 0.4
# Where this share of the documents are plainly copies, a fainter likeness is seldom chance either.
_REPETITIVE, _CLOSENESS_IF_REPETITIVE = 0.3, 0.6


def tagged_alike(originals: Ints, truth: Sparse, n_tags: int) -> Ints:
    """A copy that has none of its original's tags gives no answer away, and counts as new."""
    copies = np.flatnonzero(originals != np.arange(len(originals)))
    own, theirs = (truth.take(rows).to_scipy(n_tags) for rows in (copies, originals[copies]))
    apart = copies[(own.multiply(theirs).sum(axis=1) == 0) & (own.sum(axis=1) > 0)]
    originals = originals.copy()
    originals[apart] = apart
    return originals


def find_originals(features: Sparse, n_documents: int, n_features: int) -> Ints:
    """For each document, the first one that it is a copy of, or else itself.

    The features are TF-IDF, in which a template that many documents share counts for little.
    """
    earlier, last_use = np.arange(n_documents), np.full(n_features, -1, np.int32)
    closeness, *by_document = np.zeros((3, n_documents), np.float32)
    by_feature = np.zeros((2, n_features), np.float32)
    _find_nearest(features, earlier, closeness, last_use, *by_document, *by_feature)
    is_repetitive = np.count_nonzero(closeness > 1) > _REPETITIVE * n_documents
    is_copy = closeness > (_CLOSENESS_IF_REPETITIVE if is_repetitive else 1)
    originals = np.where(is_copy, earlier, np.arange(n_documents))
    while (originals != originals[originals]).any():
        originals = originals[originals]
    return originals


@lean_kernel
def _find_nearest(
    features: Sparse,
    earlier: Ints,
    closeness: Floats,  # the cosine with it, as a share of what shows a copy
    last_use: Ints,
    squares: Floats,
    votes: Floats,
    own: Floats,
    uses: Floats,
) -> None:
    starts, columns, values = features
    for document in range(len(earlier)):
        # The likeliest original is the last to use most of this one's rare features.
        nearest, first, end = np.int32(-1), starts[document], starts[document + 1]
        for i in range(first, end):
            own[columns[i]] = values[i]
            squares[document] += values[i] * values[i]
            other = last_use[columns[i]]
            if other >= 0:
                votes[other] += values[i] / uses[columns[i]]
                if nearest < 0 or votes[other] > votes[nearest]:
                    nearest = other
        if nearest >= 0:
            product = 0.0
            for i in range(starts[nearest], starts[nearest + 1]):
                product += values[i] * own[columns[i]]
            size = min(end - first, starts[nearest + 1] - starts[nearest])
            length = min(max((size - _SHORT) / (_LONG - _SHORT), 0), 1)
            least = _COSINE_IF_SHORT + length * (_COSINE_IF_LONG - _COSINE_IF_SHORT)
            cosine = product / math.sqrt(squares[document] * squares[nearest])
            earlier[document], closeness[document] = nearest, cosine / least
        for i in range(first, end):
            votes[max(last_use[columns[i]], 0)] = own[columns[i]] = 0
            last_use[columns[i]] = document
            uses[columns[i]] += 1
