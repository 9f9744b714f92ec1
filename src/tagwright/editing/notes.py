"""Working out the edits that apply tags to notes or undo that, and confirming added tags."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Unpack

from tagwright.corpus import Corpus
from tagwright.editing.advice import Advice
from tagwright.editing.filing import filed_under
from tagwright.editing.new_listings import Style, styles_of, usual_style
from tagwright.editing.note_files import NoteFile
from tagwright.editing.plan import Edit, Plan, locked_records, owned_histories, settle
from tagwright.editing.retagging import patch_between, retag, revert
from tagwright.editing.spelling import SpellingHabits
from tagwright.formats.documents.options import ReadOptions
from tagwright.formats.folders import NOTE_SUFFIXES
from tagwright.formats.notes.applied import (
    RECORD,
    Change,
    Origin,
    find_record,
    read_record,
    unconfirmed,
)
from tagwright.formats.notes.front_matter import item_tag
from tagwright.formats.notes.markdown import Note, parse_note
from tagwright.formats.notes.programs import Conventions, with_keys
from tagwright.formats.notes.recognition import AS_RELEASED, presumed_changes, reached
from tagwright.text.tag_names import fold

_NEIGHBOURS = 200  # read beside a note that is named alone, for their style
_UNSURE = "it may not be the note that was changed under this name. Check its tags by hand."
_GONE = "it was changed, but has since been deleted, or both moved and edited."


def plan_notes(paths: Iterable[Path], advice: Advice, **options: Unpack[ReadOptions]) -> Plan:
    """Work out the edits without making any."""
    plan, run, paths = Plan(), time.time_ns() // 1000, list(paths)
    files = plan.read(paths, options)
    habits = Habits(files + _neighbours(paths, options), advice)
    # A tag that was added once and is gone was removed by a person, so it is not added again.
    settled = [[*f.note.tags, *(tag for old in f.history() for tag in old.added)] for f in files]
    filed = filed_under(files, paths, advice.knows, options)
    settled = [[*own, *folders] for own, folders in zip(settled, filed, strict=True)]
    corpus = Corpus.of(file.document for file in files)
    corpus = replace(corpus, tags=[file.persons_tags() for file in files])
    for file, own, sure in zip(files, settled, advice.additions(corpus, settled), strict=True):
        spell, added = file.note.conventions.spell, []
        for tag in filter(None, map(item_tag, sure if file.note.has_text else [])):
            if name := spell(habits.spelled(tag)):
                added.append(name)
            else:
                plan.unfit.append((file.path, tag))
        added = advice.lacking(added, own)
        rewrite = partial(_rewritten, advice=advice, conventions=file.note.conventions)
        with plan.skipping(file.path):
            usual = habits.style(file) if added else None
            note, origins, stuck = retag(file.note, rewrite, rewrite, added, usual)
            plan.stuck += [(file.path, tag) for tag in dict.fromkeys(stuck)]
            if note.source != file.note.source:
                plan.edits.append(edit_of(file, note, origins, run, habits))
    return plan


def edit_of(file: NoteFile, new: Note, origins: list[Origin], run: int, habits: "Habits") -> Edit:
    """The edit that gives a file this new note, with what it takes to undo that."""
    change = Change(
        run=run,
        note="",  # until it is known which record it goes in
        words=file.marks.words,
        added=[one.tag for one in origins if not one.was and not one.inline],
        renamed=sorted(set(file.note.tags) - set(new.tags)),
        origins=origins,
        patch=patch_between(file.note, new),
        sketch=file.marks.sketch(habits.sentences),
        keys=new.conventions.keys if new.conventions.is_named else (),
    )
    return Edit(file, new.source, file.encode(new.source), change)


def _rewritten(tag: str, advice: Advice, conventions: Conventions) -> list[str]:
    if (tags := advice.rewrite(tag)) == (tag,):
        return [tag]
    names = [conventions.spell(name) for name in map(item_tag, tags) if name]
    return list(filter(None, names)) if names and all(names) else [tag]


def _neighbours(paths: list[Path], options: ReadOptions) -> list[NoteFile]:
    named = {path for path in paths if not path.is_dir()}
    beside = [
        sorted(path for path in folder.iterdir() if path.suffix.lower() in NOTE_SUFFIXES)
        for folder in sorted({path.parent for path in named})
    ]
    others = [path for own in beside for path in own[-_NEIGHBOURS:] if path not in named]
    return Plan().read(filter(Path.is_file, others), options)


class Habits:
    """What the notes have in common."""

    def __init__(self, files: list[NoteFile], advice: Advice) -> None:
        self.advice = advice
        self.sentences = Counter(chain.from_iterable(file.marks.sentences for file in files))
        uses = Counter(tag for file in files for tag in file.note.tags)
        self.spelling = SpellingHabits(
            {tag: count for tag, count in uses.items() if self._stays(tag)}
        )
        self.styles: dict[Path | Conventions, list[Style]] = defaultdict(list)
        for file in files:
            for group in file.real.parent, file.note.conventions:
                self.styles[group] += styles_of(file.note)
        self._usual: dict[tuple[Path, str | None], Style | None] = {}

    def _stays(self, tag: str) -> bool:
        return self.advice.rewrite(tag) == (tag,)

    def spelled(self, tag: str) -> str:
        """As the folder would, unless that is a variant or, as for a concept's id, another tag."""
        name = self.spelling(tag)
        return name if self._stays(name) and not self.advice.lacking([name], [tag]) else tag

    def style(self, file: NoteFile) -> Style | None:
        """That of its own folder, or else of all the notes of its program."""
        folder, syntax = file.real.parent, file.note.front.syntax if file.note.front else None
        if (folder, syntax) not in self._usual:
            styles = self.styles[folder] or self.styles[file.note.conventions]
            self._usual[folder, syntax] = usual_style(styles, syntax)
        return self._usual[folder, syntax]


