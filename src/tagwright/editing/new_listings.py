"""Giving tags to a note that has no key for them, in the style of the notes around it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tagwright.editing.listings import flow, line_end, line_start, quote, splice
from tagwright.errors import InputError
from tagwright.formats.notes.front_matter import FrontMatter, Listing, split_tags
from tagwright.formats.notes.markdown import Note
from tagwright.formats.notes.programs import Conventions, Syntax

_TOML_TABLE = re.compile(r"(?m)^[ \t]*\[")
_TOML_TAXONOMIES = re.compile(r"(?m)^[ \t]*\[taxonomies\].*\n")
_TOML_DOTTED = re.compile(r"(?m)^[ \t]*taxonomies\.")
_INLINE_TAXONOMIES = re.compile(r"(?m)^taxonomies[ \t]*[:=][ \t]*\{(?=\s*(\})?)")
_YAML_TAXONOMIES = re.compile(r"(?m)^taxonomies:[ \t]*(?:#.*)?\r?\n(?=([ \t]*))")
_BROKEN_FRONT_MATTER = re.compile(r'\s*(?:\{\s*"|(?:---|\+\+\+)\s+[\w-]+\s*[:=])')


class Style(NamedTuple):
    """How a note lists its tags."""

    syntax: Syntax = "yaml"
    key: str = ""
    in_taxonomies: bool = False
    layout: str = "block"  # as `Listing.style`
    gap: str = "  "  # before a dash, or between the tags of a string
    like: str = ""  # how an item begins: with a quote, or with brackets
    sign: str = ""  # `#`, where the tags have it


def styles_of(note: Note) -> list[Style]:
    """Those of its lists that are fit to be copied."""
    if not note.front:
        return []
    old = note.conventions.old_keys
    fit = [one for one in note.front.listings if one.tags and one.key.lower() not in old]
    fit = [one for one in fit if one.style != "hashes" and note.source[one.start] not in "&!"]
    return [_style(note.source, note.front.syntax, one) for one in fit]


def _style(source: str, syntax: Syntax, listing: Listing) -> Style:
    first, gap = listing.items[0], ""
    if listing.style == "block":
        gap = source[line_start(source, listing.start) : listing.start]
        gap = gap[2:] if listing.in_taxonomies else gap
    elif listing.style == "string" and (tags := split_tags(first.value, listing.splitting))[1:]:
        gap = first.value[tags[0].end() : tags[1].start()].removesuffix("#")
    opening = re.match(r"""["']|#?\[\[|#|""", source[first.start : first.end])
    sign = "#" * first.value.startswith("#")
    like = opening[0] if opening else ""
    return Style(syntax, listing.key, listing.in_taxonomies, listing.style, gap, like, sign)


def usual_style(styles: Iterable[Style], syntax: Syntax | None) -> Style | None:
    """The commonest, in each respect in turn, among those in this syntax if there are any."""
    left = list(styles)
    left = [style for style in left if style.syntax == syntax] or left
    for part in range(len(Style._fields)) if left else ():
        [(commonest, _)] = Counter(style[part] for style in left).most_common(1)
        left = [style for style in left if style[part] == commonest]
    return next(iter(left), None)


