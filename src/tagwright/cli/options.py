"""Arguments and options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
READABLE = click.Path(exists=True, allow_dash=True, path_type=Path)


def _pairs(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"expected KEY=VALUE, but got {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise click.UsageError(f"{output} is also an input. Choose another name for the output.")


def _writable(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Fail now rather than after the work."""
    if path is not None and not path.parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist.")
    return path


def output(help_text: str) -> Callable[[Command], Command]:
    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option(
        "-o", "--output", type=kind, required=True, callback=_writable, help=help_text
    )


data = click.argument("data", nargs=-1, required=True, type=READABLE)
model_file = click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
seed = click.option("--seed", default=0, metavar="N", help="Seed of all random choices.")
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    help="A model setting.",
)
vocabulary = click.option(
    "--vocabulary",
    multiple=True,
    type=READABLE,
    help="Labels, synonyms and parents: SKOS, Annif's TSV or CSV, merges.csv or tree.tsv.",
)
