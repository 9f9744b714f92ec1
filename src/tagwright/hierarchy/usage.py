"""The tags to arrange: how they are used, and which edges between them are known."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.corpus import Corpus
from tagwright.errors import InputError
from tagwright.hierarchy.knowledge import kept_edges
from tagwright.hierarchy.naming import Naming, spelling_key
from tagwright.progress import log
from tagwright.vocabulary import Concept, Vocabulary, fold

Matrix = Any  # a SciPy CSR array
_USUAL_MIN_COUNT = 5
_ENOUGH_TAGS = 100  # a collection with fewer common tags than this gets a lower minimum
_USUAL_MIN_USERS = 3
_CROWD = 50  # users; among fewer, one person's tag may well be a shared subject


@dataclass(frozen=True, eq=False)
class Usage:
    """A tag's number is its position in `names`, commonest first."""

    corpus: Corpus
    naming: Naming
    numbers: dict[str, int]  # by key
    names: list[str]
    spellings: list[list[str]]  # the other ways in which people typed each tag
    posts: Matrix  # a one for each tag of each document
    known: Ints  # rows of narrower and broader

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        knowledge: Vocabulary | Sequence[Vocabulary] = (),
        min_count: int | None = None,
        min_users: int | None = None,
        wanted: Iterable[str] = (),
    ) -> Self:
        """The tags used widely enough, and any that are `wanted` or that `knowledge` keeps."""
        naming = Naming([knowledge] if isinstance(knowledge, Vocabulary) else knowledge)
        keys, spellings = _count(corpus, naming)
        uses = {key: counts.total() for key, counts in spellings.items()}
        if not uses:
            raise InputError("No document has a tag. `tagwright inspect` shows what was read.")
        if min_count is None:
            min_count = min(_USUAL_MIN_COUNT, *sorted(uses.values())[-_ENOUGH_TAGS:])
        kept = {key for key, count in uses.items() if count >= min_count}
        kept -= _personal(corpus.users, keys, kept, min_users)
        if not kept:
            raise InputError("No tag is used widely enough. Lower --min-count or --min-users.")
        unused = {key: name for tag in wanted for key, name in naming.meanings(tag).items()}
        edges, concepts = kept_edges(naming, kept | set(unused))
        unused |= concepts
        order = sorted(kept | set(unused), key=lambda key: (-uses.get(key, 0), key))
        numbers = {key: number for number, key in enumerate(order)}
        typed = [[name for name, _ in spellings[key].most_common()] for key in order]
        names = [own[0] if own else unused[key] for key, own in zip(order, typed, strict=True)]
        rows = [sorted(numbers[key] for key in own if key in numbers) for own in keys]
        known = [(numbers[narrower], numbers[broader]) for narrower, broader in edges]
        return cls(
            corpus,
            naming,
            numbers,
            _distinct(names, order),
            [own[1:] for own in typed],
            sparse.from_lists(rows).to_scipy(len(order)),
            np.array(known, np.int64).reshape(-1, 2),
        )

    def __len__(self) -> int:
        return len(self.names)

    def find(self, tag: str) -> int | None:
        return next((self.numbers.get(key) for key in self.naming.meanings(tag)), None)

    def require(self, tag: str) -> int:
        if (number := self.find(tag)) is not None:
            return number
        close = get_close_matches(tag, self.labels)
        advice = (
            f"Did you mean {' or '.join(close)}?" if close else "Lower --min-count if it is rare."
        )
        raise InputError(f"{tag!r} is not among the {len(self):,} tags to arrange. {advice}")

    def pairs(self, edges: Iterable[tuple[str, str]]) -> Ints:
        """The numbers of those edges that join two of these tags."""
        found = [(self.find(narrower), self.find(broader)) for narrower, broader in edges]
        pairs = [pair for pair in found if None not in pair and pair[0] != pair[1]]
        return np.array(pairs, np.int64).reshape(-1, 2)

    @cached_property
    def concepts(self) -> list[Concept | None]:
        return list(map(self.naming.knowledge.by_id.get, self.numbers))

    @cached_property
    def labels(self) -> list[str]:
        """Each tag in words, which its name is not where documents are tagged with ids."""
        return [
            concept.label if concept and concept.label and name.strip("<>") == concept.id else name
            for name, concept in zip(self.names, self.concepts, strict=True)
        ]

    @cached_property
    def uses(self) -> Floats:
        return np.asarray(self.corpus.uses @ self.posts, np.float64)

    @cached_property
    def resource_numbers(self) -> Ints:
        """The resource of each document. Several users' posts with one id are about one."""
        corpus = self.corpus
        return numbered(
            row if user is None else (corpus.ids[row], corpus.titles[row], corpus.texts[row])
            for row, user in enumerate(corpus.users)
        )

    @cached_property
    def resources(self) -> Matrix:
        """How many posts gave each tag to each resource."""
        return pooled(self.resource_numbers, self.posts)

    @cached_property
    def carriers(self) -> Matrix:
        """Tags by resources, with a one wherever the resource carries the tag."""
        return self.resources.sign().T.tocsr()


def among(pairs: Ints, others: Ints) -> Ints:
    """Which rows of two tags are also rows of `others`."""
    as_one = np.array([1 << 32, 1])
    return np.isin(pairs @ as_one, others @ as_one)


def edge_matrix(pairs: Ints, n_tags: int) -> Matrix:
    """A one for each row of narrower and broader."""
    return sparse.from_pairs(pairs[:, 0], pairs[:, 1], (n_tags, n_tags)).to_scipy(n_tags).sign()


def pooled(groups: Ints, rows: Matrix) -> Matrix:
    """The sum of each group's rows."""
    shape = groups.max(initial=0) + 1, len(groups)
    return sparse.from_pairs(groups, np.arange(len(groups)), shape).to_scipy(len(groups)) @ rows


def _count(corpus: Corpus, naming: Naming) -> tuple[list[list[str]], dict[str, Counter[str]]]:
    """The keys of each document's tags, and each key's uses by spelling."""
    keys = []
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for tags, uses in zip(corpus.tags, corpus.uses.tolist(), strict=True):
        meant = dict(chain.from_iterable(naming.meanings(tag).items() for tag in tags))
        for key, spelling in meant.items():
            spellings[key][spelling] += uses
        keys.append(list(meant))
    return keys, spellings


def _personal(
    users: list[str | None], keys: list[list[str]], among: set[str], min_users: int | None
) -> set[str]:
    """The tags that too few people agree on. A document without a user has one of its own."""
    if min_users is None:
        min_users = _USUAL_MIN_USERS if len(set(users)) >= _CROWD else 1
    people: dict[str, set[object]] = defaultdict(set)
    for row, (user, own) in enumerate(zip(users, keys, strict=True)):
        for key in own:
            people[key].add(row if user is None else user)
    if personal := {key for key in among if len(people[key]) < min_users}:
        log.info(f"Tags left out for having fewer than {min_users} users: {len(personal):,}.")
    return personal


def numbered(things: Iterable[object]) -> Ints:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(thing, len(numbers)) for thing in things], np.int64)


def _distinct(names: list[str], keys: list[str]) -> list[str]:
    """Concepts that share a label go by their ids."""
    claims = Counter(map(fold, names))
    return [
        name if claims[fold(name)] == 1 or key == spelling_key(name) else key
        for name, key in zip(names, keys, strict=True)
    ]
