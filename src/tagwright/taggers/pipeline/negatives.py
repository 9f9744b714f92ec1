"""Choosing the documents that each tag's scorer learns from: its own, and its hard negatives."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.packed import Packed
from tagwright.compute.rows import add_product, fill, pick_best
from tagwright.compute.sparse import Sparse, offsets
from tagwright.compute.threads import in_threads, slices

_MOST_LISTS = 3


def nearest_tags(features: Packed, weights: Sparse, n_tags: int, count: int) -> Ints:
    """The tags that score highest for each document."""
    nearest = np.empty((features.n_rows, min(count, n_tags)), np.int32)

    def search(rows: slice) -> None:
        scratch = np.empty(n_tags, np.float32), np.empty(nearest.shape[1], np.float32)
        _nearest(features.take(rows), weights, *scratch, nearest[rows])

    list(in_threads(search, slices(features.n_rows, 512), "Finding hard negatives"))
    return nearest


def label_documents(truth: Sparse, negatives: Sequence[Ints], n_tags: int) -> Sparse:
    """By tag: +1 for its documents, and -1 for the others that have it among their `negatives`.

    Each of those has a row of tags for each document. The values are int8.
    """
    # Of one length, so that the kernel is compiled once.
    lists = (*negatives, *[negatives[0][:, :0].copy()] * (_MOST_LISTS - len(negatives)))
    counts, nothing = np.zeros(n_tags, np.int64), (np.empty(0, np.uint32), np.empty(0, np.int8))
    _label(truth, lists, np.full(n_tags, -1), counts, *nothing)
    starts = offsets(counts)
    documents, signs = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int8)
    _label(truth, lists, np.full(n_tags, -1), starts[:-1].copy(), documents, signs)
    return Sparse(starts, documents, signs)


@lean_kernel
def _label(
    truth: Sparse, lists: tuple[Ints, ...], last: Ints, places: Ints, documents: Ints, signs: Ints
) -> None:
    """A counting sort. With no room for the documents, it only counts."""
    for document in range(len(truth.starts) - 1):
        for i in range(truth.starts[document], truth.starts[document + 1]):
            _place(document, np.int64(truth.columns[i]), 1, last, places, documents, signs)
        for negatives in lists:
            for i in range(negatives.shape[1]):
                tag = np.int64(negatives[document, i])
                _place(document, tag, -1, last, places, documents, signs)


@lean_kernel
def _place(
    document: int, tag: Any, sign: int, last: Ints, places: Ints, documents: Ints, signs: Ints
) -> None:
    if last[tag] != document:
        if len(documents):
            documents[places[tag]], signs[places[tag]] = document, sign
        last[tag] = document
        places[tag] += 1


@lean_kernel
def _nearest(
    features: Sparse, weights: Sparse, scores: Floats, best_scores: Floats, nearest: Ints
) -> None:
    for document in range(len(nearest)):
        fill(scores, np.float32(0))
        add_product(features, document, weights, scores)
        pick_best(scores, nearest[document], best_scores)
