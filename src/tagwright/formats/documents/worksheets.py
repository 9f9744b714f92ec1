"""The answers in a worksheet: the table of documents to tag by hand that `tagwright next` writes.

The model's guesses have a column of their own, and `tags` starts empty. So a row that nobody got to
is an untagged document, and no guess is ever taken for a person's tag.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tagwright.formats.documents.cells import as_text
from tagwright.formats.documents.columns import plain
from tagwright.formats.documents.rows import Rows
from tagwright.formats.documents.tag_cells import Tags, TagStyle
from tagwright.formats.io.cell_text import as_cell
from tagwright.text.tag_names import fold

WORKSHEET_STYLE = TagStyle("joined", "; ")
_ACCEPTED, _NO_TAG = "ok", "none"


class Answer(NamedTuple):
    tags: Tags
    refused: Tags | None = None  # the guesses, where the answer is that no tag is right


def is_worksheet_header(names: Iterable[str]) -> bool:
    return {"guesses", "tags", "text"} <= set(map(plain, names))


def read_answer(cell: Any, guessed: Any, knows: Callable[[str], bool]) -> Answer:
    """`knows` tells the tags in use, which settles where one tag ends and the next begins."""
    typed, guesses = (as_cell(as_text(one)) for one in (cell, guessed))
    if knows(typed) or typed.casefold() not in (_ACCEPTED, _NO_TAG):
        return Answer(_split(typed, knows))
    tags = _split(guesses, knows)
    return Answer(tags) if tags and typed.casefold() == _ACCEPTED else Answer((), tags)


def answered_tags(rows: Rows) -> list[Tags]:
    """Without the model, its guesses show which tags are in use."""
    names = {plain(name): name for name in rows.names}
    guesses = rows.column(names["guesses"])
    known = {fold(tag) for cell in guesses for tag in WORKSHEET_STYLE.split(cell)}
    pairs = zip(rows.column(names["tags"]), guesses, strict=True)
    return [read_answer(*pair, lambda tag: fold(tag) in known).tags for pair in pairs]


def _split(cell: str, knows: Callable[[str], bool]) -> Tags:
    """At the first of the separators that it has, and further unless that gives a known tag."""
    if not cell or knows(cell):
        return (cell,) * bool(cell)
    if cell.startswith("[") and cell.endswith("]"):
        return TagStyle("text list").split(cell)
    for separator in ";；\n|,，、":
        if separator in cell:
            parts = map(str.strip, cell.split(separator))
            return tuple(tag for part in parts for tag in _split(part, knows))
    words = tuple(cell.split())
    return words if all(map(knows, words)) else (cell,)
