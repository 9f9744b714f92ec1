"""Unsaved changes outlast the service, however it ends."""

import random
import signal
import sys

import httpx2
import pytest
from corpora import write_jsonl
from reviewing import set_status
from services import running, wait_until, write_notes

import tagwright
from tagwright import Document
from tagwright.formats.vocabularies.decisions import Merge, read_rows, write_rows
from tagwright.workbench import Decision, Workbench

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="signals, and XDG_STATE_HOME")

TAGS = [["bike"], ["bike", "tea"], ["bikes"], ["tea"], []]
TEXTS = ["a chain", "a flask", "two wheels", "green leaves", "a saddle"]
DOCUMENTS = [Document(t, "Title", own, id=t[-4:]) for t, own in zip(TEXTS, TAGS, strict=True)]
MERGE = Decision("merges", "bikes", "bike", True, was="waiting")


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def notes(tmp_path):
    return write_notes(tmp_path / "notes", DOCUMENTS)


def opened(data, **options):
    return Workbench(data, keep_unsaved=True, **options)


def standings(bench):
    return {
        view.id: {tag.tag: tag.standing for tag in view.tags if tag.standing != "absent"}
        for view in bench.documents().documents
    }


def row_of(bench, id_):
    return next(view.row for view in bench.documents().documents if view.id == id_)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_change_in_the_page_outlasts_the_service(tmp_path, state, stop):
    items = [Document(tags=own, id=f"item{n}") for n, own in enumerate(TAGS)]
    data = write_jsonl(tmp_path / "items.jsonl", items)
    with running("--data", data, state=state) as (process, address):
        change = {"row": 0, "tag": "rye"}
        httpx2.post(f"{address}api/collection/set-tag", json=change, trust_env=False)
        if stop in ("SIGHUP", "SIGKILL"):
            wait_until(lambda: list(state.rglob("*.json")))
        process.send_signal(getattr(signal, stop))
        assert ("kept for next time: 1." in process.stderr.read()) == (stop in "SIGINT SIGTERM")
    assert {path.name for path in tmp_path.iterdir()} == {"items.jsonl", "state"}
    with opened(data) as bench:
        assert bench.save().documents == 1
    assert tagwright.read(tmp_path / "items.tagged.jsonl")[0].tags == ("bike", "rye")
    assert not [path for path in state.rglob("*") if path.is_file()]


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_change_comes_back(notes, seed):
    draw = random.Random(seed)
    with opened(notes) as bench:
        bench.wait()
        for step in range(30):
            if step == 10:
                bench.save()
            if step == 20:
                bench.decide(MERGE)
            standing = draw.choice(["own", "unconfirmed", "rejected", "absent"])
            bench.set_tag(draw.randrange(5), draw.choice(["bike", "tea", "new"]), standing)
        before = standings(bench), bench.status().unsaved, bench.preview().decisions
    for _ in range(2):
        with opened(notes) as bench:  # before the proposals are made again, and after
            assert standings(bench) == before[0]
            bench.wait()
            assert (standings(bench), bench.status().unsaved, bench.preview().decisions) == before


@pytest.mark.parametrize("seed", range(4))
def test_discarding_goes_back_to_the_last_save_for_good(notes, tmp_path, seed):
    draw = random.Random(seed)
    data = notes if seed % 2 else write_jsonl(tmp_path / "posts.jsonl", DOCUMENTS)

    def change(bench):
        for _ in range(15):
            standing = draw.choice(["own", "unconfirmed", "rejected", "absent"])
            bench.set_tag(draw.randrange(5), draw.choice(["bike", "tea", "new"]), standing)

    with opened(data) as bench:
        bench.wait()
        change(bench)
        bench.save()
        saved = standings(bench)
        bench.decide(MERGE)
        change(bench)
        bench.discard()
        assert (standings(bench), bench.status().unsaved) == (saved, 0)
        assert not bench.preview().decisions
    with opened(data) as bench:
        assert bench.status().unsaved == 0


