"""Keeping unsaved changes from one opening of a collection to the next.

They are kept among the user's application state, so the collection is untouched until it is saved.
Each workbench has a file of its own, which it holds locked. One that opens takes over the files
whose locks are free.
"""

import json
import os
import secrets
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import msgspec
import platformdirs
from filelock import FileLock, Timeout
from xxhash import xxh3_64_hexdigest

from tagwright.files import replacing
from tagwright.progress import log
from tagwright.taggers.examples import fingerprints
from tagwright.workbench.collection import Standing, Tagging
from tagwright.workbench.destinations import Notes
from tagwright.workbench.saving import Ledger
from tagwright.workbench.sheets import Decision, Kind

_LEAST_PAUSE = 0.25  # seconds between writes
_REST = 20  # times as long as the last write took, so that a large one does not slow the page


class _Edit(msgspec.Struct, array_like=True):
    """One document's tags that stand otherwise now."""

    id: str
    fingerprint: int
    standings: dict[str, Standing]


class _Unsaved(msgspec.Struct):
    edits: list[_Edit]
    decisions: list[Decision]
    proposals: dict[Kind, list[dict[str, Any]]]  # those that the decisions answer
    format: Literal[1] = 1


class Recovery:
    """Restores what was left unsaved, and writes down each change until it is closed."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        # The same for a table and for its copy, with either of which the work may go on.
        name = xxh3_64_hexdigest(os.fsencode(ledger.destination.beside("unsaved").resolve()))
        folder = platformdirs.user_state_path("tagwright") / "unsaved"
        self.path = folder / f"{name}-{secrets.token_hex(4)}.json"
        self._lock = _lock_of(self.path)
        self._fingerprints: list[int] = fingerprints(ledger.documents.corpus).tolist()
        self._unplaced: list[_Edit] = []  # of documents that were not read this time
        self._written: object = None
        self._has_failed = False
        for path in sorted(folder.glob(f"{name}-*.json")):
            self._take_over(path)
        if restored := ledger.count_unsaved():
            log.info(f"Unsaved changes restored: {restored:,}.")
        if self._unplaced:
            log.warning(
                f"Documents with unsaved changes that are gone or edited: {len(self._unplaced):,}, "
                f"such as {self._unplaced[0].id}. Their changes stay in {self.path}."
            )
        self._closed = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)
        self._writer.start()

    def close(self) -> None:
        self._closed.set()
        self._writer.join()
        self._write()
        _release(self._lock)
        if unsaved := self._ledger.count_unsaved():
            log.info(f"Unsaved changes kept for next time: {unsaved:,}.")

    def _take_over(self, path: Path) -> None:
        lock = _lock_of(path)
        try:
            lock.acquire()
        except Timeout:
            return  # its workbench is still open
        try:
            with suppress(FileNotFoundError):  # another was quicker
                # Not msgspec's JSON, which refuses the halves of characters that a tag may hold.
                self._restore(msgspec.convert(json.loads(path.read_bytes()), _Unsaved))
                self._write()
                path.unlink()
        except (ValueError, msgspec.ValidationError):
            log.warning(
                f"The unsaved changes in {path} are damaged or too new, so they stay there."
            )
        finally:
            _release(lock)

    def _restore(self, unsaved: _Unsaved) -> None:
        ledger = self._ledger
        for sheet in ledger.catalog.sheets:
            decisions = [one for one in unsaved.decisions if one.kind == sheet.kind]
            sheet.restore(decisions, unsaved.proposals.get(sheet.kind, []))
        with ledger.curator.current() as catalog:
            taggings: dict[int, Tagging] = {}
            for edit, row in zip(unsaved.edits, self._rows(unsaved.edits), strict=True):
                if row is None:
                    self._unplaced.append(edit)
                    continue
                tagging = taggings.get(row, ledger.documents.taggings[row])
                taggings[row] = tagging.with_standings(
                    {catalog.number(tag): standing for tag, standing in edit.standings.items()}
                )
            ledger.put(taggings)

    def _rows(self, edits: list[_Edit]) -> list[int | None]:
        """A document is known by its text, so it may move. A note is also known by its path."""
        ids, by_text = self._ledger.documents.corpus.ids, defaultdict[int, list[int]](list)
        for row, fingerprint in enumerate(self._fingerprints):
            by_text[fingerprint].append(row)
        exact = {pair: row for row, pair in enumerate(zip(ids, self._fingerprints, strict=True))}
        is_notes = isinstance(self._ledger.destination, Notes)  # a table's ids may be row numbers
        by_path = {id_: row for row, id_ in enumerate(ids) if is_notes}

        def row_of(edit: _Edit) -> int | None:
            same_text = by_text[edit.fingerprint]
            other = same_text[0] if len(same_text) == 1 else by_path.get(edit.id)
            return exact.get((edit.id, edit.fingerprint), other)

        return list(map(row_of, edits))

    def _keep_writing(self) -> None:
        pause = _LEAST_PAUSE
        while not self._closed.wait(pause):
            start = time.monotonic()
            try:
                self._write()
            except OSError as error:
                if not self._has_failed:
                    log.error(f"Unsaved changes cannot be kept, so save before you stop: {error}")
                self._has_failed = True
            pause = max(_LEAST_PAUSE, _REST * (time.monotonic() - start))

    def _write(self) -> None:
        ledger, sheets = self._ledger, self._ledger.catalog.sheets
        with sheets.lock:
            decisions = [decision for sheet in sheets for decision in sheet.unsaved]
            state = ledger.decisions, decisions
            if state == self._written:
                return
            proposals = {sheet.kind: msgspec.to_builtins(sheet.answered()) for sheet in sheets}
            versions = ledger.versions() if ledger.count_unsaved() else {}
        edits = [self._edit(row, *taggings) for row, taggings in versions.items()]
        edits = self._unplaced + [edit for edit in edits if edit.standings]
        if edits or decisions:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self._lock.is_locked:
                self._lock.acquire()
            unsaved = msgspec.to_builtins(_Unsaved(edits, decisions, proposals))
            with replacing(self.path) as file:
                file.write(json.dumps(unsaved).encode())
        elif self._lock.is_locked:
            self.path.unlink(missing_ok=True)
        self._written = state

    def _edit(self, row: int, now: Tagging, *earlier: Tagging) -> _Edit:
        names = self._ledger.catalog.names
        standings = {
            names[tag]: now.standing(tag)
            for tag in chain(*now, *chain(*earlier))
            if any(version.standing(tag) != now.standing(tag) for version in earlier)
        }
        return _Edit(self._ledger.documents.corpus.ids[row], self._fingerprints[row], standings)


def _lock_of(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)


def _release(lock: FileLock) -> None:
    if lock.is_locked:
        lock.release()
        with suppress(OSError):
            os.unlink(lock.lock_file)
