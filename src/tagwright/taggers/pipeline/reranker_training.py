"""Adapting the built-in reranker to held-out documents, and validating the result on them."""

import math
from dataclasses import replace
from itertools import compress

import numpy as np

from tagwright import metrics
from tagwright.compute.arrays import Array, Floats
from tagwright.ranking import Ranker, fit_ranker
from tagwright.taggers.pipeline.augmentation import PLAIN, WITH_GIVEN
from tagwright.taggers.pipeline.data import TrainingData
from tagwright.taggers.pipeline.relevance import MEASURES, Relevance, lacks_bodies, measure_scores
from tagwright.taggers.pipeline.reranker import Reranker, recalibrated
from tagwright.taggers.pipeline.training import HeldOut
from tagwright.taggers.selection import Candidates, Limits, best, select

_MOST_TO_CROSS_FIT, _UNSEEN = 2500, 1000  # documents
_FEWEST_HITS = 100  # with fewer right candidates, only the scale of the built-in ranker is fitted
_SHIFT_PER_GROWTH = 0.3  # log-odds, for each e-fold of the training documents
_SCALE_PRIOR = (30.0, 3.0)
_SURE_MISS, _LEAST_CHANCE = 0.05, 0.1
_EPOCHS, _MOST_EPOCHS, _LEAST_ROWS_SEEN = 6, 40, 60_000
_FEW_DOCUMENTS, _DOCUMENTS_PER_EPOCH = 400, 4000
_RATE, _LEAST_RANGE = 0.005, 0.2
_ANCHOR = 2500  # the pull towards the built-in ranker, which weakens as the documents grow
# From so many held-out documents, a wider ranker of the corpus's own does better.
_ENOUGH_TO_START_AFRESH, _WIDE, _WEIGHT_DECAY = 12_000, (96, 32), 0.15


def fit_reranker(
    built_in: Ranker, data: TrainingData, held: HeldOut | None
) -> tuple[Reranker, metrics.Validation | None]:
    n_words = len(data.vectorizer.lexicon.stems)
    if held is None:
        return Reranker(built_in, Relevance.fit(np.empty((0, len(MEASURES))), n_words)), None
    plain, truth = held.kinds == PLAIN, data.examples.truth.take(held.documents)
    # More epochs help a little, and take no time beside the scorers of a large corpus.
    epochs = int(np.clip(len(data.examples) // _DOCUMENTS_PER_EPOCH, _EPOCHS, _MOST_EPOCHS // 2))
    ranker, scores, unseen = _fit_and_predict(built_in, held, epochs, data.seed)
    measure_scores(held.candidates, scores, held.measures)
    reranker = Reranker(ranker, Relevance.fit(held.measures[plain & (truth.lengths > 0)], n_words))
    scored, groups = reranker.judge(held.candidates, scores, held.measures), data.examples.groups

    def ranking(rows: Array, limits: Limits) -> metrics.Ranking:
        own = Candidates(scored.tags[rows], scored.scores[rows], scored.set_sizes[rows])
        return select(own, limits, groups, held.given.take(rows))

    points = [
        metrics.operating_points(ranking(rows, Limits(0, 0.05, 0.05)), truth.take(rows))
        for rows in map(np.flatnonzero, (plain, held.kinds == WITH_GIVEN))
    ]
    rows = np.flatnonzero(plain & unseen)
    if data.examples.is_dated:  # the earlier folds had far less to train on than the model has
        rows = rows[: plain.sum() // 5]
    # Scorers fitted on everything give higher scores, partly without being right more often.
    growth = len(data.examples) / len(data.folds[0].training)
    lowered = [*ranker.biases[:-1], ranker.biases[-1] - _SHIFT_PER_GROWTH * math.log(growth)]
    for_bodies = built_in if lacks_bodies(held.measures[plain]) else None
    reranker = replace(reranker, ranker=replace(ranker, biases=lowered), for_bodies=for_bodies)
    if not truth.lengths[rows].any():
        return reranker, None
    rankings = (
        ranking(rows, best(metrics.DEPTH)),
        ranking(rows, Limits(has_negatives=not truth.lengths.all())),
    )
    return reranker, metrics.validation(metrics.score(*rankings, truth.take(rows)), *points)


def _fit_and_predict(
    built_in: Ranker, held: HeldOut, epochs: int, seed: int
) -> tuple[Ranker, Floats, Array]:
    """The ranker, each candidate's score, and the rows whose scores are from one that missed them.

    With few documents a ranker flatters those that it saw, and none can be spared.
    """
    documents = held.documents[held.kinds == PLAIN]
    if len(documents) > _MOST_TO_CROSS_FIT:
        unseen = np.isin(held.documents, documents[:_UNSEEN])
        ranker = _adapted(built_in, held, ~unseen, epochs, seed)
        return ranker, held.scores(ranker), unseen
    half = np.isin(held.documents, documents[::2])
    first, second = (
        held.scores(_adapted(built_in, held, rows, epochs, seed)) for rows in (~half, half)
    )
    everything = np.ones(len(half), bool)
    ranker = _adapted(built_in, held, everything, epochs, seed)
    return ranker, np.where(half[:, None], first, second), everything


def _adapted(start: Ranker, held: HeldOut, rows: Array, epochs: int, seed: int) -> Ranker:
    real, plain = held.candidates >= 0, rows & (held.kinds == PLAIN)
    # By all the rows, so that a ranker of half of them is fitted as the final one is.
    count, hits = int((held.kinds == PLAIN).sum()), held.hits[held.kinds == PLAIN].sum()
    if min(count, hits) < _FEW_DOCUMENTS:  # the pull would hold even the scale back
        cells = (real & plain[:, None])[real]
        start = recalibrated(start, held.evidence[cells], held.hits[real][cells], _SCALE_PRIOR, 12)
    if hits < _FEWEST_HITS:
        return start
    evidence, hits, importance = sample_rows(held, held.scores(start), rows, seed)
    # A column that hardly varies, such as the corpus's size, would get weights from noise alone.
    constant = np.ptp(evidence, axis=0) < _LEAST_RANGE
    if count >= _ENOUGH_TO_START_AFRESH:
        inputs = list(compress(start.inputs, ~constant))
        ranker = fit_ranker(
            inputs,
            evidence[:, ~constant],
            hits,
            importance=importance,
            hidden=_WIDE,
            epochs=epochs,
            anchor=_WEIGHT_DECAY,
            seed=seed,
        )
        return ranker.reading(start.inputs)
    evidence[:, constant] = evidence[:, constant].mean(axis=0, dtype=np.float64)
    return fit_ranker(
        start.inputs,
        evidence,
        hits,
        importance=importance,
        start=start,
        epochs=min(max(epochs, _LEAST_ROWS_SEEN // len(hits)), _MOST_EPOCHS),
        rate=_RATE,
        anchor=_ANCHOR / count * min(_FEW_DOCUMENTS / count, 1) ** 0.5,
        seed=seed,
    )


def sample_rows(
    held: HeldOut, guesses: Floats, rows: Array, seed: int
) -> tuple[Floats, Array, Floats]:
    """Thin out the obvious misses, which are most candidates. Those kept count for the rest."""
    real = held.candidates >= 0
    chance = np.where(held.hits, 1, np.clip(guesses / _SURE_MISS, _LEAST_CHANCE, 1))
    kept = real & rows[:, None] & (np.random.default_rng(seed).random(chance.shape) < chance)
    return held.evidence[kept[real]], held.hits[kept], 1 / chance[kept]
