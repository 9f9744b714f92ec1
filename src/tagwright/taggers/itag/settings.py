"""The settings of `itag` and its ablations."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from tagwright.taggers.neural.settings import Share, Size, WordSettings


class ItagSettings(WordSettings, frozen=True, kw_only=True):
    preset: Literal["default", "paper"] = "default"
    embedding: Size = 128
    hidden: Annotated[int, Meta(ge=2, le=4096, multiple_of=2)] = 128
    attention: Size = 64
    layers: Annotated[int, Meta(ge=1, le=8)] = 1
    bidirectional: bool = True
    residual: bool = True  # add each word's embedding to its top state
    cues: bool = True  # tell the encoder which words are in the title or in a tag's name
    spans: bool = True  # copy tags of several words too
    redistribute: bool = True  # share out the attention that fell on no tag's name
    start: Literal["random", "svd"] = "svd"  # of the embeddings
    order: Literal["any", "commonest"] = "any"  # of the tags along a path
    dropout: Share = 0.3
    word_dropout: Share = 0.15
    beam: Annotated[int, Meta(ge=1, le=1000)] = 3

    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": {
            "language": "none",
            "length": 100,
            "embedding": 100,
            "hidden": 256,
            "attention": 256,
            "layers": 3,
            "bidirectional": False,
            "residual": False,
            "cues": False,
            "spans": False,
            "redistribute": False,
            "start": "random",
            "order": "commonest",
            "dropout": 0.1,
            "word_dropout": 0.0,
            "optimizer": "rmsprop",
            "rate": 0.001,
            "schedule": "constant",
            "weight_decay": 0.0,
            "batch": 64,
            "epochs": 60,
            "patience": 2,
            "watch": "loss",
            "held_out": 1_000_000,
        }
    }
