"""How often a tag is used, alone and with the other likely, given, broader and narrower tags."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.rows import value_at, values_at
from tagwright.compute.sparse import Sparse
from tagwright.taggers.pipeline.candidates import CandidateTags, slot_among
from tagwright.taggers.pipeline.data import TagChange, TrainingData
from tagwright.taggers.pipeline.evidence.source import Columns, Context, EvidenceSource, Explained
from tagwright.taggers.pipeline.vectorizer import DocumentBatch

_SUPPORTERS = 4  # the best candidates, which speak for or against the others
_FITS = 0.1  # the least prior of a tag that an explanation says so of
_REASONS = {
    # P(tag | a likely candidate) weighted by the priors, the lift, and P(a likely candidate | tag)
    "support": ("support", "support_lift", "support_reverse"),
    "given": ("given_support", "given_lift"),
    "hierarchy": ("parent_prior", "child_prior"),
}


@dataclass(frozen=True, eq=False)
class TagCooccurrence(EvidenceSource):
    name = "cooccurrence"
    columns = (
        *(column for columns in _REASONS.values() for column in columns),
        "given_count",
        "tag_uses",  # log count
        "tag_unused",
        "tag_cardinality",  # log of the mean number of tags on its documents
        "corpus_size",
        "corpus_tags",
        "corpus_cardinality",
        "corpus_untagged",  # log of the documents for each that has a tag
    )
    reasons: ClassVar = _REASONS

    documents: int
    together: Sparse  # tag by tag; the diagonal has each tag's uses
    parents: Sparse
    untagged: int = 0

    @classmethod
    def fit(cls, data: TrainingData, rows: Ints, prepared: None) -> Self:
        truth, parents = data.examples.truth.take(rows), data.examples.tags.parents
        return cls(len(rows), _count(truth, data.n_tags), parents, int((truth.lengths == 0).sum()))

    def by_tag(self) -> dict[str, Floats | float]:
        uses = self._uses
        beside = np.bincount(self.together.row_numbers(), self.together.values, len(uses))
        tagged = max(self.documents - self.untagged, 1)
        cardinality = max(float(uses.sum(dtype=np.float64)) / tagged, 1)
        return {
            "tag_uses": np.log1p(uses),
            "tag_unused": uses == 0,
            "tag_cardinality": np.log((beside + 2 * cardinality) / (uses + 2)),
            "corpus_size": math.log1p(self.documents),
            "corpus_tags": math.log1p(np.count_nonzero(uses)),
            "corpus_cardinality": math.log(cardinality),
            "corpus_untagged": math.log1p(self.untagged / tagged),
        }

    def fill(self, context: Context, observed: None, out: Columns) -> None:
        candidates, counts = context.candidates, (self.together, self._uses, max(self.documents, 1))
        width = out.shape[1]
        scratch = np.empty(width), np.empty(width, np.float32), np.empty(width, np.uint64)
        _fill_support(*counts, self.parents, candidates.tags, candidates.priors, *scratch, out)
        if len(candidates.given.columns):
            _fill_given(*counts, candidates, out)

    def explain(self, reason: str, context: Context, observed: None, one: Explained) -> str | None:
        if reason == "hierarchy":
            above, below = one.values["parent_prior"], one.values["child_prior"]
            side = "broader" if above > below else "narrower"
            return f"a {side} tag also fits" if max(above, below) > _FITS else None
        given = context.candidates.given.row(one.document)[0].tolist()
        leaders = one.document, slice(_SUPPORTERS)
        fitting = context.candidates.tags[leaders][context.candidates.priors[leaders] > _FITS]
        likely = set(fitting.tolist()).difference(given)
        partner = self._partner(one.tag, given if reason == "given" else sorted(likely))
        if partner is None:
            return None
        name = one.tags.labels[partner] or one.tags.names[partner]
        ending = "is already chosen" if reason == "given" else "also fits"
        return f"it often goes with {name}, which {ending}"

    def learn(self, batch: DocumentBatch, observed: None, truth: Sparse, settings: Any) -> Self:
        n_tags = self.together.n_rows
        together = sparse.add(self.together, _count(truth, n_tags), n_tags)
        untagged = self.untagged + int((truth.lengths == 0).sum())
        return type(self)(self.documents + truth.n_rows, together, self.parents, untagged)

    def with_tags(self, change: TagChange) -> Self:
        together = change.columns(self.together.take(np.flatnonzero(change.kept)))
        return replace(
            self, together=together.with_rows(len(change.tags)), parents=change.tags.parents
        )

    def check(self, n_tags: int) -> None:
        self.together.check(n_tags, n_tags)
        self.parents.check(n_tags, n_tags)

    @cached_property
    def _uses(self) -> Floats:
        _, tags, counts = self.together
        uses, diagonal = (
            np.zeros(self.together.n_rows, np.float32),
            self.together.row_numbers() == tags,
        )
        uses[tags[diagonal]] = counts[diagonal]
        return uses

    def _partner(self, tag: int, others: list[int]) -> int | None:
        """Whichever of the others this tag meets most above chance."""
        share = self._uses.item(tag) / max(self.documents, 1)
        surplus = {
            other: value_at(self.together, tag, other) - share * self._uses.item(other)
            for other in others
            if other >= 0 and other != tag
        }
        best = max(surplus, key=surplus.__getitem__, default=None)
        return best if best is not None and surplus[best] >= 1 else None


def _count(truth: Sparse, n_tags: int) -> Sparse:
    tagged = truth.to_scipy(n_tags)
    together = (tagged.T @ tagged).tocsr()
    together.sort_indices()
    return sparse.from_scipy(together)


@lean_kernel
def _fill_support(
    together: Sparse,
    uses: Floats,
    n_documents: int,
    parents: Sparse,
    candidates: Ints,
    all_priors: Floats,
    lifts: Floats,  # this and the next two are scratch, by slot
    met: Floats,
    places: Ints,
    out: Columns,
) -> None:
    for document in range(len(out)):
        size, priors = 0, all_priors[document]
        while size < len(lifts) and candidates[document, size] >= 0:
            lifts[size] = 1
            size += 1
        tags = candidates[document, :size]
        for other in range(min(_SUPPORTERS, size)):
            prior, partner_uses = priors[other], uses[tags[other]]
            values_at(together, tags[other], tags, places, met)
            for slot in range(size):
                if slot != other:
                    row, own_uses = out[document, slot], uses[tags[slot]]
                    row.support += prior * met[slot] / (partner_uses + 2)
                    row.support_reverse += prior * met[slot] / (own_uses + 2)
                    lift = _lift(met[slot], own_uses, partner_uses, n_documents)
                    lifts[slot] *= 1 + prior * (lift - 1)
        for slot in range(size):
            row = out[document, slot]
            row.support_lift = math.log(lifts[slot])
            for i in range(parents.starts[tags[slot]], parents.starts[tags[slot] + 1]):
                other = slot_among(candidates, document, parents.columns[i])
                if other >= 0:
                    above = out[document, other]
                    row.parent_prior = max(row.parent_prior, priors[other])
                    above.child_prior = max(above.child_prior, priors[slot])


@lean_kernel
def _fill_given(
    together: Sparse, uses: Floats, n_documents: int, candidates: CandidateTags, out: Columns
) -> None:
    given = candidates.given
    for document in range(len(out)):
        chosen = given.columns[given.starts[document] : given.starts[document + 1]]
        for partner in chosen:
            for slot, tag in enumerate(candidates.tags[document]):
                row, met = out[document, slot], value_at(together, partner, tag)
                row.given_support = max(row.given_support, met / (uses[partner] + 2))
                lift = _lift(met, uses[tag], uses[partner], n_documents)
                apart = uses[partner] - met, n_documents - uses[tag], uses[partner]
                odds_ratio = lift / _lift(*apart, n_documents)
                row.given_lift += math.log(odds_ratio) / math.sqrt(len(chosen))
                row.given_count = math.log1p(len(chosen))


@lean_kernel
def _lift(both: float, first: float, second: float, n_documents: int) -> float:
    """How many times more often two tags meet than they would by chance, smoothed."""
    return (both + 0.5) / (first * second / n_documents + 0.5)
