"""Showing the unsaved changes, saving or discarding them, and undoing a save."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, cast

from msgspec import Struct

from tagwright.editing.choices import Choice
from tagwright.formats.io.sources import as_unicode
from tagwright.formats.vocabularies.decisions import from_merges
from tagwright.vocabulary import Vocabulary
from tagwright.workbench.collection import TaggedDocuments, Tagging
from tagwright.workbench.conflicts import ConflictError, GoneError
from tagwright.workbench.curator import Curator
from tagwright.workbench.destinations import Destination, DocumentDiff, Draft, Lists, Outcome
from tagwright.workbench.rejections import Rejections

_SHOWN = 200  # differences and remarks


class Changes(Struct):
    """Give `version` to `save` or `discard`, which act on exactly this or on nothing."""

    version: int
    place: str
    documents: int
    differences: list[DocumentDiff]  # the first of them
    decisions: dict[str, int]  # by the file that they go into
    remarks: list[str]


class Saved(Struct):
    place: str
    documents: int
    remarks: list[str]


@dataclass
class _Preview:
    version: int
    state: tuple[int, ...]
    draft: Draft


@dataclass
class _Save:
    undo: Callable[[], Outcome]
    place: str
    saved: list[Tagging]  # before it
    decided: dict[int, Tagging]  # what it was asked to write


class Ledger:
    """Each document's tags in the source, as last saved, and as decided.

    The first two differ only where a copy is written, since that leaves the source as it was.
    """

    def __init__(self, curator: Curator, documents: TaggedDocuments, to: Destination) -> None:
        self.curator, self.catalog, self.documents = curator, curator.catalog, documents
        self.destination = to
        self.source, self.saved = list(documents.taggings), list(documents.taggings)
        self.touched: set[int] = set()
        self.unsaved: set[int] = set()
        self.saves: list[_Save] = []
        self.decisions = 0
        self._preview: _Preview | None = None
        by_id = self.catalog.tags.vocabulary.by_id
        self._uses_ids = bool(by_id) and any(tag in by_id for own in to.corpus.tags for tag in own)
        self.rejections = Rejections(to.beside("rejected.json"), to.corpus)
        for row in self.rejections.saved:
            documents.put(row, self._as_saved(row))
            self.touched.add(row)

    def put(self, taggings: Mapping[int, Tagging]) -> None:
        changed = set[int]()
        for row, tagging in taggings.items():
            saved = self.saved[row]
            if tagging.has_tags_of(saved, self.catalog):
                # With its variants as they were, in case their merge is undone.
                tagging = saved._replace(rejected=tagging.rejected)
                self.unsaved.discard(row)
            else:
                self.unsaved.add(row)
            if tagging.rejected != self.documents.taggings[row].rejected:
                self.rejections.put(row, [self.catalog.names[tag] for tag in tagging.rejected])
            changed |= self.documents.put(row, tagging)
        self.touched.update(taggings)
        self.decisions += 1
        self.catalog.recount(changed)

    def count_unsaved(self) -> int:
        """Documents and decisions."""
        decisions = sum(len(sheet.unsaved) for sheet in self.catalog.sheets)
        return len(self.unsaved.union(self.rejections.unsaved)) + decisions

    def versions(self) -> dict[int, tuple[Tagging, Tagging, Tagging]]:
        """Each touched document's tags as decided, as last saved, and in the source."""
        found = {}
        for row in self.touched:
            saved = self.saved[row]
            if names := self.rejections.saved.get(row):
                saved = saved._replace(rejected=tuple(map(self.catalog.number, names)))
            found[row] = self.documents.taggings[row], saved, self.source[row]
        return found

    def preview(self) -> Changes:
        with self.curator.current() as catalog:
            state, sheets = self._state(), catalog.sheets
            choices = {row: self._choice(row) for row in sorted(self.touched)}
            choices = {row: one for row, one in choices.items() if any(one) or row in self.unsaved}
            merges = from_merges(cast(Any, sheets.by_kind["merges"].rows.values()))
            decisions = {as_unicode(str(s.path)): len(s.unsaved) for s in sheets if s.unsaved}
            if rejected := len(self.rejections.unsaved):
                decisions[as_unicode(str(self.rejections.path))] = rejected
            dropped = [why for sheet in sheets for why in sheet.dropped]
        vocabulary = Vocabulary.join([catalog.tags.vocabulary, merges])
        draft = self.destination.draft(choices, vocabulary, self._final)  # which may take long
        version = self._preview.version + 1 if self._preview else 1
        self._preview = _Preview(version, state, draft)
        shown, remarks = draft.differences[:_SHOWN], _first(dropped + draft.remarks)
        return Changes(version, draft.place, len(draft.differences), shown, decisions, remarks)

    def save(self, version: int) -> Saved:
        with self.curator.current():
            preview = self._seen(version)
            for sheet in self.catalog.sheets:
                sheet.save()
                sheet.dropped = []
            self.rejections.save()
            before, taggings = list(self.saved), self.documents.taggings
            decided = {row: taggings[row] for row in self.unsaved}
            self.decisions += 1  # so that these changes are not written twice
            outcome = preview.draft.write()
            if outcome.written is None:
                self.saved = list(taggings)
                self.unsaved = set()
            else:
                self.put(self._take_in(outcome.written))
            if outcome.undo:
                self.saves.append(_Save(outcome.undo, preview.draft.place, before, decided))
            return Saved(preview.draft.place, outcome.changed, _first(outcome.remarks))

    def discard(self, version: int) -> None:
        with self.curator.current() as catalog:
            self._seen(version)
            for sheet in catalog.sheets:
                sheet.discard()
            self.put({row: self._as_saved(row) for row in self.touched})
            self.rejections.unsaved = {}

    def undo(self) -> Saved:
        """The files go back, and the decisions that were saved are unsaved again."""
        with self.curator.current():
            if not self.saves:
                raise GoneError("Nothing has been saved that could be undone.")
            last, taggings = self.saves[-1], self.documents.taggings
            outcome = last.undo()
            self.saves.pop()
            later = {row: taggings[row] for row in self.unsaved}
            if outcome.written is None:
                self.saved = last.saved
                self.put({row: taggings[row] for row in self.touched})
            else:
                self.put(self._take_in(outcome.written) | last.decided | later)
            return Saved(last.place, outcome.changed, _first(outcome.remarks))

    def _seen(self, version: int) -> _Preview:
        preview = self._preview
        if not preview or (preview.version, preview.state) != (version, self._state()):
            raise ConflictError("There have been more changes. Look at them first.")
        return preview

    def _as_saved(self, row: int) -> Tagging:
        saved, names = self.saved[row], self.rejections.saved.get(row, ())
        rejected = set(map(self.catalog.number, sorted(names))).difference(saved.present)
        return saved._replace(rejected=tuple(sorted(rejected)))

    def _take_in(self, written: Mapping[int, Lists]) -> dict[int, Tagging]:
        found, tags = {}, self.catalog.tags
        for row, lists in written.items():
            own, marked = (
                tuple(self.catalog.number(part) for tag in names for part in tags.resolve(tag))
                for names in lists
            )
            self.source[row] = self.saved[row] = Tagging(own, marked)
            found[row] = Tagging(own, marked, self.documents.taggings[row].rejected)
        return found

    def _state(self) -> tuple[int, ...]:
        return self.decisions, self.catalog.revision

    def _choice(self, row: int) -> Choice:
        was = self.source[row].merged(self.catalog)
        now = self.documents.taggings[row].merged(self.catalog)
        return Choice(
            self._written(tag for tag in now.own if tag not in was.own),
            self._written(tag for tag in now.unconfirmed if tag not in was.present),
            self._written(tag for tag in was.present if tag not in now.present),
        )

    def _final(self, row: int) -> Lists:
        tagging = self.documents.taggings[row].merged(self.catalog)
        return self._written(tagging.own), self._written(tagging.unconfirmed)

    def _written(self, numbers: Iterable[int]) -> list[str]:
        """A concept is written as its label, unless that misleads or the collection uses ids."""
        catalog = self.catalog
        return [
            label
            if not self._uses_ids and catalog.find(label := catalog.label(n)) == n
            else catalog.names[n]
            for n in numbers
        ]


def _first(remarks: list[str]) -> list[str]:
    more = len(remarks) - _SHOWN
    return remarks[:_SHOWN] + [f"And {more:,} more."] * (more > 0)
