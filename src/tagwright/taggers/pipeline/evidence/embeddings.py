"""What a pretrained encoder says about each tag: by its name, its documents, and near clusters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints, unit
from tagwright.compute.sparse import Sparse
from tagwright.taggers.pipeline.candidates import ProposedTags
from tagwright.taggers.pipeline.data import TagChange, TrainingData
from tagwright.taggers.pipeline.embedding.embedder import Embedder, embedder_for
from tagwright.taggers.pipeline.embedding.index import EmbeddingIndex
from tagwright.taggers.pipeline.embedding.probe import MOST_DOCUMENTS, Probe
from tagwright.taggers.pipeline.evidence.source import Columns, Context, EvidenceSource, Explained
from tagwright.taggers.pipeline.linear import LINEAR
from tagwright.taggers.pipeline.vectorizer import DocumentBatch

# Each has a second column, for its lead over the best other tag.
_SCORES = ("name_similarity", "mean_similarity", "whitened_similarity", "ridge", "votes", "head")
_TAG_COLUMNS = (
    "name_standing",  # the name's similarity, in standard deviations over all the tags
    "close_votes",
    "nearest_use",  # the similarity of the nearest cluster with the tag, less that of the nearest
    *(f"{name}{suffix}" for name in _SCORES for suffix in ("", "_lead")),
    "whitened_name_similarity",  # of a tag that has only its name
    "inner_probe",
    "inner_probe_lead",
)
# These rest on a tag's documents. One with too few to have a sum would only seem never to fit.
OF_DOCUMENTS = (
    "votes_lead",
    "nearest_use",
    "inner_probe",
    "inner_probe_lead",
    *(
        f"{name}{suffix}"
        for name in ("mean_similarity", "whitened_similarity", "ridge", "head")
        for suffix in ("", "_lead")
    ),
)
# A linear score that hardly any but a rejected tag has. No vector records a rejection.
_REJECTED = -1.5
# A text nearer to these than to any tag means nothing.
_NONSENSE = ("xkcq zzvw", "qjx vvkp wrrt", "?!", "asdf jkl", "0000")
_UNRELATED = 0.15  # a similarity that any two texts may have
_PROPOSED = 16


class EncodedCorpus(NamedTuple):
    embedder: Embedder
    vectors: Floats
    states: Floats  # of the inner layers
    names: Floats
    nonsense: Floats


class EncodedBatch(NamedTuple):
    vectors: Floats
    scores: dict[str, Floats]  # [document, tag], by column
    similarity: Floats  # by document, to the corpus


@dataclass(frozen=True, eq=False)
class Embeddings(EvidenceSource):
    name = "embeddings"
    columns = ("domain_similarity", "name_only", *_TAG_COLUMNS)
    reasons: ClassVar = {"meaning": _TAG_COLUMNS}

    embedder: Embedder
    nonsense: Floats
    index: EmbeddingIndex
    abstains: bool = True  # on rare and rejected tags; the rerankers of 0.2 expect values
    probe: Probe | None = None

    @classmethod
    def prepare(cls, data: TrainingData) -> EncodedCorpus:
        embedder, examples = embedder_for(data).caching(), data.examples
        embedder.reads_inner = 0 < len(examples) <= MOST_DOCUMENTS
        names, nonsense = embedder.tags(examples.tags), embedder.texts(_NONSENSE)
        return EncodedCorpus(embedder, *embedder.documents(examples.corpus), names, nonsense)

    @classmethod
    def fit(cls, data: TrainingData, rows: Ints, prepared: EncodedCorpus) -> Self:
        embedder, vectors, states, names, nonsense = prepared
        truth = data.examples.truth.take(rows)
        index = EmbeddingIndex.fit(names, vectors[rows], truth, data.settings.shareable)
        probe = Probe.fit(states[rows], truth, data.n_tags)
        # A fold goes on to score documents that the cache has. The final model must hold none.
        if len(rows) == len(vectors):
            embedder = embedder.uncached()
            embedder.reads_inner = probe is not None
        return cls(embedder, nonsense, index, probe=probe)

    def observe(self, batch: DocumentBatch) -> EncodedBatch:
        (vectors, states), index = self.embedder.documents(batch.corpus), self.index
        votes, close_votes, nearest_use, nearest = index.clusters.vote(vectors, len(index.names))
        named = vectors @ index.names.T
        spread = named.std(axis=1, keepdims=True).clip(0.05)
        scores = {
            "name_similarity": named,
            "name_standing": (named - named.mean(axis=1, keepdims=True)) / spread / 3,
            "votes": votes,
            "close_votes": close_votes,
            "nearest_use": nearest_use,
            "head": index.head_scores(vectors),
        }
        scores["mean_similarity"], scores["whitened_similarity"], scores["ridge"] = (
            index.centroid_scores(vectors)
        )
        if self.probe:
            scores["inner_probe"], scores["inner_probe_lead"] = self.probe.scores(
                states, len(index.names)
            )
        typical = (vectors @ self._centroids.T).max(axis=1)
        unrelated = (vectors @ self.nonsense.T).max(axis=1).clip(_UNRELATED)
        best = np.maximum(np.maximum(named.max(axis=1), typical), nearest)
        return EncodedBatch(vectors, scores, (best - unrelated).clip(0))

    def propose(self, observed: EncodedBatch) -> ProposedTags:
        scores, related = observed.scores, observed.similarity > 0
        total = scores["whitened_similarity"] + scores["votes"] + scores["head"]
        costs = -(total + scores["name_similarity"] / 2)[related]
        count = min(_PROPOSED, costs.shape[1])
        best = np.argpartition(costs, count - 1)[:, :count]
        best = np.take_along_axis(best, np.take_along_axis(costs, best, 1).argsort(), 1)
        raises = np.tile(0.8 / (1 + np.arange(count, dtype=np.float32) / 4), len(best))
        tags = best.astype(np.uint32).ravel()
        return ProposedTags(sparse.offsets(related * count), tags, raises, np.zeros_like(raises))

    def fill(self, context: Context, observed: EncodedBatch, out: Columns) -> None:
        cells = np.arange(len(out))[:, None], context.candidates.tags.clip(0)
        out["domain_similarity"] = observed.similarity[:, None]
        for name, scores in observed.scores.items():
            out[name] = scores[cells]
            if name in _SCORES:
                out[f"{name}_lead"] = _lead(out[name], scores)
        out["name_only"] = name_only = (self.index.uses == 0)[cells[1]]
        out["whitened_name_similarity"] = out["whitened_similarity"] * name_only
        if self.abstains:
            out[list(OF_DOCUMENTS)][name_only] = 0
            out[list(_TAG_COLUMNS)][context.candidates.scores[..., LINEAR] < _REJECTED] = 0

    def domain_similarity(self, observed: EncodedBatch) -> Floats:
        return observed.similarity

    def explain(self, reason: str, context: Context, observed: Any, one: Explained) -> str:
        facts = ["the text is close in meaning to its name"] * (one.values["name_standing"] > 0.3)
        if (share := one.values["votes"] ** 2) >= 0.05:
            facts.append(f"{share:.0%} of the documents nearest in meaning have it")
        return ", and ".join(facts)

    def learn(
        self, batch: DocumentBatch, observed: EncodedBatch, truth: Sparse, settings: Any
    ) -> Self:
        return replace(self, index=self.index.adding(observed.vectors, truth, settings.shareable))

    def with_tags(self, change: TagChange) -> Self:
        names = self.embedder.tags(change.tags, change.n_kept)
        probe = self.probe and self.probe.keeping(change.kept)
        return replace(self, index=self.index.with_tags(change, names), probe=probe)

    def check(self, n_tags: int) -> None:
        self.index.check(n_tags, self.nonsense.shape[-1])
        if self.probe:
            self.probe.check(n_tags)

    @cached_property
    def _centroids(self) -> Floats:
        return unit(self.index.sums + self.index.names)


def _lead(chosen: Floats, scores: Floats) -> Floats:
    first = scores.max(axis=1, keepdims=True)
    others = np.where(scores < first, scores, scores.min(axis=1, keepdims=True))
    return np.asarray(chosen - np.where(chosen < first, first, others.max(axis=1, keepdims=True)))
