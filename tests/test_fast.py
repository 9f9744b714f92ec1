"""The default model, on the kinds of corpus that trouble other tools."""

import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from corpora import FILLER, TOPICS, posts, real_data, tags_of
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import tagwright
from tagwright import Document, InputError


def score_of(tagger, tag, text, **request):
    return {one.tag: one.score for one in tagger.suggest(text, top=99, **request)}[tag]


def test_the_set_holds_just_the_tags_that_fit(tagger):
    assert tags_of(tagger.suggest("How long do I knead dough for a loaf?")) == ["bread"]
    assert set(tags_of(tagger.suggest("yeast dough crust, pawn rook gambit"))) == {"bread", "chess"}


@pytest.mark.parametrize("text", ["Why is the new tax law so very hard?", "the a is my", "12 34"])
def test_unrelated_text_gets_no_tags(tagger, text):
    assert tagger.suggest(text) == []


def test_min_score_returns_every_tag_that_reaches_it(tagger):
    everything = tagger.suggest("dough loaf crust pawn", top=6)
    assert tagger.suggest("dough loaf crust pawn", min_score=everything[2].score) == everything[:3]


def test_programming_languages_are_told_apart():
    languages = ["C", "C++", "C#", "R", "Go", ".NET"]
    draw = random.Random(0)
    corpus = [
        Document(f"{' '.join(draw.sample(FILLER, 4))} in {name}, please", tags=[f"t{number}"])
        for _ in range(15)
        for number, name in enumerate(languages)
    ]
    tagger = tagwright.train(corpus)
    for number, name in enumerate(languages):
        assert tags_of(tagger.suggest(f"Sorting a list in {name}.", top=1)) == [f"t{number}"]


def test_text_without_spaces_is_tagged_as_well_as_text_with_them(tagger):
    words = [*" ".join(TOPICS.values()).split(), *FILLER]
    chinese = {word: chr(0x4E00 + n) + chr(0x5E00 + n % 7) for n, word in enumerate(words)}

    def translate(documents):
        whole = [f"{one.title} {one.text}".split() for one in documents]
        pairs = zip(whole, documents, strict=True)
        return [Document("".join(map(chinese.get, text)), tags=one.tags) for text, one in pairs]

    unspaced = tagwright.evaluate(tagwright.train(translate(posts(400))), translate(posts(99, 1)))
    assert (
        unspaced.scores.at[5].ndcg
        >= tagwright.evaluate(tagger, posts(99, 1)).scores.at[5].ndcg - 0.01
    )


def test_finnish_names_are_found_in_their_inflected_forms():
    corpus = [Document("kissa ja koira ovat kotona", tags=["eläimet"])] * 5
    corpus += [Document("sade ja tuuli sekä lumi", tags=["sää"])] * 5
    vocabulary = tagwright.Vocabulary([tagwright.Concept("p1", "kirjasto")])
    tagger = tagwright.train(corpus, vocabulary=vocabulary)
    best = tagger.suggest("Kirjastossa", explain=True)[0]
    assert (best.tag, best.explanation.words[0].text) == ("p1", "Kirjastossa")


def test_unicode_forms_of_a_text_score_alike():
    tagger = tagwright.train(posts(90, topics=TOPICS | {"coffee": "café crème moulu brûlé"}))
    composed = "Un CAFÉ crème brûlé"
    decomposed = unicodedata.normalize("NFD", composed)
    assert tagger.suggest(decomposed) == tagger.suggest(composed) != []


def test_spellings_of_a_tag_are_one_tag_in_its_commonest_spelling():
    spellings = ["python", "Python", " Python ", "Python", "ＰＹＴＨＯＮ"]
    assert tagwright.train([Document("pip", tags=[tag]) for tag in spellings]).tags == ["Python"]


@pytest.mark.parametrize("count", [3, 20])
def test_a_few_documents_make_a_working_model(count):
    corpus = posts(count)
    tagger = tagwright.train(corpus)
    tag = corpus[0].tags[0]
    assert tags_of(tagger.suggest(TOPICS[tag].removeprefix(tag)))[0] == tag


def test_a_tag_on_every_document_is_always_suggested():
    alone = tagwright.train([replace(one, tags=["post"]) for one in posts(40)])
    among_others = tagwright.train([replace(one, tags=["post", *one.tags]) for one in posts(300)])
    assert tags_of(alone.suggest(posts(1, seed=5)[0])) == ["post"]
    assert score_of(among_others, "post", posts(1, seed=5)[0]) > 0.9


def test_documents_with_no_words_do_not_stop_training():
    blank = [Document("", tags=["bread"]), Document("?! ...", tags=["chess"])] * 10
    assert tags_of(tagwright.train(posts(200) + blank).suggest("pawn rook bishop")) == ["chess"]


def test_untagged_documents_teach_nothing(tagger):
    mixed = tagwright.train(posts(400) + [replace(one, tags=[]) for one in posts(400, seed=2)])
    assert mixed.suggest_many(posts(9, seed=1), top=6) == tagger.suggest_many(posts(9, 1), top=6)


@pytest.mark.parametrize(
    ("corpus", "lacking"),
    [([], "has a tag"), (["no tags"], "has a tag"), ([Document("", tags=["a"])], "any text")],
)
def test_a_corpus_with_nothing_to_learn_says_what_is_lacking(corpus, lacking):
    with pytest.raises(InputError, match=lacking):
        tagwright.train(corpus)


