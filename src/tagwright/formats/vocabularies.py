"""Reading a vocabulary from whichever kind of file holds it."""

import csv
from pathlib import Path

from tagwright.errors import InputError
from tagwright.files import PathLike
from tagwright.formats.annif_vocabulary import from_annif_csv, from_annif_tsv
from tagwright.formats.decisions import from_merges, from_tree
from tagwright.formats.sources import format_suffix, open_text
from tagwright.vocabulary import Vocabulary

_RDF_SUFFIXES = (".ttl", ".rdf", ".xml", ".owl", ".nt", ".n3", ".skos")


def read_vocabulary(*paths: PathLike, language: str | None = None) -> Vocabulary:
    """Read and combine SKOS, Annif's TSV or CSV, merges.csv and tree.tsv files.

    Labels are in `language`, by default a file's commonest; other languages give synonyms.
    """
    return Vocabulary.join(_read(Path(path), language) for path in paths)


def _read(path: Path, language: str | None) -> Vocabulary:
    if format_suffix(path) in _RDF_SUFFIXES:
        from tagwright.formats.skos import read_skos

        return read_skos(path, language)
    with open_text(path) as file:
        lines = [line for line in file if line.strip()]
        if not lines:
            raise InputError(f"{path} is empty.")
        separator = "\t" if "\t" in lines[0] else max(",;", key=lines[0].count)
        header = [name.strip().lower() for name in next(csv.reader(lines, delimiter=separator))]
        rows = csv.DictReader(lines[1:], header, restval="", delimiter=separator)
        if {"variant", "tag"} <= set(header):
            return from_merges(rows)
        if {"narrower", "broader"} <= set(header):
            return from_tree(rows)
        if "uri" in header:
            return from_annif_csv(list(rows), header, language)
    if separator == "\t":
        return from_annif_tsv(lines)
    raise InputError(
        f"{path} is not a vocabulary. Expected SKOS, lines of an id, a tab and a label, or a table "
        "with the columns uri and label_xx, or variant and tag, or narrower and broader."
    )
