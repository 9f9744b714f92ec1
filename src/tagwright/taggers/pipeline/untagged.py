"""Whether untagged documents deserve no tag, or are those that nobody got to.

The second kind resemble the tagged ones, so no classifier can tell the two apart (Elkan and Noto
2008). The first kind are true negatives, which a model needs in order to learn when to say nothing.
"""

import math

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats
from tagwright.compute.packed import pack
from tagwright.compute.rows import add_products
from tagwright.corpus import Corpus
from tagwright.taggers.examples import Examples
from tagwright.taggers.pipeline.duplicates import find_originals
from tagwright.taggers.pipeline.solver import Solver, fit_scorers
from tagwright.taggers.pipeline.vectorizer import Vectorizer

_SAMPLE, _FEWEST, _FOLDS = 2000, 5, 5  # the first two count documents of each kind
_SURE = 3.0  # standard errors, by which the classifier must beat chance
_MOST_ALIKE = 0.6  # the share of the untagged documents that may pass for tagged ones


def are_negatives(examples: Examples, language: str, seed: int) -> bool:
    """`examples` has both kinds."""
    is_tagged = examples.truth.lengths > 0
    if len(np.unique(examples.truth.columns)) == 1:
        return True  # or else there would be nothing to learn
    random = np.random.default_rng(seed)
    samples = [
        random.permutation(np.flatnonzero(kind))[:_SAMPLE] for kind in (is_tagged, ~is_tagged)
    ]
    if min(map(len, samples)) < _FEWEST:
        return False
    rows = random.permutation(np.concatenate(samples))
    scores, is_tagged = _cross_predict(examples.corpus.take(rows), is_tagged[rows], language, seed)
    tagged, untagged = np.sort(scores[is_tagged]), scores[~is_tagged]
    if min(len(tagged), len(untagged)) < _FEWEST:
        return False
    # Each untagged document's rank among the tagged ones. These are uniform if the kinds are alike.
    ranks = (
        (tagged.searchsorted(untagged) + tagged.searchsorted(untagged, "right")) / 2 / len(tagged)
    )
    error = math.sqrt((1 / len(tagged) + 1 / len(untagged)) / 12)
    return bool(0.5 - ranks.mean() > _SURE * error and 2 * (ranks >= 0.5).mean() < _MOST_ALIKE)


def _cross_predict(corpus: Corpus, labels: Array, language: str, seed: int) -> tuple[Floats, Array]:
    """The held-out score and the label of each document but the copies."""
    vectorizer, packed = Vectorizer.fit(corpus, [], language)
    n_features = len(vectorizer.space)
    rows = np.unique(find_originals(packed, len(corpus), n_features))
    rows = rows[np.argsort(labels[rows], kind="stable")]  # so that every fold has the same balance
    features, labels, folds = packed.take(rows), labels[rows], np.arange(len(rows)) % _FOLDS
    scorers, documents = (np.arange(_FOLDS)[:, None] != folds).nonzero()
    signs = sparse.from_pairs(scorers, documents, (_FOLDS, len(rows)), 2.0 * labels[documents] - 1)
    ones = np.ones(n_features, np.float32)
    # Starting from the best constant, so that the weights need not make up for one.
    start = np.full(len(documents), 2 * labels.mean() - 1, np.float32)
    weights = fit_scorers(pack(features), signs, Solver(0.2, 6, seed, ones, 0 * ones), start)
    scores = np.zeros((len(rows), _FOLDS), np.float32)
    add_products(features, weights, scores)
    return scores[np.arange(len(rows)), folds], labels
