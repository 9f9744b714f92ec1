"""Explaining a suggestion from the weights and the evidence that scored it."""

from typing import ClassVar

import numpy as np

from tagwright.compute.arrays import Ints
from tagwright.compute.rows import value_at
from tagwright.ranking import Ranker
from tagwright.taggers.base import Query
from tagwright.taggers.fast import evidence as kinds
from tagwright.taggers.fast.highlights import highlight
from tagwright.taggers.fast.knowledge import Case, Knowledge
from tagwright.taggers.fast.usage import SUPPORTERS
from tagwright.taggers.suggestion import Explanation, Reason
from tagwright.taggers.tagset import TagSet

About = dict[str, float]  # the evidence on one tag in one document
_LEAST_EFFECT = 0.01
# A reason's effect is the fall in the score when its evidence is set to zero.
_GROUPS = {
    "mention": kinds.MENTION_EVIDENCE,
    "support": kinds.SUPPORT_EVIDENCE,
    "given": ("given_support", "given_lift"),
    "family": kinds.FAMILY_EVIDENCE,
    "history": ("history_share", "history_rate", "history_recency"),
    "trend": kinds.TREND_EVIDENCE,
}


class Explainer:
    """Explains the tags of one batch."""

    groups: ClassVar[dict[str, tuple[str, ...]]] = _GROUPS

    def __init__(
        self, knowledge: Knowledge, ranker: Ranker, tags: TagSet, query: Query, case: Case
    ) -> None:
        self.knowledge, self.ranker, self.tags, self.query = knowledge, ranker, tags, query
        self.case = case
        self.without = np.array(
            [
                [name not in group for name in ranker.inputs]
                for group in [(), *self.groups.values()]
            ],
            np.float32,
        )

    def explain(self, shown: Ints) -> list[list[Explanation]]:
        documents, tags = (shown >= 0).nonzero()[0], shown[shown >= 0]
        slots = (self.case.candidates[documents] == tags[:, None]).argmax(axis=1)
        evidence = self.case.numbers[documents, slots]
        scores = self.ranker.probabilities(evidence[:, None] * self.without).tolist()
        words = highlight(self.knowledge, self.query.corpus, self.case.reading, documents, tags)
        found: list[list[Explanation]] = [[] for _ in shown]
        for document, tag, numbers, (whole, *without), quoted in zip(
            documents.tolist(), tags.tolist(), evidence.tolist(), scores, words, strict=True
        ):
            about = dict(zip(self.ranker.inputs, numbers, strict=True))
            reasons = [
                Reason(text, whole - score)
                for group, score in zip(self.groups, without, strict=True)
                if whole - score >= _LEAST_EFFECT * whole
                and (text := getattr(self, f"_{group}")(document, tag, about))
            ]
            found[document].append(Explanation(quoted, sorted(reasons, key=lambda r: -r.effect)))
        return found

    # For each group of evidence: what is true of this tag in this document, if anything.

    def _mention(self, document: int, tag: int, about: About) -> str | None:
        if not about["mention_early"]:
            in_part = about["name_in_text"] or about["name_grams"] > 0.5
            return "part of its name is in the text" if in_part else None
        usage, in_heading = self.knowledge.usage, int(about["in_heading"])
        text = "the heading names it" if in_heading else "the text names it"
        times, right = int(usage.mentioned[tag, in_heading]), int(usage.meant[tag, in_heading])
        return f"{text}, and {right:,} of {times:,} such documents had the tag" if times else text

    def _support(self, document: int, tag: int, about: About) -> str | None:
        given = self.query.given.row(document)[0].tolist()
        likely = set(self.case.candidates[document, :SUPPORTERS].tolist()).difference(given)
        partner = self._partner(tag, sorted(likely))
        return partner and f"it often goes with {partner}, which also fits"

    def _given(self, document: int, tag: int, about: About) -> str | None:
        partner = self._partner(tag, self.query.given.row(document)[0].tolist())
        return partner and f"it often goes with {partner}, which is already chosen"

    def _family(self, document: int, tag: int, about: About) -> str | None:
        above, below = about["parent_belief"], about["child_belief"]
        kin = "broader" if above > below else "narrower"
        return f"a {kin} tag also fits" if max(above, below) > 0.1 else None

    def _history(self, document: int, tag: int, about: About) -> str | None:
        written = int(self.case.habits.sizes[document])
        uses = round(about["history_rate"] ** 2 * (written + 1))
        return f"the author used it on {uses} of their last {written} documents" if uses else None

    def _trend(self, document: int, tag: int, about: About) -> str | None:
        rising = about["trend_short"] + about["trend_long"] > 0.2
        return "it has been used more than usual lately" if rising else None

    def _partner(self, tag: int, others: list[int]) -> str | None:
        """The name of whichever of the others this tag meets most above chance."""
        usage = self.knowledge.usage
        share = usage.uses.item(tag) / max(usage.documents, 1)
        surplus = {
            other: value_at(usage.together, tag, other) - share * usage.uses.item(other)
            for other in others
            if other >= 0 and other != tag
        }
        best = max(surplus, key=surplus.__getitem__, default=None)
        if best is None or surplus[best] < 1:
            return None
        return self.tags.labels[best] or self.tags.names[best]
