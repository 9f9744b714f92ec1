"""tagwright apply"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagwright.cli import options, output_kinds, overwriting, selecting
from tagwright.cli.terminal import note, show

if TYPE_CHECKING:
    from tagwright import Tagger
    from tagwright.editing.advice import Advice
    from tagwright.editing.plan import Plan
    from tagwright.formats import ReadOptions

_NOT_WRITTEN = "Nothing was written: add --write for that."
_SOME_SKIPPED = 1  # the exit status


@click.command()
@options.data
@click.option(
    "--tagger", type=options.FILE, metavar="MODEL", help="Add the tags that this model is sure of."
)
@options.vocabulary
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Add tags from this score, in place of the default --precision 0.8.",
)
@selecting.precision
@selecting.only_tags
@click.option("--write", is_flag=True, help="Make the changes.")
@click.option("--undo", is_flag=True, help="Take back the latest run on these notes.")
@click.option("--confirm", is_flag=True, help="Let training learn from the tags that were added.")
@options.output(
    output_kinds.TAGGED_COPY,
    "The copy of a table or of MARC records. By default posts.tagged.csv, beside posts.csv.",
    required=False,
)
@options.reading
def apply(
    data: tuple[Path, ...],
    tagger: Path | None,
    vocabulary: tuple[Path, ...],
    min_score: float | None,
    precision: float | None,
    only_tags: tuple[str, ...],
    write: bool,
    undo: bool,
    confirm: bool,
    output: Path | None,
    reading: "ReadOptions",
) -> None:
    """Add suggested tags to notes or to a copy of a table or MARC file, and merge variants.

    Without --write it only shows the changes.

    \b
    Examples:
      tagwright apply notes/ --tagger notes.tagwright
      tagwright apply notes/ --vocabulary merges.csv --write
      tagwright apply notes/ --undo
      tagwright apply records.mrc --tagger subjects.tagwright --write
    """
    if write + undo + confirm > 1:
        raise click.UsageError("Choose one of --write, --undo and --confirm.")
    if not (tagger or vocabulary or undo or confirm):
        raise click.UsageError("Give --tagger MODEL, --vocabulary FILE or both.")
    import tagwright
    from tagwright.editing import notes
    from tagwright.editing.advice import Advice
    from tagwright.formats.documents.options import check_options

    check_options(reading)
    are_notes = _are_notes(data, output, undo or confirm)
    if confirm:
        count, plan = notes.confirm(data, **reading)
        _conclude(plan, f"Confirmed {_count(count, 'tag')}.")
    elif undo:
        plan = notes.plan_undo(data, **reading)
        summary = "Restored {}." if plan.edits else "There is nothing to undo."
        summary = "No note was restored." if plan.skipped and not plan.edits else summary
        plan.write()
        _show_diff(plan)
        _conclude(plan, summary.format(_count(len(plan.edits), "note")))
    else:
        model = tagwright.load(tagger) if tagger else None
        advice = Advice(
            model, tagwright.read_vocabulary(*vocabulary), min_score, precision, only_tags
        )
        if model:
            selecting.note_limits(model, advice.wanted_precision, only_tags, given=True)
            _note_threshold(model, advice.wanted_precision)
        if are_notes:
            _apply_to_notes(notes.plan_notes(data, advice, **reading), write)
        elif model and _is_marc_copy(data[0], output, reading):
            _apply_to_records(data[0], advice, output, write, reading)
        else:
            _apply_to_table(data[0], advice, output, write, reading)


def _note_threshold(model: "Tagger", precision: float | None) -> None:
    if precision and (least := model.threshold(precision)) <= 1:
        note(f"Adding tags at {precision:.0%} precision, from a score of {least:.2f} or more.")


def _are_notes(data: tuple[Path, ...], output: Path | None, needs_record: bool) -> bool:
    from tagwright.editing.note_files import holds_notes

    others = [path for path in data if not holds_notes(path)]
    if not others and output:
        raise click.UsageError("Notes are edited in place, so leave out --output.")
    if others and (len(data) > 1 or not others[0].is_file()):
        raise click.UsageError(f"{others[0]} holds no notes. Give Markdown notes, or one table.")
    if others and needs_record:
        raise click.UsageError(
            "A table is never changed. To undo, delete its tagged copy. To confirm a row's tags "
            "there, clear its cell in the column unconfirmed_tags; in MARC, delete their field 883."
        )
    return not others


def _apply_to_notes(plan: "Plan", write: bool) -> None:
    if write:
        plan.write()  # first, so that a reader who stops reading the diff stops nothing
    _show_diff(plan)
    for path, tag in plan.stuck:
        note(f"{path}: #{tag} stays, because its new spelling cannot be a hashtag.")
    for path, tag in plan.unfit:
        note(f"{path}: {tag!r} is left out, because the note's program cannot show it.")
    added = sum(len(edit.change.added) for edit in plan.edits)
    changes = f"{_count(len(plan.edits), 'note')}, adding {_count(added, 'tag')}"
    if not plan.edits:
        _conclude(plan, "No note was changed." if write else "No note would change.")
    elif write:
        _conclude(plan, f"Changed {changes}. --undo takes this back.")
    else:
        _conclude(plan, f"This would change {changes}. {_NOT_WRITTEN}")


def _show_diff(plan: "Plan") -> None:
    for edit in plan.edits:
        for line in edit.diff():
            show(line.expandtabs(4))


def _conclude(plan: "Plan", summary: str) -> None:
    for path, reason in plan.skipped:
        note(f"Skipped {path}: {reason}")
    for error in plan.unsaved:
        note(f"{error.filename} was saved before the changes, but not after: {error.strerror}.")
    note(summary)
    if plan.skipped or plan.unsaved:
        raise click.exceptions.Exit(_SOME_SKIPPED)


def _apply_to_table(
    path: Path, advice: "Advice", output: Path | None, write: bool, reading: "ReadOptions"
) -> None:
    from tagwright.editing.table_files import check_copy, default_copy, encode_copy
    from tagwright.editing.tables import plan_table

    copy = output or default_copy(path)
    check_copy(copy, path)
    save = _saver(copy, is_named=output is not None)
    tagged = plan_table(path, advice, **reading)
    if write:
        save(encode_copy(tagged, copy))
    for edit in tagged.edits:
        show(f"@@ {edit.id}")
        show(f"-{', '.join(edit.before)}")
        show(f"+{', '.join(edit.after)}")
    for id_, tag in tagged.unfit:
        note(f"{id_}: {tag!r} is left out, because the column's style cannot hold it.")
    _note_copy(copy, _count(len(tagged.edits), "row"), _count(tagged.added, "tag"), write)


def _is_marc_copy(path: Path, output: Path | None, reading: "ReadOptions") -> bool:
    from tagwright.editing.marc_files import holds_marc
    from tagwright.editing.table_files import SUFFIXES

    return not (output and output.suffix.lower() in SUFFIXES) and holds_marc(path, reading)


def _apply_to_records(
    path: Path, advice: "Advice", output: Path | None, write: bool, reading: "ReadOptions"
) -> None:
    from tagwright.editing.marc_records import plan_records
    from tagwright.editing.table_files import default_copy

    default = default_copy(path, is_marc=True)
    copy = output or default
    save = _saver(copy, is_named=output is not None)
    tagged = plan_records(path, advice, **reading)
    if output and output.suffix.lower() in tagged.file.foreign_suffixes:
        raise click.UsageError(f"The copy has the format of {path}, so name it like {default}.")
    if write:
        save(tagged.file.encode())
    for id_, subjects in tagged.edits:
        show(f"@@ {id_}")
        for number, indicators, subfields in subjects:
            parts = " ".join(f"${code} {text}" for code, text in subfields)
            show(f"+{number} {indicators.replace(' ', '#')} {parts}")
    for id_ in tagged.full:
        note(f"{id_} is left as it is, because it would outgrow binary MARC. Use MARCXML for it.")
    added = sum(len(subjects) for _, subjects in tagged.edits)
    _note_copy(copy, _count(len(tagged.edits), "record"), _count(added, "subject"), write)


def _saver(copy: Path, is_named: bool) -> Callable[[bytes], None]:
    """A copy whose name we chose may have been worked on since, so only --force replaces it."""
    from tagwright.files import replacing

    is_guarded = not is_named and not overwriting.is_forced()
    if not is_named and not is_guarded:
        overwriting.check(copy, output_kinds.TAGGED_COPY)  # which still refuses an input

    def save(data: bytes) -> None:
        if is_guarded and copy.exists() and copy.read_bytes() != data:
            raise click.UsageError(f"{copy} exists and differs. To replace it, add --force.")
        with replacing(copy) as file:
            file.write(data)

    return save


def _note_copy(copy: Path, changed: str, added: str, write: bool) -> None:
    changes = f"{changed} changed and {added} added"
    note(
        f"Wrote {copy}, with {changes}."
        if write
        else f"{copy} would have {changes}. {_NOT_WRITTEN}"
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
