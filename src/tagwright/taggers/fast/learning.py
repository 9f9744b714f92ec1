"""Learning from more documents, and from rejected suggestions, without the corpus.

Nothing is changed in place, so that other threads can go on suggesting from the old knowledge.
"""

from dataclasses import replace

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.rows import add_products
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import slices
from tagwright.taggers.examples import Examples
from tagwright.taggers.fast.knowledge import Knowledge
from tagwright.taggers.fast.linear import (
    CENTROID_FLOOR,
    RESTING_SCORE,
    fit_centroids,
    fit_scorers,
    make_solver,
)
from tagwright.taggers.fast.memory import Memory
from tagwright.taggers.fast.settings import FastSettings
from tagwright.taggers.fast.usage import Usage

_SETTLING = 50  # uses; the more that a scorer rests on, the less one more example should move it
_FLOOR_SHARE = 0.25  # small changes add up, so fewer are pruned than weights are
_YOUNG = 20  # uses; such a tag has met few negatives, and its centroid still moves
_REPLAYED = 200  # remembered documents that a young tag is checked against
_REJECTION_TARGET = -2.0  # a rejected tag is to score clearly below one that is merely absent
_MOST_CHANGES = 400_000  # beyond this, they are added to the weights
_SCORES_AT_ONCE = 2_000_000


