"""A tree as one HTML page."""

from collections.abc import Sequence

from tagwright.files import PathLike
from tagwright.hierarchy.tree import Tree
from tagwright.reports.page import write_page

_RISING = 20


def write_tree_page(tree: Tree, path: PathLike) -> None:
    steps = list(tree.walk())
    # How much deeper the next row is: 1 opens a branch, and less than 0 closes some.
    descents = [later[0] - step[0] for step, later in zip(steps, [*steps[1:], (0,)], strict=False)]
    write_page(
        path,
        "tree.html",
        title="Tag hierarchy",
        tree=tree,
        rows=zip(steps, descents, strict=False),
        rising=tree.rising[:_RISING],
        line=_line,
    )


def _line(counts: Sequence[int]) -> str:
    """The points of a sparkline, ten units high."""
    top = max(*counts, 1)
    return " ".join(f"{x},{10 - 10 * count / top:.2g}" for x, count in enumerate(counts))
