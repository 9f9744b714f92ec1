"""Telling an earlier output from a person's own file, by what it holds and never by its name.

What any release wrote must stay recognised: tests/earlier_outputs/ has one file of each kind.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tagwright.errors import InputError

_HEAD = 4096  # bytes
_MODEL = rb'(?s).{8}\{"__metadata__":\{"tagwright":(?![^}]*\\"model\\":\\"checkpoint\\")'
_PAGE = (
    rb"(?s)\s*<!doctype html>.*default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    rb'%s">\s*<title>[^<]*</title>\s*<style>\s*:root \{ color-scheme: light dark;[^}]* --faint:'
)
_TREES = {
    "page": _PAGE % b"; script-src 'unsafe-inline'",
    "SKOS": rb'(?s).{0,400}[<"]urn:tagwright:tags[>"]',  # the first subject
    "Graphviz": rb"digraph tags \{\s+rankdir=LR;\s+node \[shape=box, style=rounded\];",
}
# The long random id and the time of arrival are what other corpora lack.
_FEEDBACK = rb'\{"text":.*,"id":"\d{9,16}","user":.*,"date":"[-\d]{10}T[:\d]{8}\+00:00"\}\s*'


@dataclass(frozen=True)
class Kind:
    name: str  # completes "The file is not ..."
    recognises: Callable[[Path], bool]

    def is_foreign(self, path: Path) -> bool:
        """Whether a file is there that holds something else. An empty one has nothing to lose."""
        return path.is_file() and path.stat().st_size > 0 and not self.recognises(path)


def _starts_with(pattern: bytes, path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(pattern, file.read(_HEAD)))


def _has_columns(path: Path, *columns: str) -> bool:
    """As a table of decisions, which may have been given a title above its heading."""
    from tagwright.formats.vocabularies.table_layout import has_heading

    try:
        return has_heading(path, columns)
    except InputError:
        return False


def _is_tree(path: Path) -> bool:
    from tagwright.reports.tree_files import tree_format

    if (format_ := tree_format(path)) != "table":
        return _starts_with(_TREES[format_], path)
    return _has_columns(path, "narrower", "broader") and not _is_sheet(path)


def _is_sheet(path: Path) -> bool:
    from tagwright.formats.vocabularies.rating_sheets import is_sheet

    return is_sheet(path)


def _is_unrated_sheet(path: Path) -> bool:
    from tagwright.formats.vocabularies.rating_sheets import read_sheet

    try:
        return _is_sheet(path) and not any(row.rating for row in read_sheet(path))
    except InputError:
        return False


def _is_blank_worksheet(path: Path) -> bool:
    from tagwright.editing.worksheets import is_blank_worksheet

    return is_blank_worksheet(path)


def _is_feedback(path: Path) -> bool:
    with path.open("rb") as file:
        return all(re.fullmatch(_FEEDBACK, line) for line in file)


def _is_tagged_copy(path: Path) -> bool:
    from tagwright.editing.marc_records import is_tagged_copy
    from tagwright.formats.documents.unconfirmed import UNCONFIRMED_COLUMN
    from tagwright.formats.raw_table import load_table

    try:
        return is_tagged_copy(path) or any(UNCONFIRMED_COLUMN in r for r in load_table(path).rows)
    except InputError:
        return False


MODEL = Kind("a tagwright model", lambda path: _starts_with(_MODEL, path))
REPORT = Kind("a report of tagwright's", lambda path: _starts_with(_PAGE % b"", path))
MERGES = Kind("a table of merges", lambda path: _has_columns(path, "variant", "tag"))
TAGS = Kind("a table of tags", lambda path: _has_columns(path, "tag", "count", "status"))
TREE = Kind("a tree that tagwright wrote", _is_tree)
SHEET = Kind("a rating sheet that is still without ratings", _is_unrated_sheet)
WORKSHEET = Kind("a list from `next` that is still without tags", _is_blank_worksheet)
FEEDBACK = Kind("an export of feedback", _is_feedback)
TAGGED_COPY = Kind("a copy with tags that tagwright added", _is_tagged_copy)
