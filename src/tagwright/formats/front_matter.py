"""The YAML or TOML at the top of a note: its values as typed, and where its tags stand."""

import re
import tomllib
from typing import Any, Literal, NamedTuple

import yaml
from yaml import CBaseLoader, MappingNode, Node, ScalarNode, SequenceNode

from tagwright.errors import InputError
from tagwright.formats.limits import NESTING

_TAG_KEYS = ("tags", "tag")
_NULLS = ("", "~", "null", "Null", "NULL")
_OPENING = re.compile(r"[\s\ufeff]*(?<![ \t])(---|\+\+\+)[ \t]*(?:\r\n|\r|\n)")
_CLOSING = {
    "---": re.compile(r"[\r\n](?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z)"),
    "+++": re.compile(r"[\r\n]\+\+\+[ \t]*(?:\r\n|\r|\n|\Z)"),
}
_YAML_ENTRY = re.compile(r"(?<![^\r\n])(\w[\w -]*):(?!\S)")
_TOML_ENTRY = re.compile(r"""(?im)^[ \t]*(?:taxonomies\.)?["']?tags?["']?[ \t]*=[ \t]*""")
_TOML_TOKEN = re.compile(
    r'''#.*|"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,\[\]#]+|[\[\]]'''
)
_BETWEEN_COMMAS = re.compile(r"[^,，\s#](?:[^,，]*[^,，\s])?")
_BETWEEN_SPACES = re.compile(r"[^\s#]\S*")


class Scalar(NamedTuple):
    """One value, whose place in the note includes any quotes."""

    value: str
    start: int
    end: int


class Listing(NamedTuple):
    """The value of a `tags` key: `[a, b]`, lines of `- a`, or one string, which may be empty."""

    style: Literal["flow", "block", "string"]
    items: list[Scalar]
    start: int
    end: int

    @property
    def tags(self) -> list[str]:
        if self.style == "string":
            return [found[0] for found in split_tags(self.items[0].value)]
        return [tag for item in self.items if (tag := item_tag(item.value))]


class FrontMatter(NamedTuple):
    syntax: Literal["yaml", "toml"]
    start: int  # of what is between the fences
    end: int
    body: int  # where the note goes on
    values: dict[str, str]  # by lower-case key; of a list, its first item
    listings: list[Listing]
    is_valid: bool = True


def item_tag(value: str) -> str:
    return value.strip().removeprefix("#")


def split_tags(value: str) -> list[re.Match[str]]:
    """The tags in one string: between commas if it has any, or else between spaces."""
    has_commas = "," in value or "，" in value
    return list((_BETWEEN_COMMAS if has_commas else _BETWEEN_SPACES).finditer(value))


def find_front_matter(source: str) -> FrontMatter | None:
    opening = _OPENING.match(source)
    closing = opening and _CLOSING[opening[1]].search(source, opening.end() - 1)
    if not opening or not closing:
        return None
    start, end = opening.end(), closing.start() + 1
    if opening[1] == "+++":
        return FrontMatter("toml", start, end, closing.end(), *_from_toml(source, start, end))
    try:
        entries, is_valid = _compose(source, start, end), True
    except yaml.YAMLError:
        entries, is_valid = _compose_each(source, start, end), False
    if entries is None:
        return None
    values, listings = {}, []
    for key, node, offset in entries:
        if key in _TAG_KEYS:
            listings.append(_yaml_listing(node, offset, source))
        elif isinstance(node, SequenceNode) and node.value:
            values[key] = _yaml_text(node.value[0])
        else:
            values[key] = _yaml_text(node)
    return FrontMatter("yaml", start, end, closing.end(), values, listings, is_valid)


def _line(source: str, place: int) -> int:
    return source.count("\n", 0, place) + 1


def _compose_each(source: str, start: int, end: int) -> list[tuple[str, Node, int]] | None:
    """A slip such as `title: Bread: a history` should not cost the note its tags."""
    keys = list(_YAML_ENTRY.finditer(source, start, end))
    entries = []
    for key, stop in zip(keys, [*(key.start() for key in keys[1:]), end], strict=False):
        try:
            entries += _compose(source, key.start(), stop) or []
        except yaml.YAMLError:
            if key[1].lower() in _TAG_KEYS:
                raise _bad_tags(source, key.start()) from None
            typed = ScalarNode("", source[key.end() : stop].strip())
            entries.append((key[1].lower(), typed, 0))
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
    return [(_yaml_text(key).lower(), node, start) for key, node in root.value]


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


def _from_toml(source: str, start: int, end: int) -> tuple[dict[str, str], list[Listing]]:
    try:
        table = tomllib.loads(source[start:end], parse_float=str)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"the front matter is not valid TOML: {error}. Correct it.") from None
    taxonomies = table.get("taxonomies")  # where Zola keeps its tags
    values, listings = {}, []
    for key, value in (table | taxonomies if isinstance(taxonomies, dict) else table).items():
        if key.lower() in _TAG_KEYS:
            listings.append(_toml_listing(source, start, end, value))
        elif not isinstance(value, dict):
            values[key.lower()] = str(next(iter(value), "") if isinstance(value, list) else value)
    return values, listings


def _toml_listing(source: str, start: int, end: int, value: Any) -> Listing:
    """The parser gives no places, so look for the assignment that has this value."""
    for entry in _TOML_ENTRY.finditer(source, start, end):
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
