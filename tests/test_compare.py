"""Comparing models: the split, settings, kept runs, statistics and reports."""

import json
import re
import shutil
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from corpora import posts, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from msgspec.json import encode
from msgspec.structs import replace
from scipy import stats

import tagwright
from tagwright import Corpus, Document, InputError, Vocabulary
from tagwright.evaluation import compare_key
from tagwright.evaluation.compare import compare
from tagwright.evaluation.compare_split import Split
from tagwright.evaluation.examine import examine
from tagwright.evaluation.significance import paired_difference
from tagwright.taggers.fast import FastTagger
from tagwright.text.tag_names import fold
from tagwright.text.words import split_words


def mistagged(count, seed=0):
    """Every fourth post has its neighbour's tags, so that no model is perfect."""
    documents = posts(count, seed)
    return [
        one if number % 4 else replace(one, tags=documents[number - 1].tags)
        for number, one in enumerate(documents)
    ]


TRAIN, TEST = mistagged(120), mistagged(40, seed=1)
TINY_ITAG = {"epochs": 2, "hidden": 8, "embedding": 8, "attention": 4}


@pytest.fixture
def trained(monkeypatch):
    """The documents that each training of `fast` was given."""
    seen, fit = [], FastTagger.fit

    def watched(examples, settings, seed):
        seen.append(examples.corpus)
        return fit(examples, settings, seed)

    monkeypatch.setattr(FastTagger, "fit", watched)
    return seen


def split_of(train, test=None, order="random", seed=0):
    return Split.of(Corpus.of(train), test and Corpus.of(test), order, seed, Vocabulary(), ())


def test_scores_are_those_of_train_and_evaluate():
    (result,) = compare(TRAIN, ["fast"], test=TEST, settings={"cost": "2"}, seed=3).results
    alone = tagwright.evaluate(tagwright.train(TRAIN, settings={"cost": 2}, seed=3), TEST)
    assert result.run.test.evaluation == alone
    assert result.score == pytest.approx(alone.scores.at[5].ndcg)
    for k, accuracy in alone.scores.at.items():
        by_document = result.run.test.by_document
        assert np.mean(by_document[f"recall@{k}"]) == pytest.approx(accuracy.macro_recall)
        assert np.mean(by_document[f"precision@{k}"]) == pytest.approx(accuracy.precision)


def test_a_random_tenth_of_the_tagged_documents_is_held_out():
    documents = [*TRAIN, *(Document("no tags") for _ in range(50))]
    first, again, other = (split_of(documents, seed=seed) for seed in (0, 0, 1))
    assert (len(first.train), len(first.test)) == (108 + 45, 12 + 5)
    assert sorted(first.train.ids + first.test.ids) == sorted(Corpus.of(documents).ids)
    assert first.tagged(first.test).ids == split_of(TRAIN).test.ids
    assert first.test.ids == again.test.ids != other.test.ids


def test_a_split_by_date_tests_on_the_latest_and_never_on_the_undated():
    dated = [replace(one, date=(n * 7 % 120) if n > 9 else None) for n, one in enumerate(TRAIN)]
    parts = split_of(dated, order="date")
    assert len(parts.test) == 12
    assert parts.test.dates.min() > np.nanmax(parts.train.dates)


def test_tags_are_cut_by_their_use_in_training():
    train = [("a", ["Tea", "rare"]), ("b", ["tea"]), ("c", ["tea", "pot"]), ("d", ["pot"])]
    test = [("e", ["rare"]), ("f", ["rare", "TEA"]), ("g", ["rare", "new"])]
    parts = split_of(train, test).with_commonest_tags(2)
    assert parts.train.tags == [["tea"], ["tea"], ["tea", "pot"], ["pot"]]
    assert (parts.test.texts, parts.test.tags) == (["f"], [["tea"]])


def test_words_are_cut_by_their_use_in_training():
    train = [Document("c++ or C++, rust", "Rust c++", ["a"])]
    parts = split_of(train, [Document("go, go, go: RUST!", "C", ["a"])]).with_commonest_words(2)
    assert parts.train.texts[0].split() == ["c++", "UNK", "C++,", "rust"]
    assert parts.test.titles[0].split() == ["UNK"]
    assert re.findall(r"\w+", parts.test.texts[0]) == ["UNK", "UNK", "UNK", "RUST"]


