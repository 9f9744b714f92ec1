"""Feedback is learned exactly once, whatever happens to the process and its files."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import requests
from corpora import posts, tags_of, write_jsonl
from faults import needs_posix
from services import BREAD, ORIGAMI, client_of, running, tags_in, wait_until

import tagwright
from tagwright import Document, InputError
from tagwright.feedback import forgetting
from tagwright.feedback.live import LiveModel
from tagwright.feedback.store import Feedback, Store, StoreError
from tagwright.files import locked

FEEDBACK = "api/models/posts/feedback"
TRAINED = 400


@pytest.fixture
def path(model_path, tmp_path):
    shutil.copy(model_path, tmp_path)
    return tmp_path / model_path.name


def corrections(count, first=0):
    return [
        Feedback(Document(f"{ORIGAMI['text']} {number}", tags=["origami"]))
        for number in range(first, first + count)
    ]


def learned(model):
    return model.tagger.record.documents - TRAINED


def look_again(model):
    model.refresh()
    model.refresh()


@needs_posix
def test_acknowledged_feedback_survives_a_kill_once(path):
    def send(number):
        document = ORIGAMI | {"title": f"number {number}"}
        with suppress(requests.RequestException):
            answer = requests.post(address + FEEDBACK, json={"documents": [document]})
            acknowledged.extend(answer.json()["ids"])

    earlier, acknowledged = LiveModel(path, learns=True), []
    earlier.learn(corrections(2))
    earlier.save()
    with running(path, "--learn") as (process, address), ThreadPoolExecutor(4) as pool:
        pool.map(send, range(200))
        wait_until(lambda: len(acknowledged) >= 10)
        process.kill()
    stored = [item.id for batch in Store(path).after() for item in batch]
    assert set(acknowledged) <= set(stored)
    with running(path, "--learn") as (process, address):
        pass
    assert process.returncode == 0
    record = tagwright.load(path).record
    assert (record.documents, record.last_feedback) == (TRAINED + len(stored), stored[-1])
    assert learned(LiveModel(path, learns=True)) == len(stored)


def test_replacing_the_file_fails_no_request(path):
    def best():
        return tags_in(session.post(f"{address}api/models/posts/suggest", json={"text": BREAD}))[0]

    def health():
        return session.get(f"{address}api/health").json()["status"]

    other = tagwright.train(posts(40, topics={"baking": BREAD, "chess": "pawn rook king gambit"}))
    with running(path) as (process, address), requests.Session() as session:
        path.write_bytes(path.read_bytes()[:5000])
        wait_until(lambda: (best(), health()) == ("bread", "degraded"))
        other.save(path)
        wait_until(lambda: (best(), health()) == ("baking", "ok"))
        process.terminate()
        log = process.stderr.read()
    assert "damaged" in log
    assert "dough" not in log


def test_feedback_is_learned_and_exported(path, tmp_path, run):
    client, output = client_of(path, learn=True), tmp_path / "feedback.jsonl"

    def scores(text):
        answer = client.post("/api/models/posts/suggest", json={"text": text, "top": 7}).json()
        return {one["tag"]: one["score"] for one in answer["tags"]}

    assert "--learn" in run("feedback", tmp_path / "other", "-o", output, status=2).output
    before, wrong = scores(BREAD), {"text": BREAD, "rejected": ["bread"]}
    both = ORIGAMI | {"rejected": ["Origami"]}
    for bad in {"text": BREAD}, {"tags": ["a"]}, wrong | {"tags": ["Bread"]}, both:
        assert client.post(FEEDBACK, json={"documents": [ORIGAMI, bad]}).status_code == 422
    signed = ORIGAMI | {"title": "Cranes\0 鶴", "user": "ann"}
    ids = client.post(FEEDBACK, json={"documents": [signed, wrong]}).json()["ids"]
    assert next(iter(scores(ORIGAMI["text"]))) == "origami"
    assert scores(BREAD)["bread"] < before["bread"]
    run("feedback", path, "-o", output)
    (document,) = tagwright.read(output)
    assert document == Document(
        **signed | {"tags": ("origami",)}, id=str(ids[0]), date=document.date
    )
    run("feedback", path, "-o", output, "--rejected")
    assert [(one.text, one.tags) for one in tagwright.read(output)] == [(BREAD, ("bread",))]


def test_a_retrained_model_learns_what_it_was_not_trained_on(path):
    model, items = LiveModel(path, learns=True), corrections(5)
    correction = Feedback(Document(posts(1)[0].text, posts(1)[0].title, ["corrected"]))
    model.learn([*items, correction])
    tagwright.train([*posts(TRAINED), *(item.document for item in items[:3])]).save(path)
    model.save()
    assert tagwright.load(path).record.documents == TRAINED + 3
    look_again(model)
    assert learned(model) == 6
    assert model.tagger.knows("corrected")


def test_a_deleted_store_is_started_again(path):
    model = LiveModel(path, learns=True)
    model.learn(corrections(3))
    model.save()
    model.store.path.unlink()
    model.learn(corrections(2, first=3))
    assert learned(model) == learned(LiveModel(path, learns=True)) == 5


def test_the_learn_command_and_the_service_lose_nothing_of_each_other(path, tmp_path, run):
    model = LiveModel(path, learns=True)
    model.learn(corrections(1))
    with ThreadPoolExecutor() as pool, locked(path):
        saving = pool.submit(model.save)
        with pytest.raises(TimeoutError):
            saving.result(0.2)
    model.learn(corrections(1, first=1))
    run("learn", path, write_jsonl(tmp_path / "more.jsonl", posts(10, seed=1)))
    model.save()
    look_again(model)
    model.save()
    assert tagwright.load(path).record.documents == TRAINED + 12


def test_two_services_share_a_model(path):
    first, second = LiveModel(path, learns=True), LiveModel(path, learns=True)
    for number, model in enumerate([first, second, first]):
        model.learn(corrections(1, first=number))
        model.save()
    look_again(second)
    assert learned(first) == learned(second) == learned(LiveModel(path, learns=True)) == 3


def test_a_damaged_file_is_not_overwritten_and_feedback_goes_on(path):
    model, whole = LiveModel(path, learns=True), path.read_bytes()
    path.write_bytes(b"oops")
    look_again(model)
    model.learn(corrections(1))
    model.save()
    assert path.read_bytes() == b"oops"
    assert tags_of(model.tagger.suggest(ORIGAMI["text"], top=1)) == ["origami"]
    path.write_bytes(whole)
    look_again(model)
    assert (learned(model), model.problems) == (1, {})


def signed_corrections(user, count=1):
    return [
        Feedback(Document(f"{user}'s secret " * 40 * number, tags=[f"{user}-tag"], user=user))
        for number in range(1, count + 1)
    ]


def forget(path, *users):
    tagger = tagwright.load(path)
    erased = forgetting.forget(tagger, path, users=users)
    tagger.save(path)
    return erased


def test_a_forgotten_user_leaves_no_trace_and_the_others_count_once(path, tmp_path):
    model = LiveModel(path, learns=True)
    model.learn(signed_corrections("benedict", 3))
    model.learn(signed_corrections("annabel", 12))  # the last item that the file holds is hers
    model.save()
    with closing(sqlite3.connect(model.store.path)) as database:  # leave stale copies of her rows
        database.executescript("""
            PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT * FROM feedback; DROP TABLE old;
        """)
    assert forget(path, "annabel", "annabel") == 12
    assert b"annabel" not in model.store.path.read_bytes()
    assert learned(LiveModel(path, learns=True)) == 15
    assert model.store.export(tmp_path / "left.jsonl") == 3
    with pytest.raises(InputError, match="no history"):
        forget(path, "annabel")
    tagwright.train(posts(TRAINED)).save(path)
    anew = LiveModel(path, learns=True)
    assert (learned(anew), anew.tagger.knows("annabel-tag")) == (3, False)


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_forgotten_tag_does_not_come_back_from_the_store(path, run, tmp_path, is_saved):
    model = LiveModel(path, learns=True)
    for tags in ["origami"], ["Origami", "bread"]:  # the second replaces the first
        model.learn([Feedback(Document("fold paper", tags=tags))])
    model.learn([Feedback(Document("a crane", tags=["origami/birds"]))])
    model.learn([Feedback(Document("a pawn", tags=["chess"]), ["ORIGAMI"])])
    if is_saved:
        model.save()
    run("learn", path, "--forget-tag", "origami", "--forget-user", "nobody", status=2)
    assert "origami" in model.store.tags()
    assert "store: 3." in run("learn", path, "--forget-tag", "origami").stdout
    assert b"origami" not in model.store.path.read_bytes().lower()
    assert not model.store.base_path.exists()
    look_again(model)
    assert not model.problems
    assert not model.tagger.knows("origami")
    model.store.export(tmp_path / "left.jsonl")
    assert tagwright.read(tmp_path / "left.jsonl").tags == [("bread",), ("chess",)]
    assert "no tag" in run("learn", path, "--forget-tag", "origami", status=2).stderr


def test_a_running_service_drops_a_user_whom_it_had_not_saved(path):
    model = LiveModel(path, learns=True)
    model.learn(signed_corrections("annabel"))
    assert forget(path, "annabel") == 1
    model.save()
    look_again(model)
    model.save()
    assert not model.problems
    assert not model.tagger.knows("annabel-tag")
    assert not tagwright.load(path).knows("annabel-tag")


def test_the_learn_command_erases_a_user_s_feedback(path, run):
    Store(path).add(signed_corrections("annabel", 2))
    assert "store: 2." in run("learn", path, "--forget-user", "annabel").stdout
    assert b"annabel" not in Store(path).path.read_bytes()


def test_nothing_is_erased_if_one_user_is_unknown(path):
    with pytest.raises(InputError, match="'anabel'"):
        forget(path, "anabel")
    assert not Store(path).path.exists()
    Store(path).add(signed_corrections("benedict"))
    with pytest.raises(InputError, match="'anabel'"):
        forget(path, "benedict", "anabel")
    assert Store(path).has_user("benedict")


@pytest.mark.parametrize(
    ("change", "hint"), [("user_version = 3", "Upgrade"), ("application_id = 1", "not a feedback")]
)
def test_a_newer_or_foreign_store_acknowledges_nothing(path, change, hint):
    client = client_of(path, learn=True)
    with closing(sqlite3.connect(Store(path).path)) as database:
        database.execute(f"PRAGMA {change}")
    assert client.post(FEEDBACK, json={"documents": [ORIGAMI]}).status_code == 503
    with pytest.raises(StoreError, match=hint):
        LiveModel(path, learns=True)
