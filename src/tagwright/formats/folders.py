"""Choosing the files to read in a folder or archive."""

import os
import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tagwright.formats.documents import office
from tagwright.formats.documents.detection import WORKBOOK_SUFFIXES
from tagwright.formats.documents.extreme_classification import find_split
from tagwright.formats.documents.lines import is_fasttext
from tagwright.formats.documents.plugins import has_reader
from tagwright.formats.io.sources import Source, head_text

NOTE_SUFFIXES = (".md", ".markdown", ".mdx", ".mdown")
SUBJECT_SUFFIXES = (".key", ".tsv")
_TABLE_SUFFIXES = (
    *".csv .tsv .json .jsonl .ndjson .parquet .xml .marcxml .zip .7z".split(),
    *".bib .ris .mrc .marc .sqlite .sqlite3".split(),
    *WORKBOOK_SUFFIXES,
)
_ABOUT_THE_DATA = re.compile(
    r"(?i)(readme|licen[cs]e|changelog|copying)(\.|$)|(config|hugo|package(-lock)?)\.json$"
)
_ATTACHMENTS_PER_NOTE = 10  # with more PDF and Word files than this, those are the documents
_NOT_DATA = (
    *("node_modules", "__MACOSX", "Icon\r"),
    *("$RECYCLE.BIN", "System Volume Information", "desktop.ini", "Thumbs.db"),
)


class ChosenFiles(NamedTuple):
    kind: str  # "notes", "texts" or "tables"
    files: list[Source]
    subjects: dict[Path, Source]  # in Annif's folders, the file beside each text


def files_in(folder: Path) -> list[Source]:
    def fail(error: OSError) -> None:
        raise error

    files = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = filter(_is_visible, folders)
        files += [Source.of(Path(parent, name)) for name in filter(_is_visible, names)]
    return [file for file in files if file.on_disk]


def visible(members: list[Source]) -> list[Source]:
    return [member for member in members if all(map(_is_visible, member.path.parts))]


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _NOT_DATA  # ~$ is Excel's lock


def without(files: list[Source], root: Path, globs: str | Sequence[str]) -> list[Source]:
    """Less those that a glob matches, or whose folder it does, from `root` or at any depth."""
    patterns = [
        _composed(glob).replace(os.sep, "/").replace("**/", "*").removeprefix("./").rstrip("/")
        for glob in ([globs] if isinstance(globs, str) else globs)
    ]

    def is_excluded(path: Path) -> bool:
        parts, first = path.parts, len(root.parts)
        runs = [
            _composed(Path(*parts[start:end]).as_posix())
            for end in range(first + 1, len(parts) + 1)
            for start in (0, *range(first, end))
        ]
        return any(fnmatch(run, pattern) for run in runs for pattern in patterns)

    return [file for file in files if not is_excluded(file.path)] if patterns else files


def _composed(name: str) -> str:
    """As it is typed. macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def _place(file: Source) -> tuple[str, ...]:
    """An order that is the same on every system, which that of paths is not."""
    return file.path.parts


def choose(files: list[Source]) -> ChosenFiles:
    """The kind of file that there is most of. A site's package.json is not among its posts."""
    files = sorted(files, key=_place)
    if exported := list(filter(_is_of_export, files)) or _benchmark_texts(files):
        return ChosenFiles("tables", exported, {})
    data = [file for file in files if not _ABOUT_THE_DATA.match(file.path.name)]
    texts, subjects = _texts(data)
    notes = [file for file in data if file.suffix in NOTE_SUFFIXES]
    if subjects and len(subjects) >= len(notes):
        stems = {text.path.with_suffix("") for text in texts}
        more = [f for f in data if f.suffix == ".json" and f.path.with_suffix("") not in stems]
        return ChosenFiles("texts", sorted(texts + more, key=_place), subjects)
    every_note = [file for file in files if file.suffix in NOTE_SUFFIXES]
    attached = sum(file.suffix != ".txt" for file in texts)
    # Before any reader is looked for on behalf of a vault's pictures.
    if len(notes) > max(2, attached / _ATTACHMENTS_PER_NOTE):
        return ChosenFiles("notes", every_note, {})
    tables = [file for file in data if file.suffix in _TABLE_SUFFIXES or has_reader(file.suffix)]
    if attached <= 2 and (tables or notes):  # a paper or a manual that comes with the data
        texts, attached = [file for file in texts if file.suffix == ".txt"], 0
    if len(notes) > max(len(tables), attached) or (every_note and not tables and not texts):
        return ChosenFiles("notes", every_note, {})
    if len(texts) > len(tables):
        return ChosenFiles("texts" if attached or not _is_corpus(texts) else "tables", texts, {})
    return ChosenFiles("tables", tables or (files if len(files) == 1 else []), {})


def _is_of_export(file: Source) -> bool:
    """Stack Exchange's posts, or an issue in a backup of GitHub. Their neighbours are neither."""
    name = file.path.name.lower()
    if name.endswith(".json"):
        return name[:-5].isdigit() and file.path.parent.name == "issues"
    return bool(re.match(r"(.*-)?posts\.(xml|7z)", name))


def _benchmark_texts(files: list[Source]) -> list[Source]:
    return [file for file in files if find_split(file, partial(beside, file, files))]


def beside(file: Source, members: list[Source] | None, name: str) -> Source | None:
    """The file of this name in the same folder: among `members`, or else on disk."""
    path = file.path.with_name(name)
    if members is not None:
        return next((member for member in members if member.path == path), None)
    return Source.of(path) if file.on_disk and path.is_file() else None


def is_office(file: Source) -> bool:
    return file.suffix in office.SUFFIXES and not has_reader(file.suffix)


def _texts(files: list[Source]) -> tuple[list[Source], dict[Path, Source]]:
    """The files of one document each, and their subjects. A PDF gives way to its own `.txt`."""
    plain = {file.path.with_suffix("") for file in files if file.suffix == ".txt"}
    texts = [
        file
        for file in files
        if file.suffix == ".txt" or (is_office(file) and file.path.with_suffix("") not in plain)
    ]
    lists = {f.path.with_suffix(""): f for f in files if f.suffix in SUBJECT_SUFFIXES}
    stems = {text.path: text.path.with_suffix("") for text in texts}
    return texts, {path: lists[stem] for path, stem in stems.items() if stem in lists}


def _is_corpus(texts: list[Source]) -> bool:
    """Whether these files each hold many documents, as fastText's do."""
    with texts[0].open() as file:
        head = head_text(file, None)
    return is_fasttext(head, ".txt") or (len(texts) == 1 and "\t" in head.partition("\n")[0])
