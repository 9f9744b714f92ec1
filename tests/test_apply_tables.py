import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest
from corpora import posts
from hypothesis import given
from hypothesis import strategies as st

import tagwright
from tagwright import Vocabulary
from tagwright.editing.advice import Advice
from tagwright.editing.table_files import encode_copy
from tagwright.editing.tables import plan_table
from tagwright.formats.raw_table import load_table

BREAD = "Knead bread dough with yeast flour loaf crust"
CHESS = "chess pawn rook endgame after a gambit opening"


@pytest.fixture
def copy_of(run, model_path, tmp_path):
    (merges := tmp_path / "merges.csv").write_text("variant,tag\ngames,play\n")

    def copy_of(name, content):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode())
        before = path.read_bytes()
        run("apply", path, "--tagger", model_path, "--vocabulary", merges, "--write")
        assert path.read_bytes() == before
        [copy] = tmp_path.glob("*.tagged.*")
        return copy

    return copy_of


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            f"\ufeffText;Tags;n\r\n{BREAD};a|games;-5\r\n{CHESS};chess|b;=1+1\r\n",
            f'\ufeffText;Tags;n;unconfirmed_tags\r\n{BREAD};a|play|bread;-5;"[""bread""]"\r\n'
            f"{CHESS};chess|b;'=1+1;\r\n",
        ),
        (
            f"text,tags\n{BREAD},<a><b>\n",
            f'text,tags,unconfirmed_tags\n{BREAD},<a><b><bread>,"[""bread""]"\n',
        ),
        (
            f"text,tags\n{BREAD},home baking\n",
            f'text,tags,unconfirmed_tags\n{BREAD},"home baking, bread","[""bread""]"\n',
        ),
        (f"text\n{BREAD}\n", f'text,tags,unconfirmed_tags\n{BREAD},bread,"[""bread""]"\n'),
        (
            f"text,category\n{BREAD},games\n{CHESS},\n",
            f'text,category,unconfirmed_tags\n{BREAD},play,\n{CHESS},chess,"[""chess""]"\n',
        ),
        (
            f"text,Labels,Labels\n{BREAD},a,\n",
            f'text,Labels,Labels,unconfirmed_tags\n{BREAD},a,bread,"[""bread""]"\n',
        ),
    ],
)
def test_a_copy_keeps_the_tables_style(copy_of, table, expected):
    assert copy_of("posts.csv", table).read_bytes().decode() == expected


def test_bare_tsv_stays_bare(copy_of):
    table = 'text\ttags\n"Go" is a game\tgames\n'
    assert copy_of("posts.tsv", table).read_text() == table.replace("games", "play")


def test_a_workbook_is_copied_as_csv(copy_of, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in ["text", "tags", "n"], [BREAD, "a; b", 3]:
        book.active.append(row)
    book.save(tmp_path / "posts.xlsx")
    lines = copy_of("posts.xlsx", None).read_text("utf-8").splitlines()
    assert lines == ["\ufefftext,tags,n,unconfirmed_tags", f'{BREAD},a; b; bread,3,"[""bread""]"']


def test_a_picture_in_a_database_is_copied_and_never_read(run, copy_of, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "posts.db")) as database, database:
        database.execute("CREATE TABLE posts (photo, words, tags)")
        database.execute("INSERT INTO posts VALUES (x'ff00', ?, 'a; b')", [BREAD])
    lines = copy_of("posts.db", None).read_text("utf-8").splitlines()
    assert lines[1].startswith(f"/wA=,{BREAD},a; b; bread,")
    assert "binary data" in run("inspect", path, "--text-column", "photo", status=2).stderr


def test_records_keep_their_other_members(copy_of):
    issue = {"number": 1, "title": BREAD, "labels": [{"id": 7, "name": "bug"}], "x": {"y": 1.5}}
    pull = {"number": 2, "title": CHESS, "labels": [], "pull_request": {"url": "u"}}
    copy = copy_of("issues.json", json.dumps([issue, pull]))
    labels = [*issue["labels"], {"name": "bread"}]
    assert json.loads(copy.read_text()) == [
        issue | {"labels": labels, "unconfirmed_tags": ["bread"]},
        pull,
    ]


