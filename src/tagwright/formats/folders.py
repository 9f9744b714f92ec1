"""Choosing the files to read in a folder or archive, and reading a document per file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tagwright.corpus import Document
from tagwright.errors import InputError
from tagwright.formats import limits
from tagwright.formats.detection import WORKBOOK_SUFFIXES
from tagwright.formats.rows import Reading
from tagwright.formats.sources import Source, decoding

NOTE_SUFFIXES = (".md", ".markdown", ".mdx", ".mdown")
_TABLE_SUFFIXES = (
    *".csv .tsv .json .jsonl .ndjson .parquet .xml .marcxml .zip .7z".split(),
    *WORKBOOK_SUFFIXES,
)
_ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e|changelog|copying)(\.|$)", re.IGNORECASE)
_NOT_DATA = ("node_modules", "__MACOSX")


class Choice(NamedTuple):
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


def choose(files: list[Source]) -> Choice:
    """The kind of file that there is most of. A site's package.json is not among its posts."""
    files = sorted(files, key=lambda file: file.path)
    if dumps := [
        file for file in files if re.match(r"(.*-)?posts\.(xml|7z)", file.path.name.lower())
    ]:
        return Choice("tables", dumps, {})
    data = [file for file in files if not _ABOUT_THE_DATA.match(file.path.name)]
    texts = [file for file in data if file.suffix == ".txt"]
    beside = {f.path.with_suffix(".txt"): f for f in data if f.suffix in (".key", ".tsv")}
    subjects = {text.path: beside[text.path] for text in texts if text.path in beside}
    tables = [file for file in data if file.suffix in _TABLE_SUFFIXES]
    notes = [file for file in data if file.suffix in NOTE_SUFFIXES]
    if subjects and len(subjects) >= len(notes):
        return Choice("texts", texts, subjects)
    if notes and (len(notes) >= len(tables) or len(notes) > 2):
        return Choice("notes", [file for file in files if file.suffix in NOTE_SUFFIXES], {})
    if len(texts) > len(tables):
        return Choice("tables", texts, {}) if _is_corpus(texts) else Choice("texts", texts, {})
    return Choice("tables", tables or (files if len(files) == 1 else []), {})


def _is_corpus(texts: list[Source]) -> bool:
    """Whether these files each hold many documents, as fastText's do."""
    with texts[0].open() as file:
        return len(texts) == 1 or b"__label__" in file.peek()


def read_files(choice: Choice, root: Path, reading: Reading) -> Iterator[Document]:
    notes = choice.kind == "notes"
    reading.format = "Markdown" if notes else "Annif folder" if choice.subjects else "text files"
    for file in choice.files:
        text = _whole_text(file, reading)
        if notes:
            from tagwright.formats.markdown import note_document, parse_note

            try:
                document = note_document(parse_note(text), file.path, root)
            except InputError as error:
                raise InputError(f"{file.name}: {error}") from None
        else:
            lines = (
                _whole_text(choice.subjects[file.path], reading)
                if file.path in choice.subjects
                else ""
            )
            tags = tuple(filter(None, map(_subject, lines.split("\n"))))
            document = Document(
                text, tags=tags, id=file.path.relative_to(root).with_suffix("").as_posix()
            )
        if len(document.tags) > limits.TAGS_PER_DOCUMENT:
            raise InputError(f"{file.name}: {limits.TOO_MANY_TAGS}")
        yield document


def _subject(line: str) -> str:
    """`<uri>`, a tab and a label; or a label alone."""
    return line.split("\t")[0].strip().removeprefix("<").removesuffix(">")


def _whole_text(source: Source, reading: Reading) -> str:
    with (
        source.open() as file,
        decoding(file, source.name, reading.options.get("encoding")) as text,
    ):
        whole = text.read(limits.DOCUMENT_CHARACTERS + 1)
    if len(whole) > limits.DOCUMENT_CHARACTERS:
        raise InputError(f"{source.name}: {limits.TOO_LONG}")
    return whole
