"""Printing suggestions as a table, JSON Lines or CSV."""

import csv
import os
import re
import sys
from collections.abc import Sequence

from tagwright.cli.terminal import note, printable, show, show_json
from tagwright.corpus import Corpus, Document
from tagwright.formats.spreadsheet import guard
from tagwright.taggers.suggestion import Explanation, Suggestion

_PREVIEW = 80  # characters
_CONTEXT = 40  # characters around a shaded word
_MOST_WORDS = 10
_SHADES = (230, 229, 222, 215, 208)  # of the terminal's 256 colours: pale yellow to orange


class Printer:
    def __init__(self, style: str, *, explained: bool, ancestors: bool, several: bool) -> None:
        self.style, self.explained, self.several = style, explained, several
        self.ancestors = ancestors
        self.table = csv.writer(sys.stdout, lineterminator="\n")
        if style == "csv":
            optional = ["words", "reasons"] * explained + ["ancestors"] * ancestors
            self.table.writerow(["id", "tag", "score", "label", *optional])

    def show(self, batch: Corpus, found: Sequence[list[Suggestion]]) -> None:
        for row, (id_, suggestions) in enumerate(zip(batch.ids, found, strict=True)):
            if self.style == "jsonl":
                show_json({"id": id_, "tags": suggestions})
            elif self.style == "csv":
                self._show_csv(id_, suggestions)
            elif self.several:
                preview = " ".join((batch.titles[row] or batch.texts[row])[:_PREVIEW].split())
                show(f"{id_}: {preview}")
                show_suggestions(suggestions, indent="  ", document=batch[row])
            elif suggestions:
                show_suggestions(suggestions, document=batch[row])
            else:
                note("No tag fits this text.")

    def _show_csv(self, id_: str, suggestions: list[Suggestion]) -> None:
        rows = [
            [id_, one.tag, f"{one.score:.4f}", one.label or "", *_csv_cells(one.explanation)]
            + ["; ".join(one.ancestors)] * self.ancestors
            for one in suggestions
        ]
        no_tags = [id_] + [""] * (3 + 2 * self.explained + self.ancestors)
        self.table.writerows([guard(printable(cell)) for cell in row] for row in rows or [no_tags])


def show_suggestions(
    suggestions: list[Suggestion], indent: str = "", document: Document | None = None
) -> None:
    for one in suggestions:
        show(f"{indent}{one.score:.2f}  " + (f"{one.label}  <{one.tag}>" if one.label else one.tag))
        if one.ancestors:
            show(f"{indent}        under: {', '.join(one.ancestors)}")
        if one.explanation is None:
            continue
        if one.explanation.words:
            if document and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
                sys.stdout.write(f"{indent}        {_shaded(document, one.explanation)}\n")
            show(f"{indent}        words: {_words(one.explanation)}")
        for line in _copying(one.explanation):
            show(f"{indent}        {line}")
        for reason in one.explanation.reasons:
            show(f"{indent}        {reason.effect:+.2f}  {reason.text}")


def _shaded(document: Document, explanation: Explanation) -> str:
    fields = []
    for field in ("title", "text"):
        pieces = []
        for text, share in explanation.shade(field, getattr(document, field), _CONTEXT):
            safe = printable(re.sub(r"\s+", " ", text))
            colour = _SHADES[round(share * (len(_SHADES) - 1))]
            pieces.append(f"\x1b[30;48;5;{colour}m{safe}\x1b[0m" if share else safe)
        fields.append("".join(pieces))
    return " | ".join(filter(None, fields))


def _copying(explanation: Explanation) -> list[str]:
    gate = explanation.copy_probability
    return [] if gate is None else [f"copy probability {gate:.2f}"]


def _words(explanation: Explanation) -> str:
    return ", ".join(
        f"{word.text} ({'title ' * (word.field == 'title')}{word.start}-{word.end})"
        for word in explanation.words[:_MOST_WORDS]
    )


def _csv_cells(explanation: Explanation | None) -> list[str]:
    if explanation is None:
        return []
    reasons = _copying(explanation) + [reason.text for reason in explanation.reasons]
    return [_words(explanation), "; ".join(reasons)]
