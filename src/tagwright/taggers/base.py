"""The contract that every model fulfils, and the calls that users make on it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import msgspec
import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Ints, Keys
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import in_threads
from tagwright.corpus import BATCH_CHARACTERS, Corpus, Date, Document, Entry
from tagwright.errors import InputError
from tagwright.files import PathLike
from tagwright.metrics import Ranking, Validation
from tagwright.settings import Settings
from tagwright.taggers.examples import Examples
from tagwright.taggers.filters import ANY_TAG, allowed_tags
from tagwright.taggers.groups import Groups
from tagwright.taggers.neural.settings import TrainingSettings
from tagwright.taggers.selection import Candidates, Limits, best, select
from tagwright.taggers.storage.modelfile import ModelFile, write_model
from tagwright.taggers.suggestion import Explanation, Suggestion
from tagwright.taggers.tagset import TagSet

Documents = Iterable[Entry] | Corpus
Result = TypeVar("Result")
_CAUTION = 0.8  # an unmeasured score may leave only this share of the errors that are allowed


class Query(NamedTuple):
    """A batch of documents to score."""

    corpus: Corpus
    given: Sparse  # the tags already chosen for each document
    top: int | None  # the least number of candidates wanted besides those; None for the set
    by_score: bool = False  # whether any tag that reaches some score is wanted, in the set or not
    allowed: Array = ANY_TAG  # a mask over the tags; only these count towards `top`

    @property
    def depth(self) -> int | None:
        """How many of the best of all tags are sure to hold the `top` best allowed ones."""
        return self.top and self.top + len(self.allowed) - int(self.allowed.sum())


class ScoredBatch(NamedTuple):
    """A model's answer to a query."""

    candidates: Candidates
    # Says why, for each document and each tag number in its row of the argument, up to any -1.
    explain: Callable[[Ints], list[list[Explanation]]]


@dataclass(eq=False)
class Record:
    """What a model file holds for every kind of model."""

    tags: TagSet
    seed: int
    documents: int
    validation: Validation | None  # None where the corpus was too small to hold any out
    fingerprints: Keys | None  # of the training documents; None in a shareable model
    last_feedback: int = 0  # the id of the last piece of feedback learned
    rejections: dict[int, list[str]] = field(default_factory=dict)  # tags, by fingerprint
    groups: Groups = field(default_factory=Groups)
    has_negatives: bool = False  # whether an untagged document is one that deserves no tag
    untagged: int = 0  # further documents, which it learned from by the tags' names
    from_names: bool = False


