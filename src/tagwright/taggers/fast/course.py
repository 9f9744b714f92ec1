"""A corpus prepared once, from any part of which knowledge can then be fitted."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.errors import InputError
from tagwright.taggers.examples import Examples
from tagwright.taggers.fast.history import Histories
from tagwright.taggers.fast.knowledge import Knowledge
from tagwright.taggers.fast.linear import Solver, fit_centroids, fit_scorers, make_solver
from tagwright.taggers.fast.memory import Memory
from tagwright.taggers.fast.negatives import nearest_tags, plan_lessons
from tagwright.taggers.fast.reader import Reader
from tagwright.taggers.fast.settings import FastSettings
from tagwright.taggers.fast.trends import Trends
from tagwright.taggers.fast.usage import Usage

_RANDOM_NEGATIVES = 4
_SCOUTING_PASSES = 2
_NEGLIGIBLE = 0.02  # of a tag's examples: a scorer that missed fewer is not worth fitting again


class Draft(NamedTuple):
    """Scorers that were fitted without some of the documents."""

    weights: Sparse
    counts: Ints  # [tag, 2]: the negatives and the positives that each learned from


@dataclass
class Course:
    examples: Examples
    settings: FastSettings
    reader: Reader
    features: Sparse  # the documents, then each tag's name as one more example of the tag
    mentions: Sparse
    mean: Floats  # of the features
    squares: Floats
    centroids: Sparse  # of all the documents
    lessons: Sparse
    solver: Solver
    draft: Draft | None = None

    @classmethod
    def prepare(cls, examples: Examples, settings: FastSettings, seed: int) -> Self:
        """Read the corpus, and find each tag's hard negatives in two rounds."""
        n_tags = len(examples.tags)
        wordings = examples.tags.wordings()
        reader, features, mentions = Reader.fit(examples.corpus, wordings, settings.language)
        truth = examples.truth_with_names()
        if len(examples) and not features.starts[len(examples)]:
            raise InputError("None of the tagged documents has any text to learn from.")
        mean = features.column_sums(len(reader.space)) / features.n_rows
        squares = features.square_sums(len(mean))
        # The floor rises slowly with the corpus, or the cost of scoring a document would.
        floor = settings.prune * (features.n_rows / 10_000) ** 0.22
        solver = make_solver(squares, reader.space.idf, floor, settings, seed)
        centroids = fit_centroids(features, truth.transposed(n_tags), mean, features.n_rows)
        count = settings.negatives + round(examples.tags_per_document)
        rivals = nearest_tags(features, centroids, n_tags, count)
        if n_tags > count:
            shape = features.n_rows, _RANDOM_NEGATIVES
            by_chance = np.random.default_rng(seed).integers(n_tags, size=shape, dtype=np.int32)
            rivals = np.hstack([rivals, by_chance])
            scout = solver._replace(passes=_SCOUTING_PASSES)
            weights = fit_scorers(features, plan_lessons(truth, rivals, n_tags), scout)
            rivals = np.hstack([rivals, nearest_tags(features, weights, n_tags, count)])
        lessons = plan_lessons(truth, rivals, n_tags)
        return cls(
            examples,
            settings,
            reader,
            features,
            mentions,
            mean,
            squares,
            centroids,
            lessons,
            solver,
        )

    @property
    def width(self) -> int:
        """Candidates per document: more where documents have many tags."""
        return max(self.settings.candidates, round(4 * self.examples.tags_per_document))

    def memory(self) -> Memory:
        blank = Memory(self.mean, self.squares, sparse.empty(0), sparse.empty(0))
        if self.settings.shareable:
            return blank
        return blank.remembering(self.features, self.examples.truth, self.solver.seed)

    def teach(self, studied: Array) -> Knowledge:
        """Fit knowledge to the documents that `studied` marks."""
        n_tags, rows = len(self.examples.tags), np.flatnonzero(studied)
        corpus, truth = self.examples.corpus, self.examples.truth.take(rows)
        lessons, centroids = self.lessons, self.centroids
        if not studied.all():
            lessons = lessons.where(
                np.concatenate([studied, np.ones(n_tags, bool)])[lessons.columns]
            )
            members = lessons.where(lessons.values > 0)
            centroids = fit_centroids(self.features, members, self.mean, len(rows) + n_tags)
        usage = Usage.count(truth, self.mentions.take(rows), n_tags)
        dates = corpus.dates[rows]
        known = dates[~np.isnan(dates)]
        earliest, latest = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        users = [None if self.settings.shareable else corpus.users[row] for row in rows.tolist()]
        weights = self._fit_scorers(lessons, final=bool(studied.all()))
        return Knowledge(
            reader=self.reader,
            weights=weights,
            changes=sparse.empty(weights.n_rows),
            centroids=centroids,
            typical=weights.to_scipy(n_tags).T @ self.mean,
            usage=usage,
            parents=self.examples.tags.parents,
            histories=Histories.of(users, np.nan_to_num(dates, nan=earliest), truth),
            trends=Trends.of(dates, truth, n_tags),
            latest=latest,
            width=self.width,
        )

    def _fit_scorers(self, lessons: Sparse, final: bool) -> Sparse:
        """In a very large corpus few scorers miss the held-out documents, so most are kept."""
        positives = lessons.where(lessons.values > 0).lengths
        counts = np.stack([lessons.lengths - positives, positives], axis=1)
        kept = None
        if final and self.draft:
            stale = (self.draft.counts < (1 - _NEGLIGIBLE) * counts).any(axis=1)
            if not stale.all():
                kept = self.draft.weights.where(~stale[self.draft.weights.columns])
                lessons = lessons.where(stale.repeat(lessons.lengths))
        self.draft = None
        weights = fit_scorers(self.features, lessons, self.solver)
        if not final:
            self.draft = Draft(weights, counts)
        return sparse.add(kept, weights, len(counts)) if kept else weights
