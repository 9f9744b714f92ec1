"""Hiding some of the evidence from `deep`'s built-in reranker while it is fitted.

Otherwise it learns to ignore the words, which are all that a new tag has, and to ignore the
encoder on a long text, though that may share no word with a vocabulary.
"""

import numpy as np

from tagwright.taggers.pipeline.evidence.embeddings import OF_DOCUMENTS, Embeddings
from tagwright.taggers.pipeline.evidence.mentions import Mentions
from tagwright.taggers.pipeline.solver import INTERCEPT

SHARE = 0.25  # of the rows, for each of the two ways to hide the encoder's
WORDLESS = 0.08  # of the rows, among those whose tag has only its name
LONGEST = 11  # log of the words
OF_WORDS = (
    *("linear_lead", "centroid", "centroid_lead", "name_in_text", "name_in_heading", "name_grams"),
    *("familiarity", "expected_tags", "support", "support_lift", "support_reverse"),
    *Mentions.reasons["mention"],
    *Mentions.reasons["neighbours"],
)


def drop_out(evidence, columns):
    """Change rows in place, as if the tag had only its name, or with no encoder, or no words."""
    if "name_only" not in columns:
        return
    random = np.random.default_rng(0)
    draws = random.random(len(evidence))
    for name in *OF_DOCUMENTS, "votes", "close_votes":
        evidence[draws < SHARE, columns.index(name)] = 0
    for name in Embeddings.columns:
        evidence[draws > 1 - SHARE, columns.index(name)] = 0
    evidence[(draws < SHARE) | (draws > 1 - SHARE), columns.index("name_only")] = 1
    for name in OF_WORDS:
        evidence[draws < WORDLESS, columns.index(name)] = 0
    evidence[draws < WORDLESS, columns.index("linear")] = INTERCEPT
    # With no known word, the length says nothing.
    count = np.count_nonzero(draws < WORDLESS)
    evidence[draws < WORDLESS, columns.index("length")] = random.uniform(1, LONGEST, count)
