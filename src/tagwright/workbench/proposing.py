"""Filling a collection's queues, as `discover`, `clean` and `hierarchy` fill their files."""

from typing import Any

from msgspec.structs import replace

from tagwright.cleaning import clean
from tagwright.corpus import Corpus
from tagwright.discovery import discover
from tagwright.formats.vocabularies.decisions import from_merges
from tagwright.hierarchy.grow import grow_hierarchy
from tagwright.workbench.curator import Curator
from tagwright.workbench.documents import DocumentViews
from tagwright.workbench.sheets import Kind


def new_tags(curator: Curator, views: DocumentViews) -> None:
    corpus = views.with_own_tags(range(len(views.documents.corpus)))
    _offer(curator, "tags", discover(corpus, vocabulary=curator.catalog.tags.vocabulary))


def merges(curator: Curator, corpus: Corpus) -> None:
    """Even the sure ones wait, since saving would rewrite documents that nobody had looked at."""
    rows = [row for row in clean(corpus) if row.status != "noise"]
    _offer(curator, "merges", [replace(row, status="review") for row in rows])


def edges(curator: Curator, corpus: Corpus) -> None:
    with curator.current() as catalog:
        merged, decided = (_decided(curator, kind) for kind in ("merges", "edges"))
    knowledge = [catalog.tags.vocabulary, from_merges(merged)]
    curator.tree = grow_hierarchy(corpus, knowledge=knowledge, decisions=decided)
    _offer(curator, "edges", [edge for edge in curator.tree.edges if edge.status == "new"])


def _decided(curator: Curator, kind: Kind) -> list[Any]:
    return [row for row in curator.sheets.by_kind[kind].rows.values() if row.decided]


def _offer(curator: Curator, kind: Kind, rows: list[Any]) -> None:
    with curator.current():
        curator.sheets.by_kind[kind].propose(rows)
    curator.prepare()
