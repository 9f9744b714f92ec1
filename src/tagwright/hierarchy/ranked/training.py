"""Fitting the rankers on collections that have a reference taxonomy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagwright.compute.arrays import Ints
from tagwright.corpus import Corpus
from tagwright.encoders import Encoder
from tagwright.hierarchy.ranked.choice import fit_choice
from tagwright.hierarchy.ranked.evidence import Portrait
from tagwright.hierarchy.ranked.method import TRUST_INPUTS, Contest, first_hits
from tagwright.hierarchy.usage import Matrix, Usage, edge_matrix
from tagwright.ranking import Ranker, fit_ranker
from tagwright.vocabulary import Vocabulary

_ANCHOR = 0.03
_KNOWN_SHARES = (0.2, 0.5, 0.5, 0.8)  # of the tags, in the rehearsals of the last round


class Task(NamedTuple):
    portrait: Portrait
    reference: Ints  # rows of narrower and broader

    @classmethod
    def of(cls, corpus: Corpus, reference: Vocabulary, encoder: Encoder | None) -> "Task":
        usage = Usage.of(corpus)
        return cls(Portrait.of(usage, encoder), usage.pairs(reference.edges))


def fit_rankers(tasks: Sequence[Task]) -> dict[str, Ranker]:
    rankers: dict[str, Ranker] = {}
    random = np.random.default_rng(0)

    def contests(known_share: float) -> list[tuple[Contest, Matrix]]:
        found = []
        for portrait, reference in tasks:
            n_tags = len(portrait.usage)
            known = reference[(random.random(n_tags) < known_share)[reference[:, 0]]]
            found.append((Contest.of(portrait, known, known[:0]), edge_matrix(reference, n_tags)))
        return found

    unaided = contests(0)
    aided = [case for share in _KNOWN_SHARES for case in contests(share)]
    for name, cases in ("pairs", unaided), ("guessed", unaided), ("known", aided):
        lessons = [contest.choices(name, rankers, right) for contest, right in cases]
        rankers[name] = fit_choice(lessons[0][0], [choices for _, choices in lessons], _ANCHOR)
    rows = []
    for contest, right in unaided:
        shares, placed = contest.play("guessed", rankers), right.sum(axis=1) > 0
        hits = first_hits(shares, contest.choices("pairs", rankers, right)[1].right)[placed]
        rows.append((contest.first_choices(shares)[placed], hits))
    evidence, hits = map(np.concatenate, zip(*rows, strict=True))
    trust = fit_ranker(TRUST_INPUTS, evidence, hits, hidden=(), epochs=200, rate=0.02, anchor=0.1)
    return rankers | {"trust": trust}
