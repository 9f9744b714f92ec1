"""Explaining a suggestion from the weights and the evidence that scored it."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.rows import column_at
from tagwright.ranking import Ranker
from tagwright.taggers.base import Query
from tagwright.taggers.fast import evidence as kinds
from tagwright.taggers.fast.knowledge import Case, Knowledge
from tagwright.taggers.fast.usage import SUPPORTERS
from tagwright.taggers.suggestion import Explanation, Reason, Word
from tagwright.taggers.tagset import TagSet
from tagwright.text.features import PAIR

_MOST_WORDS = 8
_LEAST_WORD_SHARE = 0.2  # of the strongest word's weight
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
        found = self.case.reading.occurrences
        self.columns = knowledge.reader.space.table.find(found.keys)
        self.is_pair = found.blocks == PAIR

    def explain(self, document: int, tag: int) -> Explanation:
        slot = self.case.candidates[document].tolist().index(tag)
        whole, *without = self.ranker.probabilities(
            self.case.numbers[document, slot] * self.without
        ).tolist()
        effects = {group: whole - score for group, score in zip(self.groups, without, strict=True)}
        reasons = [
            Reason(text, effects[group])
            for group, text in self._facts(document, slot, tag)
            if effects[group] >= _LEAST_EFFECT * whole
        ]
        return Explanation(self._words(document, tag), sorted(reasons, key=lambda r: -r.effect))

    def _shares(self, document: int, tag: int) -> Floats:
        """Each word's part of the linear score: a feature's part is split among its words."""
        words, found, features, _ = self.case.reading
        columns, values = features.row(document)
        layers = self.knowledge.weights, self.knowledge.changes
        parts = values * sum(column_at(weights, columns, tag) for weights in layers)
        own = np.arange(*found.starts[document : document + 2])
        own = own[self.columns[own] >= 0]
        _, feature, repeats = np.unique(self.columns[own], return_inverse=True, return_counts=True)
        halves = (parts[columns.argsort()] / repeats / 2)[feature]
        first, end = words.starts[document : document + 2]
        places = found.places[own] - first
        both_ends = np.concatenate([places, places - self.is_pair[own]])
        return np.bincount(both_ends, np.tile(halves, 2), end - first)

    def _words(self, document: int, tag: int) -> list[Word]:
        """The words with the largest share of the linear score, and the first mention."""
        words, mentions = self.case.reading.words, self.case.reading.mentions
        first, shares = words.starts[document], self._shares(document, tag)
        # A word that recurs is shown once, where it counts most, with the weight of all its uses.
        strongest_first = np.argsort(-shares, kind="stable")
        keys = words.keys[first + strongest_first]
        _, heads, spelling = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.zeros_like(shares)
        weights[strongest_first[heads]] = np.bincount(spelling, shares[strongest_first])
        best = np.argsort(-weights, kind="stable")[:_MOST_WORDS]
        chosen = set(best[weights[best] > max(_LEAST_WORD_SHARE * weights.max(), 0)].tolist())
        start, end = mentions.starts[document : document + 2]
        for i in start + np.flatnonzero(mentions.tags[start:end] == tag)[:1]:
            chosen.update(range(mentions.firsts[i] - first, mentions.ends[i] - first))
        spans: list[list[float]] = []
        for word in sorted(chosen):
            begins, ends = words.firsts[first + word], words.ends[first + word]
            if spans and spans[-1][1] == begins:  # characters of a script without spaces
                begins, _, weight = spans.pop()
                weights[word] += weight
            spans.append([begins, ends, weights[word]])
        return sorted((self._quote(document, *span) for span in spans), key=lambda w: -w.weight)

    def _quote(self, document: int, begins: float, ends: float, weight: float) -> Word:
        title, body = self.case.reading.words.field_starts[2 * document : 2 * document + 2]
        corpus, origin = self.query.corpus, title if begins < body else body
        start, end = int(begins - origin), int(ends - origin)
        if begins < body:
            return Word(corpus.titles[document][start:end], "title", start, end, float(weight))
        return Word(corpus.texts[document][start:end], "text", start, end, float(weight))

    def _facts(self, document: int, slot: int, tag: int) -> Iterator[tuple[str, str]]:
        """What is true of this tag in this document, by group of evidence."""
        about, usage = self.case.evidence[document, slot], self.knowledge.usage
        if about["mention_early"]:
            in_heading = int(about["in_heading"])
            text = "the heading names it" if in_heading else "the text names it"
            if times := int(usage.mentioned[tag, in_heading]):
                right = int(usage.meant[tag, in_heading])
                text += f", and {right:,} of {times:,} such documents had the tag"
            yield "mention", text
        elif about["name_in_text"] or about["name_grams"] > 0.5:
            yield "mention", "part of its name is in the text"
        given = self.query.given.row(document)[0]
        likely = np.setdiff1d(self.case.candidates[document, :SUPPORTERS], given)
        if partner := self._partner(tag, likely):
            yield "support", f"it often goes with {partner}, which also fits"
        if partner := self._partner(tag, given):
            yield "given", f"it often goes with {partner}, which is already chosen"
        if max(about["parent_belief"], about["child_belief"]) > 0.1:
            kin = "broader" if about["parent_belief"] > about["child_belief"] else "narrower"
            yield "family", f"a {kin} tag also fits"
        if about["history_rate"]:
            written = int(self.case.habits.sizes[document])
            uses = round(float(about["history_rate"]) ** 2 * (written + 1))
            yield "history", f"the author used it on {uses} of their last {written} documents"
        if about["trend_short"] + about["trend_long"] > 0.2:
            yield "trend", "it has been used more than usual lately"

    def _partner(self, tag: int, others: Ints) -> str | None:
        """The name of whichever of the others this tag meets most above chance."""
        usage = self.knowledge.usage
        met = dict(zip(*(part.tolist() for part in usage.together.row(tag)), strict=True))
        surplus: dict[int, float] = {
            other: met.get(other, 0) - usage.uses[tag] * usage.uses[other] / max(usage.documents, 1)
            for other in others.tolist()
            if other >= 0 and other != tag
        }
        best = max(surplus, key=surplus.__getitem__, default=None)
        if best is None or surplus[best] < 1:
            return None
        return self.tags.labels[best] or self.tags.names[best]
