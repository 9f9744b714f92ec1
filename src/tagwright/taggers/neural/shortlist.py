"""From a network's estimates for every tag to a few candidates with calibrated scores."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tagwright import metrics
from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.ranking import Ranker, fit_ranker
from tagwright.taggers.neural.network import Prediction, marked
from tagwright.taggers.selection import BY_EXPECTED_F1, Candidates

FEWEST_CANDIDATES = 24
_SUREST = 1e-6  # probabilities keep this far from 0 and 1
_FITTING_ROWS = 300_000  # seen in all, however many there are


class Shortlist(NamedTuple):
    inputs: list[str]
    tags: Ints  # [document, slot], padded with -1
    evidence: Floats  # [document, slot, input]: the estimates as log-odds
    set_sizes: Ints

    @classmethod
    def of(cls, prediction: Prediction, given: Tensor, top: int | None) -> "Shortlist":
        """The network's own set where `top` is None and it has one, or else the likeliest tags."""
        estimates = list(prediction.estimates.values())
        if top is None and prediction.chosen is not None:
            tags, sizes = prediction.chosen, (prediction.chosen >= 0).sum(1)
        else:
            n_tags = estimates[0].shape[1]
            open_tags = estimates[0].masked_fill(marked(given, n_tags), -1)
            tags = open_tags.topk(min(max(top or 0, FEWEST_CANDIDATES), n_tags)).indices
            sizes = torch.full((len(tags),), BY_EXPECTED_F1)
        evidence = torch.stack([one.gather(1, tags.clamp(min=0)) for one in estimates], 2)
        arrays = tags.int(), evidence.logit(_SUREST), sizes.int()
        return cls(list(prediction.estimates), *(array.numpy(force=True) for array in arrays))

    @classmethod
    def gathered(cls, parts: list[tuple[Ints, "Shortlist"]], n_documents: int) -> "Shortlist":
        """Put each part in its rows. The other documents get no candidate."""
        inputs = parts[0][1].inputs if parts else []
        shape = n_documents, max((part.tags.shape[1] for _, part in parts), default=1)
        tags, sizes = np.full(shape, -1, np.int32), np.zeros(n_documents, np.int32)
        evidence = np.zeros((*shape, len(inputs)), np.float32)
        for rows, part in parts:
            block = rows, slice(part.tags.shape[1])
            tags[block], evidence[block], sizes[rows] = part.tags, part.evidence, part.set_sizes
        return cls(inputs, tags, evidence, sizes)

    def scored(self, calibration: Ranker | None) -> Candidates:
        """Without a calibration, the first estimate is taken at its word."""
        ranker = calibration if calibration and self.inputs else self._trusting()
        return Candidates(self.tags, ranker.probabilities(self.evidence), self.set_sizes)

    def calibrate(self, truth: sparse.Sparse, seed: int) -> Ranker | None:
        """Logistic regression on the log-odds, for documents that the network has not seen."""
        real = self.tags >= 0
        hits = metrics.find_hits(self.tags, truth)[real]
        if hits.all() or not hits.any():
            return None
        epochs = int(np.clip(_FITTING_ROWS // len(hits), 10, 300))
        return fit_ranker(
            self.inputs,
            self.evidence[real],
            hits,
            start=self._trusting(),
            epochs=epochs,
            rate=0.03,
            seed=seed,
        )

    def _trusting(self) -> Ranker:
        first = np.eye(len(self.inputs), 1, dtype=np.float32)
        return Ranker(self.inputs, [first], [np.zeros(1, np.float32)])
