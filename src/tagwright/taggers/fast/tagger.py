"""The `fast` model behind the Tagger contract."""

from dataclasses import dataclass

import numpy as np

from tagwright import metrics
from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.ranking import Ranker
from tagwright.taggers.base import Query, Tagger
from tagwright.taggers.examples import Examples
from tagwright.taggers.fast.course import Course
from tagwright.taggers.fast.evidence import NAMES, as_numbers
from tagwright.taggers.fast.explanation import Explainer
from tagwright.taggers.fast.knowledge import Knowledge
from tagwright.taggers.fast.rehearsal import rehearse
from tagwright.taggers.fast.relevance import choose_cut, relevance
from tagwright.taggers.fast.replay import Replay
from tagwright.taggers.fast.reranking import built_in_ranker, fit_reranker
from tagwright.taggers.fast.settings import FastSettings
from tagwright.taggers.selection import BY_EXPECTED_F1, Candidates, select
from tagwright.taggers.suggestion import Explanation

_FEWEST_TO_HOLD_OUT = 10
_MOST_TO_VALIDATE = 1000


@dataclass(eq=False)
class Judge:
    """Turns evidence into probabilities, and decides whether a text is related at all."""

    ranker: Ranker
    cut: float  # the least relevance at which a set of tags is offered

    def __post_init__(self) -> None:
        self.ranker = self.ranker.reading(NAMES)

    def judge(self, candidates: Ints, evidence: Floats) -> Candidates:
        scores = self.ranker.probabilities(evidence)
        related = relevance(candidates, evidence, scores) >= self.cut
        return Candidates(candidates, scores, related * np.int32(BY_EXPECTED_F1))


@dataclass(eq=False)
class FastState:
    knowledge: Knowledge
    judge: Judge
    replay: Replay | None  # None in a shareable model


class FastTagger(Tagger):
    settings_type = FastSettings
    state_type = FastState
    state: FastState

    @classmethod
    def fit(
        cls, examples: Examples, settings: FastSettings, seed: int
    ) -> tuple[FastState, metrics.Scores | None]:
        course = Course.prepare(examples, settings, seed)
        judge, scores = _fit_judge(course, seed)
        replay = (
            None if settings.shareable else Replay.sample(course.features, examples.truth, seed)
        )
        return FastState(course.teach(np.ones(len(examples), bool)), judge, replay), scores

    def score(self, query: Query) -> Candidates:
        case = self.state.knowledge.examine(query)
        return self.state.judge.judge(case.candidates, as_numbers(case.evidence))

    def explain(self, query: Query, shown: Ints) -> list[list[Explanation]]:
        explainer = Explainer(
            self.state.knowledge, self.state.judge.ranker, self.record.tags, query
        )
        return [
            [explainer.explain(document, tag) for tag in tags if tag >= 0]
            for document, tags in enumerate(shown.tolist())
        ]


def _fit_judge(course: Course, seed: int) -> tuple[Judge, metrics.Scores | None]:
    n_words = len(course.reader.lexicon.stems)
    if min(len(course.examples), course.settings.held_out) < _FEWEST_TO_HOLD_OUT:
        return Judge(built_in_ranker(NAMES), choose_cut(np.empty(0), n_words)), None
    trials = rehearse(course, seed)
    # Neither the scorers nor the reranker see the documents that give the validation scores.
    held = trials.documents[trials.plain]
    validating = np.isin(trials.documents, held[: min(len(held) // 5, _MOST_TO_VALIDATE)])
    ranker = fit_reranker(built_in_ranker(NAMES), trials.take(~validating), seed)
    plain = trials.take(trials.plain)
    scores = ranker.probabilities(plain.evidence)
    judge = Judge(ranker, choose_cut(relevance(plain.candidates, plain.evidence, scores), n_words))
    check = trials.take(validating & trials.plain)
    truth = course.examples.truth.take(check.documents)
    return judge, _validate(judge.judge(check.candidates, check.evidence), truth)


def _validate(candidates: Candidates, truth: Sparse) -> metrics.Scores:
    plainly = sparse.empty(truth.n_rows), np.empty(0, np.uint32)
    best = select(candidates, *plainly, top=metrics.DEPTH)
    return metrics.score(best, select(candidates, *plainly), truth)
