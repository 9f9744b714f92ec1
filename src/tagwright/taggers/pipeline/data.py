"""What the stages are given to learn from: a vectorized corpus, or a change to the tags."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Ints
from tagwright.compute.packed import Packed, pack
from tagwright.compute.sparse import Sparse
from tagwright.corpus import Corpus
from tagwright.errors import InputError
from tagwright.taggers.examples import Examples
from tagwright.taggers.pipeline.duplicates import find_originals, tagged_alike
from tagwright.taggers.pipeline.vectorizer import Vectorizer, Wordings
from tagwright.taggers.tagset import TagSet

_FEWEST_TO_HOLD_OUT = 10
_FOLDS = 5
_DATED_FOLDS = 3  # each trains only on what came before it, so the rest would have too little


class Fold(NamedTuple):
    """Positions in the examples."""

    held: Ints
    training: Ints


@dataclass(frozen=True)
class TrainingData:
    examples: Examples
    settings: Any  # a PipelineSettings, with whatever the model adds
    seed: int
    folds: list[Fold]
    wordings: Wordings
    vectorizer: Vectorizer
    features: Packed  # the documents, then each tag's name as one more example of the tag
    in_untagged: Ints  # by feature: how many of the untagged documents have it

    @classmethod
    def of(
        cls, examples: Examples, settings: Any, seed: int, held_out: int, n_folds: int = _FOLDS
    ) -> Self:
        """`held_out` is the number of documents to hold out, over at most `n_folds`."""
        wordings = examples.tags.wordings()
        count, others = len(examples), examples.untagged
        corpus = Corpus.join([examples.corpus, others]) if len(others) else examples.corpus
        described = _with_descriptions(wordings, examples.tags) if len(others) else wordings
        vectorizer, features = Vectorizer.fit(corpus, described, settings.language)
        untagged = features.take(slice(count, len(corpus)))
        in_untagged = np.bincount(untagged.columns, minlength=len(vectorizer.space))
        if len(others):
            features = pack(features.take(np.r_[:count, len(corpus) : features.n_rows]))
        if len(examples) and not features.starts[len(examples)]:
            raise InputError("None of the tagged documents has any text to learn from.")
        originals = find_originals(features, len(examples), len(vectorizer.space))
        originals = tagged_alike(originals, examples.truth, len(examples.tags))
        folds = _plan_folds(examples, originals, held_out, seed)[:n_folds]
        return cls(examples, settings, seed, folds, wordings, vectorizer, features, in_untagged)

    @property
    def n_tags(self) -> int:
        return len(self.examples.tags)

    def vectorizer_of(self, rows: Ints) -> Vectorizer:
        """One that is as unfamiliar with the other documents as it will be with new ones."""
        space, count = self.vectorizer.space, len(self.examples)
        if len(rows) == count:
            return self.vectorizer
        others = self.features.take(np.setdiff1d(np.arange(count), rows, assume_unique=True))
        in_texts, in_names = self.frequencies
        in_texts = in_texts - np.bincount(others.columns, minlength=len(space))
        n_texts = len(rows) + len(self.examples.untagged)
        return replace(self.vectorizer, space=space.as_if(in_texts, n_texts, in_names, self.n_tags))

    @cached_property
    def frequencies(self) -> tuple[Ints, Ints]:
        """By feature: the documents that have it, and the names."""
        in_texts, in_names = np.zeros((2, len(self.vectorizer.space)), np.int32)
        for part in self.features.parts(0, len(self.examples)):
            np.add.at(in_texts, part.columns, np.int32(1))
        for part in self.features.parts(len(self.examples)):
            np.add.at(in_names, part.columns, np.int32(1))
        return in_texts + self.in_untagged, in_names


@dataclass(frozen=True)
class TagChange:
    """The model's tags become `tags`: those of the old that `kept` marks, then any new ones."""

    tags: TagSet
    kept: Array
    wordings: Wordings
    vectorizer: Vectorizer

    @property
    def n_kept(self) -> int:
        return int(self.kept.sum())

    def rows(self, by_tag: Array) -> Array:
        """An array with a row for each tag. A new tag's is zero."""
        return sparse.padded(by_tag[self.kept], len(self.tags))

    def columns(self, matrix: Sparse) -> Sparse:
        """A matrix with a column for each tag."""
        return matrix if self.kept.all() else matrix.keeping(self.kept)


def _with_descriptions(wordings: Wordings, tags: TagSet) -> Wordings:
    concepts = map(tags.vocabulary.by_id.get, tags.names)
    return [
        [*own, concept.description] if concept and concept.description else own
        for own, concept in zip(wordings, concepts, strict=True)
    ]


def _plan_folds(examples: Examples, originals: Ints, wanted: int, seed: int) -> list[Fold]:
    """A dated corpus gives its latest documents first. Of a set of copies, the earliest is held
    out, and the others leave the training part with it."""
    backwards, dated = examples.holdout_order(seed)[::-1], examples.is_dated
    if not dated:  # or else a document with many copies would seldom come first
        backwards = backwards[originals[backwards] == backwards]
    order = backwards[np.sort(np.unique(originals[backwards], return_index=True)[1])][::-1]
    if min(len(order), wanted) < _FEWEST_TO_HOLD_OUT:
        return []
    size, folds = min(wanted, len(order) // _FOLDS), []
    for fold in range(min(round(wanted / size), _DATED_FOLDS if dated else _FOLDS)):
        start, end = fold * size, (fold + 1) * size
        left_out = np.isin(originals, originals[order[0 if dated else start : end]])
        folds.append(Fold(order[start:end], np.flatnonzero(~left_out)))
    return folds
