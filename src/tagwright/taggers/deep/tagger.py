"""The `deep` model behind the Tagger contract."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, ClassVar, cast

import numpy as np

from tagwright.compute.arrays import Array, Floats
from tagwright.encoders.encoder import require_encoder
from tagwright.extras import require
from tagwright.metrics import Scores
from tagwright.taggers.base import Query
from tagwright.taggers.deep.embedder import MOST_READ, Embedder
from tagwright.taggers.deep.head import fit_head
from tagwright.taggers.deep.meaning import MEANING_EVIDENCE, NONSENSE, Meaning
from tagwright.taggers.deep.settings import DeepSettings
from tagwright.taggers.examples import Examples
from tagwright.taggers.fast.course import Course
from tagwright.taggers.fast.evidence import NAMES
from tagwright.taggers.fast.explanation import About, Explainer
from tagwright.taggers.fast.judge import Judge
from tagwright.taggers.fast.knowledge import Case
from tagwright.taggers.fast.rehearsal import plan_folds, rehearse
from tagwright.taggers.fast.reranking import built_in_ranker
from tagwright.taggers.fast.tagger import FastState, FastTagger
from tagwright.taggers.fast.witness import Witness
from tagwright.taggers.tagset import TagSet

DEEP_NAMES = [*NAMES, *MEANING_EVIDENCE]
_FEWEST_TO_FINETUNE = 100
# In characters. The large encoder is a little better and half as fast, and takes 30 s over this.
_MOST_FOR_LARGE, _TEXT_OVERHEAD = 5_000_000, 300


@dataclass(frozen=True, eq=False)
class DeepState(FastState):
    embedder: Embedder
    meaning: Meaning


@dataclass(frozen=True)
class Study:
    """A corpus encoded once, from any part of which meaning can then be drawn."""

    examples: Examples
    embedder: Embedder
    vectors: Floats
    names: Floats
    shareable: bool

    @classmethod
    def of(cls, examples: Examples, embedder: Embedder, shareable: bool) -> "Study":
        vectors, names = embedder.documents(examples.corpus), embedder.tags(examples.tags)
        return cls(examples, embedder, vectors, names, shareable)

    def meaning(self, studied: Array) -> Meaning:
        vectors, truth = self.vectors[studied], self.examples.truth.take(np.flatnonzero(studied))
        head = fit_head(self.names, vectors, truth)
        blank = Meaning.blank(self.names, self.embedder.texts(NONSENSE), head)
        return blank.adding(vectors, truth, self.shareable)

    def witness(self, studied: Array) -> Witness:
        return _witness(self.embedder, self.meaning(studied))


class DeepExplainer(Explainer):
    groups: ClassVar = Explainer.groups | {"meaning": MEANING_EVIDENCE[1:]}

    def _meaning(self, document: int, tag: int, about: About) -> str:
        facts = ["the text is close in meaning to its name"] * (about["name_standing"] > 0.3)
        if (share := about["votes"] ** 2) >= 0.05:
            facts.append(f"{share:.0%} of the documents nearest in meaning have it")
        return ", and ".join(facts)


class DeepTagger(FastTagger):
    settings_type = DeepSettings
    state_type = DeepState
    names_suffice = True
    threaded = False
    evidence_names = DEEP_NAMES
    explainer_type = DeepExplainer
    state: DeepState

    @classmethod
    def fit(cls, examples: Examples, settings: Any, seed: int) -> tuple[DeepState, Scores | None]:
        require_encoder()
        course = Course.prepare(examples, settings, seed)
        tuning = _wants_finetuning(settings, examples)
        name = _choose_encoder(course, tuning) if settings.encoder == "auto" else settings.encoder
        if tuning:
            require("finetune", "torch")
            from tagwright.taggers.deep.finetuning import finetune

            # One fold only: the reranker must learn from documents that are new to the encoder.
            folds = plan_folds(examples, min(settings.held_out // 3, len(examples) // 6), seed)[:1]
            studied = examples.take(np.flatnonzero(folds[0].studied)) if folds else examples
            embedder = finetune(name, studied, settings, seed)
        else:
            folds = plan_folds(examples, settings.held_out, seed)
            embedder = Embedder.open(name)
        study = Study.of(examples, embedder.remembering(), settings.shareable)
        trials = rehearse(course, folds, seed, study.witness)
        judge, scores = Judge.fit(built_in_ranker(__package__, DEEP_NAMES), course, trials, seed)
        everything = np.ones(len(examples), bool)
        parts = course.teach(everything), judge, course.memory()
        return DeepState(*parts, embedder, study.meaning(everything)), scores

    @property
    def checkpointed(self) -> bool:
        return self.state.embedder.files is not None

    def examine(self, query: Query) -> Case:
        return self.state.knowledge.examine(
            query, _witness(self.state.embedder, self.state.meaning)
        )

    def learned(self, accepted: Examples, rejected: Examples) -> DeepState:
        # Each document is scored before it is learned, and one encoding serves both.
        embedder, meaning = self.state.embedder.remembering(), self.state.meaning
        draft = self.snapshot()
        draft.state = replace(self.state, embedder=embedder)
        if len(accepted.tags) > len(meaning.names):
            meaning = meaning.with_tags(embedder.tags(accepted.tags, len(meaning.names)))
        vectors = embedder.documents(accepted.corpus)
        meaning = meaning.adding(vectors, accepted.truth, self.settings.shareable)
        state = cast(DeepState, FastTagger.learned(draft, accepted, rejected))
        return replace(state, embedder=self.state.embedder, meaning=meaning)

    def keeping_tags(self, kept: Array, tags: TagSet) -> DeepState:
        return replace(
            cast(DeepState, super().keeping_tags(kept, tags)),
            meaning=self.state.meaning.keeping(kept),
        )


def _witness(embedder: Embedder, meaning: Meaning) -> Witness:
    return lambda corpus: meaning.testify(embedder.documents(corpus))


def _choose_encoder(course: Course, tuning: bool) -> str:
    corpus = course.examples.corpus
    sample = corpus.take(np.arange(0, len(corpus), 1 + len(corpus) // 500))
    names = [own[0] for own in course.examples.tags.wordings()]
    text = "".join(sample.titles + sample.texts or names)
    plain = len(text.encode("ascii", "ignore")) >= 0.99 * len(text)
    if not plain or course.reader.lexicon.languages not in ([], ["english"]):
        return "multilingual"
    read = sum(min(len(text), MOST_READ) for text in corpus.titles + corpus.texts)
    work = read + _TEXT_OVERHEAD * (len(corpus) + len(names))
    return "english-large" if tuning or work <= _MOST_FOR_LARGE else "english"


def _wants_finetuning(settings: DeepSettings, examples: Examples) -> bool:
    if settings.finetune is not None:
        return settings.finetune and len(examples) > 0
    if len(examples) < _FEWEST_TO_FINETUNE or not find_spec("torch"):
        return False
    import torch

    return torch.cuda.is_available()
