"""The YAML, TOML, JSON or properties atop a note: the values, and where the tags stand."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import yaml
from yaml import CBaseLoader, MappingNode, Node, ScalarNode, SequenceNode

from tagwright.errors import InputError
from tagwright.formats.io.limits import NESTING
from tagwright.formats.notes.programs import Conventions, Splitting, Syntax

_NULLS = ("", "~", "null", "Null", "NULL")
_OPENING = re.compile(r"[\s\ufeff]*(?<![ \t])(---|\+\+\+)[ \t]*(?:\r\n|\r|\n)")
_CLOSING = {
    "---": re.compile(r"[\r\n](?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z)"),
    "+++": re.compile(r"[\r\n]\+\+\+[ \t]*(?:\r\n|\r|\n|\Z)"),
}
_YAML_ENTRY = re.compile(r"(?<![^\r\n])(\w[\w -]*):(?!\S)")
_TOML_ENTRY = r"""(?m)(?:^|[{{,])[ \t]*(?:taxonomies\.)?["']?{}["']?[ \t]*=[ \t]*"""
_TOML_TOKEN = re.compile(
    r'''#.*|"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,\[\]#}]+|[\[\]]'''
)
_BETWEEN_COMMAS = re.compile(r"[^,，\s#](?:[^,，]*[^,，\s])?")
_BETWEEN_SPACES = re.compile(r"[^\s#]\S*")
_UNSPLIT = re.compile(r"(?s)[^\s#](?:.*\S)?")
# YAML takes `#bread` for a comment, in each of the three ways to write a list.
_UNQUOTED_HASHTAGS = re.compile(
    r"""(?m)^(\w[\w -]*):((?:[ \t,]+#[^\s,#][^\s,]*)+(?=[ \t\r]*$(?!\s*- ))"""
    r"""|[ \t]+\[(?:[^\]\n"'#]*[ ,])?#[^\s#][^\]\n"']*\]"""
    r"""|(?:\s*\n[ \t]*- +[^\s"'#][^\r\n#]*)*(?:\s*\n[ \t]*- +#[^\s#][^\r\n]*)"""
    r"""(?:\s*\n[ \t]*- +[^\r\n]*)*)"""
)
_JSON_OPENING = re.compile(r'[\s\ufeff]*\{(?=\s*")')
_JSON_GAP = re.compile(r"[\s,:]*")
_PROPERTY = re.compile(
    r"([^\s:]+)::(?: ++|(?=[\r\n])|\Z)((?:[^\r\n]*[^\s])?)[ \t]*(?:\r\n|\r|\n|\Z)"
)
_FIRST_BLOCK = re.compile(r"\ufeff?(- )?")
_REFERENCE = re.compile(
    r"#?\[\[([^\[\]]+)\]\]|#([^\s,，]+)|([^\s,，](?:(?!\[\[| #)[^,，])*(?<!\s))"
)


class Scalar(NamedTuple):
    """One value, whose place in the note includes any quotes."""

    value: str
    start: int
    end: int


class Listing(NamedTuple):
    """The value of a `tags` key: `[a, b]`, lines of `- a`, or one string, which may be empty.

    `hashes` is a list that YAML cannot read, and `property` one of Logseq's.
    """

    style: Literal["flow", "block", "string", "hashes", "property"]
    items: list[Scalar]
    start: int
    end: int
    key: str = ""  # as written
    in_taxonomies: bool = False
    splitting: Splitting = "commas or spaces"

    @property
    def tags(self) -> list[str]:
        if self.style == "string":
            return [found[0] for found in split_tags(self.items[0].value, self.splitting)]
        return [tag for item in self.items if (tag := item_tag(item.value))]


class FrontMatter(NamedTuple):
    syntax: Syntax
    start: int  # of what is between the fences
    end: int
    body: int  # where the note goes on
    values: dict[str, str]  # by lower-case key; of a list, its first item
    listings: list[Listing]
    is_valid: bool = True


def item_tag(value: str) -> str:
    return value.strip().removeprefix("#")


def split_tags(value: str, splitting: Splitting) -> list[re.Match[str]]:
    """The tags in one string. By default between commas if it has any, or else between spaces."""
    if splitting == "never":
        return list(_UNSPLIT.finditer(value))
    by_commas = splitting != "spaces" and ("," in value or "，" in value)
    return list((_BETWEEN_COMMAS if by_commas else _BETWEEN_SPACES).finditer(value))


def find_front_matter(source: str, conventions: Conventions) -> FrontMatter | None:
    opening = _OPENING.match(source)
    if not opening:
        front = _from_json(source, conventions) or _from_properties(source, conventions)
    elif closing := _CLOSING[opening[1]].search(source, opening.end() - 1):
        start, end, body = opening.end(), closing.start() + 1, closing.end()
        if opening[1] == "+++":
            front = FrontMatter(
                "toml", start, end, body, *_from_toml(source, start, end, conventions)
            )
        else:
            front = _from_yaml(source, start, end, body, conventions)
    else:
        return None
    return front and front._replace(listings=_shown(front.listings, conventions))


def inherited_tags(source: str, front: FrontMatter | None, conventions: Conventions) -> list[str]:
    """A key of the note's own takes the place of the site's. For Jekyll, a null does not."""
    for own in front.listings if front else ():
        if not conventions.overriding_key or source[own.start : own.end] not in _NULLS:
            return []
    key = next((key for key in conventions.keys if key in conventions.defaults), "")
    value = conventions.defaults.get(key)
    if isinstance(value, str):
        splitting = "never" if key == conventions.overriding_key else conventions.splitting
        return [found[0] for found in split_tags(value, splitting)]
    items = value if isinstance(value, list) else []
    return [
        tag for one in items if isinstance(one, str | int | float) and (tag := item_tag(str(one)))
    ]


def _holds_tags(key: str, conventions: Conventions, in_taxonomies: bool = False) -> bool:
    keys = conventions.keys + conventions.old_keys
    is_named = key in keys if conventions.exact_keys else key.lower() in map(str.lower, keys)
    return is_named and conventions.taxonomies in (None, in_taxonomies)


def _shown(listings: list[Listing], conventions: Conventions) -> list[Listing]:
    """Those that the program reads, each to be split as it would."""
    overriding = [one for one in listings if one.key == conventions.overriding_key]
    if overriding and (overriding[-1].style != "string" or overriding[-1].tags or not listings[1:]):
        return [overriding[-1]._replace(splitting="never")]
    others = [one for one in listings if one not in overriding]
    return [one._replace(splitting=conventions.splitting) for one in others]


def _from_yaml(
    source: str, start: int, end: int, body: int, conventions: Conventions
) -> FrontMatter | None:
    listings, source = [], source[:end]
    for found in _UNQUOTED_HASHTAGS.finditer(source, start) if "#" in source else ():
        if _holds_tags(found[1], conventions):
            parts = re.split(r"(?m)^\s*- +|,|\s(?=#\S)", found[2].strip().strip("[]"))
            items = [Scalar(part.strip(), *found.span(2)) for part in parts]
            listings.append(Listing("hashes", items, *found.span(2), found[1]))
            source = source[: found.start()] + re.sub(".", " ", found[0]) + source[found.end() :]
    try:
        entries, is_valid = _compose(source, start, end), True
    except yaml.YAMLError:
        entries, is_valid = _compose_each(source, start, end, conventions), False
    if entries is None:
        return None
    values = {}
    for key, node, offset in entries:
        if _holds_tags(key, conventions):
            listings.append(_yaml_listing(node, offset, source)._replace(key=key))
        elif key == "taxonomies":
            for name, inner in node.value if isinstance(node, MappingNode) else ():
                if _holds_tags(own := _yaml_text(name), conventions, True):
                    listing = _yaml_listing(inner, offset, source)
                    listings.append(listing._replace(key=own, in_taxonomies=True))
        elif isinstance(node, SequenceNode) and node.value:
            values[key.lower()] = _yaml_text(node.value[0])
        else:
            values[key.lower()] = _yaml_text(node)
    listings.sort(key=lambda listing: listing.start)
    return FrontMatter("yaml", start, end, body, values, listings, is_valid)


def _from_json(source: str, conventions: Conventions) -> FrontMatter | None:
    """Hugo's third syntax: one object, without fences."""
    if not (opening := _JSON_OPENING.match(source)):
        return None
    try:
        _, end = json.JSONDecoder().raw_decode(source, opening.end() - 1)
    except (ValueError, RecursionError):
        return None
    values, listings, parts = {}, [], _json_parts(source, opening.end())
    for (key, _, _), (value, start, stop) in zip(parts, parts, strict=True):
        if not _holds_tags(key, conventions):
            values[key.lower()] = _first(value)
        elif isinstance(value, list):
            items = [Scalar(_first(one), a, b) for one, a, b in _json_parts(source, start + 1)]
            listings.append(Listing("flow", items, start, stop, key))
        else:
            listings.append(
                Listing("string", [Scalar(_first(value), start, stop)], start, stop, key)
            )
    return FrontMatter("json", opening.end(), end - 1, end, values, listings)


def _json_parts(source: str, place: int) -> Iterator[tuple[Any, int, int]]:
    """The items of a valid list, or the keys and values of an object, with their places."""
    decoder = json.JSONDecoder(parse_float=str)
    while (gap := _JSON_GAP.match(source, place)) and source[gap.end()] not in "]}":
        value, place = decoder.raw_decode(source, gap.end())
        yield value, gap.end(), place


def _first(value: Any) -> str:
    value = next(iter(value), None) if isinstance(value, list) else value
    return "" if value is None or isinstance(value, dict) else str(value)


def _from_properties(source: str, conventions: Conventions) -> FrontMatter | None:
    """Logseq's page properties: a first block of nothing but `key:: value` lines."""
    if conventions.properties is False or not (block := _FIRST_BLOCK.match(source)):
        return None
    start = end = place = block.end()
    values, listings, indent = {}, [], "  " * bool(block[1])
    while found := _PROPERTY.match(source, place):
        if _holds_tags(found[1], conventions):
            references = _REFERENCE.finditer(source, *found.span(2))
            items = [Scalar(one[one.lastindex or 0], *one.span()) for one in references]
            listings.append(Listing("property", items, *found.span(2), found[1]))
        else:
            values[found[1].lower()] = found[2].removeprefix("[[").removesuffix("]]")
        end = found.end()
        if not source.startswith(indent, end):
            break
        place = end + len(indent)
    return FrontMatter("properties", start, end, end, values, listings) if end > start else None


def _line(source: str, place: int) -> int:
    return source.count("\n", 0, place) + 1


def _compose_each(
    source: str, start: int, end: int, conventions: Conventions
) -> list[tuple[str, Node, int]] | None:
    """A slip such as `title: Bread: a history` should not cost the note its tags."""
    keys = list(_YAML_ENTRY.finditer(source, start, end))
    entries = []
    for key, stop in zip(keys, [*(key.start() for key in keys[1:]), end], strict=False):
        try:
            entries += _compose(source, key.start(), stop) or []
        except yaml.YAMLError:
            if _holds_tags(key[1], conventions) or key[1] == "taxonomies":
                raise _bad_tags(source, key.start()) from None
            typed = ScalarNode("", source[key.end() : stop].strip())
            entries.append((key[1], typed, 0))
    return entries or None


def _compose(source: str, start: int, end: int) -> list[tuple[str, Node, int]] | None:
    """Each key with its value and the place that its marks count from. None for mere prose."""
    text = source[start:end].lstrip("\ufeff")  # which the parser's marks would not count
    start = end - len(text)
    if len(text) > NESTING:
        _check_nesting(text)
    root = CBaseLoader(text).get_single_node()
    if not isinstance(root, MappingNode):
        return [] if root is None else None
    return [(_yaml_text(key), node, start) for key, node in root.value]


def _check_nesting(text: str) -> None:
    """The parser recurses in C, where running out of stack would end the process."""
    if sum(map(text.count, "[{-?:")) <= NESTING:
        return
    depth = 0
    for event in yaml.parse(text, CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > NESTING:
            raise InputError(f"the front matter is nested over {NESTING:,} deep. Flatten it.")


def _yaml_text(node: Node) -> str:
    if not isinstance(node, ScalarNode) or (not node.style and node.value in _NULLS):
        return ""
    return str(node.value)


def _yaml_listing(node: Node, offset: int, source: str) -> Listing:
    def scalar(one: Any, value: str) -> Scalar:
        return Scalar(value, offset + one.start_mark.index, offset + one.end_mark.index)

    whole = scalar(node, _yaml_text(node))
    if isinstance(node, MappingNode):
        if source.startswith("{{", whole.start):  # a template's blank
            return Listing("flow", [], whole.start, whole.end)
        raise _bad_tags(source, whole.start)
    if not isinstance(node, SequenceNode):
        return Listing("string", [whole], whole.start, whole.end)
    items = [scalar(one, _yaml_item(one)) for one in node.value]
    return Listing("flow" if node.flow_style else "block", items, whole.start, whole.end)


def _yaml_item(node: Node) -> str:
    """In a list, `null` is a tag like `no` and `123`."""
    return str(node.value) if isinstance(node, ScalarNode) and node.value != "~" else ""


def _bad_tags(source: str, place: int) -> InputError:
    return InputError(
        f"line {_line(source, place)}: the tags are not a YAML list or string. "
        'Write them like tags: [bread, "#baking"].'
    )


def _from_toml(
    source: str, start: int, end: int, conventions: Conventions
) -> tuple[dict[str, str], list[Listing]]:
    try:
        table = tomllib.loads(source[start:end], parse_float=str)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"the front matter is not valid TOML: {error}. Correct it.") from None
    taxonomies = table.get("taxonomies")  # where Zola keeps its tags
    values, listings = {}, []
    for own, is_inner in (table, False), (taxonomies if isinstance(taxonomies, dict) else {}, True):
        for key, value in own.items():
            if _holds_tags(key, conventions, is_inner):
                # The same list may stand at the top too, where Zola does not look.
                after = (
                    source.find("taxonomies", start, end) if is_inner and key in table else start
                )
                first = max(start, source.rfind("\n", 0, after) + 1)
                listing = _toml_listing(source, first, end, key, value)
                listings.append(listing._replace(key=key, in_taxonomies=is_inner))
            elif not isinstance(value, dict):
                values[key.lower()] = _first(value)
    return values, listings


def _toml_listing(source: str, start: int, end: int, key: str, value: Any) -> Listing:
    """The parser gives no places, so look for the assignment that has this value."""
    for entry in re.compile(_TOML_ENTRY.format(re.escape(key))).finditer(source, start, end):
        depth, items = 0, []
        for token in _TOML_TOKEN.finditer(source, entry.end(), end):
            depth += (token[0] == "[") - (token[0] == "]")
            if token[0][0] not in "#[]":
                items.append(token)
            if depth <= 0:
                break
        else:
            continue
        if _toml_value(source[entry.end() : token.end()]) == value:
            scalars = [Scalar(_toml_item(item[0]), *item.span()) for item in items]
            style: Any = "flow" if isinstance(value, list) else "string"
            return Listing(style, scalars, entry.end(), token.end())
    raise InputError('the tags are not a plain TOML list. Write them like tags = ["bread"].')


def _toml_value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}", parse_float=str)["value"]
    except tomllib.TOMLDecodeError:
        return None


def _toml_item(text: str) -> str:
    if text[0] not in "\"'":
        return text
    return str(_toml_value(text)) if "\\" in text or text[1] == text[0] else text[1:-1]
