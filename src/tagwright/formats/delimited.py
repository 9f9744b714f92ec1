"""CSV and TSV, and finding the header of any grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any, TextIO

from tagwright.formats import limits
from tagwright.formats.columns import header_score
from tagwright.formats.lines import text_blocks
from tagwright.formats.options import ReadOptions
from tagwright.formats.rows import (
    Place,
    Reading,
    Rows,
    Runs,
    VocabularyGivenError,
    any_starts_with,
    as_text,
    run_sizes,
)
from tagwright.formats.spreadsheet import unguard

_DELIMITERS = ",\t;|"
TOP_ROWS = 50  # in which the header is looked for
_URIS = re.compile(r"(\s*(<[^<>\s]+>|https?://\S+))+\s*")


@dataclass(frozen=True)
class Dialect:
    """How a file of delimited text is written."""

    delimiter: str
    quoted: bool = True  # False where a quotation mark is a character like any other
    padded: bool = False  # a space follows each delimiter
    header: tuple[str, ...] | None = None  # as written; None where the file has none

    def reader(self, lines: Any, strict: bool = True) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict,
        )


def find_dialect(head: str, options: ReadOptions) -> tuple[Dialect, int]:
    """The likeliest dialect, and how many usual names its header holds."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))

    def fit(delimiter: str) -> tuple[int, float]:
        rows = list(islice(Dialect(delimiter).reader(io.StringIO(head), False), TOP_ROWS))
        widths = Counter(len(row) for row in rows if "".join(row).strip())
        at, score = _best_header(rows, options)
        even = max((count for width, count in widths.items() if width > 1), default=0)
        if score and len(rows[at]) == 1:  # a single column, unless tabs show that it is a title
            return 0, 0.99 * (delimiter == ",")
        # Prose holds commas, but seldom a tab.
        return score, even / max(widths.total(), 1) * (1.5 if delimiter == "\t" else 1)

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS}
    delimiter = max(fits, key=fits.__getitem__)
    first_line = head.lstrip().partition("\n")[0]
    padded = 0 < first_line.count(delimiter) == first_line.count(f"{delimiter} ")
    quoted = delimiter != "\t" or _tabs_are_quoted(head)
    return Dialect(delimiter, quoted, padded), fits[delimiter][0]


def _tabs_are_quoted(head: str) -> bool:
    """Spreadsheets quote TSV as they do CSV. Scripts, and Annif, write it bare."""
    try:
        cells = list(chain.from_iterable(Dialect("\t").reader(io.StringIO(head))))
    except csv.Error as error:
        return "end of data" in str(error) and '""' in head  # only the head was cut short
    # Whatever quotes cells also doubles the quotation marks inside them.
    return '""' in head or not any('"' in cell for cell in cells)