def test_the_number_of_threads_changes_nothing(monkeypatch, tmp_path):
    for threads in "13":
        monkeypatch.setenv("TAGWRIGHT_THREADS", threads)
        tagwright.train(posts(1500)).save(tmp_path / threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_threads_can_share_a_tagger(tagger):
    documents = [
        replace(one, text=f"{one.text} novelties{n}") for n, one in enumerate(posts(200, 4))
    ]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.suggest, documents)) == list(map(tagger.suggest, documents))


def test_a_given_tag_raises_the_tags_that_go_with_it():
    draw = random.Random(0)
    pairs = [["vegan", "tofu"], ["grill", "steak"]]
    corpus = [
        Document("dinner " + " ".join(draw.sample(FILLER, 5)), tags=draw.choice(pairs))
        for _ in range(1500)
    ]
    tagger = tagwright.train(corpus)
    assert 0.2 < score_of(tagger, "tofu", "dinner with my help") < 0.8
    assert score_of(tagger, "tofu", "dinner with my help", given=["vegan"]) > 0.85
    assert score_of(tagger, "tofu", "dinner with my help", given=["grill"]) < 0.15
    best = tagger.suggest("dinner with my help", given=["vegan"], explain=True)[0]
    assert "vegan, which is already chosen" in best.explanation.reasons[0].text


def test_one_example_of_each_tag_is_enough():
    words = ["".join(letters) for letters in product("bcdfghklm", repeat=3)]
    tagger = tagwright.train(
        [Document(f"about {word}", tags=[f"t{n}"]) for n, word in enumerate(words)]
    )
    assert tags_of(tagger.suggest(f"about {words[77]}"))[0] == "t77"


def test_a_large_corpus_still_learns_what_only_its_held_out_documents_teach():
    latest = posts(10, topics={"K7": "comet nebula orbit quasar", "K8": "tenor cello oboe fugue"})
    corpus = [
        Document(post.text, post.title, post.tags, date=day)
        for day, post in enumerate(posts(3000) + latest)
    ]
    tagger = tagwright.train(corpus, settings={"held_out": 20})
    for text, tag in ("a comet in orbit", "K7"), ("knead the dough", "bread"):
        best = tagger.suggest(text, top=1, explain=True)[0]
        assert (best.tag, bool(best.explanation.words)) == (tag, True)


def test_many_tags_widen_the_candidates():
    corpus = [Document(f"common word{n % 300}x", tags=[f"t{n % 300}"]) for n in range(600)]
    tagger = tagwright.train(corpus)
    few, many = tagger.suggest("word7x", top=3), tagger.suggest("word7x", top=200)
    assert len(set(tags_of(many))) == 200
    assert many[0].tag == few[0].tag == "t7"
    assert many[0].score == pytest.approx(few[0].score, abs=1e-5)


def test_an_explanation_leads_with_the_words_of_that_tag(tagger):
    text = "My new tripod is very small, why is the dough old when I knead?"
    words = {
        one.tag: {word.text for word in one.explanation.words[:2]}
        for one in tagger.suggest(text, top=2, explain=True)
    }
    assert words["bread"] == {"dough", "knead"}
    assert "tripod" in words["camera"]


@given(st.text(st.characters() | st.sampled_from("'.+#\n \ud800")), st.text())
def test_any_text_is_scored_and_quoted_faithfully(tagger, before, after):
    document = Document(title=before, text=f"{after} dough {before}")
    for one in tagger.suggest(document, top=2, explain=True):
        assert 0 <= one.score <= 1
        for word in one.explanation.words:
            assert getattr(document, word.field)[word.start : word.end] == word.text != ""


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tagger: tagger.suggest_many("one text"), "Put it in a list"),
        (lambda tagger: tagger.suggest("x", top=0), "top must be"),
        (lambda tagger: tagger.suggest("x", min_score=80), "probability"),
        (lambda tagger: tagger.suggest("x", given="bread"), "not a string"),
        (lambda tagger: tagger.suggest("x", date="soon"), "not a date"),
        (lambda _: tagwright.train([Document("x", tags=[7])]), "must be text, and 7"),
        (lambda _: tagwright.train(posts(9), "slow"), "The models are: fast"),
        (lambda _: tagwright.train(posts(9), settings={"speed": 1}), "speed.*candidates"),
        (lambda _: tagwright.train(posts(9), settings={"language": "elvish"}), "finnish"),
    ],
)
def test_a_mistaken_call_says_what_is_wrong(tagger, call, message):
    with pytest.raises(InputError, match=message):
        call(tagger)


def test_accuracy_and_calibration_on_real_questions():
    folder = real_data("text/robotics")
    tagger = tagwright.train(tagwright.read(folder / "train.jsonl.gz"))
    scores = tagwright.evaluate(tagger, tagwright.read(folder / "test.jsonl.gz")).scores
    assert scores.at[5].ndcg > 0.705
    assert scores.calibration_error < 0.03
    elsewhere = tagwright.read(real_data("text/cooking/test.jsonl.gz"))
    assert sum(map(bool, tagger.suggest_many(elsewhere))) < len(elsewhere) / 5


def test_so_many_held_out_documents_that_the_reranker_starts_afresh(tmp_path):
    tagwright.train(posts(12_500), settings={"held_out": 12_500}).save(tmp_path / "model")
    tagger = tagwright.load(tmp_path / "model")
    scores = tagwright.evaluate(tagger, posts(200, seed=1)).scores
    assert scores.chosen.micro_f1 > 0.99
    assert scores.calibration_error < 0.02