def learn(
    knowledge: Knowledge,
    memory: Memory,
    accepted: Examples,
    rejected: Examples,
    settings: FastSettings,
) -> tuple[Knowledge, Memory]:
    """`accepted.tags` is the model's tags, followed by any new ones."""
    n_known, n_tags = len(knowledge.usage.uses), len(accepted.tags)
    new_names = accepted.tags.wordings() if n_tags > n_known else None
    reader = knowledge.reader.extended([accepted.corpus, rejected.corpus], new_names, n_known)
    knowledge = knowledge.grown(reader, n_tags)
    features, mentions = reader.read_all(accepted.corpus)
    refused, refused_mentions = reader.read_all(rejected.corpus)
    lesson_features, truth = features, accepted.truth
    if new_names:
        lesson_features = sparse.stack([features, reader.read_names(new_names[n_known:])])
        truth = sparse.stack([truth, sparse.from_lists([[t] for t in range(n_known, n_tags)])])
        knowledge = replace(knowledge, parents=accepted.tags.parents)

    n_features = len(reader.space)
    squares = sparse.padded(memory.squares, n_features) + lesson_features.square_sums(n_features)
    memory = replace(memory, mean=sparse.padded(memory.mean, n_features), squares=squares)
    knowledge = replace(
        knowledge, centroids=_moved_centroids(knowledge, memory, lesson_features, truth)
    )
    step = max(8, _SCORES_AT_ONCE // n_tags)
    for rows in slices(truth.n_rows, step):
        batch = lesson_features.take(rows), truth.take(rows)
        knowledge = _corrected(knowledge, memory, settings, *_acceptance(knowledge, memory, *batch))
    for rows in slices(len(rejected), step):
        batch = refused.take(rows), rejected.truth.take(rows)
        knowledge = _corrected(knowledge, memory, settings, *_rejection(knowledge, *batch))

    usage = knowledge.usage + Usage.count(accepted.truth, mentions, n_tags)
    usage = usage.refusing(rejected.truth, refused_mentions)
    dates = accepted.corpus.dates
    latest = float(np.nanmax(dates, initial=knowledge.latest))
    knowledge = replace(
        knowledge, usage=usage, latest=latest, trends=knowledge.trends.adding(dates, accepted.truth)
    )
    if settings.shareable:
        return knowledge, memory
    times = np.nan_to_num(dates, nan=latest)
    histories = knowledge.histories.adding(accepted.corpus.users, times, accepted.truth)
    return replace(knowledge, histories=histories), memory.remembering(features, accepted.truth, 0)


def _scores(knowledge: Knowledge, features: Sparse) -> Floats:
    scores = np.full((features.n_rows, len(knowledge.usage.uses)), RESTING_SCORE, np.float32)
    add_products(features, knowledge.weights, scores)
    add_products(features, knowledge.changes, scores)
    return scores


def _marks(truth: Sparse, n_tags: int) -> Array:
    return np.asarray(truth.to_scipy(n_tags).toarray() > 0)


def _acceptance(
    knowledge: Knowledge, memory: Memory, features: Sparse, truth: Sparse
) -> tuple[Sparse, Floats, Ints, Floats]:
    """Documents with their scores, the sign that each should have (0 for either), and the costs."""
    uses = knowledge.usage.uses
    signs = np.where(_marks(truth, len(uses)), np.int8(1), np.int8(-1))
    young = (signs > 0).any(axis=0) & (uses < _YOUNG)
    scores = _scores(knowledge, features)
    # A negative that is already beyond the margin has nothing to teach, unless the tag is to move.
    signs[(signs < 0) & (scores < -1) & ~young] = 0
    if young.any() and memory.truth.n_rows:
        rows = np.random.default_rng(knowledge.usage.documents).permutation(memory.truth.n_rows)
        rows = rows[:_REPLAYED]
        replayed, others = memory.features.take(rows), ~_marks(memory.truth.take(rows), len(uses))
        features = sparse.stack([features, replayed])
        scores = np.vstack([scores, _scores(knowledge, replayed)])
        signs = np.vstack([signs, -(others & young).astype(np.int8)])
    return features, scores, signs, (1 + uses / _SETTLING) ** -0.5


def _rejection(
    knowledge: Knowledge, features: Sparse, wrong: Sparse
) -> tuple[Sparse, Floats, Ints, Floats]:
    n_tags = len(knowledge.usage.uses)
    scores = _scores(knowledge, features) - (_REJECTION_TARGET + 1)
    return features, scores, -_marks(wrong, n_tags).astype(np.int8), np.full(n_tags, 8.0)


def _corrected(
    knowledge: Knowledge,
    memory: Memory,
    settings: FastSettings,
    features: Sparse,
    scores: Floats,
    signs: Ints,
    costs: Floats,
) -> Knowledge:
    """Find the smallest changes to the scorers that give the scores these signs."""
    tags = np.flatnonzero(signs.any(axis=0))
    if not len(tags):
        return knowledge
    n_tags, by_tag = signs.shape[1], signs[:, tags].T
    taught, documents = by_tag.nonzero()
    lessons = sparse.from_pairs(taught, documents, by_tag.shape, by_tag[taught, documents])
    solver = make_solver(
        memory.squares, knowledge.reader.space.idf, _FLOOR_SHARE * settings.prune, settings, 0
    )
    found = fit_scorers(features, lessons, solver, scores[documents, tags[taught]], costs[tags])
    found = found._replace(columns=tags.astype(np.uint32)[found.columns])
    typical = knowledge.typical + found.to_scipy(n_tags).T @ memory.mean
    weights, changes = knowledge.weights, sparse.add(knowledge.changes, found, n_tags)
    if len(changes.values) > _MOST_CHANGES:
        weights, changes = sparse.add(weights, changes, n_tags), sparse.empty(changes.n_rows)
        weights = weights.where(np.abs(weights.values) > np.repeat(solver.floors, weights.lengths))
    return replace(knowledge, weights=weights, changes=changes, typical=typical)


def _moved_centroids(
    knowledge: Knowledge, memory: Memory, features: Sparse, truth: Sparse
) -> Sparse:
    """Blend each young tag's centroid with that of its new documents."""
    uses = knowledge.usage.uses
    members = truth.transposed(len(uses))
    tags = np.flatnonzero((members.lengths > 0) & (uses < _YOUNG))
    if not len(tags):
        return knowledge.centroids
    new = fit_centroids(
        features, members.take(tags), memory.mean, knowledge.usage.documents + truth.n_rows
    )
    new = new._replace(columns=tags.astype(np.uint32)[new.columns])
    # Few documents are nearly at right angles, so these shares keep the blend near unit length.
    share = np.zeros(len(uses), np.float32)
    share[tags] = members.lengths[tags] / (members.lengths[tags] + uses[tags] + 0.5)
    old = knowledge.centroids
    old = old._replace(values=old.values * np.sqrt(1 - share)[old.columns])
    blend = sparse.add(
        old, new._replace(values=new.values * np.sqrt(share)[new.columns]), len(uses)
    )
    lengths = np.sqrt(blend.square_sums(len(uses))).clip(1)
    blend = blend._replace(values=blend.values / lengths[blend.columns])
    return blend.where(blend.values > CENTROID_FLOOR)
