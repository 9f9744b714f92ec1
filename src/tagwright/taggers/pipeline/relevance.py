"""Telling a text like the training documents from one on another subject.

The reranker cannot do this alone, since it has only ever seen the corpus. A built-in classifier has
seen many corpora, each beside texts from the others. It reads how far a text's measures are from
those of the held-out documents.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagwright.compute.arrays import Array, Floats, Ints, Keys, record_type
from tagwright.compute.kernel import lean_kernel
from tagwright.compute.primitives import float_scratch
from tagwright.compute.rows import fill
from tagwright.ranking import Ranker
from tagwright.taggers.pipeline.background import RICH_LEXICON, expected_share
from tagwright.taggers.pipeline.candidates import LEADERS
from tagwright.taggers.pipeline.evidence.source import Context
from tagwright.taggers.pipeline.linear import CENTROID, LINEAR
from tagwright.taggers.pipeline.vectorizer import Vectorizer
from tagwright.taggers.selection import BY_EXPECTED_F1
from tagwright.text.features import BLOCK_MASK, GRAM, PAIR, STEM, Occurrences

# A word's rarity is its IDF as a share of an unknown word's. Its topicality is its greatest value
# in any centroid. It is foreign where the corpus uses it less than the language, and else typical.
_OF_WORDS = (
    *("unknown", "rarity", "rare", "unknown_pairs", "topicality"),
    *("foreign", "very_foreign", "typical"),
)
MEASURES = (
    *(f"{part}_{name}" for part in ("heading", "body") for name in _OF_WORDS),
    *("unknown_grams", "familiarity", "centroid", "third_centroid", "linear", "length"),
    *("similarity", "best", "second", "expected", "relevance", "has_body"),
)
_RECORD = record_type(MEASURES)
_RELEVANCE, _HAS_BODY = MEASURES.index("relevance"), MEASURES.index("has_body")
_N_OF_WORDS = len(_OF_WORDS)
_LEAST_SPREAD = 0.02
_FEWEST_DOCUMENTS = 30
_LOWEST_LOG_FACTOR, _NO_LOG_ODDS = -5.0, np.empty(0, np.float32)
_GIVEN_UP = 0.022  # the share of held-out documents that may be turned away
_LOWEST_CUT, _HIGHEST_CUT = 0.015, 0.06
_MOST_LOG_ODDS = 0.0  # however easy the corpus, a text that is likelier in than out is let in
# No held-out document gives a cut for a form that the corpus lacks. A bare title has few words to
# prove itself with, and a whole text has plenty.
_CUTS_OF_OTHER_FORM, _RARE_FORM = (-0.5, 1.25), 0.05


@dataclass(frozen=True, eq=False)
class Relevance:
    cut: float  # the least product of the best probability and the similarity to the corpus
    classifier: Ranker | None = None  # of the measures
    cuts: tuple[float, float] = (0.0, 0.0)  # least log-odds: of a heading alone, and with a body

    @classmethod
    def fit(cls, measures: Floats, n_words: int) -> Self:
        """`measures` are those of held-out documents that have tags."""
        cut = math.exp(_conformal(measures[:, _RELEVANCE])) if len(measures) else 0.0
        if n_words < RICH_LEXICON or len(measures) < _FEWEST_DOCUMENTS:
            highest = _HIGHEST_CUT * min(n_words / RICH_LEXICON, 1) ** 0.5
            return cls(max(min(cut, highest), _LOWEST_CUT))
        built_in = Ranker.built_in(__package__, "built_in/relevance.json")
        inputs, offsets = standardization(measures)
        first, *weights = built_in.weights
        bias, *biases = built_in.biases
        biases = [(bias + offsets @ first).astype(np.float32), *biases]
        ranker = Ranker(list(MEASURES), [(inputs @ first).astype(np.float32), *weights], biases)
        usual = min(_conformal(ranker.activations(measures)[-1][:, 0]), _MOST_LOG_ODDS)
        with_body, (alone, whole) = measures[:, _HAS_BODY].mean(), _CUTS_OF_OTHER_FORM
        cuts = (
            min(usual, alone) if with_body > 0.5 else usual,
            whole if lacks_bodies(measures) else usual,
        )
        return cls(min(cut / 4, _LOWEST_CUT), ranker, cuts)

    def judge(self, measures: Floats, scores: Floats) -> tuple[Floats, Ints]:
        """The probabilities, lowered for a text that is unrelated, and the size of each set."""
        log_odds = _NO_LOG_ODDS
        if self.classifier:
            log_odds = self.classifier.activations(measures[:, None])[-1].ravel()
        lowered, sizes = scores.copy(), np.empty(len(scores), np.int32)
        least, (alone, whole) = math.log(max(self.cut, 0) + 1e-9), map(float, self.cuts)
        _judge(measures, least, log_odds, alone, whole, lowered, sizes)
        return lowered, sizes

    def check(self) -> None:
        if self.classifier:
            self.classifier.check()
            if self.classifier.inputs != list(MEASURES):
                raise ValueError("its test of relevance reads other measures")


def has_body(measures: Floats) -> Array:
    return measures[:, _HAS_BODY] > 0


def lacks_bodies(measures: Floats) -> bool:
    """Whether nearly all of these documents are a heading alone."""
    return bool(has_body(measures).sum() < _RARE_FORM * len(measures))


def standardization(measures: Floats) -> tuple[Floats, Floats]:
    """`measures @ matrix + offsets` is the classifier's input: standard scores, then the means."""
    mean, spread = measures.mean(axis=0), measures.std(axis=0) + _LEAST_SPREAD
    matrix = np.hstack([np.diag(1 / spread), np.zeros((len(mean), len(mean)))])
    return matrix, np.concatenate([-mean / spread, mean])


