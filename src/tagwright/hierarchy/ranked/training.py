"""Fitting the rankers on collections that have a reference taxonomy."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tagwright.compute.arrays import Ints
from tagwright.corpus import Corpus
from tagwright.encoders import Encoder
from tagwright.hierarchy.ranked.choice import fit_choice
from tagwright.hierarchy.ranked.evidence import Evidence, Portrait
from tagwright.hierarchy.ranked.method import TRUST_INPUTS, Contest
from tagwright.hierarchy.usage import Usage, edge_matrix
from tagwright.ranking import Ranker, fit_ranker
from tagwright.taggings import Matrix
from tagwright.vocabulary import Vocabulary

_ANCHOR = 0.03
_KNOWN_SHARES = (0.2, 0.5, 0.5, 0.8)  # of the tags, when the aided ranker learns


class Task(NamedTuple):
    portrait: Portrait
    reference: Ints  # rows of narrower and broader

    @classmethod
    def of(cls, corpus: Corpus, reference: Vocabulary, encoder: Encoder | None) -> "Task":
        usage = Usage.of(corpus)
        return cls(Portrait.of(usage, encoder), usage.pairs(reference.edges))


def fit_rankers(tasks: Sequence[Task]) -> dict[str, Ranker]:
    random = np.random.default_rng(0)

    def contests(known_share: float) -> list[tuple[Contest, Matrix]]:
        found = []
        for portrait, reference in tasks:
            n_tags = len(portrait.usage)
            known = reference[(random.random(n_tags) < known_share)[reference[:, 0]]]
            found.append((Contest.of(portrait, known, known[:0]), edge_matrix(reference, n_tags)))
        return found

    def fit(cases: list[tuple[Contest, Matrix]], read: Callable[[Contest], Evidence]) -> Ranker:
        lessons = [contest.choices(read(contest), right) for contest, right in cases]
        return fit_choice(list(read(cases[0][0])), lessons, _ANCHOR)

    alone = contests(0)
    unaided = fit(alone, lambda contest: contest.pair_evidence)
    aided = fit(
        [case for share in _KNOWN_SHARES for case in contests(share)],
        lambda contest: contest.aided_evidence(unaided),
    )
    outcomes = [
        contest.outcomes(contest.shares(unaided, contest.pair_evidence), right)
        for contest, right in alone
    ]
    evidence, hits = map(np.concatenate, zip(*outcomes, strict=True))
    trust = fit_ranker(TRUST_INPUTS, evidence, hits, hidden=(), epochs=200, rate=0.02, anchor=0.1)
    return {"unaided": unaided, "aided": aided, "trust": trust}
