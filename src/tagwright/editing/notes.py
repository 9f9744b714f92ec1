"""Applying tags to notes: planning the edits, writing them, and undoing or confirming them."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from tagwright.corpus import Corpus
from tagwright.editing.advice import Advice
from tagwright.editing.note_files import NoteFile, find_notes
from tagwright.editing.retagging import patch_between, retag, revert
from tagwright.errors import InputError
from tagwright.files import remove_abandoned
from tagwright.formats.applied import RECORD, Change, Record, unconfirmed
from tagwright.formats.front_matter import item_tag
from tagwright.progress import track
from tagwright.vocabulary import fold


class Edit(NamedTuple):
    file: NoteFile
    source: str
    data: bytes
    change: Change  # the one to make, or to take back


@dataclass
class Plan:
    """Edits to notes, and the reasons why others were left alone."""

    undoing: bool = False
    edits: list[Edit] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    stuck: list[tuple[Path, str]] = field(default_factory=list)  # variants that stay as hashtags
    folders: set[Path] = field(default_factory=set)  # where an earlier run may have written
    unsaved: list[OSError] = field(default_factory=list)  # of records, after their notes' edits

    def read(self, paths: Iterable[Path], encoding: str | None) -> list[NoteFile]:
        files = []
        for path, within in track("Reading", find_notes(paths)):
            with self.skipping(path):
                files.append(NoteFile.read(path, within, encoding))
        self.folders |= {file.real.parent for file in files}
        self.folders |= {(home / RECORD).parent for home in {file.home for file in files}}
        return files

    @contextmanager
    def skipping(self, path: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.skipped.append((path, str(error)))
        except OSError as error:
            self.skipped.append((path, f"{error.strerror}."))

    def write(self) -> None:
        """Make the edits, and keep in `edits` those that were made."""
        for folder in self.folders:
            remove_abandoned(folder)
        planned, self.edits = self.edits, []
        for record, files in _records(edit.file for edit in planned):
            self._write(record, [edit for edit in planned if edit.file.real in files])

    def _write(self, record: Record, edits: list[Edit]) -> None:
        """The record is saved first, so that wherever this stops, it knows of every change."""
        steps = []
        for edit in edits:
            history = record.settle(edit.file.real, edit.file.words, edit.file.note.tags)
            if not self.undoing:
                edit.change.note = record.name(edit.file.real)
                history.append(edit.change)
            elif not history or history[-1].run != edit.change.run or history[-1].confirmed:
                continue  # another command came first
            history[-1].pending = True
            steps.append((edit, history))
        record.save()
        try:
            for edit, history in track("Writing", steps, len(steps)):
                is_written = False
                with self.skipping(edit.file.path):
                    if edit.data != edit.file.data:
                        edit.file.replace(edit.data)
                        self.edits.append(edit)
                    is_written = True
                history[-1].pending = False
                if is_written == self.undoing:
                    history.pop()
        finally:
            try:
                record.save()
            except OSError as error:  # the first save serves, and the user must hear of the edits
                self.unsaved.append(error)


def plan_notes(paths: Iterable[Path], advice: Advice, encoding: str | None = None) -> Plan:
    """Work out the edits without making any."""
    plan, run = Plan(), time.time_ns() // 1000
    files = plan.read(paths, encoding)
    # A tag that was added once and is gone was removed by a person, so it is not added again.
    settled = [[*f.note.tags, *(tag for old in f.history() for tag in old.added)] for f in files]
    corpus = replace(Corpus.of(file.document for file in files), tags=[*settled])

    def rewrite(tag: str) -> list[str]:
        tags = advice.rewrite(tag)
        return [tag] if tags == (tag,) else list(filter(None, map(item_tag, tags))) or [tag]

    for file, own, sure in zip(files, settled, advice.additions(corpus), strict=True):
        added = advice.lacking(list(filter(None, map(item_tag, sure))), own)
        with plan.skipping(file.path):
            note, origins, stuck = retag(file.note, rewrite, rewrite, added)
            plan.stuck += [(file.path, tag) for tag in dict.fromkeys(stuck)]
            if note.source != file.note.source:
                renamed = sorted(set(file.note.tags) - set(note.tags))
                patch = patch_between(file.note, note)
                change = Change(run, "", file.words, added, renamed, origins, patch)
                plan.edits.append(Edit(file, note.source, file.encode(note.source), change))
    return plan


def plan_undo(paths: Iterable[Path], encoding: str | None = None) -> Plan:
    """Work out how to take back the latest run that changed any of these notes."""
    plan = Plan(undoing=True)
    files = plan.read(paths, encoding)
    lasts = [(file, last) for file in files for last in file.history()[-1:] if not last.confirmed]
    latest = max((last.run for _, last in lasts), default=None)
    for file, last in lasts:
        if last.run == latest:
            with plan.skipping(file.path):
                source = revert(file.note, last).source
                plan.edits.append(Edit(file, source, file.encode(source), last))
    return plan


def confirm(paths: Iterable[Path], encoding: str | None = None) -> tuple[int, Plan]:
    """Make the added tags that are still in these notes count as a person's. Returns how many."""
    plan, count = Plan(), 0
    changed = (file for file in plan.read(paths, encoding) if file.history())
    for record, files in _records(changed):
        for file in files.values():
            history = record.settle(file.real, file.words, file.note.tags)
            count += len(unconfirmed(history).intersection(map(fold, file.note.tags)))
            for change in history:
                change.confirmed = True
        record.save()
    return count, plan


def _records(files: Iterable[NoteFile]) -> Iterator[tuple[Record, dict[Path, NoteFile]]]:
    """Each record in turn with its notes, locked against other commands."""
    by_home: dict[Path, dict[Path, NoteFile]] = defaultdict(dict)
    for file in files:
        by_home[file.home][file.real] = file
    for home, own in by_home.items():
        (home / RECORD).parent.mkdir(exist_ok=True)
        with FileLock((home / RECORD).with_name("lock")):
            yield Record(home), own
