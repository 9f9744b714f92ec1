"""What the models that read a bag of words share.

They are fitted in one go, and then stand in for a network, so that they number words, calibrate
and explain as the neural models do.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import torch
from msgspec import Meta
from torch import Tensor
from torch.nn.functional import normalize

from tagwright import metrics
from tagwright.compute import sparse
from tagwright.compute.arrays import Floats
from tagwright.compute.sparse import Sparse
from tagwright.ranking import Ranker
from tagwright.settings import Settings
from tagwright.taggers.base import Record, Tagger
from tagwright.taggers.examples import Examples
from tagwright.taggers.neural.loop import hold_out
from tagwright.taggers.neural.network import Focus, Network, Prediction
from tagwright.taggers.neural.numbering import PADDING, Batch, Numbering
from tagwright.taggers.neural.settings import Count
from tagwright.taggers.neural.tagger import NeuralTagger, Runner
from tagwright.taggers.published.counts import bags_of, count_words

Positive = Annotated[float, Meta(gt=0, le=1000)]
_CPU = torch.device("cpu")


class BagSettings(Settings, frozen=True, kw_only=True):
    language: str = "auto"  # a Snowball stemmer's name, or "none"
    words: Count = 20_000  # the commonest are kept
    length: Count = 1000  # words read of each document
    held_out: Annotated[int, Meta(ge=0)] = 1000  # at most, and never over a tenth of the corpus


class Method(ABC):
    """A dataclass of all that a model learned. Bags are rows of word counts."""

    @classmethod
    @abstractmethod
    def fit(
        cls, bags: Sparse, truth: Sparse, numbering: Numbering, settings: Any, seed: int
    ) -> Self: ...

    @abstractmethod
    def estimate(self, bags: Sparse) -> Floats:
        """[document, tag], from 0 to 1."""


Fitted = TypeVar("Fitted", bound=Method)


@dataclass(eq=False)
class BagState(Generic[Fitted]):
    numbering: Numbering
    method: Fitted
    calibration: Ranker | None


class BagTagger(NeuralTagger):
    """A model sets `settings_type`, `method_type` and `state_type`."""

    method_type: ClassVar[type[Method]]
    state_type: ClassVar[Any]

    def __init__(self, model: str, settings: Any, record: Record, state: BagState[Any]) -> None:
        Tagger.__init__(self, model, settings, record, state)
        self.network, self.device = _StandIn(state.method), _CPU

    @classmethod
    def build(cls, settings: Any, numbering: Numbering) -> Network:
        raise TypeError(f"{cls.__name__} has no network to train.")

    @classmethod
    def fit(cls, examples: Examples, settings: Any, seed: int) -> tuple[Any, metrics.Scores | None]:
        studied, held = map(examples.take, hold_out(examples, settings, seed))
        numbering = Numbering.fit(studied, settings)
        texts = numbering.read(studied.corpus)
        bags = count_words(texts.words, texts.lengths)
        method = cls.method_type.fit(bags, studied.truth, numbering, settings, seed)
        if not len(held):
            return BagState(numbering, method, None), None
        judge = Runner(_StandIn(method), numbering.read(held.corpus), _CPU)
        shortlist = judge.shortlist(sparse.empty(len(held)), metrics.DEPTH)
        calibration = shortlist.calibrate(held.truth, seed)
        return BagState(numbering, method, calibration), judge.scores(held.truth, calibration)


class _StandIn(Network):
    def __init__(self, method: Method) -> None:
        super().__init__()
        self.method = method

    def loss(self, batch: Batch, truth: Tensor) -> Tensor:
        raise TypeError("A bag-of-words model is not trained by gradients.")

    def predict(self, batch: Batch, given: Tensor) -> Prediction:
        own = self._estimate(bags_of(batch))
        share, best = normalize(own, p=1), own.amax(1, keepdim=True).expand_as(own)
        return Prediction({"estimate": own, "share": share, "best": best})

    def focus(self, batch: Batch, given: Tensor, tags: Tensor) -> Focus:
        """A word's weight is what it would add to the tag's estimate if it stood alone."""
        words, places = np.unique(np.append(PADDING, batch.words.numpy()), return_inverse=True)
        alone = self._estimate(count_words(words, np.ones_like(words)))
        rows = torch.as_tensor(places[1:]).view(len(tags), 1, -1)
        gains = (alone - alone[PADDING]).clamp(min=0)[rows, tags.clamp(min=0)[..., None]]
        return Focus(normalize(gains, p=1, dim=2))

    def _estimate(self, bags: Sparse) -> Tensor:
        return torch.as_tensor(self.method.estimate(bags), dtype=torch.float32)
