"""Turning evidence into probabilities, and deciding whether a text is related at all."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tagwright import metrics
from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.ranking import Ranker
from tagwright.ranking.ranker import logistic
from tagwright.taggers.fast.course import Course
from tagwright.taggers.fast.rehearsal import Trials
from tagwright.taggers.fast.relevance import choose_cut, relevance
from tagwright.taggers.fast.reranking import fit_reranker
from tagwright.taggers.selection import BY_EXPECTED_F1, Candidates, select

_MOST_TO_VALIDATE = 1000
_INERTIA = (1500.0, 400.0)  # of the scale and the offset: about what 300 documents tell


@dataclass(frozen=True, eq=False)
class Judge:
    ranker: Ranker
    cut: float  # the least relevance at which a set of tags is offered

    @classmethod
    def fit(
        cls, built_in: Ranker, course: Course, trials: Trials | None, seed: int
    ) -> tuple[Self, metrics.Scores | None]:
        """Adapt the built-in ranker to the trials, and score the result."""
        n_words = len(course.reader.lexicon.stems)
        if trials is None:
            return cls(built_in, choose_cut(np.empty(0), n_words)), None
        # Neither the scorers nor the reranker see the documents that give the validation scores.
        plain = trials.take(trials.plain)
        n_validating = min(len(plain.documents) // 5, _MOST_TO_VALIDATE)
        validating = np.isin(trials.documents, plain.documents[:n_validating])
        ranker = fit_reranker(built_in, trials.take(~validating), seed)
        scores = ranker.probabilities(plain.evidence)
        judge = cls(
            ranker, choose_cut(relevance(plain.candidates, plain.evidence, scores), n_words)
        )
        check = plain.take(np.arange(n_validating))
        truth = course.examples.truth.take(check.documents)
        return judge, _validate(judge.judge(check.candidates, check.evidence), truth)

    def recalibrated(self, evidence: Floats, hits: Array) -> Self:
        """Rescale the log-odds towards what these candidates, not yet learned, turned out to be.

        Learning moves the scorers away from those that the ranker was fitted on.
        """
        log_odds = self.ranker.activations(evidence)[-1].astype(np.float64)
        inputs, scores = np.hstack([log_odds, np.ones_like(log_odds)]), logistic(log_odds)
        curvature = inputs.T @ (inputs * scores * (1 - scores)) + np.diag(_INERTIA)
        stretch, shift = np.linalg.solve(curvature, inputs.T @ (hits - scores[:, 0])).clip(
            -0.3, 0.3
        )
        *weights, last = self.ranker.weights
        *biases, bias = self.ranker.biases
        weights.append((last * (1 + stretch)).astype(np.float32))
        biases.append((bias * (1 + stretch) + shift).astype(np.float32))
        return replace(self, ranker=Ranker(self.ranker.inputs, weights, biases))

    def reading(self, names: list[str]) -> Self:
        """A model saved before some kind of evidence existed goes on without it."""
        return replace(self, ranker=self.ranker.reading(names))

    def judge(self, candidates: Ints, evidence: Floats) -> Candidates:
        scores = self.ranker.probabilities(evidence)
        related = relevance(candidates, evidence, scores) >= self.cut
        return Candidates(candidates, scores, related * np.int32(BY_EXPECTED_F1))


def _validate(candidates: Candidates, truth: Sparse) -> metrics.Scores:
    plainly = sparse.empty(truth.n_rows), np.empty(0, np.uint32)
    best = select(candidates, *plainly, top=metrics.DEPTH)
    return metrics.score(best, select(candidates, *plainly), truth)