def plan_undo(paths: Iterable[Path], **options: Unpack[ReadOptions]) -> Plan:
    """Work out how to take back the latest run that changed any of these notes."""
    plan, paths = Plan(undoing=True), list(paths)
    files = {file.real: file for file in plan.read(paths, options, templates=True)}
    # A note that cannot be read matters only if it may have been changed.
    plan.skipped = [(path, why) for path, why in plan.skipped if _is_on_record(path)]
    named = {path.resolve() for path in paths}
    lasts: list[tuple[NoteFile, Change]] = []
    lost: list[tuple[Path, Path, Change]] = []  # changes whose note was not found
    for home in {file.home for file in files.values() if (file.home / RECORD).exists()}:
        record = read_record(str(home))
        owned = owned_histories(record, files.values())
        for path, history in owned.items():
            lasts += [(files[path], last) for last in reached(history, files[path].note.tags)[-1:]]
        found = set(map(id, owned.values()))
        others = [own[-1] for own in record.histories if id(own) not in found]
        for last in others:
            path, is_settled = (
                record.file(last.note),
                last.pending or last.confirmed or last.reported,
            )
            if not is_settled and (path in files or _is_gone(path, named)):
                lost.append((home, path, last))
    lasts = [(file, last) for file, last in lasts if not last.confirmed]
    latest = max([last.run for _, last in lasts] + [last.run for *_, last in lost], default=0)
    for file, last in sorted(lasts, key=lambda pair: pair[0].real):
        if last.run == latest:
            with plan.skipping(file.path):
                source = revert(_as_it_was_read(file.note, last), last)
                plan.edits.append(Edit(file, source, file.encode(source), last))
    for home, path, last in lost:
        if last.run == latest:
            plan.skipped.append((files[path].path, _UNSURE) if path in files else (path, _GONE))
            plan.lost.setdefault(home, set()).add((last.note, last.run))
    return plan


def _is_on_record(path: Path) -> bool:
    folder = find_record(str(real := path.resolve()))
    record = read_record(folder) if folder else None
    return bool(record and record.filed_under(real))


def _is_gone(path: Path, named: set[Path]) -> bool:
    return not path.exists() and not named.isdisjoint(path.parents)


def _as_it_was_read(note: Note, change: Change) -> Note:
    if change.sketch is None:
        return parse_note(note.source, AS_RELEASED)
    return parse_note(note.source, with_keys(note.conventions, change.keys))


def confirm(paths: Iterable[Path], **options: Unpack[ReadOptions]) -> tuple[int, Plan]:
    """Make the added tags that are still in these notes count as a person's. Returns how many."""
    plan, count = Plan(), 0
    changed = (file for file in plan.read(paths, options) if file.history())
    for record, files in locked_records(changed):
        for file in files.values():
            history = presumed_changes(record, file.marks)
            tags = _as_it_was_read(file.note, history[-1]).tags if history else []
            count += len(unconfirmed(history).intersection(map(fold, tags)))
            for change in history:
                change.confirmed = True
        for path, history in owned_histories(record, files.values()).items():
            settle(record, history, files[path])
        record.save()
    return count, plan
