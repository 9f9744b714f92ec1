"""The form of a text apart from its words: whether it asks, shows code, or is long.

These tell kinds of document apart, such as a bug from a question, where words tell subjects.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints, expect
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import in_threads
from tagwright.corpus import Corpus
from tagwright.taggers.pipeline.data import TagChange, TrainingData
from tagwright.taggers.pipeline.evidence.source import Columns, Context, EvidenceSource, Explained
from tagwright.taggers.pipeline.vectorizer import TRAINING_BATCH, DocumentBatch
from tagwright.text.characters import code_points
from tagwright.text.words import join_fields

# A text is in one state of each aspect. The states of all three are numbered in a row.
_QUESTIONS, _CODE, _LENGTH, _N_STATES = 0, 6, 10, 18
_PRIOR_DOCUMENTS = 15
_LEAST_LIFT = 0.4
_NEWLINE, _SPACE, _MARK, _WIDE_MARK, _TICK, _COLON = map(ord, "\n ?？`:")
_TRACE_MARKS = np.array([list(map(ord, mark)) for mark in ("rror:", "tion:", "\n    ")], np.uint32)


@dataclass(frozen=True, eq=False)
class Form(EvidenceSource):
    name = "form"
    # How much likelier the text's state is among the tag's documents than among all, as a log.
    columns = ("question_lift", "code_lift", "length_lift")
    reasons: ClassVar = {"question": columns[:1], "code": columns[1:2]}

    counts: Floats  # [tag, state]
    totals: Floats  # by state

    @classmethod
    def prepare(cls, data: TrainingData) -> Ints:
        corpus = data.examples.corpus
        parts = in_threads(
            lambda rows: _states_of(corpus.take(rows)), corpus.batches(TRAINING_BATCH)
        )
        return np.concatenate([np.empty((0, 3), np.uint32), *parts])

    @classmethod
    def fit(cls, data: TrainingData, rows: Ints, prepared: Ints) -> Self:
        return cls(*_count(prepared[rows], data.examples.truth.take(rows), data.n_tags))

    def observe(self, batch: DocumentBatch) -> Ints:
        return _states(batch.words.codes, batch.words.field_starts)

    def fill(self, context: Context, observed: Ints, out: Columns) -> None:
        _fill(self._lifts, observed, context.candidates.tags, out)

    def explain(self, reason: str, context: Context, observed: Ints, one: Explained) -> str | None:
        aspect = int(reason == "code")
        state = observed[one.document, aspect]
        if state in (_QUESTIONS, _CODE) or one.values[self.columns[aspect]] < _LEAST_LIFT:
            return None
        what = "shows code or an error message" if aspect else "asks a question"
        return f"it {what}, as documents with this tag do more often than others"

    def learn(self, batch: DocumentBatch, observed: Ints, truth: Sparse, settings: Any) -> Self:
        counts, totals = _count(observed, truth, len(self.counts))
        return type(self)(self.counts + counts, self.totals + totals)

    def with_tags(self, change: TagChange) -> Self:
        return type(self)(change.rows(self.counts), self.totals)

    def check(self, n_tags: int) -> None:
        expect(self.counts, np.float32, n_tags, _N_STATES)
        expect(self.totals, np.float32, _N_STATES)

    @cached_property
    def _lifts(self) -> Floats:
        shares = (self.totals + 1) / (self.totals[:_CODE].sum() + _CODE)
        uses = self.counts[:, :_CODE].sum(axis=1, keepdims=True)
        # As if one more document than expected were needed to show anything.
        prior = _PRIOR_DOCUMENTS * shares + 1
        return np.asarray(np.log((self.counts + prior) / (uses * shares + prior)), np.float32)


def _states_of(corpus: Corpus) -> Ints:
    text, lengths = join_fields(corpus.titles, corpus.texts)
    return _states(code_points(text), sparse.offsets(lengths + 1))


def _count(states: Ints, truth: Sparse, n_tags: int) -> tuple[Floats, Floats]:
    cells = truth.columns[:, None].astype(np.int64) * _N_STATES + states[truth.row_numbers()]
    counts = np.bincount(cells.ravel(), minlength=n_tags * _N_STATES).reshape(n_tags, -1)
    totals = np.bincount(states.ravel(), minlength=_N_STATES)
    return counts.astype(np.float32), totals.astype(np.float32)


def _states(codes: Ints, field_starts: Ints) -> Ints:
    """[document, aspect]. Each field ends with a line break."""
    states = np.empty((len(field_starts) // 2, 3), np.uint32)
    _fill_states(codes, field_starts, states)
    return states


@lean_kernel
def _fill_states(codes: Ints, field_starts: Ints, states: Ints) -> None:
    for document in range(len(states)):
        at = 2 * document
        title, body, end = field_starts[at], field_starts[at + 1], field_starts[at + 2]
        if body == title + 1:  # the first line stands for a title
            while body < end and (body == title + 1 or codes[body - 1] != _NEWLINE):
                body += 1
        asked = _questions(codes[title:body]) > 0, min(_questions(codes[body:end]), 2)
        text, ticks, errors = codes[title:end], 0, 0
        for i in range(len(text) - 5):
            ticks += (text[i] == _TICK) & (text[i + 1] == _TICK) & (text[i + 2] == _TICK)
            if text[i + 4] == _COLON or text[i] == _NEWLINE:
                errors += _is_trace(text, i)
        states[document, 0] = _QUESTIONS + 3 * asked[0] + asked[1]
        states[document, 1] = _CODE + 2 * (ticks > 0) + (errors > 0)
        states[document, 2] = _LENGTH + min(int(np.log2(1 + (end - body) / 100)), 7)


@lean_kernel
def _questions(text: Ints) -> int:
    """A mark that something follows at once belongs to an address or to code."""
    count = 0
    for i in range(len(text) - 1):
        count += ((text[i] == _MARK) & (text[i + 1] <= _SPACE)) | (text[i] == _WIDE_MARK)
    return count


@lean_kernel
def _is_trace(text: Ints, at: int) -> bool:
    """`Error:`, `Exception:` or an indented line."""
    for mark in _TRACE_MARKS:
        same = 0
        for i in range(len(mark)):
            same += text[at + i] == mark[i]
        if same == len(mark):
            return True
    return False


@lean_kernel
def _fill(lifts: Floats, states: Ints, tags: Ints, out: Columns) -> None:
    for document in range(len(tags)):
        questions, code, length = states[document, 0], states[document, 1], states[document, 2]
        for slot, tag in enumerate(tags[document]):
            row = out[document, slot]
            row.question_lift, row.code_lift = lifts[tag, questions], lifts[tag, code]
            row.length_lift = lifts[tag, length]