def _conformal(values: Floats) -> float:
    """A value that a new document falls under with a chance of at most `_GIVEN_UP`."""
    # One standard error short, or half of all corpora would lose more.
    expected = _GIVEN_UP * (len(values) + 1)
    if (rank := int(expected - math.sqrt(expected) / 2)) >= 1:
        return float(np.sort(values)[rank - 1])
    return float(values.min() - values.std() / 2)


def measure_texts(context: Context, vectorizer: Vectorizer, similarity: Floats) -> Floats:
    """[document, measure], but for those that `measure_scores` adds."""
    (batch, linear, candidates), space, background = (
        context,
        vectorizer.space,
        vectorizer.background,
    )
    measures = np.zeros((len(similarity), len(MEASURES)), np.float32)
    by_feature = space.idf, space.unseen_idf, linear.topicality
    in_language = background.stems.slots, background.stems.keys, background.shares
    _measure_words(
        batch.words.heading_ends,
        batch.stems,
        batch.occurrences,
        batch.columns,
        *by_feature,
        *in_language,
        measures,
    )
    headings = batch.words.starts, batch.words.heading_ends
    by_document = candidates.scores, candidates.familiarity, similarity
    _measure_candidates(*headings, *by_document, _as_records(measures))
    return measures


def measure_scores(tags: Ints, scores: Floats, measures: Floats) -> None:
    _measure_scores(tags, scores, _as_records(measures))


def _as_records(measures: Floats) -> Floats:
    return np.ndarray(len(measures), _RECORD, measures)


