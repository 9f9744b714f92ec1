"""Showing the words behind a tag: shaded in the terminal, and as a page."""

import json
import re
import sys
from html.parser import HTMLParser

import pytest
from corpora import posts, write_jsonl

import tagwright
from tagwright import Document, Suggestion
from tagwright.cli.suggestions import show_suggestions
from tagwright.taggers.suggestion import Explanation, Word

MARKUP = "<script>alert('x')</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.elements.append(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def itag_path(tmp_path_factory):
    pytest.importorskip("torch")
    path, settings = tmp_path_factory.mktemp("itag") / "model", {"embedding": 16, "hidden": 16}
    documents = [*posts(90), *[Document("crumb", tags=[MARKUP])] * 9]
    tagwright.train(documents, "itag", settings=settings).save(path)
    return path


def test_the_page_shades_words_and_keeps_markup_as_text(run, itag_path, tmp_path):
    documents = [Document(f"bread {MARKUP} loaf", "crumb <img src=x>", id=MARKUP), Document("zzqx")]
    data, report = write_jsonl(tmp_path / "new.jsonl", documents), tmp_path / "map.html"
    run("suggest", itag_path, "--input", data, "--top", 7, "--report", report)
    page = Page(report)
    assert page.text.count(documents[0].text) == page.text.count("copy probability") == 7
    assert page.elements.count("mark") >= 7
    assert not {"script", "img"} & set(page.elements)
    assert "No tag fits" in page.text


def test_any_models_explanations_make_a_page(run, model_path, tmp_path):
    run("suggest", model_path, "why knead dough", "--explain", "--report", tmp_path / "map.html")
    assert re.search(r"<mark[^>]*>dough</mark>", (tmp_path / "map.html").read_text("utf-8"))


def test_the_page_never_replaces_an_input(run, model_path):
    assert (
        "also an input" in run("suggest", model_path, "x", "--report", model_path, status=2).stderr
    )


def test_every_format_has_the_copy_probability(run, itag_path):
    command = "suggest", itag_path, "my bread loaf", "--explain", "--top", 1, "--format"
    [tag] = json.loads(run(*command, "jsonl").stdout)["tags"]
    expected = f"copy probability {tag['explanation']['copy_probability']:.2f}"
    for style in ("table", "csv"):
        printed = run(*command, style).stdout
        assert expected in printed
        assert "\x1b" not in printed


def test_a_terminal_gets_shades_but_none_of_the_texts_own_escapes(capsys, monkeypatch):
    document = Document("\x1b[2J dough\nloaf" + " so" * 99)
    words = [Word("dough", "text", 5, 10, 0.8), Word("loaf", "text", 11, 15, 0.2)]
    found = [Suggestion("bread", 0.9, explanation=Explanation(words, []))]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    show_suggestions(found, document=document)
    line = capsys.readouterr().out.splitlines()[1].strip()
    assert line.startswith(
        "\\u001b[2J \x1b[30;48;5;208mdough\x1b[0m \x1b[30;48;5;229mloaf\x1b[0m so"
    )
    assert line.endswith("…")
    monkeypatch.setenv("NO_COLOR", "1")
    show_suggestions(found, document=document)
    assert "\x1b" not in capsys.readouterr().out
