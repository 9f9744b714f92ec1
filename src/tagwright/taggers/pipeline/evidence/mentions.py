"""A tag's name or synonym in the text, and how often that has meant the tag."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Array, Floats, Ints, expect, record_type
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import in_threads
from tagwright.taggers.pipeline.candidates import ProposedTags
from tagwright.taggers.pipeline.data import TagChange, TrainingData
from tagwright.taggers.pipeline.evidence.source import Columns, Context, EvidenceSource, Explained
from tagwright.taggers.pipeline.vectorizer import TRAINING_BATCH, DocumentBatch
from tagwright.taggers.tagset import TagSet
from tagwright.text.compounds import is_part
from tagwright.text.phrases import MentionSpans, Phrases
from tagwright.text.tfidf import inverse_frequency
from tagwright.text.words import Words

_USUAL_PRECISION = np.array([0.1, 0.3])  # of a mention in the body and in the heading
_PRIOR_MENTIONS = 2
_PRIORITY, _PRIORITY_PER_PRECISION, _LOG_ODDS_PER_PRECISION = 0.1, 0.5, 2.0
_PRIORITY_PER_REPEAT = 0.05  # times the log of the mentions
_MENTION_COLUMNS = (
    "in_heading",
    "in_body",  # log count
    "in_compound",  # likewise, for a part of a word
    "mention_early",
    "mention_alone",  # not merely part of a longer name
    "mention_precision",  # how often such a mention has meant the tag
    "mention_record",  # log of the mentions that the precision rests on
    "mention_first",  # the share of the text from the first on
    "mention_spread",  # the share of the text from the first to the last
    "mention_share",  # of the mentions of the tag that the text mentions most
    "mention_salience",  # the same for those alone, weighted by how few documents have any
    "mention_repeats_alone",  # log count
)
# What a document says of one tag. The places are words of the document.
_TALLY = record_type(["heading", "body", "compound", "alone", "first", "last"])


class Tallies(NamedTuple):
    """The tags that each document mentions. Document d has `starts[d]:starts[d + 1]`."""

    starts: Ints
    tags: Ints
    tallies: Array
    spans: MentionSpans

    def whole_words(self) -> Sparse:
        """The tags mentioned other than in a compound, with 1 if that is in the heading."""
        heading = self.tallies["heading"]
        found = Sparse(self.starts, self.tags, np.sign(heading))
        return found.where(heading + self.tallies["body"] > 0)


class _Prepared(NamedTuple):
    phrases: Phrases
    neighbours: Sparse
    # Some rows of the examples, how many tags each mentions, and the `_outcomes` of those.
    batches: list[tuple[slice, Ints, Ints]]


@dataclass(frozen=True, eq=False)
class Mentions(EvidenceSource):
    name = "mentions"
    columns = (
        *_MENTION_COLUMNS,
        "mentioned_neighbours",  # log count
        "neighbour_share",  # the greatest `mention_share` among them
        "name_length",
        "tag_named",  # the share of its uses that name it
        "tag_mentioned",  # the share of all documents that name it
    )
    reasons: ClassVar = {"mention": _MENTION_COLUMNS, "neighbours": columns[-5:-3]}

    phrases: Phrases
    neighbours: Sparse  # by tag: its broader, narrower and related tags in the vocabulary
    priority_per_repeat: float
    documents: int
    uses: Floats
    mentioned: Floats  # [tag, in_heading]: the documents whose first mention of it is there
    meant: Floats  # those of them that have the tag

    @classmethod
    def prepare(cls, data: TrainingData) -> _Prepared:
        phrases, examples = Phrases.of(data.wordings, data.vectorizer.lexicon), data.examples

        def find(rows: slice) -> tuple[slice, Ints, Ints]:
            words, stems = data.vectorizer.tokenizer.tokenize(examples.corpus.take(rows))
            found = _tally(phrases, words, stems).whole_words()
            return rows, found.lengths, _outcomes(found, examples.truth.take(rows))

        batches = in_threads(find, examples.corpus.batches(TRAINING_BATCH), "Finding names")
        return _Prepared(phrases, _neighbours(examples.tags), list(batches))

    @classmethod
    def fit(cls, data: TrainingData, rows: Ints, prepared: _Prepared) -> Self:
        (phrases, neighbours, batches), included = prepared, np.zeros(len(data.examples), bool)
        included[rows] = True
        outcomes = (own[included[batch].repeat(lengths)] for batch, lengths, own in batches)
        uses = data.examples.truth.take(rows).column_sums(data.n_tags)
        counts = _count(outcomes, data.n_tags)
        return cls(phrases, neighbours, _PRIORITY_PER_REPEAT, len(rows), uses, *counts)

    def observe(self, batch: DocumentBatch) -> Tallies:
        return _tally(self.phrases, batch.words, batch.stems)

    def propose(self, observed: Tallies) -> ProposedTags:
        starts, tags, tallies, _ = observed
        raises = np.zeros(len(tags), np.float32), np.zeros(len(tags), np.float32)
        _raise(tags, tallies, self._records, self.priority_per_repeat, *raises)
        return ProposedTags(starts, tags, *raises)

    def by_tag(self) -> dict[str, Floats | float]:
        named = self.meant.sum(axis=1)
        usually_named = (named.sum() + 1) / (self.uses.sum() + 2)
        return {
            "name_length": np.log1p(self.phrases.lengths),
            "tag_named": (named + 2 * usually_named) / (self.uses + 2),
            "tag_mentioned": self.mentioned.sum(axis=1) / (self.documents + 2),
        }

    def fill(self, context: Context, observed: Tallies, out: Columns) -> None:
        tags, lengths = context.candidates.tags, context.batch.words.starts
        model = self._records, self._rarity, self.neighbours
        _fill(*observed[:3], lengths, *model, np.zeros(len(self.uses), np.int32), tags, out)

    def explain(
        self, reason: str, context: Context, observed: Tallies, one: Explained
    ) -> str | None:
        if reason == "neighbours":
            count = round(math.expm1(one.values["mentioned_neighbours"]))
            return f"the text names {count} of its neighbours in the vocabulary" if count else None
        if not one.values["mention_early"]:
            return "a compound word holds its name" if one.values["in_compound"] else None
        cell = one.tag, int(one.values["in_heading"])
        repeats = round(math.expm1(one.values["in_body"]))
        text = "the heading names it" if cell[1] else "the text names it"
        text += f" {repeats} times" * (repeats > 2 and not cell[1])
        times, right = int(self.mentioned[cell]), int(self.meant[cell])
        # A poor record is no reason, though the mention may still be one.
        is_good = right > times / 5
        return f"{text}, and {right:,} of {times:,} such documents had the tag" if is_good else text

    def quote(self, observed: Tallies) -> MentionSpans:
        return observed.spans

    def learn(self, batch: DocumentBatch, observed: Tallies, truth: Sparse, settings: Any) -> Self:
        mentioned, meant = _count([_outcomes(observed.whole_words(), truth)], len(self.uses))
        return replace(
            self,
            documents=self.documents + truth.n_rows,
            uses=self.uses + truth.column_sums(len(self.uses)),
            mentioned=self.mentioned + mentioned,
            meant=self.meant + meant,
        )

    def learn_rejections(self, batch: DocumentBatch, wrong: Sparse) -> Self:
        """Each mention of a rejected tag is one that did not mean it."""
        _, rejected = _count([_outcomes(self.observe(batch).whole_words(), wrong)], len(self.uses))
        return replace(self, mentioned=self.mentioned + rejected)

    def with_tags(self, change: TagChange) -> Self:
        return replace(
            self,
            phrases=Phrases.of(change.wordings, change.vectorizer.lexicon),
            neighbours=_neighbours(change.tags),
            uses=change.rows(self.uses),
            mentioned=change.rows(self.mentioned),
            meant=change.rows(self.meant),
        )

    def check(self, n_tags: int) -> None:
        self.phrases.check(n_tags)
        self.neighbours.check(n_tags, n_tags)
        expect(self.uses, np.float32, n_tags)
        for counts in self.mentioned, self.meant:
            expect(counts, np.float32, n_tags, 2)

    @cached_property
    def _rarity(self) -> Floats:
        """By tag: the IDF of its mentions."""
        mentioned = self.mentioned.sum(axis=1).clip(0, self.documents)
        return (0.5 + inverse_frequency(mentioned, self.documents)).astype(np.float32)

    @cached_property
    def _records(self) -> Floats:
        """[tag, in_heading]: how often a mention means the tag, and the log count behind that."""
        # A tag seldom mentioned is taken to behave like the typical tag that is.
        trust = 1 / (self.mentioned + _PRIOR_MENTIONS)
        usual = ((self.meant * trust).sum(axis=0) + 5 * _USUAL_PRECISION) / (
            (self.mentioned * trust).sum(axis=0) + 5
        )
        precision = (self.meant + _PRIOR_MENTIONS * usual) * trust
        return np.stack([precision, np.log1p(self.mentioned)], axis=-1, dtype=np.float32)


def _neighbours(tags: TagSet) -> Sparse:
    parents, related = tags.parents, tags.related
    if not len(parents.columns):
        return related
    both = sparse.add(parents, parents.transposed(len(tags)), len(tags))
    return sparse.add(both, related, len(tags))


def _tally(phrases: Phrases, words: Words, stems: Ints) -> Tallies:
    spans = phrases.find(words, stems)
    tallies = np.zeros(len(spans.tags), _TALLY)
    starts, tags = np.zeros(len(spans.starts), np.int64), np.empty(len(tallies), np.uint32)
    entry_after = np.zeros(len(phrases.lengths), np.int32)
    size = _fill_tallies(spans, words, entry_after, starts, tags, tallies)
    return Tallies(starts, tags[:size], tallies[:size], spans)


@lean_kernel
def _fill_tallies(
    spans: MentionSpans, words: Words, entry_after: Ints, starts: Ints, tags: Ints, tallies: Array
) -> int:
    size = 0
    for document in range(len(starts) - 1):
        stop, reach, reach_from = spans.starts[document + 1], 0, 0
        for i in range(spans.starts[document], stop):
            tag, first, end = spans.tags[i], spans.firsts[i], spans.ends[i]
            if entry_after[tag] <= starts[document]:
                tags[size], entry_after[tag] = tag, size + 1
                size += 1
            tally = tallies[entry_after[tag] - 1]
            if is_part(words, first) or is_part(words, end - 1):
                tally.compound += 1
                continue
            if tally.heading + tally.body == 0:
                tally.first = first - words.starts[document]
            tally.last = first - words.starts[document]
            tally.heading += first < words.heading_ends[document]
            tally.body += first >= words.heading_ends[document]
            if end > reach:
                reach, reach_from = end, first
            goes_on = i + 1 < stop and spans.firsts[i + 1] == first and spans.ends[i + 1] > end
            tally.alone += reach_from == first and not goes_on
        starts[document + 1] = size
    return size


@lean_kernel
def _raise(
    tags: Ints,
    tallies: Array,
    records: Floats,
    per_repeat: float,
    priorities: Floats,
    log_odds: Floats,
) -> None:
    for i, tag in enumerate(tags):
        tally, precision = tallies[i], (records[tag, 0, 0] + records[tag, 1, 0]) / 2
        priorities[i] = _PRIORITY + per_repeat * math.log(max(tally.alone, 1))
        if tally.heading + tally.body:
            priorities[i] += _PRIORITY_PER_PRECISION * precision
            log_odds[i] = _LOG_ODDS_PER_PRECISION * records[tag, int(tally.heading > 0), 0]


def _outcomes(firsts: Sparse, truth: Sparse) -> Ints:
    """For each mentioned tag, its cell in a table of [tag, in_heading, whether it is right]."""
    return np.asarray(4 * firsts.columns + 2 * (firsts.values > 0) + firsts.is_in(truth), np.uint32)


def _count(outcomes: Iterable[Ints], n_tags: int) -> tuple[Floats, Floats]:
    """[tag, in_heading]: the documents that mention it, and those of them that have it."""
    counts = np.zeros((n_tags, 2, 2), np.float32)
    for cells in outcomes:
        np.add.at(counts.reshape(-1), cells, np.float32(1))
    return counts.sum(axis=2), counts[:, :, 1].copy()


@lean_kernel
def _fill(
    starts: Ints,
    mentioned: Ints,
    tallies: Array,
    word_starts: Ints,
    records: Floats,
    rarity: Floats,
    neighbours: Sparse,
    entry_after: Ints,  # scratch, by tag
    tags: Ints,
    out: Columns,
) -> None:
    for document in range(len(tags)):
        length, most, most_salient = word_starts[document + 1] - word_starts[document], 1.0, 1e-6
        for i in range(starts[document], starts[document + 1]):
            entry_after[mentioned[i]] = i + 1
            most = max(most, tallies[i].heading + tallies[i].body)
            most_salient = max(most_salient, tallies[i].alone * rarity[mentioned[i]])
        for slot, tag in enumerate(tags[document]):
            if tag < 0:
                break
            row, found = out[document, slot], 0
            for other in neighbours.columns[neighbours.starts[tag] : neighbours.starts[tag + 1]]:
                if entry_after[other] > starts[document]:
                    tally, found = tallies[entry_after[other] - 1], found + 1
                    share = math.sqrt((tally.heading + tally.body) / most)
                    row.neighbour_share = max(row.neighbour_share, share)
            row.mentioned_neighbours = math.log1p(found) if found else 0
            if entry_after[tag] <= starts[document]:
                continue
            tally = tallies[entry_after[tag] - 1]
            row.in_compound = math.log1p(tally.compound)
            if tally.heading + tally.body:
                in_heading = int(tally.heading > 0)
                row.in_heading, row.in_body = in_heading, math.log1p(tally.body)
                row.mention_early = 1 / math.log2(2 + tally.first / 8)
                row.mention_precision = records[tag, in_heading, 0]
                row.mention_record = records[tag, in_heading, 1]
                row.mention_alone = tally.alone > 0
                row.mention_repeats_alone = math.log1p(tally.alone)
                row.mention_first = 1 - math.sqrt(tally.first / length)
                row.mention_spread = (tally.last - tally.first) / length
                row.mention_share = math.sqrt((tally.heading + tally.body) / most)
                row.mention_salience = math.sqrt(tally.alone * rarity[tag] / most_salient)
