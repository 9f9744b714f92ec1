"""Joining forms into concepts. Each form joins its concept's leader directly, so no chain forms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product
from operator import itemgetter

import numpy as np

from tagwright.cleaning.forms import Forms
from tagwright.cleaning.relations import are_rivals, relate
from tagwright.cleaning.scoring import Scored
from tagwright.formats.decisions import Merge

_LEAST_MERGE_SCORE = 0.3
# Two tags that are both used this often may differ on purpose, unless their contexts say otherwise.
_ESTABLISHED_USES, _ESTABLISHED_SUPPORT = 100, 0.2
_NOTABLE_SUPPORT = 0.3
_MOST_REVIEWS = 3
Choice = tuple[int, int, float, float]  # a variant, a target, the score and the support


class Concepts:
    def __init__(self, forms: Forms, apart: Iterable[tuple[str, str]]) -> None:
        self.forms = forms
        self.leaders = list(range(len(forms)))
        self.members = {form: [form] for form in self.leaders}
        self._apart: dict[int, set[int]] = defaultdict(set)
        for first, second in (map(forms.find, pair) for pair in apart):
            if first is not None and second is not None:
                self._apart[first].add(second)
                self._apart[second].add(first)

    def join(self, scored: Scored, min_score: float, skipped: set[int]) -> list[Merge]:
        """Merge what is safe, and rank the rest for review."""
        rows: list[Merge] = []
        doubtful = []
        # Targets are used more than their variants, so they have been settled by then.
        for variant, choices in _by_variant(scored, min(min_score, _LEAST_MERGE_SCORE)):
            if variant in skipped:
                continue
            choices = [choice for choice in choices if choice[1] not in skipped]
            safe = next(filter(self._is_safe, choices), None)
            if safe is None:
                doubtful.append(choices)
                continue
            self.leaders[variant] = safe[1]
            self.members[safe[1]] += self.members.pop(variant)
            rows += self._rows(safe, "merge", self.forms.spellings[variant])
        for choices in doubtful:
            rows += self._reviews([choice for choice in choices if choice[2] >= min_score])
        for leader in self.members.keys() - skipped:
            tag, *others = self.forms.spellings[leader]
            rows += [
                Merge(other, tag, status="merge", score=1.0, reason="the same letters")
                for other in others
            ]
        return rows

    def _may_join(self, variant: int, target: int) -> bool:
        leader, keys = self.leaders[target], self.forms.keys
        if are_rivals(keys[variant], keys[leader]):
            return False
        pairs = product(self.members[variant], self.members[leader]) if self._apart else ()
        return not any(theirs in self._apart.get(ours, ()) for ours, theirs in pairs)

    def _is_safe(self, choice: Choice) -> bool:
        variant, target, score, support = choice
        if score < _LEAST_MERGE_SCORE or self.leaders[target] != target:
            return False
        needed = relate(self.forms, variant, target).support_needed
        if self.forms.uses[variant] >= _ESTABLISHED_USES:
            needed = max(needed, _ESTABLISHED_SUPPORT)
        return support >= needed and self._may_join(variant, target)

    def _reviews(self, choices: Sequence[Choice]) -> Iterator[Merge]:
        best: dict[int, Choice] = {}
        for choice in choices:
            if len(best) < _MOST_REVIEWS and self._may_join(*choice[:2]):
                best.setdefault(self.leaders[choice[1]], choice)
        for choice in best.values():
            yield from self._rows(choice, "review", self.forms.spellings[choice[0]][:1])

    def _rows(self, choice: Choice, status: str, spellings: list[str]) -> list[Merge]:
        variant, target, score, support = choice
        forms, leader = self.forms, self.leaders[target]
        reason = relate(forms, variant, target).reason
        if leader != target:
            reason += f" (as {forms.spellings[target][0]})"
        if abs(support) > _NOTABLE_SUPPORT:
            reason += f"; used in {'the same' if support > 0 else 'different'} contexts"
        reason += f"; uses {forms.uses[variant]} and {forms.uses[target]}"
        tag = forms.spellings[leader][0]
        return [Merge(own, tag, status=status, score=score, reason=reason) for own in spellings]


def _by_variant(scored: Scored, least: float) -> Iterator[tuple[int, list[Choice]]]:
    """Each variant with its choices, the best first."""
    scores = scored.scores.astype(float).round(3)
    order = np.lexsort((-scores, scored.variants))
    order = order[scores[order] >= least]
    columns = scored.variants, scored.targets, scores, scored.support
    rows = zip(*(column[order].tolist() for column in columns), strict=True)
    return ((variant, list(choices)) for variant, choices in groupby(rows, itemgetter(0)))
