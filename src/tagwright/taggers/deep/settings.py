"""The settings of `deep`."""

from typing import Annotated

from msgspec import Meta

from tagwright.taggers.fast.settings import FastSettings


class DeepSettings(FastSettings, frozen=True, kw_only=True):
    candidates: Annotated[int, Meta(ge=1, le=1000)] = 32
    encoder: str = "auto"  # or any name that `load_encoder` takes
    finetune: bool | None = None  # by default, where there is a GPU
    minutes: Annotated[float, Meta(gt=0)] = 15  # of fine-tuning, at most
    epochs: Annotated[int, Meta(ge=1, le=1000)] = 4  # likewise
