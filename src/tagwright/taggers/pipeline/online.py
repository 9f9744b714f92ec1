"""Correcting the linear model with more documents, and with rejected tags, without the corpus.

Nothing is changed in place, so that other threads can go on suggesting from the old model.
"""

from dataclasses import replace

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints, rounded
from tagwright.compute.kernel import kernel
from tagwright.compute.packed import pack
from tagwright.compute.rows import value_at
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import slices
from tagwright.taggers.pipeline.linear import WEIGHT_BITS, LinearModel, publishable
from tagwright.taggers.pipeline.settings import PipelineSettings
from tagwright.taggers.pipeline.solver import (
    CENTROID_FLOOR,
    fit_centroids,
    fit_scorers,
    make_solver,
)
from tagwright.text.features import FeatureSpace

_SETTLED_USES = 50  # the more that a scorer rests on, the less one more example should move it
_FLOOR_SHARE = 0.25  # small changes add up, so fewer are pruned than weights are
_RARE_USES = 20  # such a tag has met few negatives, and its centroid still moves
_REJECTION_TARGET = -2.0  # a rejected tag is to score clearly below one that is merely absent
_REJECTION_COST = 8.0
_MOST_CHANGES = 400_000  # beyond this, they are added to the weights
_SCORES_AT_ONCE = 2_000_000


class LinearUpdate:
    """Takes `model` through the steps of one lesson, after which the tags have these `uses`."""

    def __init__(
        self, model: LinearModel, uses: Floats, space: FeatureSpace, settings: PipelineSettings
    ) -> None:
        self.model, self.uses, self.space, self.settings = model, uses, space, settings
        self.step = max(8, _SCORES_AT_ONCE // len(uses))

    def accept(self, features: Sparse, truth: Sparse) -> None:
        squares = self.model.squares + features.square_sums(len(self.space))
        matrices = self.model.matrices._replace(centroids=self._moved_centroids(features, truth))
        self.model = replace(self.model, matrices=matrices, squares=squares)
        before = self.model.uses
        for rows in slices(truth.n_rows, self.step):
            own = features.take(rows)
            signs = np.where(self._marks(truth.take(rows)), np.int8(1), np.int8(-1))
            scores, rare = self.model.scores(own), (signs > 0).any(axis=0) & (before < _RARE_USES)
            # A negative beyond the margin has nothing to teach, unless the tag is about to move.
            signs[(signs < 0) & (scores < -1) & ~rare] = 0
            self._correct(own, scores, signs, (1 + before / _SETTLED_USES) ** -0.5)

    def reject(self, features: Sparse, wrong: Sparse) -> None:
        costs = np.full(len(self.uses), _REJECTION_COST)
        for rows in slices(wrong.n_rows, self.step):
            own, signs = features.take(rows), -self._marks(wrong.take(rows)).astype(np.int8)
            self._correct(own, self.model.scores(own) - (_REJECTION_TARGET + 1), signs, costs)

    def _marks(self, truth: Sparse) -> Array:
        return np.asarray(truth.to_scipy(len(self.uses)).toarray() > 0)

    def _correct(self, features: Sparse, scores: Floats, signs: Ints, costs: Floats) -> None:
        """Find the smallest changes to the scorers that give the scores these signs, 0 for any."""
        model, n_tags, tags = self.model, len(self.uses), np.flatnonzero(signs.any(axis=0))
        if not len(tags):
            return
        by_tag = signs[:, tags].T
        rows, documents = by_tag.nonzero()
        labels = sparse.from_pairs(rows, documents, by_tag.shape, by_tag[rows, documents])
        floor = _FLOOR_SHARE * self.settings.prune
        solver = make_solver(model.squares, self.space.idf, floor, self.settings, 0)
        found = fit_scorers(
            pack(features), labels, solver, scores[documents, tags[rows]], costs[tags]
        )
        found = publishable(_renumbered(found, tags), self.uses, self.space)
        typical = model.typical + found.to_scipy(n_tags).T @ model.mean
        changes = sparse.add(model.matrices.changes.with_rows(found.n_rows), found, n_tags)
        # Each sum is rounded as a weight is, so that merging the changes alters no score.
        weights = _values_under(changes, model.matrices.weights)
        sums = rounded(weights + changes.values, WEIGHT_BITS)
        sums[(weights != 0) & (np.abs(sums) < floor / 2)] = 0
        changes = changes._replace(values=sums - weights)
        self.model = replace(
            model, matrices=model.matrices._replace(changes=changes), typical=typical
        )
        if len(changes.values) > _MOST_CHANGES:
            self.model = self.model.merged()

    def _moved_centroids(self, features: Sparse, truth: Sparse) -> Sparse:
        """Blend each rare tag's centroid with that of its new documents."""
        model, n_tags = self.model, len(self.uses)
        members, old = truth.transposed(n_tags), model.matrices.centroids
        tags = np.flatnonzero((members.lengths > 0) & (model.uses < _RARE_USES))
        if not len(tags):
            return old
        n_documents = model.documents + truth.n_rows
        new = _renumbered(
            fit_centroids(pack(features), members.take(tags), model.mean, n_documents), tags
        )
        new = publishable(new, self.uses, self.space)
        # Few documents are nearly at right angles, so these shares keep the blend near unit length.
        share = np.zeros(n_tags, np.float32)
        share[tags] = members.lengths[tags] / (members.lengths[tags] + model.uses[tags] + 0.5)
        old = old._replace(values=old.values * np.sqrt(1 - share)[old.columns])
        new = new._replace(values=new.values * np.sqrt(share)[new.columns])
        blend = sparse.add(old, new, n_tags)
        moved = share[blend.columns] > 0
        lengths = np.sqrt(blend.square_sums(n_tags)).clip(1)[blend.columns[moved]]
        blend.values[moved] = rounded(blend.values[moved] / lengths, WEIGHT_BITS)
        return blend.where(~moved | (blend.values > CENTROID_FLOOR))


def _renumbered(by_feature: Sparse, tags: Ints) -> Sparse:
    return by_feature._replace(columns=tags.astype(np.uint32)[by_feature.columns])


@kernel
def _values_under(cells: Sparse, matrix: Sparse) -> Floats:
    """The value that `matrix` has in each of these cells."""
    values = np.empty(len(cells.values), np.float32)
    for row in range(len(cells.starts) - 1):
        for i in range(cells.starts[row], cells.starts[row + 1]):
            values[i] = value_at(matrix, row, cells.columns[i])
    return values
