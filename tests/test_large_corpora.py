"""What only a large corpus brings about, with the limits lowered where it would take too long."""

import random
import tempfile

import numpy as np
import pytest
from corpora import posts, real_data, tags_of, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import tagwright
from tagwright import Corpus, Document
from tagwright.spooling import Spool

ANY_TEXT = st.text(st.characters(), max_size=6)  # with halves of characters too


@given(st.lists(st.tuples(ANY_TEXT, ANY_TEXT), min_size=1), st.data())
def test_a_spooled_corpus_has_the_same_documents(pairs, data):
    plain = Corpus.of(Document(text, title, ["a"], user=title) for text, title in pairs)
    spooled = Corpus.join([plain, plain.spooled(Spool()), plain.spooled(Spool())])
    plain = Corpus.join([plain] * 3)
    rows = data.draw(st.lists(st.integers(0, len(plain) - 1)))
    for own in rows, data.draw(st.slices(len(plain))):
        assert list(spooled.take(own)) == list(plain.take(own))
        assert list(spooled.take(own).texts) == plain.take(own).texts
        assert spooled.take(own).lengths.tolist() == plain.take(own).lengths.tolist()


def test_texts_in_a_temporary_file_give_the_same_model(run, tmp_path, monkeypatch):
    monkeypatch.setattr("tagwright.spooling._MOST_IN_MEMORY", 1000)
    odd = [Document("größer 面包", tags=["bread"]), Document("nobody has tagged this")]
    files = [write_jsonl(tmp_path / f"{n}.jsonl", posts(150, n) + odd) for n in range(2)]
    run("train", *files, "-o", tmp_path / "spooled")
    tagwright.train(tagwright.read(*files)).save(tmp_path / "plain")
    assert (tmp_path / "spooled").read_bytes() == (tmp_path / "plain").read_bytes()


def test_no_room_for_the_texts_is_an_error_with_the_cure(run, tmp_path, monkeypatch):
    monkeypatch.setattr("tagwright.spooling._MOST_IN_MEMORY", 1000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    data = write_jsonl(tmp_path / "posts.jsonl", posts(100))
    assert "Set TMPDIR" in run("train", data, "-o", tmp_path / "model", status=2).output


def test_a_word_pair_that_recurs_outlasts_the_many_that_do_not(monkeypatch):
    monkeypatch.setattr("tagwright.text.features._MOST_TALLIED", 100)
    monkeypatch.setattr("tagwright.taggers.pipeline.vectorizer.TRAINING_BATCH", 20_000)
    draw, kinds = random.Random(0), {"news": "man bites dog", "usual": "dog bites man"}

    def noise():
        return " ".join(f"{draw.randrange(300)}" for _ in range(2))

    tagged = [
        Document(f"{noise()} {kinds[tag]} {noise()}", "report", [tag]) for tag in [*kinds] * 200
    ]
    tagger = tagwright.train(tagged[:300])
    found = tagger.suggest_many(tagged[300:], top=1)
    assert sum(tags_of(own) == one.tags for own, one in zip(found, tagged[300:], strict=True)) > 90


def records(count, seed):
    """A subject's code recurs in each field, and any two of a field's records share few words."""
    draw, documents = random.Random(seed), []
    for _ in range(count):
        field, code = draw.randrange(8), draw.randrange(400)
        words = [f"{'abcdefgh'[field]}{made_up(draw.randrange(150))}" for _ in range(6)]
        tags = [f"{field * 400 + code}", f"{9000 + field * 20 + draw.randrange(20)}"]
        documents.append(Document(" ".join([*words, f"x{made_up(code)}"]), tags=tags))
    return documents


def made_up(number):
    return "".join("bcdfghjkmn"[int(digit)] + "o" for digit in f"{number:03}")


@pytest.fixture(scope="module")
def catalogue():
    return tagwright.train(records(10_000, 0))


def test_knowing_the_field_makes_a_real_catalogue_more_accurate(monkeypatch):
    folder = real_data("text/tib-sid")
    corpus = tagwright.read(min((folder / "train").iterdir()))
    rows = np.random.default_rng(0).permutation(len(corpus))
    known, new = corpus.take(rows[:10_000]), corpus.take(rows[10_000:14_000])

    def accuracy():
        tagger = tagwright.train(known, vocabulary=folder / "vocabulary.tsv")
        return tagwright.evaluate(tagger, new).scores.at[5].ndcg

    with_fields = accuracy()
    monkeypatch.setattr("tagwright.taggers.pipeline.evidence.latent._FEWEST_DOCUMENTS", 10**9)
    assert with_fields > accuracy() + 0.002


def test_the_field_is_given_as_a_reason(catalogue):
    explained = catalogue.suggest_many(records(20, 1), top=1, explain=True)
    reasons = [reason.text for own in explained for reason in own[0].explanation.reasons]
    assert "the text is in the same field as its documents" in reasons


def test_a_catalogue_is_saved_learns_and_forgets(catalogue, tmp_path):
    new = records(50, 2)
    catalogue.save(tmp_path / "model")
    tagger = tagwright.load(tmp_path / "model")
    assert tagger.suggest_many(new, top=5) == catalogue.suggest_many(new, top=5)
    text = f"{new[0].text.rpartition(' ')[0]} sailing"
    tagger.learn([Document(f"{text} {n}", tags=["boats"]) for n in ("mast", "keel", "oar")])
    tagger.forget(tags=[tagger.tags[0]])
    before = tagger.suggest_many([text, *new], top=5)
    assert before[0][0].tag == "boats"
    tagger.save(tmp_path / "model")
    after = tagwright.load(tmp_path / "model").suggest_many([text, *new], top=5)
    assert list(map(tags_of, after)) == list(map(tags_of, before))


@pytest.mark.parametrize("words", ["", "same", "one two three"])
def test_a_catalogue_with_hardly_any_common_word_trains(words, monkeypatch):
    monkeypatch.setattr("tagwright.taggers.pipeline.evidence.latent._FEWEST_DOCUMENTS", 10)
    tagger = tagwright.train((f"{words} {made_up(n // 2)}", [f"{n // 2}"]) for n in range(100))
    assert tags_of(tagger.suggest(made_up(7), top=1)) == ["7"]
