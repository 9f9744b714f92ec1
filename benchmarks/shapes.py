"""Whether scores can be acted on in collections that are not shaped like a question site.

    python benchmarks/shapes.py SHARED [--model NAME] [--only SHAPE]... [--validation]

SHARED holds data/ and cases/. With --validation, a part of each training set stands for its test.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import tagwright
from tagwright import Corpus

QUESTION_SITES = "cooking", "crypto", "robotics", "cooking-titles", "physics", "weibo"
PROJECTS = "issues-react", "issues-vscode", "issues-opencv"
RUNS = {100: 20, 300: 20, 1000: 10, 3000: 5, 10_000: 3}  # samples of each size


class Shapes:
    """Each public method is one shape, and yields its lines."""

    def __init__(self, shared, model, validation):
        self._shared, self._model, self._validation = shared, model, validation
        self._parts, self._usual = cache(self._parts), cache(self._usual)

    def _parts(self, name):
        folder = self._shared / "data" / "text" / name
        train = tagwright.read(*folder.glob("train*"))
        if not self._validation:
            return train, tagwright.read(*folder.glob("test*"))
        order = np.random.default_rng(1).permutation(len(train))
        if not np.isnan(train.dates).all():
            order = np.argsort(-train.dates)
        size = min(len(train) // 4, 3000)
        return train.take(np.sort(order[size:])), train.take(order[:size])

    def _train(self, corpus, **options):
        return tagwright.train(corpus, self._model, **options)

    def _usual(self, name):
        folder = self._shared / "data" / "text" / name
        vocabulary = [*folder.glob("vocabulary.tsv"), *folder.glob("*.rdf.gz")]
        return self._train(self._parts(name)[0], vocabulary=vocabulary)

    def accuracy(self):
        for name in QUESTION_SITES:
            yield f"{name}: {summary(self._usual(name), self._parts(name)[1])}"

    def library(self):
        yield f"tib-sid: {summary(self._usual('tib-sid'), self._parts('tib-sid')[1])}"

    def no_tag(self):
        for kept in ("baking", "eggs", "chicken"), ("coffee", "knives", "pasta"), ("baking",):
            train, test = (keeping(part, kept) for part in self._parts("cooking"))
            for size in len(train), 1000:
                tagger = self._train(sample(train, size))
                share = np.mean(list(map(bool, tagger.suggest_many(test))))
                truly = np.mean(list(map(bool, test.tags)))
                yield (
                    f"{', '.join(kept)} in {size:,}: {summary(tagger, test)}; "
                    f"{share:.0%} get a tag, and {truly:.0%} have one"
                )

    def half_tagged(self):
        train, test = self._parts("cooking")
        for size in len(train), 1000:
            part, draw = sample(train, size), random.Random(0)
            half = replace(part, tags=[own if draw.random() < 0.5 else () for own in part.tags])
            tagged = half.take(np.flatnonzero(list(map(bool, half.tags))))
            yield f"half of {size:,} untagged: {summary(self._train(half), test)}"
            yield f"the tagged half alone: {summary(self._train(tagged), test)}"

    def groups(self):
        garden = tagwright.read(self._shared / "data" / "samples" / "garden.zip")
        rows = np.arange(len(garden))
        tagger, test = self._train(garden.take(rows[rows % 10 > 0])), garden.take(rows[::10])
        stages = {"seed", "sapling", "evergreen", "fruit"}
        two = sum(len(stages & tags_of(own)) > 1 for own in tagger.suggest_many(test))
        yield f"garden: several stages on {two} of {len(test)}; {summary(tagger, test)}"

    def kinds(self):
        scores = []
        for name in PROJECTS:
            tagger, test = self._usual(name), self._parts(name)[1]
            two = sum(len(own) > 1 for own in tagger.suggest_many(test))
            scores.append(macro_f1(tagger.suggest_many(test, top=1), test))
            yield f"{name}: macro F1 {scores[-1]:.3f}, two kinds on {two}; {summary(tagger, test)}"
        yield f"mean macro F1 {np.mean(scores):.3f}"

    def duplicates(self):
        train, test = self._parts("cooking")
        part, draw = sample(train, 3000), random.Random(0)
        for share in 0, 0.1, 0.3:  # of the words, dropped from each copy
            copies = [
                replace(
                    part,
                    titles=[thinned(text, share, draw) for text in part.titles],
                    texts=[thinned(text, share, draw) for text in part.texts],
                )
                for _ in range(2)
            ]
            tagger = self._train(Corpus.join([part, *copies]))
            printed = tagger.validation.at[5].ndcg
            yield f"three times, less {share:.0%}: printed {printed:.3f}; {summary(tagger, test)}"

    def boilerplate(self):
        cases = self._shared / "cases" / "tagging"
        tagger = self._train(tagwright.read(cases / "letters.jsonl"))
        new = tagwright.read(cases / "letters-new.jsonl")
        counts = (sum(map(bool, tagger.suggest_many(new, precision=p))) for p in (None, 0.8))
        yield "letters from unknown senders with a tag: {}, and at 80% precision {}".format(*counts)

    def other_subject(self):
        for name in "physics", "cooking", "robotics":
            others = ("physics", "cooking", "robotics", "crypto")
            shares = (f"{n} {nothing(self._usual(name), self._parts(n)[1]):.1%}" for n in others)
            yield f"nothing from the {name} model: {', '.join(shares)}"

    def other_sense(self):
        """Titles from elsewhere in which a cooking tag's name is a word.

        In physics it mostly has the same sense, as `water` and `heat` do.
        """
        tagger, samples = self._usual("cooking"), self._shared / "data" / "samples"
        names = {tag for tag, uses in zip(tagger.tags, tagger.uses, strict=True) if uses >= 30}
        computing = [self._parts(name)[1] for name in ("crypto", "robotics", *PROJECTS)]
        sources = {
            "physics": self._parts("physics")[1],
            "computing": Corpus.join([*computing, tagwright.read(samples / "til.zip")]),
        }
        for source, corpus in sources.items():
            titles = [a or b for a, b in zip(corpus.titles, corpus.texts, strict=True)]
            titles = [title for title in titles if names & set(title.lower().split())]
            share = nothing(tagger, titles)
            yield f"{len(titles)} titles on {source} name a tag; {share:.0%} get nothing"

    def long_texts(self):
        tagger, test = self._usual("fao"), self._parts("fao")[1]
        five, many = (tagger.suggest_many(test, top=top) for top in (5, 500))
        differ = sum(a != b[:5] for a, b in zip(five, many, strict=True))
        yield f"fao: F1@5 {f1(tagger, five, test):.3f}; {summary(tagger, test)}"
        yield f"the best five differ in a longer list for {differ}"
        blog = tagwright.read(self._shared / "data" / "samples" / "blog")
        order = np.argsort(blog.dates, kind="stable")[: -100 if self._validation else None]
        yield f"blog: {summary(self._train(blog.take(order[:-100])), blog.take(order[-100:]))}"

    def titles_to_texts(self):
        for name in "cooking", "crypto":
            train, test = self._parts(name)
            tagger = self._train(replace(train, texts=[""] * len(train)))
            titles = replace(test, texts=[""] * len(test))
            yield f"{name}'s titles on titles: {summary(tagger, titles)}"
            yield f"and on full texts: {summary(tagger, test)}"

    def precision(self):
        """Samples of cooking and crypto in turn. Each test is without tags, then with one given."""
        for size, runs in RUNS.items():
            found = []
            for run in range(runs):
                train, test = self._parts(QUESTION_SITES[run % 2])
                tagger = self._train(sample(train, size, run), seed=run)
                asked = [(p, given) for given in (False, True) for p in (0.8, 0.9, 0.95)]
                found.append([at_precision(tagger, test, *pair) for pair in asked])
            for (wanted, given), own in zip(asked, np.transpose(found, (1, 2, 0)), strict=True):
                kept = int((~(own[0] < wanted - 0.03)).sum())
                yield (
                    f"{size:,} documents at {wanted:.0%}{', one given' * given}: kept in {kept} of "
                    f"{runs} runs, and {own[1].mean():.0%} get a tag"
                )


def sample(corpus, size, seed=0):
    return corpus.take(np.sort(np.random.default_rng(seed).permutation(len(corpus))[:size]))


def keeping(corpus, kept):
    return replace(corpus, tags=[[tag for tag in own if tag in kept] for own in corpus.tags])


def thinned(text, share, draw):
    return " ".join(word for word in text.split() if draw.random() >= share)


def tags_of(suggestions):
    return {one.tag for one in suggestions}


def true_tags(tagger, tags):
    return {tagger.record.tags.names[number] for number in tagger.record.tags.find(tags)}


def nothing(tagger, documents):
    return 1 - np.mean(list(map(bool, tagger.suggest_many(documents))))


def at_precision(tagger, test, wanted, one_given=False):
    """The share of the tags that are right, and of the documents that get any."""
    draw = random.Random(0)
    asked = replace(test, tags=[draw.sample(own, min(one_given, len(own))) for own in test.tags])
    found = tagger.suggest_many(asked, precision=wanted, build_on_tags=True)
    truth = [true_tags(tagger, own) for own in test.tags]
    hits = [one.tag in own for row, own in zip(found, truth, strict=True) for one in row]
    return np.mean(hits) if hits else np.nan, np.mean(list(map(bool, found)))


def summary(tagger, test):
    scores = tagwright.evaluate(tagger, test).scores
    right, share = at_precision(tagger, test, 0.8)
    return (
        f"nDCG@5 {scores.at[5].ndcg:.4f}, calibration {scores.calibration_error:.3f}, "
        f"nothing {scores.chosen_none:.1%}, at 80% precision {share:.0%} tagged, {right:.1%} right"
    )


def f1(tagger, found, test):
    """The mean over documents, as Annif gives it."""
    pairs = zip(found, test.tags, strict=True)
    return np.mean(
        [2 * len(tags_of(a) & true_tags(tagger, b)) / (len(a) + len(set(b))) for a, b in pairs]
    )


def macro_f1(found, test):
    pairs = Counter((a[0].tag if a else None, b[0]) for a, b in zip(found, test.tags, strict=True))
    labels = {true for _, true in pairs}
    uses = {tag: sum(n * pair.count(tag) for pair, n in pairs.items()) for tag in labels}
    return np.mean([2 * pairs[tag, tag] / uses[tag] for tag in labels])


def main():
    names = [name for name in vars(Shapes) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--only", choices=names, action="extend", nargs="+")
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    shapes = Shapes(arguments.shared, arguments.model, arguments.validation)
    for name in arguments.only or names:
        print(name.replace("_", " "))
        for line in getattr(shapes, name)():
            print(" ", line, flush=True)


if __name__ == "__main__":
    main()
