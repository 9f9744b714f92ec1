"""The title, summary and subjects of MARC 21 records."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from msgspec import structs

from tagwright.formats.documents.marc_schemes import CLASSES, THESAURI, authority_key, scheme_of
from tagwright.formats.documents.rows import FileAccount, NoDocumentsError, Rows, counting
from tagwright.vocabulary import Heading

PROVENANCE, PROCESS = "883", "tagwright"  # the field, and its $a for the subjects that we add
KEYWORDS, CHAINS = "653", "689"  # uncontrolled terms, and German libraries' subject chains

# The subfields that make up each subject field's heading.
_HEADINGS = (
    dict.fromkeys(["600", "610", "630", "647", CHAINS], "abcdfgklmnopqrst")
    | dict.fromkeys(["648", "650", "651", "655"], "abg")
    | {"611": "acdefgklnpqst"}
)
# Each subdivision is a tag of its own, with the field that it would have as a heading.
_SUBDIVISIONS = {"v": "655", "x": "650", "y": "648", "z": "651"}
_UNDIVIDED = ("fast", "gnd")  # in these, a heading with its subdivisions is one concept
_SUMMARIES = {"520": "ab", "505": "at"}
_SUBJECTS = frozenset([KEYWORDS, *_HEADINGS, *CLASSES])
WANTED = frozenset(["001", "008", "200", "245", PROVENANCE, *_SUBJECTS, *_SUMMARIES])
XML_FIELD = re.compile(r"<(\w+:)?(leader|controlfield|datafield)\b")
_LAST_INITIAL = re.compile(r"(\b[A-Z]|\betc)\.$")
_NOT_SORTED = re.compile("[\x88\x89\x98\x9c]|<<|>>")  # marks around a leading article


class Field(NamedTuple):
    number: str
    indicators: str
    subfields: tuple[tuple[str, str], ...]  # a control field has one, without a code

    def values(self, codes: Container[str]) -> list[str]:
        return [value for code, value in self.subfields if code in codes]

    @property
    def links(self) -> set[int]:
        """The linking numbers in $8, which is `1\\p` or `1.2\\p`."""
        numbers = (re.match(r"\s*(\d{1,9})", value) for value in self.values(["8"]))
        return {int(found[1]) for found in numbers if found}


Record = Sequence[Field]


def is_record(element: Element) -> bool:
    """OAI-PMH and SRU wrap each record in a `record` of their own, which has no fields."""
    return any(child.get("tag") for child in reversed(element))


def xml_fields(record: Element, wanted: Container[str] | None = WANTED) -> Record:
    return [
        Field(
            number,
            (field.get("ind1") or " ") + (field.get("ind2") or " "),
            tuple([(part.get("code") or "?", part.text or "") for part in field])
            or (("", field.text or ""),),
        )
        for field in record
        if (number := field.get("tag")) and (wanted is None or number in wanted)
    ]


def unconfirmed_links(record: Record) -> set[int]:
    """The links of the subjects that `apply` added, and that still count as a machine's alone."""
    return {
        link
        for field in record
        if field.number == PROVENANCE and field.indicators[0] == "0"
        if PROCESS in field.values(["a"])
        for link in field.links
    }


class Catalogue:
    """Makes rows of one file's records. Each scheme and field number is a column of tags too."""

    def __init__(self, reading: FileAccount) -> None:
        named = reading.options.get("tags_column", "subjects")
        self.columns = [named] if isinstance(named, str) else list(named)
        self.reading, self.done = reading, 0
        self.schemes: dict[str, None] = {}
        self._parsed: dict[Field, list[list[str]]] = {}
        self._tags: dict[str, str] = {}  # by authority key
        self._owners: dict[tuple[str, str], str] = {}  # authority keys, by scheme and label
        reading.markup = reading.markup or "none"

    def xml_rows(self, elements: Iterable[Element]) -> Iterator[Rows]:
        if records := [xml_fields(one) for one in elements if is_record(one)]:
            yield self.rows(records)

    def rows(self, records: Sequence[Record]) -> Rows:
        if not self.done:
            numbers = {field.number for record in records for field in record}
            if "200" in numbers and "245" not in numbers:
                raise NoDocumentsError(f"{self.reading.name} is UNIMARC. Export it as MARC 21.")
        rows = Rows.of_records(
            list(map(self._document, records)), counting("record", self.done + 1)
        )
        self.done += len(records)
        return replace(rows, names=list(dict.fromkeys([*rows.names, *self.schemes])))

    def _subjects(self, fields: Iterable[Field]) -> list[list[str]]:
        """The tags of these fields, for each of `columns`."""
        known = self._parsed.get
        found = [known(one) or self._parse(one) for one in fields if one.number in _SUBJECTS]
        by_column = zip(*found or [[[] for _ in self.columns]], strict=True)
        return [list(dict.fromkeys(chain(*tags))) for tags in by_column]

    def _document(self, record: Record) -> dict[str, Any]:
        found: dict[str, Any] = {"id": None, "title": "", "date": None}
        texts = []
        for field in record:
            if field.number in _SUMMARIES:
                texts.append(" ".join(field.values(_SUMMARIES[field.number])))
            elif field.number == "245":
                found["title"] = _plain(" ".join(field.values("abnp"))).rstrip(" /:;,=.")
            elif field.number == "001":
                found["id"] = field.subfields[0][1]
            elif field.number == "008":
                year = field.subfields[0][1][7:11]
                found["date"] = year if year.isdigit() and "1000" <= year <= "2200" else None
        if added := unconfirmed_links(record):
            ours = [one for one in record if one.number in _SUBJECTS and one.links & added]
            self.reading.skipped["unconfirmed subjects"] += len(ours)
            record = [one for one in record if one not in ours]
        found["text"] = "\n".join(texts)
        return found | dict(zip(self.columns, self._subjects(record), strict=True))

    def _parse(self, field: Field) -> list[list[str]]:
        tags = self._parsed[field] = [[] for _ in self.columns]
        for heading in field_headings(field):
            self.schemes[heading.scheme.partition("/")[0] or field.number] = None
            for column, own in zip(self.columns, tags, strict=True):
                if _is_in(column.lower(), field.number, heading.scheme):
                    self.reading.headings[tagged := self._tagged(heading)] = None
                    own.append(tagged.tag)
        return tags

    def _tagged(self, heading: Heading) -> Heading:
        """One id has one tag, its first label. Two ids of one scheme never share a tag."""
        if heading.id is None:
            return heading
        key, label = authority_key(heading.id), heading.label
        if key not in self._tags:
            is_free = self._owners.setdefault((heading.scheme, label), key) == key
            self._tags[key] = label if is_free else f"{label} <{heading.id}>"
        return structs.replace(heading, tag=self._tags[key])


