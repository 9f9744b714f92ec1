"""Working through a collection from Python: tagging, learning, saving and undoing."""

import csv
import json
import zipfile

import pytest
from corpora import TOPICS, posts, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from services import write_notes

import tagwright
from tagwright import Document
from tagwright.workbench import Decision, Selection, Workbench
from tagwright.workbench.conflicts import ConflictError

BREAD = "knead the dough with yeast and flour for a crust loaf"
CRANE = "fold the paper crane along each crease"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def notes_in(folder):
    return {path: data for path, data in snapshot(folder).items() if path.suffix == ".md"}


def opened(*arguments, **options):
    bench = Workbench(*arguments, **options)
    bench.wait()
    assert not [job.problem for job in bench.status().jobs if job.problem]
    return bench


def row_of(bench, words):
    return bench.documents(Selection(words)).documents[0].row


def standings(bench, row):
    return {tag.tag: tag.standing for tag in bench.open(row).tags}


def tags_by_id(*data):
    corpus = tagwright.read(*data)
    return dict(zip(corpus.ids, map(list, corpus.tags), strict=True))


@pytest.fixture
def notes(tmp_path):
    untagged = [Document(f"{BREAD} {word}", word, id=word) for word in ("first", "second")]
    cranes = [Document(f"{CRANE} {word}", word, id=word) for word in ("third", "fourth")]
    return write_notes(tmp_path / "notes", [*posts(150), *untagged, *cranes])


def test_nothing_is_written_before_saving_and_apply_undoes_it(notes, run):
    before, bench = snapshot(notes.parent), opened(notes)
    first, second, tagged = (row_of(bench, words) for words in ("first", "second", "p10.md"))
    wrong = posts(150)[10].tags[0]
    bench.set_tag(first, "bread")
    bench.set_tag(tagged, wrong, "rejected")
    bench.set_tag(tagged, "a new: tag")
    assert bench.accept_all(0.8, Selection(show="untagged")) == 1
    changes = bench.preview()
    assert snapshot(notes.parent) == before
    assert [one.name.rpartition("/")[2] for one in changes.differences] == [
        *("second.md", "first.md", "p10.md")
    ]
    assert (bench.save(changes.version).documents, bench.status().unsaved) == (3, 0)
    assert "bread" in (notes / "second.md").read_text()
    found = tags_by_id(notes)
    assert (found["first.md"], found["second.md"]) == (["bread"], [])  # one is unconfirmed
    assert found["p10.md"] == [*posts(150)[10].tags[1:], "a new: tag"]
    assert standings(opened(notes), second)["bread"] == "unconfirmed"
    run("apply", notes, "--undo")
    assert notes_in(notes) == before


def test_confirming_and_undoing_saves_one_by_one(notes):
    before, bench = notes_in(notes), opened(notes)
    row = row_of(bench, "first")
    bench.accept_all(0.8, Selection("first"))
    bench.save()
    bench.set_tag(row, "bread", was="unconfirmed")
    bench.save()
    assert tags_by_id(notes)["first.md"] == ["bread"]
    bench.undo_save()
    assert (tags_by_id(notes)["first.md"], bench.status().unsaved) == ([], 1)
    bench.undo_save()
    assert (notes_in(notes), standings(bench, row)["bread"]) == (before, "own")
    assert not bench.status().can_undo


def test_a_tag_that_apply_added_and_a_person_removed_can_be_added_by_hand(notes):
    bench = opened(notes)
    row = row_of(bench, "first")
    for step in (
        lambda: bench.accept_all(0.8),
        lambda: bench.set_tag(row, "bread", "rejected"),
        lambda: bench.set_tag(row, "bread"),
    ):
        step()
        assert bench.save().documents
    assert tags_by_id(notes)["first.md"] == ["bread"]


