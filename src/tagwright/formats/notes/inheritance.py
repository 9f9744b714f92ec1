"""The values that a page gets from its site: Jekyll's `defaults` and Hugo's `cascade`."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

Table = dict[str, Any]
_OLD_TYPES = {"page": "pages", "post": "posts", "draft": "drafts"}
_GLOB_PART = re.compile(r"\*\*/?|\[[^\]]+\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


def jekyll_defaults(root: Path, config: Table, page: Path) -> Table:
    """Of the page's scopes the longest path wins, then one with a type, then the last."""
    source = root / str(config.get("source") or "")
    if not page.is_relative_to(source):
        return {}
    collections = f"{config.get('collections_dir') or ''}/"
    path = page.relative_to(source).as_posix().removeprefix(collections)
    first, kind = path.partition("/")[0], "pages"
    if {"_posts", "_drafts"}.intersection(path.split("/")):
        kind = "posts"
    elif first.startswith("_"):
        kind = first[1:]
    ranked = []
    for entry in _tables(config.get("defaults")):
        scope = _table(entry.get("scope"))
        within, wanted = (
            str(scope.get("path") or "").removeprefix("/"),
            str(scope.get("type", kind)),
        )
        start = within.removeprefix(collections)
        is_within = _glob(f"{start}**").fullmatch(path) if "*" in start else path.startswith(start)
        if is_within and _OLD_TYPES.get(wanted, wanted) == kind:
            ranked.append(((len(within), "type" in scope), _table(entry.get("values"))))
    ranked.sort(key=lambda pair: pair[0])
    return {key: value for _, own in ranked for key, value in own.items() if value is not None}


def hugo_cascade(root: Path, config: Table, settings: Callable[[Path], Table], page: Path) -> Table:
    """The nearest section wins, and within one the first entry. `settings` reads an `_index.md`."""
    languages = {code: lower_keys(own) for code, own in lower_keys(config.get("languages")).items()}
    folders = _content_folders(root, config, languages)
    content = next((folder for folder in page.parents if folder in folders), None)
    if content is None:
        return {}
    stem, _, code = page.stem.rpartition(".")
    code = code.lower()
    stem, language = (stem, code) if code in languages else (page.stem, folders[content])
    spellings = language, re.sub(r"-\w\w$", lambda region: region[0].upper(), language)
    names = [f"_index.{one}.md" for one in dict.fromkeys(spellings)]
    names += ["_index.md"] * (language == folders[content])
    sections = page.parents[: page.parents.index(content) + 1]
    site = config | languages.get(language, {})  # a language's cascade replaces the site's
    sources = [*(settings(folder / name) for folder in sections for name in names), site]
    if not (entries := [one for source in sources for one in _tables(source.get("cascade"))]):
        return {}
    kind = "page" if stem != "_index" else "home" if page.parent == content else "section"
    # Hugo matched the file's path until 0.123, and has matched the page's since.
    paths = page, page.parent if stem in ("index", "_index") else page.with_name(stem)
    facts = {
        "path": ["/" + "/".join(path.relative_to(content).parts) for path in paths],
        "kind": [kind],
        "environment": ["production"],
    }
    values: Table = {}
    for entry in map(lower_keys, entries):
        target = lower_keys(entry.get("target") or entry.get("_target"))
        is_meant = all(_matches(target.get(key), own) for key, own in facts.items())
        if is_meant and _is_for(language, target):
            values = entry | lower_keys(entry.get("params")) | values
    return values


def _content_folders(root: Path, config: Table, languages: dict[str, Table]) -> dict[Path, str]:
    """Each with the language of its pages, where a file's name does not give one."""
    default = str(config.get("defaultcontentlanguage") or "en").lower()
    folders = {root / str(config.get("contentdir") or "content"): default}
    for mount in map(lower_keys, _tables(lower_keys(config.get("module")).get("mounts"))):
        if mount.get("target") == "content":
            meant = (code for code in (default, *languages) if _is_for(code, mount))
            folders[root / str(mount.get("source"))] = next(meant, default)
    for code, own in languages.items():
        if "contentdir" in own:
            folders[root / str(own["contentdir"])] = code
    return folders


def _is_for(language: str, target: Table) -> bool:
    """By `lang`, or by the list that has replaced it, in which `! ` leaves a language out."""
    matrix = lower_keys(lower_keys(target.get("sites")).get("matrix"))
    listed = matrix.get("languages") or target.get("lang") or []
    patterns = list(map(str, listed if isinstance(listed, list) else [listed]))
    if any(_matches(one[2:], [language]) for one in patterns if one.startswith("! ")):
        return False
    wanted = [one for one in patterns if not one.startswith("! ")]
    return not wanted or any(_matches(one, [language]) for one in wanted)


def _matches(pattern: Any, names: list[str]) -> bool:
    return not pattern or any(_glob(str(pattern).lower()).fullmatch(one.lower()) for one in names)


@lru_cache(256)
def _glob(pattern: str) -> re.Pattern[str]:
    """With braces, and with a `*` that stops at a slash, both of which `fnmatch` lacks."""
    parts, depth = [], 0
    for part in _GLOB_PART.findall(pattern):
        depth += (part == "{") - (part == "}")
        if part == "," and depth:
            parts.append("|")
        elif part.startswith("[") and part[1:]:
            parts.append("[" + re.sub("^!", "^", part[1:]))
        else:
            parts.append(_WILDCARDS.get(part) or re.escape(part))
    try:
        return re.compile("".join(parts))
    except re.error:
        return re.compile(re.escape(pattern))


def _table(value: Any) -> Table:
    return value if isinstance(value, dict) else {}


def _tables(value: Any) -> Iterator[Table]:
    return filter(None, map(_table, value if isinstance(value, list) else [value]))


def lower_keys(value: Any) -> Table:
    return {str(key).lower(): own for key, own in _table(value).items()}
