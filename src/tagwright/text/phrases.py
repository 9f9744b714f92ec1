"""Finding tags' names and synonyms in texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Ints, Keys, expect
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.sparse import Sparse
from tagwright.compute.table import KeyTable, mix, number_of
from tagwright.text.stems import Lexicon
from tagwright.text.words import Words, split_words

_QUALIFIER = re.compile(r"\s+[(<][^()<>]*[)>]$")
_PREFIX = re.compile(r"^.*(?:/|:\s*)(?=\S)")
_JOINTS = re.compile(r"[-_ ]")


class MentionSpans(NamedTuple):
    """Document d has `starts[d]:starts[d + 1]`, in order of place."""

    starts: Ints
    tags: Ints
    firsts: Ints  # word positions in the batch
    ends: Ints

    @classmethod
    def none(cls, n_documents: int) -> Self:
        places = np.empty(0, np.int64)
        return cls(np.zeros(n_documents + 1, np.int64), np.empty(0, np.uint32), places, places)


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
        beginnings, keys = KeyTable(), np.empty(len(words.keys), np.uint64)
        _hash_beginnings(words.starts, lexicon.find(words), keys)
        numbers = beginnings.add(keys)
        lengths, counts = np.diff(words.starts), list(map(len, forms))
        owners = np.repeat(np.arange(len(forms)), counts)[lengths > 0]
        whole = numbers[words.starts[1:][lengths > 0] - 1]
        tags = sparse.from_pairs(whole, owners, (len(beginnings), len(forms)))
        return cls(beginnings, tags, lengths[sparse.offsets(counts)[:-1]])

    def find(self, words: Words, stems: Ints) -> MentionSpans:
        starts, room = np.zeros(len(words.starts), np.int64), len(stems)
        trie = self.beginnings.slots, self.beginnings.keys, self.tags.starts, self.tags.columns
        while True:  # twice at most: the first round finds how much room is needed
            tags = np.empty(room, np.uint32)
            firsts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
            size = _find(words.starts, stems, *trie, starts, tags, firsts, ends)
            if size <= room:
                return MentionSpans(starts, tags[:size], firsts[:size], ends[:size])
            room = size

    def check(self, n_tags: int) -> None:
        self.tags.check(len(self.beginnings), n_tags)
        expect(self.lengths, np.int64, n_tags)


def main_names(wordings: Sequence[Sequence[str]]) -> list[str]:
    return [_QUALIFIER.sub("", names[0]) for names in wordings]


def _forms(name: str) -> list[str]:
    """`Bank (Möbel)` is also `Bank`, `area/docs` also `docs`, and `sour-dough` also `sourdough`."""
    bare = _QUALIFIER.sub("", name)
    return [bare, name, _PREFIX.sub("", bare), _JOINTS.sub("", bare)]


@lean_kernel
def _hash_beginnings(starts: Ints, stems: Ints, keys: Keys) -> None:
    for name in range(len(starts) - 1):
        key = np.uint64(0)
        for word in range(starts[name], starts[name + 1]):
            key = keys[word] = mix(key, stems[word])


@lean_kernel
def _find(
    word_starts: Ints,
    stems: Ints,
    slots: Ints,
    keys: Keys,
    tag_starts: Ints,
    tags: Ints,
    starts: Ints,
    found: Ints,
    firsts: Ints,
    ends: Ints,
) -> int:
    size = 0
    for document in range(len(word_starts) - 1):
        for first in range(word_starts[document], word_starts[document + 1]):
            key = np.uint64(0)
            for last in range(first, word_starts[document + 1]):
                key = mix(key, stems[last])
                beginning = number_of(slots, keys, key)
                if beginning < 0:
                    break
                for i in range(tag_starts[beginning], tag_starts[beginning + 1]):
                    if size < len(found):
                        found[size], firsts[size], ends[size] = tags[i], first, last + 1
                    size += 1
        starts[document + 1] = size
    return size
