"""Learning from untagged documents, whose tags are guessed from names and any tagged ones."""

import re
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints, rounded
from tagwright.compute.packed import pack
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import in_threads
from tagwright.corpus import Corpus, Document
from tagwright.ranking import Ranker
from tagwright.taggers.base import Query
from tagwright.taggers.fast import FastTagger
from tagwright.taggers.pipeline.data import TrainingData
from tagwright.taggers.pipeline.evidence.guesses import USAGE, Guesses, vectors
from tagwright.taggers.pipeline.evidence.mentions import Mentions, Tallies
from tagwright.taggers.pipeline.linear import WEIGHT_BITS
from tagwright.taggers.pipeline.model import CandidateModel
from tagwright.taggers.pipeline.negatives import label_documents, nearest_tags
from tagwright.taggers.pipeline.solver import CENTROID_FLOOR, fit_scorers, make_solver
from tagwright.taggers.pipeline.training import Trainer
from tagwright.text.features import HEADING, STEM, FeatureSpace
from tagwright.text.word_frequency import zipf_frequencies

# A tag that has no example is guessed only where some of its name is in the text.
_NAMED = ("name_in_text", "mention_early", "in_compound", "name_grams")
_LIKE_DESCRIPTION = 0.2  # or where the cosine with its description is so high
_LEAST_GUESS, _SURE_GUESS = 0.1, 0.6  # as shares of a document's best probability
_NEGATIVES, _FEW_TAGGED = 10, 30
_COST = 0.1  # low, since many guesses are wrong
_PRIOR_DOCUMENTS = 3


class Guessed(NamedTuple):
    """What the guessing model made of some documents."""

    features: Sparse
    labels: Sparse  # probabilities
    mentions: Floats  # [kind, tag]: documents with any, in the heading, repeated, alone
    n_words: int


class SelfTrainer(Trainer):
    """Adds what the untagged documents say. Each fold guesses afresh, without its held-out tags."""

    def fit(self, rows: Ints) -> CandidateModel:
        model = super().fit(rows)
        # An encoder would take minutes over the untagged documents.
        quick = [source for source in model.sources if type(source) in FastTagger.sources]
        guesses = _fit_guesses(self.data, replace(model, sources=quick))
        return replace(model, sources=[*model.sources, guesses])


def _fit_guesses(data: TrainingData, teacher: CandidateModel) -> Guesses:
    corpus, whole = data.examples.untagged, data.vectorizer.space
    ranker = Ranker.built_in(__package__, "built_in/fast.json").reading(teacher.columns)
    blocks = whole.blocks(np.arange(len(whole)))
    space = whole.take(np.flatnonzero((blocks == STEM) | (blocks == HEADING)))
    work = partial(_guess, teacher, ranker, space)
    parts = list(in_threads(work, [*map(corpus.take, corpus.batches())], "Guessing tags"))
    guessed = Guessed(
        sparse.stack(part.features for part in parts),
        sparse.stack(part.labels for part in parts),
        np.sum([part.mentions for part in parts], axis=0),
        sum(part.n_words for part in parts),
    )
    centroids, context, shape = _centroids(data, space, guessed)
    matrices = [centroids, context, _scorers(data, space, guessed, centroids)]
    matrices = [one._replace(values=rounded(one.values, WEIGHT_BITS)) for one in matrices]
    columns = _usage(data, guessed) | shape
    usage = np.stack(
        np.broadcast_arrays(*map(columns.__getitem__, USAGE)), axis=1, dtype=np.float32
    )
    return Guesses(space, matrices, rounded(usage, 6), len(data.examples) < _FEW_TAGGED)


def _guess(model: CandidateModel, ranker: Ranker, space: FeatureSpace, corpus: Corpus) -> Guessed:
    n_tags = len(model.linear.uses)
    found = model.featurize(Query(corpus, sparse.empty(len(corpus)), None))
    batch, _, (tags, *_) = found.context
    evidence = dict(zip(model.columns, np.moveaxis(found.evidence, -1, 0), strict=True))
    named = np.any([evidence[name] > 0 for name in _NAMED], axis=0)
    grounded = named | (evidence["centroid"] > _LIKE_DESCRIPTION) | (model.linear.uses[tags] > 0)
    scores = ranker.probabilities(found.evidence) * (grounded & (tags >= 0))
    kept = scores > _LEAST_GUESS * scores.max(axis=1, keepdims=True)
    labels = sparse.from_pairs(kept.nonzero()[0], tags[kept], (len(tags), n_tags), scores[kept])
    tallies: Tallies = found.observed[list(map(type, model.sources)).index(Mentions)]
    own = tallies.tallies
    times = own["heading"] + own["body"]
    kinds = times > 0, own["heading"] > 0, times > 1, own["alone"] > 0
    mentions = np.array([np.bincount(tallies.tags, kind, n_tags) for kind in kinds], np.float32)
    return Guessed(vectors(space, batch), labels, mentions, int(batch.words.starts[-1]))


