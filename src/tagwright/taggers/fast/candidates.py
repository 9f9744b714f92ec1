"""Picking each document's candidate tags, and noting what its text says about them."""

import math

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import kernel
from tagwright.compute.rows import add_product, fill, pick_best
from tagwright.compute.sparse import Sparse
from tagwright.taggers.fast.evidence import Evidence
from tagwright.taggers.fast.linear import RESTING_SCORE
from tagwright.text.words import Words

# A candidate's priority is its linear score, plus these for what speaks for it besides.
_PER_CENTROID, _PER_NAME_GRAM = np.float32(0.5), np.float32(0.1)
_PER_MENTION, _PER_PRECISION, _PER_HABIT = 0.1, 0.5, 0.5


@kernel
def pick_candidates(
    features: Sparse,
    n_tags: int,
    weights: Sparse,
    changes: Sparse,
    centroids: Sparse,
    name_parts: Sparse,
    mentioned: Sparse,
    habits: Sparse,
    nominated: Sparse,
    widths: Ints,
    candidates: Ints,
    evidence: Evidence,
) -> None:
    """Fill the first `widths[d]` slots of each document that anything speaks for, best first.

    `mentioned` holds the precision of each mention, and `habits` the author's shares.
    """
    linear, centroid = np.empty(n_tags, np.float32), np.empty(n_tags, np.float32)
    priority, names = np.empty(n_tags, np.float32), np.empty(3 * n_tags, np.float32)
    best_scores = np.empty(candidates.shape[1], np.float32)
    present = Sparse(features.starts, features.columns, np.ones(len(features.values), np.float32))
    for document in range(len(candidates)):
        unknown = features.starts[document] == features.starts[document + 1]
        if unknown and nominated.starts[document] == nominated.starts[document + 1]:
            continue
        fill(linear, np.float32(RESTING_SCORE))
        fill(centroid, np.float32(0))
        fill(names, np.float32(0))
        add_product(features, document, weights, linear)
        if len(changes.values):
            add_product(features, document, changes, linear)
        add_product(features, document, centroids, centroid)
        add_product(present, document, name_parts, names)
        grams = names[2 * n_tags :]
        for tag in range(n_tags):
            priority[tag] = (
                linear[tag] + _PER_CENTROID * centroid[tag] + _PER_NAME_GRAM * grams[tag]
            )
        for i in range(mentioned.starts[document], mentioned.starts[document + 1]):
            tag = mentioned.columns[i]
            raised = linear[tag] + _PER_CENTROID * centroid[tag] + _PER_NAME_GRAM * grams[tag]
            raised += _PER_MENTION + _PER_PRECISION * mentioned.values[i]
            priority[tag] = max(priority[tag], raised)
        for i in range(habits.starts[document], habits.starts[document + 1]):
            priority[habits.columns[i]] += _PER_HABIT * math.sqrt(habits.values[i])
        for i in range(nominated.starts[document], nominated.starts[document + 1]):
            priority[nominated.columns[i]] += nominated.values[i]
        best = candidates[document, : widths[document]]
        pick_best(priority, best, best_scores[: len(best)])
        familiarity = _familiarity(features, document, weights, changes)
        first_linear, second_linear = _two_best(linear, best, np.float32(RESTING_SCORE))
        first_centroid, second_centroid = _two_best(centroid, best, np.float32(0))
        for slot, tag in enumerate(best):
            about = evidence[document, slot]
            about.linear, about.centroid = linear[tag], centroid[tag]
            rival = second_linear if linear[tag] == first_linear else first_linear
            about.linear_lead = linear[tag] - rival
            rival = second_centroid if centroid[tag] == first_centroid else first_centroid
            about.centroid_lead = centroid[tag] - rival
            about.name_in_text, about.name_in_heading = names[tag], names[n_tags + tag]
            about.name_grams, about.familiarity = grams[tag], familiarity


@kernel
def _two_best(scores: Floats, tags: Ints, floor: np.float32) -> tuple[np.float32, np.float32]:
    first = second = floor
    for tag in tags[:8]:  # a fixed number, so that asking for more tags changes no score
        first, second = max(first, scores[tag]), max(second, min(first, scores[tag]))
    return first, second


@kernel
def _familiarity(features: Sparse, document: int, weights: Sparse, changes: Sparse) -> float:
    """The squared length of the part of a document's vector that some scorer has a weight for."""
    total = 0.0
    for i in range(features.starts[document], features.starts[document + 1]):
        column = features.columns[i]
        weighted = weights.starts[column + 1] > weights.starts[column]
        if len(changes.values):
            weighted |= changes.starts[column + 1] > changes.starts[column]
        total += features.values[i] * features.values[i] * weighted
    return total


@kernel
def add_plain_evidence(
    words: Words, by_tag: Floats, candidates: Ints, evidence: Evidence, numbers: Floats
) -> None:
    """Add what needs no scoring. `numbers` is `evidence` unnamed; `by_tag` gives its first part."""
    places = np.empty(candidates.shape[1], np.float32)
    for slot in range(len(places)):
        places[slot] = math.log1p(slot)
    for document in range(len(candidates)):
        length = math.log1p(words.starts[document + 1] - words.starts[document])
        has_body = words.heading_ends[document] < words.starts[document + 1]
        for slot in range(len(places)):
            about, tag = evidence[document, slot], np.uint32(max(candidates[document, slot], 0))
            about.place, about.length, about.has_body = places[slot], length, has_body
            for i in range(by_tag.shape[1]):
                numbers[document, slot, i] = by_tag[tag, i]
