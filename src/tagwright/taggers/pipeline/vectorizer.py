"""Stage 1: from documents to words, stems and TF-IDF vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import packed
from tagwright.compute.arrays import Ints
from tagwright.compute.packed import Packed, pack
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import in_threads
from tagwright.corpus import Corpus
from tagwright.taggers.pipeline.background import Background
from tagwright.text.compounds import Compounds
from tagwright.text.features import HEADING, STEM, FeatureSpace, Occurrences, list_features
from tagwright.text.layout import as_meant
from tagwright.text.phrases import main_names
from tagwright.text.stems import Lexicon, choose_languages, find_acronyms
from tagwright.text.words import Words, split_words

Wordings = Sequence[Sequence[str]]  # by tag: its names, the main one first
_REACH = 1500  # words. The opening of a long text says what it is about, and the rest dilutes that
TRAINING_BATCH = 1_000_000  # characters


class DocumentBatch(NamedTuple):
    corpus: Corpus
    words: Words
    stems: Ints  # by word
    occurrences: Occurrences
    columns: Ints  # by occurrence: its feature, or -1
    features: Sparse  # by document


@dataclass(frozen=True, eq=False)
class Tokenizer:
    lexicon: Lexicon
    compounds: Compounds | None
    reads_layout: bool

    def tokenize(self, corpus: Corpus) -> tuple[Words, Ints]:
        """The words, and the stem of each."""
        return self.stem(self.split(corpus))

    def split(self, corpus: Corpus) -> Words:
        return split_words(corpus.titles, as_meant(corpus) if self.reads_layout else corpus.texts)

    def stem(self, words: Words, learning: bool = False) -> tuple[Words, Ints]:
        """`learning` adds new spellings to the lexicon."""
        stems = self.lexicon.learn(words) if learning else self.lexicon.find(words)
        return self.compounds.split(words, stems) if self.compounds else (words, stems)

    def sorted(self) -> Self:
        return replace(self, lexicon=self.lexicon.sorted())


@dataclass(frozen=True, eq=False)
class Vectorizer:
    tokenizer: Tokenizer
    reach: int | None  # the words of a document that its vector is made of
    space: FeatureSpace
    background: Background = field(default_factory=Background.none)

    @classmethod
    def fit(cls, corpus: Corpus, wordings: Wordings, language: str) -> tuple[Self, Packed]:
        """The features have a row for each document, and then one for each tag's names."""
        acronyms = find_acronyms([name for own in wordings for name in own])
        lexicon = Lexicon(choose_languages(corpus, language))
        lexicon.acronyms, names = acronyms, _name_words(wordings)
        name_stems = lexicon.learn(names)
        tokenizer = Tokenizer(lexicon, Compounds.of(main_names(wordings), lexicon), True)
        batches = corpus.batches(TRAINING_BATCH)

        def split(rows: slice) -> Words:
            return tokenizer.split(corpus.take(rows))

        words = in_threads(split, batches, "Reading words")
        found = (list_features(*tokenizer.stem(own, learning=True), _REACH) for own in words)
        space, size = FeatureSpace.fit(found, list_features(names, name_stems, _REACH))
        self = cls(tokenizer.sorted(), _REACH, space, Background.of(corpus, lexicon))

        def weigh(rows: slice) -> Packed:
            return pack(self.vectorize(corpus.take(rows)).features)

        # The texts are read again, since keeping their features meanwhile would double the memory.
        parts = in_threads(weigh, batches, "Weighing features")
        return self, packed.stack(chain(parts, [pack(self.vectorize_names(wordings))]), size)

    @property
    def lexicon(self) -> Lexicon:
        return self.tokenizer.lexicon

    def vectorize(self, corpus: Corpus) -> DocumentBatch:
        words, stems = self.tokenizer.tokenize(corpus)
        found = list_features(words, stems, self.reach)
        columns = self.space.table.find(found.keys)
        return DocumentBatch(corpus, words, stems, found, columns, self.space.weigh(found, columns))

    def vectorize_names(self, wordings: Wordings) -> Sparse:
        found = self._name_occurrences(wordings)
        return self.space.weigh(found, self.space.table.find(found.keys))

    def including(self, corpora: Sequence[Corpus], wordings: Wordings) -> Self:
        """A vectorizer that also knows these documents' words, and these tags' names."""
        keys = [self._name_occurrences(wordings).keys if wordings else np.empty(0, np.uint64)]
        for corpus in filter(len, corpora):
            found = list_features(*self.tokenizer.tokenize(corpus), self.reach)
            keys.append(found.keys[(found.blocks == STEM) | (found.blocks == HEADING)])
        return replace(self, space=self.space.including(np.unique(np.concatenate(keys))))

    def check(self) -> None:
        self.lexicon.check()
        self.space.check()
        self.background.check()
        if self.tokenizer.compounds:
            self.tokenizer.compounds.check()

    def _name_occurrences(self, wordings: Wordings) -> Occurrences:
        names = _name_words(wordings)
        return list_features(names, self.lexicon.find(names), self.reach)


def _name_words(wordings: Wordings) -> Words:
    """A document for each tag, with its name as the title and its synonyms as the text."""
    return split_words(main_names(wordings), ["\n".join(own[1:]) for own in wordings])
