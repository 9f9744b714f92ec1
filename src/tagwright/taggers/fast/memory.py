"""What a model keeps of its corpus in order to learn more without it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats
from tagwright.compute.sparse import Sparse

_MOST_VALUES = 1_000_000


@dataclass(frozen=True, eq=False)
class Memory:
    mean: Floats  # by feature
    squares: Floats  # by feature: the sum over all documents
    features: Sparse  # a bounded sample of the documents; none in a shareable model
    truth: Sparse

    def remembering(self, features: Sparse, truth: Sparse, seed: int) -> Self:
        """Add a random sample of these documents, as far as there is room."""
        order = np.random.default_rng(seed).permutation(truth.n_rows)
        room = _MOST_VALUES - len(self.features.values)
        rows = np.sort(order[features.lengths[order].cumsum() <= room])
        if not len(rows):
            return self
        return replace(
            self,
            features=sparse.stack([self.features, features.take(rows)]),
            truth=sparse.stack([self.truth, truth.take(rows)]),
        )
