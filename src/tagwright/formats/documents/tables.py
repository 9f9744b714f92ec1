"""Making documents of the rows that any format's reader hands on."""

import html
import json
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, compress
from typing import Any, TypeVar

import numpy as np

from tagwright.corpus import Corpus
from tagwright.errors import InputError
from tagwright.formats.documents.cells import any_starts_with, as_text, as_texts, sample
from tagwright.formats.documents.columns import find_columns, names_one_tag, plain
from tagwright.formats.documents.dates import DateColumn
from tagwright.formats.documents.hashtags import take_hashtags
from tagwright.formats.documents.markup import converter, find_markup
from tagwright.formats.documents.rows import FileAccount, Rows
from tagwright.formats.documents.tag_cells import Tags, TagStyle, find_style, named_style
from tagwright.formats.documents.unconfirmed import confirmed_tags
from tagwright.formats.documents.worksheets import (
    WORKSHEET_STYLE,
    answered_tags,
    is_worksheet_header,
)
from tagwright.formats.io import limits
from tagwright.text.tag_names import fold

Result = TypeVar("Result")
_USER_KEYS = ("login", "username", "user_id", "id", "account_id", "name", "display_name")
_SHORT_POST = 600  # characters


class Interpreter:
    """Reads one table. What the first rows leave open, later rows may settle."""

    def __init__(self, reading: FileAccount) -> None:
        self.reading, self.options, self.dates = reading, reading.options, DateColumn(reading)
        self.kept: Sequence[int] = ()  # which of the last rows became documents
        self.first = True
        self.keeps_spaces = False  # whether tags with a space have been handed on whole
        reading.markup = self.options.get("markup") or reading.markup

    def documents(self, rows: Rows) -> Corpus:
        """A document without an id gets ""."""
        reading = self.reading
        try:
            if new := [name for name in rows.names if name not in reading.names]:
                reading.names += new
                reading.columns = find_columns(rows, reading)
                tag_columns = list(map(plain, reading.columns.get("tags", ())))
                if is_worksheet_header(reading.names) and tag_columns == ["tags"]:
                    reading.is_worksheet, reading.tag_style = True, WORKSHEET_STYLE
                    reading.markup = reading.markup or "none"  # its texts have been read before
            corpus = self._corpus(rows)
        except UnicodeDecodeError:
            problem = "a cell holds binary data. Name other columns, as with --text-column."
            raise reading.error(f"from {rows.place(0)} on", problem) from None
        except RecursionError:
            raise reading.error(rows.place(0), limits.TOO_DEEP.format(limits.NESTING)) from None
        self.first, self.kept = False, self._wanted(rows, corpus)
        return corpus if len(self.kept) == rows.size else corpus.take(self.kept)

    def _corpus(self, rows: Rows) -> Corpus:
        columns = self.reading.columns
        ids, titles = _keys(self._texts(rows, "id")), self._texts(rows, "title")
        titles = list(map(str.strip, titles)) if "title" in columns else titles
        texts = self._texts(rows, "text")
        for role, cells in ("title", titles), ("text", texts):
            if role in columns:
                self._check(rows, cells, limits.DOCUMENT_CHARACTERS, limits.TOO_LONG)
        if self.first:
            self.reading.is_log = self._is_log(ids, titles, texts)
        if self.reading.format == "Stack Exchange API reply":
            titles = list(map(html.unescape, titles))
            if columns.get("text", [""])[0] == "body_markdown":
                texts = list(map(html.unescape, texts))
                self.reading.markup = self.reading.markup or "markdown"
        elif columns.get("title") == ["Post Link"]:
            titles = list(map(_title_of_link, titles))
        texts, tags = self._take_hashtags(self._without_markup(rows, texts), self._tags(rows))
        if (confirmed := confirmed_tags(rows, tags)) is not tags:
            left_out = sum(map(len, tags)) - sum(map(len, confirmed))
            self.reading.skipped["unconfirmed tags"] += left_out
            tags = confirmed
        self._check(rows, tags, limits.TAGS_PER_DOCUMENT, limits.TOO_MANY_TAGS)
        users: list[Any] = [None] * rows.size
        if "user" in columns:
            users = _keys(self._texts(rows, "user", _USER_KEYS))
            users = users if all(users) else [user or None for user in users]
        dates = np.full(rows.size, math.nan)
        if "date" in columns:
            dates = self.dates.seconds(rows.column(columns["date"][0]), rows.place)
        counts = None
        if "count" in columns:
            counts = np.array(self._each(rows, _count, rows.column(columns["count"][0])), np.int64)
        return Corpus(ids, titles, texts, [*tags], users, dates, counts)

    def _texts(self, rows: Rows, role: str, *keys: Sequence[str]) -> list[str]:
        """Columns that the user named are joined. Of those found, the first filled one counts."""
        if role not in self.reading.columns:
            return [""] * rows.size
        first, *others = self.reading.columns[role]
        texts = as_texts(rows.column(first), *keys)
        for name in others:
            if f"{role}_column" in self.options:
                pairs = zip(texts, as_texts(rows.column(name)), strict=True)
                texts = ["\n\n".join(filter(None, pair)) for pair in pairs]
            elif not all(texts):
                pairs = zip(texts, as_texts(rows.column(name)), strict=True)
                texts = [text or other for text, other in pairs]
        return texts

    def _without_markup(self, rows: Rows, texts: list[str]) -> list[str]:
        markup = self.reading.markup = self.reading.markup or find_markup(texts)
        if markup in (None, "none") or (markup == "plain" and not any_starts_with("<", texts)):
            return texts
        return self._each(rows, converter(markup), texts)

    def _is_log(self, ids: list[str], titles: list[str], texts: list[str]) -> bool:
        """Whether a document's tags are spread over several rows."""
        columns = self.reading.columns
        if "id" not in columns or "count" in columns or len(columns.get("tags", ())) != 1:
            return False
        one_tag = names_one_tag(columns["tags"][0])
        if self.reading.has_text:
            return (
                one_tag
                and all(ids)
                and len(set(zip(ids, titles, texts, strict=True))) < 0.9 * len(ids)
            )
        return one_tag or len(set(ids)) < len(ids)

    def _tags(self, rows: Rows) -> list[Tags]:
        names = self.reading.columns.get("tags")
        if not names:
            return [()] * rows.size
        if self.reading.is_worksheet:
            return answered_tags(rows)
        columns = [rows.column(name) for name in names]
        style = self.reading.tag_style
        if style is None or style.kind in ("single", "list"):  # these fit any later finding
            try:
                style = self.reading.tag_style = self._style(names, columns, style)
            except InputError as error:
                raise self.reading.error(f"column {names[0]!r}", str(error)) from None
        try:
            split = [style.split_all(cells) for cells in columns]
        except InputError:
            split = [self._each(rows, style.split, cells) for cells in columns]
        if len(split) == 1:
            return split[0]
        return [tuple(dict.fromkeys(chain(*parts))) for parts in zip(*split, strict=True)]

    def _style(self, names: list[str], columns: list[list[Any]], old: TagStyle | None) -> TagStyle:
        if (separator := self.options.get("tag_separator")) is not None:
            return old or named_style(separator)
        one_tag = names_one_tag(names[0])
        if one_tag and (self.reading.is_log or "count" in self.reading.columns):
            return old or TagStyle("single")
        if old and old.kind == "list" and str not in set(map(type, chain(*columns))):
            return old
        style = find_style(list(chain(*columns)), one_tag or len(names) > 1)
        if old and self.keeps_spaces and style.separator == " ":
            return old
        if style.kind == "single" and any(" " in as_text(cell) for cell in sample(columns[0])):
            self.keeps_spaces = True
        return old if old and old == style else style  # the old one holds the tags' shared strings

    def _take_hashtags(self, texts: list[str], tags: list[Tags]) -> tuple[list[str], list[Tags]]:
        """Short posts' hashtags are their tags. Left in the text, they would give tags away."""
        reading, has_column = self.reading, bool(self.reading.columns.get("tags"))
        if self.first:
            asked = self.options.get("tag_separator") == "hashtags"
            reading.hashtags = asked or _hold_hashtags(texts, tags if has_column else None)
        if not reading.hashtags:
            return texts, tags
        taken = [take_hashtags(text) if "#" in text else (text, []) for text in texts]
        return [text for text, _ in taken], tags if has_column else [tuple(t) for _, t in taken]

    def _wanted(self, rows: Rows, corpus: Corpus) -> Sequence[int]:
        """Exports mix in rows that are no documents."""
        names = {plain(name): name for name in rows.names}
        if "posttypeid" in names:
            kinds = map(str.strip, as_texts(rows.column(names["posttypeid"])))
            reason, wanted = "answers and other posts", [kind in ("1", "") for kind in kinds]
        elif "pull_request" in rows.names:
            links = rows.column("pull_request")
            reason, wanted = "pull requests", [link in (None, "") for link in links]
        elif self.reading.is_log and not all(corpus.ids):
            reason, wanted = "rows without a resource", list(map(bool, corpus.ids))
        elif corpus.counts is not None and _ends_with_total(corpus):
            reason, wanted = "totals", [True] * (rows.size - 1)
        else:
            return range(rows.size)
        self.reading.skipped[reason] += rows.size - sum(wanted)
        return list(compress(range(rows.size), wanted))

    def _check(self, rows: Rows, cells: Sequence[Sequence[str]], limit: int, problem: str) -> None:
        if max(map(len, cells)) > limit:
            raise self.reading.error(rows.place(cells.index(max(cells, key=len))), problem)

    def _each(self, rows: Rows, convert: Callable[[Any], Result], cells: list[Any]) -> list[Result]:
        """Convert the cells, and say where one cannot be."""
        results: list[Result] = []
        try:
            results.extend(map(convert, cells))
        except InputError as error:
            raise self.reading.error(rows.place(len(results)), str(error)) from None
        return results


