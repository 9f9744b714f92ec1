"""A softmax over the tags, on an encoder's vectors."""

import numpy as np

from tagwright.compute.arrays import Floats
from tagwright.compute.sparse import Sparse

_NAME_SCALE = 20.0  # turns a cosine into a logit
_BATCH, _EPOCHS, _FEWEST_STEPS = 256, 8, 60
_MOST_LOGITS = 200_000_000  # in all the steps, which bounds the time on a large vocabulary
_RATE, _ANCHOR = 0.05, 0.1


def first_head(names: Floats, uses: Floats) -> Floats:
    """By tag: a weight vector that is its encoded name, then a bias by its uses."""
    return np.asarray(np.c_[_NAME_SCALE * names, np.log1p(uses) / 2], np.float32)


def fit_head(names: Floats, vectors: Floats, truth: Sparse) -> Floats:
    """Adam on the cross-entropy, with a pull back towards the names."""
    head = first_head(names, truth.column_sums(len(names)))
    if not len(vectors):
        return head
    random, start, batch = np.random.default_rng(0), head.copy(), min(_BATCH, len(vectors))
    n_steps = min(
        max(_EPOCHS * len(vectors) // batch, _FEWEST_STEPS), _MOST_LOGITS // (batch * len(names))
    )
    inputs = np.c_[vectors, np.ones(len(vectors), np.float32)]
    momentum, energy = np.zeros_like(head), np.zeros((len(head), 1), np.float32)
    for step in range(1, n_steps + 1):
        rows = random.integers(len(vectors), size=batch)
        own, errors = truth.take(rows), inputs[rows] @ head.T
        np.exp(errors - errors.max(axis=1, keepdims=True), out=errors)
        errors *= own.lengths.astype(np.float32)[:, None] / errors.sum(axis=1, keepdims=True)
        errors[own.row_numbers(), own.columns] -= 1
        gradient = errors.T @ inputs[rows] / batch + _ANCHOR / len(vectors) * (head - start)
        momentum += 0.1 * (gradient - momentum)
        energy += 0.02 * (np.square(gradient).mean(axis=1, keepdims=True) - energy)
        pace = _RATE * (1 - (step - 1) / n_steps) * (1 - 0.98**step) ** 0.5 / (1 - 0.9**step)
        head -= momentum * (pace / (np.sqrt(energy) + 1e-7))
    return head
