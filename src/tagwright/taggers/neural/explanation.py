"""From attention weights to the words of the original text."""

import numpy as np

from tagwright.compute.arrays import Floats, Ints
from tagwright.corpus import Document
from tagwright.taggers.suggestion import Explanation, Word
from tagwright.text.words import Words

_LEAST_SHOWN = 0.02  # of the strongest word's weight


def word_spans(words: Words, document: int) -> Ints:
    """The start and end of each word in the document's title, line break and text."""
    own = slice(*words.starts[document : document + 2])
    origin = words.field_starts[2 * document]
    return np.stack([words.firsts[own] - origin, words.ends[own] - origin], 1)


def explain_attention(
    document: Document, spans: Ints, weights: Floats, copy_probability: float | None = None
) -> Explanation:
    """Quote the words that have a visible share of the weight, strongest first."""
    places = np.argsort(-weights, kind="stable")[: (weights > _LEAST_SHOWN * weights.max()).sum()]
    words = []
    for (start, end), weight in zip(spans[places].tolist(), weights[places].tolist(), strict=True):
        if start < len(document.title):
            words.append(Word(document.title[start:end], "title", start, end, weight))
        else:
            start, end = start - len(document.title) - 1, end - len(document.title) - 1
            words.append(Word(document.text[start:end], "text", start, end, weight))
    return Explanation(words, [], copy_probability)
