"""What occurs with each tag: the tags beside it, and those that its texts mention."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, unit
from tagwright.compute.svd import truncated_svd
from tagwright.compute.threads import in_threads
from tagwright.hierarchy.ranked.pairs import shares, standard
from tagwright.hierarchy.usage import TagUsage
from tagwright.taggings import Matrix, pooled
from tagwright.text.phrases import Phrases
from tagwright.text.stems import Lexicon
from tagwright.text.words import Words, split_words

_N_TOPICS = 48
_SMOOTHING = 2  # imagined uses without any other tag, so that one shared item proves little


@dataclass(frozen=True, eq=False)
class Cooccurrence:
    items: Floats  # the resources that carry each tag
    together: Matrix  # how many of a tag's resources (row) carry or mention another (column)
    confidence: Matrix  # the same as a share of the tag's resources, less the other's share of all
    affinity: Matrix  # positive pointwise mutual information
    topics: Floats  # a unit vector for each tag, close to those of tags in like contexts

    @classmethod
    def of(cls, usage: TagUsage, lexicon: Lexicon) -> Self:
        posts = usage.resources
        carried = posts.sign()
        # Where many people tag one resource, a tag that few of them agree on counts for less.
        about = csr_array(posts / np.maximum(posts.max(axis=1).toarray(), 1)[:, None]).sqrt()
        if any(usage.corpus.texts) or any(usage.corpus.titles):
            about = about.maximum(_mentions(usage, carried, lexicon))
        together = csr_array(carried.T @ about)
        together = csr_array(together - diags_array(together.diagonal()), dtype=np.float32)
        items = carried.sum(axis=0)
        affinity = _affinity(together)
        confidence = csr_array(together / (items + _SMOOTHING)[:, None])
        # A tag that is on most resources is beside every other, which makes it nobody's parent.
        usual = about.sum(axis=0) / about.shape[0]
        confidence.data = np.maximum(confidence.data - usual[confidence.indices], 0, dtype="f4")
        confidence.eliminate_zeros()
        return cls(items, together, confidence, affinity, _topics(affinity))

    def breadth(self) -> dict[str, Floats]:
        """Signs that a tag is a broad one."""
        spread = shares(self.together)
        spread.data *= -np.log(spread.data)
        mass, size = self.together.sum(axis=1), np.log1p(self.items)
        covered = np.log1p(self.confidence.sum(axis=0))
        return {
            "reach": standard(_beyond(spread.sum(axis=1), size) + _beyond(covered, size)),
            "variety": np.log((np.diff(self.together.indptr) + 1) / (mass + 1)),
            "sociability": standard(np.log((mass + 1) / (self.items + 1))),
            "coverage": standard(covered),
        }


def _beyond(values: Floats, size: Floats) -> Floats:
    """What is left of the values after allowing for how much each tag is used."""
    powers = np.vander(size.astype(np.float64), 3)
    return standard(values - powers @ np.linalg.lstsq(powers, values)[0])


def _affinity(together: Matrix) -> Matrix:
    pairs = together.tocoo()
    expected = together.sum(axis=1)[pairs.row] * together.sum(axis=0)[pairs.col]
    information = np.log(pairs.data * together.sum() / expected)
    kept = information > 0
    return csr_array((information[kept], (pairs.row[kept], pairs.col[kept])), together.shape)


def _topics(affinity: Matrix) -> Floats:
    """Latent semantic analysis."""
    left, strengths, _ = truncated_svd(affinity, _N_TOPICS, spare=_N_TOPICS)
    return unit(left * np.sqrt(strengths))


def _mentions(usage: TagUsage, carried: Matrix, lexicon: Lexicon) -> Matrix:
    """Resources by the tags that their text names.

    A mention is worth the share of such resources that carry the tag, which is little for `time`.
    """
    corpus, blocks = usage.corpus, []

    def words_in(rows: slice) -> Words:
        return split_words(corpus.titles[rows], corpus.texts[rows])

    lexicon.learn(split_words(usage.labels, [""] * len(usage)))
    phrases = Phrases.of([[label] for label in usage.labels], lexicon)
    for words in in_threads(words_in, corpus.batches(), "Reading the texts"):
        found = phrases.find(words, lexicon.learn(words))
        ones = np.ones(len(found.tags), np.float32)
        blocks.append(sparse.Sparse(found.starts, found.tags.copy(), ones))  # a view keeps its room
    mentioned = pooled(usage.resource_numbers, sparse.stack(blocks).to_scipy(len(usage))).sign()
    return csr_array(
        mentioned * ((mentioned * carried).sum(axis=0) / (mentioned.sum(axis=0) + _SMOOTHING))
    )
