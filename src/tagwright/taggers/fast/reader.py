"""Reading documents: their features, and the tags that they mention."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.sparse import Sparse
from tagwright.corpus import Corpus
from tagwright.progress import track
from tagwright.taggers.fast.names import name_parts
from tagwright.text.features import HEADING, STEM, FeatureSpace, Occurrences, list_features
from tagwright.text.phrases import Mentions, Phrases, main_names
from tagwright.text.stems import Lexicon, choose_languages
from tagwright.text.words import Words, split_words

Wordings = Sequence[Sequence[str]]  # by tag: its names, the main one first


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
    def fit(cls, corpus: Corpus, wordings: Wordings, language: str) -> tuple[Self, Sparse, Sparse]:
        """Learn to read a corpus. Returns the reader, the features and the mentions.

        The features have a row for each document and then one for each tag's names.
        """
        names = _name_words(wordings)
        lexicon = Lexicon(choose_languages(corpus, language))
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
        parts = _name_parts(wordings, lexicon, space)
        return cls(lexicon, space, phrases, parts), features, sparse.stack(mentions)

    def read(self, corpus: Corpus) -> Reading:
        words = split_words(corpus.titles, corpus.texts)
        stems = self.lexicon.find(words)
        found = list_features(words, stems)
        return Reading(words, found, self.space.weigh(found), self.phrases.find(words, stems))

    def read_all(self, corpus: Corpus) -> tuple[Sparse, Sparse]:
        """The features and the mentions, as `fit` gives them."""
        readings = (self.read(corpus.take(rows)) for rows in corpus.batches())
        parts = [(one.features, one.mentions.by_document(one.words)) for one in readings]
        return sparse.stack(part[0] for part in parts), sparse.stack(part[1] for part in parts)

    def read_names(self, wordings: Wordings) -> Sparse:
        return self.space.weigh(_features(_name_words(wordings), self.lexicon))

    def extended(self, corpora: list[Corpus], wordings: Wordings | None, n_known: int) -> Self:
        """A reader that knows these documents' words too, and any tags after the known ones."""
        keys = [np.empty(0, np.uint64)]
        for corpus in corpora:
            for rows in corpus.batches():
                found = _features(
                    split_words(corpus.titles[rows], corpus.texts[rows]), self.lexicon
                )
                keys.append(
                    np.unique(found.keys[(found.blocks == STEM) | (found.blocks == HEADING)])
                )
        if wordings:
            keys.append(_features(_name_words(wordings[n_known:]), self.lexicon).keys)
        space = self.space.including(np.concatenate(keys))
        reader = replace(self, space=space, name_parts=self.name_parts.with_rows(len(space)))
        return reader.renamed(wordings) if wordings else reader

    def renamed(self, wordings: Wordings) -> Self:
        parts = _name_parts(wordings, self.lexicon, self.space)
        return replace(self, phrases=Phrases.of(wordings, self.lexicon), name_parts=parts)


def _features(words: Words, lexicon: Lexicon) -> Occurrences:
    return list_features(words, lexicon.find(words))


def _name_words(wordings: Wordings) -> Words:
    """A document for each tag, with its name as the title and its synonyms as the text."""
    return split_words(main_names(wordings), ["\n".join(own[1:]) for own in wordings])


def _name_parts(wordings: Wordings, lexicon: Lexicon, space: FeatureSpace) -> Sparse:
    main = _name_words([own[:1] for own in wordings])
    return name_parts(space.weigh(_features(main, lexicon)), space)
