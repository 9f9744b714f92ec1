"""Fitting the linear model to any part of a corpus, whose hard negatives are found once."""

import math

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints, rounded
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import slices
from tagwright.taggers.pipeline.data import TrainingData
from tagwright.taggers.pipeline.linear import LinearModel, Matrices, name_matrix, publishable
from tagwright.taggers.pipeline.negatives import label_documents, nearest_tags
from tagwright.taggers.pipeline.solver import fit_centroids, fit_scorers, make_solver
from tagwright.text.features import name_weight

_RANDOM_NEGATIVES = 4
_FIRST_ROUND_PASSES = 2
_NEAR_AT_FIRST, _NEAR_AT_LAST = 2 / 3, 1 / 3  # negatives near a centroid, for each hard one
_NEGLIGIBLE = 0.02  # of a tag's examples: a scorer that missed fewer is not worth fitting again
_TAGS_AT_ONCE = 20  # the commonest have millions of labels


class LinearTrainer:
    def __init__(self, data: TrainingData) -> None:
        self.data, features, space = data, data.features, data.vectorizer.space
        self.mean, self.squares = _moments(data)
        # The floor rises slowly with the corpus, or the cost of scoring a document would.
        floor = data.settings.prune * (features.n_rows / 10_000) ** 0.22
        self.solver = make_solver(self.squares, space.idf, floor, data.settings, data.seed)
        self.centroids = self._fit_centroids(np.ones(features.n_rows, bool))
        self.labels = self._with_hard_negatives(data.examples.truth_with_names())
        self.names = name_matrix(data.wordings, data.vectorizer)
        # The last scorers that were fitted to a part, and which documents it has.
        self._partial: tuple[Sparse, Array] | None = None

    def fit(self, rows: Ints) -> LinearModel:
        """The whole corpus must come last."""
        data, is_whole = self.data, len(rows) == len(self.data.examples)
        included = np.arange(data.features.n_rows) >= len(data.examples)
        included[rows] = True
        uses = data.examples.truth.take(rows).column_sums(data.n_tags)
        centroids = self.centroids if is_whole else self._fit_centroids(included)
        centroids = publishable(centroids, uses, data.vectorizer.space)
        weights = self._fit_last(uses) if is_whole else self._fit_part(included, uses)
        return LinearModel(
            Matrices(weights, sparse.empty(0), centroids, self.names),
            documents=len(rows),
            uses=uses,
            typical=weights.to_scipy(data.n_tags).T @ self.mean,
            mean=rounded(self.mean, 2),
            squares=rounded(self.squares, 2),
        )

    def _fit_centroids(self, included: Array) -> Sparse:
        members = self.data.examples.truth_with_names().transposed(self.data.n_tags)
        members = members.where(included[members.columns])
        return fit_centroids(self.data.features, members, self.mean, int(included.sum()))

    def _with_hard_negatives(self, truth: Sparse) -> Sparse:
        """Those near a tag's centroid, and then those that a first round of scorers gets wrong."""
        features, n_tags = self.data.features, self.data.n_tags
        count = self.data.settings.negatives + round(self.data.examples.tags_per_document)
        if n_tags <= count:
            every_tag = np.tile(np.arange(n_tags, dtype=np.int32), (truth.n_rows, 1))
            return label_documents(truth, [every_tag], n_tags)
        near = nearest_tags(features, self.centroids, n_tags, math.ceil(_NEAR_AT_FIRST * count))
        random, shape = np.random.default_rng(self.data.seed), (truth.n_rows, _RANDOM_NEGATIVES)
        drawn = random.integers(n_tags, size=shape, dtype=np.int32)
        quick = self.solver._replace(passes=_FIRST_ROUND_PASSES)
        weights = fit_scorers(features, label_documents(truth, [near, drawn], n_tags), quick)
        near = near[:, : math.ceil(_NEAR_AT_LAST * count)].copy()
        hard = nearest_tags(features, weights, n_tags, count)
        del weights  # which makes room for the labels
        return label_documents(truth, [near, drawn, hard], n_tags)

    def _fit_part(self, included: Array, uses: Floats) -> Sparse:
        self._partial = None
        weights = fit_scorers(self.data.features, self.labels, self.solver, included=included)
        self._partial = publishable(weights, uses, self.data.vectorizer.space), included
        return self._partial[0]

    def _fit_last(self, uses: Floats) -> Sparse:
        """In a very large corpus few scorers miss the held-out documents, so most are kept."""
        earlier, stale = None, np.ones(len(uses), bool)
        if self._partial:
            earlier, stale = self._partial[0], _miss_many(self.labels, ~self._partial[1])
        weights = fit_scorers(self.data.features, self.labels, self.solver, costs=stale)
        del self.labels, self._partial  # which makes room for the copies below
        weights = publishable(weights, uses, self.data.vectorizer.space)
        if earlier is None or stale.all():
            return weights
        return sparse.add(earlier.where(~stale[earlier.columns]), weights, len(uses))


def _moments(data: TrainingData) -> tuple[Floats, Floats]:
    """By feature: its mean, and the sum of its squares."""
    count, size = len(data.examples), len(data.vectorizer.space)
    weight, (sums, squares) = name_weight(count, data.n_tags), np.zeros((2, size), np.float32)
    for share, parts in (1, data.features.parts(0, count)), (weight, data.features.parts(count)):
        for part in parts:
            sums += share * part.column_sums(size)
            squares += part.square_sums(size)
    return sums / np.float32(count + weight * data.n_tags), squares


def _miss_many(labels: Sparse, left_out: Array) -> Array:
    """By tag: whether more than a negligible share of its negatives or positives are left out."""
    counts = np.zeros((labels.n_rows, 2, 2))  # [tag, is positive, is left out]
    for tags in slices(labels.n_rows, _TAGS_AT_ONCE):
        own = labels.take(tags)
        cells = 4 * own.row_numbers() + 2 * (own.values > 0) + left_out[own.columns]
        counts[tags] = np.bincount(cells, minlength=4 * own.n_rows).reshape(-1, 2, 2)
    return np.asarray((counts[..., 1] > _NEGLIGIBLE * counts.sum(axis=2)).any(axis=1))
