"""Collections that are not shaped like a question site."""

import json
import logging
import random
from itertools import product

import numpy as np
import pytest
from corpora import FILLER, TOPICS, posts, real_data, tags_of, write_jsonl
from msgspec.structs import replace

import tagwright
from tagwright import Concept, Document, InputError, Vocabulary

DAY = 86_400
STAGES = {"seed": "rough sketch", "sapling": "growing draft", "evergreen": "polished essay"}


def keeping(documents, *kept):
    return [replace(one, tags=[tag for tag in one.tags if tag in kept]) for one in documents]


def scores(tagger, text, **request):
    return {one.tag: one.score for one in tagger.suggest(text, top=99, **request)}


def staged(count, seed=0):
    """Each post also has one stage, which its words hint at only half of the time."""
    draw, documents = random.Random(seed), []
    for post in posts(count, seed):
        stage = draw.choice(list(STAGES))
        hint = STAGES[stage] * (draw.random() < 0.5)
        documents.append(replace(post, text=f"{post.text} {hint}", tags=[*post.tags, stage]))
    return documents


@pytest.mark.parametrize("kept", [("bread",), ("bread", "chess")])
def test_untagged_documents_on_other_subjects_teach_when_no_tag_is_right(kept, caplog):
    with caplog.at_level(logging.INFO, "tagwright"):
        tagger = tagwright.train(keeping(posts(400), *kept))
    assert "teach when no tag is right" in caplog.text
    test = keeping(posts(200, seed=1), *kept)
    found = tagger.suggest_many(test)
    assert (
        np.mean([set(tags_of(a)) == set(b.tags) for a, b in zip(found, test, strict=True)]) > 0.95
    )
    result = tagwright.evaluate(tagger, test)
    assert (result.scores.documents, result.untagged) == (200, 0)
    assert result.scores.calibration_error < 0.05


def test_the_conclusion_on_untagged_documents_is_told_and_can_be_overruled(run, tmp_path):
    half = posts(200) + keeping(posts(200, seed=2))
    data, model = write_jsonl(tmp_path / "half.jsonl", half), tmp_path / "model"
    assert (
        "Left out 200 untagged documents, which resemble" in run("train", data, "-o", model).stderr
    )
    assert scores(tagwright.load(model), "knead dough loaf")["bread"] > 0.9
    run("train", data, "-o", model, "--untagged", "negative")
    assert 0.2 < scores(tagwright.load(model), "knead dough loaf crust")["bread"] < 0.8
    skipped = tagwright.train(keeping(posts(200), "bread", "chess"), untagged="skip")
    assert skipped.record.documents < 120


@pytest.fixture(scope="module")
def gardener():
    return tagwright.train(staged(400))


def test_a_group_is_found_and_gives_at_most_one_tag(gardener):
    test = staged(100, seed=1)
    for request in {}, {"precision": 0.3}, {"min_score": 0.05}:
        found = gardener.suggest_many(test, **request)
        assert max(len(STAGES.keys() & tags_of(own)) for own in found) == 1
    assert max(len(TOPICS.keys() & tags_of(own)) for own in found) > 1
    for own in gardener.suggest_many(test, top=9):
        assert sum(one.score for one in own if one.tag in STAGES) <= 1 + 1e-6


def test_apply_adds_nothing_to_a_group_that_a_person_has_answered(gardener, run, tmp_path):
    gardener.save(model := tmp_path / "model")
    (notes := tmp_path / "notes").mkdir()
    text = "knead the dough of a loaf, a polished essay\n"
    (notes / "answered.md").write_text(f"---\ntags: [seed]\n---\n{text}")
    (notes / "open.md").write_text(text)
    for _ in range(2):
        run("apply", notes, "--tagger", model, "--write")
        assert "tags: [seed, bread]" in (notes / "answered.md").read_text()
        assert "evergreen" in (notes / "open.md").read_text()


