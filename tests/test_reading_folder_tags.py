"""Folders as tags."""

import pytest
from corpora import TOPICS, real_data

import tagwright

FILED = ["bread/a", "bread/b", "tea/c", "tea/green/d", "loose"]
TAGS = [("bread",), ("bread",), (), ("tea",), ("tea", "green")]


def write_notes(folder, names, suffix=".md", text="Some words"):
    for name in names:
        (path := folder / f"{name}{suffix}").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder


def tags(*data, **options):
    return [document.tags for document in tagwright.read(*data, **options)]


@pytest.mark.parametrize("suffix", [".md", ".txt"])
@pytest.mark.parametrize("around", ["", "my vault/", "content/_posts/2024/"])
def test_topic_folders_are_the_tags_of_untagged_documents(tmp_path, suffix, around):
    write_notes(tmp_path / around, FILED, suffix)
    assert tags(tmp_path) == TAGS
    assert not any(tags(tmp_path, folder_tags=False))


@pytest.mark.parametrize(
    "folders",
    [
        ["2023", "2024"],
        ["2024/01", "2024/02"],
        ["2024-03 March", "April 2024"],
        ["2024/Mai", "2024/Q3", "2024年5月"],
        ["journals", "pages"],
        ["bread"],
    ],
)
def test_other_folders_are_no_topics(tmp_path, folders):
    write_notes(tmp_path, [f"{folder}/{name}" for folder in folders for name in "abc"])
    assert not any(tags(tmp_path))


@pytest.mark.parametrize("name", ["index", "post"])
def test_a_folder_for_each_post_is_no_topic(tmp_path, name):
    assert not any(
        tags(write_notes(tmp_path, [f"{post}/{name}" for post in ("rye", "tea", "egg")]))
    )


def test_notes_with_tags_keep_to_those_unless_asked(tmp_path):
    write_notes(tmp_path, FILED, text="Some words #mine")
    assert set(tags(tmp_path)) == {("mine",)}
    assert tags(tmp_path, folder_tags=True) == [(*own, "mine") for own in TAGS]


def test_the_command_says_so(run, tmp_path):
    write_notes(tmp_path / "notes", FILED)
    said = "the folders that the documents lie in"
    assert said in run("train", tmp_path / "notes", "-o", tmp_path / "model").stderr
    assert said not in run("inspect", tmp_path / "notes", "--no-folder-tags").stdout


def test_real_notes():
    note = tagwright.read(real_data("samples/til.zip"))[0]
    assert (note.id, note.tags) == ("ab/apache-bench-length-errors.md", ("ab",))


@pytest.mark.parametrize("vault", ["vault", "bread/vault"])
def test_apply_does_not_write_a_notes_own_folder_into_it(run, tmp_path, model_path, vault):
    vault = tmp_path / vault
    write_notes(vault, ["bread/a", "bread/b", "chess/misfiled"], text=TOPICS["bread"])
    write_notes(vault, ["chess/c"], text=TOPICS["chess"])
    for _ in range(2):
        run("apply", vault, "--tagger", model_path, "--write")
        changed = [path for path in vault.rglob("*.md") if "tags:" in path.read_text()]
        assert changed == [vault / "chess/misfiled.md"]
    assert changed[0].read_text().startswith("---\ntags:\n  - bread\n---")


@pytest.mark.parametrize("named", ["bread", "bread/rye", "bread/rye/a.md", "bread/2024"])
@pytest.mark.parametrize("others_have_tags", [False, True])
def test_apply_to_a_part_does_as_for_the_whole(run, tmp_path, model_path, named, others_have_tags):
    write_notes(tmp_path, ["bread/rye/a", "bread/2024/b"], text=TOPICS["bread"])
    write_notes(tmp_path, ["chess/c", "chess/d"], text="A pawn" + " #chess" * others_have_tags)
    for _ in range(2):
        run("apply", tmp_path / named, "--tagger", model_path, "--write")
        assert (
            any("tags:" in path.read_text() for path in tmp_path.rglob("*.md")) == others_have_tags
        )


@pytest.mark.parametrize(
    ("vocabulary", "learned"),
    [("bread\nchess\n", {"bread", "chess"}), ("variant,tag\nkitchen,food\n", {"food", "games"})],
)
def test_train_reads_each_input_once(run, tmp_path, vocabulary, learned):
    write_notes(tmp_path / "notes/kitchen", "abcdef", text=f"bread {TOPICS['bread']}")
    write_notes(tmp_path / "notes/games", "abcdef", text=f"chess {TOPICS['chess']}")
    model = tmp_path / "model"
    said = run("train", tmp_path / "notes", "--vocabulary", "-", "-o", model, stdin=vocabulary)
    assert said.stderr.count("Read 12 documents") == 1
    assert set(tagwright.load(model).tags) == learned
