"""Fit the reranker that `fast` or `deep` starts from, and nearly keeps on a very small corpus.

    python scripts/fit_built_in_ranker.py fast DATA/text/* DATA/samples/{blog,garden.zip,til.zip}
    python scripts/fit_built_in_ranker.py deep DATA/text/{cooking,crypto,robotics,physics,fao} \\
        DATA/text/issues-* DATA/samples/{blog,garden.zip}

Samples of many sizes and shapes are drawn, so that the ranker learns how far to trust each kind of
evidence in any collection.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from evidence_dropout import drop_out
from samples import draw, read_collection, titles_of, trainer_for

import tagwright
from tagwright.compute import sparse
from tagwright.ranking import fit_ranker
from tagwright.ranking.ranker import logistic
from tagwright.taggers import pipeline
from tagwright.taggers.examples import Examples
from tagwright.taggers.pipeline.augmentation import PLAIN, Augmented
from tagwright.taggers.pipeline.reranker_training import sample_rows
from tagwright.taggers.pipeline.training import HeldOut, predict
from tagwright.taggers.registry import tagger_type

# (documents, the commonest tags to keep or None for all, samples to draw)
SAMPLES = [
    (25, None, 8), (25, 2, 5), (25, 6, 6), (50, None, 6), (100, None, 4), (100, 3, 3), (100, 20, 3),
    (500, None, 2), (500, 8, 1), (500, 50, 1), (2500, None, 1), (2500, 30, 1), (15_000, None, 1),
]  # fmt: skip
WITH_NEGATIVES = [(40, 1, 3), (40, 3, 3), (150, 1, 2), (150, 4, 2), (700, 1, 1), (700, 6, 1)]
TINY = [(size, n_tags) for size in (2, 3, 5, 8, 14) for n_tags in (1, 2, 2, 3, 3, 5, None) * 2]
COLD = [(0, n_tags) for n_tags in (None, None, None, 3, 3, 8, 8, 20, 60)]
ON_TITLES = [(50, None), (400, None), (400, 20), (3000, None)]
HELD_OUT, MOST_TO_ENCODE, FEWEST_ROWS = 2000, 15_000, 60_000
TEACHERS, SWAPPED = 6, 0.15
LONG_TEXT, LOG_ODDS_PER_REPEAT = 1000, 0.4  # words; for each e-fold of the mentions
MENTION_COUNTS = "in_body", "mention_repeats_alone"
MENTION_SHARES = "mention_share", "mention_salience"


def gather_rows(path, kind):
    random, whole = np.random.default_rng(0), read_collection(path)
    if kind.built_in == "deep.json":
        whole = whole.take(whole.holdout_order(0)[:MOST_TO_ENCODE][::-1])
    for shapes, negatives in (SAMPLES, False), (WITH_NEGATIVES, True):
        for size, n_tags, repeats in shapes:
            # Drawn too often, a small collection would be learned by heart.
            for seed in range(min(repeats, round(len(whole) / size))):
                examples = draw(whole, size, n_tags, random, negatives)
                held_out = HELD_OUT // (1 + (size <= 2500))
                if held := trainer_for(kind, examples, held_out, seed).cross_predict():
                    yield thin_out(held, seed)
    for seed, (size, n_tags) in enumerate(
        TINY[:: 1 + 200 // len(whole)] + COLD[:: 1 + 200 // len(whole)]
    ):
        examples = draw(whole, size + (30 if size else 99), n_tags, random)
        size = min(size, len(examples) - 1)
        # People try so small a model on its own documents too.
        yield thin_out(first_predict_rest(examples, size, max(size - 2, 0), kind, seed), seed)
    for seed, (size, n_tags) in enumerate(ON_TITLES * any(whole.corpus.texts)):
        if size > 2 * len(whole):
            break
        examples = draw(whole, size * 4 // 3, n_tags, random)
        size = len(examples) * 3 // 4
        yield thin_out(first_predict_rest(examples, size, size, kind, seed, titles_of), seed)


def first_predict_rest(examples, size, start, kind, seed, shorten=lambda corpus: corpus):
    """The documents from `start` on, by a model of the first `size`, or of names alone."""
    tags = examples.tags
    concepts = [tags.vocabulary.by_id.get(tag) or tagwright.Concept(tag) for tag in tags.names]
    vocabulary = tags.vocabulary if size else replace(tags.vocabulary, concepts=concepts)
    first = shorten(examples.corpus.take(slice(0, size)))
    few = Examples.for_training(first, vocabulary, [], names_suffice=True)
    model = trainer_for(kind, few, 0, seed).fit(np.arange(len(few)))
    rest = Examples.of(examples.corpus.take(slice(start, len(examples))), few.tags, True)
    whole = Augmented(PLAIN, np.arange(len(rest)), rest.corpus, sparse.empty(len(rest)))
    known = np.ones(len(few.tags), bool)
    batches = rest.corpus.batches()
    return HeldOut.join([predict(model, rest, known, whole.take(rows)) for rows in batches])


def thin_out(held, seed):
    assert np.isfinite(held.evidence).all()
    by_place = np.broadcast_to(0.25 / (1 + np.arange(held.hits.shape[1])), held.hits.shape)
    return sample_rows(held, by_place, np.ones(len(held.hits), bool), seed)


def distilled(columns, evidence, hits, importance):
    """One ranker that answers as several do together.

    On a collection unlike these, a single one is good or bad by the luck of its seed. So half the
    rows get some evidence from others, and it also learns what the several make of those.
    """
    fit = partial(fit_ranker, columns, importance=importance, epochs=20, rate=0.003)
    teachers = [fit(evidence, hits, seed=seed) for seed in range(TEACHERS)]
    random = np.random.default_rng(0)
    swapped = random.random(evidence.shape, np.float32) < SWAPPED
    swapped[::2] = False
    evidence = np.where(swapped, random.permutation(evidence), evidence)
    log_odds = np.mean([one.activations(evidence)[-1][:, 0] for one in teachers], axis=0)
    return fit(evidence, logistic(log_odds))


def counting_repeats(ranker, evidence, importance):
    """The same ranker, but sure that a long text means a tag more the more often it names it.

    Few long texts are tagged, so the rows alone leave that to chance.
    """
    random, column = np.random.default_rng(0), ranker.inputs.index
    counts, shares = ([*map(column, names)] for names in (MENTION_COUNTS, MENTION_SHARES))
    is_long = evidence[:, column("length")] > np.log(LONG_TEXT)
    named = evidence[is_long & (evidence[:, counts[0]] > 0)]
    named = named[random.integers(len(named), size=len(evidence) // 20)]
    # Half as if from any corpus, with the first mention anywhere.
    others = [n for n, name in enumerate(ranker.inputs) if name.startswith(("corpus_", "tag_"))]
    others += map(column, ("mention_early", "mention_first", "linear", "linear_lead"))
    named[::2, others] = evidence[random.integers(len(evidence), size=len(named[::2]))][:, others]
    factors = np.exp(random.uniform(np.log(2), np.log(40), (len(named), 1)))
    more = named.copy()
    more[:, counts] = np.log1p(factors * np.expm1(named[:, counts]))
    more[:, shares] = (np.sqrt(factors) * named[:, shares]).clip(max=1)
    usual, few, many = (ranker.activations(rows)[-1] for rows in (evidence, named, more))
    lacking = (LOG_ODDS_PER_REPEAT * np.log(factors) - (many - few)).clip(0)
    wanted = logistic(np.concatenate([usual, few - lacking / 2, many + lacking / 2])[:, 0])
    importance = np.r_[importance, np.full(2 * len(named), importance.mean())]
    rows = np.concatenate([evidence, named, more])
    return fit_ranker(ranker.inputs, rows, wanted, importance=importance, start=ranker, rate=0.001)


def fit(kind, by_collection):
    """A small collection is another kind of text, so it counts for more than its rows."""
    for _, hits, importance in by_collection:
        importance *= np.clip(FEWEST_ROWS / len(hits), 1, 3)
    evidence, hits, importance = map(np.concatenate, zip(*by_collection, strict=True))
    columns = [column for source in kind.sources for column in source.columns]
    drop_out(evidence, columns)
    ranker = distilled(columns, evidence, hits, importance)
    ranker = counting_repeats(ranker, evidence, importance)
    ranker.weights[0][~evidence.any(axis=0)] = 0  # evidence that never occurred is worth nothing
    Path(pipeline.__path__[0], "built_in", kind.built_in).write_bytes(ranker.to_json() + b"\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["fast", "deep"])
    parser.add_argument("collections", type=Path, nargs="+")
    arguments = parser.parse_args()
    kind = tagger_type(arguments.model)
    gathered = (zip(*gather_rows(path, kind), strict=True) for path in arguments.collections)
    fit(kind, [list(map(np.concatenate, rows)) for rows in gathered])


if __name__ == "__main__":
    main()
