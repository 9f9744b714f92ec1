"""What each format's reader hands on: runs of raw rows, and an account of what it understood."""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import repeat
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Self

from tagwright.errors import InputError
from tagwright.formats.options import ReadOptions

if TYPE_CHECKING:
    from tagwright.formats.delimited import Dialect
    from tagwright.formats.tag_cells import TagStyle

BATCH_ROWS = 8192
BATCH_CHARACTERS = 4_000_000
# Objects whose members count as columns of the record around them.
_WRAPPERS = ("metadata", "fields", "attributes", "_source", "node")

Place = Callable[[int], str]  # where a run's nth row is, such as "line 7"


class NoDocumentsError(InputError):
    """A file is readable but holds no documents. In a folder it is passed over."""


class VocabularyGivenError(NoDocumentsError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is a vocabulary, not documents. Pass it with --vocabulary.")


@dataclass
class Reading:
    """What was understood of one file, or of one folder of notes. Readers fill it in."""

    name: str
    options: ReadOptions
    format: str = ""
    names: list[str] = field(default_factory=list)  # of all columns
    columns: dict[str, list[str]] = field(default_factory=dict)  # those in use, by role
    tag_style: "TagStyle | None" = None
    hashtags: bool = False  # whether they are taken out of the texts
    markup: str | None = None
    dialect: "Dialect | None" = None
    is_log: bool = False
    joined_to: str | None = None  # the log that gave these texts their tags
    documents: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason, such as "empty rows"

    def error(self, place: str, problem: str) -> InputError:
        return InputError(f"{self.name}, {place}: {problem}")

    @property
    def has_text(self) -> bool:
        return "text" in self.columns or "title" in self.columns


@dataclass(frozen=True)
class Rows:
    """A run of rows. A column is built only when it is asked for."""

    names: list[str]
    size: int
    column: Callable[[str], list[Any]]
    place: Place
    records: list[dict[str, Any]] | None = None  # where the format has them

    @classmethod
    def of_cells(cls, names: list[str], rows: Sequence[Sequence[Any]], place: Place) -> Self:
        return cls(
            names, len(rows), lambda name: list(map(itemgetter(names.index(name)), rows)), place
        )

    @classmethod
    def of_records(cls, records: list[dict[str, Any]], place: Place) -> Self:
        def column(name: str) -> list[Any]:
            outer, _, inner = name.partition(".")
            if name in keys or not inner:
                return list(map(dict.get, records, repeat(name)))
            return [cell.get(inner) if isinstance(cell, dict) else None for cell in column(outer)]

        keys = set[str]().union(*records)
        names = [*records[0], *sorted(keys.difference(records[0]), key=str)]
        for outer in keys.intersection(_WRAPPERS):
            inner = set[str]().union(*(cell for cell in column(outer) if isinstance(cell, dict)))
            names += [f"{outer}.{name}" for name in sorted(inner)]
        return cls(names, len(records), column, place, records)


Runs = Generator[Rows, None, None]


def counting(unit: str, first: int) -> Place:
    return lambda row: f"{unit} {first + row:,}"


def as_text(cell: Any, keys: Sequence[str] = ("name", "rendered", "text", "value")) -> str:
    """A cell as a person would have typed it. An object is its first member among `keys`."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float | Decimal) and cell != cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():  # spreadsheets hold 123 as 123.0
        return str(int(cell))
    if isinstance(cell, Mapping):
        return next((text for key in keys if (text := as_text(cell.get(key), keys))), "")
    if isinstance(cell, list | tuple):
        return "\n".join(as_text(part, keys) for part in cell)
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, dt.date):
        return cell.isoformat()
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def as_texts(cells: list[Any], *keys: Sequence[str]) -> list[str]:
    kinds = set(map(type, cells))
    if kinds <= {str}:
        return cells
    if kinds == {int}:
        return list(map(str, cells))
    return [cell if type(cell) is str else as_text(cell, *keys) for cell in cells]


def sample(cells: list[Any], size: int = 200) -> list[Any]:
    """Up to about `size` of the cells that hold something, spread over all of them."""
    filled = list(filter(None, cells))
    return filled[:: len(filled) // size + 1]
