"""SKOS vocabularies, in Turtle or RDF/XML."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import pyoxigraph as rdf

from tagwright.errors import InputError
from tagwright.formats.sources import format_suffix, open_text
from tagwright.vocabulary import Concept, Vocabulary

SKOS = "http://www.w3.org/2004/02/skos/core#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_MAIN_LABELS = (SKOS + "prefLabel", "http://www.w3.org/2000/01/rdf-schema#label")
_LABELS = (*_MAIN_LABELS, SKOS + "altLabel", SKOS + "hiddenLabel")


def read_skos(path: Path, language: str | None) -> Vocabulary:
    facts = _read_facts(path)
    ids = dict.fromkeys(uri for uri, kind in facts[_TYPE] if kind.value == SKOS + "Concept")
    if not ids:
        raise InputError(f"{path} holds no skos:Concept.")
    if language is None:
        used = Counter(_language(label) for _, label in facts[SKOS + "prefLabel"])
        language = max(used, key=used.__getitem__, default="")
    names = defaultdict(list)
    for rank, kind in enumerate(_LABELS):
        for uri, label in facts[kind]:
            foreign = _language(label) != language, _language(label) != ""
            names[uri].append(((kind not in _MAIN_LABELS, foreign, rank), label.value.strip()))
    retired = {uri for uri, flag in facts[_DEPRECATED] if flag.value in ("true", "1")}
    concepts = []
    for uri in ids:
        label, *synonyms = dict.fromkeys(name for _, name in sorted(names[uri])) or [""]
        concepts.append(Concept(uri, label or None, tuple(synonyms), uri in retired))
    edges = [(uri, parent.value) for uri, parent in facts[SKOS + "broader"]]
    edges += [(child.value, uri) for uri, child in facts[SKOS + "narrower"]]
    return Vocabulary(concepts, edges=[(a, b) for a, b in edges if a in ids and b in ids])


def _read_facts(path: Path) -> dict[str, list[tuple[str, Any]]]:
    """Subjects and objects by predicate."""
    is_xml = format_suffix(path) in (".rdf", ".xml", ".owl", ".skos")
    syntax = rdf.RdfFormat.RDF_XML if is_xml else rdf.RdfFormat.TURTLE
    facts = defaultdict(list)
    with open_text(path) as file:
        try:
            for subject, predicate, value, _ in rdf.parse(file.read(), syntax, lenient=True):
                facts[predicate.value].append((subject.value, value))
        except SyntaxError as error:
            raise InputError(f"{path} is not valid {syntax.name}: {error.msg}.") from None
    return facts


def _language(label: Any) -> str:
    return str(getattr(label, "language", None) or "").split("-")[0]
