"""Everything learned about the tags from one set of documents, and the evidence it yields."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.sparse import Sparse, empty, padded
from tagwright.taggers.base import Query
from tagwright.taggers.fast.candidates import add_plain_evidence, pick_candidates
from tagwright.taggers.fast.evidence import EVIDENCE, TAG_EVIDENCE, Evidence, as_numbers
from tagwright.taggers.fast.history import Habits, Histories, add_history_evidence
from tagwright.taggers.fast.names import add_mention_evidence
from tagwright.taggers.fast.reader import Reader, Reading
from tagwright.taggers.fast.trends import Trends
from tagwright.taggers.fast.usage import Usage
from tagwright.taggers.fast.witness import Witness


@dataclass(frozen=True)
class Case:
    """A batch of documents with their candidate tags and the evidence on each."""

    reading: Reading
    habits: Habits
    candidates: Ints
    evidence: Evidence
    numbers: Floats  # the same without names, followed by any witness's evidence


@dataclass(eq=False)
class Knowledge:
    reader: Reader
    weights: Sparse  # of the linear scorers, by feature
    changes: Sparse  # to the weights, learned since; kept apart because they are rewritten often
    centroids: Sparse
    typical: Floats  # by tag: what its scorer gives the mean document, above the resting score
    usage: Usage
    parents: Sparse
    histories: Histories
    trends: Trends
    latest: float  # the last training date, which is "now" for a document without one
    width: int  # candidates per document

    def examine(self, query: Query, witness: Witness | None = None) -> Case:
        corpus, n_tags = query.corpus, len(self.usage.uses)
        reading = self.reader.read(corpus)
        words, mentions = reading.words, reading.mentions
        undated = np.isnan(corpus.dates)
        now = np.where(undated, self.latest, corpus.dates)
        habits = self.histories.recall(corpus.users, now, n_tags)

        widths = np.minimum(query.given.lengths + max(self.width, query.top or 0), n_tags)
        candidates = np.full((len(corpus), widths.max()), -1, np.int32)
        evidence = np.zeros(candidates.shape, EVIDENCE)
        mentioned = Sparse(mentions.starts, mentions.tags, self._precisions[mentions.tags])
        models = n_tags, self.weights, self.changes, self.centroids, self.reader.name_parts
        testimony = witness(corpus) if witness else None
        nominees = (
            mentioned,
            habits.shares,
            testimony.nominated if testimony else empty(len(corpus)),
        )
        pick_candidates(reading.features, *models, *nominees, widths, candidates, evidence)
        numbers = as_numbers(evidence)
        add_plain_evidence(words, self._tag_evidence, candidates, evidence, numbers)
        add_mention_evidence(mentions, words, self.usage.mention_records, candidates, evidence)
        self.usage.add_evidence(query.given, self.parents, candidates, evidence)
        add_history_evidence(habits, candidates, evidence)
        # With neither author nor date, a text may be from any time: trends would mislead.
        now[undated & (habits.sizes == 0)] = np.nan
        self.trends.add_evidence(now, candidates, evidence)
        if testimony:
            numbers = np.concatenate([numbers, testimony.evidence(candidates)], axis=2)
        return Case(reading, habits, candidates, evidence, numbers)

    def grown(self, reader: Reader, n_tags: int) -> Self:
        """The same knowledge, with room for the reader's new features and for new tags."""
        n_features = len(reader.space)
        return replace(
            self,
            reader=reader,
            weights=self.weights.with_rows(n_features),
            changes=self.changes.with_rows(n_features),
            centroids=self.centroids.with_rows(n_features),
            typical=padded(self.typical, n_tags),
            usage=self.usage.grown(n_tags),
            trends=replace(self.trends, n_tags=n_tags),
        )

    @cached_property
    def _precisions(self) -> Floats:
        return np.asarray(self.usage.mention_records[..., 0].mean(axis=1))

    @cached_property
    def _tag_evidence(self) -> Floats:
        named = self.usage.tag_evidence()
        named["tag_typical"] = self.typical
        named["name_length"] = np.log1p(self.reader.phrases.lengths)
        columns = np.broadcast_arrays(*(named[name] for name in TAG_EVIDENCE))
        return np.stack(columns, axis=1, dtype=np.float32)
