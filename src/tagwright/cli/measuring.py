"""The options of the commands that train and score models."""

from collections.abc import Callable
from typing import Any

import click


def numbers(kind: type) -> Callable[[click.Context, click.Parameter, str | None], Any]:
    """A callback for an option that takes numbers with commas between them."""

    def parse(_: click.Context, parameter: click.Parameter, text: str | None) -> Any:
        try:
            return None if text is None else tuple(map(kind, text.split(",")))
        except ValueError:
            raise click.BadParameter(f"expected {parameter.metavar}, but got {text!r}.") from None

    return parse


cutoffs = click.option(
    "--k",
    default="1,3,5",
    metavar="K,K...",
    show_default=True,
    callback=numbers(int),
    help="Score the best so many tags.",
)
untagged = click.option(
    "--untagged",
    type=click.Choice(["auto", "negative", "skip"]),
    default="auto",
    help="Whether untagged documents deserve no tag, or are to be left out.",
)
