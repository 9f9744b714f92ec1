"""Learning more, and forgetting, without the corpus."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from corpora import TOPICS, posts, tags_of, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import tagwright
from tagwright import Document, InputError

KOMBUCHA = Document("My scoby sank in the sweet tea brew", tags=["fermenting"])
SAILING = {"sailing": "sailing mast keel rudder hull jib anchor"}


@pytest.fixture(scope="module", params=["fast", "deep"])
def saved(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("learner") / "model"
    corpus = [
        replace(one, user=f"u{day % 7}", date=day * 86_400) for day, one in enumerate(posts(200))
    ]
    tagwright.train(corpus, request.param).save(path)
    return path


@pytest.fixture
def learner(saved):
    return tagwright.load(saved)


def scores(learner, text, **request):
    return {one.tag: one.score for one in learner.suggest(text, top=99, **request)}


def test_a_new_tag_is_suggested_after_its_first_example(learner, tmp_path):
    learner.learn([KOMBUCHA])
    learner.save(tmp_path / "model")
    best = tagwright.load(tmp_path / "model").suggest("Is a scoby that sank dead?", explain=True)[0]
    assert best.tag == "fermenting"
    assert "scoby" in [word.text for word in best.explanation.words]


def test_a_flood_of_one_new_tag_leaves_the_old_ones(learner):
    before = tagwright.evaluate(learner, posts(60, seed=1)).scores
    flood = [one for one in posts(900, 2, TOPICS | SAILING) if one.tags == ["sailing"]]
    for start in range(0, len(flood), 10):
        learner.learn(flood[start : start + 10])
    after = tagwright.evaluate(learner, posts(60, seed=1)).scores
    assert after.chosen.micro_f1 > before.chosen.micro_f1 - 0.02
    assert tags_of(learner.suggest("how is my old keel with a new rudder and mast")) == ["sailing"]


def test_a_rejected_suggestion_is_not_repeated(learner):
    text = "the opening of my new gambit casino"
    assert tags_of(learner.suggest(text)) == ["chess"]
    before = scores(learner, f"{text} today")["chess"]
    learner.learn(rejected=[Document(text, tags=["chess"])])
    assert scores(learner, f"{text} today")["chess"] < before - 0.1
    assert "chess" not in tags_of(learner.suggest(text))
    assert tags_of(learner.suggest("pawn rook bishop endgame")) == ["chess"]
    learner.learn([Document(text, tags=["chess"])])
    assert scores(learner, text)["chess"] > 0.1


def test_a_removed_tag_is_gone_and_the_others_keep_their_meaning(learner, tmp_path):
    learner.forget(tags=[learner.tags[0].upper()])
    (removed,) = set(TOPICS) - set(learner.tags)
    learner.learn([KOMBUCHA])
    learner.save(tmp_path / "model")
    assert f'"{removed}"'.encode() not in (tmp_path / "model").read_bytes()
    for tag in set(TOPICS) - {removed}:
        assert tags_of(tagwright.load(tmp_path / "model").suggest(TOPICS[tag], top=1)) == [tag]


def test_a_user_is_learned_and_forgotten(learner):
    learner.learn([Document("pawn rook", tags=["chess"], user="new", date=300 * 86_400)] * 3)
    other, stranger = (scores(learner, "old lens", user=user) for user in ("u3", "stranger"))
    assert scores(learner, "old lens", user="new") != stranger
    learner.forget(users=["u1", "new"])
    assert scores(learner, "old lens", user="new") == stranger
    assert scores(learner, "old lens", user="u3") == other


def test_a_failed_removal_changes_nothing(learner):
    with pytest.raises(InputError, match="no history of the user 'nobody'"):
        learner.forget(tags=["chess"], users=["nobody"])
    with pytest.raises(InputError, match="no tag 'chss'"):
        learner.forget(tags=["chss"])
    assert learner.knows("chess")


def test_suggesting_goes_on_while_another_thread_learns(learner):
    def teach():
        for number in range(10):
            learner.learn([Document(f"novelty{'x' * number}", tags=[f"new{number}"])])
            learner.forget(tags=[f"new{number - 1}"] * bool(number))

    with ThreadPoolExecutor(1) as pool:
        teaching = pool.submit(teach)
        while not teaching.done():
            assert tags_of(learner.suggest("pawn rook bishop", top=1, given=["new3"])) == ["chess"]
        teaching.result()


def test_a_model_grown_from_a_few_documents_is_accurate_and_calibrated():
    learner = tagwright.train(posts(12))
    learner.learn(posts(1500, seed=3, topics=TOPICS | SAILING), feedback_id=7)
    result = tagwright.evaluate(learner, posts(200, seed=4, topics=TOPICS | SAILING)).scores
    assert result.chosen.micro_f1 > 0.95
    assert result.calibration_error < 0.05
    assert (learner.record.documents, learner.record.last_feedback) == (1512, 7)


def test_two_commands_at_once_lose_nothing(model_path, tmp_path):
    model = tmp_path / "model"
    model.write_bytes(model_path.read_bytes())
    files = [write_jsonl(tmp_path / f"{n}.jsonl", [replace(KOMBUCHA, tags=[n])]) for n in "abc"]
    command = [sys.executable, "-m", "tagwright", "learn", model]
    running = [subprocess.Popen([*command, file]) for file in files]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert set(tagwright.load(model).tags) == {*TOPICS, *"abc"}


def test_the_command_rejects_and_forgets(run, model_path, tmp_path):
    model = tmp_path / "model"
    model.write_bytes(model_path.read_bytes())
    wrong = write_jsonl(tmp_path / "wrong.jsonl", [Document("a gambit", tags=["chess"])])
    shown = run("learn", model, "--rejected", wrong, "--forget-tag", "bread").stdout
    assert "1 rejections" in shown
    assert not tagwright.load(model).knows("bread")


def test_other_models_say_what_to_do_instead():
    learner = tagwright.train(posts(20), "itag", settings={"epochs": 1, "hidden": 8})
    with pytest.raises(InputError, match=r"cannot learn.*Train it again"):
        learner.learn([KOMBUCHA])


@given(seed=st.integers(0, 10_000), shareable=st.booleans())
def test_any_run_of_changes_leaves_a_working_model(tmp_path_factory, seed, shareable):
    draw = random.Random(seed)

    def documents(count):
        return [
            Document(
                " ".join(draw.choices(["dough", "pawn", "花园", "c++", "?", "", "new\n"], k=4)),
                tags=draw.sample(["a", "b c", "dough", "?", "Ü"], draw.randrange(3)),
                user=draw.choice([None, "u", "v"]),
                date=draw.choice([None, draw.randrange(40) * 86_400]),
            )
            for _ in range(count)
        ]

    first = [Document("dough", tags=["a"]), *documents(draw.choice([0, 3, 60]))]
    model = tagwright.train(first, settings={"shareable": shareable})
    for _ in range(4):
        model.learn(documents(draw.choice([0, 1, 25])), documents(draw.randrange(3)))
        if len(model.tags) > 1 and draw.random() < 0.4:
            model.forget(tags=[draw.choice(model.tags)])
    path, asked = tmp_path_factory.getbasetemp() / "changed", documents(5)
    model.save(path)
    found = tagwright.load(path).suggest_many(asked, top=9, build_on_tags=True, explain=True)
    assert found == model.suggest_many(asked, top=9, build_on_tags=True, explain=True)
    assert all(0 <= one.score <= 1 for row in found for one in row)