def test_nothing_that_was_done_since_is_overwritten(notes):
    bench = opened(notes)
    row = row_of(bench, "first")
    bench.set_tag(row, "bread", "rejected", was="absent")
    with pytest.raises(ConflictError, match="rejected"):
        bench.set_tag(row, "bread", was="absent")
    assert bench.accept_all(0.8, Selection("first")) == 0
    seen = bench.preview()
    bench.set_tag(row, "chess")
    with pytest.raises(ConflictError, match="more changes"):
        bench.save(seen.version)
    seen = bench.preview()
    (notes / "first.md").write_text("Edited meanwhile.")
    saved = bench.save(seen.version)
    assert (saved.documents, bench.status().unsaved) == (0, 1)
    assert "edited meanwhile" in saved.remarks[0]
    assert (notes / "first.md").read_text() == "Edited meanwhile."


def test_a_rejection_is_saved_and_outlasts_a_restart_and_a_move(notes):
    bench = opened(notes)
    bench.set_tag(row_of(bench, "first"), "bread", "rejected")
    assert (bench.status().unsaved, bench.save().documents, bench.status().unsaved) == (1, 0, 0)
    (notes / "first.md").rename(notes / "moved.md")
    bench = opened(notes)
    assert bench.accept_all(0.8, Selection("moved")) == 0
    row = row_of(bench, "moved")
    assert standings(bench, row)["bread"] == "rejected"
    bench.set_tag(row, "bread", "absent")
    bench.save()
    assert standings(opened(notes), row)["bread"] == "absent"


def test_a_hashtag_in_the_text_stays_and_says_so(tmp_path):
    (note := tmp_path / "note.md").write_text("---\ntags: [tea, milk]\n---\nA cup of #tea.\n")
    bench = opened(note)
    for tag in "tea", "milk":
        bench.set_tag(0, tag, "rejected")
    assert "#tea stays" in bench.save().remarks[0]
    assert (tags_by_id(note), standings(bench, 0)["tea"]) == ({"note.md": ["tea"]}, "own")


@pytest.mark.parametrize("is_given", [False, True])
def test_the_model_learns_each_document_once(notes, is_given):
    bench = opened(notes, tagwright.train(tagwright.read(notes)) if is_given else None)
    third, fourth, known = (row_of(bench, words) for words in ("third", "fourth", "p10.md"))

    def visit(row, *verdicts):
        for verdict in verdicts:
            bench.set_tag(row, *verdict)
        bench.open(0)
        bench.wait()
        return bench.tagger.record.documents

    assert visit(third, ["origami"], ["paper"]) == 151
    assert standings(bench, fourth)["origami"] == "absent"
    assert visit(known, ["paper"]) == 151
    assert visit(third, ["origami", "absent"], ["folding"]) == 151
    assert not bench.tagger.knows("origami")
    assert bench.accept_all(0.8, Selection("first")) == 1
    assert visit(third) == 151


def test_searching_and_filtering(tmp_path):
    texts = ["Crème brûlée", "自転車のチェーン", 'a "quoted" AND (odd) text*', "creme fraiche"]
    documents = [Document(text, tags=["food-safety"] * (n % 2)) for n, text in enumerate(texts)]
    bench = opened(write_jsonl(tmp_path / "posts.jsonl", documents))

    def rows(*selection, **more):
        return [one.row for one in bench.documents(Selection(*selection, **more)).documents]

    assert (rows("CREM"), rows("brul crem"), rows("チェーン"), rows("車自")) == (
        [0, 3],
        [0],
        [1],
        [],
    )
    assert rows('"quoted" AND (odd') == [2]
    assert (rows(tag="Food Safety"), rows("crem", show="untagged")) == ([1, 3], [0])
    assert standings(bench, bench.set_tag(0, "food safety").row) == {"food-safety": "own"}
    assert rows(show="changed") == [0]

    @given(st.text(max_size=8))
    def anything_can_be_typed(typed):
        assert set(rows(typed)) <= {0, 1, 2, 3}

    anything_can_be_typed()


