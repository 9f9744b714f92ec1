"""Fitting the reranker, starting from the one that ships with tagwright."""

import numpy as np

from tagwright.compute.arrays import Array, Floats
from tagwright.ranking import Ranker, fit_ranker
from tagwright.taggers.fast.rehearsal import Trials

BUILT_IN = "built_in_ranker.json"
_FEWEST_TRIALS = 100  # with a right candidate; fewer are more likely to spoil the built-in ranker
_SURE_MISS, _LEAST_CHANCE = 0.05, 0.1
_EPOCHS, _MOST_EPOCHS, _LEAST_ROWS_SEEN = 6, 40, 60_000
_RATE = 0.002
_ANCHOR = 2500  # the pull towards the built-in ranker, which weakens as the trials grow


def built_in_ranker(package: str, names: list[str]) -> Ranker:
    return Ranker.built_in(package, BUILT_IN).reading(names)


def fit_reranker(start: Ranker, trials: Trials, seed: int) -> Ranker:
    n_trials = int((trials.plain & trials.hits.any(axis=1)).sum())
    if n_trials < _FEWEST_TRIALS:
        return start
    evidence, hits, importance = sample_rows(trials, start.probabilities(trials.evidence), seed)
    return fit_ranker(
        start.inputs,
        evidence,
        hits,
        importance=importance,
        start=start,
        epochs=min(max(_EPOCHS, _LEAST_ROWS_SEEN // len(hits)), _MOST_EPOCHS),
        rate=_RATE,
        anchor=_ANCHOR / n_trials,
        seed=seed,
    )


def sample_rows(trials: Trials, guesses: Floats, seed: int) -> tuple[Floats, Array, Floats]:
    """Thin out the obvious misses, which are most rows. Those kept count for the rest."""
    chance = np.where(trials.hits, 1, np.clip(guesses / _SURE_MISS, _LEAST_CHANCE, 1))
    kept = (trials.candidates >= 0) & (np.random.default_rng(seed).random(chance.shape) < chance)
    return trials.evidence[kept], trials.hits[kept], 1 / chance[kept]
