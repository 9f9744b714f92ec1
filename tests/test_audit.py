import csv
import io
import json

import pytest
from corpora import posts, write_jsonl

from tagwright import Document, InputError
from tagwright.evaluation.audit import audit

BREAD, CHESS = "dough loaf crust knead", "pawn rook bishop gambit"
FAULTS = [
    Document(f"{BREAD} {CHESS}", "=chess bread\x1b[2J", ["Bread"], id="forgot"),
    Document(BREAD, "", ["bread", "camera"], id="slipped"),
    Document(BREAD, "", ["bread", "rare"], id="rare"),
    Document("zzqx vvkj", "", ["chess"], id="unknown words"),
    Document(CHESS, id="untagged"),
]


def test_planted_faults_are_found_and_nothing_else():
    result = audit(posts(400) + FAULTS)
    assert result.documents == 404
    assert [(one.id, one.tag) for one in result.missing] == [("forgot", "chess")]
    assert [(one.id, one.tag) for one in result.wrong] == [("slipped", "camera")]


def test_the_surest_come_first():
    documents = posts(400) + FAULTS
    documents += [Document(f"{BREAD} {CHESS}", w, ["bread"]) for w in ("chess", "chess rook")]
    scores = [one.score for one in audit(documents).missing]
    assert len(set(scores)) > 1
    assert scores == sorted(scores, reverse=True)


def test_a_vocabulary_file_is_read_in_the_language_of_the_documents(run, tmp_path):
    vocabulary = tmp_path / "subjects.csv"
    vocabulary.write_text("uri,label_de,label_en\nurn:c,Schach,chess\nurn:g,Go,\n")
    data = write_jsonl(tmp_path / "posts.jsonl", posts(400) + FAULTS)
    shown = run("audit", data, "--vocabulary", vocabulary, "--format", "jsonl").stdout
    assert json.loads(shown.splitlines()[0])["label"] == "chess"
    assert audit(posts(400) + FAULTS, vocabulary=vocabulary).missing[0].label == "chess"


def test_too_few_documents():
    with pytest.raises(InputError, match="at least 20"):
        audit(posts(5))


def test_the_command_shows_text_as_text(run, tmp_path):
    path = write_jsonl(tmp_path / "posts.jsonl", posts(400) + FAULTS)
    table = run("audit", path).stdout
    assert "slipped" in table
    assert "\x1b" not in table
    rows = list(csv.DictReader(io.StringIO(run("audit", path, "--format", "csv").stdout)))
    assert (rows[0]["kind"], rows[0]["title"]) == ("missing", "'=chess bread\\u001b[2J")
    lines = run("audit", path, "--format", "jsonl", "--ignore-tag", "chess").stdout.splitlines()
    assert [json.loads(line)["tag"] for line in lines] == ["camera"]
