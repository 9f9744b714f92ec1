"""`svm`: a linear support vector machine for each tag against the rest, on TF-IDF."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, expect
from tagwright.compute.packed import pack
from tagwright.compute.rows import add_products
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import slices
from tagwright.ranking.ranker import logistic
from tagwright.taggers.neural.numbering import Numbering
from tagwright.taggers.neural.settings import Count
from tagwright.taggers.pipeline.solver import INTERCEPT, Solver, fit_scorers
from tagwright.taggers.published.bags import BagSettings, BagState, BagTagger, Method, Positive
from tagwright.taggers.published.counts import inverse_frequencies, tf_idf

_TARGETS_AT_ONCE = 4_000_000  # pairs of a tag and a document
_LEAST_WEIGHT = 0.01
_STEEPNESS = 4  # uncalibrated, a score on the margin reads as 98% sure


class SvmSettings(BagSettings, frozen=True, kw_only=True):
    cost: Positive = 0.5
    passes: Count = 10


@dataclass(eq=False)
class Svm(Method):
    idf: Floats
    weights: Sparse  # by word
    n_tags: int

    @classmethod
    def fit(
        cls, bags: Sparse, truth: Sparse, numbering: Numbering, settings: SvmSettings, seed: int
    ) -> Self:
        idf, n_tags = inverse_frequencies(bags, numbering.n_words), numbering.n_tags
        features, members, ones = (
            pack(tf_idf(bags, idf)),
            truth.transposed(n_tags),
            np.ones_like(idf),
        )
        solver = Solver(settings.cost, settings.passes, seed, ones, _LEAST_WEIGHT * ones)
        by_tag = []
        for tags in slices(n_tags, 1 + _TARGETS_AT_ONCE // bags.n_rows):
            signs = 2 * members.take(tags).to_scipy(bags.n_rows).toarray() - 1
            everyone = np.tile(np.arange(bags.n_rows, dtype=np.uint32), len(signs))
            targets = Sparse(bags.n_rows * np.arange(len(signs) + 1), everyone, signs.ravel())
            by_tag.append(fit_scorers(features, targets, solver).transposed(len(signs)))
        return cls(idf, sparse.stack(by_tag).transposed(len(idf)), n_tags)

    def check(self, n_words: int, n_tags: int) -> None:
        expect(self.idf, np.float32, n_words)
        self.weights.check(n_words, n_tags)
        if self.n_tags != n_tags:
            raise ValueError("it scores another number of tags than it has")

    def estimate(self, bags: Sparse) -> Floats:
        scores = np.full((bags.n_rows, self.n_tags), INTERCEPT, np.float32)
        add_products(tf_idf(bags, self.idf), self.weights, scores)
        return logistic(_STEEPNESS * scores)


class SvmTagger(BagTagger):
    settings_type, method_type, state_type = SvmSettings, Svm, BagState[Svm]
