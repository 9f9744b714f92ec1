"""A page that shades, for each suggested tag, the words behind it."""

from collections.abc import Sequence

from tagwright.corpus import Document
from tagwright.files import PathLike
from tagwright.reports.page import write_page
from tagwright.taggers.suggestion import Suggestion


def write_heat_map(
    path: PathLike, found: Sequence[tuple[Document, list[Suggestion]]], total: int = 0
) -> None:
    """`found` holds explained suggestions: those of the first documents, if `total` is larger."""
    write_page(path, "heat_map.html", title="The words behind each tag", found=found, total=total)
