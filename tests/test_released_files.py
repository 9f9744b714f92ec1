"""What people typed and stored under a release still works.

Release 0.2.0 made released/folder-1/, and expected.json there says how it read each file. In both
tables a row was then changed by hand, and another deleted. Release 0.3.0 made released/folder-2/,
with the kinds of file that it added. Never make these files again.
"""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import manual
import pytest

import tagwright
from tagwright.formats.vocabularies.decisions import Edge, Merge, read_rows
from tagwright.workbench import Workbench

FOLDER = Path(__file__).parent / "released/folder-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "copy"))


def test_the_readmes_commands_and_program(run):
    manual.write_table("posts.csv")
    question = "Why is my sourdough so dense?"
    run("train", "posts.csv", "-o", "posts.tagwright")
    lines = run("suggest", "posts.tagwright", question).stdout.splitlines()
    assert lines[0].split()[1] == "sourdough"
    assert "287" in run("demo").stdout
    best = tagwright.train(tagwright.read("posts.csv")).suggest(question)[0]
    assert lines[0] == f"{best.score:.2f}  {best.tag}"


def test_the_readmes_extras():
    project = tomllib.loads((FOLDER.parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    named = {"server", "encoder", "neural", "finetune", "topics", "cluster", "sklearn"}
    assert named <= project["project"]["optional-dependencies"].keys()


@pytest.mark.parametrize(
    ("command", "name", "kind"), [("clean", "merges.csv", Merge), ("hierarchy", "tree.tsv", Edge)]
)
def test_a_table_opens_whole_and_keeps_its_decisions(run, command, name, kind):
    def rows():
        return [[*row.pair, row.status, row.score, row.decided] for row in read_rows(kind, name)]

    assert rows() == EXPECTED[name]
    run(command, "tags.jsonl", "-o", name)
    decisions = [row for row in EXPECTED[name] if row[-1]]
    assert sorted(row for row in rows() if row[-1]) == sorted(decisions)


def test_both_tables_take_effect():
    vocabulary = tagwright.read_vocabulary("merges.csv", "tree.tsv")
    assert vocabulary.rewrites["cafe"] == ("café",)
    assert vocabulary.rewrites["bread,cheese"] == ("bread", "cheese")
    assert "game" not in vocabulary.rewrites
    edges = {(row[0], row[1]) for row in EXPECTED["tree.tsv"] if row[2] != "rejected"}
    assert set(vocabulary.edges) == edges


def test_two_runs_of_apply_are_known_and_undone(run):
    assert {one.id: list(one.tags) for one in tagwright.read("notes")} == EXPECTED["learned"]
    for notes in EXPECTED["undone"]:
        run("apply", "notes", "--undo")
        assert {name: Path("notes", name).read_bytes().decode() for name in notes} == notes


@pytest.mark.skipif(sys.platform == "win32", reason="XDG_STATE_HOME")
def test_new_tags_rejections_and_unsaved_changes_open_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDER.with_name("folder-2"), tmp_path / "second"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    assert [one.label for one in tagwright.read_vocabulary("posts.tags.csv").concepts] == [
        "rye flour"
    ]
    with Workbench("posts.jsonl", keep_unsaved=True) as bench:
        assert {tag.tag: tag.standing for tag in bench.open(6).tags}["bread"] == "rejected"
        bench.set_tag(0, "any")  # so that there is a file, which is named after the data's path
    shutil.copy("unsaved.json", next((tmp_path / "state").rglob("*.json")))
    with Workbench("posts.jsonl", keep_unsaved=True) as bench:
        bench.save()
    tags = {one.id: one.tags for one in tagwright.read("posts.tagged.jsonl")}
    assert [tags[name] for name in ("p1", "p3", "p6")] == [("bread",), (), ("tea",)]
