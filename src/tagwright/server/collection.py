"""The routes of a collection's workbench, and its model among those in service."""

import time
from typing import Annotated

from fastapi import HTTPException
from msgspec import Meta, Struct, field

from tagwright.feedback.live import LiveModel
from tagwright.server.api import Name, Precision
from tagwright.server.review import Start
from tagwright.server.wire import Routes
from tagwright.taggers.base import Tagger
from tagwright.workbench import Selection, Workbench
from tagwright.workbench.bench import Status
from tagwright.workbench.collection import Standing
from tagwright.workbench.documents import Documents, DocumentView
from tagwright.workbench.saving import Changes, Saved

_PATH = "/api/collection"


class PageQuery(Struct, forbid_unknown_fields=True):
    selection: Selection = field(default_factory=Selection)
    start: Start = 0
    after: Start | None = None  # a row, in place of `start`


class RowQuery(Struct, forbid_unknown_fields=True):
    row: Start


class Verdict(RowQuery):
    """If `was` is given, and the tag stands otherwise by now, nothing changes."""

    tag: Name
    standing: Standing = "own"
    was: Standing | None = None


class Bulk(Struct, forbid_unknown_fields=True):
    precision: Precision
    selection: Selection = field(default_factory=Selection)


class Version(Struct, forbid_unknown_fields=True):
    version: Annotated[int, Meta(ge=1)]


class Nothing(Struct, forbid_unknown_fields=True):
    pass


class ModelOfCollection(LiveModel):
    """It has no file, and learns from the workbench alone."""

    def __init__(self, workbench: Workbench) -> None:
        self.name, self.store, self.problems = workbench.name, None, {}
        self._workbench, self._loaded = workbench, (0, 0, time.time_ns())

    @property
    def is_ready(self) -> bool:
        return self._workbench.tagger is not None

    @property
    def tagger(self) -> Tagger:  # type: ignore[override]
        if (tagger := self._workbench.tagger) is None:
            raise HTTPException(503, "The collection has no model yet.")
        return tagger


def add_collection(route: Routes, workbench: Workbench) -> None:
    @route("GET", _PATH)
    async def collection() -> Status:
        """Its size, what is unsaved, and the work in the background."""
        return workbench.status()

    @route("POST", f"{_PATH}/documents")
    def documents(body: PageQuery) -> Documents:
        """A page of documents with their tags and suggestions."""
        return workbench.documents(body.selection, body.start, body.after)

    @route("POST", f"{_PATH}/open")
    def open_document(body: RowQuery) -> DocumentView:
        """A document with its text. The model now learns the one that was open before."""
        return workbench.open(body.row)

    @route("POST", f"{_PATH}/set-tag")
    def set_tag(body: Verdict) -> DocumentView:
        """Accept, add or reject one tag of a document."""
        return workbench.set_tag(body.row, body.tag, body.standing, body.was)

    @route("POST", f"{_PATH}/accept-all")
    def accept_all(body: Bulk) -> Status:
        """Add, as unconfirmed, the tags that `apply` would at this precision."""
        workbench.accept_all(body.precision, body.selection)
        return workbench.status()

    @route("POST", f"{_PATH}/take-back-all")
    def take_back_all(body: Nothing) -> None:
        """Undo the latest accept-all."""
        workbench.take_back_all()

    @route("POST", f"{_PATH}/discover")
    def discover(body: Nothing) -> None:
        """Start looking for tags that the collection lacks."""
        workbench.discover()

    @route("POST", f"{_PATH}/preview")
    def preview(body: Nothing) -> Changes:
        """What saving would change."""
        return workbench.preview()

    @route("POST", f"{_PATH}/save")
    def save(body: Version) -> Saved:
        """Write the changes of that preview, unless there have been more since."""
        return workbench.save(body.version)

    @route("POST", f"{_PATH}/discard")
    def discard(body: Version) -> None:
        """Drop the changes of that preview for good, unless there have been more since."""
        workbench.discard(body.version)

    @route("POST", f"{_PATH}/undo-save")
    def undo_save(body: Nothing) -> Saved:
        """Restore the files. The decisions are then unsaved again."""
        return workbench.undo_save()