class Tagger(ABC):
    """A trained model. It is safe to call from several threads at once.

    A model sets the two types and implements `fit` and `score`.
    """

    settings_type: ClassVar[type[Settings]]
    state_type: ClassVar[type]  # a dataclass of arrays and plain values: all that was learned
    names_suffice: ClassVar[bool] = False  # whether it can train on a vocabulary alone
    learns_from_names: ClassVar[bool] = False  # and from documents that nobody has tagged yet
    learns_negatives: ClassVar[bool] = False  # from untagged documents that deserve no tag
    writes_set: ClassVar[bool] = False  # whether its set is other than the best of its ranking
    threaded: ClassVar[bool] = True  # False for a model whose library runs its own threads
    batch_characters: ClassVar[int] = BATCH_CHARACTERS

    def __init__(self, model: str, settings: Any, record: Record, state: Any) -> None:
        self.model, self.settings, self.record, self.state = model, settings, record, state

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples, settings: Any, seed: int) -> tuple[Any, Validation | None]:
        """Learn a state, and score it on documents that it held out."""

    @abstractmethod
    def score(self, query: Query) -> ScoredBatch:
        """Give probabilities to candidate tags. A text with no known feature gets none."""

    @property
    def tags(self) -> list[str]:
        return list(self.record.tags.names)

    @property
    def validation(self) -> Validation | None:
        return self.record.validation

    @property
    def began_with_names(self) -> bool:
        """Whether its tags came from a vocabulary, with few tagged documents or none."""
        return self.record.from_names or not self.record.documents

    @property
    def languages(self) -> list[str]:
        """The stemmers that the model chose for its corpus, if it tells."""
        return []

    @property
    def uses(self) -> list[int]:
        """How many documents had each tag, if the model counts them."""
        return []

    @property
    def checkpointed(self) -> bool:
        """Whether its training kept a checkpoint, if given a place for one."""
        return isinstance(self.settings, TrainingSettings)

    def snapshot(self) -> Self:
        """The model as it is now, unaffected by whatever another thread has it learn."""
        return self

    def knows(self, tag: str) -> bool:
        return bool(self.record.tags.find([tag]))

    def suggest(
        self,
        text: str | Document,
        *,
        top: int | None = None,
        min_score: float | None = None,
        precision: float | None = None,
        given: Sequence[str] = (),
        exclude: Sequence[str] = (),
        only_tags: Sequence[str] = (),
        user: str | None = None,
        date: Date = None,
        explain: bool = False,
        ancestors: bool = False,
        label_language: str | None = None,
    ) -> list[Suggestion]:
        """Suggest tags for one text, best first.

        Returns the `top` best, or all that reach `min_score`, or tags of which at least the share
        `precision` are right, or with none of these the set worth applying, which may be empty.
        `given` are tags already chosen: they inform the others and are not returned.
        `label_language` is the code of one of the vocabulary's languages.
        """
        document = text if isinstance(text, Document) else Document(text)
        if user is not None:
            document = msgspec.structs.replace(document, user=user)
        if date is not None:
            document = msgspec.structs.replace(document, date=date)
        return self.suggest_many(
            [document],
            top=top,
            min_score=min_score,
            precision=precision,
            only_tags=only_tags,
            given=given,
            exclude=exclude,
            explain=explain,
            ancestors=ancestors,
            label_language=label_language,
        )[0]

    def suggest_many(
        self,
        documents: Documents,
        *,
        top: int | None = None,
        min_score: float | None = None,
        precision: float | None = None,
        given: Sequence[str] = (),
        exclude: Sequence[str] = (),
        only_tags: Sequence[str] = (),
        build_on_tags: bool = False,
        explain: bool = False,
        ancestors: bool = False,
        label_language: str | None = None,
    ) -> list[list[Suggestion]]:
        """As `suggest`, for each document. With `build_on_tags`, its own tags count as given."""
        _check_request(top, min_score, precision, given, exclude, only_tags)
        corpus, self = Corpus.of(documents), self.snapshot()
        self.record.tags.vocabulary.check_language(label_language)
        top = top and min(int(top), len(self.record.tags))
        allowed = allowed_tags(self.record.tags, only_tags, exclude)
        limits = self._limits(top, min_score, precision, is_subset=bool(only_tags))

        def suggest(batch: Corpus) -> list[list[Suggestion]]:
            typed = [[*given, *(own if build_on_tags else ())] for own in batch.tags]
            chosen = self.record.tags.number(typed) if any(typed) else sparse.empty(len(batch))
            scored = self.score(Query(batch, chosen, top, limits.floor >= 0, allowed))
            ranking = select(scored.candidates, limits, self.record.groups, chosen, allowed)
            if precision is not None and any(typed):
                # A document whose tags are all new to the model must pass both thresholds.
                has_tags = np.array([any(map(self.record.tags.resolve, own)) for own in typed])
                is_unsure = ranking.scores < limits.floor_if_given
                ranking.tags[is_unsure & (has_tags & (chosen.lengths == 0))[:, None]] = -1
            found = self._suggestions(ranking, label_language)
            if ancestors:
                found = [[self._with_ancestors(s, label_language) for s in row] for row in found]
            return _with_explanations(found, scored.explain(ranking.tags)) if explain else found

        return [row for rows in self._by_batch(suggest, corpus) for row in rows]

    def threshold(self, precision: float, given: bool = False) -> float:
        """The score from which this share of tags is right, or infinity if none is known to be.

        `given` is for documents that have some of their tags already. A model that began with
        names and has measured nothing gives a cautious built-in score.
        """
        if self.validation is None and self.began_with_names:
            return max(precision, 1 - _CAUTION * (1 - precision))
        if self.validation is None:
            raise InputError(
                "The model held out no documents, so no score is known to be safe. Train it on "
                "more, or choose a score with --min-score and read the result."
            )
        point = self.validation.operating_point(precision, given)
        return point.score if point else math.inf

    def rank(self, corpus: Corpus, top: int | None) -> tuple[Ranking, Ranking]:
        """The `top` best and the set worth applying, as arrays of tag numbers.

        A model that `writes_set` gives its own set only when `top` is None.
        """
        self = self.snapshot()
        groups = self.record.groups

        def rank(batch: Corpus) -> tuple[Ranking, Ranking]:
            candidates = self.score(Query(batch, sparse.empty(len(batch)), top)).candidates
            chosen = select(candidates, self._limits(None, None, None, False), groups)
            return select(candidates, best(top), groups) if top else chosen, chosen

        parts = list(self._by_batch(rank, corpus, "Suggesting"))
        return _joined([first for first, _ in parts]), _joined([chosen for _, chosen in parts])

    def learn(
        self, documents: Documents = (), rejected: Documents = (), feedback_id: int | None = None
    ) -> None:
        """Learn from more tagged documents, and from `rejected` ones, whose tags are wrong.

        `feedback_id` is saved with the model as `record.last_feedback`.
        """
        raise self._cannot("learn from more documents", "with the new documents added")

    def forget(self, *, tags: Sequence[str] = (), users: Sequence[str] = ()) -> None:
        """Remove tags, or users' histories, from the model."""
        raise self._cannot("forget", "with --ignore-tag, or without that user's documents")

    def _cannot(self, action: str, cure: str) -> InputError:
        return InputError(
            f"A model of the kind {self.model} cannot {action}. Train it again {cure}, "
            "or use fast or deep."
        )

    def save(self, path: PathLike) -> None:
        """Write the model to one file. If that fails, any earlier file there is left as it was."""
        parts = {"settings": self.settings, "record": self.record, **self.state_parts()}
        write_model(path, self.model, parts)

    def state_parts(self) -> dict[str, Any]:
        return {"state": self.state}

    @classmethod
    def read_state(cls, file: ModelFile) -> Any:
        return file.part("state", cls.state_type)

    def check(self) -> None:  # noqa: B027 (a model with no kernels need not)
        """Raise ValueError unless the state from a file fits together, and fits the tags."""

    def __repr__(self) -> str:
        return f"<{self.model} tagger of {len(self.record.tags):,} tags>"

    def _by_batch(
        self, work: Callable[[Corpus], Result], corpus: Corpus, task: str | None = None
    ) -> Iterator[Result]:
        if len(corpus) == 1:
            return iter([work(corpus)])
        batches = corpus.batches(self.batch_characters)
        return in_threads(lambda rows: work(corpus.take(rows)), batches, task, self.threaded)

    def _limits(
        self, top: int | None, min_score: float | None, precision: float | None, is_subset: bool
    ) -> Limits:
        floor = -1.0 if min_score is None else float(min_score)
        if precision is None:
            return Limits(top or 0, floor, floor, not top, self.record.has_negatives)
        # The thresholds hold on average over all tags. Scores of `precision` hold for any of them.
        floor = max(floor, float(precision) * is_subset)
        floors = (max(floor, self.threshold(precision, given)) for given in (False, True))
        return Limits(top or 0, next(floors), next(floors))

    def _with_ancestors(self, one: Suggestion, language: str | None) -> Suggestion:
        return msgspec.structs.replace(one, ancestors=self.record.tags.ancestors(one.tag, language))

    def _suggestions(self, ranking: Ranking, language: str | None) -> list[list[Suggestion]]:
        if len(ranking.tags) == 1:  # for so few, lists are quicker than arrays
            numbers = [tag for tag in ranking.tags[0].tolist() if tag >= 0]
            scores = ranking.scores[0].tolist()[: len(numbers)]
            return [self.record.tags.suggestions(numbers, scores, language)]
        shown = ranking.tags >= 0
        numbers, scores = ranking.tags[shown].tolist(), ranking.scores[shown].tolist()
        flat = self.record.tags.suggestions(numbers, scores, language)
        ends = shown.sum(axis=1).cumsum().tolist()
        return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _joined(parts: list[Ranking]) -> Ranking:
    shape = (
        sum(len(tags) for tags, _ in parts),
        max((tags.shape[1] for tags, _ in parts), default=0),
    )
    whole, start = Ranking(np.full(shape, -1, np.int32), np.zeros(shape, np.float32)), 0
    for tags, scores in parts:
        block = np.s_[start : start + len(tags), : tags.shape[1]]
        whole.tags[block], whole.scores[block], start = tags, scores, start + len(tags)
    return whole


def _with_explanations(
    found: list[list[Suggestion]], explanations: list[list[Explanation]]
) -> list[list[Suggestion]]:
    return [
        [msgspec.structs.replace(one, explanation=why) for one, why in zip(*rows, strict=True)]
        for rows in zip(found, explanations, strict=True)
    ]


def _check_request(
    top: int | None, min_score: float | None, precision: float | None, *lists: Sequence[str]
) -> None:
    if top is not None and (not isinstance(top, (int, np.integer)) or top < 1):
        raise InputError(f"top must be a whole number from 1, not {top!r}.")
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"min_score is a probability, so from 0 to 1, not {min_score!r}.")
    if precision is not None and not 0 < precision < 1:
        raise InputError(f"precision is a share between 0 and 1, such as 0.8, not {precision!r}.")
    if str in map(type, lists):
        raise InputError("given, exclude and only_tags take a list of tags, not a string.")