def test_groups_can_be_declared_or_turned_off():
    def both(tagger):
        return {"bread", "chess"} <= set(
            tags_of(tagger.suggest("yeast dough crust, pawn rook gambit"))
        )

    assert not both(tagwright.train(posts(200), one_of=["bread,ch*"]))
    single = [one for one in posts(300) if len(one.tags) == 1]
    assert tagwright.train(single).record.groups.leeway
    assert not tagwright.train(single, one_of=["none"]).record.groups.leeway
    for groups, message in (["bread"], "two tags"), (["bread,brad"], "brad"), ("a,b", "list"):
        with pytest.raises(InputError, match=message):
            tagwright.train(posts(30), one_of=groups)


def test_tags_with_one_prefix_are_a_group_though_few_documents_have_any():
    corpus = [
        replace(one, tags=[*one.tags, *[f"priority/{n % 5}"] * (n % 5 < 3)])
        for n, one in enumerate(posts(300))
    ]
    tagger = tagwright.train(corpus)
    grouped = np.array(tagger.tags)[tagger.record.groups.numbers >= 0]
    assert sorted(grouped) == ["priority/0", "priority/1", "priority/2"]


def test_a_found_group_ends_once_people_contradict_it():
    tagger = tagwright.train([one for one in posts(150) if len(one.tags) == 1])
    text = "yeast dough crust knead, pawn rook gambit bishop"
    assert len(tagger.suggest(text)) == 1
    tagger.learn(posts(300, seed=3))
    assert set(tags_of(tagger.suggest(text))) == {"bread", "chess"}


@pytest.mark.parametrize("lost", [0, 0.7])
def test_copies_do_not_flatter_the_validation(lost):
    draw = random.Random(0)
    words = ["".join(letters) for letters in product("bcdfghklm", repeat=4)]
    noise = [
        Document(" ".join(draw.sample(words, 80)), tags=[f"t{draw.randrange(4)}"])
        for _ in range(200)
    ]
    edited = [replace(one, text=" ".join(one.text.split()[8:])) for one in noise]
    thinned = [
        replace(one, text=" ".join(word for word in one.text.split() if draw.random() >= lost))
        for one in noise
    ]
    tagger = tagwright.train(noise + edited + thinned)
    assert tagger.validation.at[1].precision < 0.4  # the tags are random
    assert tagger.suggest_many(noise, precision=0.8) == [[]] * 200


def test_shared_boilerplate_is_no_reason_for_the_commonest_tag():
    def letter(words):
        return f"Dear customer, we write about your {words}. Please call us with any question."

    corpus = [Document(letter(p.text), tags=p.tags) for p in posts(90)]
    corpus += [Document(letter(p.text), tags=["bread"]) for p in posts(400) if p.tags == ["bread"]]
    tagger = tagwright.train(corpus)
    assert tagger.suggest(letter("sauna locker trainer")) == []
    assert tags_of(tagger.suggest(letter("pawn rook gambit"))) == ["chess"]


def test_letters_that_follow_a_template_are_no_copies_so_a_precision_can_be_promised():
    def letters(count, seed):
        draw, opening = random.Random(seed), "Dear customer, please find our letter about your"
        tags = draw.choices(["bread", "chess", "garden"], k=count)
        words = (" ".join(draw.sample(TOPICS[tag].split(), 4)) for tag in tags)
        return [
            Document(f"{opening} {a}. Regards", tags=[b]) for a, b in zip(words, tags, strict=True)
        ]

    tagger, new = tagwright.train(letters(200, 0)), letters(20, 1)
    assert list(map(tags_of, tagger.suggest_many(new, precision=0.9))) == [one.tags for one in new]


def test_a_tag_that_people_stopped_using_fades_without_a_date():
    corpus = [
        replace(
            one, date=day * DAY, tags=[*one.tags, *["loaves"] * (day < 300 and "bread" in one.tags)]
        )
        for day, one in enumerate(posts(600))
    ]
    tagger = tagwright.train(corpus)
    assert tags_of(tagger.suggest("knead the dough with yeast")) == ["bread"]