TEXTS = st.text("abAé面包 \n\0,", max_size=12)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4), st.integers(1, 4))
def test_cutting_words_keeps_every_word_in_its_place(fields, count):
    def words(corpus):
        found = [split_words([""], [text]) for text in corpus.titles + corpus.texts]
        return [one.spellings(np.arange(len(one.keys))) for one in found]

    documents = [Document(text, title, ["tag"]) for title, text in fields]
    whole = split_of(documents, documents)
    before, after = words(whole.train), words(whole.with_commonest_words(count).train)
    kept = {fold(word) for field in after for word in field} - {"unk"}
    assert after == [[word if fold(word) in kept else "UNK" for word in one] for one in before]
    uses = Counter(fold(word) for field in before for word in field)
    assert sorted(map(uses.get, kept), reverse=True) == [n for _, n in uses.most_common(count)]


def test_sweeps_vary_one_setting_at_a_time(trained):
    settings = {"fast.passes": 3, "passes": 1, "cost": 2}
    sweeps = {"fast.cost": ["1", 1.0, 4], "training_share": [0.25, 0.5]}
    results = compare(TRAIN, ["fast"], test=TEST, settings=settings, sweeps=sweeps).results
    assert {result.name: result.trial.settings for result in results} == {
        "fast cost=1.0": {"passes": 3, "cost": 1},
        "fast cost=4.0": {"passes": 3, "cost": 4},
        "fast training_share=0.25": {"passes": 3, "cost": 2, "training_share": 0.25},
        "fast training_share=0.5": {"passes": 3, "cost": 2, "training_share": 0.5},
    }
    assert sorted(map(len, trained)) == [30, 60, 120, 120]
    best, *others = results
    assert best.against_best is None
    assert best.score == max(result.score for result in results) > others[-1].score
    for other in others:
        assert other.against_best.mean == pytest.approx(other.score - best.score)


def test_the_paired_test_agrees_with_scipy():
    own, other = np.random.default_rng(0).random((2, 30))
    found, expected = paired_difference(own, other), stats.ttest_rel(own, other)
    assert found.p == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert paired_difference(own, own).p == 1
    assert paired_difference([1, 1], [0, 0]).p == 0
    assert paired_difference([0.1 + 0.2] * 2, [0.3] * 2).p == 1


def _first_changed(documents, **changes):
    return [replace(documents[0], **changes), *documents[1:]]


CHANGES = {
    "text": {"documents": _first_changed(TRAIN, text="other")},
    "tag": {"documents": _first_changed(TRAIN, tags=["other"])},
    "user": {"documents": _first_changed(TRAIN, user="other")},
    "date": {"documents": _first_changed(TRAIN, date=1)},
    "test tag": {"test": _first_changed(TEST, tags=["other"])},
    "split": {"test": None},
    "words": {"words": 20},
    "tags": {"tags": 3},
    "setting": {"settings": {"cost": 1}},
    "share": {"settings": {"training_share": 0.5}},
    "seed": {"seed": 1},
    "vocabulary": {"vocabulary": Vocabulary(rewrites={"chess": ("games",)})},
    "ignored": {"ignore_tags": ["chess"]},
    "untagged": {"untagged": "negative"},
    "k": {"k": [2]},
    "fresh": {"fresh": True},
}


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """The arguments of a comparison whose one run is already kept."""
    folder = tmp_path_factory.mktemp("runs")
    arguments = {"documents": TRAIN, "models": ["fast"], "test": TEST, "keep": folder}
    compare(**arguments)
    return arguments


@pytest.mark.parametrize("change", CHANGES)
def test_a_kept_run_is_not_used_after_a_change(kept, trained, change):
    assert compare(**kept).results
    assert not trained
    assert compare(**kept | CHANGES[change]).results
    assert len(trained) == 1


@pytest.mark.parametrize("upgraded", ["tagwright", "numpy"])
def test_a_kept_run_is_not_used_by_another_version(kept, trained, monkeypatch, upgraded):
    version = compare_key.version
    monkeypatch.setattr(compare_key, "version", lambda n: "99" if n == upgraded else version(n))
    compare(**kept)
    assert len(trained) == 1


def test_a_run_s_key_follows_the_files_of_an_encoder_s_folder(tmp_path):
    split, keys = split_of(TRAIN), []
    for weights in "one", "one", "two":
        (tmp_path / "model.safetensors").write_text(weights)
        keys.append(compare_key.run_key("deep", {"encoder": str(tmp_path)}, split, 0, [5]))
    assert keys[0] == keys[1] != keys[2]