def create_listing(note: Note, source: str, tags: Sequence[str], usual: Style | None) -> str:
    """Add a key with these tags to `source`, and front matter around it if there is none."""
    style, front, end = _fitted(usual, note), note.front, line_end(source)
    if note.conventions.declared is not None and style.key not in note.conventions.declared:
        raise InputError(f"the site has no taxonomy {style.key!r}. Declare it in config.toml.")
    tags = [style.sign + tag for tag in tags]
    if not front:
        if _BROKEN_FRONT_MATTER.match(source):
            raise InputError("its front matter is not valid JSON, or is never closed.")
        fences = {"yaml": ("---", "---"), "toml": ("+++", "+++"), "json": ("{", "}")}
        first, last = (f"{fence}{end}" for fence in fences.get(style.syntax, ("", "")))
        first *= style.syntax in fences
        source, place = first + last + source, len(first)
        front = FrontMatter(style.syntax, place, place, place, {}, [])
    if style.syntax == "properties":
        value = ", ".join(quote(tag, "properties", style.like) for tag in tags)
        before = "  " * source.endswith("- ", 0, front.start)
        if front.end and source[front.end - 1] not in "\r\n":
            before = end + before
        return splice(source, front.end, front.end, f"{before}{style.key}:: {value}{end}")
    if style.syntax == "json":
        return _in_json(source, front, f"{json.dumps(style.key)}: {flow(tags, 'json')}", end)
    if style.in_taxonomies and (table := _INLINE_TAXONOMIES.search(source, front.start, front.end)):
        entry = style.key + (": " if style.syntax == "yaml" else " = ") + flow(tags, style.syntax)
        return splice(source, table.end(), table.end(), entry + ", " * (not table[1]))
    if style.syntax == "toml":
        place, lines = _in_toml(source, front, style, tags)
    else:
        place, lines = _in_yaml(source, front, style, _yaml_lines(style, tags, note.conventions))
    return splice(source, place, place, "".join(line + end for line in lines))


def _fitted(usual: Style | None, note: Note) -> Style:
    """The folder's style, as far as this note's syntax and its program allow."""
    conventions = note.conventions
    style = usual or Style(conventions.syntax or "yaml", conventions.keys[0])
    if conventions.overriding_key and style.key not in conventions.keys:
        style = style._replace(key=conventions.keys[0])
    syntax = note.front.syntax if note.front else style.syntax
    if not note.front and conventions.properties:
        syntax = "properties"
    if syntax != style.syntax:
        style = Style(syntax, style.key, style.in_taxonomies)
    if conventions.taxonomies is not None:
        return style._replace(in_taxonomies=conventions.taxonomies)
    has_table = _TOML_TAXONOMIES.search(note.head) or _YAML_TAXONOMIES.search(note.head)
    return style._replace(in_taxonomies=style.in_taxonomies or bool(has_table))


def _yaml_lines(style: Style, tags: list[str], conventions: Conventions) -> list[str]:
    if style.layout == "block" and tags:
        return [f"{style.key}:", *(f"{style.gap}- {quote(tag, like=style.like)}" for tag in tags)]
    is_joinable = len(tags) == 1 or bool(tags and style.gap)
    if style.layout == "string" and not conventions.lists_only and is_joinable:
        joined = style.gap.join(tags)
        splitting = "never" if style.key == conventions.overriding_key else conventions.splitting
        if [one[0] for one in split_tags(joined, splitting)] == tags:
            is_plain = not style.like and all(quote(tag) == tag for tag in tags)
            return [f"{style.key}: {joined if is_plain else quote(joined, like=style.like)}"]
    return [f"{style.key}: {flow(tags, 'yaml', style.like)}"]


def _in_yaml(
    source: str, front: FrontMatter, style: Style, lines: list[str]
) -> tuple[int, list[str]]:
    if not style.in_taxonomies:
        return front.end, lines
    if table := _YAML_TAXONOMIES.search(source, front.start, front.end):
        return table.end(), [(table[1] or "  ") + line for line in lines]
    return front.end, ["taxonomies:", *(f"  {line}" for line in lines)]


def _in_toml(
    source: str, front: FrontMatter, style: Style, tags: list[str]
) -> tuple[int, list[str]]:
    line = f"{style.key} = {flow(tags, 'toml', style.like)}"
    if not style.in_taxonomies:
        # At the end, the key would belong to the last table.
        has_tables = _TOML_TABLE.search(source, front.start, front.end)
        return front.start if has_tables else front.end, [line]
    if table := _TOML_TAXONOMIES.search(source, front.start, front.end):
        return table.end(), [line]
    if dotted := _TOML_DOTTED.search(source, front.start, front.end):
        return dotted.start(), [f"taxonomies.{line}"]
    return front.end, ["[taxonomies]", line]


def _in_json(source: str, front: FrontMatter, entry: str, end: str) -> str:
    inside = source[front.start : front.end]
    if not inside:
        return splice(source, front.end, front.end, f"  {entry}{end}")
    gap, place = inside[: inside.index('"')] or " ", front.start + len(inside.rstrip())
    return splice(source, place, place, f",{gap}{entry}")