def test_only_and_excluded_tags_limit_a_list_and_change_no_score():
    topics = {f"area/{n}": f"word{'x' * (n % 9)}y{'z' * (n // 9)} " * 4 for n in range(40)} | TOPICS
    tagger = tagwright.train(posts(900, topics=topics))
    text = "knead dough and pawn rook"
    everything = tagger.suggest(text, top=46)
    for top in 1, 5, 24, 30:
        assert tagger.suggest(text, top=top) == everything[:top]
    areas = [one for one in everything if one.tag.startswith("area/")]
    assert tagger.suggest(text, top=35, only_tags=["Area/*"]) == areas[:35]
    assert set(tags_of(tagger.suggest(text, top=46, exclude=["area"]))) == set(TOPICS)
    tagger.forget(tags=["area"])
    assert set(tagger.tags) == set(TOPICS)


def noisy(count, seed):
    """A post's words are those of its tag with a chance that depends on the post."""
    draw, documents = random.Random(seed), []
    for _ in range(count):
        tags, clarity = draw.sample(sorted(TOPICS), draw.choice([1, 2])), draw.random()
        sources = [
            draw.choice(tags if draw.random() < clarity else sorted(TOPICS)) for _ in range(7)
        ]
        words = [draw.choice(TOPICS[tag].split()[1:]) for tag in sources] + draw.sample(FILLER, 5)
        documents.append(Document(" ".join(words), tags=tags))
    return documents


@pytest.mark.parametrize("size", [60, 300, 2000])
@pytest.mark.parametrize("given", [0, 1])
def test_a_precision_holds_and_a_small_corpus_gives_fewer_tags(size, given):
    tagger, test = tagwright.train(noisy(size, size)), noisy(1500, 1)
    asked = [replace(one, tags=one.tags[:given]) for one in test]
    for wanted in 0.7, 0.8, 0.9:
        found = tagger.suggest_many(asked, precision=wanted, build_on_tags=True)
        hits = [one.tag in own.tags for row, own in zip(found, test, strict=True) for one in row]
        assert len(hits) < 30 or np.mean(hits) > wanted - 0.03
        assert len(hits) > 100 or size < 2000 or given


def test_a_document_with_only_unknown_tags_gets_only_surer_ones():
    tagger, test = tagwright.train(noisy(2000, 0), ignore_tags=["draft"]), noisy(300, 1)

    def suggested(*own):
        asked = [replace(one, tags=list(own)) for one in test]
        found = tagger.suggest_many(asked, precision=0.7, build_on_tags=True)
        return [one.score for row in found for one in row]

    least = tagger.threshold(0.7, given=True)
    assert min(suggested()) < least
    assert suggested("new") == [score for score in suggested() if score >= least]
    assert suggested("draft") == suggested()


def test_the_commands_say_what_a_precision_gives(run, tmp_path):
    data, model = write_jsonl(tmp_path / "posts.jsonl", noisy(900, 0)), tmp_path / "model"
    assert "at 80%, " in run("train", data, "-o", model).stdout
    test = write_jsonl(tmp_path / "test.jsonl", noisy(400, 1))
    table = json.loads(run("evaluate", model, test, "--format", "json").stdout)["at_precision"]
    assert [row["asked"] for row in table] == [0.8, 0.9, 0.95]
    assert table[0]["coverage"] > table[1]["coverage"] > 0
    lines = run("suggest", model, "--input", test, "--precision", 0.8, "--format", "jsonl").stdout
    tagged = [bool(json.loads(line)["tags"]) for line in lines.splitlines()]
    assert np.mean(tagged) == pytest.approx(table[0]["coverage"])


def test_a_compound_or_a_broken_word_gives_its_tag():
    subjects = {"Versicherung": "die", "Rechnung": "die", "Vertrag": "den", "Mahnung": "die"}
    corpus = [
        Document(f"Guten Tag,\n{start} {article} {tag} {end}", tags=[tag])
        for tag, article in subjects.items()
        for start, end in [("wir senden", "mit der Post"), ("bitte lesen Sie", "für das Jahr")] * 2
    ]
    tagger = tagwright.train(corpus)
    for word in "Versiche-\nrung", "Versiche\u00ad\r\nrung", "Hausratversicherungen":
        text = f"Guten Tag,\nanbei die {word} und ein Gruß"
        (best,) = tagger.suggest(text, explain=True)
        assert best.tag == "Versicherung"
        assert all(text[one.start : one.end] == one.text for one in best.explanation.words)


