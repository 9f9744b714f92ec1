"""How often the language's common words would turn up in a corpus on no subject in particular.

A word that the corpus lacks says little if it is rare anyway, like `sumac`, and much if it is
common, like `president`.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from tagwright.compute.arrays import Floats, Ints, Keys, expect, rounded
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.table import KeyTable, number_of
from tagwright.corpus import Corpus
from tagwright.text.stems import Lexicon
from tagwright.text.word_frequency import common_words

RICH_LEXICON = 1500  # distinct words. With fewer, any new text is bound to look strange
_LEAST_ZIPF = 3.2
_CHARACTERS_PER_WORD = 6
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that distinct stems get distinct keys


@dataclass(frozen=True, eq=False)
class Background:
    stems: KeyTable
    shares: Floats  # the log of the share of documents that would have each

    @classmethod
    def none(cls) -> Self:
        return cls(KeyTable(), np.empty(0, np.float32))

    @classmethod
    def of(cls, corpus: Corpus, lexicon: Lexicon) -> Self:
        if len(lexicon.stems) < RICH_LEXICON:
            return cls.none()
        keys, rates = _rates(tuple(lexicon.languages))
        characters = int(corpus.lengths.sum())
        words = max(characters / _CHARACTERS_PER_WORD / max(len(corpus), 1), 1)
        return cls(KeyTable(keys), rounded(np.log(-np.expm1(-rates * words)).clip(max=-0.1), 4))

    def check(self) -> None:
        expect(self.shares, np.float32, len(self.stems))


@lean_kernel
def expected_share(slots: Ints, keys: Keys, shares: Floats, stem: Any, least: np.float32) -> Any:
    number = number_of(slots, keys, np.uint64(stem) * _SCATTER)
    return max(shares[number], least) if number >= 0 else least


@cache
def _rates(languages: tuple[str, ...]) -> tuple[Keys, Floats]:
    """Each common stem's share of running text."""
    words = common_words(languages, _LEAST_ZIPF)
    stems = Lexicon(list(languages)).hash_stems(list(words)).astype(np.uint64)
    keys, numbers = np.unique(stems * _SCATTER, return_inverse=True)
    return keys, np.bincount(numbers, 10 ** (np.array(list(words.values())) - 9.0), len(keys))
