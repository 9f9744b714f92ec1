"""Explaining suggestions from the evidence that scored them."""

from tagwright.compute.arrays import Ints
from tagwright.taggers.pipeline.evidence.source import Explained
from tagwright.taggers.pipeline.explanation.highlights import highlight
from tagwright.taggers.pipeline.model import CandidateBatch, CandidateModel
from tagwright.taggers.pipeline.reranker import Reranker
from tagwright.taggers.suggestion import Explanation, Reason
from tagwright.taggers.tagset import TagSet
from tagwright.text.stop_words import is_stop_word

_LEAST_EFFECT = 0.04  # as a share of the score


def explain(
    model: CandidateModel, reranker: Reranker, names: TagSet, batch: CandidateBatch, shown: Ints
) -> list[list[Explanation]]:
    """For each document, and each tag in its row of `shown` up to any -1."""
    documents, tags = (shown >= 0).nonzero()[0], shown[shown >= 0]
    slots = batch.context.candidates.tags[documents] == tags[:, None]
    # A tag from the tail has no evidence.
    evidence = batch.evidence[documents, slots.argmax(axis=1)] * slots.any(axis=1, keepdims=True)
    sources = list(zip(model.sources, batch.observed, strict=True))
    reasons = [(source, own, reason) for source, own in sources for reason in source.reasons]
    variants = evidence[:, None] * model.without_each_reason
    scores = reranker.probabilities(variants, batch.measures[documents]).tolist()
    quoted = [spans for source, own in sources if (spans := source.quote(own))]
    words = highlight(model, batch.context.batch, quoted, documents, tags)
    languages = model.vectorizer.lexicon.languages
    found: list[list[Explanation]] = [[] for _ in shown]
    for document, tag, numbers, (whole, *without), own_words in zip(
        documents.tolist(), tags.tolist(), evidence.tolist(), scores, words, strict=True
    ):
        one = Explained(document, tag, dict(zip(model.columns, numbers, strict=True)), names)
        given = [
            Reason(text, whole - score)
            for (source, own, reason), score in zip(reasons, without, strict=True)
            if whole - score >= _LEAST_EFFECT * whole
            and (text := source.explain(reason, batch.context, own, one))
        ]
        name = (names.labels[tag] or names.names[tag]).casefold()
        shown_words = [
            word
            for word in own_words
            if not is_stop_word(word.text, languages) or word.text.casefold() == name
        ]
        found[document].append(Explanation(shown_words, sorted(given, key=lambda r: -r.effect)))
    return found
