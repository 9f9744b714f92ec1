"""Which tags to write: a model's sure suggestions, and a vocabulary's spelling of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from tagwright.corpus import Corpus
from tagwright.taggers.base import Tagger
from tagwright.taggers.tagset import TagSet
from tagwright.text.tag_names import without_gaps
from tagwright.vocabulary import Vocabulary

DEFAULT_PRECISION = 0.8


@dataclass(frozen=True)
class Advice:
    tagger: Tagger | None = None
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    min_score: float | None = None
    precision: float | None = None  # DEFAULT_PRECISION, unless there is a `min_score`
    only_tags: Sequence[str] = ()

    @property
    def wanted_precision(self) -> float | None:
        return self.precision or (DEFAULT_PRECISION if self.min_score is None else None)

    def knows(self, tag: str) -> bool:
        return self.tagger is not None and self.tagger.knows(tag)

    def rewrite(self, tag: str) -> tuple[str, ...]:
        """What to write in place of a tag. A concept's id stays, and a synonym becomes a label."""
        parts = self.vocabulary.resolve(tag)
        if parts in ((tag,), (tag.removeprefix("<").removesuffix(">"),)):
            return (tag,)
        if tag in self.vocabulary.by_id:
            return parts
        return tuple(name_of(part, self.vocabulary) for part in parts)

    def additions(
        self, corpus: Corpus, settled: Sequence[Sequence[str]] | None = None
    ) -> list[list[str]]:
        """For each document, the sure tags that it lacks under any spelling, best first.

        The model builds on the corpus's tags, which must be people's, or each run would add more.
        `settled` has those and the ones that were added earlier, even if they are gone.
        """
        if self.tagger is None:
            return [[] for _ in corpus.tags]
        merged = [tuple(chain(*map(self.rewrite, own))) for own in corpus.tags]
        found = self.tagger.suggest_many(
            replace(corpus, tags=[(*a, *b) for a, b in zip(corpus.tags, merged, strict=True)]),
            min_score=self.min_score,
            precision=self.wanted_precision,
            only_tags=self.only_tags,
            build_on_tags=True,
        )
        settled, known = settled or corpus.tags, self.tagger.record.tags.vocabulary
        uses_ids = not known.by_id.keys().isdisjoint(chain.from_iterable(settled))
        notations = {one.id: one.notation for one in known.concepts if one.notation}
        if set(notations.values()).isdisjoint(chain.from_iterable(settled)):
            notations = {}  # they are written only where people write them
        additions = []
        for own, suggestions in zip(settled, found, strict=True):
            answered = self._groups(own)
            free = [one.tag for one in suggestions if answered.isdisjoint(self._groups([one.tag]))]
            names = (
                free if uses_ids else [notations.get(tag) or name_of(tag, known) for tag in free]
            )
            additions.append(self.lacking(list(chain(*map(self.rewrite, names))), list(own)))
        return additions

    def _groups(self, tags: Sequence[str]) -> set[int]:
        if self.tagger is None or not (record := self.tagger.record).groups.leeway:
            return set()
        return set(record.groups.numbers[record.tags.find(tags)].tolist()) - {-1}

    def lacking(self, tags: list[str], own: list[str]) -> list[str]:
        """Those of the tags that mean something that `own` does not."""
        seen, found = set().union(*map(self._meanings, own)), []
        for tag in tags:
            if not (meanings := self._meanings(tag)) <= seen:
                found.append(tag)
                seen |= meanings
        return found

    def _meanings(self, tag: str) -> set[str]:
        """The tags that one stands for. Separators do not count: notes may allow no spaces."""
        known = self.tagger.record.tags if self.tagger else TagSet([], self.vocabulary, [])
        parts = [part for name in self.rewrite(tag) for part in known.vocabulary.resolve(name)]
        names = [next((known.names[n] for n in known.find([part])), part) for part in parts]
        return {n if n in known.vocabulary.by_id else without_gaps(known.key(n)) for n in names}


def name_of(tag: str, vocabulary: Vocabulary) -> str:
    """A concept's label, unless that would be read as something else."""
    concept = vocabulary.by_id.get(tag)
    if concept and concept.label and vocabulary.resolve(concept.label) == (tag,):
        return concept.label
    return tag
