"""A tagged copy of a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from tagwright.editing.advice import Advice
from tagwright.editing.merging import merge
from tagwright.errors import InputError
from tagwright.formats.documents.columns import names_one_tag
from tagwright.formats.documents.options import ReadOptions
from tagwright.formats.documents.tag_cells import TagStyle
from tagwright.formats.documents.unconfirmed import UNCONFIRMED_COLUMN, unconfirmed_in
from tagwright.formats.documents.worksheets import WORKSHEET_STYLE
from tagwright.formats.io.sources import format_suffix
from tagwright.formats.raw_table import RawTable, load_table
from tagwright.text.tag_names import fold

Row = dict[str, Any]


class RowEdit(NamedTuple):
    id: str
    before: list[str]
    after: list[str]


@dataclass
class TaggedTable:
    """A table whose rows have their new tags. It is not yet written anywhere."""

    path: Path
    table: RawTable
    columns: list[str]  # of tags
    name_key: str | None = None
    edits: list[RowEdit] = field(default_factory=list)
    added: int = 0
    unfit: list[tuple[str, str]] = field(default_factory=list)  # ids, and tags left out of them


def plan_table(path: Path, advice: Advice, **options: Unpack[ReadOptions]) -> TaggedTable:
    table = load_table(path, **options)
    reading, documents = table.reading, table.documents
    if advice.tagger and (reading.is_log or not reading.has_text):
        raise InputError(
            f"{reading.name} has no row of text for each document, so a model cannot tag it. "
            "Use --vocabulary alone."
        )
    result = TaggedTable(path, table, reading.columns.get("tags") or ["tags"])
    rows = [table.rows[position] for position in table.positions]
    if reading.is_worksheet:  # an `ok` is spelled out, so that tags can be added to it
        for row, answered in zip(rows, documents.tags, strict=True):
            row[result.columns[0]] = WORKSHEET_STYLE.join(answered)
    result.name_key = _name_key(cell_of(row, result.columns[0]) for row in rows)
    style = reading.tag_style or TagStyle("single")
    own = [[list(style.split(cell_of(row, name))) for name in result.columns] for row in rows]
    if is_new := "tags" not in reading.columns:
        own = [[list(hashtags)] for hashtags in documents.tags]
    marked = [unconfirmed_in(row.get(UNCONFIRMED_COLUMN)) for row in rows]
    # A tag that is marked as unconfirmed but is gone was removed by a person.
    settled = [[*chain(*cells), *more] for cells, more in zip(own, marked, strict=True)]
    persons = [
        [tag for tag in chain(*cells) if fold(tag) not in map(fold, more)]
        for cells, more in zip(own, marked, strict=True)
    ]
    additions = advice.additions(replace(documents, tags=[*persons]), settled)
    style = with_room(style, result, list(chain(*settled, *additions)))
    for id_, row, cells, sure in zip(documents.ids, rows, own, additions, strict=True):
        if is_new:
            row["tags"] = style.join(cells[0])
        edit_row(result, style, advice, id_, row, cells, sure)
    return result


def with_room(style: TagStyle, result: TaggedTable, tags: list[str]) -> TagStyle:
    """A column such as `category` keeps to one tag a cell, but `tags` may come to hold several."""
    reading, [name, *others] = result.table.reading, result.columns
    if style.kind != "single" or others or names_one_tag(name) or not reading.has_text:
        return style
    has_lists = format_suffix(result.path) in (".json", ".jsonl", ".ndjson", ".parquet")
    if has_lists and not any(cell_of(row, name) for row in result.table.rows):
        return TagStyle("list")
    free = (mark for mark in (", ", "; ") if not any(mark[0] in tag for tag in tags))
    return replace(style, kind="joined", separator=next(free, "|"))


def edit_row(
    result: TaggedTable,
    style: TagStyle,
    advice: Advice,
    id_: str,
    row: Row,
    cells: list[list[str]],
    sure: list[str],
) -> None:
    def fits(tags: Sequence[str]) -> bool:
        return style.split(style.join(tags)) == tuple(tags)

    def rewrite(tag: str) -> Sequence[str]:
        if (tags := advice.rewrite(tag)) == (tag,) or fits(tags):
            return tags
        result.unfit += [(id_, one) for one in tags]
        return [tag]

    merged = [merge(tags, rewrite) for tags in cells]
    new, added = [list(chain(*places)) for places, _ in merged], []
    for tag in sure:
        if (room := next((tags for tags in new if fits([*tags, tag])), None)) is None:
            result.unfit.append((id_, tag))
        else:
            room.append(tag)
            added.append(tag)
    if new == cells:
        return
    for name, before, after in zip(result.columns, cells, new, strict=True):
        if after != before:
            holder, key = _place(row, name)
            holder[key] = _cell(holder.get(key), after, style, result.name_key)
    result.edits.append(RowEdit(id_, list(chain(*cells)), list(chain(*new))))
    result.added += len(added)
    marked = unconfirmed_in(row.get(UNCONFIRMED_COLUMN))
    persons = {one.tag for _, origins in merged for one in origins if set(one.was) - set(marked)}
    if added or marked:
        still = [tag for old in marked for tag in rewrite(old) if tag not in persons]
        row[UNCONFIRMED_COLUMN] = list(dict.fromkeys(still + added))


def _cell(old: Any, tags: list[str], style: TagStyle, key: str | None) -> Any:
    """Tags that are objects, such as GitHub's labels, keep their other members."""
    if isinstance(old, Mapping) and "nodes" in old:
        return {**old, "nodes": _cell(old["nodes"], tags, style, key)}
    if not isinstance(old, list) and style.kind != "list":
        return style.join(tags)
    items = {
        tag: item
        for item in (old if isinstance(old, list) else [])
        for tag in TagStyle("list").split([item])
    }
    return [items.get(tag, {key: tag} if key else tag) for tag in tags]


def _name_key(cells: Iterable[Any]) -> str | None:
    """Where a column's tags are objects, the member that names them."""
    lists = (cell.get("nodes") if isinstance(cell, Mapping) else cell for cell in cells)
    for item in chain.from_iterable(one for one in lists if isinstance(one, list)):
        if isinstance(item, Mapping) and (names := TagStyle("list").split([item])):
            return next((key for key, value in item.items() if value == names[0]), "name")
    return None


def cell_of(row: Row, name: str) -> Any:
    holder, key = _place(row, name)
    return holder.get(key)


def _place(row: Row, name: str) -> tuple[Row, str]:
    """A column such as `metadata.tags` is a member of another."""
    outer, _, inner = name.partition(".")
    return (row[outer], inner) if inner and isinstance(row.get(outer), dict) else (row, name)
