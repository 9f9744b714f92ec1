"""Everything learned about the tags from one set of documents, and the evidence it yields."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.taggers.base import Query
from tagwright.taggers.fast.candidates import add_plain_evidence, pick_candidates
from tagwright.taggers.fast.evidence import EVIDENCE, TAG_EVIDENCE, Evidence, as_numbers
from tagwright.taggers.fast.history import Habits, Histories, add_history_evidence
from tagwright.taggers.fast.names import add_mention_evidence
from tagwright.taggers.fast.reader import Reader, Reading
from tagwright.taggers.fast.trends import Trends
from tagwright.taggers.fast.usage import Usage


@dataclass(frozen=True)
class Case:
    """A batch of documents with their candidate tags and the evidence on each."""

    reading: Reading
    habits: Habits
    candidates: Ints
    evidence: Evidence


@dataclass(eq=False)
class Knowledge:
    reader: Reader
    weights: Sparse  # of the linear scorers, by feature
    centroids: Sparse
    typical: Floats  # by tag: what its scorer gives the mean document, above the resting score
    usage: Usage
    parents: Sparse
    histories: Histories
    trends: Trends
    latest: float  # the last training date, which is "now" for a document without one
    width: int  # candidates per document

    def examine(self, query: Query) -> Case:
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
        models = n_tags, self.weights, self.centroids, self.reader.name_parts
        pick_candidates(
            reading.features, *models, mentioned, habits.shares, widths, candidates, evidence
        )
        add_plain_evidence(words, self._tag_evidence, candidates, evidence, as_numbers(evidence))
        add_mention_evidence(mentions, words, self.usage.mention_records, candidates, evidence)
        self.usage.add_evidence(query.given, self.parents, candidates, evidence)
        add_history_evidence(habits, candidates, evidence)
        # With neither author nor date, a text may be from any time: trends would mislead.
        now[undated & (habits.sizes == 0)] = np.nan
        self.trends.add_evidence(now, candidates, evidence)
        return Case(reading, habits, candidates, evidence)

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