def test_another_package_s_model_is_kept_until_its_code_changes(tmp_path, trained, monkeypatch):
    source = "from tagwright.taggers.fast import FastTagger\nclass Own(FastTagger): pass\n"
    (about := tmp_path / "own-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: own\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[tagwright.models]\nown = own_model:Own\n")
    monkeypatch.syspath_prepend(tmp_path)
    for edit, trainings in ("", 1), ("", 1), ("CHANGED = True\n", 2):
        (tmp_path / "own_model.py").write_text(source + edit)
        assert not compare(TRAIN, ["own"], test=TEST, keep=tmp_path / "runs").failures
        assert len(trained) == trainings


def test_a_kept_run_depends_on_its_own_model_s_code_only(kept, trained, monkeypatch, tmp_path):
    package = shutil.copytree(
        Path(tagwright.__file__).parent, tmp_path / "tagwright", ignore=lambda *_: ["__pycache__"]
    )
    monkeypatch.setattr(compare_key, "_SOURCE_ROOT", tmp_path)
    for trainings, name in enumerate(["taggers/itag/network.py", "text/stems.py", "metrics.py"]):
        with (package / name).open("a") as file:
            file.write("CHANGED = True\n")
        assert compare(**kept).results
        assert len(trained) == trainings


def test_a_kept_run_reads_back_whole_and_a_damaged_one_is_redone(tmp_path, trained):
    arguments = {"documents": TRAIN, "models": ["fast"], "test": TEST, "keep": tmp_path}
    assert encode(compare(**arguments)) == encode(compare(**arguments))
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:100])
    assert compare(**arguments).results
    assert len(trained) == 2


@pytest.mark.parametrize(
    ("fault", "status"), [(MemoryError("too big"), 1), (KeyboardInterrupt, 130)]
)
def test_one_run_s_end_loses_no_other(run, tmp_path, trained, monkeypatch, fault, status):
    def faulty(examples, settings, seed, fit=FastTagger.fit):
        if settings.passes == 2:
            raise fault
        return fit(examples, settings, seed)

    data = write_jsonl(tmp_path / "posts.jsonl", TRAIN)
    command = "compare", data, "--models=fast", "--sweep=passes=1,2,3", "--keep", tmp_path / "runs"
    with monkeypatch.context() as patch:
        patch.setattr(FastTagger, "fit", faulty)
        shown = run(*command, status=status).stdout
    if status == 1:
        assert "fast passes=2 failed: MemoryError: too big" in shown
        assert len(re.findall(r"fast passes=[13] +0\.\d", shown)) == 4
    assert len(json.loads(run(*command, "--format=json").stdout)["results"]) == len(trained) == 3


def test_a_neural_run_resumes_and_its_earlier_time_counts(tmp_path, monkeypatch, caplog):
    loop = pytest.importorskip("tagwright.taggers.neural.loop")

    def stopped_after_an_hour(self, rows, step=loop.Training.step):
        if self.state.step == self.epoch_steps:
            raise KeyboardInterrupt
        step(self, rows)
        self.state.seconds = 3600.0

    arguments = {"test": TEST, "settings": TINY_ITAG, "keep": tmp_path}
    with monkeypatch.context() as patch:
        patch.setattr(loop.Training, "step", stopped_after_an_hour)
        with pytest.raises(KeyboardInterrupt):
            compare(TRAIN, ["itag"], **arguments)
    with caplog.at_level("INFO", "tagwright"):
        (result,) = compare(TRAIN, ["itag"], **arguments).results
    assert "Resuming" in caplog.text
    assert result.run.training_seconds > 3600


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": "fast"}, "as a list"),
        ({"models": ["fast", "fist"]}, "no model 'fist'"),
        ({"settings": {"epochs": 2}}, "None of these models has the setting 'epochs'"),
        ({"settings": {"deep.cost": 2}}, "not among the models"),
        ({"sweeps": {"cost": [1, -1]}}, "fast: Bad setting"),
        ({"sweeps": {"training_share": [2]}}, "Bad setting"),
        ({"sweeps": {"cost": 1}}, "list of values"),
        ({"split": "date"}, "needs a date"),
        ({"split": "date", "test": TEST}, "nothing to split"),
        ({"measure": "f2"}, "no measure"),
        ({"measure": "ndcg@0"}, "no measure"),
        ({"k": [0]}, "whole number from 1"),
        ({"seeds": 0}, "at least 1"),
        ({"untagged": "keep"}, "auto, negative or skip"),
        ({"protocol": "jman"}, "no protocol"),
        ({"protocol": "itag", "split": "date"}, "splits at random"),
        ({"tags": 0}, "at least 1"),
        ({"seed": -1}, "seed must be"),
        ({"documents": TRAIN[:3]}, "at least two tagged test documents"),
        ({"test": [Document("untagged")], "words": 5}, "at least two tagged test documents"),
    ],
)
def test_bad_input_is_refused_before_any_training(trained, arguments, message):
    with pytest.raises(InputError, match=message):
        compare(**{"documents": TRAIN, "models": ["fast"]} | arguments)
    assert not trained