def _best_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[int, int]:
    """The position and score of the row that looks most like a header."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)
    scores = [header_score(row, options) for row in rows]
    # One usual name proves little: it may be a title above the table, or a tag inside it.
    top = next((n for n, count in enumerate(filled) if count and count >= usual[0][0]), 0)
    scores = [score * (score > 1 or n == top) for n, score in enumerate(scores)]
    if not any(scores):
        return top, 0
    best = top if scores[top] > 1 else scores.index(max(scores))
    return best, scores[best]


class Grid:
    """Names the columns of rows of cells, and drops the rows that are no records."""

    def __init__(self, top: Sequence[Sequence[Any]], reading: Reading) -> None:
        texts = [[as_text(cell) for cell in row] for row in top[:TOP_ROWS]]
        at, score = _best_header(texts, reading.options)
        body = [row for row in texts[at:] if "".join(row).strip()]
        self.reading, self.header = reading, None
        if body and (score or _is_header(body)):
            self.header, self.start, self.names = list(top[at]), at + 1, _distinct(texts[at])
        else:
            self.names = _guess_names(body, reading)
            # Annif's documents all have subjects. Elsewhere, a short first row is an untagged text.
            self.start = at if "subject_uris" in self.names else 0
            at = self.start
        reading.skipped["rows above the table"] += sum(any(row) for row in texts[:at])

    def rows(self, cells: list[list[Any]], place: Place) -> Runs:
        width = len(self.names)
        kept: Sequence[int] = range(len(cells))
        if set(map(len, cells)) != {width} or self.header in cells or _any_blank(cells):
            kept = [n for n, row in enumerate(cells) if self._is_record(row, n, place)]
            cells = [(cells[n] + [""] * width)[:width] for n in kept]
        if cells:
            yield Rows.of_cells(self.names, cells, lambda row: place(kept[row]))

    def _is_record(self, row: list[Any], number: int, place: Place) -> bool:
        if _is_blank(row) or row == self.header:
            self.reading.skipped["empty rows" if row != self.header else "repeated headers"] += 1
            return False
        if not _is_blank(row[len(self.names) :]):
            raise self.reading.error(
                place(number),
                f"the row has {len(row)} cells, but the table has {len(self.names)} columns. "
                "Put double quotes around a cell that holds the separator.",
            )
        return True


def _is_blank(row: list[Any]) -> bool:
    return not any(str(cell).strip() for cell in row)


def _any_blank(rows: list[list[Any]]) -> bool:
    return any(map(_is_blank, [row for row in rows if row[0] in {"", " "}]))


def _is_header(rows: list[list[str]]) -> bool:
    """Whether a first row with no usual name is a header all the same."""
    first, *others = rows
    if not all(re.fullmatch(r"([^\W\d][\w.-]{0,30} ?){0,3}", cell.strip()) for cell in first):
        return False
    return not any(a == b != "" for row in others for a, b in zip(first, row, strict=False))


def _guess_names(rows: list[list[str]], reading: Reading) -> list[str]:
    """Without a header, two columns are known by what they hold. More are numbered."""
    width = max((n for row in rows for n, cell in enumerate(row, 1) if cell.strip()), default=1)
    columns = [[row[n] for row in rows if n < len(row) and row[n].strip()] for n in range(width)]
    is_uris = [bool(cells) and all(map(_URIS.fullmatch, cells)) for cells in columns]
    numbers = [str(number) for number in range(1, width + 1)]
    if any(name.endswith("_column") for name in reading.options):
        return numbers
    concepts = {cell for cell in columns[0] if cell.count("<") == 1}
    if is_uris[0] and width in (2, 3) and len(concepts) > 0.9 * len(columns[0]):
        raise VocabularyGivenError(reading.name)
    if width > 1 and sum(is_uris) == 1 and (width == 2 or "<" in columns[is_uris.index(True)][0]):
        reading.format = "Annif TSV" if reading.format == "TSV" else reading.format
        numbers[is_uris.index(True)], numbers[is_uris.index(False)] = "subject_uris", "text"
    if width != 2 or "text" in numbers:
        return numbers
    for n in 1, 0:
        others = columns[1 - n]
        if all(cell.strip().isdigit() for cell in columns[n]) and _length(others) < 25:
            return ["tag", "count"] if n else ["count", "tag"]
    return ["text", "tags"] if _length(columns[0]) >= _length(columns[1]) else ["tags", "text"]


def _length(cells: list[str]) -> float:
    return sum(map(len, cells)) / max(len(cells), 1)


def _distinct(header: list[str]) -> list[str]:
    """Jira, for one, repeats `Labels` for each label."""
    names, seen = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = unguard(cell).strip(" \t\ufeff") or str(number)
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def read_delimited(file: TextIO, head: str, reading: Reading) -> Runs:
    dialect, _ = find_dialect(head, reading.options)
    reading.format = "TSV" if dialect.delimiter == "\t" else "CSV"
    top = list(islice(dialect.reader(io.StringIO(head), False), TOP_ROWS))
    grid = Grid(top, reading)
    quoted = dialect.quoted and (reading.format != "Annif TSV" or '"' in head)
    header = tuple(grid.header) if grid.header else None
    dialect = reading.dialect = replace(dialect, quoted=quoted, header=header)
    lines = chain.from_iterable(io.StringIO(block) for block, _ in text_blocks(file, reading))
    above = dialect.reader(lines, False)
    list(islice(above, grid.start))
    reader = dialect.reader(lines)
    for size in run_sizes(100 + _size(top) / max(len(top), 1)):
        cells: list[list[str]] = []
        place = partial(_line, cells, above.line_num + reader.line_num + 1)
        try:
            cells.extend(islice(reader, size))
        except csv.Error as error:
            raise reading.error(place(len(cells)), _explain(error)) from None
        if not cells:
            return
        for rows in grid.rows(cells, place):
            yield replace(rows, column=partial(_unguarded, rows))


def _size(rows: list[list[str]]) -> int:
    return sum(map(len, chain.from_iterable(rows)))


def _line(cells: list[list[str]], first: int, row: int) -> str:
    breaks = sum(cell.count("\n") for cell in chain.from_iterable(cells[:row]))
    return f"line {first + row + breaks:,}"


def _unguarded(rows: Rows, name: str) -> list[str]:
    cells = rows.column(name)
    return [unguard(cell) for cell in cells] if any_starts_with("'", cells) else cells


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return limits.TOO_LONG
    return (
        "a quoted cell does not end where it should. Close its quotation mark, and write any "
        'inside it twice ("").'
    )
