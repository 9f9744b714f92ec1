"""What the encoder says about each tag: by its name, its documents, and a text's neighbours."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.taggers.deep.embedder import unit
from tagwright.taggers.deep.head import first_head
from tagwright.taggers.deep.neighbours import poll_neighbours
from tagwright.taggers.fast.witness import Testimony

# Each is followed by its lead over the best other tag. Saved rerankers read these by name.
_OPINIONS = ("name_likeness", "centre_likeness", "sharp_likeness", "probe", "votes", "head")
MEANING_EVIDENCE = (
    "kinship",
    "name_standing",  # in standard deviations over all the tags
    "close_votes",
    "nearest_use",  # the likeness of the nearest document with the tag, less that of the nearest
    *(f"{name}{suffix}" for name in _OPINIONS for suffix in ("", "_lead")),
)
# A text nearer to these than to any tag means nothing.
NONSENSE = ("xkcq zzvw", "qjx vvkp wrrt", "?!", "asdf jkl", "0000")
_UNRELATED = 0.15  # a likeness that any two texts may have
_NOMINATED = 16
_RIDGE, _PRIOR_DOCUMENTS = 0.15, 20


class Views(NamedTuple):
    """The tags as vectors to compare a document with, in several ways."""

    mean: Floats
    centres: Floats
    whitening: Floats
    sharp_centres: Floats
    probes: Floats
    rates: Floats


@dataclass(frozen=True, eq=False)
class Meaning:
    """Sums rather than fitted values, so that more documents can be added."""

    names: Floats  # by tag
    nonsense: Floats
    sums: Floats  # by tag: of its documents' vectors
    uses: Floats
    total: Floats  # of all the vectors
    products: Floats  # the sum of their outer products
    count: int
    vectors: Floats  # of the documents, as float16; none in a shareable model
    truth: Sparse
    head: Floats  # by tag: a softmax's weight vector, then its bias

    @classmethod
    def blank(cls, names: Floats, nonsense: Floats, head: Floats) -> Self:
        n_tags, size = names.shape
        return cls(
            names=names,
            nonsense=nonsense,
            sums=np.zeros_like(names),
            uses=np.zeros(n_tags, np.float32),
            total=np.zeros(size),
            products=np.zeros((size, size)),
            count=0,
            vectors=np.empty((0, size), np.float16),
            truth=sparse.empty(0),
            head=head,
        )

    def adding(self, vectors: Floats, truth: Sparse, shareable: bool) -> Self:
        counted = replace(
            self,
            sums=self.sums + truth.to_scipy(len(self.names)).T @ vectors,
            uses=self.uses + truth.column_sums(len(self.names)),
            total=self.total + vectors.sum(axis=0, dtype=np.float64),
            products=self.products + vectors.T @ vectors,
            count=self.count + len(vectors),
        )
        if shareable:
            return counted
        kept = np.concatenate([self.vectors, vectors.astype(np.float16)])
        return replace(counted, vectors=kept, truth=sparse.stack([self.truth, truth]))

    def with_tags(self, names: Floats) -> Self:
        n_tags = len(self.names) + len(names)
        head = np.vstack([self.head, first_head(names, np.ones(len(names)))])
        sums, uses = sparse.padded(self.sums, n_tags), sparse.padded(self.uses, n_tags)
        return replace(self, names=np.vstack([self.names, names]), sums=sums, uses=uses, head=head)

    def keeping(self, kept: Array) -> Self:
        by_tag = {name: getattr(self, name)[kept] for name in ("names", "sums", "uses", "head")}
        return replace(self, **by_tag, truth=self.truth.keeping(kept))

    def testify(self, vectors: Floats) -> Testimony:
        views, n_tags = self._views, len(self.names)
        centred = vectors - views.mean
        named = vectors @ self.names.T
        centre = unit(centred) @ views.centres.T
        sharp = unit(centred @ views.whitening) @ views.sharp_centres.T
        probe = np.arcsinh(10 * (centred @ views.probes.T + views.rates))
        votes, close_votes, nearest_use, nearest = poll_neighbours(
            vectors, self._pool, self.truth, n_tags
        )
        logits = vectors @ self.head[:, :-1].T + self.head[:, -1]
        logits -= logits.max(axis=1, keepdims=True)
        head = (1 + (logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))) / 5).clip(-1)
        standing = (named - named.mean(axis=1, keepdims=True)) / named.std(
            axis=1, keepdims=True
        ).clip(0.05)
        typical = (vectors @ self._plain_centres.T).max(axis=1)
        unrelated = (vectors @ self.nonsense.T).max(axis=1).clip(_UNRELATED)
        kinship = (np.maximum(np.maximum(named.max(axis=1), typical), nearest) - unrelated).clip(0)
        opinions = named, centre, sharp, probe, votes, head

        def evidence(candidates: Ints) -> Floats:
            def of(scores: Floats) -> Floats:
                return np.take_along_axis(scores, candidates.clip(0), axis=1)

            columns = [kinship[:, None], of(standing) / 3, of(close_votes), of(nearest_use)]
            for scores in opinions:
                columns += [of(scores), _lead(of(scores), scores)]
            return np.stack(np.broadcast_arrays(*columns), axis=2, dtype=np.float32)

        hunch = sharp + votes + named / 2 + head
        return Testimony(_nominate(hunch, kinship > 0), evidence)

    @cached_property
    def _pool(self) -> Floats:
        return self.vectors.astype(np.float32)

    @cached_property
    def _plain_centres(self) -> Floats:
        return unit(self.sums + self.names)

    @cached_property
    def _views(self) -> Views:
        size, count = len(self.total), self.count + _PRIOR_DOCUMENTS
        mean = self.total / count
        covariance = self.products / count - np.outer(mean, mean)
        # The fewer the documents, the less their covariance is trusted.
        covariance += np.eye(size) * (_RIDGE + 500 / count) / size
        whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32)
        mean = mean.astype(np.float32)
        # A tag's name counts as one more of its documents.
        offsets = self.sums - self.uses[:, None] * mean + self.names - self.names.mean(axis=0)
        sharp = offsets @ whitening
        probes = sharp @ whitening.T / count  # ridge regression on each tag
        return Views(mean, unit(offsets), whitening, unit(sharp), probes, self.uses / count)


def _lead(chosen: Floats, scores: Floats) -> Floats:
    first = scores.max(axis=1, keepdims=True)
    second = np.where(scores < first, scores, scores.min(axis=1, keepdims=True)).max(
        axis=1, keepdims=True
    )
    return np.asarray(chosen - np.where(chosen < first, first, second))


def _nominate(hunch: Floats, related: Array) -> Sparse:
    count = min(_NOMINATED, hunch.shape[1])
    best = np.argpartition(-hunch[related], count - 1)[:, :count]
    best = np.take_along_axis(best, np.take_along_axis(-hunch[related], best, 1).argsort(), 1)
    boosts = np.tile(0.8 / (1 + np.arange(count, dtype=np.float32) / 4), len(best))
    return Sparse(sparse.offsets(related * count), best.astype(np.uint32).ravel(), boosts)
