"""What the commands about hierarchies share."""

from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagwright.cli import overwriting
from tagwright.cli.output_kinds import TREE
from tagwright.cli.overwriting import Command
from tagwright.cli.terminal import show

if TYPE_CHECKING:
    from tagwright.hierarchy.tree import Tree

_BARS = " ▁▂▃▄▅▆▇█"
_MOST_BARS = 16
_RISING = 10

min_count = click.option(
    "--min-count",
    type=click.IntRange(1),
    metavar="N",
    help="The fewest uses of a tag.  [default: 5, or less in a small collection]",
)
label_language = click.option(
    "--label-language", metavar="CODE", help="The language of labels in SKOS, read or written."
)


def method(command: Command) -> Command:
    """Add --method, and the options that go with it."""
    for option in (
        click.option("--encoder-model", metavar="NAME", help="Another encoder, as for `clean`."),
        click.option("--encoder", is_flag=True, help="Also go by meaning (a 91 MB download)."),
        click.option(
            "--min-score",
            type=click.FloatRange(0, 1),
            metavar="P",
            help="The least score of a new edge. At 0 every tag gets a parent.  [default: 0.35]",
        ),
        click.option(
            "--method",
            default="ranked",
            metavar="NAME",
            help="ranked (the default), topics, inclusion, centrality, rules, co-use or lookup.",
        ),
    ):
        command = option(command)
    return command


def save(tree: "Tree", path: Path, language: str | None) -> None:
    from tagwright.formats.vocabularies.decisions import Edge, write_rows
    from tagwright.reports.tree_files import save_tree, tree_format

    if overwriting.is_forced() and tree_format(path) == "table" and TREE.is_foreign(path):
        write_rows(Edge, path, tree.edges)  # it holds no decisions to keep
    save_tree(tree, path, language)


def show_tree(tree: "Tree", most_lines: int | None = None) -> None:
    steps = list(tree.walk())
    # From the bottom up it is known which branches go on below a line.
    lines: list[str] = []
    goes_on: set[int] = set()
    for depth, name, edge in reversed(steps):
        trunk = "".join("│  " if level in goes_on else "   " for level in range(1, depth))
        twig = "" if edge is None else "├─ " if depth in goes_on else "└─ "
        goes_on = {level for level in goes_on if level < depth} | {depth}
        tag = tree.tags[name]
        cells = [trunk + twig + tag.label, f"({tag.uses:,})" if tag.uses else ""]
        if edge:
            is_scored = edge.status == "new" and edge.score is not None
            cells.append(f"new {edge.score:.2f}" if is_scored else edge.status)
        lines.append("  ".join(filter(None, [*cells, _sparkline(tag.history)])).rstrip())
    for line in lines[::-1][:most_lines]:
        show(line)
    if most_lines and len(lines) > most_lines:
        show(f"... and {len(lines) - most_lines:,} more lines. --all prints them.")
    if tree.periods:
        show(f"Bars show uses from {tree.periods[0]} to {tree.periods[-1]}.")
    if rising := [tree.tags[name] for name in tree.rising[:_RISING]]:
        show("Rising lately: " + ", ".join(f"{tag.label} (×{tag.rise})" for tag in rising))


def _sparkline(counts: tuple[int, ...]) -> str:
    if not any(counts):
        return ""
    step = ceil(len(counts) / _MOST_BARS)
    runs = [counts[start : start + step] for start in range(0, len(counts), step)]
    means = [sum(run) / len(run) for run in runs]
    return "".join(_BARS[ceil(mean / max(means) * 8)] for mean in means)
