"""How tags have been used: alone, together, and where texts mention them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import kernel
from tagwright.compute.rows import value_at, values_at
from tagwright.compute.sparse import Sparse
from tagwright.taggers.fast.evidence import Evidence, slot_among

SUPPORTERS = 4  # the best candidates, whose company speaks for or against the others
_USUAL_PRECISION = np.array([0.1, 0.3])  # of a mention in the body and in the heading
_PRIOR_MENTIONS = 2


@dataclass(eq=False)
class Usage:
    """Plain counts, so that more documents can be added to them."""

    documents: int
    uses: Floats
    together: Sparse  # tag by tag; the diagonal repeats `uses`
    mentioned: Floats  # [tag, in_heading]: the documents whose first mention of it is there
    meant: Floats  # those of them that have the tag

    @classmethod
    def count(cls, truth: Sparse, mentions: Sparse, n_tags: int) -> Self:
        """`mentions` is as `Mentions.by_document` gives it."""
        tagged = truth.to_scipy(n_tags)
        together = (tagged.T @ tagged).tocsr()
        together.sort_indices()
        mentioned, meant = np.zeros((2, n_tags, 2), np.float32)
        _count_mentions(truth, mentions, mentioned, meant)
        return cls(truth.n_rows, together.diagonal(), sparse.from_scipy(together), mentioned, meant)

    def __add__(self, more: "Usage") -> "Usage":
        together = sparse.add(self.together, more.together, len(self.uses))
        mentions = self.mentioned + more.mentioned, self.meant + more.meant
        return Usage(self.documents + more.documents, self.uses + more.uses, together, *mentions)

    def refusing(self, wrong: Sparse, mentions: Sparse) -> "Usage":
        """Count each mention of a tag that was rejected as one that did not mean it."""
        _, refused = counts = np.zeros((2, *self.meant.shape), np.float32)
        _count_mentions(wrong, mentions, *counts)
        return replace(self, mentioned=self.mentioned + refused)

    def grown(self, n_tags: int) -> "Usage":
        uses, mentioned, meant = (
            sparse.padded(counts, n_tags) for counts in (self.uses, self.mentioned, self.meant)
        )
        return Usage(self.documents, uses, self.together.with_rows(n_tags), mentioned, meant)

    @cached_property
    def mention_records(self) -> Floats:
        """[tag, in_heading]: how often a mention means the tag, and the log count behind that."""
        # A tag seldom mentioned is taken to behave like the typical tag that is.
        trust = 1 / (self.mentioned + _PRIOR_MENTIONS)
        usual = ((self.meant * trust).sum(axis=0) + 5 * _USUAL_PRECISION) / (
            (self.mentioned * trust).sum(axis=0) + 5
        )
        precision = (self.meant + _PRIOR_MENTIONS * usual) * trust
        return np.stack([precision, np.log1p(self.mentioned)], axis=-1, dtype=np.float32)

    @property
    def tags_per_document(self) -> float:
        return float(self.uses.sum(dtype=np.float64)) / max(self.documents, 1)

    def tag_evidence(self) -> dict[str, Floats | float]:
        company = np.bincount(self.together.row_numbers(), self.together.values, len(self.uses))
        named = self.meant.sum(axis=1)
        usually_named = (named.sum() + 1) / (self.uses.sum() + 2)
        usual_company = max(self.tags_per_document, 1)
        return {
            "tag_uses": np.log1p(self.uses),
            "tag_unused": self.uses == 0,
            "tag_company": np.log((company + 2 * usual_company) / (self.uses + 2)),
            "tag_named": (named + 2 * usually_named) / (self.uses + 2),
            "corpus_size": math.log1p(self.documents),
            "corpus_tags": math.log1p(np.count_nonzero(self.uses)),
            "corpus_company": math.log(usual_company),
        }

    def add_evidence(
        self, given: Sparse, parents: Sparse, candidates: Ints, evidence: Evidence
    ) -> None:
        counts = self.together, self.uses, max(self.documents, 1)
        _add_support(*counts, parents, candidates, evidence)
        _add_given(*counts, given, candidates, evidence)


@kernel
def _count_mentions(truth: Sparse, mentions: Sparse, mentioned: Floats, meant: Floats) -> None:
    last_seen = np.full(len(mentioned), -1, np.int64)
    for document in range(len(truth.starts) - 1):
        for i in range(mentions.starts[document], mentions.starts[document + 1]):
            tag, in_heading = mentions.columns[i] >> 1, mentions.columns[i] & 1
            if last_seen[tag] < document:
                last_seen[tag] = document
                mentioned[tag, in_heading] += 1
                meant[tag, in_heading] += value_at(truth, document, tag)


@kernel
def _add_support(
    together: Sparse,
    uses: Floats,
    n_documents: int,
    parents: Sparse,
    candidates: Ints,
    evidence: Evidence,
) -> None:
    width = candidates.shape[1]
    beliefs = np.empty(width, np.float32)  # a first guess at each probability
    lifts, met, places = np.empty(width), np.empty(width, np.float32), np.empty(width, np.uint64)
    for document in range(len(candidates)):
        size, expected = 0, 0.0
        while size < width and candidates[document, size] >= 0:
            about = evidence[document, size]
            beliefs[size] = 1 / (1 + math.exp(-4 * about.linear - 2 * about.mention_precision))
            expected += beliefs[size] * (size < 2 * SUPPORTERS)
            lifts[size] = 1
            size += 1
        tags = candidates[document, :size]
        for other in range(min(SUPPORTERS, size)):
            belief, partner_uses = beliefs[other], uses[tags[other]]
            values_at(together, tags[other], tags, places, met)
            for slot in range(size):
                if slot != other:
                    about, own_uses = evidence[document, slot], uses[tags[slot]]
                    about.support += belief * met[slot] / (partner_uses + 2)
                    about.support_reverse += belief * met[slot] / (own_uses + 2)
                    lift = _lift(met[slot], own_uses, partner_uses, n_documents)
                    lifts[slot] *= 1 + belief * (lift - 1)
        for slot in range(size):
            about = evidence[document, slot]
            about.support_lift, about.expected_tags = math.log(lifts[slot]), expected
            for i in range(parents.starts[tags[slot]], parents.starts[tags[slot] + 1]):
                other = slot_among(candidates, document, parents.columns[i])
                if other >= 0:
                    above = evidence[document, other]
                    about.parent_belief = max(about.parent_belief, beliefs[other])
                    above.child_belief = max(above.child_belief, beliefs[slot])


@kernel
def _add_given(
    together: Sparse,
    uses: Floats,
    n_documents: int,
    given: Sparse,
    candidates: Ints,
    evidence: Evidence,
) -> None:
    for document in range(len(candidates)):
        chosen = given.columns[given.starts[document] : given.starts[document + 1]]
        for partner in chosen:
            for slot, tag in enumerate(candidates[document]):
                about, met = evidence[document, slot], value_at(together, partner, tag)
                about.given_support = max(about.given_support, met / (uses[partner] + 2))
                lift = _lift(met, uses[tag], uses[partner], n_documents)
                apart = uses[partner] - met, n_documents - uses[tag], uses[partner]
                odds_ratio = lift / _lift(*apart, n_documents)
                about.given_lift += math.log(odds_ratio) / math.sqrt(len(chosen))
                about.given_count = math.log1p(len(chosen))


@kernel
def _lift(both: float, first: float, second: float, n_documents: int) -> float:
    """How many times more often two tags meet than they would by chance, smoothed."""
    return (both + 0.5) / (first * second / n_documents + 0.5)