@pytest.mark.parametrize("one_of", [(), [["chess", "bread", "camera"]]])
def test_thresholds_and_bands_count_what_suggest_returns(one_of):
    tagger = tagwright.train(TRAIN, one_of=one_of)
    test = [*TEST, Document("pawn rook", tags=["unheard-of"])]
    examination, true = examine(tagger, test), sum(len(one.tags) for one in test)

    def count(**request):
        found = zip(test, tagger.suggest_many(test, **request), strict=True)
        return Counter(one.tag in document.tags for document, row in found for one in row)

    for threshold in examination.thresholds:
        tally = count(min_score=threshold.score)
        assert (threshold.right, threshold.wrong) == (tally[True], tally[False])
        assert threshold.missed == true - tally[True]
    (band,) = examination.bands
    assert (band.first, band.last, band.true, band.found) == (1, 6, true - 1, count(top=5)[True])


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.text = Counter(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements[tag] += 1

    def handle_data(self, data):
        self.text += data


def hostile(documents):
    tag, text = "<script>x</script>", "<img src=x> \x1b[2J"
    return [replace(one, tags=[*one.tags, tag], title=text, id=tag + one.id) for one in documents]


def test_the_report_compares_a_neural_model_and_keeps_text_as_text(run, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    data = write_jsonl(tmp_path / "posts.jsonl", hostile(TRAIN))
    settings = [f"--set=itag.{key}={value}" for key, value in TINY_ITAG.items()]
    command = "compare", data, "--models=fast, itag", *settings, "--sweep=cost=1,2"
    shown = run(*command, "--report=page.html").stdout
    page = Page(tmp_path / "page.html")
    assert re.search(r"model +R@1 +P@1 +F1@1 .* F1@5 +nDCG@5 +train s +docs/s", shown)
    for row in shown.splitlines()[4:7]:
        assert "".join(row.split()) in "".join(page.text.split())
    assert page.elements["svg"] == 5
    assert page.elements["mark"]
    assert "<script>x</script>" in page.text
    assert "<img src=x>" in page.text
    assert not {"script", "img", "link"} & set(page.elements)
    assert [path.suffix for path in (tmp_path / ".tagwright-runs").iterdir()] == [".json"] * 3
    assert "also an input" in run(*command, "--report", data, status=2).stderr


@pytest.mark.parametrize("test", [TEST, [Document("zzqx", tags=["unheard-of"])]])
def test_evaluate_writes_the_same_parts_for_one_model(run, model_path, tmp_path, test):
    data, report = write_jsonl(tmp_path / "test.jsonl", test), tmp_path / "page.html"
    plain = run("evaluate", model_path, data).stdout
    assert run("evaluate", model_path, data, "--report", report).stdout == plain
    page = Page(report)
    measures = plain[: plain.index("\ntag ")]
    assert "--precision" in measures
    for line in measures.splitlines():
        assert "".join(line.split()) in "".join(page.text.split())
    assert page.elements["svg"] == 3
    assert test[0].tags[0] in page.text
    assert bool(page.elements["mark"]) == (test is TEST)


def test_testing_on_training_documents_is_reported(run, tmp_path):
    data, report = write_jsonl(tmp_path / "posts.jsonl", TEST), tmp_path / "page.html"
    options = "--models=fast", "--keep", tmp_path, "--report", report
    assert "repeats 40 of the test" in run("compare", data, "--test", data, *options).stdout
    assert "repeats 40 of the test" in Page(report).text


def test_a_text_cut_in_the_middle_of_an_emoji_can_be_kept(tmp_path):
    test = _first_changed(TEST, text="pawn rook \ud83d")
    assert not compare(TRAIN, ["fast"], test=test, keep=tmp_path).failures


def test_the_report_says_why_when_every_run_fails(run, tmp_path):
    data, report = write_jsonl(tmp_path / "posts.jsonl", TEST), tmp_path / "page.html"
    options = "--set=training_share=0.001", "--keep", tmp_path, "--report", report
    run("compare", data, "--models=fast", *options, status=1)
    assert "fast failed: None of the 0 documents" in Page(report).text
