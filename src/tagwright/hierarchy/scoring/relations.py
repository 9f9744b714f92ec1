"""The relation level: how well each classifier tells an edge from a non-edge."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import msgspec
import numpy as np

from tagwright.compute.arrays import Ints
from tagwright.corpus import Corpus, Document
from tagwright.hierarchy.published.features import FEATURE_SETS
from tagwright.hierarchy.published.labels import direct_edges
from tagwright.hierarchy.published.study import CLASSIFIERS, Study
from tagwright.hierarchy.usage import Usage
from tagwright.progress import track
from tagwright.vocabulary import Vocabulary

_HELD_OUT = 5  # one pair in so many


class Measures(msgspec.Struct, frozen=True):
    """Of the positive class."""

    recall: float
    precision: float
    f1: float


class RelationScores(msgspec.Struct, frozen=True):
    table: dict[str, dict[str, Measures]]  # by feature set, then classifier
    always_yes: Measures
    more_frequent: Measures  # yes wherever the broader tag is the commoner
    training: int  # instances
    held_out: int
    edges: int  # direct ones between tags in use
    candidate_edges: int  # those of them that pass the threshold; the table knows of no others


def evaluate_relations(
    documents: Corpus | Iterable[Document],
    knowledge: Vocabulary | Sequence[Vocabulary],
    *,
    min_count: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> RelationScores:
    """Score each feature set with each classifier. No pair of tags straddles the split."""
    usage = Usage.of(Corpus.of(documents), knowledge, min_count)
    study = Study.of(usage, settings or {}, seed)
    has_edge = np.isin(study.pairs, study.pairs[study.truth])
    test = np.zeros(len(study.truth), bool)
    for kind in has_edge, ~has_edge:
        test |= np.isin(study.pairs, np.unique(study.pairs[kind])[::_HELD_OUT])
    truth, table = study.truth[test], {name: dict[str, Measures]() for name in FEATURE_SETS}
    cells = list(product(FEATURE_SETS, CLASSIFIERS))
    for features, name in track("Classifying", cells, len(cells)):
        values = study.values[test][:, FEATURE_SETS[features]]
        answers = study.classifier(name, features, ~test).predict(values)
        table[features][name] = _measures(answers, truth)
    narrower, broader, _ = usage.uses[study.instances[test].T]
    return RelationScores(
        table,
        _measures(np.ones_like(truth), truth),
        _measures(broader > narrower, truth),
        int((~test).sum()),
        len(truth),
        sum(bool(usage.uses[list(edge)].all()) for edge in direct_edges(usage)),
        len(np.unique(study.instances[study.truth, :2], axis=0)),
    )


def _measures(answers: Ints, truth: Ints) -> Measures:
    hits, said, true = int((answers & truth).sum()), int(answers.sum()), int(truth.sum())
    return Measures(hits / true, hits / max(said, 1), 2 * hits / (said + true))
