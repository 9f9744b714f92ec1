"""JSON Lines: one object per document."""

import json
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tagwright.corpus import Document, to_seconds
from tagwright.errors import InputError
from tagwright.formats.sources import display_name, open_text


class _Line(msgspec.Struct):
    id: str | int | None = None
    title: str | None = None
    text: str | None = None
    tags: list[str | int] | None = None
    user: str | int | None = None
    date: str | float | None = None


_decode = msgspec.json.Decoder(_Line).decode


def read_jsonl(path: Path) -> Iterator[Document]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                yield _document(line)
            except (msgspec.DecodeError, InputError) as error:
                raise InputError(
                    f"{display_name(path)}, line {number}: {str(error).rstrip('.')}. "
                    'Each line should be like {"text": "...", "tags": ["bread", "baking"]}.'
                ) from None


def _document(line: str) -> Document:
    record = _decode(line)
    if (
        record.text is None
        and record.title is None
        and not {"text", "title"} & json.loads(line).keys()
    ):
        raise InputError('there is no "text" or "title"')
    return Document(
        text=record.text or "",
        title=record.title or "",
        tags=tuple(map(str, record.tags or ())),
        id=None if record.id is None else str(record.id),
        user=None if record.user is None else str(record.user),
        date=to_seconds(record.date),
    )
