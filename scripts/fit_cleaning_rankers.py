"""Fit the two rankers of `tagwright clean`: one for names alone, one for use with an encoder.

    python scripts/fit_cleaning_rankers.py DATA/synonyms/stackoverflow

The folder holds tags.csv (tag, count) and reference.csv (variant, tag). In that list every rare tag
is a variant, which is true of few collections. So the rankers also learn from samples of it that
are smaller, have fewer variants, hold typos, and have counts so low that most tags are rare.
"""

import argparse
import csv
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagwright import Corpus, Document, cleaning
from tagwright.cleaning.forms import Forms
from tagwright.cleaning.scoring import BUILT_IN, find_pairs
from tagwright.encoders import load_encoder
from tagwright.ranking import fit_ranker

# (concepts, samples to draw)
SAMPLES = [(8, 200), (60, 80), (400, 20), (2000, 4), (10_000, 1)]
NARROWER_WORTH = 0.3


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


def words_of(tag):
    return set(re.findall(r"[a-z]+", tag))


def misspelt(tag, random):
    at = random.integers(1, len(tag) - 1)
    letter, following, rest = tag[at], tag[at + 1], tag[at + 2 :]
    slips = ["", 2 * letter, random.choice(list("aeiournst"))]
    endings = [following + letter, *(slip + following for slip in slips)]
    return tag[:at] + random.choice(endings) + rest


def samples(counts, reference):
    """The counts and the reference of vocabularies like those that users bring."""
    random = np.random.default_rng(0)
    concepts = [tag for tag in counts if tag not in reference]
    families = defaultdict(list)
    for tag in concepts:
        for word in sorted(words_of(tag)):
            families[word].append(tag)
    for size, repeats in SAMPLES:
        for _ in range(repeats):
            # Tags come with relatives, which are what a ranker mistakes for synonyms.
            tags = set(concepts) if size >= len(concepts) else set()
            while len(tags) < min(size, len(concepts)):
                seed = concepts[random.integers(len(concepts))]
                tags.add(seed)
                for word in sorted(words_of(seed)):
                    tags.update(
                        random.choice(families[word], 3).tolist(), {word} & {*families[word]}
                    )
            share = random.uniform(0.1, 0.6)
            known = {v: t for v, t in reference.items() if t in tags and random.random() < share}
            # The largest sample is a folksonomy: most of its tags are used once.
            rate = 0.0004 if size >= len(concepts) else 10 ** random.uniform(-4, -1.5)
            means = {
                tag: counts[tag] * rate * random.lognormal() for tag in sorted({*tags, *known})
            }
            for tag in sorted(tags):
                chance = min(0.3, 0.005 + 0.005 * means[tag])  # every use may be mistyped
                typo = misspelt(tag, random) if len(tag) > 5 and random.random() < chance else tag
                if typo not in counts and re.sub(r"[a-z]", "", typo) == re.sub(r"[a-z]", "", tag):
                    known[typo], means[typo] = tag, 0.2
            yield {tag: 1 + random.poisson(mean) for tag, mean in means.items()}, known


def gather_rows(counts, reference, encoder):
    """The names of the evidence, its rows, which rows are right, and each row's concept."""
    rows = []
    for sample, known in [(counts, reference), *samples(counts, reference)]:
        forms = Forms.of(tag_list(sample))
        pairs = find_pairs(forms, None, encoder)
        if pairs.names:
            names, tags = pairs.names, np.array([tags[0] for tags in forms.spellings], object)
            concepts = np.array([known.get(tag, tag) for tag in tags], object)
            ours, theirs = concepts[pairs.variants], concepts[pairs.targets]
            # Another variant of the right tag is half an answer.
            is_direct = (tags[pairs.targets] == theirs) | (tags[pairs.variants] == ours)
            truth = (ours == theirs) * np.where(is_direct, 1, 0.5)
            if sample is not counts:
                # Moderators retire narrow tags, such as `php-oop`, that others would keep.
                column = dict(zip(names, pairs.evidence.T, strict=True))
                is_narrower = (column["gained_words"] == 0) & (column["lost_words"] > 0)
                truth[is_narrower & (column["same_stems"] == 0)] *= NARROWER_WORTH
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
