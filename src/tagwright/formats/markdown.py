"""Markdown notes, as Obsidian, Hugo and Jekyll keep them."""

import datetime as dt
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tagwright.corpus import Document
from tagwright.errors import InputError
from tagwright.formats.applied import digest, find_record, read_record, real_path, unconfirmed
from tagwright.formats.front_matter import FrontMatter, find_front_matter
from tagwright.formats.hashtags import Hashtag, between, find_hashtags
from tagwright.formats.markdown_body import read_body
from tagwright.vocabulary import fold

_HEADING = re.compile(r"\s*# +\S")
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)[-_ ]*")


class Note(NamedTuple):
    """A note's source, and the places of its tags."""

    source: str
    front: FrontMatter | None
    text: str  # of the body, without its hashtags
    hashtags: list[Hashtag]  # placed within `body`

    @property
    def head(self) -> str:
        return self.source[: self.front.body] if self.front else ""

    @property
    def body(self) -> str:
        return self.source[self.front.body :] if self.front else self.source

    @property
    def listed(self) -> list[str]:
        return [tag for one in self.front.listings for tag in one.tags] if self.front else []

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(self.listed + [one.tag for one in self.hashtags]))


def parse_note(source: str) -> Note:
    front = find_front_matter(source)
    return Note(source, front, *read_body(source[front.body :] if front else source))


def decode_note(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """A note's source and codec. `encoding` is for those notes of a folder that are not Unicode."""
    for codec in (json.detect_encoding(data), encoding or "utf-8"):
        with suppress(UnicodeError):
            return data.decode(codec), codec
    raise InputError(
        f"it is not {(encoding or 'UTF-8').upper()}. Save it as UTF-8, or name its encoding: "
        "--encoding cp1252 for Western European Windows."
    )


def note_document(note: Note, path: Path, root: Path) -> Document:
    """The note as a document, less any tags that `apply` added and nobody has confirmed."""
    document = as_written(note, path, root)
    if document.tags and (folder := find_record(real := real_path(path))):
        changes = read_record(folder).changes(Path(real), words_digest(note), note.tags)
        added = unconfirmed(changes) - {fold(one.tag) for one in note.hashtags}
        return replace(document, tags=[tag for tag in document.tags if fold(tag) not in added])
    return document


def words_digest(note: Note) -> str:
    return digest(" ".join(note.text.split()))


def as_written(note: Note, path: Path, root: Path) -> Document:
    """The note with all its tags. Its id is its path from `root`."""
    values = note.front.values if note.front else {}
    stem, title, text = path.stem, values.get("title", "").strip(), note.text
    name = path.parent.name if stem in ("index", "_index") else stem
    if not title and _HEADING.match(note.source, len(note.head)):
        title, _, text = (part.strip() for part in text.partition("\n"))
    if own := [one for one in find_hashtags(title) if fold(one.tag) in map(fold, note.tags)]:
        title = " ".join(between(title, own)).strip()
    return Document(
        text=text,
        title=title or _DAY.sub("", name, 1) or name,
        tags=note.tags,
        id="/".join(path.parts[len(root.parts) :]) or path.name,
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
