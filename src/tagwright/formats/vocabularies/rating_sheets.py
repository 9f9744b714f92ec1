"""The sheet on which a person rates edges."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tagwright.errors import InputError
from tagwright.files import PathLike, replacing
from tagwright.formats.documents.delimited import find_dialect
from tagwright.formats.io.sources import HEAD, Source, head_text, open_text, read_whole
from tagwright.formats.io.spreadsheet import guard, unguard

RATINGS = {"2": "subsumption", "1": "related", "0": "unrelated", "": "unsure"}
_KEY = "(2 = a kind, part or subtopic; 1 = related; 0 = neither; empty = unsure)"


class Rating(NamedTuple):
    narrower: str
    broader: str
    context: str
    rating: str = ""


def write_sheet(path: PathLike, rows: Iterable[Rating]) -> None:
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t" if Path(path).suffix.lower() == ".tsv" else ",")
    table.writerow([*Rating._fields[:-1], f"rating {_KEY}"])
    table.writerows(map(guard, row) for row in rows)
    with replacing(path) as file:
        file.write(text.getvalue().encode("utf-8-sig"))  # the mark tells Excel that it is UTF-8


def is_sheet(path: Path) -> bool:
    """By its first filled line, however a spreadsheet has saved it since."""
    try:
        with Source.of(path).open() as file:
            heading = head_text(file, None).lstrip(' \t\n,;"').partition("\n")[0]
    except InputError:
        return False
    return "rating (2 = " in heading.lower()


def read_sheet(path: PathLike) -> list[Rating]:
    with open_text(Path(path)) as file:
        text = read_whole(file, str(path))
        reader = find_dialect(text[:HEAD], {})[0].reader(io.StringIO(text))
        header = [cell.strip().lower().partition(" ")[0] for cell in next(reader, [])]
        if not {"narrower", "broader", "rating"} <= set(header):
            raise InputError(f"{path} lacks the columns narrower, broader and rating.")
        ratings = []
        for cells in filter(any, reader):
            row = dict(zip(header, (unguard(cell).strip() for cell in cells), strict=False))
            rating = Rating(*(row.get(column, "") for column in Rating._fields))
            if rating.rating not in RATINGS:
                raise InputError(
                    f"{path}, line {reader.line_num}: {rating.rating!r} is not a rating {_KEY}."
                )
            ratings.append(rating)
    return ratings
