"""What each author has used before, fading with a power of its age (Kowald et al. 2014)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints, Keys
from tagwright.compute.kernel import kernel
from tagwright.compute.sparse import Sparse
from tagwright.compute.table import KeyTable
from tagwright.errors import InputError
from tagwright.taggers.examples import hash_text
from tagwright.taggers.fast.evidence import Evidence, slot_among

_REMEMBERED = 300  # an author's latest documents; bounds the cost of a prolific one
_DAY = 86_400.0


class Habits(NamedTuple):
    """The tags that the author of each document has used up to its date."""

    shares: Sparse  # the softmax of base-level activation
    rates: Floats  # beside `shares.values`: the share of the author's documents with the tag
    ages: Floats  # likewise: seconds since its last use
    sizes: Ints  # by document: how many documents its author had written


@dataclass(eq=False)
class Histories:
    authors: KeyTable  # of hashed user ids
    starts: Ints  # author a wrote the documents `starts[a]:starts[a + 1]`, oldest first
    times: Floats
    tags: Sparse

    @classmethod
    def of(cls, users: Sequence[str | None], times: Floats, truth: Sparse) -> Self:
        signed = np.flatnonzero([user is not None for user in users])
        authors = KeyTable()
        numbers = authors.add(_hashed(users)[signed])
        order = signed[np.lexsort((times[signed], numbers))]
        starts = sparse.offsets(np.bincount(numbers, minlength=len(authors)))
        return cls(authors, starts, times[order], truth.take(order))

    def adding(self, users: Sequence[str | None], times: Floats, truth: Sparse) -> "Histories":
        signed = np.flatnonzero([user is not None for user in users])
        if not len(signed):
            return self
        keys = _hashed(users)[signed]
        authors = self.authors.including(keys)
        numbers, starts = (
            authors.find(keys),
            sparse.padded(self.starts, len(authors) + 1, self.starts[-1]),
        )
        by_author = np.lexsort((times[signed], numbers))
        new, numbers = signed[by_author], numbers[by_author]
        places = [
            starts[author]
            + self.times[starts[author] : starts[author + 1]].searchsorted(time, "right")
            for author, time in zip(numbers, times[new], strict=True)
        ]
        order = np.insert(np.arange(len(self.times)), places, len(self.times) + new)
        starts = starts + sparse.offsets(np.bincount(numbers, minlength=len(authors)))
        all_times, all_tags = np.concatenate([self.times, times]), sparse.stack([self.tags, truth])
        return Histories(authors, starts, all_times[order], all_tags.take(order))

    def without(self, users: Sequence[str]) -> "Histories":
        numbers = self.authors.find(_hashed(users))
        if numbers.min(initial=0) < 0:
            raise InputError(
                f"The model has no history of the user {users[int(numbers.argmin())]!r}."
            )
        kept, written = ~np.isin(np.arange(len(self.authors)), numbers), np.diff(self.starts)
        rows = np.flatnonzero(np.repeat(kept, written))
        authors = KeyTable(self.authors.keys[kept])
        return Histories(
            authors, sparse.offsets(written[kept]), self.times[rows], self.tags.take(rows)
        )

    def recall(self, users: Sequence[str | None], now: Floats, n_tags: int) -> Habits:
        authors = self.authors.find(_hashed(users))
        starts, tags, shares, *rest = _recall(
            authors, now, self.starts, self.times, self.tags, n_tags
        )
        return Habits(Sparse(starts, tags, shares), *rest)


def _hashed(users: Sequence[str | None]) -> Keys:
    return np.array([0 if user is None else hash_text(user) for user in users], np.uint64)


@kernel
def _recall(
    authors: Ints, now: Floats, written: Ints, times: Floats, used: Sparse, n_tags: int
) -> tuple[Ints, Ints, Floats, Floats, Floats, Ints]:
    ends, sizes, room = np.zeros(len(now), np.int64), np.zeros(len(now), np.int64), 0
    for document, author in enumerate(authors):
        if author >= 0:
            end = written[author + 1]
            while end > written[author] and times[end - 1] > now[document]:
                end -= 1
            ends[document], sizes[document] = end, min(end - written[author], _REMEMBERED)
            room += min(used.starts[end] - used.starts[end - sizes[document]], n_tags)
    starts, tags = np.zeros(len(now) + 1, np.int64), np.empty(room, np.uint32)
    shares, rates = np.zeros(room, np.float32), np.zeros(room, np.float32)
    ages, entry_of = np.empty(room, np.float32), np.full(n_tags if room else 0, -1, np.int32)
    size = 0
    for document in range(len(now)):
        total = 0.0
        for earlier in range(ends[document] - sizes[document], ends[document]):
            age = now[document] - times[earlier]
            strength = 1 / math.sqrt(age + 1)
            for tag in used.columns[used.starts[earlier] : used.starts[earlier + 1]]:
                if entry_of[tag] < starts[document]:
                    entry_of[tag], tags[size] = size, tag
                    size += 1
                shares[entry_of[tag]] += strength
                rates[entry_of[tag]] += 1 / (sizes[document] + 1)
                ages[entry_of[tag]] = age
                total += strength
        for entry in range(starts[document], size):
            shares[entry] /= total
        starts[document + 1] = size
    return starts, tags[:size], shares[:size], rates[:size], ages[:size], sizes


@kernel
def add_history_evidence(habits: Habits, candidates: Ints, evidence: Evidence) -> None:
    starts, tags, shares = habits.shares
    for document in range(len(candidates)):
        size = math.log1p(habits.sizes[document])
        for slot in range(candidates.shape[1]):
            evidence[document, slot].history_size = size
        for i in range(starts[document], starts[document + 1]):
            slot = slot_among(candidates, document, tags[i])
            if slot >= 0:
                about = evidence[document, slot]
                about.history_share = math.sqrt(shares[i])
                about.history_rate = math.sqrt(habits.rates[i])
                about.history_recency = 1 / (1 + math.log1p(habits.ages[i] / _DAY) / 3)
