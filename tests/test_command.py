"""The train, suggest, evaluate and demo commands."""

import csv
import gzip
import io
import json
import subprocess
import sys
import threading

import pytest
from corpora import posts, write_jsonl
from faults import file_limit

import tagwright
from tagwright import Document
from tagwright.cli import main

COMMAND = [sys.executable, "-m", "tagwright"]


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_train_suggest_and_evaluate(run, tmp_path):
    folder, model = tmp_path / "posts", tmp_path / "posts.tagwright"
    folder.mkdir()
    plain = write_jsonl(folder / "a.jsonl", posts(150))
    other = write_jsonl(tmp_path / "b.jsonl", posts(150, seed=1))
    (folder / "b.jsonl.gz").write_bytes(gzip.compress(other.read_bytes()))
    trained = run("train", folder, "-o", model, "--ignore-tag", "ch*", "--set", "prune=.03").stdout
    assert "for 5 tags" in trained
    assert "held-out documents: nDCG@5" in trained
    assert "dough (10-15)" in run("suggest", model, "Knead the dough", "--explain").stdout
    assert "The model was trained on" in run("evaluate", model, plain).stdout
    unseen = write_jsonl(tmp_path / "c.jsonl", posts(50, seed=2))
    assert "trained on" not in run("evaluate", model, unseen).stdout
    (report,) = lines(run("evaluate", model, unseen, "--format", "json"))
    assert report["scores"]["at"]["5"]["ndcg"] > 0.95


def test_jsonl_has_a_line_per_document_in_order(run, model_path):
    stdin = '{"id": 7, "text": "dough loaf", "tags": ["bread"]}\n\n{"id": "x", "text": ""}\n'
    arguments = "suggest", model_path, "--input", "-", "--format", "jsonl"
    first, second = lines(run(*arguments, stdin=stdin))
    assert first == {"id": "7", "tags": [{"tag": "bread", "score": pytest.approx(1, abs=0.2)}]}
    assert second == {"id": "x", "tags": []}
    assert lines(run(*arguments, "--build-on-tags", stdin=stdin))[0]["tags"] == []


def test_suggestions_arrive_before_the_input_ends(model_path):
    command = [*COMMAND, "suggest", model_path, "--input", "-", "--format", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        answered = threading.Event()

        def feed():
            process.stdin.write(b'{"text": "knead the dough well"}\n' * 400_000)
            process.stdin.flush()
            early.append(answered.wait(60))
            process.stdin.close()

        early = []
        threading.Thread(target=feed).start()
        assert b"bread" in process.stdout.readline()
        answered.set()
        assert sum(1 for _ in process.stdout) == 399_999
    assert early == [True]


def test_users_text_stays_text_in_every_format(run, tmp_path):
    corpus = [Document("sum\x1b[2J up", tags=["=SUM(A1)", "\x1b[31m\x9bred"], id="@x")] * 3
    data, model = write_jsonl(tmp_path / "posts.jsonl", corpus), tmp_path / "model"
    run("train", data, "-o", model)
    shown = {
        style: run("suggest", model, "--input", data, "--explain", "--format", style)
        for style in ("table", "jsonl", "csv")
    }
    for result in [*shown.values(), run("evaluate", model, data)]:
        assert not {"\x1b", "\x9b"} & set(result.output)
    assert {one["tag"] for one in lines(shown["jsonl"])[0]["tags"]} == set(corpus[0].tags)
    rows = list(csv.DictReader(io.StringIO(shown["csv"].stdout)))
    assert ("'@x", "'=SUM(A1)") in {(row["id"], row["tag"]) for row in rows}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"text": "a", "tags": ["b"]}\n{"text": oops}\n', "posts.jsonl, line 2"),
        (b'{"text": "a", "tags": []}\n', "has a tag"),
        (
            gzip.compress(b'{"text": "a", "tags": ["b"]}\n' * 50, mtime=0)[:-9],
            "posts.jsonl is damaged",
        ),
    ],
)
def test_bad_data_gets_one_message(run, tmp_path, content, message):
    (tmp_path / "posts.jsonl").write_bytes(content)
    result = run("train", tmp_path / "posts.jsonl", "-o", tmp_path / "model", status=2)
    assert message in result.stderr
    assert not (tmp_path / "model").exists()


def test_the_data_is_never_overwritten_by_the_model(run, tmp_path):
    data = write_jsonl(tmp_path / "posts.jsonl", posts(5))
    before = data.read_bytes()
    assert "also an input" in run("train", data, "-o", data, status=2).stderr
    assert "not a tagwright model" in run("suggest", data, "text", status=2).stderr
    assert data.read_bytes() == before


def test_an_unknown_given_tag_is_pointed_out(run, model_path):
    assert "braed" in run("suggest", model_path, "dough", "--given", "braed").stderr


def test_suggest_says_what_it_understood_of_its_input(run, model_path, tmp_path):
    (tmp_path / "new.csv").write_text("subject,body\nDense loaf,Why will my dough not rise?\n")
    notes = run("suggest", model_path, "--input", tmp_path / "new.csv").stderr
    assert "Read 1 document from" in notes
    assert "text: body" in notes


def test_the_demo_suggests_tags(run):
    shown = run("demo").stdout
    assert "model-written" in shown
    assert "  sourdough\n" in shown
    assert shown.endswith("zzqx vvkj\n  no tag fits\n")


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_has_an_example(run, name):
    assert f"tagwright {name}" in run(name, "--help").stdout.split("Example")[1]


def test_any_command_says_when_its_output_does_not_fit(tmp_path):
    command = [*COMMAND, "inspect", write_jsonl(tmp_path / "posts.jsonl", posts(5)), "--documents"]
    with (tmp_path / "output").open("w") as output:
        done = subprocess.run(
            command, preexec_fn=file_limit(50), stdout=output, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 2
    assert done.stderr.endswith("Error: standard output: File too large.\n")


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    assert "click" in done.stderr
    assert "numpy" not in done.stderr


def test_every_public_name_can_be_imported():
    assert [getattr(tagwright, name).__name__ for name in tagwright.__all__] == tagwright.__all__
