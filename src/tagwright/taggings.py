"""Who gave which tags to what, as sparse matrices with a row for each document."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.corpus import Corpus

Matrix = Any  # a SciPy CSR array


def numbered(things: Iterable[Hashable]) -> Ints:
    """Numbers that are equal where the things are, given out in order of arrival."""
    numbers = defaultdict[Hashable, int](count().__next__)
    return np.fromiter(map(numbers.__getitem__, things), np.int64)


def incidence(rows: Sequence[Collection[str]]) -> tuple[list[str], Matrix]:
    """The different names in order of arrival, and a one for each that a row holds."""
    numbers = defaultdict[str, int](count().__next__)
    columns = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.uint32)
    starts = sparse.offsets(np.fromiter(map(len, rows), np.int64))
    matrix = sparse.Sparse(starts, columns, np.ones(len(columns), np.float32))
    return list(numbers), matrix.to_scipy(len(numbers)).sign()


def merged(rows: Matrix, groups: Sequence[Sequence[int]]) -> Matrix:
    """A column for each group of columns, with a one where a row has any of them."""
    return (rows @ sparse.from_lists(groups).to_scipy(rows.shape[1]).T).sign()


def pooled(groups: Ints, rows: Matrix) -> Matrix:
    """The sum of each group's rows. A row with a negative number is in none."""
    members, shape = np.flatnonzero(groups >= 0), (groups.max(initial=0) + 1, len(groups))
    return sparse.from_pairs(groups[members], members, shape).to_scipy(len(groups)) @ rows


def user_numbers(corpus: Corpus) -> Ints:
    """The user of each document, or -1."""
    return numbered(chain([None], corpus.users))[1:] - 1


def head_counts(users: Ints, rows: Matrix) -> Floats:
    """How many people have used each column. A row without a user has one of its own."""
    counts = pooled(users, rows).sign().sum(axis=0) + rows[users < 0].sum(axis=0)
    return np.asarray(counts, np.float64)


def resource_numbers(corpus: Corpus) -> Ints:
    """The resource of each document. Several users' posts with one id and text are about one."""
    if len(set(corpus.ids)) == len(corpus):
        return np.arange(len(corpus))
    posts = zip(corpus.ids, corpus.titles, corpus.texts, strict=True)
    return numbered(
        row if user is None else post
        for row, (user, post) in enumerate(zip(corpus.users, posts, strict=True))
    )
