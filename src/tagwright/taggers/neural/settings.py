"""The settings that neural models share. A model's own class changes the defaults."""

from typing import Annotated, Literal

from msgspec import Meta

from tagwright.settings import Settings

Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Size = Annotated[int, Meta(ge=2, le=4096)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class TrainingSettings(Settings, frozen=True, kw_only=True):
    epochs: Count = 5
    minutes: Annotated[float, Meta(gt=0)] | None = None  # ends the run sooner than `epochs`
    patience: Count = 3  # epochs without a better validation figure before stopping
    watch: Literal["ndcg", "loss"] = "ndcg"  # that figure
    held_out: Annotated[int, Meta(ge=0)] = 1000  # at most, and never over a tenth of the corpus
    batch: Count = 32
    optimizer: Literal["adamw", "rmsprop"] = "adamw"
    rate: Annotated[float, Meta(gt=0, le=1)] = 0.005
    schedule: Literal["falling", "constant"] = "falling"
    weight_decay: Share = 0.05
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"


class WordSettings(TrainingSettings, frozen=True, kw_only=True):
    """For a model that learns its own word embeddings."""

    language: str = "auto"  # a Snowball stemmer's name, or "none"
    words: Count = 20_000  # the commonest are kept
    length: Count = 128  # words read of each document
