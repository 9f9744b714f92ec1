"""Choosing the documents whose tags would teach a model most."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tagwright.compute.arrays import Array, Ints
from tagwright.corpus import Corpus, Document
from tagwright.errors import InputError
from tagwright.formats.io.cell_text import as_cell
from tagwright.taggers.base import Documents, Tagger
from tagwright.taggers.examples import fingerprints
from tagwright.taggers.pipeline.tagger import PipelineTagger
from tagwright.taggers.pipeline.vectorizer import Vectorizer
from tagwright.taggers.suggestion import Suggestion
from tagwright.text.features import HEADING, STEM

_MOST_CONSIDERED = 5000
_DEPTH = 10  # of each document's tags
_OWN_SHARE, _DAMPING = 0.6, 0.7
_UNCOVERED, _LEAST_DOUBT = 0.05, 1e-3


class NextDocument(NamedTuple):
    position: int  # among the documents that were given
    document: Document
    guesses: list[Suggestion]


def next_documents(tagger: Tagger, documents: Documents, top: int = 20) -> list[NextDocument]:
    """The untagged documents that are most worth tagging by hand, best first.

    Those that the model has learned are left out, and so are copies.
    """
    if not isinstance(top, int | np.integer) or top < 1:
        raise InputError(f"top must be a whole number from 1, not {top!r}.")
    corpus, tagger = Corpus.of(documents), tagger.snapshot()
    rows = _waiting(tagger, corpus)
    random = np.random.default_rng([tagger.record.seed, tagger.record.documents])
    rows = np.sort(random.permutation(rows)[: max(top, _MOST_CONSIDERED)])
    if not len(rows):
        return []
    rows = rows[_choose(tagger, corpus.take(rows), min(top, len(rows)))]
    guesses = tagger.suggest_many(corpus.take(rows))
    return list(map(NextDocument, rows.tolist(), corpus.take(rows), guesses))


def _waiting(tagger: Tagger, corpus: Corpus) -> Ints:
    record, keys = tagger.record, fingerprints(corpus)
    titles, texts = (list(map(as_cell, column)) for column in (corpus.titles, corpus.texts))
    in_worksheet = fingerprints(replace(corpus, titles=titles, texts=texts))
    is_tagged = np.array([any(map(record.tags.resolve, own)) for own in corpus.tags], bool)
    learned = [] if record.fingerprints is None else [record.fingerprints]
    seen = np.concatenate([*learned, np.array([*record.rejections], np.uint64), keys[is_tagged]])
    has_text = np.array([any(pair) for pair in zip(titles, texts, strict=True)], bool)
    rows = np.flatnonzero(has_text & ~np.isin(keys, seen) & ~np.isin(in_worksheet, seen))
    return rows[np.sort(np.unique(in_worksheet[rows], return_index=True)[1])]


def _choose(tagger: Tagger, corpus: Corpus, count: int) -> list[int]:
    """A good document has doubtful tags with few examples, and common words that no example has.

    Doubt alone would pick oddities. Each choice counts as an example when the next is made.
    """
    n_tags = len(tagger.record.tags)
    (tags, scores), _ = tagger.rank(corpus, min(_DEPTH, n_tags))
    scores, tags = scores * (tags >= 0), tags.clip(0)
    doubts, needs = scores * (1 - scores), 1 - scores.max(axis=1, initial=0)
    tag_worth = np.sqrt(np.bincount(tags.ravel(), doubts.ravel(), n_tags))
    uses: Array = np.array(tagger.uses or np.zeros(n_tags), float)
    words, covered = _words(tagger, corpus)
    # A word counts for the other documents that have it.
    own = _OWN_SHARE * words.max(axis=0).toarray().ravel()
    word_worth = (words.T @ needs - own).clip(0) ** _DAMPING
    chosen: list[int] = []
    for _ in range(count):
        by_tags = (doubts * (tag_worth / (1 + uses))[tags]).sum(axis=1)
        by_words = words @ (word_worth / (covered + _UNCOVERED))
        gains = by_words * np.sqrt(needs * (by_tags + _LEAST_DOUBT))
        gains[chosen] = -1
        chosen.append(row := int(gains.argmax()))
        np.add.at(uses, tags[row], 2 * scores[row])
        covered += 1.5 * words[[row]].toarray().ravel()
    return chosen


def _words(tagger: Tagger, corpus: Corpus) -> tuple[Any, Array]:
    """The documents' squared TF-IDF values, and each word's sum of those in the examples."""
    vectorizer, packed = Vectorizer.fit(corpus, [], getattr(tagger.settings, "language", "auto"))
    space, features = vectorizer.space, packed.take(slice(0, len(corpus)))
    covered = np.zeros(len(space))
    if isinstance(tagger, PipelineTagger):
        model = tagger.state.model
        columns = model.vectorizer.space.table.find(space.table.keys)
        covered[columns >= 0] = model.linear.squares[columns[columns >= 0]]
    are_words = np.isin(space.blocks(np.arange(len(space))), (STEM, HEADING))
    words = features.where(are_words[features.columns])
    return words.to_scipy(len(space) + 1).power(2), np.append(covered, 0)  # never without a column
