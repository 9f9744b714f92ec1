"""Fit the reranker that `fast` starts from, and uses as it is on a very small corpus.

    python scripts/fit_built_in_ranker.py DATA/text

Each folder of DATA/text holds a corpus: `train*`, and optionally `vocabulary.tsv`. Test parts are
never read. Samples of many sizes are drawn, so that the ranker learns how far to trust each kind of
evidence in a corpus of any size.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import tagwright
from tagwright.ranking import fit_ranker
from tagwright.taggers import fast
from tagwright.taggers.examples import Examples
from tagwright.taggers.fast.course import Course
from tagwright.taggers.fast.evidence import NAMES
from tagwright.taggers.fast.rehearsal import rehearse
from tagwright.taggers.fast.reranking import BUILT_IN, sample_rows
from tagwright.taggers.fast.settings import FastSettings

# (documents, the commonest tags to keep or None for all, samples to draw)
SAMPLES = [
    (25, None, 16), (25, 2, 8), (25, 6, 10), (100, None, 6), (100, 3, 3), (100, 20, 5),
    (500, None, 2), (500, 8, 1), (500, 50, 1), (2500, None, 1), (2500, 30, 1), (15_000, None, 1),
]  # fmt: skip
HELD_OUT = 2000


def draw(whole, size, n_tags, random):
    """Examples from one stretch of the corpus, so that authors recur as they really do."""
    truth, names = whole.truth, whole.tags.names
    if n_tags:
        chosen = random.choice(max(20, 2 * n_tags), n_tags, replace=False)
        truth = truth.where(np.isin(truth.columns, chosen))
    rows = np.flatnonzero(truth.lengths)
    if not whole.is_dated:
        rows = random.permutation(rows)
    rows = rows[random.integers(max(1, len(rows) - size)) :][:size]
    tags = [[names[number] for number in truth.row(row)[0]] for row in rows]
    # Half the time a vocabulary also lists tags that the sample has no example of.
    listed = {tag for own in tags for tag in own}
    if not n_tags and random.random() < 0.5:
        listed.update(random.choice(names, min(len(listed), len(names)), replace=False).tolist())
    elif not whole.tags.vocabulary.concepts:
        listed = set()
    known = whole.tags.vocabulary.by_id
    concepts = [known.get(tag) or tagwright.Concept(tag) for tag in sorted(listed)]
    return Examples.of(
        replace(whole.corpus.take(rows), tags=tags), tagwright.Vocabulary(concepts), []
    )


def gather_rows(folder):
    random = np.random.default_rng(0)
    vocabulary = tagwright.read_vocabulary(*folder.glob("vocabulary.tsv"))
    whole = Examples.of(tagwright.read(*folder.glob("train*")), vocabulary, [])
    for size, n_tags, repeats in SAMPLES:
        for seed in range(repeats):
            examples = draw(whole, size, n_tags, random)
            held_out = HELD_OUT if size > 2500 else HELD_OUT // 2
            trials = rehearse(Course.prepare(examples, FastSettings(held_out=held_out), seed), seed)
            by_place = np.broadcast_to(
                0.25 / (1 + np.arange(trials.hits.shape[1])), trials.hits.shape
            )
            yield sample_rows(trials, by_place, seed)


def fit(rows):
    evidence, hits, importance = map(np.concatenate, zip(*rows, strict=True))
    return fit_ranker(NAMES, evidence, hits, importance=importance, epochs=30, rate=0.003)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folders = sorted(parser.parse_args().corpora.iterdir())
    ranker = fit([rows for folder in folders for rows in gather_rows(folder)])
    Path(fast.__file__).with_name(BUILT_IN).write_bytes(ranker.to_json() + b"\n")
