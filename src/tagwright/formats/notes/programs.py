"""What Obsidian, Logseq, Jekyll, Hugo and Zola take for a note's tags, and how each is known.

A program is recognised by its settings, in a note's folder or one above it. Several may share a
folder, as when a site is written in Obsidian, so each changes only the conventions it cares about.
"""

import json
import os
import re
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import yaml

from tagwright.formats.io.sources import HEAD, Source
from tagwright.formats.notes import hugo_config
from tagwright.formats.notes.inheritance import Table, hugo_cascade, jekyll_defaults, lower_keys
from tagwright.text.tag_names import hyphenated

Syntax = Literal["yaml", "toml", "json", "properties"]
Splitting = Literal["commas or spaces", "spaces", "never"]

_FENCED = re.compile(r"(?s)\s*(---|\+\+\+)(.*?\n)\1")
_ABOUT_THE_SITE = ("README.md", "readme.md", "LICENSE.md", "CHANGELOG.md", "CONTRIBUTING.md")
_NOT_IN_OBSIDIAN_TAGS = re.compile(r"[\s!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f\u2e00-\u2e7f]+")


@dataclass(frozen=True)
class Conventions:
    """The defaults are for a folder of no known program, and accept what any of them writes."""

    keys: tuple[str, ...] = ("tags", "tag")  # new tags go under the first
    is_named: bool = False  # the user chose those keys
    old_keys: tuple[str, ...] = ()  # read, but no longer shown by the program
    overriding_key: str = ""  # never split, and where it has a value the others are ignored
    exact_keys: bool = False  # `Tags` is not `tags`
    taxonomies: bool | None = None  # whether the keys are in that table; None for either place
    declared: tuple[str, ...] | None = None  # the only keys that the site can be built with
    splitting: Splitting = "commas or spaces"  # of a string of tags
    lists_only: bool = False  # a string is made a list when it is changed
    syntax: Syntax | None = None  # of new front matter, where the folder shows none
    properties: bool | None = None  # `key:: value` lines; None where a note starts with them
    hashtags: bool = True
    whole_hashtags: bool = True  # False reads `#node.js` as `node`, as release 0.2.0 did
    plain_names: bool = False  # only letters, digits, `_`, `-` and `/`
    is_editor: bool = False  # the notes are open in a program that shows their hashtags
    needs_front_matter: bool = False  # a file without it is no page
    passed_over: frozenset[Path] = frozenset()  # files and folders that hold no documents
    passed_names: tuple[str, ...] = ()  # endings of such files' paths
    # What the site gives a page that has no key of its own: for any path, and then for one note.
    defaults_of: Callable[[Path], Table] | None = field(default=None, compare=False)
    defaults: Table = field(default_factory=dict, compare=False)

    def spell(self, tag: str) -> str | None:
        """The tag in a form that the program accepts, if it has one."""
        if not self.plain_names:
            return tag
        if _NOT_IN_OBSIDIAN_TAGS.search(tag := hyphenated(tag)):
            tag = re.sub(r"(?<=\w)#", "-sharp-", tag.replace("++", "pp")).replace("+", "-plus-")
            tag = _NOT_IN_OBSIDIAN_TAGS.sub("-", re.sub("['’]", "", tag))
            tag = re.sub("-*/-*", "/", re.sub("-+", "-", tag)).strip("-")
        return tag if tag and not tag.isdecimal() else None


