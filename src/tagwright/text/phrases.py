"""Finding tags' names and synonyms in texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Ints, Keys
from tagwright.compute.kernel import kernel
from tagwright.compute.sparse import Sparse
from tagwright.compute.table import KeyTable, mix, slot_of
from tagwright.text.stems import Lexicon
from tagwright.text.words import Words, split_words

_QUALIFIER = re.compile(r"\s+[(<][^()<>]*[)>]$")
_PREFIX = re.compile(r"^.*(?:/|:\s*)(?=\S)")


class Mentions(NamedTuple):
    """Document d has `starts[d]:starts[d + 1]`, in order of place."""

    starts: Ints
    tags: Ints
    firsts: Ints  # word positions in the batch
    ends: Ints

    def by_document(self, words: Words) -> Sparse:
        """By document: `2 * tag` for a mention in the body, and 1 more in the heading."""
        in_heading = self.firsts < np.repeat(words.heading_ends, np.diff(self.starts))
        return Sparse(self.starts, 2 * self.tags + in_heading, np.ones(len(self.tags), np.float32))


@dataclass(eq=False)
class Phrases:
    """A trie of names, as runs of stems. Each beginning of a name has a number."""

    beginnings: KeyTable
    tags: Sparse  # by beginning: the tags that it is a whole name of
    lengths: Ints  # by tag: the words in its main name

    @classmethod
    def of(cls, wordings: Sequence[Sequence[str]], lexicon: Lexicon) -> Self:
        forms = [
            dict.fromkeys(form for name in names for form in _forms(name)) for names in wordings
        ]
        flat = [form for own in forms for form in own]
        words = split_words(flat, [""] * len(flat))
        beginnings = KeyTable()
        numbers = beginnings.add(_beginnings(words.starts, lexicon.find(words)))
        lengths, counts = np.diff(words.starts), list(map(len, forms))
        owners = np.repeat(np.arange(len(forms)), counts)[lengths > 0]
        whole = numbers[words.starts[1:][lengths > 0] - 1]
        tags = sparse.from_pairs(whole, owners, (len(beginnings), len(forms)))
        return cls(beginnings, tags, lengths[sparse.offsets(counts)[:-1]])

    def find(self, words: Words, stems: Ints) -> Mentions:
        table = self.beginnings
        return Mentions(*_find(words.starts, stems, table.slots, table.keys, self.tags))


def main_names(wordings: Sequence[Sequence[str]]) -> list[str]:
    return [_QUALIFIER.sub("", names[0]) for names in wordings]


def _forms(name: str) -> list[str]:
    """`Bank (Möbel)` is also `Bank`, `area/docs` also `docs`, and `sour-dough` also `sourdough`."""
    bare = _QUALIFIER.sub("", name)
    return [bare, name, _PREFIX.sub("", bare), re.sub(r"[-_ ]", "", bare)]


@kernel
def _beginnings(starts: Ints, stems: Ints) -> Keys:
    keys = np.empty(len(stems), np.uint64)
    for name in range(len(starts) - 1):
        key = np.uint64(0)
        for word in range(starts[name], starts[name + 1]):
            key = keys[word] = mix(key, stems[word])
    return keys


@kernel
def _find(
    word_starts: Ints, stems: Ints, slots: Ints, keys: Keys, tags: Sparse
) -> tuple[Ints, Ints, Ints, Ints]:
    starts, room = np.zeros(len(word_starts), np.int64), len(stems)
    while True:  # twice at most: the first round finds how much room is needed
        found = np.empty(room, np.uint32)
        firsts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
        size = 0
        for document in range(len(word_starts) - 1):
            for first in range(word_starts[document], word_starts[document + 1]):
                key = np.uint64(0)
                for last in range(first, word_starts[document + 1]):
                    key = mix(key, stems[last])
                    beginning = slots[slot_of(slots, keys, key)]
                    if beginning < 0:
                        break
                    for i in range(tags.starts[beginning], tags.starts[beginning + 1]):
                        if size < room:
                            found[size], firsts[size], ends[size] = tags.columns[i], first, last + 1
                        size += 1
            starts[document + 1] = size
        if size <= room:
            return starts, found[:size], firsts[:size], ends[:size]
        room = size
