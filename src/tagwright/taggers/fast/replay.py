"""A bounded sample of the training documents' features, for learning more without the corpus."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagwright.compute.sparse import Sparse

_MOST_VALUES = 1_000_000


@dataclass(eq=False)
class Replay:
    features: Sparse
    truth: Sparse

    @classmethod
    def sample(cls, features: Sparse, truth: Sparse, seed: int) -> Self:
        order = np.random.default_rng(seed).permutation(truth.n_rows)
        rows = np.sort(order[features.lengths[order].cumsum() <= _MOST_VALUES])
        return cls(features.take(rows), truth.take(rows))
