"""Telling a text like the training documents from an unrelated one."""

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.taggers.fast.evidence import NAMES

_CENTROID = NAMES.index("centroid")


def relevance(candidates: Ints, evidence: Floats, scores: Floats) -> Floats:
    return np.asarray((scores * evidence[..., _CENTROID] * (candidates >= 0)).max(axis=1))


def choose_cut(held_out: Floats) -> float:
    return float(np.quantile(held_out, 0.02)) if len(held_out) else 0.0
