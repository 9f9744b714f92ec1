"""Deciding on proposed tags, merges and edges, in the tables that the commands read."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct, convert
from msgspec.structs import replace

from tagwright.errors import InputError
from tagwright.feedback.live import Stamp, stamp_of
from tagwright.files import locked
from tagwright.formats.vocabularies.decisions import (
    Edge,
    Merge,
    Row,
    keep_decisions,
    list_parts,
    read_rows,
    write_rows,
)
from tagwright.formats.vocabularies.tag_table import TagRow, read_tags, with_decisions
from tagwright.text.tag_names import fold, unaccented
from tagwright.workbench import conflicts
from tagwright.workbench.conflicts import GoneError, Pair, State, pair_of, state_of

Kind = Literal["tags", "merges", "edges"]
Rows = dict[int, Row]  # by a number that a row keeps when it is decided
_ROW_TYPES: dict[Kind, Any] = {"tags": TagRow, "merges": Merge, "edges": Edge}
_STATUSES: dict[Kind, dict[bool | None, str]] = {
    "tags": {True: "accepted", False: TagRow.REFUSAL, None: "proposed"},
    "merges": {True: "merge", False: Merge.REFUSAL, None: "review"},
    "edges": {True: "accepted", False: Edge.REFUSAL, None: "new"},
}


class Decision(Struct, forbid_unknown_fields=True):
    """A null `accept` puts the proposal back among those waiting.

    `was` and `parts` say what the caller saw. If the table says otherwise by now, nothing changes.
    `turn` accepts it the other way round. `instead` accepts it with another name, target or parent,
    or with the several tags that a list splits into.
    """

    kind: Kind
    tag: str
    target: str
    accept: bool | None
    was: State | None = None
    parts: tuple[str, ...] = ()
    turn: bool = False
    instead: tuple[str, ...] = ()


class _Step(NamedTuple):
    before: Rows
    after: Rows


class Sheet:
    """One table, which follows its file, because commands and people change that too.

    A draft keeps decisions in memory until `save`. Any other sheet writes each one at once.
    """

    def __init__(self, kind: Kind, path: Path, is_draft: bool = False) -> None:
        self.kind, self.path, self.is_draft = kind, path, is_draft
        self.rows: Rows = {}
        self.waiting: set[int] = set()
        self.recent: dict[int, None] = {}  # rows that were decided here, oldest first
        self.changes: list[Row] = []  # every row that came or went, for those who follow the sheet
        self.loads = 0
        self.unsaved: list[Decision] = []
        self.dropped: list[str] = []  # why unsaved decisions gave way to the file's
        self._proposals: list[Any] | None = None
        self._restored: list[Any] = []  # earlier proposals, which restored decisions answer
        self._stamp: Stamp = None
        self._by_tag: dict[str, set[int]] = defaultdict(set)
        self._amendments: dict[int, _Step] = {}
        self._numbers = count()
        self._load()

    def refresh(self) -> None:
        if stamp_of(self.path) != self._stamp:
            self._load()

    def propose(self, rows: Iterable[Row]) -> None:
        """Put these in place of the file's proposals, keeping any that a draft decision needs."""
        needed = {(one.tag, part) for one in self.unsaved for part in (one.target, *one.parts)}
        earlier = (row for row in self._undecided if pair_of(row) in needed)
        self._proposals = list({pair_of(row): row for row in (*earlier, *rows)}.values())
        self._load()

    def answered(self) -> list[Row]:
        """The proposals that `restore` needs with the unsaved decisions."""
        tags = {decision.tag for decision in self.unsaved}
        return [row for row in self._undecided if row.pair[0] in tags]

    def restore(self, decisions: Sequence[Decision], proposals: list[dict[str, Any]]) -> None:
        """Decide again, though these proposals may not have been made yet, or not again."""
        self._restored += [convert(row, _ROW_TYPES[self.kind]) for row in proposals]
        self.unsaved += decisions
        self._load()

    def about(self, tags: Iterable[str]) -> Rows:
        """The rows that name any of these tags, under any spelling."""
        found = set[int]().union(*(self._by_tag.get(_loose(tag), ()) for tag in tags if tag))
        return {number: self.rows[number] for number in sorted(found)}

    def connected(self, tags: Iterable[str]) -> list[Row]:
        """Those rows, and the rows about every tag that a chain of accepted ones leads to."""
        found: Rows = {}
        while new := {n: row for n, row in self.about(tags).items() if n not in found}:
            found |= new
            tags = [tag for r in new.values() if state_of(r) == "accepted" for tag in pair_of(r)]
        return [found[number] for number in sorted(found)]

    def group(self, pair: Pair, parts: Sequence[str] = ()) -> tuple[Rows, bool]:
        """The rows of one proposal, and whether it splits a list.

        A list's parts go together, but for any that were decided apart.
        """
        own = {n: row for n, row in self.about(pair[:1]).items() if pair_of(row)[0] == pair[0]}
        in_list, pairs = list_parts(own.values()), {pair}
        if pair in in_list and parts:
            pairs |= {(pair[0], part) for part in parts}
        elif pair in in_list:
            status = next(row.status for row in own.values() if row.pair == pair)
            pairs = {r.pair for r in own.values() if r.pair in in_list and r.status == status}
        if not pairs <= set(map(pair_of, own.values())):
            raise GoneError(f"{self.path.name} no longer has this proposal for {pair[0]}.")
        return {n: row for n, row in own.items() if pair_of(row) in pairs}, pair in in_list

    def decide(self, decision: Decision) -> None:
        with nullcontext() if self.is_draft else locked(self.path):
            self.refresh()
            self._decide(decision)
            if self.is_draft:
                self.unsaved.append(decision)
            else:
                self._write()

    def save(self) -> None:
        if self.unsaved:
            self.path.parent.mkdir(exist_ok=True)
            with locked(self.path):
                self.refresh()
                self._write()
                self.unsaved, self._restored = [], []

    def discard(self) -> None:
        self.unsaved, self.dropped = [], []
        self._load()

    def _write(self) -> None:
        self._stamp = (0, 0, 0)  # so that a failure leaves nothing in memory that the file lacks
        write_rows(_ROW_TYPES[self.kind], self.path, [self.rows[n] for n in sorted(self.rows)])
        self._stamp = stamp_of(self.path)

    def _load(self) -> None:
        stamp, is_tags = stamp_of(self.path), self.kind == "tags"
        rows: list[Any] = (
            read_tags(self.path) if is_tags else read_rows(_ROW_TYPES[self.kind], self.path)
        )
        decided = [row for row in rows if row.decided]
        join = with_decisions if is_tags else keep_decisions
        if self._proposals is not None:
            rows = join(self._proposals, decided)
        if self._restored:
            present = set(map(pair_of, rows))
            restored = {pair_of(row): row for row in join(self._restored, decided)}
            rows += [row for pair, row in restored.items() if pair not in present]
        self._undecided = [row for row in rows if not row.decided]
        self._change(_Step(dict(self.rows), dict(zip(self._numbers, rows, strict=False))))
        self.recent, self._amendments, self._stamp = {}, {}, stamp
        self.loads += 1
        for decision in list(self.unsaved):
            try:
                self._decide(decision)
            except InputError as error:
                self.unsaved.remove(decision)
                self.dropped.append(str(error))

    def _decide(self, decision: Decision) -> None:
        accept = decision.accept
        before, is_list = self.group((decision.tag, decision.target), decision.parts)
        status = "split" if is_list and accept else _STATUSES[self.kind][accept]
        for row in before.values():
            if conflicts.would_overwrite(row, status, accept, decision.was):
                raise conflicts.refusal(row, self.path.name)
        amendment = self._amendments.get(next(iter(before)))
        if amendment and accept is None:
            step = _Step(amendment.after, amendment.before)
        elif accept and (decision.turn or decision.instead):
            step = self._amended(before, decision)
        else:
            decided = {n: replace(row, status=status, decided=True) for n, row in before.items()}
            step = _Step(before, decided)
        self._check(step)
        self._change(step)
        for number in (*step.before, *step.after):
            self.recent.pop(number, None)
            for sibling in self._amendments.pop(number, _Step({}, {})).after:
                self._amendments.pop(sibling, None)
        self.recent |= dict.fromkeys(step.after)
        if accept and (decision.turn or decision.instead):
            self._amendments |= dict.fromkeys(step.after, step)

    def _amended(self, before: Rows, decision: Decision) -> _Step:
        """The person's own rows in place of a proposal."""
        tag, names = decision.tag, list(dict.fromkeys(map(str.strip, decision.instead)))
        pairs = [(decision.target, tag)] if decision.turn else [(tag, name) for name in names]
        is_split = len(pairs) > 1
        if not all(map(all, pairs)) or any(first == second for first, second in pairs):
            raise InputError(f"Name a tag other than {tag}.")
        if is_split and self.kind != "merges":
            raise InputError("Name one tag.")
        if self.kind == "tags":
            pairs = [(name, "") for _, name in pairs]
        # Without a refusal, the old name or parent would come back from a model or a later run.
        after: Rows = {
            number: replace(row, status=row.REFUSAL, decided=True)
            for number, row in before.items()
            if self.kind != "merges" and pair_of(row) not in pairs
        }
        status = "split" if is_split else _STATUSES[self.kind][True]
        for pair in pairs:
            row = _ROW_TYPES[self.kind](*pair, status=status, reason="your choice", decided=True)
            after[next(self._numbers)] = row
        repeated = {
            number: row
            for number, row in self.about(first for first, _ in pairs).items()
            if pair_of(row) in pairs and state_of(row) == "waiting"
        }
        return _Step(before | repeated, after)

    def _check(self, step: _Step) -> None:
        ours = list(step.after.values())
        near = self.about(tag for row in ours for tag in pair_of(row))
        others = [row for number, row in near.items() if number not in step.before]
        if opponent := conflicts.opponent(ours, others):
            raise conflicts.refusal(opponent, self.path.name)
        for row in ours:
            is_edge = isinstance(row, Edge) and state_of(row) == "accepted"
            if is_edge and _loose(row.pair[0]) in self._above(row.pair[1], step.before):
                below, above = row.pair[::-1]
                raise conflicts.ConflictError(f"Not saved, because {below} is under {above}.")

    def _above(self, tag: str, without: Rows) -> set[str]:
        line = [_loose(tag)]
        for key in line:  # it grows as it is walked
            for number in self._by_tag.get(key, set()) - without.keys():
                row = self.rows[number]
                if state_of(row) == "accepted" and _loose(row.pair[0]) == key:
                    line += {_loose(row.pair[1])}.difference(line)
        return set(line[1:])

    def _change(self, step: _Step) -> None:
        for number, row in step.before.items():
            del self.rows[number]
            self.waiting.discard(number)
            for tag in pair_of(row):
                self._by_tag[_loose(tag)].discard(number)
        for number, row in step.after.items():
            self.rows[number] = row
            if state_of(row) == "waiting" and (self.kind == "tags" or all(row.pair)):
                self.waiting.add(number)
            for tag in pair_of(row):
                self._by_tag[_loose(tag)].add(number)
        self.changes += set(step.before.values()) ^ set(step.after.values())


class Sheets:
    """The tables in use. Hold `lock` to read or change them, or anything that follows them."""

    def __init__(self, *sheets: Sheet) -> None:
        self.by_kind = {sheet.kind: sheet for sheet in sheets}
        self.lock = threading.RLock()

    def __iter__(self) -> Iterator[Sheet]:
        return iter(self.by_kind.values())

    def decide(self, decision: Decision) -> None:
        with self.lock:
            self.by_kind[decision.kind].decide(decision)


def _loose(tag: str) -> str:
    """The same for all spellings that can be one tag, and for a few that cannot."""
    return unaccented(fold(tag))
