"""Saving a tree in the format that a file's suffix names."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyoxigraph as rdf

from tagwright.errors import InputError
from tagwright.files import PathLike, replacing
from tagwright.formats.vocabularies.decisions import Edge, save_proposals
from tagwright.formats.vocabularies.skos import SKOS
from tagwright.hierarchy.knowledge import links
from tagwright.hierarchy.tree import Tree, save_offers
from tagwright.text.word_frequency import LISTED_LANGUAGES, zipf_frequencies

SUFFIXES = {
    ".tsv": "table",
    ".html": "page",
    ".ttl": "SKOS",
    ".rdf": "SKOS",
    ".nt": "SKOS",
    ".dot": "Graphviz",
    ".gv": "Graphviz",
}
_BASE = "urn:tagwright:"
_TYPE = rdf.NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_UNWRITABLE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")  # XML has no way to hold these
_WORD = re.compile(r"[^\W\d_]{2,}")
_LISTED_IN_ALL = 3.4  # the Zipf frequency down to which every language's list goes
_CLEARLY_MORE = 1.5


def tree_format(path: PathLike) -> str:
    if (kind := SUFFIXES.get(Path(path).suffix.lower())) is None:
        raise InputError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}.")
    return kind


def save_tree(tree: Tree, path: PathLike, language: str | None = None) -> None:
    """Write a table, a page, SKOS or Graphviz.

    A table keeps the decisions that the file already holds. SKOS labels are marked with `language`,
    or else with the one that their words show.
    """
    kind = tree_format(path)
    if kind == "table":
        save_proposals(Edge, path, tree.edges)
        save_offers(tree, path)
    elif kind == "page":
        from tagwright.reports.tree_page import write_tree_page

        write_tree_page(tree, path)
    else:
        content = _skos(tree, path, language) if kind == "SKOS" else _graphviz(tree)
        with replacing(path) as file:
            file.write(content)


def _graphviz(tree: Tree) -> bytes:
    def quoted(text: str) -> str:
        text = _UNWRITABLE.sub(" ", text).replace("&", "&amp;")
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

    placed = dict.fromkeys(name for _, name, _ in tree.walk())
    numbers = {name: number for number, name in enumerate(placed)}
    lines = ["digraph tags {", "  rankdir=LR;", "  node [shape=box, style=rounded];"]
    lines += [f"  {n} [label={quoted(tree.tags[name].label)}];" for name, n in numbers.items()]
    lines += [
        f"  {numbers[edge.broader]} -> {numbers[edge.narrower]} "
        f"[style={'dashed' if edge.status == 'new' else 'solid'}, tooltip={quoted(edge.reason)}];"
        for edge in tree.edges
    ]
    return "\n".join([*lines, "}\n"]).encode()


def _language_of(tree: Tree) -> str:
    """English, unless another language has clearly more of the labels' words."""
    words = {word for tag in tree.tags.values() for word in _WORD.findall(tag.label.casefold())}
    known = {
        code: int(np.count_nonzero(zipf_frequencies(words, [name]) >= _LISTED_IN_ALL))
        for name, code in LISTED_LANGUAGES.items()
    }
    best = max(known, key=known.__getitem__)
    return best if known[best] > _CLEARLY_MORE * (known["en"] + 1) else "en"


def _skos(tree: Tree, path: PathLike, language: str | None) -> bytes:
    language = language or _language_of(tree)
    try:
        rdf.Literal("", language=language)
    except ValueError:
        raise InputError(
            f"{language!r} is not a language code. Write it like en or pt-BR."
        ) from None

    def text(words: str) -> rdf.Literal:
        return rdf.Literal(_UNWRITABLE.sub(" ", words), language=language)

    syntax = rdf.RdfFormat.from_extension(Path(path).suffix[1:].lower())
    return rdf.serialize(_triples(tree, text), format=syntax, prefixes={"skos": SKOS}) or b""


def _triples(tree: Tree, text: Callable[[str], rdf.Literal]) -> Iterator[rdf.Triple]:
    def skos(name: str) -> rdf.NamedNode:
        return rdf.NamedNode(SKOS + name)

    scheme = rdf.NamedNode(_BASE + "tags")
    nodes = {name: _node(name, tag.concept) for name, tag in tree.tags.items()}
    new = {edge.narrower: edge for edge in tree.edges if edge.status == "new"}
    pairs = [(a, b) for a, others in tree.related.items() for b in others if {a, b} <= nodes.keys()]
    related = links(dict.fromkeys([*pairs, *((b, a) for a, b in pairs)]))  # it is symmetric
    yield rdf.Triple(scheme, _TYPE, skos("ConceptScheme"))
    for name, tag in tree.tags.items():
        facts: list[tuple[str, rdf.NamedNode | rdf.Literal]] = [
            ("prefLabel", text(tag.label)),
            *(("altLabel", text(synonym)) for synonym in tag.synonyms),
            ("inScheme" if name in tree.parents else "topConceptOf", scheme),
            *(("broader", nodes[parent]) for parent in tree.parents.get(name, ())),
            *(("narrower", nodes[child]) for child in tree.children.get(name, ())),
            *(("related", nodes[other]) for other in related.get(name, ())),
        ]
        if edge := new.get(name):
            note = f"The broader concept is new, with score {edge.score}: {edge.reason}"
            facts.append(("editorialNote", rdf.Literal(_UNWRITABLE.sub(" ", note))))
        yield rdf.Triple(nodes[name], _TYPE, skos("Concept"))
        yield from (rdf.Triple(nodes[name], skos(kind), value) for kind, value in facts)


def _node(name: str, concept: str | None) -> rdf.NamedNode:
    """A concept keeps its URI. A plain tag gets one that depends on its name alone."""
    with suppress(ValueError):
        if concept or "://" in name:
            return rdf.NamedNode(concept or name.strip("<>"))
    return rdf.NamedNode(f"{_BASE}tag:{quote(name, safe='', errors='surrogatepass')}")
