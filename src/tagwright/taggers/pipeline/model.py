"""Stages 1 to 4 in a row: from documents to their candidate tags, with the evidence on each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from tagwright.compute.arrays import Floats, record_type
from tagwright.taggers.base import Query
from tagwright.taggers.pipeline.candidates import Tail, Width, choose_candidates
from tagwright.taggers.pipeline.evidence.source import Context, EvidenceSource
from tagwright.taggers.pipeline.linear import LinearModel
from tagwright.taggers.pipeline.relevance import measure_texts
from tagwright.taggers.pipeline.vectorizer import Vectorizer


class CandidateBatch(NamedTuple):
    context: Context
    observed: list[Any]  # by source
    evidence: Floats  # [document, slot, column], with the columns of `CandidateModel.columns`
    measures: Floats  # [document, measure], which tell whether it is like the corpus
    tail: Tail


@dataclass(frozen=True, eq=False)
class CandidateModel:
    """Everything learned about the tags from one set of documents."""

    vectorizer: Vectorizer
    linear: LinearModel
    sources: list[EvidenceSource]
    width: Width

    @cached_property
    def columns(self) -> list[str]:
        return [column for source in self.sources for column in source.columns]

    @cached_property
    def without_each_reason(self) -> Floats:
        """Masks over the columns: one that keeps all, then one for each reason of each source."""
        reasons = [columns for source in self.sources for columns in source.reasons.values()]
        masks = [[name not in columns for name in self.columns] for columns in [(), *reasons]]
        return np.array(masks, np.float32)

    def featurize(self, query: Query) -> CandidateBatch:
        batch = self.vectorizer.vectorize(query.corpus)
        observed = [source.observe(batch) for source in self.sources]
        pairs = list(zip(self.sources, observed, strict=True))
        proposals = [one for source, own in pairs if (one := source.propose(own))]
        candidates, tail = choose_candidates(batch, self.linear, proposals, query, self.width)
        context = Context(batch, self.linear, candidates)
        evidence = self._by_tag.take(candidates.tags, axis=0, mode="clip")
        shape, similarity = candidates.tags.shape, np.zeros(len(query.corpus), np.float32)
        for (source, own), (kind, offset) in zip(pairs, self._records, strict=True):
            columns = np.ndarray(shape, kind, evidence, offset, evidence.strides[:2])
            source.fill(context, own, columns)
            if (found := source.domain_similarity(own)) is not None:
                similarity += found
        measures = measure_texts(context, self.vectorizer, similarity)
        return CandidateBatch(context, observed, evidence, measures, tail)

    def check(self, n_tags: int) -> None:
        if self.width.least < 1 or self.width.most_for_length < 0 or n_tags < 1:
            raise ValueError("it has no candidates")
        self.vectorizer.check()
        self.linear.check(len(self.vectorizer.space), n_tags)
        for source in self.sources:
            source.check(n_tags)

    @cached_property
    def _by_tag(self) -> Floats:
        """[tag, column]: what each candidate's evidence starts as."""
        table = np.zeros((len(self.linear.uses), len(self.columns)), np.float32)
        for source in self.sources:
            for name, values in source.by_tag().items():
                table[:, self.columns.index(name)] = values
        return table

    @cached_property
    def _records(self) -> list[tuple[np.dtype[Any], int]]:
        """For each source: the type of its columns, and the byte where they start in a row."""
        kinds = [record_type(source.columns) for source in self.sources]
        return list(zip(kinds, accumulate([0, *(kind.itemsize for kind in kinds)]), strict=False))
