"""From a model's scored candidates to the tags that are shown."""

from typing import NamedTuple

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import kernel
from tagwright.compute.sparse import Sparse
from tagwright.metrics import Ranking

BY_EXPECTED_F1 = -1
_LEAST_WORTH_APPLYING = 0.1


class Candidates(NamedTuple):
    """A model's answer: for each document, tag numbers in any order with their probabilities."""

    tags: Ints  # int32; -1 pads a short row
    scores: Floats  # float32
    set_sizes: Ints  # int32: how many are worth applying, or BY_EXPECTED_F1


def select(
    candidates: Candidates,
    given: Sparse,
    excluded: Ints,
    top: int | None = None,
    min_score: float | None = None,
) -> Ranking:
    """The `top` best, or those reaching `min_score`, or with neither the set worth applying."""
    floor = -1.0 if min_score is None else float(min_score)
    return Ranking(*_select(candidates, given, excluded, top or 0, floor))


@kernel
def _select(
    candidates: Candidates, given: Sparse, excluded: Ints, top: int, floor: float
) -> tuple[Ints, Floats]:
    n_documents, width = candidates.tags.shape
    shown = min(top, width) if top else width
    tags = np.full((n_documents, shown), -1, np.int32)
    scores = np.zeros((n_documents, shown), np.float32)
    for document in range(n_documents):
        own = given.columns[given.starts[document] : given.starts[document + 1]]
        size, expected = 0, 0.0
        for slot in range(width):
            tag, score = candidates.tags[document, slot], candidates.scores[document, slot]
            if tag < 0 or _holds(own, tag) or _holds(excluded, tag):
                continue
            expected += score
            if score < floor or (size == shown and score <= scores[document, shown - 1]):
                continue
            place = min(size, shown - 1)
            while place > 0 and scores[document, place - 1] < score:
                tags[document, place] = tags[document, place - 1]
                scores[document, place] = scores[document, place - 1]
                place -= 1
            tags[document, place], scores[document, place] = tag, score
            size = min(size + 1, shown)
        wanted = candidates.set_sizes[document]
        if not top and (floor < 0 or wanted == 0):
            if wanted == BY_EXPECTED_F1:
                wanted = _best_prefix(scores[document, :size], expected, len(own))
            tags[document, wanted:] = -1
    return tags, scores


@kernel
def _holds(tags: Ints, tag: int) -> bool:
    for other in tags:  # noqa: SIM110 (Numba cannot compile a generator expression)
        if other == tag:
            return True
    return False


@kernel
def _best_prefix(scores: Floats, expected: float, n_given: int) -> int:
    """How many of the best tags give the highest expected F1, the given tags counting as right."""
    best_size, best_f1 = 0, 2 * n_given / (2 * n_given + expected + 1e-9)
    for size in range(1, len(scores) + 1):
        if scores[size - 1] < _LEAST_WORTH_APPLYING:
            break
        total = 2 * n_given + size + expected
        f1 = 2 * n_given / total
        for score in scores[:size]:
            f1 += 2 * score / (total + 1 - score)  # when this tag is right, it counts as 1
        if f1 > best_f1:
            best_size, best_f1 = size, f1
    return best_size
