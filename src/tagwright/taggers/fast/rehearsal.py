"""Evidence on documents that the scorers did not see, which is what the reranker learns from."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import in_threads
from tagwright.corpus import Corpus
from tagwright.metrics import find_hits
from tagwright.taggers.base import Query
from tagwright.taggers.examples import Examples
from tagwright.taggers.fast.course import Course
from tagwright.taggers.fast.knowledge import Knowledge
from tagwright.taggers.fast.witness import Witness

_FEWEST_TO_HOLD_OUT = 10
_FOLDS = 5
_DATED_FOLDS = 3  # each studies only what came before it, so the rest would have too little
# How many of the held-out documents are shown again in the other ways that users ask.
_WITH_GIVEN, _AS_TITLE, _AS_SCRAP, _ANONYMOUS = 0.2, 0.1, 0.05, 0.3
_SMALL_FOLD = 400  # documents; a smaller fold shows a larger share of them again
_LETTERS = bytes(ord("a") + byte % 26 for byte in range(256))


class Trials(NamedTuple):
    """Held-out documents with their candidates. A slot that is not to be scored holds -1."""

    documents: Ints  # positions in the examples
    plain: Array  # whether the document was shown just as it is
    candidates: Ints
    evidence: Floats
    hits: Array

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self))


class Fold(NamedTuple):
    held: Ints
    studied: Array  # a mask over the examples


def plan_folds(examples: Examples, wanted: int, seed: int) -> list[Fold]:
    """Hold out about `wanted` documents in all. A dated corpus gives its latest first."""
    if min(len(examples), wanted) < _FEWEST_TO_HOLD_OUT:
        return []
    order, dated = examples.holdout_order(seed), examples.is_dated
    size, folds = min(wanted, len(examples) // _FOLDS), []
    for fold in range(min(round(wanted / size), _DATED_FOLDS if dated else _FOLDS)):
        start, end = fold * size, (fold + 1) * size
        studied = np.ones(len(examples), bool)
        studied[order[0 if dated else start : end]] = False
        folds.append(Fold(order[start:end], studied))
    return folds


def rehearse(
    course: Course,
    folds: list[Fold],
    seed: int,
    witness_of: Callable[[Array], Witness] | None = None,
) -> Trials | None:
    """The plain trials come in the folds' order. `witness_of` learns from the studied documents."""
    examples, random = course.examples, np.random.default_rng(seed)
    # A tag that only held-out documents have would not exist yet, unless a vocabulary lists it.
    listed = np.array([tag in examples.tags.vocabulary.by_id for tag in examples.tags.names])
    listed[np.setdiff1d(np.arange(len(listed)), examples.truth.columns)] = True
    parts = []
    for held, studied in folds:
        knowledge, witness = course.teach(studied), witness_of(studied) if witness_of else None
        known = listed | (knowledge.usage.uses > 0)
        for number, (rows, corpus, given) in enumerate(_showings(examples, held, random)):
            candidates, evidence = _examine(knowledge, witness, corpus, given)
            candidates[~known[candidates] | find_hits(candidates, given)] = -1
            hits = find_hits(candidates, examples.truth.take(rows))
            parts.append(Trials(rows, np.full(len(rows), number == 0), candidates, evidence, hits))
    return Trials.join(parts) if parts else None


def _showings(
    examples: Examples, held: Ints, random: np.random.Generator
) -> Iterator[tuple[Ints, Corpus, Sparse]]:
    """The documents as they are, then some of them in each of the other ways that users ask."""
    corpus = examples.corpus.take(held)
    yield held, corpus, sparse.empty(len(held))

    def some(share: float, eligible: Array | bool = True) -> Ints:
        chance = max(share, min(share * _SMALL_FOLD / len(held), 5 * share))
        return np.flatnonzero(eligible & (random.random(len(held)) < chance))

    if len(rows := some(_WITH_GIVEN)):
        truth = examples.truth.take(held[rows])
        revealed = random.random(len(truth.columns)) < 0.2
        revealed[truth.starts[:-1] + random.integers(truth.lengths)] = True
        yield held[rows], corpus.take(rows), truth.where(revealed)

    has_both = np.array([all(fields) for fields in zip(corpus.titles, corpus.texts, strict=True)])
    if len(rows := some(_AS_TITLE, has_both)):
        yield (
            held[rows],
            replace(corpus.take(rows), texts=[""] * len(rows)),
            sparse.empty(len(rows)),
        )

    if len(rows := some(_AS_SCRAP)):
        scraps = [_scrap(f"{corpus.titles[row]} {corpus.texts[row]}", random) for row in rows]
        shown = replace(corpus.take(rows), titles=[""] * len(rows), texts=scraps)
        yield held[rows], shown, sparse.empty(len(rows))

    signed = np.array([user is not None for user in corpus.users]) | ~np.isnan(corpus.dates)
    if len(rows := some(_ANONYMOUS, signed)):
        nobody: list[str | None] = [None] * len(rows)
        never = np.full(len(rows), np.nan)
        yield (
            held[rows],
            replace(corpus.take(rows), users=nobody, dates=never),
            sparse.empty(len(rows)),
        )


def _scrap(text: str, random: np.random.Generator) -> str:
    """A little of the text among made-up words. Without these the reranker could only guess
    what to make of a text far less familiar than any in the corpus."""
    strange = [random.bytes(8).translate(_LETTERS).decode() for _ in range(random.integers(8))]
    return " ".join([text[: random.integers(15, 60)], *strange])


def _examine(
    knowledge: Knowledge, witness: Witness | None, corpus: Corpus, given: Sparse
) -> tuple[Ints, Floats]:
    def examine(rows: slice) -> tuple[Ints, Floats]:
        case = knowledge.examine(Query(corpus.take(rows), given.take(rows), None), witness)
        return case.candidates[:, : knowledge.width], case.numbers[:, : knowledge.width]

    batches = in_threads(examine, corpus.batches(), "Rehearsing", threaded=witness is None)
    candidates, evidence = zip(*batches, strict=True)
    return np.concatenate(candidates), np.concatenate(evidence)
