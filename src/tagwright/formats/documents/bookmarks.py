"""Bookmarks: the HTML file that browsers and Delicious export, and browsers' own JSON."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any, TextIO

from tagwright.formats.documents.folder_tags import folder_tags, wanted_folder_tags
from tagwright.formats.documents.rows import FileAccount, Runs, runs_of_records
from tagwright.formats.documents.tag_cells import named_style
from tagwright.formats.io.sources import read_whole

Bookmark = dict[str, Any]
_OWN_FOLDER_MARKS = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_OWN_FOLDERS = re.compile(
    r"(?i)(other |mobile )?(bookmarks|favou?rites)( bar| menu| toolbar)?|reading list"
    r"|imported( from .*)?"
)
_CHROME_EPOCH = 11_644_473_600  # seconds from 1601 to 1970


def read_bookmark_file(file: TextIO, reading: FileAccount) -> Runs:
    parser = _BookmarkParser()
    parser.feed(read_whole(file, reading.name))
    parser.close()
    yield from runs_of_records(_finished(parser.bookmarks, reading))


def bookmarks_in_json(value: dict[str, Any], reading: FileAccount) -> list[Bookmark] | None:
    """Those of Firefox's backup or Chrome's `Bookmarks` file, if this is one."""
    if value.get("root") == "placesRoot":
        roots = [one for one in _children(value) if one.get("root") != "tagsFolder"]
    elif isinstance(value.get("roots"), dict) and "bookmark_bar" in value["roots"]:
        roots = [one for one in value["roots"].values() if isinstance(one, dict)]
    else:
        return None
    return _finished([one for root in roots for one in _within(root, [])], reading)


def _children(folder: dict[str, Any]) -> list[dict[str, Any]]:
    return [child for child in folder.get("children") or () if isinstance(child, dict)]


def _within(folder: dict[str, Any], path: list[str]) -> Iterator[Bookmark]:
    for node in _children(folder):
        title = str(node.get("title") or node.get("name") or "")
        if url := node.get("uri") or node.get("url"):
            date = node.get("dateAdded")
            if (added := str(node.get("date_added"))).isdigit() and int(added):
                date = int(added) // 1_000_000 - _CHROME_EPOCH
            yield _bookmark(str(url), title, str(node.get("tags") or ""), date, path)
        else:
            yield from _within(node, [*path, title])


def _bookmark(url: str, title: str, tags: str, date: Any, folders: list[str]) -> Bookmark:
    folders = [name for name in folders if name and not _OWN_FOLDERS.fullmatch(name)]
    return {"url": url, "title": title, "text": "", "tags": tags, "date": date, "folders": folders}


def _finished(bookmarks: list[Bookmark], reading: FileAccount) -> list[Bookmark]:
    reading.format, reading.markup = "bookmarks", reading.markup or "none"
    style = named_style(reading.options.get("tag_separator", ","))
    pages = [one for one in bookmarks if not one["url"].startswith(("place:", "javascript:"))]
    reading.skipped["searches and bookmarklets"] += len(bookmarks) - len(pages)
    tags = [style.split(page["tags"]) for page in pages]
    filed = None
    if (wanted := wanted_folder_tags(reading.options)) is not False:
        folders = [page["folders"] for page in pages]
        filed = folder_tags(folders, sum(map(bool, tags)), bool(wanted))
    reading.own_tags = tags if filed else None
    for page, own, more in zip(pages, tags, filed or [()] * len(pages), strict=True):
        page.update(tags=list(dict.fromkeys(more + own)), text=page["text"].strip())
    return pages


class _BookmarkParser(HTMLParser):
    """An H3 names the DL that follows it, and a DD describes the A before it. Few tags close."""

    def __init__(self) -> None:
        super().__init__()
        self.bookmarks: list[Bookmark] = []
        self.folders: list[str] = []
        self.last: Bookmark = {}  # the latest bookmark or folder
        self.field = ""  # of that, which the text now goes to

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "a" and self.field != "text":
            url, tags, date = (given.get(name, "") for name in ("href", "tags", "add_date"))
            self.last, self.field = _bookmark(url, "", tags, date, self.folders), "title"
            self.bookmarks.append(self.last)
        elif tag == "h3":
            self.last, self.field = {}, "name" * _OWN_FOLDER_MARKS.isdisjoint(given)
        elif tag == "dd":
            self.field = "text"
        elif tag == "dl":
            self.folders.append(self.last.get("name", "").strip())
            self.last, self.field = {}, ""
        elif tag == "dt":
            self.last, self.field = {}, ""
        else:
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag == "dl":
            self.folders, self.field = self.folders[:-1], ""
        elif tag in ("a", "h3") and self.field != "text":
            self.field = ""

    def handle_data(self, data: str) -> None:
        if self.field:
            self.last[self.field] = self.last.get(self.field, "") + data