@lean_kernel
def _measure_words(
    heading_ends: Ints,
    stems: Ints,
    found: Occurrences,
    columns: Ints,
    idf: Floats,
    unseen_idf: float,
    topicality: Floats,
    slots: Ints,
    keys: Keys,
    shares: Floats,
    out: Floats,
) -> None:
    least = np.float32(0.3 - unseen_idf)  # the log share of documents for a word in half of one
    zero, one, unseen = np.float32(0), np.float32(1), np.float32(unseen_idf)
    for document in range(len(out)):
        own, counts = out[document], float_scratch()[:5]  # of stems and pairs by part, and of grams
        fill(counts, np.float32(1e-6))
        for i in range(np.uint64(found.starts[document]), np.uint64(found.starts[document + 1])):
            block, is_unknown = found.keys[i] & np.uint64(BLOCK_MASK), columns[i] < 0
            part = int(found.places[i] >= heading_ends[document])
            sums = own[_N_OF_WORDS:] if part else own
            if block == STEM:
                rarity, share, topical = one, least, zero
                if not is_unknown:
                    column = np.uint32(columns[i])
                    rarity, share, topical = (
                        idf[column] / unseen,
                        one - idf[column],
                        topicality[column],
                    )
                stem = stems[np.uint64(found.places[i])]
                ratio = share - expected_share(slots, keys, shares, stem, least)
                counts[part] += one
                sums[0] += np.float32(is_unknown)
                sums[1] += rarity
                sums[2] += (rarity * rarity) * (rarity * rarity)
                sums[4] += topical
                sums[5] += max(-ratio, zero)
                sums[6] += max(-ratio - one, zero) ** 2
                sums[7] += min(max(ratio, zero), np.float32(4))
            elif block == PAIR:
                counts[2 + part] += one
                sums[3] += np.float32(is_unknown)
            elif block == GRAM:
                counts[4] += one
                own[2 * _N_OF_WORDS] += np.float32(is_unknown)
        own[2 * _N_OF_WORDS] /= counts[4]
        for i in range(_N_OF_WORDS):
            own[i] /= counts[2 * (i == 3)]
            # A heading alone stands for its body too.
            body = own[_N_OF_WORDS + i] / counts[1 + 2 * (i == 3)]
            own[_N_OF_WORDS + i] = body if counts[1] >= 1 else own[i]


@lean_kernel
def _measure_candidates(
    starts: Ints,
    heading_ends: Ints,
    scores: Floats,
    familiarity: Floats,
    similarity: Floats,
    out: Floats,
) -> None:
    for document in range(len(out)):
        row, first, second, third = out[document], 0.0, 0.0, 0.0
        row.linear = scores[document, 0, LINEAR]
        for slot in range(min(LEADERS, scores.shape[1])):
            value = scores[document, slot, CENTROID]
            third, second = max(third, min(second, value)), max(second, min(first, value))
            first = max(first, value)
        row.centroid, row.third_centroid = first, third
        row.familiarity, row.similarity = familiarity[document], similarity[document]
        row.has_body = heading_ends[document] < starts[document + 1]
        row.length = math.log1p(starts[document + 1] - starts[document])


@lean_kernel
def _measure_scores(tags: Ints, scores: Floats, out: Floats) -> None:
    for document in range(len(out)):
        row, first, second, total = out[document], 0.0, 0.0, 0.01
        for slot in range(min(LEADERS, tags.shape[1])):
            score = scores[document, slot] * (tags[document, slot] >= 0)
            first, second, total = max(first, score), max(second, min(first, score)), total + score
        row.best, row.second, row.expected = first, second, math.log(total)
        row.relevance = math.log(first * (row.centroid * row.familiarity + row.similarity) + 1e-4)


@lean_kernel
def _judge(
    measures: Floats,
    least: float,
    log_odds: Floats,
    cut_alone: float,
    cut_whole: float,
    scores: Floats,
    sizes: Ints,
) -> None:
    for document in range(len(sizes)):
        is_related = measures[document, _RELEVANCE] >= least
        cut = cut_whole if measures[document, _HAS_BODY] else cut_alone
        if len(log_odds) and log_odds[document] < cut:
            is_related, factor = False, math.exp(max(log_odds[document] - cut, _LOWEST_LOG_FACTOR))
            for slot in range(scores.shape[1]):
                scores[document, slot] *= factor
        sizes[document] = BY_EXPECTED_F1 if is_related else 0
