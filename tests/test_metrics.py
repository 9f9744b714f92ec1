"""The measures, against figures worked out by hand."""

from math import log2

import numpy as np
import pytest
from corpora import posts
from msgspec.structs import replace

import tagwright
from tagwright import metrics
from tagwright.compute.sparse import from_lists


@pytest.fixture
def scores():
    tags = np.array([[0, 9, 1, 8, 7], [9, 5, -1, -1, -1]])
    probabilities = np.array([[0.95, 0.55, 0.55, 0.05, 0.05], [0.55, 0.15, 0, 0, 0]])
    chosen = metrics.Ranking(np.array([[0, 9, 1], [-1, -1, -1]]), probabilities[:, :3])
    truth = from_lists([[0, 1, 2, 3], [5]])
    return metrics.score(metrics.Ranking(tags, probabilities), chosen, truth)


def test_each_convention_at_three(scores):
    at = scores.at[3]
    assert at.precision == pytest.approx((2 / 3 + 1 / 3) / 2)
    assert at.set_precision == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert at.micro_recall == pytest.approx(3 / 5)
    assert at.macro_recall == pytest.approx((2 / 4 + 1) / 2)
    assert (at.micro_f1, at.macro_f1, at.set_f1) == pytest.approx((6 / 11, 0.6, 21 / 32))
    assert at.ndcg == pytest.approx((1.5 / (1.5 + 1 / log2(3)) + 1 / log2(3)) / 2)


def test_the_chosen_set(scores):
    assert scores.chosen.micro_f1 == pytest.approx(2 * 2 / (3 + 5))
    assert (scores.chosen_size, scores.chosen_none) == (1.5, 0.5)


def test_calibration(scores):
    assert scores.calibration_error == pytest.approx((0.05 + 0.65 + 0.85 + 0.1) / 7)
    assert scores.sure_score == 0.95


def test_evaluation_counts_what_would_mislead(tagger):
    unseen = posts(6, seed=1)
    documents = [*posts(3), replace(unseen[0], tags=[]), replace(unseen[1], tags=["novel"])]
    result = tagwright.evaluate(tagger, documents)
    assert (result.trained_on, result.untagged, result.unknown_uses) == (3, 1, 1)
    assert result.scores.at[5].macro_recall == 0.75
    assert {row.tag: row.recall for row in result.tags}["novel"] == 0
