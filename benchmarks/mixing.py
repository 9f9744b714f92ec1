"""Make a corpus of any size by mixing real documents.

mixing.py OUTPUT.jsonl N_DOCUMENTS DATA... [--seed N] [--first-community N]

Each document joins the opening of one real document to the ending of another that shares a tag.
It is then dealt to a community, which spells some of the rarer words in a way of its own, in
texts and tags alike. Communities are founded ever more slowly, so that the numbers of words and
tags grow as on a real site. A small corpus is the start of a larger one with the same seed.
--first-community is the number of documents before a second is founded: fewer give more tags.
"""

import argparse
import random
import re
import time
from collections import Counter, defaultdict
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np

import tagwright
from tagwright.files import replacing

COMMON_WORDS = 300  # spelt alike by everyone
RESPELT = 0.3  # the share of the other words that a community respells
GROWTH = 0.62  # of the number of communities: the exponent of Heaps' law
LETTER_GROUPS = ("aeiou", "bcdfghklmnprtvw")  # without s, so that plurals stay plurals
UNNAMED_TAG_KEPT = 0.35  # for a tag of only one of the two sources
START, SECONDS_APART = 1_300_000_000, 400


class Source(NamedTuple):
    """A real document, as numbers of pieces: words, and whatever lies between them."""

    title: np.ndarray
    text: np.ndarray
    tags: list[str]


def pieces(text):
    """Words at the even places, and what lies between them at the odd ones."""
    return re.split(r"([^A-Za-z]+)", text)


def root(word):
    return word.lower().rstrip("s")


class Language:
    """The pieces that the real documents are made of."""

    def __init__(self, corpus):
        self.tags = sorted(set(chain.from_iterable(corpus.tags)))
        uses = Counter(
            chain.from_iterable(map(pieces, [*corpus.titles, *corpus.texts, *self.tags]))
        )
        self.numbers = {piece: n for n, piece in enumerate(uses)}
        words = [root(piece) for piece, _ in uses.most_common() if piece.isalpha()]
        self.rare = sorted(set(words) - set(words[:COMMON_WORDS]))

    def encode(self, text):
        return np.array([self.numbers[piece] for piece in pieces(text)])


class Community:
    """People who swap the letters of some words, always in the same way."""

    def __init__(self, language, share, rng):
        own = set(rng.sample(language.rare, int(share * len(language.rare))))
        letters = "".join(LETTER_GROUPS)
        swapped = "".join(chain(*(rng.sample(group, len(group)) for group in LETTER_GROUPS)))
        swaps = str.maketrans(letters + letters.upper(), swapped + swapped.upper())

        def spell(words):
            return [word.translate(swaps) if root(word) in own else word for word in words]

        self.pieces = np.array(spell(language.numbers), dtype=object)
        self.tags = {tag: "".join(spell(pieces(tag))) for tag in language.tags}

    def splice(self, opening, ending, cut):
        """The first text up to the share `cut`, and the second from there on."""
        first = opening[: int(cut * len(opening) / 2) * 2]
        second = ending[int(cut * len(ending) / 2) * 2 :]
        return "".join(self.pieces[np.concatenate([first, second])].tolist()).strip()

    def write(self, first, second, rng):
        title = self.splice(first.title, second.title, rng.uniform(0.3, 0.8))
        text = self.splice(first.text, second.text, rng.uniform(0.3, 0.8))
        written = f"{title} {text}".lower()
        tags = [
            self.tags[tag]
            for tag in dict.fromkeys(first.tags + second.tags)
            if (tag in first.tags and tag in second.tags)
            or self.tags[tag].replace("-", " ").rstrip("s") in written
            or rng.random() < UNNAMED_TAG_KEPT
        ]
        return {"title": title, "text": text, "tags": list(dict.fromkeys(tags))}


def mix(corpus, n_documents, first_community, seed):
    rng, language = random.Random(seed), Language(corpus)
    sources = [
        Source(language.encode(d.title), language.encode(d.text), list(d.tags))
        for d in corpus
        if d.tags
    ]
    carrying = defaultdict(list)
    for source in sources:
        for tag in source.tags:
            carrying[tag].append(source)
    communities = [Community(language, 0, rng)]
    for n in range(1, n_documents + 1):
        if len(communities) < (n / first_community) ** GROWTH:
            communities.append(Community(language, RESPELT, rng))
        home = int(len(communities) * rng.random() ** 1.5)  # the older ones are larger
        subject = rng.choice((first := rng.choice(sources)).tags)
        document = communities[home].write(first, rng.choice(carrying[subject]), rng)
        # A few people write much, and each keeps to a subject.
        author = int((1 + n / len(communities) / len(carrying) * 4) * rng.random() ** 3)
        date = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(START + SECONDS_APART * n))
        yield {"id": str(n), **document, "user": f"{subject}-{home}-{author}", "date": date}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("n_documents", type=int)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first-community", type=int, default=3500)
    arguments = parser.parse_args()
    corpus = tagwright.read(*arguments.data)
    documents = mix(corpus, arguments.n_documents, arguments.first_community, arguments.seed)
    with replacing(arguments.output) as file:
        file.writelines(msgspec.json.encode(document) + b"\n" for document in documents)


if __name__ == "__main__":
    main()
