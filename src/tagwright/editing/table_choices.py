"""Writing a person's choices into a table's copy, on top of what `apply` would write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Unpack

from tagwright.editing.advice import Advice
from tagwright.editing.choices import Choice, among
from tagwright.editing.tables import RowEdit, TaggedTable, cell_of, edit_row, plan_table, with_room
from tagwright.errors import InputError
from tagwright.formats.documents.options import ReadOptions
from tagwright.formats.documents.tag_cells import TagStyle
from tagwright.formats.documents.unconfirmed import UNCONFIRMED_COLUMN, unconfirmed_in
from tagwright.text.tag_names import hyphenated
from tagwright.vocabulary import Vocabulary


@dataclass(frozen=True)
class _Removal(Advice):
    gone: tuple[str, ...] = ()

    def rewrite(self, tag: str) -> tuple[str, ...]:
        return () if tag in self.gone else (tag,)


def plan_table_choices(
    path: Path,
    ids: Sequence[str],
    choices: Mapping[int, Choice],
    vocabulary: Vocabulary,
    **options: Unpack[ReadOptions],
) -> TaggedTable:
    """As `plan_table`. `choices` go by position among `ids`, which the documents had when read."""
    advice = Advice(vocabulary=vocabulary)
    result = plan_table(path, advice, **options)
    table = result.table
    if choices and table.documents.ids != ids:
        raise InputError(f"The rows of {path} have changed since it was read.")
    new = (tag for one in choices.values() for tag in (*one.chosen, *one.sure))
    tags = [*chain.from_iterable(table.documents.tags), *new]
    style = with_room(table.reading.tag_style or TagStyle("single"), result, tags)
    for place, choice in sorted(choices.items()):
        row = table.rows[table.positions[place]]
        cells = [list(style.split(cell_of(row, name))) for name in result.columns]
        gone = among(advice, list(chain(*cells)), choice.removed)
        staying = [tag for tag in chain(*cells) if tag not in gone]
        wanted = [_spelled(tag, style) for tag in (*choice.chosen, *choice.sure)]
        added = advice.lacking(wanted, staying)
        # The mark of a removed tag stays, which is how `apply` knows not to add it again.
        marked = unconfirmed_in(row.get(UNCONFIRMED_COLUMN))
        had_column = UNCONFIRMED_COLUMN in row
        edit_row(result, style, _Removal(gone=tuple(gone)), ids[place], row, cells, added)
        marks = list(dict.fromkeys([*marked, *unconfirmed_in(row.get(UNCONFIRMED_COLUMN))]))
        confirmed = among(advice, marks, choice.chosen)
        if (left := [tag for tag in marks if tag not in confirmed]) or (had_column and marks):
            row[UNCONFIRMED_COLUMN] = left
        elif not had_column:
            row.pop(UNCONFIRMED_COLUMN, None)
    edits: dict[str, RowEdit] = {}
    for edit in result.edits:  # a row may have had a merge, and then a choice
        edits[edit.id] = edit._replace(before=edits.get(edit.id, edit).before)
    result.edits = list(edits.values())
    return result


def _spelled(tag: str, style: TagStyle) -> str:
    """With hyphens, where spaces separate the tags."""
    return tag if style.split(style.join([tag])) == (tag,) else hyphenated(tag)
