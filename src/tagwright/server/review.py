"""Deciding on proposed merges and edges, in the files that the commands read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fastapi import HTTPException
from msgspec import Struct

from tagwright.files import locked
from tagwright.formats import read_vocabulary
from tagwright.formats.decisions import Edge, Kind, Merge, read_rows, set_status
from tagwright.server.wire import Routes
from tagwright.vocabulary import Vocabulary, fold


class Proposal(Struct):
    """`tag` is to be merged into `target`, or placed under it."""

    tag: str
    target: str
    score: float | None
    reason: str


class Waiting(Struct):
    """A list is null where the service was not given its file."""

    merges: list[Proposal] | None
    edges: list[Proposal] | None


class Decision(Struct, forbid_unknown_fields=True):
    """A null `accept` puts the proposal back among those waiting."""

    kind: Literal["merges", "edges"]
    tag: str
    target: str
    accept: bool | None


@dataclass(frozen=True)
class Files:
    """They are read on every request, because commands and people change them too."""

    merges: Path | None = None
    tree: Path | None = None

    def vocabulary(self) -> Vocabulary:
        paths = (self.merges, self.tree)
        return read_vocabulary(*(p for p in paths if p and p.exists() and p.stat().st_size))

    def waiting(self) -> Waiting:
        return Waiting(_waiting(Merge, self.merges, "review"), _waiting(Edge, self.tree, "new"))


def add_review(route: Routes, files: Files) -> None:
    @route("GET", "/api/review")
    def review() -> Waiting:
        """The merges that await review, and the new edges."""
        return files.waiting()

    @route("POST", "/api/review")
    def decide(body: Decision) -> None:
        """Accept or reject a row of the merges file or the tree file."""
        if body.kind == "merges":
            status = {True: "merge", False: Merge.REFUSAL, None: "review"}[body.accept]
            _decide(Merge, files.merges, (body.tag, body.target), status)
        else:
            status = {True: "accepted", False: Edge.REFUSAL, None: "new"}[body.accept]
            _decide(Edge, files.tree, (body.tag, body.target), status)


def _waiting(kind: type[Kind], path: Path | None, status: str) -> list[Proposal] | None:
    if path is None:
        return None
    rows = (row for row in read_rows(kind, path) if row.status == status and all(row.pair))
    return [Proposal(*row.pair, row.score, row.reason) for row in rows]


def _decide(kind: type[Kind], path: Path | None, pair: tuple[str, str], status: str) -> None:
    if path is None:
        raise HTTPException(403, "To allow this, serve with --merges FILE or --tree FILE")
    with locked(path):
        rows = read_rows(kind, path)
        if all(row.pair != pair for row in rows):
            raise HTTPException(404, f"{path.name} has no such row. Fetch the proposals again.")
        for row in rows:
            # Two merges of one variant would be read as a split into both tags.
            is_rival = row.pair != pair and fold(row.pair[0]) == fold(pair[0])
            if status == "merge" and is_rival and row.status in ("merge", "split"):
                raise HTTPException(409, f"{pair[0]} already becomes {row.pair[1]}.")
        set_status(kind, path, pair, status)
