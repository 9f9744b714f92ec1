"""Fitting the stages, and cross-predicting the held-out documents that the reranker learns from."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import in_threads
from tagwright.corpus import BATCH_CHARACTERS
from tagwright.metrics import find_hits
from tagwright.ranking import Ranker
from tagwright.taggers.base import Query
from tagwright.taggers.examples import Examples
from tagwright.taggers.pipeline.augmentation import Augmented, augmentations
from tagwright.taggers.pipeline.candidates import Width
from tagwright.taggers.pipeline.data import TrainingData
from tagwright.taggers.pipeline.evidence.source import EvidenceSource
from tagwright.taggers.pipeline.linear_training import LinearTrainer
from tagwright.taggers.pipeline.model import CandidateModel

_MOST_FOR_LENGTH = 160  # further candidates of a long document


class HeldOut(NamedTuple):
    """A row for each held-out document, and for each augmentation of one."""

    documents: Ints  # positions in the examples
    kinds: Ints  # of augmentation
    measures: Floats
    evidence: Floats  # [candidate, column], with none for an empty slot
    given: Sparse
    candidates: Ints  # [row, slot]; -1 in a slot that is not to be scored
    hits: Array

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        *plain, given, candidates, hits = zip(*parts, strict=True)
        width = max(tags.shape[1] for tags in candidates)

        def padded(arrays: Sequence[Array], value: int) -> Array:
            return np.hstack([sparse.padded(array.T, width, value) for array in arrays]).T.copy()

        documents, kinds, measures, evidence = map(np.concatenate, plain)
        slots = padded(candidates, -1), padded(hits, False)
        return cls(documents, kinds, measures, evidence, sparse.stack(given), *slots)

    def scores(self, ranker: Ranker) -> Floats:
        scores = np.zeros(self.candidates.shape, np.float32)
        scores[self.candidates >= 0] = ranker.probabilities(self.evidence)
        return scores


class Trainer:
    """Fits a candidate model to any part of a corpus."""

    def __init__(self, data: TrainingData, sources: Sequence[type[EvidenceSource]]) -> None:
        self.data, self.linear = data, LinearTrainer(data)
        self.prepared = {source: source.prepare(data) for source in sources}

    def fit(self, rows: Ints) -> CandidateModel:
        """The whole corpus must come last."""
        data, linear = self.data, self.linear.fit(rows)
        sources = [source.fit(data, rows, own) for source, own in self.prepared.items()]
        least = max(data.settings.candidates, round(4 * data.examples.tags_per_document))
        width = Width(least, _MOST_FOR_LENGTH)
        return CandidateModel(data.vectorizer_of(rows), linear, sources, width)

    def cross_predict(
        self, threaded: bool = True, batch_characters: int = BATCH_CHARACTERS
    ) -> HeldOut | None:
        """The plain documents come in the folds' order."""
        examples, random = self.data.examples, np.random.default_rng(self.data.seed)
        # A tag that only held-out documents have would not exist yet, unless a vocabulary lists it.
        listed = np.array([tag in examples.tags.vocabulary.by_id for tag in examples.tags.names])
        listed[np.setdiff1d(np.arange(len(listed)), examples.truth.columns)] = True
        parts: list[HeldOut] = []
        for held, training in self.data.folds:
            model = self.fit(training)
            batches = [
                whole.take(rows)
                for whole in augmentations(examples, held, random)
                for rows in whole.corpus.batches(batch_characters)
            ]
            work = partial(predict, model, examples, listed | (model.linear.uses > 0))
            parts += in_threads(work, batches, "Scoring held-out documents", threaded)
        return HeldOut.join(parts) if parts else None


def predict(model: CandidateModel, examples: Examples, known: Array, batch: Augmented) -> HeldOut:
    found = model.featurize(Query(batch.corpus, batch.given, None))
    tags = found.context.candidates.tags
    tags[~known[tags] | find_hits(tags, batch.given)] = -1
    kinds, hits = np.full(len(tags), batch.kind), find_hits(tags, examples.truth.take(batch.rows))
    evidence = found.evidence[tags >= 0]
    return HeldOut(batch.rows, kinds, found.measures, evidence, batch.given, tags, hits)
