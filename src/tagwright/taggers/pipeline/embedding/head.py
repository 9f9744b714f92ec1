"""A softmax over the tags, on an encoder's vectors."""

import numpy as np

from tagwright.compute.arrays import Floats
from tagwright.compute.sparse import Sparse
from tagwright.ranking.adam import Adam

_NAME_SCALE = 20.0  # turns a cosine into a logit
_BATCH, _EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 256, 8, 60, 1500
_MOST_LOGITS, _SAMPLED = 2_000_000, 500  # of a step; with more, it draws so many wrong tags
_RATE, _ANCHOR = 0.05, 0.1


def first_head(names: Floats, uses: Floats) -> Floats:
    """By tag: a weight vector that is its encoded name, then a bias by its uses."""
    return np.asarray(np.c_[_NAME_SCALE * names, np.log1p(uses) / 2], np.float32)


def fit_head(names: Floats, vectors: Floats, truth: Sparse) -> Floats:
    """Adam on the cross-entropy, with a pull back towards the names."""
    head = first_head(names, uses := truth.column_sums(len(names)))
    if not len(truth.columns):
        return head
    random, start, batch = np.random.default_rng(0), head.copy(), min(_BATCH, len(vectors))
    n_steps = min(max(_EPOCHS * len(vectors) // batch, _FEWEST_STEPS), _MOST_STEPS)
    inputs = np.c_[vectors, np.ones(len(vectors), np.float32)]
    adam, is_sampled = Adam(head, decay=0.98, by_row=True), batch * len(names) > _MOST_LOGITS
    # In a sampled softmax, each tag stands for those that were as unlikely to be drawn.
    log_chances = np.log(-np.expm1(-uses * batch / len(vectors) - _SAMPLED / len(names)))
    for step in range(1, n_steps + 1):
        rows = random.integers(len(vectors), size=batch)
        own, tags = truth.take(rows), np.arange(len(names))
        if is_sampled:
            tags = np.union1d(own.columns, random.integers(len(names), size=_SAMPLED))
        errors = inputs[rows] @ head[tags].T - is_sampled * log_chances[tags]
        np.exp(errors - errors.max(axis=1, keepdims=True), out=errors)
        errors *= own.lengths.astype(np.float32)[:, None] / errors.sum(axis=1, keepdims=True)
        errors[own.row_numbers(), tags.searchsorted(own.columns)] -= 1
        gradient = errors.T @ inputs[rows] / batch
        gradient += _ANCHOR / len(vectors) * (head[tags] - start[tags])
        head[tags] -= _RATE * (1 - (step - 1) / n_steps) * adam.direction(gradient, tags)
    return head
