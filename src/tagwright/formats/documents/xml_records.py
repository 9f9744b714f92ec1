"""The formats in XML, streamed. Nothing that a file refers to is ever fetched."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from tagwright.errors import InputError
from tagwright.formats.documents.json_shapes import recognise
from tagwright.formats.documents.marc import XML_FIELD, Catalogue
from tagwright.formats.documents.rows import (
    FileAccount,
    NoDocumentsError,
    Rows,
    Runs,
    VocabularyGivenError,
    counting,
    run_sizes,
    runs_of_records,
)
from tagwright.formats.documents.wordpress import wordpress_posts
from tagwright.formats.io import limits

_WORDPRESS = re.compile(r"<rss\b[^>]*wordpress\.org/export/")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


def read_xml(file: io.BufferedReader, head: str, reading: FileAccount) -> Runs:
    if _WORDPRESS.search(head):
        reading.format, reading.markup = "WordPress export", reading.markup or "html"
        # WordPress leaves in the control characters that were pasted, though XML forbids them.
        is_utf8 = b"<rss" in file.peek()
        items = chain.from_iterable(_finished(file, "item", reading, _CONTROLS * is_utf8))
        yield from runs_of_records(wordpress_posts(items, reading))
    elif XML_FIELD.search(head):
        reading.format, catalogue = "MARCXML", Catalogue(reading)
        for elements in _finished(file, "record", reading):
            yield from catalogue.xml_rows(elements)
    elif re.search(r"<post\s[^>]*\bhref=", head):
        reading.format = "XML"
        yield from _attributes(file, "post", reading)
    elif re.search(r"<row\s|<posts\b", head):
        reading.format = "Stack Exchange dump"
        yield from _attributes(file, "row", reading)
    elif re.search(r"<(\w+:)?RDF\b", head):
        raise VocabularyGivenError(reading.name)
    else:
        raise NoDocumentsError(
            f"{reading.name} is XML, but no Stack Exchange dump, MARCXML, or export of WordPress "
            "or Delicious. Convert it to CSV or JSON Lines."
        )


def _attributes(file: IO[bytes], unit: str, reading: FileAccount) -> Runs:
    """Records that are the attributes of the elements named `unit`."""
    done = 0
    for elements in _finished(file, unit, reading):
        records = [row.attrib for row in elements if row.get("PostTypeId", "1") == "1"]
        reading.skipped["answers and other posts"] += len(elements) - len(records)
        if records:
            recognise(records[0], reading)
            yield Rows.of_records(records, counting("record", done + 1))
            done += len(records)


def _finished(
    file: IO[bytes], unit: str, reading: FileAccount, ignored: bytes = b""
) -> Iterator[list[Element]]:
    """The elements named `unit`, a run at a time. Each is cut from the tree."""
    builder = TreeBuilder()
    top = builder.start("top", {})  # gives a hold on the tree while it is being built
    lines, idle, sizes = 1, 0, run_sizes()
    try:
        parser = XMLParser(target=builder, encoding=reading.options.get("encoding"))
        # An unfinished element is parsed anew with each block, so the blocks grow with it.
        while block := file.read(max(next(sizes), idle)):
            block = block.translate(None, ignored) if ignored else block
            parser.feed(block if len(top) or idle else block.lstrip())
            lines += block.count(b"\n")
            branch = _last_branch(top)
            if len(branch) > limits.NESTING:
                raise reading.error(f"by line {lines:,}", limits.TOO_DEEP.format(limits.NESTING))
            elements = _cut(branch, unit)
            idle = 0 if elements else idle + len(block)
            if idle > 3 * limits.DOCUMENT_CHARACTERS:
                raise reading.error(f"line {lines:,}", limits.TOO_LONG)
            yield elements
        parser.close()
    except InputError:
        raise
    except (ParseError, LookupError, ValueError) as error:  # the last two: its stated encoding
        cause, _, place = str(error).rpartition(": line")
        raise reading.error(
            f"line{place}" if cause else "line 1",
            f"this is not valid XML ({cause or error}). Fetch the file again, or if it misstates "
            "its encoding, name that with --encoding.",
        ) from None
    yield _named(list(top), unit)


def _last_branch(top: Element) -> list[Element]:
    """The elements that may still be open."""
    branch = [top]
    while len(branch[-1]) and len(branch) <= limits.NESTING:
        branch.append(branch[-1][-1])
    return branch


def _cut(branch: list[Element], unit: str) -> list[Element]:
    closed: list[Element] = []
    for element in branch:
        if _is_named(element.tag, unit):
            break
        closed += element[:-1]
        del element[:-1]
    return _named(closed, unit)


def _named(elements: list[Element], unit: str) -> list[Element]:
    holder = Element("")
    holder.extend(elements)
    names = {element.tag for element in holder.iter()}
    return [found for name in sorted(names) if _is_named(name, unit) for found in holder.iter(name)]


def _is_named(name: str, unit: str) -> bool:
    return name.rpartition("}")[2] == unit
