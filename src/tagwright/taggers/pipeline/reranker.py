"""Stage 5: from the evidence on each candidate to its probability."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.ranking import Ranker
from tagwright.ranking.ranker import logistic
from tagwright.taggers.pipeline.relevance import Relevance, has_body, measure_scores
from tagwright.taggers.selection import Candidates

_LEARNING_CURVATURE = (1500.0, 400.0)  # of the scale and the offset: about what 300 documents tell


@dataclass(frozen=True, eq=False)
class Reranker:
    ranker: Ranker
    relevance: Relevance
    # For documents with a body, where the corpus had only headings and so taught nothing of them.
    for_bodies: Ranker | None = None

    def rerank(self, tags: Ints, evidence: Floats, measures: Floats) -> Candidates:
        return self.judge(tags, self.probabilities(evidence, measures), measures)

    def probabilities(self, evidence: Floats, measures: Floats) -> Floats:
        """Both have a row for each document."""
        scores = self.ranker.probabilities(evidence)
        if self.for_bodies and (rows := has_body(measures)).any():
            scores[rows] = self.for_bodies.probabilities(evidence[rows])
        return scores

    def judge(self, tags: Ints, scores: Floats, measures: Floats) -> Candidates:
        """A text on another subject gets lower scores, and no set."""
        measure_scores(tags, scores, measures)
        return Candidates(tags, *self.relevance.judge(measures, scores))

    def after_learning(self, evidence: Floats, measures: Floats, hits: Array, cells: Array) -> Self:
        """Learning moves the scorers away from those that the ranker was fitted on.

        `cells` marks the candidates that count.
        """

        def moved(ranker: Ranker, documents: Array) -> Ranker:
            own = cells & documents[:, None]
            return recalibrated(ranker, evidence[own], hits[own], _LEARNING_CURVATURE)

        apart = has_body(measures) & bool(self.for_bodies)
        for_bodies = self.for_bodies and moved(self.for_bodies, apart)
        return replace(self, ranker=moved(self.ranker, ~apart), for_bodies=for_bodies)

    def reading(self, columns: list[str]) -> Self:
        for_bodies = self.for_bodies and self.for_bodies.reading(columns)
        return replace(self, ranker=self.ranker.reading(columns), for_bodies=for_bodies)

    def check(self) -> None:
        self.relevance.check()
        for ranker in filter(None, [self.ranker, self.for_bodies]):
            ranker.check()


def recalibrated(
    ranker: Ranker, evidence: Floats, hits: Array, prior: tuple[float, float], steps: int = 1
) -> Ranker:
    """Platt scaling, by Newton's method. `prior` is the curvature that holds it near no change."""
    log_odds = ranker.activations(evidence)[-1].astype(np.float64)
    inputs, change = np.hstack([log_odds, np.ones_like(log_odds)]), np.zeros(2)
    for _ in range(steps):
        scores = logistic(log_odds[:, 0] + inputs @ change)
        curvature = inputs.T @ (inputs * (scores * (1 - scores))[:, None]) + np.diag(prior)
        slope = inputs.T @ (hits - scores) - change * prior
        change += np.linalg.solve(curvature, slope).clip(-0.3, 0.3)
    scale, shift = max(1 + change[0], 0.1), change[1]
    *weights, last = ranker.weights
    *biases, bias = ranker.biases
    weights.append((last * scale).astype(np.float32))
    biases.append((bias * scale + shift).astype(np.float32))
    return Ranker(ranker.inputs, weights, biases)
