"""Reading documents: their features, and the tags that they mention."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import Stemmer

from tagwright.compute import sparse
from tagwright.compute.sparse import Sparse
from tagwright.corpus import Corpus
from tagwright.errors import InputError
from tagwright.progress import track
from tagwright.taggers.fast.names import Mentions, Phrases, main_names, name_parts
from tagwright.text.features import FeatureSpace, Occurrences, list_features
from tagwright.text.stems import Lexicon, detect_languages
from tagwright.text.words import Words, split_words


class Reading(NamedTuple):
    words: Words
    occurrences: Occurrences
    features: Sparse
    mentions: Mentions


@dataclass(eq=False)
class Reader:
    lexicon: Lexicon
    space: FeatureSpace
    phrases: Phrases
    name_parts: Sparse

    @classmethod
    def fit(
        cls, corpus: Corpus, wordings: Sequence[Sequence[str]], language: str
    ) -> tuple[Self, Sparse, Sparse]:
        """Learn to read a corpus. Returns the reader, the features and the mentions.

        The features have a row for each document and then one for each tag's names.
        """
        titles = main_names(wordings)
        names = split_words(titles, ["\n".join(own[1:]) for own in wordings])
        lexicon = Lexicon(_languages(corpus, language))
        name_stems = lexicon.learn(names)
        mentions: list[Sparse] = []
        phrases = Phrases.of(wordings, lexicon)

        def occurrences() -> Iterator[Occurrences]:
            batches = corpus.batches()
            for rows in track("Reading words", batches, len(batches)):
                words = split_words(corpus.titles[rows], corpus.texts[rows])
                stems = lexicon.learn(words)
                mentions.append(phrases.find(words, stems).by_document(words))
                yield list_features(words, stems)
            yield list_features(names, name_stems)

        space, features = FeatureSpace.fit(occurrences(), len(wordings))
        if not features.starts[len(corpus)]:
            raise InputError("None of the tagged documents has any text to learn from.")
        main = split_words(titles, [""] * len(titles))
        parts = name_parts(space.weigh(list_features(main, lexicon.find(main))), space)
        return cls(lexicon, space, phrases, parts), features, sparse.stack(mentions)

    def read(self, corpus: Corpus) -> Reading:
        words = split_words(corpus.titles, corpus.texts)
        stems = self.lexicon.find(words)
        found = list_features(words, stems)
        return Reading(words, found, self.space.weigh(found), self.phrases.find(words, stems))


def _languages(corpus: Corpus, language: str) -> list[str]:
    if language == "none":
        return []
    if language in Stemmer.algorithms():
        return [language]
    if language != "auto":
        known = ", ".join(["auto", "none", *Stemmer.algorithms()])
        raise InputError(f"There is no stemmer for {language!r}. The languages are: {known}.")
    sample = corpus.take(np.arange(0, len(corpus), 1 + len(corpus) // 1000))
    words = split_words(sample.titles, [text[:300] for text in sample.texts])
    return detect_languages(words.spellings(np.arange(len(words.keys))))
