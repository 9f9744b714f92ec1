"""Scoring any model on tagged documents."""

import msgspec
import numpy as np

from tagwright import metrics
from tagwright.compute.sparse import Sparse
from tagwright.corpus import Corpus
from tagwright.errors import InputError
from tagwright.taggers.base import Documents, Tagger
from tagwright.taggers.examples import Examples, fingerprints
from tagwright.taggers.tagset import TagSet


class TagScore(msgspec.Struct, frozen=True):
    """How one tag fared in the chosen sets."""

    tag: str
    label: str | None
    true: int
    suggested: int
    right: int
    precision: float
    recall: float
    f1: float


class Evaluation(msgspec.Struct, frozen=True):
    model: str
    scores: metrics.Scores
    untagged: int  # documents left out, because nothing is known about their tags
    trained_on: int | None  # documents that the model has seen; a shareable model cannot tell
    unknown_uses: int  # true tags that the model lacks; they count as missed
    tags: list[TagScore]  # commonest first


def evaluate(tagger: Tagger, documents: Documents) -> Evaluation:
    """Compare a model's suggestions with the documents' own tags."""
    everything = Corpus.of(documents)
    tags = tagger.record.tags.including(everything.tags)
    examples = Examples.of(everything, tags)
    if not len(examples):
        raise InputError(f"None of the {len(everything):,} documents has a tag to compare with.")
    corpus, truth = examples.corpus, examples.truth
    chosen, seen = tagger.rank(corpus, None), tagger.record.fingerprints
    return Evaluation(
        model=tagger.model,
        scores=metrics.score(tagger.rank(corpus, metrics.DEPTH), chosen, truth),
        untagged=len(everything) - len(corpus),
        trained_on=None if seen is None else int(np.isin(fingerprints(corpus), seen).sum()),
        unknown_uses=int((truth.columns >= len(tagger.record.tags)).sum()),
        tags=_by_tag(tags, chosen, truth),
    )


def _by_tag(tags: TagSet, chosen: metrics.Ranking, truth: Sparse) -> list[TagScore]:
    hits = metrics.find_hits(chosen.tags, truth)
    uses = truth.columns, chosen.tags[chosen.tags >= 0], chosen.tags[hits]
    counts = (np.bincount(numbers, minlength=len(tags)).tolist() for numbers in uses)
    table = []
    for name, label, true, suggested, right in zip(tags.names, tags.labels, *counts, strict=True):
        if true or suggested:
            precision, recall = right / max(suggested, 1), right / max(true, 1)
            f1 = metrics.harmonic_mean(precision, recall)
            table.append(TagScore(name, label, true, suggested, right, precision, recall, f1))
    return sorted(table, key=lambda row: -row.true)
