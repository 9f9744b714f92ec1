"""Three rounds of ranking: from each pair alone, from the other tags' likely parents, and from
their known ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.hierarchy.proposals import Proposals, Request
from tagwright.hierarchy.ranked.choice import Choices, fit_choice, scores_of
from tagwright.hierarchy.ranked.evidence import Evidence, Portrait
from tagwright.hierarchy.ranked.pairs import as_matrix, cells, softmax
from tagwright.hierarchy.ranked.reasons import explain
from tagwright.hierarchy.usage import Matrix, Usage, edge_matrix
from tagwright.ranking import Ranker, fit_ranker

ROUNDS = ("pairs", "guessed", "known")
# `trust` gives the probability that a tag's first choice is right.
RANKERS = (*ROUNDS, "trust")
TRUST_INPUTS = ["share", "confidence", "ends with", "contains", "not rarer", "topics"]

_ANCHOR = 3.0  # the built-in weights' pull, in known tags
_FEWEST_TO_CALIBRATE = 50  # known tags
_WELL_KNOWN = 0.2  # the share of a tag's neighbours in the taxonomy at which it alone decides


def built_in_name(name: str, with_encoder: bool) -> str:
    return f"built_in/{name}{'_encoder' * with_encoder}.json"


def rank_parents(usage: Usage, request: Request) -> Proposals:
    rankers = request.rankers or {
        name: Ranker.built_in(__package__, built_in_name(name, bool(request.encoder)))
        for name in RANKERS
    }
    contest = Contest.of(Portrait.of(usage, request.encoder), usage.known, request.rejected)
    shares = contest.play("guessed", rankers)
    scores = contest.calibrated(shares, rankers["trust"])
    if len(usage.known):
        # A taxonomy of cheeses says nothing about where knives belong.
        in_taxonomy = np.isin(np.arange(len(usage)), usage.known)
        say = np.minimum(contest.portrait.neighbours @ in_taxonomy / _WELL_KNOWN, 1)[:, None]
        scores = say * _taught(contest, rankers) + (1 - say) * scores
    children, slots = contest.allowed.nonzero()
    parents = contest.parents[children, slots]
    return Proposals(
        children,
        parents,
        scores[children, slots],
        lambda edge: explain(contest.portrait, contest.known, children[edge], parents[edge]),
    )


def _taught(contest: "Contest", rankers: Mapping[str, Ranker]) -> Floats:
    """The scores once the rankers have learned from the known edges."""
    inputs, choices = contest.choices("known", rankers, contest.known)
    teachers = contest.known.sum(axis=1) > 0
    ranker = fit_choice(inputs, [choices], _ANCHOR / teachers.sum(), rankers["known"])
    shares, trust = (
        softmax(scores_of(ranker, choices.evidence, choices.allowed)),
        rankers["trust"],
    )
    if teachers.sum() >= _FEWEST_TO_CALIBRATE:
        evidence, hits = contest.first_choices(shares), first_hits(shares, choices.right)
        trust = fit_ranker(
            TRUST_INPUTS, evidence[teachers], hits[teachers], start=trust, epochs=60, rate=0.02
        )
    return contest.calibrated(shares, trust)


def first_hits(shares: Floats, right: Ints) -> Ints:
    return np.asarray(right[np.arange(len(right)), shares.argmax(axis=1)])


@dataclass(frozen=True, eq=False)
class Contest:
    """Each tag's candidates. The rounds build on one another."""

    portrait: Portrait
    known: Matrix
    parents: Ints  # tags by candidates
    allowed: Ints

    @classmethod
    def of(cls, portrait: Portrait, known: Ints, rejected: Ints) -> Self:
        n_tags = len(portrait.usage)
        edges = edge_matrix(known, n_tags)
        parents, allowed = portrait.shortlist(edges)
        allowed &= cells(edge_matrix(rejected, n_tags) + edges.T, parents) == 0
        return cls(portrait, edges, parents, allowed)

    @cached_property
    def pair_evidence(self) -> Evidence:
        return self.portrait.pair_evidence(self.parents)

    def play(self, name: str, rankers: Mapping[str, Ranker]) -> Floats:
        """Each candidate's share of the belief after this round."""
        inputs, evidence = self._evidence(name, rankers)
        return softmax(scores_of(rankers[name].reading(inputs), evidence, self.allowed))

    def choices(
        self, name: str, rankers: Mapping[str, Ranker], right: Matrix
    ) -> tuple[list[str], Choices]:
        """What a round's ranker can learn from, given the rankers of the rounds before it."""
        inputs, evidence = self._evidence(name, rankers)
        return inputs, Choices(evidence, self.allowed, cells(right, self.parents) > 0)

    def first_choices(self, shares: Floats) -> Floats:
        """What `trust` reads about each tag's first choice."""
        evidence = self.pair_evidence | {"share": np.log((shares + 0.01) / (1.01 - shares))}
        return np.stack([first_hits(shares, evidence[name]) for name in TRUST_INPUTS], 1, dtype="f")

    def calibrated(self, shares: Floats, trust: Ranker) -> Floats:
        """Probabilities, in the same proportions within each tag's row."""
        first = trust.probabilities(self.first_choices(shares)) / (shares.max(axis=1) + 1e-9)
        return np.asarray(shares * first[:, None])

    def _evidence(self, name: str, rankers: Mapping[str, Ranker]) -> tuple[list[str], Floats]:
        portrait, evidence = self.portrait, dict(self.pair_evidence)
        if name != "pairs":
            shares = self.play("pairs", rankers)
            guesses = as_matrix(self.parents, shares * (shares > 0.01))
            if name == "known":
                edges, neighbours = self.known, portrait.nearest(self.known.sum(axis=1) > 0)
            else:
                edges, neighbours = guesses, portrait.neighbours
            evidence |= portrait.family_evidence(edges, neighbours, guesses, self.parents)
        return list(evidence), np.stack(list(evidence.values()), axis=-1, dtype=np.float32)
