"""Fit the classifier that tells a corpus's own texts from those on another subject.

    python scripts/fit_relevance.py DATA/text/{cooking,crypto,robotics,physics,tib-sid} \\
        DATA/text/{issues-vscode,weibo,fao} DATA/samples/{blog,garden.zip}

Each collection must be on a subject of its own. Run this after fit_built_in_ranker.py.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from samples import read_collection, settings_for, titles_of

import tagwright
from tagwright.compute import sparse
from tagwright.ranking import fit_ranker
from tagwright.taggers import pipeline
from tagwright.taggers.base import Query
from tagwright.taggers.pipeline.relevance import MEASURES, measure_scores, standardization
from tagwright.taggers.registry import tagger_type
from tagwright.text.stems import language_code

# (model, documents, whether it trains on titles alone)
MODELS = [
    *(("fast", size, titles) for size in (300, 1500, 10_000) for titles in (False, True)),
    ("fast", 60, False), ("fast", 100_000, True), ("deep", 300, False), ("deep", 1000, True),
]  # fmt: skip
OWN, FOREIGN, TITLES = 1000, 300, 1500  # texts of each collection
TITLE_LENGTH = 100  # characters
BROAD = 5000  # tags. A library has books on every subject, so no title is foreign to it


def measure(tagger, corpus):
    anonymous = replace(corpus, users=[None] * len(corpus), dates=np.full(len(corpus), np.nan))
    parts = []
    for part in map(anonymous.take, corpus.batches()):
        batch = tagger.state.model.featurize(Query(part, sparse.empty(len(part)), None))
        scores = tagger.state.reranker.probabilities(batch.evidence, batch.measures)
        measure_scores(batch.context.candidates.tags, scores, batch.measures)
        parts.append(batch.measures)
    return np.concatenate(parts)


def cases(whole, others):
    """For each model: the measures of several sets of texts, whether they belong, and a weight."""
    order, seen = np.random.default_rng(0).permutation(len(whole)), set()
    n_own = min(OWN, len(whole) // 3)
    own, is_english = whole.corpus.take(order[:n_own]), language_code(whole.corpus) == "en"
    is_english &= len(whole.tags) < BROAD
    is_titles = np.mean(list(map(len, own.texts))) < TITLE_LENGTH
    for model, size, on_titles in MODELS:
        training = whole.corpus.take(order[n_own:][:size])
        shape = model, len(training), on_titles or is_titles
        if shape in seen or (model == "deep" and not is_english):
            continue
        seen.add(shape)
        used = map(whole.tags.names.__getitem__, whole.tags.find(set().union(*training.tags)))
        tagger = tagwright.train(
            titles_of(training) if on_titles else training,
            model,
            vocabulary=replace(
                whole.tags.vocabulary,
                concepts=list(filter(None, map(whole.tags.vocabulary.by_id.get, sorted(used)))),
                edges=[],
            ),
            settings=settings_for(tagger_type(model), held_out=1000),
        )
        if tagger.state.reranker.relevance.classifier is None:
            continue
        usual, unusual = (titles_of(own), own) if on_titles else (own, titles_of(own))
        sets = {"own": (measure(tagger, usual), 1, 6), "changed": (measure(tagger, unusual), 1, 3)}
        count = FOREIGN if model == "fast" else FOREIGN // 3  # encoding takes long
        for name, other in others.items():
            sample = other.corpus.take(np.random.default_rng(1).permutation(len(other))[:TITLES])
            titles = measure(
                tagger, titles_of(sample.take(slice(TITLES if model == "fast" else count)))
            )
            # The hard ones name a tag in another sense.
            hard = titles[titles[:, MEASURES.index("best")] > 0.5][:FOREIGN]
            weight = 0.09 if len(whole.tags) >= BROAD else 0.3 if len(other.tags) >= BROAD else 1.0
            sets[name] = measure(tagger, sample.take(slice(count))), 0, weight
            sets[f"{name} titles"], sets[f"{name} hard"] = (
                (titles[:FOREIGN], 0, weight),
                (hard, 0, 3 * weight),
            )
        yield shape, sets


def fit(models):
    rows, random = [], np.random.default_rng(0)
    for sets in models:
        matrix, offsets = standardization(sets["own"][0])
        for measures, belongs, weight in sets.values():
            inputs = measures @ matrix + offsets
            # Blurred, or the means would tell it which corpus this is.
            inputs[:, len(MEASURES) :] *= random.normal(1, 0.15, (len(inputs), len(MEASURES)))
            rows.append((inputs, np.full(len(inputs), belongs), np.full(len(inputs), weight)))
    inputs, belongs, weights = map(np.concatenate, zip(*rows, strict=True))
    names = [*MEASURES, *(f"mean {name}" for name in MEASURES)]
    return fit_ranker(
        names, inputs, belongs, importance=weights, hidden=(32,), epochs=15, anchor=0.02
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path, nargs="+")
    collections = {path: read_collection(path) for path in parser.parse_args().collections}
    models = []
    for path, whole in collections.items():
        others = {other.name: own for other, own in collections.items() if other != path}
        models += [sets for _, sets in cases(whole, others)]
    Path(pipeline.__path__[0], "built_in", "relevance.json").write_bytes(
        fit(models).to_json() + b"\n"
    )


if __name__ == "__main__":
    main()
