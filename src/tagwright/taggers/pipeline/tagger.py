"""The pipeline behind the Tagger contract. A model names its settings and its sources."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.ahead import expect_job
from tagwright.compute.arrays import Array
from tagwright.compute.threads import side_by_side
from tagwright.errors import InputError
from tagwright.metrics import Validation, find_hits
from tagwright.ranking import Ranker
from tagwright.ranking.mixture import mixture
from tagwright.taggers.base import Query, ScoredBatch
from tagwright.taggers.examples import Examples
from tagwright.taggers.learner import Learner
from tagwright.taggers.pipeline.candidates import Width
from tagwright.taggers.pipeline.data import TagChange, TrainingData
from tagwright.taggers.pipeline.evidence.guesses import Guesses
from tagwright.taggers.pipeline.evidence.latent import LatentSemantics
from tagwright.taggers.pipeline.evidence.source import EvidenceSource
from tagwright.taggers.pipeline.explanation.reasons import explain
from tagwright.taggers.pipeline.linear import LinearModel
from tagwright.taggers.pipeline.model import CandidateModel
from tagwright.taggers.pipeline.online import LinearUpdate
from tagwright.taggers.pipeline.reranker import Reranker
from tagwright.taggers.pipeline.reranker_training import fit_reranker
from tagwright.taggers.pipeline.settings import PipelineSettings
from tagwright.taggers.pipeline.training import Trainer
from tagwright.taggers.pipeline.vectorizer import Vectorizer
from tagwright.taggers.storage.modelfile import ModelFile
from tagwright.taggers.tagset import TagSet

_OF_SOME_CORPORA: list[type[EvidenceSource]] = [LatentSemantics, Guesses]
_SHARES = [0.6, 0.4]  # in the log-odds, of the ranker for guesses and of a model's own
_REHEARSAL = f"{__package__}.rehearsal"


@dataclass(frozen=True, eq=False)
class Pipeline:
    model: CandidateModel
    reranker: Reranker


class PipelineTagger(Learner):
    settings_type: ClassVar[type[PipelineSettings]] = PipelineSettings
    sources: ClassVar[list[type[EvidenceSource]]]
    built_in: ClassVar[str]  # the file in built_in/ that has the reranker to start from
    learns_negatives = learns_from_names = True
    state: Pipeline

    @classmethod
    def prepare(cls, examples: Examples, settings: Any, seed: int) -> TrainingData:
        held_out = settings.documents_to_hold_out(len(examples), len(examples.tags))
        return TrainingData.of(examples, settings, seed, held_out)

    @classmethod
    def trainer(cls, data: TrainingData) -> Trainer:
        sources = cls.sources + [LatentSemantics] * LatentSemantics.suits(data)
        if not len(data.examples.untagged):
            return Trainer(data, sources)
        from tagwright.taggers.pipeline.self_training import SelfTrainer

        return SelfTrainer(data, sources)

    @classmethod
    def first_ranker(cls, has_guesses: bool) -> Ranker:
        """The one for guesses knows the sources of `fast`, so any others need a second opinion."""
        own = Ranker.built_in(__package__, f"built_in/{cls.built_in}")
        if not has_guesses:
            return own
        ranker = Ranker.built_in(__package__, "built_in/names.json")
        return ranker if cls.built_in == "fast.json" else mixture([ranker, own], _SHARES)

    @classmethod
    def fit(
        cls, examples: Examples, settings: Any, seed: int
    ) -> tuple[Pipeline, Validation | None]:
        has = ["users"] * any(examples.corpus.users) + ["dates"] * examples.is_dated
        expect_job(_REHEARSAL, "train", *has)
        data = cls.prepare(examples, settings, seed)
        trainer = cls.trainer(data)
        sources = list(trainer.prepared)
        if len(examples.untagged):
            sources.append(Guesses)
        columns = [column for source in sources for column in source.columns]
        built_in = cls.first_ranker(Guesses in sources).reading(columns)
        fitted, model = side_by_side(
            partial(
                fit_reranker,
                built_in,
                data,
                trainer.cross_predict(cls.threaded, cls.batch_characters),
            ),
            partial(trainer.fit, np.arange(len(examples))),
            cls.threaded,
        )
        reranker, scores = fitted
        return Pipeline(model, reranker), scores

    def score(self, query: Query) -> ScoredBatch:
        model, reranker = self.state.model, self.state.reranker
        batch = model.featurize(query)
        scored = reranker.rerank(batch.context.candidates.tags, batch.evidence, batch.measures)
        why = partial(explain, model, reranker, self.record.tags, batch)
        return ScoredBatch(self.without_rejected(query.corpus, batch.tail.after(scored)), why)

    @property
    def languages(self) -> list[str]:
        return self.state.model.vectorizer.lexicon.languages

    @property
    def uses(self) -> list[int]:
        return list(map(int, self.state.model.linear.uses.tolist()))

    def learned(self, accepted: Examples, rejected: Examples) -> Pipeline:
        model, reranker, tags = self.state.model, self.state.reranker, accepted.tags
        n_known = len(model.linear.uses)
        new_names = tags.wordings()[n_known:] if len(tags) > n_known else []
        vectorizer = model.vectorizer.including([accepted.corpus, rejected.corpus], new_names)
        linear = model.linear.with_features(len(vectorizer.space))
        model = replace(model, vectorizer=vectorizer, linear=linear)
        if new_names:
            model = _with_tags(model, np.ones(n_known, bool), tags)
        before, sources = model.linear, model.sources
        uses = before.uses + accepted.truth.column_sums(len(tags))
        update = LinearUpdate(before, uses, vectorizer.space, self.settings)
        if len(accepted):
            batch = model.featurize(Query(accepted.corpus, sparse.empty(len(accepted)), None))
            documents, _, (candidates, *_) = batch.context
            # A document with a tag that the model has never seen used was bound to go wrong.
            unseen = before.uses == 0
            if Guesses in map(type, sources):  # unless untagged documents have stood in
                unseen[:n_known] = False
            fair = accepted.truth.where(unseen[accepted.truth.columns]).lengths == 0
            real = fair[:, None] & (candidates >= 0) & (candidates < n_known)
            hits = find_hits(candidates, accepted.truth)
            reranker = reranker.after_learning(batch.evidence, batch.measures, hits, real)
            features, truth = documents.features, accepted.truth
            if new_names:  # each is one more example of its tag
                features = sparse.stack([features, vectorizer.vectorize_names(new_names)])
                truth = accepted.truth_with_names(n_known)
            update.accept(features, truth)
            sources = [
                source.learn(documents, own, accepted.truth, self.settings)
                for source, own in zip(sources, batch.observed, strict=True)
            ]
        if len(rejected):
            documents = vectorizer.vectorize(rejected.corpus)
            update.reject(documents.features, rejected.truth)
            sources = [source.learn_rejections(documents, rejected.truth) for source in sources]
        linear = replace(update.model, uses=uses, documents=before.documents + len(accepted))
        return Pipeline(replace(model, linear=linear, sources=sources), reranker)

    def keeping_tags(self, kept: Array, tags: TagSet) -> Pipeline:
        return replace(self.state, model=_with_tags(self.state.model, kept, tags))

    def without_users(self, users: Sequence[str]) -> Pipeline:
        model = self.state.model
        for user in users:
            if not any(source.knows_user(user) for source in model.sources):
                raise InputError(f"The model has no history of the user {user!r}.")
        sources = [source.without_users(users) for source in model.sources]
        return replace(self.state, model=replace(model, sources=sources))

    def compacted(self) -> Pipeline:
        model = self.state.model
        vectorizer, linear = model.vectorizer, model.linear.merged()
        if (order := vectorizer.space.sorting()) is not None:
            tokenizer, space = vectorizer.tokenizer.sorted(), vectorizer.space.take(order)
            vectorizer = replace(vectorizer, tokenizer=tokenizer, space=space)
            linear = linear.reordered(order)
        return replace(self.state, model=replace(model, vectorizer=vectorizer, linear=linear))

    def state_parts(self) -> dict[str, Any]:
        model = self.state.model
        return {
            "vectorizer": model.vectorizer,
            "linear": model.linear,
            "width": model.width,
            **{f"evidence/{source.name}": source for source in model.sources},
            "reranker": self.state.reranker,
        }

    @classmethod
    def read_state(cls, file: ModelFile) -> Pipeline:
        """A model saved before some source or column existed goes on without it."""
        expect_job(_REHEARSAL, "suggest")
        kinds = {f"evidence/{source.name}": source for source in cls.sources + _OF_SOME_CORPORA}
        sources = [file.part(name, kind) for name, kind in kinds.items() if name in file.parts]
        stages = file.part("vectorizer", Vectorizer), file.part("linear", LinearModel)
        model = CandidateModel(*stages, sources, file.part("width", Width))
        reranker = file.part("reranker", Reranker)
        if lacking := set(reranker.ranker.inputs) - set(model.columns):
            raise InputError(f"{file.path} needs a newer tagwright, for its {min(lacking)!r}.")
        reranker.check()
        return Pipeline(model, reranker.reading(model.columns))

    def check(self) -> None:
        self.state.model.check(len(self.record.tags))


def _with_tags(model: CandidateModel, kept: Array, tags: TagSet) -> CandidateModel:
    change = TagChange(tags, kept, tags.wordings(), model.vectorizer)
    sources = [source.with_tags(change) for source in model.sources]
    return replace(model, linear=model.linear.with_tags(change), sources=sources)
