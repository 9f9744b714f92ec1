import numpy as np
import pytest

from tagwright import InputError
from tagwright.compute import sparse
from tagwright.taggers.storage.modelfile import read_model, write_model
from tagwright.topics import Topics, fit_topics

pytest.importorskip("tomotopy")
BAGS = sparse.from_lists([[0, 1, 2], [4, 5, 6], []] * 60)


@pytest.fixture(scope="module")
def topics():
    return fit_topics(BAGS, 8, 2, alpha=0.05, sweeps=50)


def test_words_used_together_share_a_topic(topics):
    assert topics.counts.sum(axis=1).tolist() == [60, 60, 60, 0, 60, 60, 60, 0]
    first, second = topics.topic_given_word[[[0, 1, 2], [4, 5, 6]]].argmax(axis=-1)
    assert {*first, *second} == {0, 1}
    assert len(set(first)) == len(set(second)) == 1


def test_the_same_seed_gives_the_same_topics(topics):
    assert np.array_equal(fit_topics(BAGS, 8, 2, alpha=0.05, sweeps=50).counts, topics.counts)


def test_stored_topics_infer_those_of_new_documents(topics, tmp_path):
    write_model(tmp_path / "model", "topics", {"topics": topics})
    stored = read_model(tmp_path / "model").part("topics", Topics)
    pure, mixed, empty = stored.infer(sparse.from_lists([[0, 1], [0, 4], []]))
    assert pure[topics.counts[0].argmax()] > 0.95
    assert mixed == pytest.approx([0.5, 0.5], abs=0.01)
    assert empty.tolist() == [0.5, 0.5]


def test_no_words_is_bad_input():
    with pytest.raises(InputError, match="no words"):
        fit_topics(sparse.empty(3), 5, 2, alpha=0.05)
