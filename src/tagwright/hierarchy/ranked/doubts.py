"""Kinds of edge that the evidence favours and that a person would not draw.

Reference taxonomies hold no years, opinions or chores, so the rankers cannot learn these.
"""

import re

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.hierarchy.ranked.evidence import Evidence, Portrait
from tagwright.hierarchy.usage import numbered

_YEAR = re.compile(r"(?:1[89]|20)(\d)\d")
_DECADE = re.compile(r"(?:1[89]|20)?(\d)0['’]?s")
_DOUBTED = 0.3


def plausibility(portrait: Portrait, evidence: Evidence, parents: Ints) -> Floats:
    """A factor from 0 to 1 for each candidate."""
    named = (evidence["contains"] + evidence["compound"]) > 0
    uses = portrait.usage.uses + 1
    # `male vocalists` and `female vocalists` are two kinds of one thing.
    siblings = evidence["same head"] & ~named & (uses[parents] < 3 * uses[:, None])
    # `seen live` is beside `rock` as often as everything else is.
    by_chance = (evidence["affinity"] < 0.3) & ~named & (evidence.get("meaning", 0) < 0.3)
    inside = evidence["not inside"] < 0
    factor = _DOUBTED ** (1.0 * siblings + by_chance + 2 * inside)
    return np.asarray(factor * _numbers(portrait.usage.labels, parents, named))


def _numbers(labels: list[str], parents: Ints, named: Ints) -> Floats:
    """`90s` is not under `80s`, nor `python-3` under `python-2`. A year is only in its decade."""
    years, decades = (
        np.array([int(found[1]) if (found := kind.fullmatch(label)) else -1 for label in labels])
        for kind in (_YEAR, _DECADE)
    )
    is_date = (years >= 0) | (decades >= 0)
    shapes = numbered(re.sub(r"\d+", "0", label) for label in labels)
    in_decade = (years[:, None] >= 0) & (years[:, None] == decades[parents])
    wrong = (shapes[parents] == shapes[:, None]) | ((is_date[parents] | is_date[:, None]) & ~named)
    return np.where(wrong & ~in_decade, 0.01, 1)
