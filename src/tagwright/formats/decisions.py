"""The two files that hold decisions about tags: merges.csv and tree.tsv."""

from collections.abc import Iterable

from tagwright.formats.spreadsheet import unguard
from tagwright.vocabulary import Vocabulary


def from_merges(rows: Iterable[dict[str, str]]) -> Vocabulary:
    """Only `merge` and `split` rows take effect."""
    rewrites: dict[str, tuple[str, ...]] = {}
    for row in rows:
        variant, tag = unguard(row["variant"]).strip(), unguard(row["tag"]).strip()
        if variant and tag and row.get("status", "merge").strip().lower() in ("merge", "split"):
            rewrites[variant] = (*rewrites.get(variant, ()), tag)
    return Vocabulary(rewrites=rewrites)


def from_tree(rows: Iterable[dict[str, str]]) -> Vocabulary:
    """Every edge takes effect unless it is `rejected`."""
    edges = [
        (unguard(row["narrower"]).strip(), unguard(row["broader"]).strip())
        for row in rows
        if row.get("status", "").strip().lower() != "rejected"
    ]
    return Vocabulary(edges=[edge for edge in edges if all(edge)])
