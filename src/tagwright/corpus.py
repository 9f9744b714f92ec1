"""Documents, and a collection of them stored by column."""

import datetime as dt
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, pairwise
from operator import attrgetter, iadd
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from tagwright.errors import InputError
from tagwright.spooling import Spool, SpooledTexts

if TYPE_CHECKING:
    from tagwright.vocabulary import Heading

Date = dt.date | str | float | None
_COLUMNS = ("ids", "titles", "texts", "tags", "users")
BATCH_CHARACTERS, _LEAST_BATCH, _FEWEST_BATCHES = 200_000, 100_000, 4
_DOCUMENT_OVERHEAD = 800  # what any document costs to score, in characters
_EPOCH = dt.datetime(1970, 1, 1)


class Document(msgspec.Struct, frozen=True, gc=False, repr_omit_defaults=True):
    """A text with what is known about it. `date` may be ISO 8601 text or Unix seconds."""

    text: str = ""
    title: str = ""
    tags: Sequence[str] = ()
    id: str | None = None
    user: str | None = None
    date: Date = None


Entry = Document | str | tuple[str, Sequence[str]]


def _document(entry: Any) -> Document:
    if isinstance(entry, Document):
        return entry
    if isinstance(entry, tuple) and len(entry) == 2:
        text, tags = entry
        return Document(text, tags=tags if isinstance(tags, str) else tuple(map(str, tags)))
    return Document(entry)


def _joined(columns: list[Sequence[Any]]) -> Any:
    spooled = next((own for own in columns if isinstance(own, SpooledTexts)), None)
    return reduce(iadd, columns, []) if spooled is None else spooled.joined(columns)


def to_seconds(date: Date) -> float:
    """Unix seconds, or NaN for no date. A time without a zone is taken as UTC."""
    if date is None or date == "":
        return math.nan
    if isinstance(date, str):
        try:
            moment = dt.datetime.fromisoformat(date)
        except ValueError:
            raise InputError(f"{date!r} is not a date. Write it like 2024-03-31.") from None
    elif isinstance(date, dt.date):
        moment = date if isinstance(date, dt.datetime) else dt.datetime.combine(date, dt.time())
    else:
        return float(date)
    return (moment - _EPOCH).total_seconds() if moment.tzinfo is None else moment.timestamp()


