"""Fitting the reranker, starting from the one that ships with tagwright."""

import numpy as np

from tagwright.compute.arrays import Array, Floats
from tagwright.ranking import Ranker, fit_ranker
from tagwright.taggers.fast.evidence import NAMES
from tagwright.taggers.fast.rehearsal import Trials

BUILT_IN = "built_in_ranker.json"
_FEWEST_TRIALS = 150  # below this, fitting is more likely to spoil the built-in ranker
_SURE_MISS, _LEAST_CHANCE = 0.05, 0.1


def built_in_ranker() -> Ranker:
    return Ranker.built_in(__package__, BUILT_IN).reading(NAMES)


def fit_reranker(trials: Trials, seed: int) -> Ranker:
    start = built_in_ranker()
    if trials.plain.sum() < _FEWEST_TRIALS:
        return start
    evidence, hits, importance = sample_rows(trials, start.probabilities(trials.evidence), seed)
    return fit_ranker(
        NAMES,
        evidence,
        hits,
        importance=importance,
        start=start,
        epochs=6,
        rate=0.002,
        anchor=0.3,
        seed=seed,
    )


def sample_rows(trials: Trials, guesses: Floats, seed: int) -> tuple[Floats, Array, Floats]:
    """Thin out the obvious misses, which are most rows. Those kept count for the rest."""
    chance = np.where(trials.hits, 1, np.clip(guesses / _SURE_MISS, _LEAST_CHANCE, 1))
    kept = (trials.candidates >= 0) & (np.random.default_rng(seed).random(chance.shape) < chance)
    return trials.evidence[kept], trials.hits[kept], 1 / chance[kept]
