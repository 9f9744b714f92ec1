"""Making documents of a folder's notes."""

from collections.abc import Iterator
from pathlib import Path

from tagwright.corpus import Document
from tagwright.errors import InputError
from tagwright.formats.documents.rows import FileAccount
from tagwright.formats.documents.text_files import each_readable
from tagwright.formats.io import limits
from tagwright.formats.io.sources import Source, read_whole
from tagwright.formats.notes.markdown import Note, as_written, decode_note, parse_note
from tagwright.formats.notes.programs import Conventions, Folders
from tagwright.formats.notes.recognition import confirmed_only
from tagwright.formats.notes.templates import is_placeholder

_USUAL_NOTE = 1 << 15  # bytes


def read_notes(
    files: list[Source], root: Path, reading: FileAccount, members: list[Source] | None
) -> Iterator[Document]:
    """`members` are all the files of the archive, if these are in one."""
    reading.format = "Markdown"
    folders = Folders(reading.options.get("tags_column", ()), members)

    def read(file: Source) -> Note | None:
        if folders.passes_over(file.path, root):
            return None
        with file.open(_USUAL_NOTE) as opened:
            data = read_whole(opened, file.name)
        try:
            return _note(data, folders.conventions(file.path), reading.options.get("encoding"))
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from None

    for file, note in each_readable(files, read, reading, "notes"):
        if note is None:
            reading.skipped["templates and stubs"] += 1
            continue
        document = as_written(note, file.path, root)
        # The record of what `apply` added is found by a note's place on disk.
        yield confirmed_only(document, note, file.path) if file.on_disk else document


def _note(data: bytes, conventions: Conventions, encoding: str | None) -> Note | None:
    text, _ = decode_note(data, encoding)
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise InputError(limits.TOO_LONG)
    if is_placeholder(text := text.replace("\r\n", "\n")):
        return None
    note = parse_note(text, conventions)
    if len(note.tags) > limits.TAGS_PER_DOCUMENT:
        raise InputError(limits.TOO_MANY_TAGS)
    return None if note.is_stub else note
