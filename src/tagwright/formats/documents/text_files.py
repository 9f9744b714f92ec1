"""A document per file of text, PDF or Word, with its subjects in a file beside it as in Annif."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from tagwright.corpus import Document
from tagwright.errors import InputError
from tagwright.formats.documents import office
from tagwright.formats.documents.detection import read_rows
from tagwright.formats.documents.rows import FileAccount, NoDocumentsError
from tagwright.formats.documents.tables import Interpreter
from tagwright.formats.io import limits
from tagwright.formats.io.sources import Source, as_unicode, decoding, read_whole
from tagwright.progress import log

Content = TypeVar("Content")
_USUAL_TEXT = 1 << 16  # bytes
_KINDS = {".txt": "text", ".pdf": "PDF", ".docx": "Word", ".docm": "Word", ".json": "JSON"}


def read_text_files(
    files: list[Source], subjects: Mapping[Path, Source], root: Path, reading: FileAccount
) -> Iterator[Document]:
    kinds = " and ".join(sorted({_KINDS[file.suffix] for file in files}))
    reading.format = f"{kinds} files" + ", with subjects beside them" * bool(subjects)

    def read(file: Source) -> list[Document]:
        return _documents(file, subjects.get(file.path), bool(subjects), reading)

    for file, documents in each_readable(files, read, reading, "files"):
        name = as_unicode(file.path.relative_to(root).with_suffix("").as_posix())
        yield from (replace(document, id=document.id or name) for document in documents)


def each_readable(
    files: list[Source], read: Callable[[Source], Content], reading: FileAccount, noun: str
) -> Iterator[tuple[Source, Content]]:
    """One that cannot be read is named and skipped, unless none can be."""
    failures = []
    for file in files:
        try:
            content = read(file)
        except (InputError, OSError) as error:
            failures.append(error)
        else:
            yield file, content
    if len(failures) == len(files):
        raise failures[0]
    reading.skipped[f"unreadable {noun}"] += len(failures)
    for failure in failures:
        log.warning(f"Skipped {failure}")


def _documents(
    file: Source, subjects: Source | None, others_have_subjects: bool, reading: FileAccount
) -> list[Document]:
    if file.suffix == ".json":
        return _of_json(file, FileAccount(file.name, reading.options))
    encoding = reading.options.get("encoding")
    document = (
        _of_office(file) if file.suffix in office.SUFFIXES else Document(_text(file, encoding))
    )
    if subjects or others_have_subjects:  # an author's keywords are not of the same vocabulary
        lines = _text(subjects, encoding).splitlines() if subjects else []
        document = replace(document, tags=tuple(filter(None, map(_subject, lines))))
    elif document.tags:
        reading.keywords_are_tags = True
    if len(document.text) > limits.DOCUMENT_CHARACTERS:
        raise InputError(f"{file.name}: {limits.TOO_LONG}")
    if len(document.tags) > limits.TAGS_PER_DOCUMENT:
        raise InputError(f"{file.name}: {limits.TOO_MANY_TAGS}")
    return [document]


def _of_json(source: Source, reading: FileAccount) -> list[Document]:
    with source.open(_USUAL_TEXT) as file:
        batches = map(Interpreter(reading).documents, read_rows(source, file, reading))
        return [document for batch in batches for document in batch]


def _of_office(source: Source) -> Document:
    with source.open(_USUAL_TEXT) as file:
        data = read_whole(file, source.name)
    try:
        text, title, keywords = office.read_content(data, source.suffix)
    except InputError as error:
        raise NoDocumentsError(f"{source.name}: {error}") from None
    return Document(text, title or as_unicode(source.path.stem), keywords)


def _subject(line: str) -> str:
    """`<uri>`, a tab and a label; or a label alone."""
    return line.split("\t")[0].strip().removeprefix("<").removesuffix(">")


def _text(source: Source, encoding: str | None) -> str:
    with source.open() as file, decoding(file, source.name, encoding) as text:
        return str(read_whole(text, source.name))
