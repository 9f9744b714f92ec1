"""Finding the notes to edit, and replacing one without losing anything."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from tagwright.corpus import Document
from tagwright.errors import InputError
from tagwright.files import replacing
from tagwright.formats.folders import NOTE_SUFFIXES, choose, files_in, without
from tagwright.formats.io.sources import Source
from tagwright.formats.notes.applied import Change, find_record, read_record, unconfirmed
from tagwright.formats.notes.markdown import Note, as_written, decode_note, parse_note
from tagwright.formats.notes.programs import Conventions
from tagwright.formats.notes.recognition import Marks, presumed_changes
from tagwright.formats.notes.templates import is_placeholder
from tagwright.text.tag_names import fold


@dataclass(frozen=True)
class NoteFile:
    path: Path  # as the user would name it
    real: Path  # with links resolved
    home: Path  # the folder that has its record, or is to get one
    data: bytes
    codec: str
    note: Note

    @classmethod
    def read(
        cls,
        path: Path,
        within: Path,
        encoding: str | None,
        conventions: Conventions,
        templates: bool = False,
    ) -> Self | None:
        """None for a template or a stub, unless `templates` asks for those too."""
        real = path.resolve()
        if not real.is_relative_to(within):
            raise InputError(f"it is a link to {real}, outside the folder. Name it to edit it.")
        data = real.read_bytes()
        source, codec = decode_note(data, encoding)
        if not templates and is_placeholder(source):
            return None
        note, home = parse_note(source, conventions), Path(find_record(str(real)) or within)
        return cls(path, real, home, data, codec, note) if templates or not note.is_stub else None

    @cached_property
    def document(self) -> Document:
        return as_written(self.note, self.path, Path())

    @cached_property
    def marks(self) -> Marks:
        return Marks(self.real, self.note)

    def history(self) -> list[Change]:
        if find_record(str(self.real)) is None:
            return []
        return presumed_changes(read_record(str(self.home)), self.marks)

    def persons_tags(self) -> list[str]:
        added = unconfirmed(self.history())
        return [tag for tag in self.note.tags if fold(tag) not in added]

    def encode(self, source: str) -> bytes:
        """The bytes to write, once it is sure that they can be."""
        state = self.real.stat()
        if not state.st_mode & stat.S_IWUSR or not os.access(self.real, os.W_OK):
            raise InputError("it is read-only.")
        if state.st_nlink > 1:
            raise InputError("it has hard links, which would no longer share its text.")
        if self.note.source.encode(self.codec) != self.data:
            raise InputError("its encoding cannot be written back exactly. Save it as UTF-8.")
        try:
            return source.encode(self.codec)
        except UnicodeEncodeError:
            raise InputError(f"{self.codec} cannot hold its new tags. Save it as UTF-8.") from None

    def replace(self, data: bytes) -> None:
        state = self.real.stat()
        with replacing(self.real, tidy=False) as file:
            new = os.stat(file.name)
            if sys.platform != "win32" and (state.st_uid, state.st_gid) != (new.st_uid, new.st_gid):
                os.chown(file.name, state.st_uid, state.st_gid)
            shutil.copystat(self.real, file.name)  # with any extended attributes
            if sys.platform == "darwin":  # this moves its creation back, by which notes are sorted
                os.utime(file.name, (state.st_atime, state.st_birthtime))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # the slow step, so that the rename follows the check at once
            if self.real.read_bytes() != self.data:
                raise InputError("it was edited meanwhile. Run the command again.")


def holds_notes(path: Path) -> bool:
    if path.is_dir():
        return choose(files_in(path)).kind == "notes"
    return path.suffix.lower() in NOTE_SUFFIXES


def find_notes(
    paths: Iterable[Path], excluded: str | Sequence[str] = ()
) -> Iterator[tuple[Path, Path, bool]]:
    """Each note once, however many names it has, with the folder that it must stay within.

    The flag says that the user named that folder, and not the note.
    """
    seen = set()
    # Outer folders go first, so that one of them gets the record and not each inner one.
    for named in sorted(paths, key=lambda path: len(path.resolve().parts)):
        within = named.resolve() if named.is_dir() else named.resolve().parent
        found, root = (files_in(named), named) if named.is_dir() else ([Source.of(named)], Path())
        files = [file.path for file in without(found, root, excluded)]
        for path in sorted(files, key=lambda path: (path.is_symlink(), path.parts)):
            if path.suffix.lower() in NOTE_SUFFIXES and (real := path.resolve()) not in seen:
                seen.update([real] * real.is_relative_to(within))
                yield path, within, path != named
