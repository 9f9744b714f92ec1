"""Whether two forms are used in the same company: beside the same tags, on the same words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from tagwright.cleaning.candidates import pack
from tagwright.cleaning.evidence import numbered, paired_products
from tagwright.cleaning.forms import Forms
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.sparse import from_pairs
from tagwright.corpus import Corpus
from tagwright.text.words import split_words

_DIMENSIONS = 256
_WORD_BUCKETS = 1 << 15
_LEAST_ITEMS, _MOST_COMPARED = 8, 5000  # for company alone to suggest a synonym


@dataclass(frozen=True, eq=False)
class Contexts:
    centres: Floats  # the mean direction of each form's items, without the form itself
    coherence: Floats  # the mean product of two different items of a form
    sizes: Ints  # the items that have something besides the form
    items: Any  # forms by items

    @classmethod
    def of(cls, corpus: Corpus, forms: Forms) -> Self | None:
        """None where tags have no company, as in a plain list."""
        item_of = numbered(corpus.ids)  # the posts of a tagging log are pooled by resource
        uses = [
            (item, forms.numbers[tag])
            for item, tags in zip(item_of.tolist(), corpus.tags, strict=True)
            for tag in filter(None, map(str.strip, tags))
        ]
        shape = item_of.max() + 1, len(forms)
        items, tags = np.array(uses).T
        tagged = from_pairs(items, tags, shape).to_scipy(len(forms)).sign()
        blocks = [_weighted(tagged)]
        if any(corpus.texts) or any(corpus.titles):
            blocks.append(_weighted(_words(corpus, item_of)))
        features = _unit_rows(sparse.hstack(blocks, format="csr"))
        others = tagged.multiply((np.diff(features.indptr) > 1)[:, None]).tocsr()
        others.eliminate_zeros()
        if not others.nnz:
            return None
        # A random projection keeps products, and makes every comparison cost the same.
        signs = np.random.default_rng(0).integers(0, 2, (features.shape[1], _DIMENSIONS), np.int8)
        axes = (2 * signs - 1) * np.float32(_DIMENSIONS**-0.5)
        points = features @ axes
        own = features[:, : len(forms)].multiply(others).T.tocsr()
        members = others.T.tocsr()
        sizes = np.diff(members.indptr)
        sums = members @ points - own.sum(axis=1)[:, None] * axes[: len(forms)]
        # What each item's product with itself adds to the square of a sum.
        selves = members @ np.square(points).sum(axis=1) - own.power(2).sum(axis=1)
        coherence = (np.square(sums).sum(axis=1) - selves) / np.maximum(sizes * (sizes - 1), 1)
        sums /= np.maximum(sizes, 1)[:, None]
        noise = 0.003 + 0.05 / np.sqrt(sizes + 1)  # a smaller coherence cannot be measured
        return cls(sums, np.maximum(coherence, noise), sizes, members)

    def agreement(self, variants: Ints, targets: Ints) -> Floats:
        """Near 1 where the variant's items fit the target's as well as those fit each other."""
        expected = np.where(
            self.sizes[variants] > 2,
            np.sqrt(self.coherence[variants] * self.coherence[targets]),
            self.coherence[targets],
        )
        return np.clip(paired_products(self.centres, variants, targets) / expected, 0, 1)

    def support(self, variants: Ints, targets: Ints) -> Floats:
        """From -1 for different company to 1 for the same, and near 0 where uses are few."""
        few, many = np.sort([self.sizes[variants], self.sizes[targets]], axis=0)
        trust = few / (few + 2) * np.maximum(many - 1, 0) / (many + 2)
        return np.asarray((2 * self.agreement(variants, targets) - 1) * trust)

    @cached_property
    def mutual_neighbours(self) -> Ints:
        """Packed pairs of well-used forms, each with the company most like the other's."""
        forms = np.flatnonzero(self.sizes >= _LEAST_ITEMS)[:_MOST_COMPARED]
        if len(forms) < 2:
            return np.empty(0, np.int64)
        centres = self.centres[forms]
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
        likeness = centres @ centres.T
        np.fill_diagonal(likeness, -1)
        nearest, own = likeness.argmax(axis=1), np.arange(len(forms))
        is_mutual = (nearest[nearest] == own) & (nearest < own)
        return pack(forms[is_mutual], forms[nearest[is_mutual]])

    def overlap(self, variants: Ints, targets: Ints) -> Floats:
        """The share of the variant's items that have the target too."""
        both = self.items[variants].multiply(self.items[targets]).sum(axis=1)
        return np.asarray(both / np.maximum(self.sizes[variants], 1))


def _words(corpus: Corpus, item_of: Ints) -> Any:
    items, buckets = [], []
    for rows in corpus.batches():
        words = split_words(corpus.titles[rows], corpus.texts[rows])
        items.append(np.repeat(item_of[rows], np.diff(words.starts)).astype(np.int32))
        buckets.append((words.keys % np.uint64(_WORD_BUCKETS)).astype(np.int32))
    shape = item_of.max() + 1, _WORD_BUCKETS
    counts = from_pairs(np.concatenate(items), np.concatenate(buckets), shape)
    return counts.to_scipy(_WORD_BUCKETS).sign()


def _weighted(present: Any) -> Any:
    """Rare features count for more, but one that a single item has says nothing."""
    holders = present.sum(axis=0)
    rarity = np.log((present.shape[0] + 1) / (holders + 0.5)) * (holders > 1)
    return _unit_rows(present.multiply(rarity.astype(np.float32)))


def _unit_rows(matrix: Any) -> Any:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    rows = matrix.multiply(1 / np.maximum(lengths, 1e-9)[:, None]).tocsr()
    rows.eliminate_zeros()
    return rows