def test_paging_skips_no_document_when_earlier_ones_get_tags(tmp_path):
    bench = opened(write_jsonl(tmp_path / "posts.jsonl", [Document(f"a {n}") for n in range(60)]))
    untagged, seen = Selection(show="untagged"), []
    page = bench.documents(untagged)
    while seen.extend(one.row for one in page.documents) or page.has_more:
        for row in seen[-3:]:
            bench.set_tag(row, "letters")
        page = bench.documents(untagged, after=seen[-1])
    assert seen == list(range(60))


def test_doubtful_documents_and_those_most_worth_tagging(tmp_path):
    odd = Document(BREAD, tags=["chess"])
    untagged = [Document(post.text) for post in posts(40, seed=1)]
    bench = opened(write_jsonl(tmp_path / "posts.jsonl", [odd, *posts(200), *untagged]))

    def page(show, **more):
        waiting = bench.documents(Selection(show=show), **more)
        assert waiting.awaits == show
        bench.wait()
        return bench.documents(Selection(show=show), waiting.start).documents

    tags = {tag.tag: tag for tag in page("doubtful")[0].tags}
    assert (tags["chess"].is_doubtful, tags["bread"].standing) == (True, "absent")
    assert not bench.set_tag(0, "chess").tags[0].is_doubtful
    first = [one.row for one in page("next")]
    second = [one.row for one in page("next", after=first[-1])]
    assert sorted(first + second) == list(range(201, 241))


def test_from_no_tags_to_tagged_notes(tmp_path):
    bare = [Document(TOPICS[post.tags[0]], post.title, id=post.id) for post in posts(120)]
    bench = opened(notes := write_notes(tmp_path / "notes", bare))
    assert not bench.status().has_model
    bench.discover()
    bench.wait()
    item = bench.curator.waiting("tags").items[0]
    assert item.subject.examples
    tag = item.subject.tag.tag
    bench.decide(Decision("tags", tag, "", True))
    row = bench.open(item.subject.examples[0].row).row
    bench.wait()
    assert standings(bench, row) == {tag: "absent"}
    bench.set_tag(row, tag)
    bench.save()
    assert [tags for tags in tags_by_id(notes).values() if tags] == [[tag]]
    assert opened(notes).curator.history("tags").items[0].subject.tag.tag == tag


def test_no_label_of_the_vocabulary_is_offered_as_a_new_tag(tmp_path):
    bare = [Document(TOPICS[post.tags[0]], post.title, id=post.id) for post in posts(120)]
    data, best = write_jsonl(tmp_path / "posts.jsonl", bare), tagwright.discover(bare)[0].tag
    bench = opened(data, vocabulary=tagwright.Vocabulary([tagwright.Concept("urn:1", best)]))
    bench.discover()
    bench.wait()
    offered = [item.subject.tag.tag for item in bench.curator.waiting("tags").items]
    assert offered
    assert best not in offered


def test_a_list_of_names_is_enough_to_suggest_from(tmp_path):
    (names := tmp_path / "names.txt").write_text("\n".join(TOPICS))
    bare = [Document(TOPICS["chess"]), *(Document(post.text) for post in posts(120))]
    bench = opened(write_jsonl(tmp_path / "posts.jsonl", bare), vocabulary=names)
    assert bench.open(0).tags[0].tag == "chess"


def test_a_table_gets_a_copy_and_an_earlier_copy_stays(tmp_path):
    with (table := tmp_path / "posts.csv").open("w", newline="") as file:
        rows = [[post.id, post.text, "|".join(post.tags)] for post in posts(150)]
        csv.writer(file).writerows([["id", "text", "tags"], *rows, *([n, BREAD, ""] for n in "ab")])
    (tmp_path / "posts.tagged.csv").write_text("yesterday's work")
    before, bench = snapshot(tmp_path), opened(table)
    bench.set_tag(150, "bread")
    bench.accept_all(0.8, Selection(show="untagged"))
    bench.save()
    bench.set_tag(0, posts(1)[0].tags[0], "rejected")
    bench.save()
    found = tags_by_id(copy := tmp_path / "posts.tagged-2.csv")
    assert (found["p0"], found["a"], found["b"]) == (posts(1)[0].tags[1:], ["bread"], [])
    assert standings(opened(copy), 151)["bread"] == "unconfirmed"
    bench.undo_save()
    assert (tags_by_id(copy)["p0"], bench.status().unsaved) == (posts(1)[0].tags, 1)
    bench.undo_save()
    assert {
        path: data for path, data in snapshot(tmp_path).items() if ".csv" in path.name
    } == before


