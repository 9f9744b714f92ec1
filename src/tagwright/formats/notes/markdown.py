"""Markdown notes, read by the conventions of the program that keeps them."""

import datetime as dt
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tagwright.corpus import Document
from tagwright.errors import InputError
from tagwright.formats.documents.hashtags import Hashtag, between, find_hashtags
from tagwright.formats.documents.markdown_body import read_body
from tagwright.formats.io.sources import as_unicode
from tagwright.formats.notes.front_matter import FrontMatter, find_front_matter, inherited_tags
from tagwright.formats.notes.programs import Conventions
from tagwright.text.tag_names import fold

_ANY_PROGRAM = Conventions()
_HEADING = re.compile(r"\s*# +\S")
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)[-_ ]*")


class Note(NamedTuple):
    """A note's source, and the places of its tags."""

    source: str
    front: FrontMatter | None
    text: str  # of the body, without its hashtags
    hashtags: list[Hashtag]  # placed within `body`
    conventions: Conventions

    @property
    def head(self) -> str:
        return self.source[: self.front.body] if self.front else ""

    @property
    def body(self) -> str:
        return self.source[self.front.body :] if self.front else self.source

    @property
    def listed(self) -> list[str]:
        own = [tag for one in self.front.listings for tag in one.tags] if self.front else []
        return own or self.inherited

    @property
    def inherited(self) -> list[str]:
        """The tags that its site gives it, for as long as it lists none of its own."""
        if not self.conventions.defaults:
            return []
        return inherited_tags(self.source, self.front, self.conventions)

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(self.listed + [one.tag for one in self.hashtags]))

    @property
    def is_stub(self) -> bool:
        """Whether it has nothing to learn from or to tag, or is no page of its site."""
        if self.front is None and self.conventions.needs_front_matter:
            return True
        is_redirect = self.front is not None and "redirect" in self.front.values
        return not self.has_text and (is_redirect or self.tags == self.inherited)

    @property
    def has_text(self) -> bool:
        """A first-line heading is only its title."""
        is_headed = _HEADING.match(self.source, len(self.head))
        return bool(self.text.partition("\n")[2] if is_headed else self.text)


def parse_note(source: str, conventions: Conventions = _ANY_PROGRAM) -> Note:
    front = find_front_matter(source, conventions)
    body = source[front.body :] if front else source
    hashtags = find_hashtags(body, conventions.whole_hashtags) if conventions.hashtags else []
    return Note(source, front, *read_body(body, hashtags), conventions)


def decode_note(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """A note's source and codec. `encoding` is for those notes of a folder that are not Unicode."""
    for codec in (json.detect_encoding(data), encoding or "utf-8"):
        with suppress(UnicodeError):
            return data.decode(codec), codec
    raise InputError(
        f"it is not {(encoding or 'UTF-8').upper()}. Save it as UTF-8, or name its encoding: "
        "--encoding cp1252 for Western European Windows."
    )


def as_written(note: Note, path: Path, root: Path) -> Document:
    """The note with all its tags. Its id is its path from `root`."""
    values = note.front.values if note.front else {}
    stem, title, text = path.stem, values.get("title", "").strip(), note.text
    name = path.parent.name if stem in ("index", "_index") else stem
    name = as_unicode(name)
    if not title and _HEADING.match(note.source, len(note.head)):
        title, _, text = (part.strip() for part in text.partition("\n"))
    if own := [one for one in find_hashtags(title) if fold(one.tag) in map(fold, note.tags)]:
        title = " ".join(between(title, own)).strip()
    return Document(
        text=text,
        title=title or _DAY.sub("", name, 1) or name,
        tags=note.tags,
        id=as_unicode("/".join(path.parts[len(root.parts) :]) or path.name),
        user=values.get("author") or values.get("authors") or None,
        date=_date(values.get("date") or values.get("created") or "") or _date(name),
    )


def _date(text: str) -> dt.datetime | None:
    """A note is no worse for lacking a date, so one that is not year-first is passed over."""
    with suppress(ValueError):
        if day := _DAY.match(text):
            with suppress(ValueError):
                return dt.datetime.fromisoformat(text)
            return dt.datetime(int(day[1]), int(day[2]), int(day[3]))
    return None
