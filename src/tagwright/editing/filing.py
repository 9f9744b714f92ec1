"""The tags that notes have already, by the folders that they are filed in."""

import os
from collections.abc import Callable, Sequence
from itertools import chain, islice
from pathlib import Path

from tagwright.editing.note_files import NoteFile
from tagwright.editing.plan import Plan
from tagwright.formats.documents.folder_tags import folder_tags, folders_of, wanted_folder_tags
from tagwright.formats.documents.options import ReadOptions
from tagwright.formats.documents.tag_cells import Tags
from tagwright.formats.folders import NOTE_SUFFIXES
from tagwright.formats.io.sources import as_unicode

_SAMPLED = 200  # notes from beside the named folders, which show how the whole is kept


def filed_under(
    files: list[NoteFile],
    named: Sequence[Path],
    knows: Callable[[str], bool],
    options: ReadOptions,
) -> list[Tags]:
    """Each note's topic folders, as reading the whole collection would give them.

    The user may have named only a part of it. `knows` tells a model's tags, by which the rest is
    found.
    """
    if (wanted := wanted_folder_tags(options)) is False:
        return [()] * len(files)
    topics = list(dict.fromkeys(chain(*(_topics_around(path.resolve(), knows) for path in named))))
    tops = sorted({topic.parent for topic in topics})
    read = {file.real for file in files}
    others = (path for topic in topics for path in _some_notes(topic, _SAMPLED // len(topics) + 2))
    judged = files + Plan().read([path for path in others if path not in read], options)

    def folders(file: NoteFile) -> list[str]:
        top = next(filter(file.real.is_relative_to, tops), file.home)
        return folders_of(file.real.relative_to(top).as_posix())

    tagged = sum(bool(file.persons_tags()) for file in judged)
    found = folder_tags(list(map(folders, judged)), tagged, bool(wanted))
    return found[: len(files)] if found else [()] * len(files)


def _topics_around(path: Path, knows: Callable[[str], bool]) -> list[Path]:
    """The outermost folders that are tags, where this lies in one and others stand beside it."""
    for folder in (*reversed(path.parents), path):
        # `/home` beside `/media` is no collection, whatever the tags are called.
        if Path.home().is_relative_to(folder.parent):
            continue
        if knows(as_unicode(folder.name)) and os.access(folder.parent, os.R_OK):
            beside = sorted(one for one in folder.parent.iterdir() if os.path.isdir(one))
            if len(topics := [one for one in beside if knows(as_unicode(one.name))]) > 1:
                return topics
    return []


def _some_notes(folder: Path, count: int) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in NOTE_SUFFIXES)
    return list(islice(filter(Path.is_file, found), count))
