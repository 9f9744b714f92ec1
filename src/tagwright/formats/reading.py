"""Reading documents from files, folders, archives and tables in memory."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice, repeat
from pathlib import Path
from typing import IO, Any, Unpack, cast

from tagwright.corpus import Corpus
from tagwright.formats import folders
from tagwright.formats.documents.detection import read_rows, seekable
from tagwright.formats.documents.extreme_classification import find_split, read_split
from tagwright.formats.documents.folder_tags import folder_tags, folders_of, wanted_folder_tags
from tagwright.formats.documents.json_shapes import GITHUB_EVENTS
from tagwright.formats.documents.logs import gather_posts, join_logs
from tagwright.formats.documents.options import ReadOptions, check_options
from tagwright.formats.documents.plugins import has_reader
from tagwright.formats.documents.rows import FileAccount, NoDocumentsError, Runs, collector_paused
from tagwright.formats.documents.summary import one_line, skipped_note
from tagwright.formats.documents.tables import Interpreter
from tagwright.formats.documents.text_files import read_text_files
from tagwright.formats.io.sources import Source, display_name, read_whole
from tagwright.formats.vocabularies.reading import read_vocabulary
from tagwright.progress import log, track
from tagwright.spooling import Spool
from tagwright.vocabulary import Vocabulary

Part = tuple[FileAccount, Corpus]  # what one file, or one folder of notes, gave
Batches = Iterator[Part]
_BATCH_CHARACTERS = 6_000_000
_DOCUMENT_OVERHEAD = 500  # characters
_FILES_PER_BATCH = 64
_ARCHIVES = (b"PK\x03\x04", b"7z\xbc\xaf")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}


def read(*data: Any, **options: Unpack[ReadOptions]) -> Corpus:
    """Read files, folders, frames or dicts of columns into one corpus. `-` is standard input.

    A tagging log among them is joined to a table of texts with the same ids.
    """
    return _announced(*read_with_account(*data, **options))


def read_with_vocabulary(
    data: Iterable[Any],
    paths: Sequence[Path],
    language: str | None,
    options: ReadOptions,
    spool: Spool | None = None,
) -> tuple[Corpus, Vocabulary]:
    """As `read` and `read_vocabulary`, where each depends on the other.

    Labels are by default in the documents' language. Where the vocabulary lists the tags, folders
    are not taken for tags unless that is asked.
    """
    from tagwright.text.stems import language_code

    (parts, readings), vocabulary = _read_parts(data, options, spool), Vocabulary()
    if paths:
        language = language or language_code(Corpus.join(corpus for _, corpus in parts))
        vocabulary = read_vocabulary(*paths, language=language)
    if vocabulary.concepts and "folder_tags" not in options:
        parts = [(reading, _without_folder_tags(corpus, reading)) for reading, corpus in parts]
    return _announced(_joined(parts, readings), readings), vocabulary


def _announced(corpus: Corpus, readings: list[FileAccount]) -> Corpus:
    log.info(one_line(len(corpus), readings, "document" if corpus.counts is None else "tag"))
    return corpus


def read_with_account(
    *data: Any, **options: Unpack[ReadOptions]
) -> tuple[Corpus, list[FileAccount]]:
    """As `read`, with what was understood of each file."""
    parts, readings = _read_parts(data, options)
    return _joined(parts, readings), readings


def _read_parts(
    data: Iterable[Any], options: ReadOptions, spool: Spool | None = None
) -> tuple[list[Part], list[FileAccount]]:
    walk = _Walk(options)
    arriving = track("Reading", walk.batches(data))
    if spool:
        arriving = ((reading, batch.spooled(spool)) for reading, batch in arriving)
    by_file = groupby(arriving, lambda pair: id(pair[0]))
    parts = []
    with collector_paused():
        for _, pairs in by_file:
            readings, batches = zip(*pairs, strict=True)
            parts.append((readings[0], _with_folder_tags(Corpus.join(batches), readings[0])))
    if not parts:
        names = " and ".join(dict.fromkeys(reading.name for reading in walk.readings[:3]))
        left = skipped_note(walk.readings)
        raise NoDocumentsError(f"There are no documents in {names or 'what was given'}.{left}")
    return parts, walk.readings


def _joined(parts: list[Part], readings: list[FileAccount]) -> Corpus:
    corpora = join_logs(_each_issue_once(parts))
    corpus = corpora[0] if len(corpora) == 1 else Corpus.join(corpora)
    if headings := tuple(chain.from_iterable(reading.headings for reading in readings)):
        corpus = replace(corpus, headings=headings)
    return corpus


def read_batches(*data: Any, **options: Unpack[ReadOptions]) -> Iterator[Corpus]:
    """As `read`, a bounded batch at a time.

    Logs are held whole, and are not joined to texts. Folders are not taken for tags.
    """
    walk, runs, size, count = _Walk(options), [], 0, 0
    for _, run in walk.batches(data):
        runs.append(run)
        count += len(run)
        size += sum(map(len, run.texts)) + _DOCUMENT_OVERHEAD * len(run)
        if size > _BATCH_CHARACTERS:
            yield Corpus.join(runs)
            runs, size = [], 0
    if runs:
        yield Corpus.join(runs)
    log.info(one_line(count, walk.readings))


def _with_folder_tags(corpus: Corpus, reading: FileAccount) -> Corpus:
    wanted = wanted_folder_tags(reading.options)
    if not reading.ids_are_paths or wanted is False:
        return corpus
    # Keywords are the authors' tags, so the owner's folders come before them.
    own = [()] * len(corpus) if reading.keywords_are_tags and not wanted else corpus.tags
    paths = list(map(folders_of, corpus.ids))
    if not (found := folder_tags(paths, sum(map(bool, own)), bool(wanted))):
        return corpus
    reading.own_tags = corpus.tags
    pairs = zip(found, own, strict=True)
    return replace(corpus, tags=[tuple(dict.fromkeys(chain(*pair))) for pair in pairs])


def _without_folder_tags(corpus: Corpus, reading: FileAccount) -> Corpus:
    own, reading.own_tags = reading.own_tags, None
    return replace(corpus, tags=list(own)) if own and len(own) == len(corpus) else corpus


def _each_issue_once(parts: list[Part]) -> list[Part]:
    """Each event about an issue repeats it. The last one has its latest labels."""
    events = [part for part in parts if part[0].format == GITHUB_EVENTS]
    if not events:
        return parts
    reading, issues = events[0][0], Corpus.join(corpus for _, corpus in events)
    keys = zip(issues.ids, issues.users, map(str, issues.dates), strict=True)
    last = {key: row for row, key in enumerate(keys)}
    reading.skipped["earlier events"] += len(issues) - len(last)
    others = [part for part in parts if part[0].format != GITHUB_EVENTS]
    return [*others, (reading, issues.take(list(last.values())))]


class _Walk:
    """Goes through what the user named, and keeps an account of each file."""

    def __init__(self, options: ReadOptions) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        self.options = cast(ReadOptions, given)
        check_options(self.options)
        self.readings: list[FileAccount] = []

    def batches(self, data: Iterable[Any]) -> Batches:
        done = 0
        for reading, batch in chain.from_iterable(map(self._anything, data)):
            if len(batch):
                yield reading, with_ids(batch, done + 1)
                done += len(batch)

    def _start(self, name: str) -> FileAccount:
        self.readings.append(FileAccount(name, self.options))
        return self.readings[-1]

    def _anything(self, data: Any) -> Batches:
        if not isinstance(data, str | os.PathLike):
            from tagwright.formats.documents.frames import read_in_memory

            reading = self._start("the table")
            return self._table(read_in_memory(data, reading), reading)
        path = Path(data).expanduser()
        if path.is_dir():
            return self._several(folders.files_in(path), display_name(path), path)
        return self._file(Source.of(path))

    def _file(self, source: Source, members: list[Source] | None = None) -> Batches:
        """`members` are all the files of the archive, if this one is in one."""
        if "data_format" in self.options:
            return self._by_content(source, members is not None)
        if source.suffix in folders.NOTE_SUFFIXES:
            return self._several([source], source.name, source.path.parent)
        if folders.is_office(source):
            return self._office(source)
        if split := find_split(source, partial(folders.beside, source, members)):
            reading = self._start(source.name)
            return self._table(read_split(split, reading), reading)
        return self._by_content(source, members is not None)

    def _by_content(self, source: Source, in_archive: bool) -> Batches:
        with source.open() as file:
            if file.peek().startswith(b"%PDF-") and not has_reader(source.suffix):
                yield from self._misnamed(source, file, ".pdf")
                return
            if not file.peek().startswith(_ARCHIVES):
                reading = self._start(source.name)
                yield from self._table(read_rows(source, file, reading), reading)
                return
            from tagwright.formats.documents.workbooks import read_workbook
            from tagwright.formats.io.archives import open_archive

            with seekable(source, file) as whole, open_archive(whole, source.name) as members:
                parts = {member.path.as_posix() for member in members}
                if _WORKBOOK_PARTS & parts:
                    reading = self._start(source.name)
                    yield from self._table(read_workbook(whole, reading), reading)
                elif "word/document.xml" in parts:
                    whole.seek(0)
                    yield from self._misnamed(source, whole, ".docx")
                elif in_archive:
                    raise NoDocumentsError(f"{source.name} is an archive in an archive. Unpack it.")
                else:
                    yield from self._several(folders.visible(members), source.name, Path(), members)

    def _misnamed(self, source: Source, file: IO[bytes], suffix: str) -> Batches:
        """A PDF or Word file whose name does not say so, such as standard input."""
        content = partial(io.BytesIO, read_whole(file, source.name))
        return self._office(Source(source.name, Path(source.path.name + suffix), content))

    def _office(self, source: Source) -> Batches:
        names = (source.path.stem + suffix for suffix in folders.SUBJECT_SUFFIXES)
        found = filter(None, (folders.beside(source, None, name) for name in names))
        choice = folders.ChosenFiles("texts", [source], dict(zip(repeat(source.path), found)))
        return self._one_per_file(choice, source.path.parent, self._start(source.name))

    def _one_per_file(
        self,
        choice: folders.ChosenFiles,
        root: Path,
        reading: FileAccount,
        members: list[Source] | None = None,
    ) -> Batches:
        reading.ids_are_paths = True
        if choice.kind == "notes":
            from tagwright.formats.notes.reading import read_notes

            documents = read_notes(choice.files, root, reading, members)
        else:
            documents = read_text_files(choice.files, choice.subjects, root, reading)
        while batch := list(islice(documents, _FILES_PER_BATCH)):
            yield reading, Corpus.of(batch)

    def _several(
        self, files: list[Source], name: str, root: Path, members: list[Source] | None = None
    ) -> Batches:
        wanted, reading = (
            folders.without(files, root, self.options.get("exclude_path", ())),
            self._start(name),
        )
        choice = folders.choose(wanted)
        reading.skipped["excluded files"] = len(files) - len(wanted)
        reading.skipped["other files"] = len(wanted) - len(choice.files) - len(choice.subjects)
        if files and not wanted:
            return
        if choice.kind != "tables":
            yield from self._one_per_file(choice, root, reading, members)
            return
        refusals = []
        for file in choice.files:
            known = len(self.readings)
            try:
                yield from self._file(file, members)
            except NoDocumentsError as error:
                refusals.append(error)
                del self.readings[known:]
                reading.skipped["files without documents"] += 1
        if len(refusals) == len(choice.files):
            raise next(iter(refusals), None) or NoDocumentsError(
                f"{name} holds no Markdown notes, texts, PDF or Word files, or tables."
            )

    def _table(self, runs: Runs, reading: FileAccount) -> Batches:
        with closing(runs):  # before the file under it is closed
            batches = map(Interpreter(reading).documents, runs)
            for batch in batches:
                yield reading, gather_posts(chain([batch], batches)) if reading.is_log else batch


def with_ids(batch: Corpus, first: int) -> Corpus:
    """Give a document without an id its position."""
    if not any(batch.ids):
        return replace(batch, ids=list(map(str, range(first, first + len(batch)))))
    if all(batch.ids):
        return batch
    return replace(batch, ids=[own or str(n) for n, own in enumerate(batch.ids, first)])
