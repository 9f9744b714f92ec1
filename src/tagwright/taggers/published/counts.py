"""Bags of words: rows of counts, and their TF-IDF."""

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.taggers.neural.numbering import FIRST_WORD, PADDING, Batch


def count_words(words: Ints, lengths: Ints) -> Sparse:
    """The bags of numbered texts that lie end to end. Unknown words are left out."""
    documents, known = np.repeat(np.arange(len(lengths)), lengths), words >= FIRST_WORD
    shape = len(lengths), int(words.max(initial=0)) + 1
    return sparse.from_pairs(documents[known], words[known], shape)


def bags_of(batch: Batch) -> Sparse:
    return count_words(batch.words[batch.mask].numpy(force=True), batch.lengths.numpy(force=True))


def inverse_frequencies(bags: Sparse, n_words: int) -> Floats:
    documents = np.bincount(bags.columns, minlength=n_words)
    return np.log((bags.n_rows + 2) / (documents + 1)).astype(np.float32)


def tf_idf(bags: Sparse, idf: Floats) -> Sparse:
    """Rows of unit length. The padding's column then gets a constant, which serves as a bias."""
    values, rows = (1 + np.log(bags.values)) * (1 + idf[bags.columns]), bags.row_numbers()
    values = (values / np.sqrt(np.bincount(rows, values**2))[rows]).astype(np.float32)
    constant = sparse.from_lists([[PADDING]] * bags.n_rows)
    return sparse.add(bags._replace(values=values), constant, len(idf))
