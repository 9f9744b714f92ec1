"""Numbering 64-bit hashes."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tagwright.compute.arrays import Ints, Keys, expect
from tagwright.compute.kernel import lean_kernel, plain
from tagwright.compute.primitives import SCRATCH, index_scratch, prefetch


@lean_kernel
def mix(key: Any, value: Any) -> Any:
    """Hash one more value into a key. Saved models depend on this exact function."""
    mixed = (np.uint64(key) + np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(32))


@dataclass(eq=False)
class KeyTable:
    """Gives each key a number: its position in `keys`, which are distinct."""

    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))

    def __post_init__(self) -> None:
        expect(self.keys, np.uint64, self.keys.size)
        self._reserve(len(self.keys))

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Keys) -> Ints:
        """The number of each key, or -1."""
        numbers = np.empty(len(keys), np.int32)
        _find(self.slots, self.keys, keys, numbers)
        return numbers

    def add(self, keys: Keys) -> Ints:
        """The number of each key, giving the next free ones to new keys in order of arrival."""
        if len(self) + len(keys) > len(self._room):
            self._reserve(2 * len(self) + len(keys))
        numbers = np.empty(len(keys), np.int32)
        self.keys = self._room[: _add(self.slots, self._room, len(self), keys, numbers)]
        return numbers

    def including(self, keys: Keys) -> "KeyTable":
        """As `add`, but on a copy, which is quicker than building a table afresh."""
        table = copy.copy(self)
        table.slots, table._room = self.slots.copy(), self._room.copy()
        table.add(keys)
        return table

    def _reserve(self, n_keys: int) -> None:
        # At most a third full, so that most searches end at their first slot.
        self.slots = _slots(self.keys, 1 << (3 * n_keys).bit_length())
        self._room = np.empty(n_keys, np.uint64)
        self._room[: len(self)] = self.keys
        self.keys = self._room[: len(self)]


def _slots(keys: Keys, size: int) -> Ints:
    """The table of distinct keys, made by sorting so that opening a model needs no compiler."""
    slots, steps = np.full(size, -1, np.int32), np.arange(len(keys))
    homes = plain(_home)(slots, keys).view(np.int64)
    ordered = np.sort(homes << 32 | steps)
    # Each key goes to its home, or else just after the key before it.
    places, numbers = (
        np.maximum.accumulate((ordered >> 32) - steps) + steps,
        ordered.astype(np.int32),
    )
    inside = places.searchsorted(size)
    slots[places[:inside]] = numbers[:inside]
    if inside < len(keys):  # these go round to the start
        slots[np.flatnonzero(slots < 0)[: len(keys) - inside]] = numbers[inside:]
    return slots


@lean_kernel
def _home(slots: Ints, key: Any) -> Any:
    return (key >> np.uint64(8)) & np.uint64(len(slots) - 1)  # callers keep flags in the low bits


@lean_kernel
def _look_ahead(slots: Ints, keys: Keys, wanted: Keys, i: int) -> None:
    last = len(wanted) - 1
    prefetch(slots, _home(slots, wanted[min(i + 24, last)]))
    prefetch(keys, slots[_home(slots, wanted[min(i + 12, last)])])


@lean_kernel
def slot_of(slots: Ints, keys: Keys, key: Any) -> Any:
    """The slot that holds the key's number, or the empty one where it would go."""
    slot = _home(slots, key)
    while slots[slot] >= 0 and keys[np.uint32(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@lean_kernel
def number_of(slots: Ints, keys: Keys, key: Any) -> Any:
    """The key's number, or -1."""
    return slots[slot_of(slots, keys, key)]


@lean_kernel
def _find(slots: Ints, keys: Keys, wanted: Keys, numbers: Ints) -> None:
    """Most keys are settled by their first slot, which is tried with no branch to mispredict."""
    unsettled = index_scratch()
    for start in range(0, len(wanted), SCRATCH):
        run, found, size = wanted[start : start + SCRATCH], numbers[start:], np.uint64(0)
        for i in range(len(run)):
            found[i] = slots[_home(slots, run[i])]
        for i in range(len(run) if len(keys) else 0):
            unsettled[size] = i
            size += np.uint64((found[i] >= 0) & (keys[np.uint32(max(found[i], 0))] != run[i]))
        for i in unsettled[:size]:
            found[i] = number_of(slots, keys, run[i])


@lean_kernel
def _add(slots: Ints, keys: Keys, size: int, added: Keys, numbers: Ints) -> int:
    for i in range(len(added)):
        _look_ahead(slots, keys, added, i)
        slot = slot_of(slots, keys, added[i])
        if slots[slot] < 0:
            slots[slot] = size
            keys[size] = added[i]
            size += 1
        numbers[i] = slots[slot]
    return size