class Folders:
    """The conventions of each folder, on disk or among the `members` of an archive."""

    def __init__(self, keys: str | Sequence[str] = (), members: list[Source] | None = None) -> None:
        self._keys = tuple(filter(None, [keys] if isinstance(keys, str) else keys))
        self._members = None if members is None else {one.path: one for one in members}
        self._inner = {folder for path in self._members or () for folder in path.parents}
        self._found: dict[Path, Conventions] = {}
        self._places: dict[Path, Path] = {}
        self._settings: dict[Path, Table] = {}

    def conventions(self, note: Path) -> Conventions:
        found = self._of(folder := self._place(note.parent))
        if found.defaults_of and (defaults := found.defaults_of(folder / note.name)):
            found = replace(found, defaults=defaults)
            if found.overriding_key in defaults:  # it hides the note's other keys too
                found = replace(found, keys=(found.overriding_key,))
        return with_keys(found, self._keys)

    def passes_over(self, note: Path, named: Path | None = None) -> bool:
        """Whether the program takes this for no document. A folder that is `named` is wanted."""
        conventions = self._of(self._place(note.parent))
        if not conventions.passed_over:
            return False
        path = self._place(note.parent) / note.name
        places = conventions.passed_over.intersection([path, *path.parents])
        if places and named:
            places -= {self._place(named), *self._place(named).parents}
        return bool(places) or path.as_posix().endswith(conventions.passed_names)

    def has(self, path: Path) -> bool:
        if self._members is None:
            return os.path.exists(path)
        return path in self._members or path in self._inner

    def files_under(self, folder: Path) -> list[Path]:
        if self._members is None:
            return sorted(filter(os.path.isfile, folder.rglob("*")))
        return sorted(path for path in self._members if folder in path.parents)

    def settings(self, path: Path) -> Table:
        """By lower-case key. A file that is missing or broken says nothing about the notes."""
        if path not in self._settings:
            self._settings[path] = {}
            with suppress(OSError, KeyError, ValueError, RecursionError, yaml.YAMLError):
                if self.has(path):
                    self._settings[path] = lower_keys(self._parsed(path))
        return self._settings[path]

    def _parsed(self, path: Path) -> Any:
        """Of a note, its front matter."""
        with (Source.of(path) if self._members is None else self._members[path]).open() as file:
            text, suffix = file.read(HEAD).decode("utf-8-sig"), path.suffix
        if suffix == ".md" and (fenced := _FENCED.match(text)):
            text, suffix = fenced[2], ".toml" if fenced[1] == "+++" else ".yaml"
        if suffix in (".json", ".md"):
            return json.JSONDecoder().raw_decode(text.lstrip())[0]
        return tomllib.loads(text) if suffix == ".toml" else yaml.safe_load(text)

    def _place(self, folder: Path) -> Path:
        if folder not in self._places:
            self._places[folder] = folder.resolve() if self._members is None else folder
        return self._places[folder]

    def _of(self, folder: Path) -> Conventions:
        if folder not in self._found:
            found = Conventions() if folder.parent == folder else self._of(folder.parent)
            for program in _obsidian, _logseq, _jekyll, _hugo, _zola:
                found = program(found, folder, self) or found
            self._found[folder] = found
        return self._found[folder]


def with_keys(conventions: Conventions, keys: tuple[str, ...]) -> Conventions:
    """With the keys that the user named, if any, in place of the program's own."""
    if not keys or keys == conventions.keys[:1]:
        return conventions
    return replace(
        conventions, keys=keys, is_named=True, old_keys=(), overriding_key="", hashtags=False
    )


def _passing(found: Conventions, root: Path, *names: Any) -> Conventions:
    places = {root / name.strip("/") for name in names if isinstance(name, str) and name.strip("/")}
    return replace(found, passed_over=found.passed_over | places)


def _obsidian(found: Conventions, root: Path, folders: Folders) -> Conventions | None:
    """Since 1.9 it shows only a list under `tags`. `key:: value` there is Dataview's."""
    if not folders.has(own := root / ".obsidian"):
        return None
    templates = [
        folders.settings(own / "templates.json").get("folder"),
        folders.settings(own / "plugins/templater-obsidian/data.json").get("templates_folder"),
    ]
    daily = folders.settings(own / "daily-notes.json").get("template")
    usual = [] if any(templates) else ["Templates", "templates", "_templates"]
    found = _passing(found, root, *templates, *usual, ".trash", daily, daily and f"{daily}.md")
    if found.keys == Conventions.keys and not found.overriding_key:
        found = replace(found, keys=("tags",), old_keys=("tag",), taxonomies=False)
    return replace(
        found,
        lists_only=True,
        plain_names=True,
        properties=False,
        hashtags=True,
        is_editor=True,
        passed_names=(*found.passed_names, ".excalidraw.md"),
    )


def _logseq(found: Conventions, root: Path, folders: Folders) -> Conventions | None:
    """A page's tags are its property `tags::`. Its own folder holds backups of pages."""
    if not folders.has(root / "logseq/config.edn"):
        return None
    found = _passing(found, root, "logseq", "draws", "whiteboards")
    return replace(found, properties=True, syntax="properties", hashtags=True, is_editor=True)


