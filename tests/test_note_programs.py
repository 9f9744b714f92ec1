"""Notes are read and written as Obsidian, Logseq, Jekyll, Hugo and Zola do."""

import os
import shutil
import subprocess
import zipfile

import pytest

import tagwright
from tagwright.editing.choices import Choice
from tagwright.editing.note_choices import plan_note_choices

BREAD = "Knead dough, yeast, flour: bread loaf crust. Knead bread dough.\n"
SETTINGS = {
    "none": {},
    "obsidian": {".obsidian/templates.json": '{"folder": "Meta/Forms"}'},
    "logseq": {"logseq/config.edn": "{}"},
    "jekyll": {"_config.yml": "title: Loaves\n"},
    "hugo": {"config.toml": 'baseURL = "https://example.org"\n', "content/.keep": ""},
    "zola": {"config.toml": 'base_url = "https://example.org"\ntaxonomies = [{name = "tags"}]\n'},
}


@pytest.fixture
def make(tmp_path):
    def make(program, files):
        for name, text in (SETTINGS[program] | files).items():
            (path := tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return tmp_path / "site"

    return make


@pytest.fixture
def add(run, model_path):
    return lambda *more, **options: run(
        "apply", *more, "--tagger", model_path, "--write", **options
    )


@pytest.fixture
def merge(run, tmp_path):
    def merge(folder, *rows):
        (merges := tmp_path / "merges.csv").write_text("\n".join(["variant,tag", *rows, ""]))
        return run("apply", folder, "--vocabulary", merges, "--write")

    return merge


def yaml(*lines):
    return "\n".join(["---", *lines, "---", ""])


def toml(*lines):
    return yaml(*lines).replace("---", "+++")


def tags_in(folder, **options):
    return {note.id: list(note.tags) for note in tagwright.read(folder, **options)}


@pytest.mark.parametrize(
    ("program", "before", "tags", "after"),
    [
        ("jekyll", yaml("tag: film noir"), ["film noir"], yaml("tag: [film noir, bread]")),
        ("jekyll", yaml("tag: a", "tags: [b]"), ["a"], yaml("tag: [a, bread]", "tags: [b]")),
        ("jekyll", yaml("tag:", "tags: a b"), ["a", "b"], yaml("tag:", "tags: a b bread")),
        ("jekyll", yaml("Tags: [a]"), [], yaml("Tags: [a]", "tags:", "  - bread")),
        ("jekyll", yaml("tags: [a]") + "#b ", ["a"], yaml("tags: [a, bread]") + "#b "),
        ("obsidian", yaml("tags: a, b"), ["a", "b"], yaml("tags: [a, b, bread]")),
        ("obsidian", yaml("tag: a"), ["a"], yaml("tag: a", "tags:", "  - bread")),
        ("obsidian", "up:: a\n", [], yaml("tags:", "  - bread") + "up:: a\n"),
        ("hugo", yaml("tags: a b"), ["a b"], yaml("tags: [a b, bread]")),
        ("hugo", yaml("tag: a"), [], yaml("tag: a", "tags:", "  - bread")),
        ("hugo", '{"tags": ["a"]}\n', ["a"], '{"tags": ["a", "bread"]}\n'),
        ("hugo", '{\n\t"a": {}\n}\n', [], '{\n\t"a": {},\n\t"tags": ["bread"]\n}\n'),
        ("zola", toml("[extra]"), [], toml("[extra]", "[taxonomies]", 'tags = ["bread"]')),
        ("zola", yaml("tags: [a]"), [], yaml("tags: [a]", "taxonomies:", "  tags:", "    - bread")),
        (
            "zola",
            yaml("taxonomies:", "  tags: [a]"),
            ["a"],
            yaml("taxonomies:", "  tags: [a, bread]"),
        ),
        (
            "zola",
            toml('taxonomies = {tags = ["a"]}'),
            ["a"],
            toml('taxonomies = {tags = ["a", "bread"]}'),
        ),
        ("zola", toml("taxonomies = {}"), [], toml('taxonomies = {tags = ["bread"]}')),
        ("logseq", "- ", [], "tags:: bread\n\n- "),
        ("logseq", "- id:: 1\n- ", [], "- id:: 1\n  tags:: bread\n- "),
        ("logseq", "tags::\n\n- #[[a b]] ", ["a b"], "tags:: bread\n\n- #[[a b]] "),
        ("none", "tags:: [[a, b]], c\n", ["a, b", "c"], "tags:: [[a, b]], c, [[bread]]\n"),
        ("none", yaml("tags: [#a #b]"), ["a", "b"], yaml("tags: [a, b, bread]")),
        ("none", yaml("tags: [a, #b]"), ["a", "b"], yaml("tags: [a, b, bread]")),
        ("none", yaml("tags: #a #b", "c: d"), ["a", "b"], yaml("tags: [a, b, bread]", "c: d")),
        ("none", yaml("tags:", "- a", "- #b"), ["a", "b"], yaml("tags: [a, b, bread]")),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_reading_adding_and_undoing(make, add, run, program, before, tags, after, end):
    before, after = ((head + BREAD).replace("\n", end) for head in (before, after))
    site = make(program, {"a.md": before})
    assert tags_in(site) == {"a.md": tags}
    add(site)
    assert (site / "a.md").read_bytes().decode() == after
    assert tags_in(site) == {"a.md": tags}
    assert "No note was changed" in add(site).stderr
    run("apply", site, "--undo")
    assert (site / "a.md").read_bytes().decode() == before


@pytest.mark.parametrize(
    ("program", "before", "after"),
    [
        ("obsidian", yaml("tags: [ml, cs, y]") + "#ml", None),
        ("logseq", "tags:: ml\n- #ml", "tags:: machine learning\n- #[[machine learning]]"),
        ("none", "#c# #c++ #c++17 #c.js #c/d #c. ", "#c# #c++ #c++17 #c.js #c/d #c-lang. "),
        ("hugo", '{"tags": [\n"c-lang",\n"c"\n]}\n#c', '{"tags": [\n"c-lang"\n]}\n#c'),
    ],
)
def test_a_variant_is_rewritten_as_the_program_shows_it(make, merge, run, program, before, after):
    after = after or yaml("tags: [machine-learning, c-sharp, y]") + "#machine-learning"
    site = make(program, {"a.md": before})
    rows = ["ml,machine learning", "c,c-lang", "cs,c#", "y,2024"]
    merge(site, *rows)
    assert (site / "a.md").read_text() == after
    assert "No note was changed" in merge(site, *rows).stderr
    run("apply", site, "--undo")
    assert (site / "a.md").read_text() == before


@pytest.mark.parametrize(
    ("others", "new"),
    [
        (yaml("Tags: ['a', 'b']"), yaml("Tags: ['bread']")),
        (yaml("tags:", "- Ant", "- Bee", "- Cod"), yaml("tags:", "- Bread")),
        (yaml("tags: a, b"), yaml("tags: bread")),
        (yaml("tags:", '    - "#a"'), yaml("tags:", '    - "#bread"')),
        (toml("[taxonomies]", "tags = ['a']"), toml("[taxonomies]", "tags = ['bread']")),
        ('{"tags": ["a"]}\n', '{\n  "tags": ["bread"]\n}\n'),
        ("tags:: [[a]]\n", "tags:: [[bread]]\n\n"),
    ],
)
@pytest.mark.parametrize("named", ["", "new.md"])
def test_a_note_without_tags_takes_its_folders_style(make, add, run, others, new, named):
    files = {"1.md": others + "zzqx", "2.md": others + "vvkj", "3.md": yaml("tag: [FAQ]") + "qqj"}
    site = make("none", files | {"new.md": BREAD})
    add(site / named)
    assert (site / "new.md").read_text() == new + BREAD
    run("apply", site, "--undo")
    assert (site / "new.md").read_text() == BREAD


@pytest.mark.parametrize(
    ("program", "name", "text"),
    [
        ("obsidian", "Meta/Forms/a.md", BREAD),
        ("obsidian", "a.md", yaml("tags: <% tp.file.folder() %>") + BREAD),
        ("none", "a.md", yaml("created: {{date}}") + BREAD),
        ("none", "a.md", BREAD + "<% tp.date.now() %>"),
        ("none", "a.md", yaml("title: Bread dough", "redirect: /b")),
        ("none", "a.md", "# Knead bread dough\n"),
        ("jekyll", "a.md", yaml("redirect_to: /b") + BREAD),
        ("jekyll", "_includes/a.md", BREAD),
        ("hugo", "archetypes/a.md", toml("a = {{ .Date }}") + BREAD),
        ("hugo", "themes/a/exampleSite/content/a.md", BREAD),
        ("zola", "content/_index.md", toml() + BREAD),
        ("logseq", "logseq/bak/pages/a.md", BREAD),
    ],
)
def test_what_is_no_document(make, add, tmp_path, program, name, text):
    about = yaml("title: On {{ braces }}") + "`<% tp.date.now() %>` " + BREAD
    site = make(program, {name: text, "b.md": about})
    archive = shutil.make_archive(tmp_path / "packed", "zip", site)
    assert list(tags_in(site)) == list(tags_in(archive)) == ["b.md"]
    assert "Changed 1 note" in add(site).stderr
    assert (site / name).read_text() == text


def test_paths_can_be_excluded(make, add):
    site = make("none", dict.fromkeys(["a.md", "a.de.md", "b/drafts/c.md", "d/e/f.md"], BREAD))
    globs = ["drafts/", "*.de.md", "d/**/*.md"]
    assert list(tags_in(site, exclude_path=globs)) == ["a.md"]
    assert "Changed 1 note" in add(site, *(f"--exclude-path={glob}" for glob in globs)).stderr


def test_any_key_can_hold_the_tags(make, add, run):
    before = yaml("tags: [a]", "categories: [b]") + BREAD
    site = make("hugo", {"a.md": before})
    add(site, "--tags-column", "categories")
    (site / "a.md").write_text((site / "a.md").read_text().replace("[a]", "[a, bread]"))
    assert tags_in(site, tags_column="categories") == {"a.md": ["b"]}
    assert tags_in(site) == {"a.md": ["a", "bread"]}
    run("apply", site, "--undo")
    assert (site / "a.md").read_text() == before.replace("[a]", "[a, bread]")


def test_a_taxonomy_that_zola_would_refuse_is_not_written(make, add):
    site = make("none", {"config.toml": 'base_url = "/"', "content/a.md": toml() + BREAD})
    assert "no taxonomy 'tags'" in add(site, status=1).stderr


@pytest.mark.parametrize(
    "settings", [{"config.toml": 'base_url = "/"'}, {"config.json": '{"baseUrl": "/"}'}]
)
def test_another_programs_settings_make_no_site(make, settings):
    site = make("none", settings | {"a.md": yaml("tags: a b") + "#c d"})
    assert tags_in(site) == {"a.md": ["a", "b", "c"]}


def test_an_unreadable_note_is_named_and_skipped(make, run):
    site = make("none", {"a.md": "#a b", "b.md": yaml("tags: [a") + "b"})
    (site / "c.md").write_bytes(b"caf\xe9")
    assert tags_in(site) == {"a.md": ["a"]}
    said = run("inspect", site).stderr
    assert "b.md: line 2" in said
    assert "c.md: it is not UTF-8" in said


def test_file_names_that_are_not_utf8(make, add, run, tmp_path):
    site = make("none", {})
    try:
        path = site / os.fsdecode(b"\xff") / os.fsdecode(b"caf\xe9.md")
        path.parent.mkdir(parents=True)
    except (OSError, UnicodeError):
        pytest.skip("this file system allows only UTF-8")
    path.write_text(BREAD)
    add(site)
    assert tags_in(site) == {"\\xff/caf\\xe9.md": []}
    assert "caf" in run("inspect", path, "--documents").stdout
    run("apply", site, "--undo")
    assert path.read_text() == BREAD


@pytest.mark.parametrize(("raw", "name"), [("é".encode(), "é.md"), (b"\x82e", "ée.md")])
def test_names_in_a_zip_without_the_utf8_flag(tmp_path, raw, name):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("QQ.md", BREAD)
    path.write_bytes(path.read_bytes().replace(b"QQ.md", raw + b".md"))
    assert list(tags_in(path)) == [name]


LIQUID = "{% for post in site.tags.bread %}{{ post.title }} {% endfor %}"
SITES = {
    "hugo": (
        ["hugo", "--quiet"],
        "public/tags/bread/index.html",
        {
            "archetypes/default.md": toml("date = {{ .Date }}"),
            "layouts/_default/list.html": "{{ range .Pages }}{{ .Title }} {{ end }}",
            "content/1.md": yaml("title: one", "tags: a b") + BREAD,
            "content/2.md": toml('title = "two"', "[params]") + BREAD,
            "content/3.md": '{"title": "three"}\n' + BREAD,
        },
    ),
    "jekyll": (
        ["jekyll", "build", "--quiet"],
        "_site/index.html",
        {
            "index.html": yaml() + LIQUID,
            "_posts/2020-01-01-a.md": yaml("title: one", "tag: a b", "tags: [c]") + BREAD,
            "_posts/2020-01-02-b.md": yaml("title: two", "tags: a b") + BREAD,
            "_posts/2020-01-03-c.md": yaml("title: three") + BREAD,
        },
    ),
    "zola": (
        ["zola", "build"],
        "public/tags/bread/index.html",
        {
            "templates/tags/list.html": "",
            "templates/tags/single.html": "{% for p in term.pages %}{{ p.title }} {% endfor %}",
            "content/_index.md": toml() + BREAD,
            "content/1.md": yaml("title: one", "taxonomies:", "  tags: [a]") + BREAD,
            "content/2.md": toml('title = "two"', "[extra]") + BREAD,
            "content/3.md": yaml("title: three") + BREAD,
        },
    ),
}


@pytest.mark.parametrize("program", SITES)
def test_the_built_site_shows_the_added_tag(make, add, program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    command, page, files = SITES[program]
    add(site := make(program, files))
    subprocess.run(command, cwd=site, check=True)
    assert sorted((site / page).read_text().split()) == ["one", "three", "two"]


DEFAULTS = """
defaults:
  - {scope: {path: "notes/_posts"}, values: {tags: "near by"}}
  - {scope: {path: "", type: posts}, values: {tags: [far]}}
  - {scope: {path: ""}, values: {tags: [any]}}
  - {scope: {path: "s*/_posts"}, values: {tag: film noir}}
"""
CASCADE = """
baseURL = "https://example.org"
[[cascade]]
tags = ["far"]
_target = {path = "/{news,blog}/**", kind = "page"}
"""
# Each page's front matter, and the tags that it has before any is added.
INHERITING = {
    "jekyll": (
        ["jekyll", "build", "--quiet"],
        "_site/index.html",
        {
            "_config.yml": DEFAULTS,
            "index.html": yaml()
            + "{% for p in site.posts %}{{ p.title }}:{{ p.tags | join: ',' }};{% endfor %}",
        },
        {
            "_posts/2020-01-01-a.md": ([], ["far"]),
            "_posts/2020-01-01-b.md": (["tags: [own]"], ["own"]),
            "_posts/2020-01-01-c.md": (["tags:"], ["far"]),
            "_posts/2020-01-01-d.md": (["tags: []"], []),
            "_posts/2020-01-01-e.md": (["tag: own"], ["own"]),
            "_posts/2020-01-01-f.md": (["tag:"], ["far"]),
            "notes/_posts/2020-01-01-g.md": ([], ["near", "by"]),
            "screen/_posts/2020-01-01-h.md": (["tags: [hidden]"], ["film noir"]),
        },
    ),
    "hugo": (
        ["hugo", "--quiet"],
        "public/index.html",
        {
            "config.toml": CASCADE,
            "layouts/index.html": "{{ range site.RegularPages }}{{ .Title }}:"
            '{{ range .GetTerms "tags" }}{{ .Title }},{{ end }};{{ end }}',
            "content/blog/rye/_index.md": toml("[cascade]", 'Tags = ["near", "by"]'),
            "content/food/_index.md": '{"cascade": [{"_target": {"path": "/*/a*"}, "tags":"a b"}]}',
        },
        {
            "content/blog/a.md": ([], ["far"]),
            "content/blog/b.md": (["tags: [own]"], ["own"]),
            "content/blog/c.md": (["tags:"], []),
            "content/blog/rye/d/index.md": ([], ["near", "by"]),
            "content/food/a.md": ([], ["a b"]),
            "content/food/b.md": ([], []),
        },
    ),
}


@pytest.mark.parametrize("program", INHERITING)
def test_inherited_tags_are_read_and_outlast_an_addition(make, add, merge, run, program):
    command, listing, files, pages = INHERITING[program]
    notes = {name: yaml(f"title: {name}", *lines) + BREAD for name, (lines, _) in pages.items()}
    site, tags = make(program, files | notes), {name: own for name, (_, own) in pages.items()}

    def check_built(expected):
        if shutil.which(program):
            subprocess.run(command, cwd=site, check=True)
            rows = (row.split(":") for row in (site / listing).read_text().split(";")[:-1])
            shown = {name: list(filter(None, own.lower().split(","))) for name, own in rows}
            assert shown == expected

    assert tags_in(site) == tags
    check_built(tags)
    add(site)
    assert tags_in(site) == tags
    check_built({name: [*own, "bread"] for name, own in tags.items()})
    run("apply", site, "--undo")
    assert {name: (site / name).read_text() for name in notes} == notes
    merge(site, "far,distant")
    merged = {name: [tag.replace("far", "distant") for tag in own] for name, own in tags.items()}
    assert tags_in(site) == merged
    assert "No note was changed" in merge(site, "far,distant").stderr


TWO = 'baseURL = "https://example.org"\n[languages.en]\nweight = 1\n[languages.de]\nweight = 2\n'
MOUNT = '[[module.mounts]]\nsource = "content/{0}"\ntarget = "content"\nlang = "{0}"\n'
DEFAULT = "config/_default/"


def cascade(within="", tag="brot"):
    return f'[{within}cascade]\ntags = ["{tag}"]\n'


# The files beside `hugo.toml`, or in its place, and the tags of an English and a German page.
LANGUAGES = {
    "in the one file": ({"hugo.toml": TWO + cascade("languages.de.")}, "", "brot"),
    "in capitals": ({"hugo.toml": TWO.replace("de", "DE") + cascade("languages.DE.")}, "", "brot"),
    "in languages.toml": ({DEFAULT + "languages.toml": cascade("de.")}, "", "brot"),
    "in languages.de.yaml": ({DEFAULT + "languages.de.yaml": "cascade: {tags: [a]}"}, "", "a"),
    "in hugo.en.toml": ({DEFAULT + "hugo.en.toml": cascade()}, "brot", ""),
    "in cascade.toml": ({DEFAULT + "cascade.toml": 'tags = ["all"]'}, "all", "all"),
    "not outside the folder": ({"hugo.de.toml": cascade()}, "", ""),
    "not among the params": ({DEFAULT + "params.de.toml": cascade()}, "", ""),
    "as in production": (
        {
            DEFAULT + "hugo.de.toml": cascade(tag="default"),
            "config/production/hugo.de.toml": cascade(),
            "config/staging/hugo.de.toml": cascade(tag="staging"),
        },
        "",
        "brot",
    ),
}


def bilingual(make, files, names=("content/a.md", "content/a.de.md")):
    terms = '{{ range .GetTerms "tags" }}{{ .Title }}{{ end }}'
    layout = "{{ range site.RegularPages }}" + terms + "{{ end }}."
    pages = dict.fromkeys(names, yaml("title: a") + BREAD)
    return make("none", {"hugo.toml": TWO, "layouts/index.html": layout} | pages | files)


@pytest.mark.parametrize("case", LANGUAGES)
def test_each_language_has_the_cascade_that_hugo_gives_it(make, tmp_path, case):
    files, english, german = LANGUAGES[case]
    site = bilingual(make, files)
    for place in site, shutil.make_archive(tmp_path / "packed", "zip", site):
        found = tags_in(place)
        assert [found["content/a.md"], found["content/a.de.md"]] == [
            english.split(),
            german.split(),
        ]
    if shutil.which("hugo"):
        subprocess.run(["hugo", "--quiet"], cwd=site, check=True)
        built = [(site / "public" / home / "index.html").read_text() for home in ("", "de")]
        assert [one.lower() for one in built] == [f"{english}.", f"{german}."]


@pytest.mark.parametrize(
    "more",
    [
        cascade(tag="all") + cascade("languages.de."),
        "".join(
            f'[[cascade]]\ntags = ["{tag}"]\ntarget.sites.matrix.languages = {codes}\n'
            for tag, codes in [("all", '"! de"'), ("brot", '["fr", "d*"]')]
        ),
    ],
)
@pytest.mark.parametrize("is_mounted", [True, False])
def test_a_folder_gives_its_pages_their_language(make, more, is_mounted):
    files, codes = {"hugo.toml": TWO + more}, ("en", "de")
    for code in codes:
        if is_mounted:
            files["hugo.toml"] += MOUNT.format(code)
        else:
            files[f"{DEFAULT}languages.{code}.toml"] = f'contentDir = "content/{code}"'
    site = bilingual(make, files, [f"content/{code}/a.md" for code in codes])
    assert tags_in(site) == {"content/en/a.md": ["all"], "content/de/a.md": ["brot"]}


@pytest.mark.parametrize("code", ["pt-br", "pt-BR"])
def test_a_language_may_name_a_region(make, code):
    files = {"hugo.toml": TWO + "[languages.pt-BR]", f"content/_index.{code}.md": toml(cascade())}
    site = bilingual(make, files, ["content/a.md", f"content/a.{code}.md"])
    assert tags_in(site) == {"content/a.md": [], f"content/a.{code}.md": ["brot"]}


def test_a_taxonomy_may_be_named_in_a_file_of_its_own(make):
    files = {
        DEFAULT + "taxonomies.toml": 'topic = "topics"',
        "content/b.md": yaml("topics: [b]") + BREAD,
    }
    assert tags_in(bilingual(make, files))["content/b.md"] == ["b"]


def test_an_inherited_tag_is_read_from_an_archive_and_can_be_removed(make, tmp_path):
    name = "_posts/2020-01-01-a.md"
    site = make("jekyll", {"_config.yml": DEFAULTS, name: yaml("title: a") + BREAD})
    assert tags_in(shutil.make_archive(tmp_path / "packed", "zip", site)) == {name: ["far"]}
    choices = {"/".join((site / name).parts): Choice(removed=["far"])}
    plan_note_choices(site, choices, tagwright.Vocabulary()).write()
    assert (site / name).read_text() == yaml("title: a", "tags: []") + BREAD
    assert tags_in(site) == {name: []}
