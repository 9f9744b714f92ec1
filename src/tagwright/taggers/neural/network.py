"""What a network does for its tagger. Lists of tags are [document, slot], padded with -1."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn


class Prediction(NamedTuple):
    # Each is [document, tag], from 0 to 1. The first picks the candidates; calibration reads all.
    estimates: dict[str, Tensor]
    chosen: Tensor | None = None  # the set, where the network itself decides it


class Focus(NamedTuple):
    """Where a network looked for each of some tags."""

    attention: Tensor  # [document, slot, place]
    copying: Tensor | None = None  # [document, slot]: the probability that the tag was copied


class Network(nn.Module, ABC):
    @abstractmethod
    def loss(self, batch: Any, truth: Tensor) -> Tensor:
        """Summed over the documents."""

    @abstractmethod
    def predict(self, batch: Any, given: Tensor) -> Prediction: ...

    @abstractmethod
    def focus(self, batch: Any, given: Tensor, tags: Tensor) -> Focus: ...


class Classifier(Network):
    """A softmax over the tags. Given tags tell it nothing."""

    @abstractmethod
    def forward(self, batch: Any) -> tuple[Tensor, Tensor]:
        """The logits [document, tag], and a weight for each word [document, place]."""

    def loss(self, batch: Any, truth: Tensor) -> Tensor:
        logs: Tensor = self(batch)[0].float().log_softmax(1)
        return -(logs.gather(1, truth.clamp(min=0)) * (truth >= 0)).sum()

    def predict(self, batch: Any, given: Tensor) -> Prediction:
        # A document's tags split the softmax between them, so the best share tells their number.
        shares = self(batch)[0].softmax(1)
        return Prediction({"share": shares, "best": shares.amax(1, keepdim=True).expand_as(shares)})

    def focus(self, batch: Any, given: Tensor, tags: Tensor) -> Focus:
        return Focus(self(batch)[1][:, None].expand(-1, tags.shape[1], -1))


def marked(tags: Tensor, width: int) -> Tensor:
    """Lists of tags as rows of `width` flags."""
    flags = torch.zeros(*tags.shape[:-1], width + 1, dtype=torch.bool, device=tags.device)
    return flags.scatter_(-1, tags + 1, True)[..., 1:]
