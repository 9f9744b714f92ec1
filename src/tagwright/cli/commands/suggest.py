"""tagwright suggest"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagwright.cli import options
from tagwright.cli.terminal import note
from tagwright.progress import track

if TYPE_CHECKING:
    from tagwright.formats import ReadOptions

_MOST_REPORTED = 500  # documents; a browser struggles with many more


@click.command()
@options.model_file
@click.argument("text", required=False)
@click.option("--input", "inputs", multiple=True, type=options.READABLE, help="Documents to tag.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="The K best tags.")
@click.option("--min-score", type=click.FloatRange(0, 1), metavar="P", help="Tags from this score.")
@click.option("--given", multiple=True, metavar="TAG", help="A tag that is already chosen.")
@click.option("--exclude", multiple=True, metavar="TAG", help="A tag never to suggest.")
@click.option("--build-on-tags", is_flag=True, help="Treat the documents' own tags as given.")
@click.option("--user", metavar="ID", help="The author, where a document names none.")
@click.option("--explain", is_flag=True, help="Show the words and evidence behind each tag.")
@click.option("--ancestors", is_flag=True, help="Show each tag's broader tags.")
@options.report("Also write a heat map of the words behind each tag.")
@click.option("--format", "style", type=click.Choice(["table", "jsonl", "csv"]), default="table")
@options.reading
def suggest(
    model: Path,
    text: str | None,
    inputs: tuple[Path, ...],
    user: str | None,
    report: Path | None,
    style: str,
    reading: "ReadOptions",
    **request: Any,
) -> None:
    """Suggest tags for a TEXT, or for the documents of --input.

    Without --top or --min-score you get the set worth applying, which may be empty. A score is the
    probability that the tag belongs.

    \b
    Examples:
      tagwright suggest posts.tagwright "Why is my sourdough so dense?" --explain
      tagwright suggest posts.tagwright --input new.jsonl --top 5 --format jsonl
    """
    if (text is None) == (not inputs):
        raise click.UsageError("Give either a TEXT or --input DATA.")
    if report:
        options.refuse_overwriting(report, [model, *inputs])
        request["explain"] = True
    from tagwright import Corpus, Document, Suggestion, load
    from tagwright.cli.suggestions import Printer
    from tagwright.formats import read_batches

    tagger = load(model)
    _note_unknown([tag for tag in request["given"] + request["exclude"] if not tagger.knows(tag)])
    batches = read_batches(*inputs, **reading) if text is None else iter([Corpus.of([text])])
    printer = Printer(
        style, explained=request["explain"], ancestors=request["ancestors"], several=text is None
    )
    reported: list[tuple[Document, list[Suggestion]]] = []
    total = 0
    for batch in batches if sys.stdout.isatty() else track("Suggesting", batches):
        signed = replace(batch, users=[own or user for own in batch.users])
        found = tagger.suggest_many(signed, **request)
        printer.show(batch, found)
        sys.stdout.flush()
        if report:
            reported += zip(batch, found[: _MOST_REPORTED - len(reported)], strict=False)
            total += len(batch)
    if report:
        from tagwright.reports.heat_map import write_heat_map

        write_heat_map(report, reported, total)
        note(f"Saved {report}.")


def _note_unknown(tags: Sequence[str]) -> None:
    if tags:
        note(f"These tags are not in the model, so they change nothing: {', '.join(tags)}.")
