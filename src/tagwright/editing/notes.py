"""Working out the edits that apply tags to notes or undo that, and confirming added tags."""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tagwright.corpus import Corpus
from tagwright.editing.advice import Advice
from tagwright.editing.plan import Edit, Plan, locked_records
from tagwright.editing.retagging import patch_between, retag, revert
from tagwright.formats.applied import Change, unconfirmed
from tagwright.formats.front_matter import item_tag
from tagwright.vocabulary import fold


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
    for record, files in locked_records(changed):
        for file in files.values():
            history = record.settle(file.real, file.words, file.note.tags)
            count += len(unconfirmed(history).intersection(map(fold, file.note.tags)))
            for change in history:
                change.confirmed = True
        record.save()
    return count, plan
