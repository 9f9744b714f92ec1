"""Finding tags' names inside compound words, as `Rechnung` is in `Stromrechnung`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagwright.compute.arrays import Ints, Keys, expect
from tagwright.compute.kernel import kernel, lean_kernel
from tagwright.compute.table import KeyTable, mix, number_of
from tagwright.text.characters import KIND_SHIFT, MARK, PLAIN_MASK, TRAITS
from tagwright.text.stems import Lexicon
from tagwright.text.words import Words, split_words

_COMPOUNDING = {"danish", "dutch", "finnish", "german", "hungarian", "norwegian", "swedish"}
_SHORTEST_PART, _SHORTEST_REST, _LONGEST_ENDING, _LONGEST_WORD = 5, 3, 4, 64
_BASE = np.uint64(0x100000001B3)


@dataclass(frozen=True, eq=False)
class Compounds:
    parts: KeyTable  # of the plain letters of each one-word name, and of its stem
    stems: Ints

    @classmethod
    def of(cls, names: Sequence[str], lexicon: Lexicon) -> Self | None:
        """None for a language that writes its compounds apart."""
        names = [name for name in names if name.isalpha()]
        if not names or _COMPOUNDING.isdisjoint(lexicon.languages):
            return None
        whole, cut = (split_words(own, [""] * len(own)) for own in (names, lexicon.stem(names)))
        if not len(whole.keys) == len(cut.keys) == len(names):  # some are in another script
            return cls.of([name for name in names if max(name) < "\u0250"], lexicon)
        keys = np.concatenate([_hashes(whole, TRAITS), _hashes(cut, TRAITS)])
        keys, firsts = np.unique(keys, return_index=True)
        return cls(KeyTable(keys), np.tile(lexicon.find(whole), 2)[firsts])

    def split(self, words: Words, stems: Ints) -> tuple[Words, Ints]:
        """After each compound, its last part and its first as further words, if they are names."""
        table = self.parts.slots, self.parts.keys, self.stems
        starts, heading_ends, firsts, ends, keys, stems = _split(words, stems, *table, TRAITS)
        return Words(
            words.codes, words.field_starts, starts, heading_ends, firsts, ends, keys
        ), stems

    def check(self) -> None:
        expect(self.stems, np.uint32, len(self.parts))


@lean_kernel
def is_part(words: Words, word: int) -> bool:
    """Whether `split` added this word."""
    return bool(word > 0 and words.firsts[word] < words.ends[word - 1])


@lean_kernel
def _letters(words: Words, word: int, traits: Ints, letters: Keys, places: Ints) -> int:
    size = 0
    for at in range(words.firsts[word], words.ends[word]):
        trait = traits[words.codes[at]]
        if trait >> KIND_SHIFT != MARK and size < _LONGEST_WORD:
            letters[size], places[size] = trait & PLAIN_MASK, at
            size += 1
    places[size] = words.ends[word]
    return size


@kernel
def _hashes(words: Words, traits: Ints) -> Keys:
    keys = np.empty(len(words.keys), np.uint64)
    letters, places = np.empty(_LONGEST_WORD, np.uint64), np.empty(_LONGEST_WORD + 1, np.int64)
    for word in range(len(keys)):
        hashed = np.uint64(0)
        for i in range(_letters(words, word, traits, letters, places) - 1, -1, -1):
            hashed = hashed * _BASE + letters[i]
        keys[word] = mix(hashed, 0)
    return keys


@lean_kernel
def _last_part(letters: Keys, size: int, slots: Ints, keys: Keys) -> tuple[int, int]:
    """The longest that only an ending follows, and its first letter."""
    part, first = -1, size
    for end in range(size, size - _LONGEST_ENDING - 1, -1):
        hashed = np.uint64(0)
        for i in range(end - 1, _SHORTEST_REST - 1, -1):
            hashed = hashed * _BASE + letters[i]
            if i < first and end - i >= max(_SHORTEST_PART, 2 * (size - end)):
                found = number_of(slots, keys, mix(hashed, 0))
                if found >= 0:
                    part, first = found, i
    return part, first


@lean_kernel
def _first_part(letters: Keys, size: int, slots: Ints, keys: Keys) -> tuple[int, int]:
    """The longest that more than an ending follows, and its length."""
    part, length, hashed, power = -1, 0, np.uint64(0), np.uint64(1)
    for i in range(size - _LONGEST_ENDING):
        hashed, power = hashed + power * letters[i], power * _BASE
        if i + 1 >= _SHORTEST_PART:
            found = number_of(slots, keys, mix(hashed, 0))
            if found >= 0:
                part, length = found, i + 1
    return part, length


@kernel
def _split(
    words: Words, stems: Ints, slots: Ints, part_keys: Keys, part_stems: Ints, traits: Ints
) -> tuple[Ints, Ints, Ints, Ints, Keys, Ints]:
    room = 3 * len(stems)
    starts, heading_ends = np.zeros_like(words.starts), np.empty_like(words.heading_ends)
    firsts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    keys, all_stems = np.empty(room, np.uint64), np.empty(room, np.uint32)
    letters, places = np.empty(_LONGEST_WORD, np.uint64), np.empty(_LONGEST_WORD + 1, np.int64)
    size = 0
    for document in range(len(heading_ends)):
        heading_ends[document] = size
        for word in range(words.starts[document], words.starts[document + 1]):
            firsts[size], ends[size] = words.firsts[word], words.ends[word]
            keys[size], all_stems[size] = words.keys[word], stems[word]
            size += 1
            if words.ends[word] - words.firsts[word] >= _SHORTEST_PART + _SHORTEST_REST:
                length = _letters(words, word, traits, letters, places)
                last, begins = _last_part(letters, length, slots, part_keys)
                first, stops = _first_part(letters, length, slots, part_keys)
                for part, start, end in (last, begins, length), (first, 0, stops):
                    if part >= 0 and part_stems[part] != stems[word]:
                        firsts[size], ends[size] = places[start], places[end]
                        keys[size], all_stems[size] = part_keys[part], part_stems[part]
                        size += 1
            if word < words.heading_ends[document]:
                heading_ends[document] = size
        starts[document + 1] = size
    return starts, heading_ends, firsts[:size], ends[:size], keys[:size], all_stems[:size]