def test_a_column_of_one_tag_a_cell_gets_another(tmp_path):
    rows = "".join(f"{words},{tag}\n" for tag, words in TOPICS.items())
    (table := tmp_path / "posts.csv").write_text(f"text,category\n{rows}")
    bench = opened(table, tags_column="category")
    bench.set_tag(0, "bread", "rejected")
    bench.set_tag(0, "baking")
    bench.save()
    assert (tmp_path / "posts.tagged.csv").read_text() == table.read_text().replace(
        ",bread", ",baking"
    )


def test_a_tag_with_a_space_gets_a_hyphen_where_spaces_separate_tags(tmp_path):
    (table := tmp_path / "posts.csv").write_text(f"text,tags\n{BREAD},bread yeast\n")
    bench = opened(table, tag_separator="space")
    bench.set_tag(0, "rye flour")
    bench.save()
    assert (tmp_path / "posts.tagged.csv").read_text().endswith(",bread yeast rye-flour\n")


def test_an_archive_is_saved_as_json_lines(notes, tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "notes.zip", "w") as file:
        for note in notes.iterdir():
            file.write(note, note.name)
    bench = opened(archive)
    bench.set_tag(row_of(bench, "first"), "bread")
    assert bench.save().documents == 1
    assert tags_by_id(tmp_path / "notes.tagged.jsonl") == tags_by_id(notes) | {
        "first.md": ["bread"]
    }


def test_a_folksonomy_without_text(tmp_path):
    tags = ["hip-hop"] * 9 + ["hip hop"] * 2
    lines = "".join(f"u{n},song{n},{tag}\nu{n},song{n},rap\n" for n, tag in enumerate(tags))
    (log := tmp_path / "log.csv").write_text(f"user,item,tag\n{lines}")
    bench = opened(log)
    assert (bench.status().has_text, bench.tagger) == (False, None)
    bench.decide(Decision("merges", "hip hop", "hip-hop", True))
    details = bench.curator.details("hip-hop")
    assert (details.tag.count, details.synonyms) == (11, ["hip hop"])
    bench.save()
    assert (tmp_path / "log.tagged.csv").read_text() == log.read_text().replace(
        "hip hop", "hip-hop"
    )
    assert tagwright.read_vocabulary(tmp_path / "log.merges.csv").resolve("hip hop") == ("hip-hop",)


def test_concepts_show_their_labels_and_are_saved_as_the_collection_has_them(tmp_path):
    ids = {tag: f"http://example.org/{number}" for number, tag in enumerate(TOPICS)}
    (subjects := tmp_path / "subjects.tsv").write_text(
        "".join(f"<{i}>\t{t}\n" for t, i in ids.items())
    )
    documents = [Document(post.text, tags=[ids[tag] for tag in post.tags]) for post in posts(60)]
    data = write_jsonl(tmp_path / "posts.jsonl", [Document(BREAD), *documents])
    (tree := tmp_path / "tree.tsv").write_text(
        f"narrower\tbroader\tstatus\n{ids['bread']}\t{ids['garden']}\tnew\n"
    )
    bench = opened(data, vocabulary=subjects, tree=tree)
    (item,) = bench.curator.waiting("edges").items
    assert (item.subject.tag.label, item.targets[0].tag.label) == ("bread", "garden")
    assert bench.set_tag(0, "Bread").tags[0].label == "bread"
    bench.save()
    first = (tmp_path / "posts.tagged.jsonl").read_text().splitlines()[0]
    assert json.loads(first)["tags"] == [ids["bread"]]
