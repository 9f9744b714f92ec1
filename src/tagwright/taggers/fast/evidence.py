"""What the reranker is told about each candidate tag of a document.

A saved reranker reads evidence by name. Add names freely, but never change what one means.
"""

import numpy as np

from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.kernel import kernel

# Constant for a tag, and copied as one block.
TAG_EVIDENCE = (
    "tag_uses",  # log count
    "tag_unused",
    "tag_typical",
    "tag_company",  # log of the mean number of tags on its documents
    "tag_named",  # the share of its documents that mention it
    "name_length",
    "corpus_size",
    "corpus_tags",
    "corpus_company",
)
TEXT_EVIDENCE = (
    "linear",
    "linear_lead",  # over the best other candidate
    "centroid",
    "centroid_lead",
    "place",  # log rank among the candidates
    "expected_tags",  # by the linear scores
    "length",
    "has_body",
    "familiarity",
)
MENTION_EVIDENCE = (
    "in_heading",
    "in_body",  # log count
    "mention_early",
    "mention_alone",  # not merely part of a longer name
    "mention_precision",  # how often such a mention has meant the tag
    "mention_record",  # log of the mentions that the precision rests on
    "name_in_text",  # the IDF-weighted share of the name's words
    "name_in_heading",
    "name_grams",  # the same for its character 4-grams, in the heading
)
SUPPORT_EVIDENCE = (
    "support",  # P(tag | a likely candidate), weighted by how likely each is
    "support_lift",
    "support_reverse",  # P(a likely candidate | tag)
)
GIVEN_EVIDENCE = ("given_support", "given_lift", "given_count")
FAMILY_EVIDENCE = ("parent_belief", "child_belief")
HISTORY_EVIDENCE = (
    "history_share",  # of the author's decayed uses
    "history_rate",  # of the author's documents
    "history_recency",
    "history_size",
)
TREND_EVIDENCE = ("trend_short", "trend_long")

NAMES = [
    *TAG_EVIDENCE,
    *TEXT_EVIDENCE,
    *MENTION_EVIDENCE,
    *SUPPORT_EVIDENCE,
    *GIVEN_EVIDENCE,
    *FAMILY_EVIDENCE,
    *HISTORY_EVIDENCE,
    *TREND_EVIDENCE,
]
EVIDENCE = np.dtype([(name, np.float32) for name in NAMES])
Evidence = Array  # of EVIDENCE: a row for each document, a column for each candidate


def as_numbers(evidence: Evidence) -> Floats:
    """The same memory, with the names along one more axis."""
    return evidence.view(np.float32).reshape(*evidence.shape, len(NAMES))


@kernel
def slot_among(candidates: Ints, document: int, tag: int) -> int:
    """Where a tag stands among a document's candidates, or -1."""
    for slot in range(candidates.shape[1]):
        if candidates[document, slot] == tag:
            return slot
    return -1
