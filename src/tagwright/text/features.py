"""TF-IDF features in blocks: stems, stem pairs, heading stems and heading character 4-grams."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute.arrays import Floats, Ints, Keys, expect, rounded
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.packed import MOST_COLUMNS
from tagwright.compute.primitives import float_scratch, prefetch
from tagwright.compute.rows import fill
from tagwright.compute.sparse import Sparse, padded
from tagwright.compute.table import KeyTable, mix
from tagwright.text.characters import KIND_SHIFT, MARK, PLAIN_MASK, SOLO, TRAITS
from tagwright.text.compounds import is_part
from tagwright.text.stems import ACRONYM_STEMS
from tagwright.text.tfidf import inverse_frequency, sublinear
from tagwright.text.words import Words

STEM, PAIR, HEADING, GRAM = range(4)
BLOCK_WEIGHTS = np.array([1.1, 0.65, 0.35, 0.6], np.float32)
BLOCK_MASK = 3  # a feature's block is the low bits of its key
_IDF_BITS, _HIGHEST_BIT = 5, np.uint64(1 << 63)
_NARROW_MASK = np.array(BLOCK_MASK, np.uint8)  # which NumPy need not convert at each use
_NAMES_ALONE = 200
_MOST_FEATURES = MOST_COLUMNS * 3 // 4  # which leaves room for what is learned later
_MOST_TALLIED = 10_000_000
_TEXTS_PER_STEM, _TEXTS_PER_OTHER = 750_000, 150_000  # for so many, one more must have a feature
_BOILERPLATE, _PRIOR_LACKING = 0.25, 2  # the share of texts, and so many more, that lack it
_SPACE = ord(" ")
_DAMPED = sublinear(np.arange(32, dtype=np.float32).clip(1))  # by count, to save the logarithm


class Occurrences(NamedTuple):
    """Every feature of a batch at every place. Document d has `starts[d]:starts[d + 1]`."""

    starts: Ints
    keys: Keys
    places: Ints  # the word that each belongs to; a pair covers the word before it too

    @property
    def blocks(self) -> Ints:
        return self.keys.astype(np.uint8) & _NARROW_MASK


def list_features(words: Words, stems: Ints, reach: int | None) -> Occurrences:
    """From each document's first `reach` words."""
    room = 4 * len(stems) + len(words.codes)  # enough even if it is all headings
    starts = np.zeros(len(words.starts), np.int64)
    keys, places = np.empty(room, np.uint64), np.empty(room, np.int64)
    size = _list(words, stems, reach or len(stems), TRAITS, starts, keys, places)
    return Occurrences(starts, keys[:size], places[:size])


@dataclass(eq=False)
class FeatureSpace:
    """The features that a model knows, commonest first, with their frozen IDF."""

    table: KeyTable
    idf: Floats
    unseen_idf: float
    block_weights: Floats

    @classmethod
    def fit(cls, batches: Iterable[Occurrences], names: Occurrences) -> tuple[Self, int]:
        """The features of a corpus, with all those of the tags' names, and how often any occur."""
        tally = _Tally()
        for batch in batches:
            tally.add(batch)
            tally.thin_out()
        n_texts, in_texts = tally.n_documents, tally.frequency.copy()
        tally.add(names)
        keys, in_all = tally.seen.keys, tally.frequency
        in_texts = padded(in_texts, len(keys))
        kept = np.flatnonzero(_are_useful(keys, in_texts, in_all, n_texts))
        idf, unseen_idf = _idf(in_texts[kept], n_texts, in_all[kept], tally.n_documents)
        order = _sorting(keys[kept], idf)[:_MOST_FEATURES]
        space = cls(KeyTable(keys[kept[order]]), idf[order], unseen_idf, BLOCK_WEIGHTS)
        return space, tally.n_occurrences

    def __len__(self) -> int:
        return len(self.idf)

    def including(self, keys: Keys) -> Self:
        """A space that also has these features, as rare ones. No known feature changes."""
        new = keys[self.table.find(keys) < 0]
        if not len(new):
            return self
        table = self.table.including(new)
        return replace(self, table=table, idf=padded(self.idf, len(table), self.unseen_idf))

    def as_if(self, in_texts: Ints, n_texts: int, in_names: Ints, n_names: int) -> Self:
        """What `fit` would have made of only some of the texts, with these document frequencies.

        Every feature keeps its number, but one that would be lacking can no longer be found.
        """
        keys, in_all = self.table.keys, in_texts + in_names
        lost = ~_are_useful(keys, in_texts, in_all, n_texts)
        table = KeyTable(keys ^ lost * _HIGHEST_BIT)
        return type(self)(table, *_idf(in_texts, n_texts, in_all, n_texts + n_names), BLOCK_WEIGHTS)

    def blocks(self, features: Ints) -> Ints:
        return self.table.keys[features].astype(np.uint8) & BLOCK_MASK

    def sorting(self) -> Ints | None:
        """The order that `fit` would give the features, unless they have it."""
        idf, keys = self.idf, self.table.keys
        rising = (idf[1:] > idf[:-1]) | ((idf[1:] == idf[:-1]) & (keys[1:] > keys[:-1]))
        return None if rising.all() else _sorting(keys, idf)

    def take(self, features: Ints) -> Self:
        return replace(self, table=KeyTable(self.table.keys[features]), idf=self.idf[features])

    def check(self) -> None:
        expect(self.idf, np.float32, len(self.table))
        expect(self.block_weights, np.float32, BLOCK_MASK + 1)

    def weigh(self, found: Occurrences, columns: Ints) -> Sparse:
        """`columns` is what the table finds for the keys."""
        starts, blocks = found.starts, found.blocks
        weights, room = (self.idf, self.unseen_idf, self.block_weights), len(columns)
        longest = int(np.diff(starts).max()) if len(starts) > 2 else room
        seen_at = np.zeros(max(4 << longest.bit_length(), 4096), np.uint32)
        scratch = seen_at, np.empty(room, np.uint8)
        rows = np.zeros(len(starts), np.int64)
        features, values = np.empty(room, np.uint32), np.empty(room, np.float32)
        size = _weigh(starts, columns, blocks, *weights, *scratch, rows, features, values)
        return Sparse(rows, features[:size], values[:size])


