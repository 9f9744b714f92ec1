"""A collection's documents with their tags: as the files have them, and as decided since."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from heapq import nsmallest
from itertools import chain, islice
from typing import Literal, NamedTuple, Self

import numpy as np

from tagwright.corpus import Corpus
from tagwright.taggers.tagset import TagSet
from tagwright.workbench.catalog import Catalog
from tagwright.workbench.usage import Example

Standing = Literal["own", "unconfirmed", "rejected", "absent"]
_SAMPLE = 1000  # documents of a tag, from which its companions are estimated
_TITLE = 120  # characters


class Tagging(NamedTuple):
    """One document's tags, as numbers of the catalog."""

    own: tuple[int, ...] = ()
    unconfirmed: tuple[int, ...] = ()
    rejected: tuple[int, ...] = ()

    @property
    def present(self) -> tuple[int, ...]:
        return self.own + self.unconfirmed

    def merged(self, catalog: Catalog) -> "Tagging":
        """After the merges, with each tag in the first of the lists that has it."""
        own, unconfirmed, rejected = map(catalog.meanings, self)
        return Tagging(
            tuple(own),
            tuple(tag for tag in unconfirmed if tag not in own),
            tuple(tag for tag in rejected if tag not in own and tag not in unconfirmed),
        )

    def standing(self, tag: int) -> Standing:
        if tag in self.present:
            return "own" if tag in self.own else "unconfirmed"
        return "rejected" if tag in self.rejected else "absent"

    def with_standing(self, tag: int, standing: Standing, catalog: Catalog) -> "Tagging":
        """The tag's variants go with it. Of a list that it is a part of, the other parts stay."""

        def others(number: int) -> Sequence[int]:
            meant = catalog.meanings([number])
            return [one for one in meant if one != tag] if tag in meant else [number]

        lists = (
            tuple(chain(*map(others, numbers), [tag] * (name == standing)))
            for name, numbers in zip(self._fields, self, strict=True)
        )
        return Tagging(*lists)

    def with_standings(self, standings: Mapping[int, Standing]) -> "Tagging":
        """For exactly these tags, whatever is merged."""
        now = {tag: self.standing(tag) for tag in chain(*self)} | dict(standings)
        return Tagging(*(tuple(tag for tag in now if now[tag] == name) for name in self._fields))

    def has_tags_of(self, other: "Tagging", catalog: Catalog) -> bool:
        """Whether a file would hold the same for both. It holds no rejections."""
        ours, theirs = self.merged(catalog), other.merged(catalog)
        return set(ours.own) == set(theirs.own) and set(ours.present) == set(theirs.present)


class TaggedDocuments:
    """It is the catalog's `Usage`. Documents go by their row in `corpus`."""

    is_counted = True

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.taggings = [Tagging()] * len(corpus)
        self.is_tagged = np.zeros(len(corpus), bool)
        self._rows: dict[int, set[int]] = defaultdict(set)

    @classmethod
    def of(cls, corpus: Corpus, unconfirmed: Mapping[int, Sequence[str]], tags: TagSet) -> Self:
        documents, find = cls(corpus), cache(lambda typed: tags.find([typed]))
        for row, own in enumerate(corpus.tags):
            lists = own, unconfirmed.get(row, ())
            documents.put(row, Tagging(*(tuple(chain(*map(find, typed))) for typed in lists)))
        return documents

    def put(self, row: int, tagging: Tagging) -> set[int]:
        """Returns the tags that the document gained or lost, for the catalog to count again."""
        before, after = set(self.taggings[row].present), set(tagging.present)
        for tag in before - after:
            self._rows[tag].discard(row)
        for tag in after - before:
            self._rows[tag].add(row)
        self.taggings[row], self.is_tagged[row] = tagging, bool(after)
        return before ^ after

    def rows(self, tags: Iterable[int]) -> set[int]:
        """The caller must not change the answer."""
        found = [rows for tag in tags if (rows := self._rows.get(tag))]
        return found[0] if len(found) == 1 else set[int]().union(*found)

    def title(self, row: int) -> str:
        corpus = self.corpus
        title = corpus.titles[row] or " ".join(corpus.texts[row][: 2 * _TITLE].split())
        return readable(title[:_TITLE] + "…" * (len(title) > _TITLE) or corpus.ids[row])

    def count(self, tags: Collection[int]) -> int:
        rows, counts = self.rows(tags), self.corpus.counts
        return len(rows) if counts is None else int(counts[list(rows)].sum())

    def is_exact(self, tags: Collection[int]) -> bool:
        return True

    def companions(self, tags: Collection[int]) -> Counter[int]:
        rows = self.rows(tags)
        step = 1 + len(rows) // _SAMPLE
        sample = (self.taggings[row].present for row in islice(rows, 0, None, step))
        return Counter({tag: step * n for tag, n in Counter(chain.from_iterable(sample)).items()})

    def examples(self, tags: Collection[int], top: int) -> list[Example]:
        return [Example(row, self.title(row)) for row in nsmallest(top, self.rows(tags))]


def readable(text: str) -> str:
    """Without the halves of characters that JSON lets into a text."""
    return text.encode(errors="replace").decode()
