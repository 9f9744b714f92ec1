"""Reading documents from files and folders."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

from tagwright.corpus import Corpus, Document
from tagwright.errors import InputError
from tagwright.files import PathLike
from tagwright.formats.jsonl import read_jsonl
from tagwright.formats.options import ReadOptions
from tagwright.formats.sources import format_suffix
from tagwright.progress import track

_BATCH_DOCUMENTS = 8192
_BATCH_CHARACTERS = 8_000_000


def read(*paths: PathLike, **options: Unpack[ReadOptions]) -> Corpus:
    """Read files or folders into one corpus. `-` is standard input."""
    return Corpus.join(track("Reading", read_batches(*paths, **options)))


def read_batches(*paths: PathLike, **options: Unpack[ReadOptions]) -> Iterator[Corpus]:
    """As `read`, a bounded batch at a time."""
    batch: list[Document] = []
    size, first_id = 0, 1
    for file in [file for path in paths for file in _files(Path(path))]:
        for document in read_jsonl(file):
            batch.append(document)
            size += len(document.text)
            if len(batch) == _BATCH_DOCUMENTS or size > _BATCH_CHARACTERS:
                yield Corpus.of(batch, first_id)
                batch, size, first_id = [], 0, first_id + len(batch)
    if batch:
        yield Corpus.of(batch, first_id)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if format_suffix(file) in (".jsonl", ".ndjson")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        raise InputError(f"{path} holds no JSON Lines files (.jsonl or .jsonl.gz).")
    return files