class _Tally:
    """How many documents have each feature."""

    def __init__(self) -> None:
        self.seen, self.n_documents, self._most = KeyTable(), 0, _MOST_TALLIED
        self.n_occurrences, self._counts = 0, np.zeros((0, 2), np.int32)

    @property
    def frequency(self) -> Ints:
        return self._counts[: len(self.seen), 0]

    def add(self, batch: Occurrences) -> None:
        numbers = self.seen.add(batch.keys)
        if len(self.seen) > len(self._counts):
            self._counts = padded(self._counts, 2 * len(self.seen))
        _count_documents(batch.starts, numbers, self.n_documents, self._counts)
        self.n_documents += len(batch.starts) - 1
        self.n_occurrences += len(numbers)

    def thin_out(self) -> None:
        """To bound the memory, forget the features that are too rare so far."""
        if len(self.seen) > self._most:
            keys, frequency = self.seen.keys, self.frequency
            kept = np.flatnonzero(_are_useful(keys, frequency, frequency, self.n_documents))
            self.seen, self._counts = KeyTable(keys[kept]), self._counts[kept]
            self._most = max(self._most, 2 * len(kept))


def _are_useful(keys: Keys, in_texts: Ints, in_all: Ints, n_texts: int) -> Ints:
    """A pair or a gram met once says little, and those are most of all features.

    The larger the corpus, the more often any feature is met by chance.
    """
    is_stem = keys.astype(np.uint8) & _NARROW_MASK == STEM
    least = np.where(is_stem, 1 + n_texts // _TEXTS_PER_STEM, 2 + n_texts // _TEXTS_PER_OTHER)
    return np.asarray((in_all >= least) | (in_all > in_texts))


def name_weight(n_texts: int, n_names: int) -> float:
    """What a name counts for beside a text. A large vocabulary must not drown a few documents."""
    return min(1.0, (n_texts + _NAMES_ALONE) / max(n_names, 1))


def _idf(in_texts: Ints, n_texts: int, in_all: Ints, n_all: int) -> tuple[Floats, float]:
    """That of each feature, and that of an unknown one."""
    weight = name_weight(n_texts, n_all - n_texts)
    documents = np.append(in_texts + weight * (in_all - in_texts), 1).clip(1)
    idf = 1 + inverse_frequency(documents, round(n_texts + weight * (n_all - n_texts)))
    # What nearly every text has is boilerplate, and says nothing about any.
    lacking = (n_texts - in_texts + _PRIOR_LACKING) / (n_texts + _PRIOR_LACKING)
    idf[:-1] *= (lacking / _BOILERPLATE).clip(0.02, 1)
    idf = rounded(idf, _IDF_BITS)
    return idf[:-1], idf[-1].item()


def _sorting(keys: Keys, idf: Floats) -> Ints:
    """Commonest first, and then by hash: in order of arrival, rare words would spell out texts."""
    order = keys.argsort()
    return order[idf[order].argsort(kind="stable")]


@lean_kernel
def _key(block: int, hashed: int) -> np.uint64:
    return (np.uint64(hashed) & ~np.uint64(BLOCK_MASK)) | np.uint64(block)


@lean_kernel
def _list(
    words: Words, stems: Ints, reach: int, traits: Ints, starts: Ints, keys: Keys, places: Ints
) -> int:
    size = 0
    for document in range(len(words.heading_ends)):
        first = words.starts[document]
        for word in range(first, min(words.starts[document + 1], first + reach)):
            hashed = mix(0, stems[word])
            keys[size], places[size] = _key(STEM, hashed), word
            size += 1
            if word > first:
                keys[size], places[size] = _key(PAIR, mix(hashed, stems[word - 1])), word
                size += 1
        window = np.uint64(_SPACE)  # the last four characters, 16 bits each
        for word in range(first, words.heading_ends[document]):
            keys[size], places[size] = _key(HEADING, mix(HEADING << 32, stems[word])), word
            size += 1
            if stems[word] < ACRONYM_STEMS or is_part(words, word):  # their letters would mislead
                continue
            solo = traits[words.codes[words.firsts[word]]] >> KIND_SHIFT == SOLO
            for at in range(words.firsts[word], words.ends[word] + (not solo)):
                trait = traits[words.codes[at]] if at < words.ends[word] else _SPACE
                if trait >> KIND_SHIFT != MARK:
                    window = window << np.uint64(16) ^ np.uint64(trait & PLAIN_MASK)
                    if window >> np.uint64(48):
                        keys[size], places[size] = _key(GRAM, mix(GRAM << 32, window)), word
                        size += 1
        starts[document + 1] = size
    return size


@lean_kernel
def _count_documents(starts: Ints, numbers: Ints, n_before: int, counts: Ints) -> None:
    """`counts` holds, for each feature, how many documents have it and the last of them, from 1."""
    for document in range(len(starts) - 1):
        for number in numbers[starts[document] : starts[document + 1]]:
            counts[number, 0] += counts[number, 1] != n_before + document + 1
            counts[number, 1] = n_before + document + 1


@lean_kernel
def _weigh(
    starts: Ints,
    found: Ints,
    blocks: Ints,
    idf: Floats,
    unseen_idf: float,
    block_weights: Floats,
    seen_at: Ints,  # by hash, 1 + where a feature went in the output
    block_of: Ints,
    row_starts: Ints,
    columns: Ints,
    values: Floats,
) -> int:
    """Sublinear TF-IDF, each block scaled to its weight.

    Unknown features count towards a block's length, so an unfamiliar text gets a short vector.
    """
    size, mask, one = np.uint64(0), np.uint64(len(seen_at) - 1), np.uint64(1)
    squares = float_scratch()[: BLOCK_MASK + 1]
    for document in range(len(starts) - 1):
        first, own = size, range(np.uint64(starts[document]), np.uint64(starts[document + 1]))
        fill(squares, np.float32(1e-12))
        n_known = first
        # Branches on whether a feature is known, or new to the document, would be mispredicted.
        for i in own:
            columns[n_known], block_of[n_known] = found[i], blocks[i]
            n_known += np.uint64(found[i] >= 0)
            squares[blocks[i]] += unseen_idf * unseen_idf * (found[i] < 0)
        for i in range(first, n_known):
            column, block = columns[i], block_of[i]
            prefetch(idf, column)
            slot = np.uint64(column) * np.uint64(2654435761) >> np.uint64(12) & mask
            while (seen_at[slot] > first) & (columns[max(seen_at[slot], one) - one] != column):
                slot = (slot + one) & mask
            is_new, values[size] = seen_at[slot] <= first, 0
            at = size if is_new else np.uint64(seen_at[slot]) - one
            columns[at], block_of[at], seen_at[slot] = column, block, at + one
            values[at] += 1
            size += np.uint64(is_new)
        for i in range(first, size):
            count = np.uint32(values[i])
            damped = _DAMPED[count] if count < len(_DAMPED) else np.float32(1 + math.log(count))
            values[i] = idf[columns[i]] * damped
            squares[block_of[i]] += values[i] * values[i]
        for block in range(len(squares)):
            squares[block] = block_weights[block] / math.sqrt(squares[block])
        for i in range(first, size):
            values[i] *= squares[block_of[i]]
        row_starts[document + 1] = size
    return int(size)
