"""Whether a text is in a tag's field, by latent semantic analysis of the tags' centroids.

The scorer of a rare tag knows a few words, and fires on them in any field. Here the words of one
field get nearly the same vector, in every language, because they go with the same tags.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints, expect, rounded, unit
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.rows import dot
from tagwright.compute.sparse import Sparse
from tagwright.compute.svd import truncated_svd
from tagwright.taggers.pipeline.candidates import LEADERS
from tagwright.taggers.pipeline.data import TagChange, TrainingData
from tagwright.taggers.pipeline.evidence.source import Columns, Context, EvidenceSource, Explained
from tagwright.taggers.pipeline.settings import has_rare_tags
from tagwright.taggers.pipeline.vectorizer import DocumentBatch
from tagwright.text.features import STEM

_FEWEST_DOCUMENTS = 10_000  # a smaller corpus gains too little for the time
_DIMENSIONS = 128
_MOST_STEMS, _FEWEST_WITH_STEM = 20_000, 5
_BITS, _NEGLIGIBLE = 2, 2.0**-12  # which leave so few values that a file holds each in a byte
_CLOSE = 0.5


class _Stems(NamedTuple):
    features: Ints
    documents: Any  # a SciPy matrix with a column for each, whose last rows are the tags' names


@dataclass(frozen=True, eq=False)
class LatentSpace:
    # By feature: its row of `words`, or -1. No rare one is listed, and only those are renumbered.
    rows: Ints
    words: Floats
    mean: Floats  # of the documents' directions
    whitening: Floats

    def vectors(self, features: Sparse) -> Floats:
        """Of length one, or zero for a text with none of the words."""
        sums = np.zeros((features.n_rows, len(self.mean)), np.float32)
        _add_words(features, self.rows, self.words, sums)
        vectors = np.zeros_like(sums)
        _whiten(sums, self.mean, self.whitening, vectors)
        return vectors

    def check(self) -> None:
        size = len(self.mean)
        expect(self.rows, np.int32, len(self.rows))
        expect(self.words, np.float32, len(self.words), size)
        expect(self.mean, np.float32, size)
        expect(self.whitening, np.float32, size, size)
        if self.rows.max(initial=-1) >= len(self.words):
            raise ValueError("its latent space lacks some words")


@dataclass(frozen=True, eq=False)
class LatentSemantics(EvidenceSource):
    name = "latent"
    # The last is how alike the tag's own documents are.
    columns = ("latent_similarity", "latent_lead", "tag_focus")
    reasons: ClassVar = {"field": columns[:2]}

    space: LatentSpace
    means: Floats  # by tag: of the vectors of its documents and its name
    counts: Floats

    @classmethod
    def suits(cls, data: TrainingData) -> bool:
        count = len(data.examples)
        return count >= _FEWEST_DOCUMENTS and has_rare_tags(count, data.n_tags)

    @classmethod
    def prepare(cls, data: TrainingData) -> _Stems:
        space = data.vectorizer.space
        common = np.flatnonzero(data.frequencies[0] >= _FEWEST_WITH_STEM)
        features = common[space.blocks(common) == STEM][:_MOST_STEMS]
        parts = (part.to_scipy(len(space))[:, features] for part in data.features.parts())
        return _Stems(features, sparse.stack(map(sparse.from_scipy, parts)).to_scipy(len(features)))

    @classmethod
    def fit(cls, data: TrainingData, rows: Ints, prepared: _Stems) -> Self:
        rows = np.r_[rows, len(data.examples) : data.features.n_rows]
        documents = prepared.documents[rows]
        members = data.examples.truth_with_names().take(rows).transposed(data.n_tags)
        counts, by_tag = members.lengths.astype(np.float32), members.to_scipy(len(rows))
        centroids = by_tag @ documents
        # A common tag says more about what goes together, but must not drown the others.
        scales = counts**0.25 / (np.sqrt(centroids.power(2).sum(axis=1)) + 1e-6)
        centroids.data *= scales.repeat(np.diff(centroids.indptr))
        with threadpool_limits(1, "blas"):  # or the result would depend on the machine's count
            words = _coarse(truncated_svd(centroids, _DIMENSIONS, spare=8)[2])
            sums = documents @ words
            mean, whitening = _whitening(unit(sums[: -data.n_tags]))
        vectors = np.zeros_like(sums)
        _whiten(sums, mean, whitening, vectors)
        numbers = np.full(prepared.features.max(initial=0) + 1, -1, np.int32)
        numbers[prepared.features] = np.arange(len(words))
        space = LatentSpace(numbers, words, mean, whitening)
        return cls(space, _coarse(by_tag @ vectors / counts[:, None]), counts)

    def observe(self, batch: DocumentBatch) -> Floats:
        return self.space.vectors(batch.features)

    def by_tag(self) -> dict[str, Floats | float]:
        return {"tag_focus": self._lengths}

    def fill(self, context: Context, observed: Floats, out: Columns) -> None:
        _fill(observed, self.means, self._lengths, context.candidates.tags, out)

    def explain(self, reason: str, context: Context, observed: Any, one: Explained) -> str | None:
        is_close = one.values["latent_similarity"] > _CLOSE and self.counts[one.tag] > 1
        return "the text is in the same field as its documents" if is_close else None

    def learn(self, batch: DocumentBatch, observed: Floats, truth: Sparse, settings: Any) -> Self:
        members, means = truth.transposed(len(self.counts)), self.means.copy()
        tags, counts = np.flatnonzero(members.lengths), self.counts + truth.column_sums(len(means))
        added = members.take(tags).to_scipy(truth.n_rows) @ observed
        means[tags] = _coarse((means[tags] * self.counts[tags, None] + added) / counts[tags, None])
        return replace(self, means=means, counts=counts)

    def with_tags(self, change: TagChange) -> Self:
        means, counts = self.means[change.kept], self.counts[change.kept]
        if new := change.wordings[change.n_kept :]:
            names = self.space.vectors(change.vectorizer.vectorize_names(new))
            means = np.vstack([means, _coarse(names)])
        return replace(self, means=means, counts=sparse.padded(counts, len(means), 1))

    def check(self, n_tags: int) -> None:
        self.space.check()
        expect(self.means, np.float32, n_tags, len(self.space.mean))
        expect(self.counts, np.float32, n_tags)

    @cached_property
    def _lengths(self) -> Floats:
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", self.means, self.means)) + 1e-6)


def _whitening(directions: Floats) -> tuple[Floats, Floats]:
    """Their mean, and a matrix that spreads them equally in all dimensions."""
    mean = directions.sum(axis=0, dtype=np.float64).astype(np.float32) / len(directions)
    centred = directions - mean
    covariance = centred.T @ centred / len(centred) + 1e-4 * np.eye(len(mean))
    return mean, np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32, order="C")


def _coarse(values: Floats) -> Floats:
    return rounded(np.where(np.abs(values) > _NEGLIGIBLE, values, 0), _BITS)


@lean_kernel
def _add_words(features: Sparse, rows: Ints, words: Floats, sums: Floats) -> None:
    for document in range(len(sums)):
        for i in range(features.starts[document], features.starts[document + 1]):
            if features.columns[i] < len(rows) and rows[features.columns[i]] >= 0:
                _add(features.values[i], words[rows[features.columns[i]]], sums[document])


@lean_kernel
def _whiten(sums: Floats, mean: Floats, whitening: Floats, vectors: Floats) -> None:
    for document in range(len(sums)):
        own, vector = sums[document], vectors[document]
        length = math.sqrt(dot(own, own))
        if length > 0:
            for i in range(len(own)):
                _add(own[i] / length - mean[i], whitening[i], vector)
            length = math.sqrt(dot(vector, vector)) + 1e-6
            for i in range(len(own)):
                vector[i] /= length


@lean_kernel
def _fill(vectors: Floats, means: Floats, lengths: Floats, tags: Ints, out: Columns) -> None:
    for document in range(len(tags)):
        best = np.float32(-1)
        for slot, tag in enumerate(tags[document]):
            similarity = dot(vectors[document], means[tag]) / lengths[tag]
            out[document, slot].latent_similarity = similarity
            if slot < LEADERS and tag >= 0:
                best = max(best, similarity)
        for slot in range(tags.shape[1]):
            out[document, slot].latent_lead = out[document, slot].latent_similarity - best


@lean_kernel
def _add(factor: np.float32, vector: Floats, total: Floats) -> None:
    for i in range(len(total)):
        total[i] += factor * vector[i]
