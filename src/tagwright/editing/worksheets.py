"""Writing the worksheet of `next`, and taking it back for `learn`."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from tagwright.corpus import Document
from tagwright.errors import InputError
from tagwright.formats.documents.cells import as_text
from tagwright.formats.documents.columns import plain
from tagwright.formats.documents.detection import read_rows
from tagwright.formats.documents.rows import FileAccount
from tagwright.formats.documents.worksheets import WORKSHEET_STYLE, is_worksheet_header, read_answer
from tagwright.formats.io.cell_text import as_cell
from tagwright.formats.io.sources import Source
from tagwright.formats.io.spreadsheet import guard
from tagwright.formats.raw_table import load_table

_COLUMNS = ("id", "title", "guesses", "tags", "text", "user")


class WorksheetAnswers(NamedTuple):
    tagged: list[Document]
    tagless: list[Document]  # those that deserve no tag, each with the wrong guesses as its tags
    n_skipped: int


def worksheet_text(rows: Iterable[tuple[Document, Sequence[str]]]) -> str:
    """CSV of these documents, each with its guesses."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for one, guesses in rows:
        guessed = WORKSHEET_STYLE.separator.join(guesses)
        cells = one.id or "", one.title, guessed, "", one.text, one.user or ""
        writer.writerow([guard(as_cell(cell)) for cell in cells])
    return text.getvalue()


def is_worksheet(path: Path) -> bool:
    if not path.is_file():
        return False
    source = Source.of(path)
    try:
        with (
            source.open() as file,
            closing(read_rows(source, file, FileAccount(source.name, {}))) as runs,
        ):
            return is_worksheet_header(next(runs).names)
    except (InputError, StopIteration):
        return False


def is_blank_worksheet(path: Path) -> bool:
    """Whether it holds none of a person's work."""
    empty = worksheet_text([]).encode()
    if path.stat().st_size == len(empty) and path.read_bytes() == empty:
        return True
    try:
        return is_worksheet(path) and not any(_cell(row, "tags") for row in _rows(path, None))
    except InputError:
        return False


def read_answers(
    path: Path, knows: Callable[[str], bool], encoding: str | None = None
) -> WorksheetAnswers:
    """`knows` tells the model's tags."""
    rows, tagged, tagless = _rows(path, encoding), [], []
    for row in rows:
        tags, refused = read_answer(row.get("tags"), row.get("guesses"), knows)
        text, title, id_, user = (_cell(row, column) for column in ("text", "title", "id", "user"))
        if refused is not None:
            tagless.append(Document(text, title, refused, id_ or None, user))
        elif tags:
            tagged.append(Document(text, title, tags, id_ or None, user))
    return WorksheetAnswers(tagged, tagless, len(rows) - len(tagged) - len(tagless))


def _rows(path: Path, encoding: str | None) -> list[dict[str, Any]]:
    table = load_table(path, encoding=encoding) if encoding else load_table(path)
    return [{plain(name): cell for name, cell in row.items()} for row in table.rows]


def _cell(row: dict[str, Any], column: str) -> str:
    return as_cell(as_text(row.get(column)))
