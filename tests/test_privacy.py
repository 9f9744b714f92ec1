"""A model holds no document: neither its words in order, nor its vector."""

import random
import string

import numpy as np
import pytest
from corpora import posts

import tagwright
from tagwright import Corpus, Document
from tagwright.taggers.storage.modelfile import read_model
from tagwright.text.features import PAIR, STEM

DRAW = random.Random(0)
WORDS = ["".join(DRAW.choices(string.ascii_lowercase, k=9)) for _ in range(120)]
SECRET = Document(" ".join(WORDS), tags=["bread"])


def saved(tagger, path):
    tagger.save(path)
    return tagwright.load(path), read_model(path).arrays.values()


@pytest.mark.parametrize("learned", [False, True])
def test_no_table_has_a_documents_words_in_their_order(learned, tmp_path):
    tagger = tagwright.train(posts(200) if learned else [SECRET, *posts(200)])
    if learned:
        tagger.learn([SECRET])
    model = saved(tagger, tmp_path / "model")[0].state.model
    batch = model.vectorizer.vectorize(Corpus.of([SECRET]))
    features = batch.features.columns[model.vectorizer.space.blocks(batch.features.columns) == STEM]
    spellings = model.vectorizer.lexicon.spellings.find(batch.words.keys)
    assert len(features) == len(WORDS)
    for places in features.astype(int), spellings:
        assert (np.diff(places) > 0).mean() < 0.65
    assert not len(model.linear.matrices.changes.values)


def test_the_size_of_a_model_does_not_follow_the_words_of_its_documents(tmp_path):
    sizes = []
    for count in 2000, 6000:
        tagwright.train(posts(count)).save(tmp_path / "model")
        sizes.append((tmp_path / "model").stat().st_size)
    assert (sizes[1] - sizes[0]) / 4000 < 16  # bytes: its hash, and a few rare word pairs


def test_a_tag_with_one_document_keeps_only_some_of_its_words():
    alone = Document(SECRET.text, tags=["diary"])
    tagger = tagwright.train([alone, SECRET, *posts(100)])  # twice, so that its pairs are kept
    model, tag = tagger.state.model, tagger.tags.index("diary")
    for matrix in model.linear.matrices.weights, model.linear.matrices.centroids:
        features = matrix.row_numbers()[matrix.columns == tag]
        assert 0 < len(features) < len(WORDS) / 2
        assert (model.vectorizer.space.blocks(features) == PAIR).sum() < len(WORDS) / 10


@pytest.mark.parametrize("learned", [False, True])
def test_deep_holds_no_documents_vector(learned, tmp_path):
    secret = Document("The merger with the Swiss shipyard closes on Friday", tags=["diary"])
    tagger = tagwright.train(posts(60) if learned else [secret, *posts(60)], "deep")
    if learned:
        tagger.learn([secret])
    tagger, arrays = saved(tagger, tmp_path / "model")
    vector = tagger.state.model.sources[-1].embedder.documents(Corpus.of([secret]))[0][0]
    tables = [one[:, : len(vector)] for one in arrays if one.ndim == 2 and one.shape[1] > 383]
    rows = np.vstack([table for table in tables if len(table) != len(vector)]).astype(float)
    assert len(rows) > 30
    assert (rows @ vector / np.linalg.norm(rows, axis=1).clip(1e-9)).max() < 0.6
