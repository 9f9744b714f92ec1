"""A ridge regression for each common tag, on the encoder's inner layers.

The last layer keeps what a text is about. The inner ones still know how it is put, which is what
tells a bug from a wish or a question.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tagwright.compute.arrays import Floats, Ints, expect, rounded
from tagwright.compute.sparse import Sparse

MOST_DOCUMENTS = 4000  # the time grows with their cube
_FEWEST_USES, _LEAST_SHARE = 8, 0.05  # rarer tags are subjects, which gain nothing
_RIDGE = 1.2  # beside vectors whose mean square is 1
_LEAST_SPREAD = 0.2  # of the usual one, so that a unit that hardly varies stays quiet
_BITS = 7


@dataclass(frozen=True, eq=False)
class Probe:
    tags: Ints
    weights: Floats  # a row for each of those
    rates: Floats  # likewise: the share of the documents that have it
    mean: Floats

    @classmethod
    def fit(cls, states: Floats, truth: Sparse, n_tags: int) -> Self | None:
        uses = truth.column_sums(n_tags)
        # The weights of a tag that few documents have, or few lack, would be their vectors.
        fewest = max(_FEWEST_USES, _LEAST_SHARE * len(states))
        tags = np.flatnonzero((uses >= fewest) & (len(states) - uses >= _FEWEST_USES))
        if not len(tags) or not states.shape[1]:
            return None
        mean, rates = states.mean(axis=0), uses[tags] / np.float32(len(states))
        centred = states - mean
        spread = centred.std(axis=0)
        scales = 1 / (spread + _LEAST_SPREAD * spread.mean() + 1e-6)
        scales /= np.linalg.norm(spread * scales) + 1e-6
        centred *= scales
        products = centred @ centred.T
        products[np.diag_indices(len(states))] += _RIDGE
        duals = np.linalg.solve(products, truth.to_scipy(n_tags)[:, tags].toarray() - rates)
        return cls(tags, rounded(duals.T @ centred * scales, _BITS), rates, mean)

    def scores(self, states: Floats, n_tags: int) -> tuple[Floats, Floats]:
        """By document and tag: how far it is from its usual rate, and its lead. 0 for the rest."""
        surplus = (states - self.mean) @ self.weights.T
        fitted = surplus + self.rates
        # No tag at all is the rival of a lone one.
        second, first = np.sort(np.c_[fitted, np.zeros(len(states))])[:, -2:].T[:, :, None]
        scores, leads = np.zeros((2, len(states), n_tags), np.float32)
        scores[:, self.tags] = np.arcsinh(surplus / np.sqrt(self.rates * (1 - self.rates)))
        leads[:, self.tags] = fitted - np.where(fitted < first, first, second)
        return scores, leads

    def keeping(self, kept: Ints) -> Self | None:
        """`kept` marks the tags that stay."""
        rows = kept[self.tags]
        tags = (kept.cumsum() - 1)[self.tags[rows]]
        left = replace(self, tags=tags, weights=self.weights[rows], rates=self.rates[rows])
        return left if len(tags) else None

    def check(self, n_tags: int) -> None:
        expect(self.tags, np.int64, count := len(self.rates))
        expect(self.weights, np.float32, count, len(self.mean))
        expect(self.mean, np.float32, len(self.mean))
        expect(self.rates, np.float32, count)
        if not count or not 0 <= self.tags.min() <= self.tags.max() < n_tags:
            raise ValueError("its probe is for other tags")