def test_parquet_keeps_its_types(copy_of, tmp_path):
    import polars as pl

    frame = pl.DataFrame({"text": [CHESS, BREAD], "tags": [["chess"], None], "n": [1, 2]})
    frame.cast({"n": pl.Int8}).write_parquet(tmp_path / "posts.parquet")
    copy = pl.read_parquet(copy_of("posts.parquet", None))
    assert copy["tags"].to_list() == [["chess"], ["bread"]]
    assert copy["unconfirmed_tags"].to_list() == [None, ["bread"]]
    assert copy["n"].dtype == pl.Int8


def test_a_copy_is_written_only_when_asked_and_never_over_edits(run, model_path, tmp_path):
    (path := tmp_path / "posts.jsonl").write_text(json.dumps({"text": BREAD}))
    command, copy = ("apply", path, "--tagger", model_path), tmp_path / "posts.tagged.jsonl"
    assert "+bread" in run(*command).stdout
    assert not copy.exists()
    run(*command, "--write")
    run(*command, "--write")
    assert json.loads(copy.read_text())["tags"] == ["bread"]
    assert not run("apply", copy, "--tagger", model_path).stdout
    copy.write_text("edited")
    assert "exists" in run(*command, "--write", status=2).stderr
    assert "also an input" in run(*command, "--write", "-o", path, status=2).stderr
    assert "never changed" in run("apply", path, "--undo", status=2).stderr
    assert copy.read_text() == "edited"
    archive = copy.rename(tmp_path / "posts.zip")
    assert "Unpack" in run("apply", archive, "--tagger", model_path, status=2).stderr


def test_xml_is_copied_as_csv(copy_of):
    row = f'<row Id="7" PostTypeId="1" Title="{BREAD}" Body="crust" Tags="|a|games|" />'
    [copied] = load_table(copy_of("Posts.xml", f"<posts>{row}</posts>")).rows
    assert (copied["Id"], copied["Tags"]) == ("7", "|a|play|bread|")


def test_a_log_is_merged_but_not_tagged(run, model_path, tmp_path):
    (path := tmp_path / "log.csv").write_text("user,resource,tag\nu,1,games\nv,1,go\n")
    assert "--vocabulary" in run("apply", path, "--tagger", model_path, status=2).stderr
    tagged = plan_table(path, Advice(vocabulary=Vocabulary(rewrites={"games": ("play",)})))
    assert encode_copy(tagged, path) == b"user,resource,tag\nu,1,play\nv,1,go\n"


CELLS = st.text("ab'\"=+-@＝,;\t\n\\é😀 1", max_size=6)


@given(
    st.lists(CELLS, min_size=1, max_size=4), st.sampled_from([".csv", ".tsv", ".json", ".jsonl"])
)
def test_cells_survive_the_round_trip_and_are_no_formulas(tmp_path_factory, cells, suffix):
    folder = tmp_path_factory.mktemp("table")
    rows = [{"text": BREAD, "tags": ["old", f"={cell}x"], "extra": cell} for cell in cells]
    (path := folder / "posts.json").write_text(json.dumps(rows))
    tagged = plan_table(path, Advice(vocabulary=Vocabulary(rewrites={"old": ("@new",)})))
    (copy := folder / f"copy{suffix}").write_bytes(encode_copy(tagged, copy))
    assert [row["extra"] for row in load_table(copy).rows] == cells
    assert [list(tags) for tags in tagwright.read(copy).tags] == [["@new", f"={c}x"] for c in cells]
    if suffix == ".csv":
        for row in csv.reader(io.StringIO(copy.read_text())):
            for cell in row:
                assert not cell.lstrip().startswith(tuple("=+-@＝")) or float(cell) < 0


def test_it_says_when_tagged_documents_can_get_no_more(run, tmp_path):
    tagwright.train(posts(60)).save(tmp_path / "model")  # few of which have a second tag
    (path := tmp_path / "posts.csv").write_text(f"text,tags\n{BREAD} {CHESS},chess\n{BREAD},\n")
    said = run("apply", path, "--tagger", tmp_path / "model").stderr
    assert "get no more" in said
    assert "1 row changed" in said
    asked = "suggest", tmp_path / "model", BREAD, "--precision", 0.8
    assert "get no more" in run(*asked, "--given", "chess").stderr
    assert "get no more" not in run(*asked).stderr
