"""What each format's reader hands on: runs of raw rows, and an account of what it understood."""

import csv
import gc
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise, repeat, starmap, takewhile
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Self

from tagwright.errors import InputError
from tagwright.formats.documents.options import ReadOptions
from tagwright.formats.documents.tag_cells import TagStyle

if TYPE_CHECKING:
    from tagwright.vocabulary import Heading

_FIRST_RUN, _LATER_RUNS = 4_000_000, 200_000  # characters
# Objects whose members count as columns of the record around them.
_WRAPPERS = ("metadata", "fields", "attributes", "_source", "node")

Place = Callable[[int], str]  # where a run's nth row is, such as "line 7"


class NoDocumentsError(InputError):
    """A file is readable but holds no documents. In a folder it is passed over."""


class VocabularyGivenError(NoDocumentsError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is a vocabulary, not documents. Pass it with --vocabulary.")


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


@dataclass
class FileAccount:
    """What was understood of one file, or of one folder of notes. Readers fill it in."""

    name: str
    options: ReadOptions
    format: str = ""
    names: list[str] = field(default_factory=list)  # of all columns
    columns: dict[str, list[str]] = field(default_factory=dict)  # those in use, by role
    tag_style: TagStyle | None = None
    hashtags: bool = False  # whether they are taken out of the texts
    ids_are_paths: bool = False  # each document is a file
    own_tags: Sequence[Sequence[str]] | None = None  # where folders are tags, those without them
    keywords_are_tags: bool = False  # those among the properties of PDF or Word files
    encoding: str | None = None  # of a file of text
    markup: str | None = None
    dialect: Dialect | None = None
    is_log: bool = False
    is_worksheet: bool = False  # from `tagwright next`, so its tags are answers to guesses
    joined_to: str | None = None  # the log that gave these texts their tags
    headings: dict["Heading", None] = field(default_factory=dict)  # MARC's subject fields
    skipped: Counter[str] = field(default_factory=Counter)  # by reason, such as "empty rows"

    def error(self, place: str, problem: str) -> InputError:
        return InputError(f"{self.name}, {place}: {problem}")

    @property
    def folders_are_tags(self) -> bool:
        return self.own_tags is not None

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
    records: Callable[[], list[dict[str, Any]]] | None = None  # where the format has them

    @classmethod
    def of_cells(cls, names: list[str], rows: Sequence[Sequence[Any]], place: Place) -> Self:
        return cls(
            names, len(rows), lambda name: list(map(itemgetter(names.index(name)), rows)), place
        )

    @classmethod
    def of_records(cls, records: list[dict[str, Any]], place: Place) -> Self:
        def cells(name: str) -> list[Any]:
            return list(map(dict.get, records, repeat(name)))

        # It must not call itself: the cycle would keep the records while the collector is paused.
        def column(name: str) -> list[Any]:
            outer, _, inner = name.partition(".")
            if name in keys or not inner:
                return cells(name)
            return [cell.get(inner) if isinstance(cell, dict) else None for cell in cells(outer)]

        keys = set[str]().union(*records)
        names = [*records[0], *sorted(keys.difference(records[0]), key=str)]
        for outer in keys.intersection(_WRAPPERS):
            inner = set[str]().union(*(cell for cell in column(outer) if isinstance(cell, dict)))
            names += [f"{outer}.{name}" for name in sorted(inner)]
        return cls(names, len(records), column, place, lambda: records)


Runs = Generator[Rows, None, None]


def run_sizes(row_characters: float = 1) -> Iterator[int]:
    """A long first run, by which a table is understood, then runs that stay in the cache."""
    first, later = (max(round(size / row_characters), 64) for size in (_FIRST_RUN, _LATER_RUNS))
    return chain([first], repeat(later))


def runs_of(total: int, first: int = 0) -> Iterator[slice]:
    """The runs of rows that are already in memory."""
    edges = takewhile(total.__gt__, accumulate(run_sizes(400), initial=first))
    return starmap(slice, pairwise([*edges, total]))


def runs_of_records(records: list[dict[str, Any]]) -> Runs:
    for run in runs_of(len(records)):
        yield Rows.of_records(records[run], counting("record", run.start + 1))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading makes millions of objects and no cycles, so looking for those only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this pair makes them old, which spares two searches more
            gc.freeze()
            gc.unfreeze()
        if was_on:
            gc.enable()


def counting(unit: str, first: int) -> Place:
    return lambda row: f"{unit} {first + row:,}"
