"""A document per line: fastText's format, plain texts, and lists of tags with counts."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TextIO

from tagwright.formats import limits
from tagwright.formats.rows import BATCH_CHARACTERS, Place, Reading, Rows, Runs

LABEL = "__label__"
_LABELS = re.compile(rf"(?<!\S){LABEL}(\S*)\s*")
_LEADING_LABELS = re.compile(rf"\s*((?:{LABEL}\S*\s*)*)(?:,\s)?")
_COUNT_LAST = re.compile(r"\s*(?P<tag>\S+(?: \S+){0,2}?):? +\(?(?P<count>\d+)\)?\s*")
_COUNT_FIRST = re.compile(r"\s*(?P<count>\d+) +(?P<tag>\S+(?: \S+){0,2})\s*")  # from uniq -c


def line_blocks(file: TextIO, reading: Reading) -> Iterator[tuple[list[str], Place]]:
    """The lines that hold something, a few megabytes at a time, and where each one is."""
    first = 1
    while block := file.read(BATCH_CHARACTERS):
        rest = file.readline(limit := 8 * limits.DOCUMENT_CHARACTERS)  # JSON's escapes take room
        lines = (block + rest).removesuffix("\n").split("\n")
        if len(rest) == limit:
            raise reading.error(f"line {first + len(lines) - 1:,}", limits.TOO_LONG)
        if filled := list(filter(str.strip, lines)):
            yield filled, partial(_place, lines, first)
        first += len(lines)


def _place(lines: list[str], first: int, row: int) -> str:
    numbers = [number for number, line in enumerate(lines, first) if line.strip()]
    return f"line {numbers[row]:,}"


def read_fasttext(file: TextIO, reading: Reading) -> Runs:
    reading.format, reading.markup = "fastText", reading.markup or "none"
    for lines, place in line_blocks(file, reading):
        yield Rows.of_cells(["text", "labels"], list(map(_labelled, lines)), place)


def _labelled(line: str) -> tuple[str, tuple[str, ...]]:
    _, leading, text = _LEADING_LABELS.split(line, 1)
    labels = leading.replace(LABEL, " ").split()
    if LABEL in text:  # fastText takes labels anywhere in the line
        labels, text = labels + _LABELS.findall(text), _LABELS.sub("", text)
    return text.rstrip(), tuple(labels)


def read_lines(file: TextIO, head: str, reading: Reading) -> Runs:
    top = [line for line in head.split("\n", 50)[:50] if line.strip()]
    counted = [form for form in (_COUNT_LAST, _COUNT_FIRST) if all(map(form.fullmatch, top))]
    reading.format = "list of tags" if counted else "lines of text"
    for lines, place in line_blocks(file, reading):
        if not counted:
            yield Rows.of_cells(["text"], list(zip(lines)), place)
            continue
        found = list(map(counted[0].fullmatch, lines))
        if None in found:
            raise reading.error(place(found.index(None)), "expected a tag and a count. Correct it.")
        cells = [one.group("tag", "count") for one in found if one]
        yield Rows.of_cells(["tag", "count"], cells, place)