def _hold_hashtags(texts: list[str], tags: list[Tags] | None) -> bool:
    rows = range(0, len(texts), len(texts) // 200 + 1)
    marked = [row for row in rows if "#" in texts[row] and len(texts[row]) < _SHORT_POST]
    if len(marked) < len(rows) / 10:
        return False
    found = {row: set(map(fold, take_hashtags(texts[row])[1])) for row in marked}
    if tags is not None:
        found = {row: own & set(map(fold, tags[row])) for row, own in found.items()}
    return sum(map(bool, found.values())) >= len(rows) / 10


def _ends_with_total(tags: Corpus) -> bool:
    name = "".join(tags.tags[-1]).casefold().rstrip(":")
    return name in ("total", "grand total", "sum") and tags.uses[-1] >= tags.uses[:-1].sum() > 0


def _title_of_link(link: str) -> str:
    """Data Explorer exports a link to a post as its id and title in JSON."""
    with suppress(ValueError):
        return as_text(json.loads(link), ["title"])
    return ""


def _keys(cells: list[str]) -> list[str]:
    """Ids or users. pandas saves 12 as 12.0 in a column that has gaps."""
    if not any(cells):
        return cells
    keys = list(map(str.strip, cells))
    if all(key.endswith(".0") and key[:-2].lstrip("-").isdigit() for key in keys if key):
        return [key[:-2] for key in keys]
    return keys


def _count(cell: Any) -> int:
    text = as_text(cell).strip()
    if re.fullmatch(r"\d{1,3}([,.'’\s]\d{3})+([.,]0{1,2})?|\d{1,15}([.,]0{1,2})?", text):
        return int(re.sub(r"[.,]0{1,2}$|\D", "", text)[:18])
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?[01]?\d", text) and float(text) < 1e18:
        return round(float(text))
    raise InputError(f"{text[:60]!r} is not a count. Correct it, or use --count-column.")