def _is_in(column: str, number: str, scheme: str) -> bool:
    if column == "subjects":
        return number not in CLASSES
    return bool(column) and column in (number, scheme, scheme.partition("/")[0])


def field_headings(field: Field) -> list[Heading]:
    """The subjects or classes that a field gives, if any."""
    return list(_headings(field)) if field.number in _SUBJECTS else []


def _headings(field: Field) -> Iterator[Heading]:
    number, concept_id = field.number, _concept_id(field)
    scheme = _scheme(field, concept_id)

    def heading(label: str, parts: Iterable[tuple[str, str]], own_id: str | None) -> Heading:
        source = [part for part in field.subfields if part[0] in ("0", "2")]
        subfields = (*parts, *(part for part in source if own_id or part[0] == "2"))
        return Heading(label, label, own_id, scheme, number, field.indicators, subfields)

    if number == KEYWORDS or number in CLASSES:  # several to a field
        terms = list(filter(None, map(_unpunctuated, field.values("a"))))
        for term in terms:
            term = re.sub("[/']", "", term) if number == "082" else term  # where it may be cut
            yield heading(term, [("a", term)], concept_id if len(terms) == 1 else None)
        return
    is_whole = concept_id and scheme in _UNDIVIDED
    codes = _HEADINGS[number] + "".join(_SUBDIVISIONS) * bool(is_whole)
    parts = [(code, value) for code, value in field.subfields if code and code in codes]
    divisions = [] if is_whole else [part for part in field.subfields if part[0] in _SUBDIVISIONS]
    if label := _label(parts) or concept_id:
        # Beside subdivisions, $0 may stand for the whole string or for any part of it.
        main = heading(label, parts, None if divisions else concept_id)
        yield _unchained(main, field) if number == CHAINS else main
    for code, value in divisions:
        if label := _unpunctuated(value):  # its scheme may not allow it as a heading
            yield Heading(label, label, None, scheme, _SUBDIVISIONS[code], " 4", (("a", label),))


def _unchained(heading: Heading, field: Field) -> Heading:
    """A link of a subject chain, as the standard field that its $D or $A names."""
    kinds = {"Dp": "6001", "Db": "6102", "Df": "6112", "Du": "6300", "Dg": "651 "}
    kinds |= {"Az": "648 ", "Af": "655 ", "Ag": "651 "}
    kind = next(filter(None, (kinds.get("".join(part)) for part in field.subfields)), "650 ")
    subfields = [part for part in heading.subfields if part[0] != "2"]
    subfields += [("2", heading.scheme)] * bool(heading.scheme)
    indicators = kind[3] + ("7" if heading.scheme else "4")
    return structs.replace(
        heading, field=kind[:3], indicators=indicators, subfields=tuple(subfields)
    )


def _concept_id(field: Field) -> str | None:
    """Of several ids, a known scheme's before a local one, and a URI before a number."""
    ids = [found for value in field.values("0") if (found := value.removeprefix("(uri)").strip())]
    return min(ids, key=lambda one: (not scheme_of(one), "://" not in one), default=None)


def _scheme(field: Field, concept_id: str | None) -> str:
    if code := CLASSES.get(field.number):  # there, $2 is the edition
        return code
    if codes := field.values("2"):
        return codes[0].strip(" .").lower()
    if field.number in _HEADINGS and field.number != CHAINS and field.indicators[1] in THESAURI:
        return THESAURI[field.indicators[1]]
    scheme = scheme_of(concept_id or "")
    return scheme.code if scheme else ""


def _label(parts: list[tuple[str, str]]) -> str:
    """A qualifier goes in brackets, as vocabularies write it: `Bank (Möbel)`."""
    label = ""
    for code, value in parts:
        if code == "g" and "(" not in value:
            value = f"({_unpunctuated(value)})"
        label += ("--" if code in _SUBDIVISIONS else " ") + value.strip()
    return _unpunctuated(label)


def _plain(text: str) -> str:
    """Many catalogues keep accents apart from their letters."""
    if text.isascii() and "<<" not in text:
        return text
    return unicodedata.normalize("NFC", _NOT_SORTED.sub("", text))


def _unpunctuated(heading: str) -> str:
    """Cataloguers end a field with a full stop, which is no part of the heading."""
    heading = _plain(heading).strip().rstrip(" ,;:")
    return heading if _LAST_INITIAL.search(heading) else heading.removesuffix(".")
