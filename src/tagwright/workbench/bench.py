"""One collection, open for work."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Self, Unpack

import numpy as np
from msgspec import Struct

from tagwright.editing.advice import Advice
from tagwright.errors import InputError
from tagwright.files import PathLike
from tagwright.formats.documents.options import ReadOptions
from tagwright.formats.documents.summary import one_line
from tagwright.formats.io.sources import as_unicode
from tagwright.formats.reading import read_with_account
from tagwright.progress import log
from tagwright.taggers.arguments import Vocabularies, vocabulary_for
from tagwright.taggers.base import Tagger
from tagwright.taggers.tagset import TagSet
from tagwright.workbench import proposing
from tagwright.workbench.catalog import Catalog
from tagwright.workbench.collection import Standing, TaggedDocuments
from tagwright.workbench.conflicts import ConflictError, GoneError
from tagwright.workbench.curator import Completions, Curator
from tagwright.workbench.destinations import destination_of
from tagwright.workbench.documents import PAGE, Documents, DocumentView, DocumentViews
from tagwright.workbench.jobs import Job, Jobs
from tagwright.workbench.learning import CollectionModel
from tagwright.workbench.recovery import Recovery
from tagwright.workbench.saving import Changes, Ledger, Saved
from tagwright.workbench.selecting import Selection, Selector
from tagwright.workbench.sheets import Decision, Kind, Sheet, Sheets
from tagwright.workbench.text_index import TextIndex
from tagwright.workbench.usage import Example

_FILES: dict[Kind, str] = {"tags": "tags.csv", "merges": "merges.csv", "edges": "tree.tsv"}
_SCORED = 100  # completions beyond the text's best go by their counts


class Status(Struct):
    name: str
    documents: int
    untagged: int
    has_text: bool
    has_model: bool
    trainings: int
    unsaved: int  # documents and decisions
    can_undo: bool
    in_bulk: int  # tags that the latest `accept_all` added, and that can be taken back
    jobs: list[Job]


class Workbench:
    """The collection's files change only at `save`. Safe to call from several threads at once.

    Training, indexing and proposing go on in the background; `wait` waits for them.
    """

    def __init__(
        self,
        data: PathLike,
        tagger: Tagger | None = None,
        *,
        vocabulary: Vocabularies = (),
        merges: PathLike | None = None,
        tree: PathLike | None = None,
        keep_unsaved: bool = False,
        **options: Unpack[ReadOptions],
    ) -> None:
        """Without `merges` or `tree` to review, it proposes its own.

        With `keep_unsaved`, unsaved changes outlast it, and the next such workbench has them again.
        """
        path = Path(data).expanduser()
        corpus, readings = read_with_account(path, **options)
        log.info(one_line(len(corpus), readings))
        self.name = as_unicode(path.resolve().name)
        self.has_text = any(corpus.texts) or any(corpus.titles)
        destination = destination_of(path, corpus, readings, options)
        given = {"merges": merges, "edges": tree}
        self._own_kinds = [kind for kind in _FILES if not given.get(kind)]
        self.sheets = Sheets(
            *(
                Sheet(kind, Path(given.get(kind) or destination.beside(name)), is_draft=True)
                for kind, name in _FILES.items()
            )
        )
        known = vocabulary_for(corpus, vocabulary)
        if tagger and not vocabulary:
            known = tagger.record.tags.vocabulary
        marked = destination.unconfirmed()
        tags = TagSet.gather([*corpus.tags, *marked.values()], known, (), corpus)
        self._documents = documents = TaggedDocuments.of(corpus, marked, tags)
        self._index = TextIndex(corpus)
        self.curator = Curator(Catalog(tags, documents, self.sheets), self._mentions)
        self._views = DocumentViews(self.curator.catalog, documents)
        self._ledger = Ledger(self.curator, documents, destination)
        self._model = CollectionModel(self.curator, self._ledger, tagger)
        self._recovery = Recovery(self._ledger) if keep_unsaved else None
        self._in_bulk: dict[int, list[int]] = {}
        self._jobs = Jobs()
        self._selector = Selector(self._views, self._index, self._ledger, self._model, self._jobs)
        self._jobs.start("index", self._prepare)
        self._catch_up()
        self._jobs.start("proposals", self._propose)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def tagger(self) -> Tagger | None:
        return self._model.tagger

    def wait(self) -> None:
        self._jobs.wait()

    def close(self) -> None:
        self._jobs.close()
        if self._recovery:
            self._recovery.close()

    def status(self) -> Status:
        ledger, documents = self._ledger, self._documents
        return Status(
            self.name,
            len(documents.corpus),
            int(np.count_nonzero(~documents.is_tagged)),
            self.has_text,
            self.tagger is not None,
            self._model.trainings,
            ledger.count_unsaved(),
            bool(ledger.saves),
            sum(map(len, self._in_bulk.values())),
            list(self._jobs.by_name.values()),
        )

    def documents(
        self, selection: Selection | None = None, start: int = 0, after: int | None = None
    ) -> Documents:
        """A page with tags and suggestions, from the place `start`, or else after that row."""
        selection, selector = selection or Selection(), self._selector
        with self.curator.current():
            self._catch_up()
            if awaited := selector.awaited(selection):
                return Documents(0, start, [], awaits=awaited)
            rows, grows = selector.rows(selection), selector.grows(selection)
            if after is not None:
                start = selector.place_after(selection, rows, after)
                if grows and start == len(rows):
                    return Documents(0, start, [], awaits=selector.awaited(selection, True))
            if start >= len(rows):
                start = max(len(rows) - PAGE, 0)
            shown = self._shown(rows[start : start + PAGE].tolist())
            return Documents(len(rows), start, shown, grows or start + PAGE < len(rows))

    def open(self, row: int) -> DocumentView:
        """A document with its text. The model now learns the one that was open before."""
        with self.curator.current():
            if not 0 <= row < len(self._documents.corpus):
                raise GoneError(f"There is no document in row {row}.")
            self._model.in_hand = row
            self._catch_up()
            (view,) = self._shown([row])
            view.text = self._views.text(row)
            return view

    def set_tag(
        self, row: int, tag: str, standing: Standing = "own", was: Standing | None = None
    ) -> DocumentView:
        """Accept, add or reject a tag. With `was`, only if that is still how it stands."""
        with self.curator.current() as catalog:
            if not 0 <= row < len(self._documents.corpus):
                raise GoneError(f"There is no document in row {row}.")
            if not tag.strip():
                raise InputError("A tag cannot be empty.")
            alike, tagging = catalog.find_alike(tag), self._documents.taggings[row]
            for number in catalog.meanings([catalog.number(tag) if alike is None else alike]):
                if was not in (None, now := tagging.merged(catalog).standing(number)):
                    raise ConflictError(
                        f"Not changed, because {catalog.label(number)} is {now} now."
                    )
                tagging = tagging.with_standing(number, standing, catalog)
                self._views.dismiss(row, number)
            self._ledger.put({row: tagging})
            return self.open(row)

    def complete(self, prefix: str, row: int | None = None) -> Completions:
        """Tags to add to a document, the likeliest for its text first."""
        with self.curator.current():
            if row is None or not 0 <= row < len(self._documents.corpus):
                return self.curator.complete(prefix)
            document = self._views.with_own_tags([row])[0]
            found = self.tagger.suggest(document, top=_SCORED) if self.tagger else []
            scores = [(one.tag, one.score) for one in found]
            return self.curator.complete(prefix, scores, document.tags)

    def accept_all(self, precision: float, selection: Selection | None = None) -> int:
        """Add, as unconfirmed, the tags that `apply` would at this precision. Returns how many."""
        selection, tagger, taggings = (
            selection or Selection(),
            self.tagger,
            self._documents.taggings,
        )
        if tagger is None or self._selector.awaited(selection):
            raise InputError("The model is not ready yet.")
        with self.curator.current() as catalog:
            rows = self._selector.rows(selection).tolist()
        settled = [[catalog.names[tag] for tag in chain(*taggings[row])] for row in rows]
        found = Advice(tagger, precision=precision).additions(
            self._views.with_own_tags(rows), settled
        )
        with self.curator.current():
            self._in_bulk = {}
            for row, names in zip(rows, found, strict=True):
                standing = taggings[row].merged(catalog).standing  # as it is by now
                meant = catalog.meanings(map(catalog.number, names))
                if new := [tag for tag in meant if standing(tag) == "absent"]:
                    self._in_bulk[row] = new
            self._ledger.put(
                {
                    row: taggings[row]._replace(unconfirmed=(*taggings[row].unconfirmed, *new))
                    for row, new in self._in_bulk.items()
                }
            )
            return self.status().in_bulk

    def take_back_all(self) -> None:
        """Undo the latest `accept_all`, but for the tags that a person has judged since."""
        with self.curator.current():
            taggings, without = self._documents.taggings, {}
            for row, added in self._in_bulk.items():
                left = tuple(tag for tag in taggings[row].unconfirmed if tag not in added)
                without[row] = taggings[row]._replace(unconfirmed=left)
            self._ledger.put(without)
            self._in_bulk = {}

    def decide(self, decision: Decision) -> None:
        """Accept or reject a new tag, a merge or a parent, or put it back among those waiting."""
        self.sheets.decide(decision)

    def discover(self) -> None:
        """Look for tags that the collection lacks. They come to wait in the queue `tags`."""
        self._jobs.start("discovery", lambda: proposing.new_tags(self.curator, self._views))

    def preview(self) -> Changes:
        return self._ledger.preview()

    def save(self, version: int | None = None) -> Saved:
        """Write the changes of the preview with this version, or else all that there are."""
        with self.curator.current():  # or a job's proposals could outdate its own preview
            saved = self._ledger.save(self.preview().version if version is None else version)
        self._in_bulk = {}
        return saved

    def discard(self, version: int | None = None) -> None:
        """Drop for good the changes that `save` would write."""
        with self.curator.current():
            self._ledger.discard(self.preview().version if version is None else version)
        self._in_bulk, self._model.in_hand = {}, None
        self._catch_up()

    def undo_save(self) -> Saved:
        return self._ledger.undo()

    def _shown(self, rows: Sequence[int]) -> list[DocumentView]:
        views = self._views.views(rows, self.tagger)
        for view in views:
            view.is_changed = view.row in self._ledger.unsaved
        return views

    def _mentions(self, tag: str, top: int) -> list[Example]:
        rows = self._index.naming(tag, top).tolist() if self._index.is_built else []
        return [Example(row, self._documents.title(row)) for row in rows]

    def _catch_up(self) -> None:
        if self.has_text and self._model.is_behind():
            self._jobs.start("model", self._model.update)

    def _prepare(self) -> None:
        self.curator.prepare()
        self._index.build()

    def _propose(self) -> None:
        if self._documents.is_tagged.any():
            if "merges" in self._own_kinds:
                proposing.merges(self.curator, self._documents.corpus)
            if "edges" in self._own_kinds:
                proposing.edges(self.curator, self._documents.corpus)
