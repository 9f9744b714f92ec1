"""The interface of a source of evidence."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.taggers.pipeline.candidates import CandidateTags, ProposedTags
from tagwright.taggers.pipeline.data import TagChange, TrainingData
from tagwright.taggers.pipeline.linear import LinearModel
from tagwright.taggers.pipeline.vectorizer import DocumentBatch
from tagwright.taggers.tagset import TagSet
from tagwright.text.phrases import MentionSpans

Columns = Array  # [document, slot] of records, which have a float32 field for each column


class Context(NamedTuple):
    """What the earlier stages made of a batch."""

    batch: DocumentBatch
    linear: LinearModel
    candidates: CandidateTags


class Explained(NamedTuple):
    """One suggested tag, with the values of a source's columns for it."""

    document: int
    tag: int
    values: dict[str, float]
    tags: TagSet


class EvidenceSource(ABC):
    """A frozen dataclass of arrays and plain values, which a model file holds under `name`.

    Only `fit` and `fill` are required. A method that changes the source returns a new one, so that
    other threads can go on using the old. `observed` is always what `observe` gave for that batch.
    """

    name: ClassVar[str]
    # A saved reranker reads these by name. Add names freely, but never change what one means.
    columns: ClassVar[tuple[str, ...]]
    # Each reason that `explain` can give. Its effect is the fall in the score without its columns.
    reasons: ClassVar[dict[str, tuple[str, ...]]] = {}

    @classmethod
    def prepare(cls, data: TrainingData) -> Any:
        """Do once whatever every call of `fit` would repeat."""
        return None

    @classmethod
    @abstractmethod
    def fit(cls, data: TrainingData, rows: Ints, prepared: Any) -> Self:
        """Learn from these rows of the examples and no others, which may be held out."""

    def observe(self, batch: DocumentBatch) -> Any:
        """Do once whatever the methods below would repeat for a batch."""
        return None

    def propose(self, observed: Any) -> ProposedTags | None:
        """Tags that deserve to be candidates, whatever their linear scores."""
        return None

    def by_tag(self) -> dict[str, Floats | float]:
        """The columns that depend on nothing but the tag, which `fill` need not write."""
        return {}

    @abstractmethod
    def fill(self, context: Context, observed: Any, out: Columns) -> None:
        """Write the columns of each candidate. The others start as zeros, for no evidence."""

    def domain_similarity(self, observed: Any) -> Floats | None:
        """By document: from 0, for nothing like the training documents, to about 1."""
        return None

    def explain(self, reason: str, context: Context, observed: Any, one: Explained) -> str | None:
        """The reason in plain words, or None if it is not true of this tag."""
        return None

    def quote(self, observed: Any) -> MentionSpans | None:
        """Words for an explanation to show, besides those that the linear scorers weigh most."""
        return None

    def learn(self, batch: DocumentBatch, observed: Any, truth: Sparse, settings: Any) -> Self:
        return self

    def learn_rejections(self, batch: DocumentBatch, wrong: Sparse) -> Self:
        return self

    def with_tags(self, change: TagChange) -> Self:
        """Forget some tags, or make room for new ones."""
        return self

    def knows_user(self, user: str) -> bool:
        return False

    def without_users(self, users: Sequence[str]) -> Self:
        return self

    def check(self, n_tags: int) -> None:  # noqa: B027 (a source with no arrays has nothing to check)
        """Raise ValueError unless the arrays from a file are safe to give to kernels."""
