"""Markdown notes, as Obsidian, Hugo and Jekyll keep them."""

import datetime as dt
import html
import re
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyromark

from tagwright.corpus import Document
from tagwright.errors import InputError
from tagwright.formats.front_matter import FrontMatter, find_front_matter
from tagwright.formats.hashtags import Hashtag, find_hashtags, take_hashtags, without
from tagwright.formats.sources import open_text

__all__ = ["Note", "markdown_text", "parse_note", "read_note", "take_hashtags"]

_PARSER: Any = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
)
_WORDS = frozenset(["Text", "Code", "InlineMath", "DisplayMath"])
_WITHIN_A_LINE = ("Emphasis", "Strong", "Strikethrough", "Link")
_NOT_PROSE = ("CodeBlock", "Link", "Image")
_MARKUP = re.compile(r"(?is)<(?:(script|style)\b.*?(?:</\1>|\Z)|!--.*?(?:-->|\Z)|[a-z/!?][^<>]*>)")
_TEMPLATE = re.compile(r"\{(?:\{[^{}]*\}|%[^{}]*%)\}")  # Liquid, and Hugo's shortcodes
_TEMPLATE_OR_WIKILINK = re.compile(rf"{_TEMPLATE.pattern}|\[\[[^\[\]\n]*\]\]")
_HEADING = re.compile(r"\s*# +(.+)")
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)[-_ ]*")


class Note(NamedTuple):
    """A note's source, and the places of its tags."""

    source: str
    front: FrontMatter | None
    hashtags: list[Hashtag]  # placed within `body`

    @property
    def body(self) -> str:
        return self.source[self.front.body :] if self.front else self.source

    @property
    def tags(self) -> list[str]:
        listed = [tag for one in self.front.listings for tag in one.tags] if self.front else []
        return list(dict.fromkeys(listed + [one.tag for one in self.hashtags]))


def parse_note(source: str) -> Note:
    front = find_front_matter(source)
    return Note(source, front, _hashtags_in_prose(source[front.body :] if front else source))


def read_note(path: Path, root: Path) -> Document:
    """The note as a document, whose id is its path from `root`."""
    with open_text(path) as file:
        source = file.read()
    try:
        return note_document(parse_note(source), path, root)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def note_document(note: Note, path: Path, root: Path) -> Document:
    values = note.front.values if note.front else {}
    body = without(note.body, note.hashtags)
    name = path.parent.name if path.stem in ("index", "_index") else path.stem
    title = values.get("title", "").strip()
    if not title and (heading := _HEADING.match(body)):
        title, body = markdown_text(heading[1]), body[heading.end() :]
    return Document(
        text=markdown_text(_TEMPLATE.sub("", body)),
        title=title or _DAY.sub("", name, 1) or name,
        tags=note.tags,
        id="/".join(path.parts[len(root.parts) :]) or path.name,
        user=values.get("author") or values.get("authors") or None,
        date=_date(values.get("date") or values.get("created") or "") or _date(name),
    )


def markdown_text(source: str) -> str:
    """What a reader sees, code included."""
    parts, markup = [], []
    for event in _PARSER.events(source):
        if isinstance(event, str):
            parts.append("\n")
            continue
        [(kind, value)] = event.items()
        if kind in _WORDS:
            parts.append(value)
        elif kind == "Html":
            markup.append(value)
        elif kind == "InlineHtml":
            parts.append(" ")
        elif value == "HtmlBlock" and kind == "End":
            parts.append(html.unescape(_MARKUP.sub(" ", "".join(markup))))
            markup.clear()
        elif (kind == "End" and value not in _WITHIN_A_LINE) or value == "Item":
            parts.append("\n")
    return "".join(parts).strip()


def _hashtags_in_prose(body: str) -> list[Hashtag]:
    """Those outside code, links, formulas, HTML and template calls."""
    if not find_hashtags(body):
        return []
    masked = _TEMPLATE_OR_WIKILINK.sub(lambda found: "." * len(found[0]), body)
    edges: list[int] = []  # where prose starts and ends in turn, in bytes
    muted_until = 0
    for event, place in _PARSER.events_with_range(masked):
        if isinstance(event, str) or place["start"] < muted_until:
            continue
        if "Text" in event:
            edges += place["start"], place["end"]
        elif isinstance(opened := event.get("Start"), dict) and next(iter(opened)) in _NOT_PROSE:
            muted_until = place["end"]
    found, character, byte = [], 0, 0
    for hashtag in find_hashtags(masked):
        byte += len(masked[character : hashtag.start].encode())
        character = hashtag.start
        if bisect_right(edges, byte) % 2:
            found.append(hashtag)
    return found


def _date(text: str) -> dt.datetime | None:
    """A note is no worse for lacking a date, so one that is not year-first is passed over."""
    with suppress(ValueError):
        if day := _DAY.match(text):
            with suppress(ValueError):
                return dt.datetime.fromisoformat(text)
            return dt.datetime(int(day[1]), int(day[2]), int(day[3]))
    return None
