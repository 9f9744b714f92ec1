"""The options that limit which tags are suggested or written, and what to say about them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from tagwright.cli.terminal import note

if TYPE_CHECKING:
    from tagwright.taggers.base import Tagger

precision = click.option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    help="Only tags of which at least this share is right, such as 0.8.",
)
only_tags = click.option(
    "--only-tag", "only_tags", multiple=True, metavar="GLOB", help="Only tags such as 'area/*'."
)


def note_limits(tagger: "Tagger", wanted: float | None, only: Sequence[str], given: bool) -> None:
    """Say why there will be no tags, where that is so. `given` is for tagged documents."""
    from tagwright.taggers.filters import matching

    for glob in only:
        if not matching(tagger.record.tags, (glob,)).any():
            note(f"No tag of the model matches {glob}.")
    if wanted and tagger.validation is None and tagger.began_with_names:
        note(
            "No precision was measured, since the model was trained without tagged documents to "
            "hold out. A cautious built-in threshold stands in, so read the result. For more "
            "tags, lower --precision, or teach it with `tagwright next`."
        )
    if wanted and math.isinf(tagger.threshold(wanted)):
        note(
            f"The model's validation cannot promise {wanted:.0%} precision at any score, so it "
            "gives no tags. Train it again on more documents, lower --precision, or use "
            "--min-score."
        )
    elif wanted and given and math.isinf(tagger.threshold(wanted, given=True)):
        note(f"{wanted:.0%} cannot be promised for a document that has tags, so those get no more.")
