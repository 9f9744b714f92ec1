"""Telling a text like the training documents from an unrelated one.

The reranker cannot do this alone: every document that it learned from had a tag.
"""

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.taggers.fast.evidence import NAMES

_CENTROID, _FAMILIARITY = NAMES.index("centroid"), NAMES.index("familiarity")
_GIVEN_UP = 0.03  # the share of held-out documents that the cut may turn away
_LOWEST_CUT, _HIGHEST_CUT = 0.015, 0.15
_RICH_LEXICON = 10_000  # distinct words
_LEADERS = 8


def relevance(candidates: Ints, evidence: Floats, scores: Floats) -> Floats:
    """High when some tag is likely, some tag's documents are alike, and the words are known."""
    real = candidates[:, :_LEADERS] >= 0
    likeliest = (scores[:, :_LEADERS] * real).max(axis=1)
    nearest = (evidence[:, :_LEADERS, _CENTROID] * real).max(axis=1)
    kinship = evidence[:, 0, len(NAMES)] if evidence.shape[2] > len(NAMES) else 0
    return np.asarray(likeliest * (nearest * evidence[:, 0, _FAMILIARITY] + kinship))


def choose_cut(held_out: Floats, n_words: int) -> float:
    cut = float(np.quantile(held_out, _GIVEN_UP)) if len(held_out) else 0.0
    # Easy documents must not set the bar above a plainly related text, least of all when they use
    # so few words that any new text is bound to have unknown ones.
    return max(min(cut, _HIGHEST_CUT * min(n_words / _RICH_LEXICON, 1) ** 0.5), _LOWEST_CUT)