@dataclass(frozen=True, repr=False, eq=False)
class Corpus:
    """Documents by column. A missing title or text is "", and a missing date is NaN."""

    ids: Sequence[str]  # these three are lists, unless the corpus is `spooled`
    titles: Sequence[str]
    texts: Sequence[str]
    tags: list[Sequence[str]]
    users: list[str | None]
    dates: np.ndarray[Any, Any]
    # The uses that each row stands for, in a plain list of tags. None means one each.
    counts: np.ndarray[Any, Any] | None = None
    headings: Sequence["Heading"] = ()  # the MARC subject fields that tags were read from

    @classmethod
    def of(cls, documents: "Iterable[Entry] | Corpus", first_id: int = 1) -> "Corpus":
        """Gather documents, texts or (text, tags) pairs. One without an id gets its position."""
        if isinstance(documents, Corpus):
            return documents
        if isinstance(documents, (str, Document)):
            raise InputError("Expected several documents but got one. Put it in a list.")
        if hasattr(documents, "columns") or isinstance(documents, dict):
            raise InputError("Expected documents but got a table. Use tagwright.read(table).")
        rows = [entry if type(entry) is Document else _document(entry) for entry in documents]
        titles, texts = [row.title or "" for row in rows], [row.text or "" for row in rows]
        tags = [() if row.tags is None else row.tags for row in rows]
        for kind in {*map(type, titles), *map(type, texts)}:
            if not issubclass(kind, str):
                raise InputError(f"Expected a text or a Document but got {kind.__name__}.")
        if any(issubclass(kind, str) for kind in set(map(type, tags))):
            wrong = next(own for own in tags if isinstance(own, str))
            raise InputError(f"Expected a list of tags but got the string {wrong!r}.")
        ids = [str(n if row.id is None else row.id) for n, row in enumerate(rows, first_id)]
        users = [None if row.user is None else str(row.user) or None for row in rows]
        dates = [math.nan if row.date is None else to_seconds(row.date) for row in rows]
        return cls(ids, titles, texts, tags, users, np.array(dates, np.float64))

    @classmethod
    def join(cls, parts: Iterable["Corpus"]) -> Self:
        parts = list(parts)
        columns = {name: _joined(list(map(attrgetter(name), parts))) for name in _COLUMNS}
        dates, counts = np.concatenate([np.empty(0), *(part.dates for part in parts)]), None
        if any(part.counts is not None for part in parts):
            counts = np.concatenate([part.uses for part in parts])
        headings = tuple(dict.fromkeys(chain.from_iterable(part.headings for part in parts)))
        return cls(**columns, dates=dates, counts=counts, headings=headings)

    @property
    def uses(self) -> np.ndarray[Any, Any]:
        """The uses that each row stands for, whether or not there are `counts`."""
        return np.ones(len(self), np.int64) if self.counts is None else self.counts

    @property
    def lengths(self) -> np.ndarray[Any, Any]:
        """The characters in each document's title and text."""
        titles, texts = (
            own.lengths if isinstance(own, SpooledTexts) else np.fromiter(map(len, own), np.int64)
            for own in (self.titles, self.texts)
        )
        return np.asarray(titles, np.int64) + texts

    def spooled(self, spool: Spool) -> Self:
        """With the ids, titles and texts in the spool, and one copy of each tag and user."""
        ids, titles, texts = map(spool.keep, (self.ids, self.titles, self.texts))
        tags: list[Sequence[str]] = [tuple(map(sys.intern, map(str, own))) for own in self.tags]
        users = [user and sys.intern(str(user)) for user in self.users]
        return replace(self, ids=ids, titles=titles, texts=texts, tags=tags, users=users)

    def take(self, rows: slice | Sequence[int] | np.ndarray[Any, Any]) -> Self:
        """The documents at these positions, in this order."""
        if isinstance(rows, slice):
            columns = {name: getattr(self, name)[rows] for name in _COLUMNS}
        else:
            rows = np.asarray(rows, dtype=np.intp)
            picked = rows.tolist()
            columns = {
                name: own.take(rows)
                if isinstance(own := getattr(self, name), SpooledTexts)
                else list(map(own.__getitem__, picked))
                for name in _COLUMNS
            }
        counts = None if self.counts is None else self.counts[rows]
        return replace(self, **columns, dates=self.dates[rows], counts=counts)

    def batches(self, most: int = BATCH_CHARACTERS) -> list[slice]:
        """Runs of documents that are each about as much work: up to `most` characters."""
        sizes = self.lengths + _DOCUMENT_OVERHEAD
        total = max(int(sizes.sum()), 1)
        count = max(-(-total // most), min(total // _LEAST_BATCH, _FEWEST_BATCHES))
        count += count > 1 and count % 2  # so that two cores finish together
        numbers = (sizes.cumsum() - sizes) * count // total
        cuts = np.flatnonzero(np.diff(numbers, prepend=-1)).tolist()
        return [slice(*ends) for ends in pairwise([*cuts, len(self)])]

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, row: int) -> Document:
        seconds = float(self.dates[row])
        date = None if math.isnan(seconds) else _EPOCH + dt.timedelta(seconds=seconds)
        return Document(
            text=self.texts[row],
            title=self.titles[row],
            tags=tuple(self.tags[row]),
            id=self.ids[row],
            user=self.users[row],
            date=date and date.replace(tzinfo=dt.UTC),
        )

    def __iter__(self) -> Iterator[Document]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} documents>"
