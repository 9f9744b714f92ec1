"""The references name exactly what exists, and every link leads somewhere."""

import inspect
import pkgutil
import re
import shlex
import tomllib

import click
import manual
import pytest
from commands import COMMANDS
from manual import PAGES, ROOT, text_of

import tagwright

FOR_MODELS = {
    "fit",
    "score",
    "rank",
    "snapshot",
    "names_suffice",
    "writes_set",
    "checkpointed",
    "threaded",
    "batch_characters",
    "learns_from_names",
    "learns_negatives",
    "began_with_names",
    "languages",
    "uses",
    "state_parts",
    "read_state",
    "check",
}
each_page = pytest.mark.parametrize("page", sorted(str(page.relative_to(ROOT)) for page in PAGES))


def options_of(name):
    return [one for one in COMMANDS[name].params if isinstance(one, click.Option)]


def flags_in(text):
    return re.findall(r"(?<![\w-])--?[a-z][\w-]*", text)


def rows_of(page):
    return [line[2:].split(" | ") for line in text_of(page).splitlines() if line.startswith("| ")]


def prose_of(page):
    return manual.FENCED.sub("", text_of(page))


def test_the_command_reference_has_every_command_and_option():
    rows = rows_of("docs/commands.md")
    groups = {row[0]: row[1] for row in rows if re.fullmatch("[A-Z]+", row[0])}
    listed = {}
    for usage, options, *_ in rows:
        if name := re.match("`([a-z ]+) ", usage):
            options = re.sub(r"\b[A-Z]+\b", lambda word: groups.get(word[0], ""), options)
            listed[name[1]] = sorted(flags_in(f"{usage} {options}"))
    assert listed == {name: sorted(one.opts[0] for one in options_of(name)) for name in COMMANDS}


def test_the_python_reference_has_every_public_name_and_signature():
    members = {f"Tagger.{name}" for name in vars(tagwright.Tagger) if name[0] != "_"}
    public = {*tagwright.__all__, *members} - {f"Tagger.{name}" for name in FOR_MODELS}
    listed = {"Tagger"}
    for first, *_ in rows_of("docs/python.md"):
        if found := re.fullmatch(r"`([\w.]+)(\(.*\))?`", first):
            name, written = found.groups()
            if name.startswith("tagwright."):
                assert pkgutil.resolve_name(name)
                continue
            listed.add(name)
            if written:
                own = inspect.signature(pkgutil.resolve_name(f"tagwright:{name}")).parameters
                bare = [p.replace(annotation=p.empty) for p in own.values() if p.name != "self"]
                assert written == str(inspect.Signature(bare)), name
    assert listed == public


@each_page
def test_examples_use_real_commands_options_and_extras(page):
    for line in manual.commands(page):
        if line.startswith("tagwright "):
            words = shlex.split(line.partition(" | ")[0], comments=True)[1:]
            name = words[0] if words[0] in COMMANDS else " ".join(words[:2])
            real = {flag for one in options_of(name) for flag in one.opts}
            assert {word for word in words if word[:2] == "--"} <= real, line
    extras = tomllib.loads(text_of("pyproject.toml"))["project"]["optional-dependencies"]
    for named in re.findall(r"pip install '\.\[([a-z,]+)\]'", text_of(page)):
        assert set(named.split(",")) <= set(extras)


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", prose_of(target), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
            assert anchor in slugs, link


def test_the_readme_links_to_every_page():
    pages = {page.relative_to(ROOT).as_posix() for page in PAGES if page.parent != ROOT}
    assert pages <= set(re.findall(r"\]\(([^)#]+)", text_of("README.md")))