def _site(found: Conventions, root: Path, *passed_over: Any, **own: Any) -> Conventions:
    """No site generator takes a hashtag for a tag."""
    found = _passing(found, root, *_ABOUT_THE_SITE, *passed_over)
    return replace(found, hashtags=found.is_editor, properties=False, old_keys=(), **own)


def _jekyll(found: Conventions, root: Path, folders: Folders) -> Conventions | None:
    """`tag` is never split and hides `tags`, which is split at spaces."""
    if root.name in ("_posts", "_drafts") and found.overriding_key:
        return replace(found, needs_front_matter=False)
    configs = [root / name for name in ("_config.yml", "_config.yaml", "_config.toml")]
    config, has_posts = next(filter(folders.has, configs), None), folders.has(root / "_posts")
    if not config and not has_posts:
        return None
    settings = folders.settings(config) if config else {}
    excluded = settings.get("exclude")
    if "defaults" in settings:
        found = replace(found, defaults_of=partial(jekyll_defaults, root, settings))
    return _site(
        found,
        root,
        *("_site", "_includes", "_layouts", "_templates", "scaffolds", "vendor"),
        *(excluded if isinstance(excluded, list) else ()),
        keys=("tags", "tag"),
        overriding_key="tag",
        exact_keys=True,
        taxonomies=False,
        splitting="spaces",
        syntax="yaml",
        needs_front_matter=has_posts and not found.is_editor,
    )


def _hugo(found: Conventions, root: Path, folders: Folders) -> Conventions | None:
    """A string is one tag, whatever it holds. A site may name its own taxonomies."""
    places = [root, root / "config/_default"] if folders.has(root / "config") else [root]
    names = [stem + end for stem in hugo_config.STEMS for end in hugo_config.ENDINGS]
    config = next((p / name for p in places for name in names if folders.has(p / name)), None)
    if not config or root.name == "_default":
        return None
    split = [path for name in hugo_config.FOLDERS for path in folders.files_under(root / name)]
    settings = hugo_config.joined([config, *split], folders.settings)
    # Many programs have a config.json with a base URL, so that alone is not enough.
    signs = [
        "baseurl" in settings,
        "taxonomies" in settings or "theme" in settings,
        "contentdir" in settings or folders.has(root / "content"),
        folders.has(root / "archetypes") or folders.has(root / "layouts"),
    ]
    if config.stem != "hugo" and (sum(signs) < 2 or "base_url" in settings):
        return None
    taxonomies = settings.get("taxonomies")
    plurals = list(map(str, taxonomies.values())) if isinstance(taxonomies, dict) else []
    return _site(
        found,
        root,
        *"archetypes themes layouts static public resources assets data i18n _vendor".split(),
        keys=(_main_taxonomy(plurals),),
        taxonomies=False,
        splitting="never",
        lists_only=True,
        defaults_of=partial(hugo_cascade, root, settings, folders.settings),
    )


def _zola(found: Conventions, root: Path, folders: Folders) -> Conventions | None:
    """Tags are a list in `taxonomies`. One that is not declared, or on a section, stops a build."""
    settings = folders.settings(root / "zola.toml") or folders.settings(root / "config.toml")
    if "base_url" not in settings or not (
        "taxonomies" in settings or folders.has(root / "content")
    ):
        return None
    taxonomies = settings.get("taxonomies")
    tables = taxonomies if isinstance(taxonomies, list) else []
    declared = tuple(str(one.get("name")) for one in tables if isinstance(one, dict))
    languages = settings.get("languages")
    sections = [f"/_index.{code}.md" for code in languages] if isinstance(languages, dict) else []
    return _site(
        found,
        root,
        *("themes", "templates", "static", "public"),
        keys=(_main_taxonomy(declared),),
        declared=declared,
        exact_keys=True,
        taxonomies=True,
        lists_only=True,
        syntax="toml",
        passed_names=(*found.passed_names, "/_index.md", *sections),
    )


def _main_taxonomy(names: Sequence[str]) -> str:
    return next((name for name in ("tags", "tag", "topics", *names) if name in names), "tags")
