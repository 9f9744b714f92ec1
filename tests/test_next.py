"""Choosing the documents to tag by hand, and taking their list back."""

import csv
import io
import shutil
from pathlib import Path

import pytest
from corpora import TOPICS, posts, write_jsonl
from msgspec.structs import replace

import tagwright
from tagwright import Document, InputError


def bare(documents):
    return [replace(one, tags=()) for one in documents]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"), newline="")))


def save(path, rows, encoding="utf-8", delimiter=","):
    with open(path, "w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def folder(tmp_path, monkeypatch, model_path):
    monkeypatch.chdir(tmp_path)
    shutil.copy(model_path, "model")
    odd = [
        Document("=1+1 dough\r\nyeast\x1b[2J crème ", "-flour", id="007"),
        Document("knead the loaf " * 4000, id="long"),
    ]
    write_jsonl(tmp_path / "new.jsonl", [*odd, *bare(posts(4, 9))])


def test_tagged_learned_empty_and_repeated_documents_are_left_out(tagger):
    new = bare(posts(3, 7))
    documents = [*posts(3, 8), *bare(posts(5)), Document(" "), *new, *new]
    chosen = tagwright.next_documents(tagger, documents)
    assert sorted(one.position for one in chosen) == [9, 10, 11]
    assert all(one.guesses == tagger.suggest(documents[one.position]) for one in chosen)
    assert tagwright.next_documents(tagger, []) == []
    with pytest.raises(InputError, match="top"):
        tagwright.next_documents(tagger, documents, top=0)


def test_it_prefers_a_subject_that_the_model_does_not_know(tagger):
    words = {"a": "tax bank loan rent wage debt", "b": "goal team ball kick net fan"}
    documents = bare([*posts(180, 5), *posts(20, 6, words)])
    chosen = tagwright.next_documents(tagger, documents, top=4)
    assert sum(one.position >= 180 for one in chosen) >= 2


def test_rows_that_nobody_got_to_teach_nothing(folder, run):
    run("next", "model", "new.jsonl", "-o", "next.csv")
    assert not any(tagwright.read("next.csv").tags)
    assert "skipped: 6" in run("learn", "model", "next.csv").stderr
    assert tagwright.load("model").record.documents == 400


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ";"), ("utf-16", "\t")])
def test_a_corrected_list_is_learned_after_a_spreadsheet(folder, run, encoding, delimiter):
    text = run("next", "model", "new.jsonl").stdout
    assert "\x1b" not in text
    rows = rows_of(text)
    assert not any(cell.startswith(("=", "-")) for row in rows for cell in row.values())
    first, second, *_ = TOPICS
    answers = {"007": "rye flour", "long": f"{first} {second}", "p0": "OK", "p1": "none"}
    answers["p2"] = f"{first}, spelt"
    save(
        "next.csv",
        [row | {"tags": answers.get(row["id"], "")} for row in rows],
        encoding,
        delimiter,
    )
    run("learn", "model", "next.csv")
    learned = tagwright.load("model")
    assert learned.record.documents == 404
    assert set(learned.tags) - set(TOPICS) == {"rye flour", "spelt"}
    assert [row["id"] for row in rows_of(run("next", "model", "new.jsonl").stdout)] == ["p3"]


def test_a_list_is_replaced_only_while_it_has_no_tags(folder, run):
    for _ in range(2):
        run("next", "model", "new.jsonl", "-o", "next.csv")
    with open("next.csv", encoding="utf-8", newline="") as file:
        rows = rows_of(file.read())
    save("next.csv", [row | {"tags": "bread"} for row in rows])
    assert "--force" in run("next", "model", "new.jsonl", "-o", "next.csv", status=2).stderr


@pytest.mark.parametrize("header", [("guesses", "tags", "text"), ("Guesses", "TAGS", "Text")])
def test_every_reader_understands_the_answers(folder, run, header):
    answers = ["OK", "none", "", "chess bread", "rye flour, spelt"]
    rows = [dict(zip(header, ("bread; chess", one, "a <b>c</b>"), strict=True)) for one in answers]
    save("list.csv", rows)
    tags = [("bread", "chess"), (), (), ("chess", "bread"), ("rye flour", "spelt")]
    corpus = tagwright.read("list.csv")
    assert (corpus.tags, corpus.texts[0]) == (tags, "a <b>c</b>")
    run("train", "list.csv", "-o", "new")
    assert set(tagwright.load("new").tags) == {"bread", "chess", "rye flour", "spelt"}
    assert "Learned 3 of 4" in run("learn", "model", "list.csv").stdout
    Path("merges.csv").write_text("variant,tag\nbread,loaf\n")
    run("apply", "list.csv", "--vocabulary", "merges.csv", "--write")
    assert tagwright.read("list.tagged.csv").tags[:2] == [("loaf", "chess"), ()]


def test_the_answers_are_plain_tags_in_any_other_table():
    assert tagwright.read({"text": ["a", "b"], "tags": ["ok", "none"]}).tags == [("ok",), ("none",)]
