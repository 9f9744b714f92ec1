"""The `fast` model behind the Tagger contract."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Ints
from tagwright.metrics import Scores, find_hits
from tagwright.taggers.base import Query, Verdict
from tagwright.taggers.examples import Examples
from tagwright.taggers.fast.course import Course
from tagwright.taggers.fast.evidence import NAMES
from tagwright.taggers.fast.explanation import Explainer
from tagwright.taggers.fast.forgetting import keep_tags
from tagwright.taggers.fast.judge import Judge
from tagwright.taggers.fast.knowledge import Case, Knowledge
from tagwright.taggers.fast.learning import learn
from tagwright.taggers.fast.memory import Memory
from tagwright.taggers.fast.rehearsal import plan_folds, rehearse
from tagwright.taggers.fast.reranking import built_in_ranker
from tagwright.taggers.fast.settings import FastSettings
from tagwright.taggers.learner import Learner
from tagwright.taggers.suggestion import Explanation
from tagwright.taggers.tagset import TagSet

_MOST_TO_RECALIBRATE = 500


@dataclass(frozen=True, eq=False)
class FastState:
    knowledge: Knowledge
    judge: Judge
    memory: Memory


class FastTagger(Learner):
    settings_type: ClassVar[type[FastSettings]] = FastSettings
    state_type: ClassVar[type[FastState]] = FastState
    evidence_names: ClassVar[list[str]] = NAMES
    explainer_type: ClassVar[type[Explainer]] = Explainer
    state: FastState

    @classmethod
    def fit(
        cls, examples: Examples, settings: FastSettings, seed: int
    ) -> tuple[FastState, Scores | None]:
        course = Course.prepare(examples, settings, seed)
        trials = rehearse(course, plan_folds(examples, settings.held_out, seed), seed)
        judge, scores = Judge.fit(built_in_ranker(__package__, NAMES), course, trials, seed)
        return FastState(course.teach(np.ones(len(examples), bool)), judge, course.memory()), scores

    def score(self, query: Query) -> Verdict:
        case = self.examine(query)
        candidates = self.heeding(query.corpus, self.judge.judge(case.candidates, case.numbers))
        return Verdict(candidates, partial(self._explain, query, case))

    def _explain(self, query: Query, case: Case, shown: Ints) -> list[list[Explanation]]:
        parts = self.state.knowledge, self.judge.ranker, self.record.tags
        return self.explainer_type(*parts, query, case).explain(shown)

    def examine(self, query: Query) -> Case:
        return self.state.knowledge.examine(query)

    @property
    def judge(self) -> Judge:
        return self.state.judge.reading(self.evidence_names)

    def learned(self, accepted: Examples, rejected: Examples) -> FastState:
        knowledge, memory = learn(
            self.state.knowledge, self.state.memory, accepted, rejected, self.settings
        )
        judge = self._recalibrated(accepted)
        return replace(self.state, knowledge=knowledge, memory=memory, judge=judge)

    def _recalibrated(self, accepted: Examples) -> Judge:
        # A document with a tag that the model has never seen used was bound to go wrong.
        unseen = sparse.padded(self.state.knowledge.usage.uses, len(accepted.tags)) == 0
        fair = accepted.truth.where(unseen[accepted.truth.columns]).lengths == 0
        sample = accepted.take(np.flatnonzero(fair)[-_MOST_TO_RECALIBRATE:])
        if not len(sample):
            return self.judge
        case = self.examine(Query(sample.corpus, sparse.empty(len(sample)), None))
        real = case.candidates >= 0
        return self.judge.recalibrated(
            case.numbers[real], find_hits(case.candidates, sample.truth)[real]
        )

    def keeping_tags(self, kept: Array, tags: TagSet) -> FastState:
        knowledge, memory = keep_tags(self.state.knowledge, self.state.memory, kept, tags)
        return replace(self.state, knowledge=knowledge, memory=memory)

    def without_users(self, users: Sequence[str]) -> FastState:
        knowledge = self.state.knowledge
        histories = knowledge.histories.without(users)
        return replace(self.state, knowledge=replace(knowledge, histories=histories))