def _centroids(
    data: TrainingData, space: FeatureSpace, guessed: Guessed
) -> tuple[Sparse, Sparse, dict[str, Array]]:
    """Each tag's centroid with and without its name, and the columns that describe them."""
    n_features = len(space)
    features = guessed.features.to_scipy(n_features)
    weights = guessed.labels.to_scipy(data.n_tags).power(2).T.tocsr()
    totals, sums = weights.sum(axis=1), weights @ features
    means, mean = sparse.from_scipy(sums), features.mean(axis=0)
    rows = means.row_numbers()
    excess = means._replace(values=means.values / totals[rows] - mean[means.columns])
    excess = excess.where(excess.values > 0)
    wordings = Corpus.of(Document(title="\n".join(own)) for own in data.wordings)
    names = vectors(space, data.vectorizer.vectorize(wordings))
    context = excess.where(~excess.is_in(names))
    whole, rest = (
        np.bincount(one.row_numbers(), one.values**2, data.n_tags) for one in (excess, context)
    )
    shape = {"context_coherence": np.sqrt(rest), "name_weight": (whole - rest) / (whole + 1e-9)}
    return _by_feature(excess, whole, n_features), _by_feature(context, rest, n_features), shape


def _by_feature(by_tag: Sparse, squares: Array, n_features: int) -> Sparse:
    values = (by_tag.values / np.sqrt(squares)[by_tag.row_numbers()]).astype(np.float32)
    return by_tag._replace(values=values).where(values > CENTROID_FLOOR / 2).transposed(n_features)


def _scorers(
    data: TrainingData, space: FeatureSpace, guessed: Guessed, centroids: Sparse
) -> Sparse:
    features, labels = pack(guessed.features), guessed.labels
    best = labels.to_scipy(data.n_tags).max(axis=1).toarray().ravel()
    sure = labels.where(labels.values >= _SURE_GUESS * best.repeat(labels.lengths))
    sure = sure._replace(values=np.ones_like(sure.values))
    signs = label_documents(
        sure, [nearest_tags(features, centroids, data.n_tags, _NEGATIVES)], data.n_tags
    )
    squares = guessed.features.square_sums(len(space))
    solver = make_solver(squares, space.idf, data.settings.prune / 2, data.settings, data.seed)
    weights = fit_scorers(features, signs, solver._replace(cost=_COST))
    return weights._replace(values=weights.values / 4)  # to about the range of a cosine


def _usage(data: TrainingData, guessed: Guessed) -> dict[str, Any]:
    count, n_documents = guessed.labels.column_sums(data.n_tags), guessed.labels.n_rows
    named, in_heading, repeatedly, alone = guessed.mentions
    languages = data.vectorizer.lexicon.languages
    words = [re.findall(r"[^\W_]+", own[0].casefold()) or [""] for own in data.wordings]
    frequencies = zipf_frequencies((word for own in words for word in own), languages)
    commonness = np.minimum.reduceat(frequencies, sparse.offsets(list(map(len, words)))[:-1])
    zipf_here = 9 + np.log10((named + repeatedly + 0.5) / (guessed.n_words + 1000))

    def of_named(part: Floats) -> Array:
        usual = part.sum() / (named.sum() + 1)
        return np.asarray((part + _PRIOR_DOCUMENTS * usual) / (named + _PRIOR_DOCUMENTS))

    def of_all(part: Floats) -> Array:
        return np.asarray(np.log1p(300 * part / (n_documents + 10)) / 2)

    return {
        "guessed_count": np.log1p(count) / 2,
        "guessed_share": of_all(count),
        "guessed_rank": np.log1p(np.sort(-count).searchsorted(-count)) / 3,
        "named_share": of_all(named),
        "named_in_heading": of_named(in_heading),
        "named_repeatedly": of_named(repeatedly),
        "named_alone": of_named(alone),
        "named_and_guessed": of_named(np.minimum(count, named)),
        "heading_share": of_all(in_heading),
        "name_commonness": commonness / 3,
        "name_keyness": (commonness > 0) * (zipf_here - commonness) / 2,
        "untagged_count": np.log1p(n_documents) / 4,
        "vocabulary_size": np.log(data.n_tags) / 4,
        "guesses_per_document": np.log1p(count.sum() / n_documents),
    }
