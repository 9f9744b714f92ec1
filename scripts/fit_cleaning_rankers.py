"""Fit the two rankers of `tagwright clean`: one for names alone, one for use with an encoder.

    python scripts/fit_cleaning_rankers.py DATA/synonyms/stackoverflow

The folder holds tags.csv (tag, count) and reference.csv (variant, tag). In that list every rare tag
is a variant, which is true of few collections. So the rankers also learn from samples of it that
are smaller, have fewer variants, and have counts so low that most tags are rare.
"""

import argparse
import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagwright import Corpus, Document, cleaning
from tagwright.cleaning.forms import Forms
from tagwright.cleaning.scoring import BUILT_IN, find_pairs
from tagwright.encoders import load_encoder
from tagwright.ranking import fit_ranker

# (concepts, the share of their variants to keep, samples to draw)
SAMPLES = [(10, 0.5, 150), (60, 0.4, 50), (400, 0.3, 12), (2000, 0.3, 3), (10_000, 0.5, 1)]


class Remembering:
    """An encoder that reads each name once, however many samples hold it."""

    def __init__(self):
        self.encoder, self.known = load_encoder(), {}

    def encode(self, texts, max_tokens):
        new = sorted(set(texts) - self.known.keys())
        self.known.update(zip(new, self.encoder.encode(new, max_tokens), strict=True))
        return np.array([self.known[text] for text in texts])


def read_synonyms(folder):
    """The count of each tag, and the tag that each variant stands for."""
    counts, reference = (
        dict(list(csv.reader((folder / name).read_text("utf-8").splitlines()))[1:])
        for name in ("tags.csv", "reference.csv")
    )
    return {tag: int(count) for tag, count in counts.items()}, reference


def tag_list(counts):
    corpus = Corpus.of([Document(tags=[tag]) for tag in counts])
    return replace(corpus, counts=np.array(list(counts.values())))


def vocabularies(counts, reference):
    yield counts
    random = np.random.default_rng(0)
    concepts = [tag for tag in counts if tag not in reference]
    chances = np.sqrt([counts[tag] for tag in concepts])
    for size, share, repeats in SAMPLES:
        for _ in range(repeats):
            drawn = random.choice(
                concepts, min(size, len(concepts)), False, chances / chances.sum()
            )
            tags = set(drawn.tolist())
            tags |= {v for v, tag in reference.items() if tag in tags and random.random() < share}
            # The largest sample is a folksonomy: most of its tags are used once.
            rate = 0.0004 if size >= len(concepts) else 10 ** random.uniform(-4, -1.5)
            spread = {tag: counts[tag] * rate * random.lognormal() for tag in sorted(tags)}
            yield {tag: 1 + random.poisson(mean) for tag, mean in spread.items()}


def gather_rows(counts, reference, encoder):
    """The names of the evidence, its rows, which rows are right, and each row's concept."""
    rows = []
    for sample in vocabularies(counts, reference):
        forms = Forms.of(tag_list(sample))
        pairs = find_pairs(forms, None, encoder)
        if pairs.names:
            names, tags = pairs.names, np.array([tags[0] for tags in forms.spellings], object)
            concepts = np.array([reference.get(tag, tag) for tag in tags], object)
            ours, theirs = concepts[pairs.variants], concepts[pairs.targets]
            # Another variant of the right tag is half an answer.
            truth = (ours == theirs) * np.where(tags[pairs.targets] == theirs, 1, 0.5)
            rows.append((pairs.evidence, truth, ours))
    return names, *map(np.concatenate, zip(*rows, strict=True))


def fit(names, evidence, truth):
    return fit_ranker(names, evidence, truth, epochs=12, anchor=0.05)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("synonyms", type=Path)
    counts, reference = read_synonyms(parser.parse_args().synonyms)
    for encodes, file in BUILT_IN.items():
        names, evidence, truth, _ = gather_rows(
            counts, reference, Remembering() if encodes else None
        )
        ranker = fit(names, evidence, truth)
        Path(cleaning.__file__).with_name(file).write_bytes(ranker.to_json() + b"\n")
