"""MARC files that take new fields, and keep every other byte of their records."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from tagwright.formats.documents.marc import XML_FIELD, Field, Record, is_record, xml_fields
from tagwright.formats.documents.marc_binary import RECORD_END, binary_records, is_binary_marc
from tagwright.formats.documents.options import ReadOptions
from tagwright.formats.documents.rows import FileAccount
from tagwright.formats.io.sources import Source, head_text, read_whole

_MARCXML = re.compile(rf"(?s)\s*<.*?{XML_FIELD.pattern}")
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""")
_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def holds_marc(path: Path, options: ReadOptions) -> bool:
    kind = options.get("data_format")
    with Source.of(path).open() as file:
        is_xml = kind in (None, "xml") and _MARCXML.match(head_text(file, options.get("encoding")))
        return kind == "marc" or bool(is_xml) or (not kind and is_binary_marc(file.peek()))


def open_marc(path: Path, reading: FileAccount) -> "BinaryFile | XmlFile":
    with Source.of(path).open() as file:
        data = read_whole(file, reading.name)
    is_binary = is_binary_marc(data) or reading.options.get("data_format") == "marc"
    return (BinaryFile if is_binary else XmlFile)(data, reading)


def _places(record: Record, new: Sequence[Field]) -> Iterator[tuple[int, Field]]:
    """Each new field, in order, with how many of the record's fields come before it."""
    for one in sorted(new, key=lambda field: field.number):
        before = [n for n, old in enumerate(record, 1) if old.number <= one.number]
        yield max(before, default=0), one


class BinaryFile:
    foreign_suffixes = (".xml", ".marcxml", ".gz")

    def __init__(self, data: bytes, reading: FileAccount) -> None:
        self._records = list(binary_records(io.BytesIO(data), reading))
        self._parts = [record.data for record in self._records] + [data.rpartition(RECORD_END)[2]]
        self.records = [record.fields(None) for record in self._records]

    def add(self, number: int, new: Sequence[Field]) -> bool:
        """False if the record has no room for the fields."""
        data = self._records[number].with_fields(_places(self.records[number], new))
        self._parts[number] = data or self._parts[number]
        return data is not None

    def encode(self) -> bytes:
        return b"".join(self._parts)


@dataclass
class _Layout:
    """Where a record's fields start, and then its end tag; and how they are indented."""

    prefix: str  # of its elements' names
    starts: list[int] = field(default_factory=list)
    indents: tuple[str, str] = ("", "")  # before a field, and before a subfield


class XmlFile:
    foreign_suffixes = (".mrc", ".marc", ".gz")

    def __init__(self, data: bytes, reading: FileAccount) -> None:
        declared = _DECLARED.match(data)
        self._encoding = (
            _MARKS.get(data[:2])
            or reading.options.get("encoding")
            or (declared[1].decode() if declared else "utf-8")
        )
        self.records: list[Record] = []
        self._layouts: list[_Layout] = []
        self._insertions: list[tuple[int, bytes]] = []
        try:
            self._data = data.decode(self._encoding).encode()
            self._parse()
        except (expat.ExpatError, LookupError, UnicodeError) as error:
            raise reading.error(
                f"line {getattr(error, 'lineno', 1):,}",
                f"this is not valid XML ({error}). Fetch the file again, or if it misstates its "
                "encoding, name that with --encoding.",
            ) from None

    def _parse(self) -> None:
        parser, builder = expat.ParserCreate("utf-8"), TreeBuilder()
        text = self._data.removeprefix(codecs.BOM_UTF8).lstrip()
        skipped, starts = len(self._data) - len(text), dict[Element, int]()

        def start(name: str, attributes: dict[str, str]) -> None:
            element = builder.start(name, attributes)
            if attributes.get("tag"):
                starts[element] = skipped + parser.CurrentByteIndex

        def end(name: str) -> None:
            element = builder.end(name)
            if name.rpartition(":")[2] == "record" and is_record(element):
                places = [starts[child] for child in element if child in starts]
                places.append(skipped + parser.CurrentByteIndex)
                self.records.append(xml_fields(element, None))
                self._layouts.append(self._layout(element, places))
                element.clear()
                starts.clear()

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.buffer_text = builder.data, True
        parser.Parse(text, True)

    def _layout(self, record: Element, starts: list[int]) -> _Layout:
        outer = self._data[self._before_space(starts[0]) : starts[0]].decode()
        inner = next((child.text or "" for child in record if len(child)), "")
        inner = inner.replace("\n", "\r\n") if "\r\n" in outer else inner
        return _Layout(record.tag.removesuffix("record"), starts, (outer, inner * inner.isspace()))

    def _before_space(self, place: int) -> int:
        while self._data[place - 1 : place].isspace():
            place -= 1
        return place

    def add(self, number: int, new: Sequence[Field]) -> bool:
        layout = self._layouts[number]
        prefix, (outer, inner) = layout.prefix, layout.indents
        for place, one in _places(self.records[number], new):
            first, second = map(quoteattr, one.indicators)
            parts = [
                f"{inner}<{prefix}subfield code={quoteattr(code)}>{escape(text)}</{prefix}subfield>"
                for code, text in one.subfields
            ]
            element = (
                f"{outer}<{prefix}datafield tag={quoteattr(one.number)} ind1={first} ind2={second}>"
                f"{''.join(parts)}{outer * bool(inner)}</{prefix}datafield>"
            )
            self._insertions.append((self._before_space(layout.starts[place]), element.encode()))
        return True

    def encode(self) -> bytes:
        parts, done = [], 0
        for place, element in sorted(self._insertions, key=lambda pair: pair[0]):
            parts += [self._data[done:place], element]
            done = place
        text = b"".join([*parts, self._data[done:]]).decode()
        return text.encode(self._encoding, "xmlcharrefreplace")
