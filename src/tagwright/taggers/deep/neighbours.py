"""Votes from the training documents nearest in meaning."""

import math

import numpy as np

from tagwright.compute.arrays import Floats
from tagwright.compute.kernel import kernel
from tagwright.compute.rows import pick_best
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import slices

_NEIGHBOURS = 40
_BROAD, _CLOSE = 0.1, 0.03  # the fall in likeness that divides a neighbour's vote by e
_NO_USE = -0.4
_LIKENESSES_AT_ONCE = 20_000_000


def poll_neighbours(
    vectors: Floats, pool: Floats, truth: Sparse, n_tags: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """By document and tag: broad votes, close votes and the nearest use. Then the best likeness."""
    votes, close_votes = np.zeros((2, len(vectors), n_tags), np.float32)
    nearest_use = np.full((len(vectors), n_tags), _NO_USE, np.float32)
    nearest = np.zeros(len(vectors), np.float32)
    if len(pool):
        for rows in slices(len(vectors), 1 + _LIKENESSES_AT_ONCE // len(pool)):
            results = votes[rows], close_votes[rows], nearest_use[rows], nearest[rows]
            _poll(vectors[rows] @ pool.T, truth, *results)
    return np.sqrt(votes), np.sqrt(close_votes), nearest_use, nearest


@kernel
def _poll(
    likeness: Floats,
    truth: Sparse,
    votes: Floats,
    close_votes: Floats,
    nearest_use: Floats,
    nearest: Floats,
) -> None:
    count = min(_NEIGHBOURS, likeness.shape[1])
    neighbours, best = np.empty(count, np.int32), np.empty(count, np.float32)
    for document in range(len(likeness)):
        pick_best(likeness[document], neighbours, best)
        nearest[document] = best[0]
        broad_total = close_total = 0.0
        for i in range(count):
            broad_total += math.exp((best[i] - best[0]) / _BROAD)
            close_total += math.exp((best[i] - best[0]) / _CLOSE)
        for i, neighbour in enumerate(neighbours):
            gap = best[i] - best[0]
            for tag in truth.columns[truth.starts[neighbour] : truth.starts[neighbour + 1]]:
                votes[document, tag] += math.exp(gap / _BROAD) / broad_total
                close_votes[document, tag] += math.exp(gap / _CLOSE) / close_total
                nearest_use[document, tag] = max(nearest_use[document, tag], gap)
