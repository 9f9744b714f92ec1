"""What a tagger returns."""

from typing import Literal

import msgspec


class Word(msgspec.Struct, frozen=True):
    """Words that led to a tag. `text` is `field[start:end]` of the original document."""

    text: str
    field: Literal["title", "text"]
    start: int
    end: int
    weight: float


class Reason(msgspec.Struct, frozen=True):
    """Other evidence in plain words, and how much lower the score would be without it."""

    text: str
    effect: float


class Explanation(msgspec.Struct, frozen=True):
    words: list[Word]
    reasons: list[Reason]


class Suggestion(
    msgspec.Struct, frozen=True, gc=False, omit_defaults=True, repr_omit_defaults=True
):
    """A tag and the probability that it belongs. A vocabulary's id comes with its `label`."""

    tag: str
    score: float
    label: str | None = None
    explanation: Explanation | None = None