def test_an_acronym_matches_only_in_its_own_case():
    frames = "a report about {}", "what {} means today", "questions on {} from readers"
    tagger = tagwright.train(
        [
            Document(frame.format(tag), tags=[tag])
            for tag in ("AIDS", "US", "EU")
            for frame in frames
        ]
    )
    assert tagger.suggest("a report about first aid") == tagger.suggest("readers, tell us") == []
    assert tags_of(tagger.suggest("the US's report")) == ["US"]


def test_what_a_reporter_ticked_counts():
    def report(area, post):
        boxes = "".join(
            f"- [{'x' if one == area else ' '}] {one}\n" for one in ("Audio", "Video", "Disk")
        )
        return Document(f"{boxes}\n{post.text}", post.title, [area.lower()])

    areas = ["Audio", "Video", "Disk"] * 30
    tagger = tagwright.train(list(map(report, areas, posts(90))))
    test = list(map(report, areas, posts(30, seed=1)))
    assert tagwright.evaluate(tagger, test).scores.at[1].precision == 1


def test_a_question_mark_is_evidence_of_the_kind():
    draw = random.Random(0)
    corpus = [
        Document(" ".join(draw.sample(FILLER, 8)) + mark, tags=[kind])
        for kind, mark in [("question", "?"), ("bug", ".")] * 200
    ]
    best = tagwright.train(corpus).suggest("why is my old way very small?", explain=True)[0]
    assert (best.tag, best.score > 0.8) == ("question", True)
    assert "asks a question" in best.explanation.reasons[0].text


def test_a_long_text_gets_the_subject_that_it_dwells_on_wherever_that_is():
    names = ["irrigation", "fisheries", "forestry", "poultry"]
    vocabulary = Vocabulary([Concept(name) for name in names])
    tagger = tagwright.train(posts(100), vocabulary=vocabulary)
    padding = " ".join(FILLER) + ". "
    text = padding * 200 + "poultry " + (padding * 3 + "irrigation ") * 40
    found = scores(tagger, text)
    assert found["irrigation"] > 2 * max(found["poultry"], found["forestry"])


def test_an_explanation_shows_no_stop_word():
    folder = real_data("text/robotics")
    tagger = tagwright.train(tagwright.read(folder / "train.jsonl.gz"))
    found = tagger.suggest_many(tagwright.read(folder / "test.jsonl.gz"), explain=True)
    words = {word.text.lower() for row in found for one in row for word in one.explanation.words}
    assert "servo" in words
    assert not words & {"the", "a", "of", "how", "my", "i", "with", "is", "can", "which"}


def test_a_model_of_titles_scores_explains_and_learns_whole_texts(tmp_path):
    def titled(documents):
        return [Document(title=f"{one.title} {one.text}", tags=one.tags) for one in documents]

    tagwright.train(titled(posts(300))).save(tmp_path / "model")
    tagger, whole = tagwright.load(tmp_path / "model"), posts(50, seed=1)
    mixed = [*whole[:5], *titled(whole[:5])]
    together = tagger.suggest_many(mixed, explain=True)
    for one, found in zip(mixed, together, strict=True):
        assert set(tags_of(found)) == set(one.tags)
        assert found[0].score == pytest.approx(tagger.suggest(one)[0].score)
        assert all(reason.effect < found[0].score for reason in found[0].explanation.reasons)
    tagger.learn(whole[5:])
    assert [set(tags_of(tagger.suggest(one))) for one in mixed] == [set(one.tags) for one in mixed]


def test_a_model_of_real_titles_is_calibrated_on_whole_texts():
    corpus = tagwright.read(real_data("text/crypto/train.jsonl.gz"))
    tagger = tagwright.train(replace(one, text="") for one in corpus.take(slice(8000)))
    assert (
        tagwright.evaluate(tagger, corpus.take(slice(8000, None))).scores.calibration_error < 0.04
    )
