"""What a tag's name in a text, whole or in part, says for the tag."""

import math

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import kernel
from tagwright.compute.sparse import Sparse
from tagwright.taggers.fast.evidence import Evidence, slot_among
from tagwright.text.features import BLOCK_MASK, GRAM, HEADING, STEM, FeatureSpace
from tagwright.text.phrases import Mentions
from tagwright.text.words import Words

NAME_BLOCKS = (STEM, HEADING, GRAM)


def name_parts(names: Sparse, space: FeatureSpace) -> Sparse:
    """By feature: the share of each tag's name that it makes up, in a run of tags per block."""
    channel_of = np.full(BLOCK_MASK + 1, -1)
    channel_of[list(NAME_BLOCKS)] = range(len(NAME_BLOCKS))
    channels = channel_of[space.table.keys[names.columns] & np.uint64(BLOCK_MASK)]
    features = names.columns[channels >= 0]
    columns = (names.n_rows * channels + names.row_numbers())[channels >= 0]
    shares = space.idf[features] / np.bincount(columns, space.idf[features])[columns]
    shape = len(space), len(NAME_BLOCKS) * names.n_rows
    return sparse.from_pairs(features, columns, shape, shares)


@kernel
def add_mention_evidence(
    mentions: Mentions, words: Words, records: Floats, candidates: Ints, evidence: Evidence
) -> None:
    """`records[tag, in_heading]` holds a mention's precision and the log count behind it."""
    for document in range(len(candidates)):
        stop, reach, reach_from = mentions.starts[document + 1], 0, 0
        for i in range(mentions.starts[document], stop):
            tag, first, end = mentions.tags[i], mentions.firsts[i], mentions.ends[i]
            if end > reach:
                reach, reach_from = end, first
            slot = slot_among(candidates, document, tag)
            if slot < 0:
                continue
            about = evidence[document, slot]
            in_heading = int(first < words.heading_ends[document])
            if about.mention_early == 0:
                about.mention_early = 1 / math.log2(2 + (first - words.starts[document]) / 8)
                about.mention_precision = records[tag, in_heading, 0]
                about.mention_record = records[tag, in_heading, 1]
            if in_heading:
                about.in_heading = 1
            else:
                about.in_body = math.log(math.exp(about.in_body) + 1)
            goes_on = (
                i + 1 < stop and mentions.firsts[i + 1] == first and mentions.ends[i + 1] > end
            )
            if reach_from == first and not goes_on:
                about.mention_alone = 1
