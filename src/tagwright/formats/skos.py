"""SKOS vocabularies, in Turtle or RDF/XML."""

import re
from collections import Counter, defaultdict
from functools import cache, partial
from typing import Any
from xml.parsers import expat

import pyoxigraph as rdf

from tagwright.errors import InputError
from tagwright.formats import limits
from tagwright.vocabulary import Concept, Vocabulary

SKOS = "http://www.w3.org/2004/02/skos/core#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_MAIN_LABELS = (SKOS + "prefLabel", "http://www.w3.org/2000/01/rdf-schema#label")
_LABELS = (*_MAIN_LABELS, SKOS + "altLabel", SKOS + "hiddenLabel")
_XML = re.compile(r"<(\?xml|!|[\w.-]+:[\w.-]+\s|RDF\s)")  # a Turtle <uri> holds no space


def read_skos(text: str, name: str, language: str | None) -> Vocabulary:
    facts = _read_facts(text, name)
    ids = dict.fromkeys(uri for uri, kind in facts[_TYPE] if kind.value == SKOS + "Concept")
    if not ids:
        raise InputError(f"{name} holds no skos:Concept. Export the vocabulary as SKOS.")
    forms = dict(facts[_XL + "literalForm"])  # SKOS-XL puts a node between concept and label
    for kind in "prefLabel", "altLabel", "hiddenLabel":
        nodes = facts[_XL + kind]
        facts[SKOS + kind] += [(uri, forms[n.value]) for uri, n in nodes if n.value in forms]
    used = Counter[str]()
    for code, count in Counter(_code(label) for _, label in facts[SKOS + "prefLabel"]).items():
        used[_language(code)] += count
    language = language or max(used, key=used.__getitem__, default="")

    @cache
    def order(kind: str, code: str | None) -> tuple[int, ...]:
        """Main labels first; then the language asked for, no language, and the commonest."""
        own = _language(code)
        return kind not in _MAIN_LABELS, own != language, own != "", -used[own], _LABELS.index(kind)

    names = defaultdict(list)
    for kind in _LABELS:
        for uri, label in facts[kind]:
            if wording := label.value.strip():
                names[uri].append((order(kind, _code(label)), wording))
    retired = {uri for uri, flag in facts[_DEPRECATED] if flag.value in ("true", "1")}
    notes = [note for kind in ("scopeNote", "definition") for note in facts[SKOS + kind]]
    described = {uri: note.value for uri, note in notes if _language(_code(note)) in (language, "")}
    concepts = []
    for uri in ids:
        label, *synonyms = dict.fromkeys([one for _, one in sorted(names[uri])]) or [""]
        concepts.append(
            Concept(uri, label or None, tuple(synonyms), uri in retired, described.get(uri))
        )
    edges = [(uri, parent.value) for uri, parent in facts[SKOS + "broader"]]
    edges += [(child.value, uri) for uri, child in facts[SKOS + "narrower"]]
    return Vocabulary(
        concepts, edges=[(a, b) for a, b in dict.fromkeys(edges) if a in ids and b in ids]
    )


def _read_facts(text: str, name: str) -> dict[str, list[tuple[str, Any]]]:
    """Subjects and objects by predicate."""
    syntax = rdf.RdfFormat.TURTLE
    if _XML.match(text.lstrip()):
        syntax, text = rdf.RdfFormat.RDF_XML, _checked_xml(_mended_ccs(text.lstrip()), name)
    facts = defaultdict(list)
    try:
        for subject, predicate, value, _ in rdf.parse(text, syntax, lenient=True):
            if type(value) is not rdf.Triple:  # a statement about a statement
                facts[predicate.value].append((subject.value, value))
    except SyntaxError as error:
        raise InputError(f"{name} is not valid {syntax.name}: {error.msg}.") from None
    return facts


def _mended_ccs(text: str) -> str:
    """ACM's file writes `lang` for `xml:lang`, and a concept's id as each of the paths to it."""
    if ' lang="' not in text:
        return text
    text = re.sub(r'(<skos:\w+) lang="', r'\1 xml:lang="', text)
    return re.sub(r'(rdf:(?:about|resource)=")(?:\d{8}\.)+(?=\d{8}")', r"\1", text)


def _checked_xml(text: str, name: str) -> str:
    """Refuse what the RDF parser does not guard against, and drop the stated encoding."""
    parser, depth = expat.ParserCreate(), 0

    def refuse(problem: str) -> None:
        raise InputError(f"{name}, line {parser.CurrentLineNumber:,}: {problem}")

    def declare(entity: str, _: bool, value: str | None, *__: Any) -> None:
        if value is None or len(value) > 1000 or value.count("&") > 1:  # not a mere URI prefix
            refuse(f"the entity {entity!r} is external or too large. Write it out.")

    def step(change: int, *_: Any) -> None:
        nonlocal depth
        if (depth := depth + change) > limits.NESTING:
            refuse(limits.TOO_DEEP.format(limits.NESTING))

    parser.EntityDeclHandler = declare
    parser.StartElementHandler, parser.EndElementHandler = partial(step, 1), partial(step, -1)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"{name} is not valid RDF/XML: {error}.") from None
    return re.sub(r"\A<\?xml[^>]*>", "", text)


def _code(label: Any) -> str | None:
    return getattr(label, "language", None)


def _language(code: str | None) -> str:
    return (code or "").lower().split("-")[0]