def test_discarding_spares_the_changes_that_could_not_be_shown(notes):
    with opened(notes) as bench:
        bench.set_tag(row_of(bench, "ddle.md"), "kept")
        bench.set_tag(row_of(bench, "hain.md"), "dropped")
    away = (notes / "ddle.md").rename(notes.parent / "away.md")
    with opened(notes) as bench:
        bench.discard()
    away.rename(notes / "ddle.md")
    with opened(notes) as bench:
        assert (standings(bench)["ddle.md"], bench.status().unsaved) == ({"kept": "own"}, 1)


def test_changes_follow_notes_that_were_moved_edited_or_away(notes, caplog):
    with opened(notes) as bench:
        for id_ in "hain.md", "lask.md", "ddle.md":
            bench.set_tag(row_of(bench, id_), id_[0])
    (notes / "hain.md").rename(notes / "moved.md")
    (notes / "lask.md").write_text("Written anew.")
    away = (notes / "ddle.md").rename(notes.parent / "away.md")
    with opened(notes) as bench:
        assert standings(bench)["moved.md"] == {"bike": "own", "h": "own"}
        assert standings(bench)["lask.md"] == {"l": "own"}
        assert bench.save().documents == 2
    assert "gone or edited: 1, such as ddle.md" in caplog.text
    away.rename(notes / "ddle.md")
    with opened(notes) as bench:
        assert (standings(bench)["ddle.md"], bench.status().unsaved) == ({"d": "own"}, 1)


@pytest.mark.parametrize("name", ["posts.jsonl", "posts.tagged.jsonl"])
def test_work_goes_on_with_a_table_or_with_its_copy(tmp_path, name):
    with opened(write_jsonl(tmp_path / "posts.jsonl", DOCUMENTS)) as bench:
        bench.set_tag(4, "saved")
        bench.set_tag(4, "regretted")
        bench.save()
        bench.set_tag(4, "regretted", "absent")
        bench.set_tag(4, "unsaved")
    with opened(tmp_path / name) as bench:
        assert standings(bench)["ddle"] == {"saved": "own", "unsaved": "own"}


def test_a_row_that_took_anothers_number_does_not_get_its_tag(tmp_path):
    table, lines = tmp_path / "posts.csv", [f"{text},bike\n" for text in TEXTS]
    table.write_text("".join(["text,tags\n", *lines]))
    with opened(table) as bench:
        bench.set_tag(0, "first")
        bench.set_tag(1, "second")
    table.write_text("".join(["text,tags\n", *lines[1:]]))
    with opened(table) as bench:
        assert [*map(list, standings(bench).values())] == [["bike", "second"]] + [["bike"]] * 3


def test_two_services_lose_nothing_of_each_others(notes, state):
    with opened(notes) as one:
        one.set_tag(0, "first")
        wait_until(lambda: list(state.rglob("*.json")))
        with opened(notes) as other:
            assert other.status().unsaved == 0
            other.set_tag(0, "second")
    with opened(notes) as bench:
        assert {"first", "second"} <= {tag.tag for tag in bench.open(0).tags}


def test_a_decision_made_in_the_file_meanwhile_stands(notes, tmp_path):
    write_rows(Merge, merges := tmp_path / "m.csv", [Merge("bikes", "bike", status="review")])
    with opened(notes, merges=merges) as bench:
        bench.decide(MERGE)
    set_status(Merge, merges, ("bikes", "bike"), "keep-apart")
    with opened(notes, merges=merges) as bench:
        assert "keep-apart" in bench.preview().remarks[0]
        bench.save()
    assert [row.status for row in read_rows(Merge, merges)] == ["keep-apart"]


def test_a_damaged_file_is_named_and_left(notes, state, caplog):
    with opened(notes) as bench:
        bench.set_tag(0, "first")
    (path,) = state.rglob("*.json")
    path.write_bytes(path.read_bytes()[:-5])
    with opened(notes) as bench:
        assert bench.status().unsaved == 0
    assert f"{path} are damaged" in caplog.text
    assert path.exists()
