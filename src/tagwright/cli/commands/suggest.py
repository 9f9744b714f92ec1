"""tagwright suggest"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from tagwright.cli import options, selecting
from tagwright.cli.terminal import note
from tagwright.extras import require
from tagwright.progress import track

if TYPE_CHECKING:
    from tagwright import Corpus, Document, Suggestion, Tagger
    from tagwright.cli.suggestions import Layout
    from tagwright.formats import ReadOptions

_MOST_REPORTED = 500  # documents; a browser struggles with many more
_MOST_UNCOMPILED_CHARACTERS, _MOST_UNCOMPILED_TAGS = 4000, 30_000


@click.command()
@options.model_file
@click.argument("text", required=False)
@click.option("--input", "inputs", multiple=True, type=options.READABLE, help="Documents to tag.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="The K best tags.")
@click.option("--min-score", type=click.FloatRange(0, 1), metavar="P", help="Tags from this score.")
@selecting.precision
@selecting.only_tags
@click.option("--given", multiple=True, metavar="TAG", help="A tag that is already chosen.")
@click.option("--exclude", multiple=True, metavar="TAG", help="A tag never to suggest.")
@click.option("--build-on-tags", is_flag=True, help="Treat the documents' own tags as given.")
@click.option("--user", metavar="ID", help="The author, where a document names none.")
@click.option("--explain", is_flag=True, help="Show the words and evidence behind each tag.")
@click.option("--ancestors", is_flag=True, help="Show each tag's broader tags.")
@click.option("--label-language", metavar="CODE", help="Show labels in this language.")
@options.report("Also write a heat map of the words behind each tag.")
@options.style("jsonl", "csv")
@click.option("--cluster", metavar="ADDRESS", help="Tag on the workers of this Dask scheduler.")
@options.reading
def suggest(
    model: Path,
    text: str | None,
    inputs: tuple[Path, ...],
    user: str | None,
    report: Path | None,
    style: str,
    cluster: str | None,
    reading: "ReadOptions",
    **request: Any,
) -> None:
    """Suggest tags for a TEXT, or for the documents of --input.

    Without --top, --min-score or --precision you get the set worth applying, which may be empty. A
    score is the probability that the tag belongs.

    \b
    Examples:
      tagwright suggest posts.tagwright "Why is my sourdough so dense?" --explain
      tagwright suggest posts.tagwright --input new.jsonl --top 5 --format jsonl
      tagwright suggest posts.tagwright --input parts/ --cluster tcp://10.0.0.5:8786
    """
    if (text is None) == (not inputs):
        raise click.UsageError("Give either a TEXT or --input DATA.")
    if cluster is not None and not (cluster and inputs):
        raise click.UsageError("--cluster needs a scheduler's ADDRESS, and --input DATA.")
    if report:
        request["explain"] = True
    from tagwright import Corpus, load
    from tagwright.cli.suggestions import Layout
    from tagwright.compute.kernel import uncompiled
    from tagwright.formats import read_batches
    from tagwright.taggers.filters import with_nested

    tagger = load(model)
    has_given = bool(request["given"] or request["build_on_tags"])
    selecting.note_limits(tagger, request["precision"], request["only_tags"], has_given)
    unknown = [tag for tag in request["given"] if not tagger.knows(tag)]
    unknown += [tag for tag in request["exclude"] if not with_nested(tagger.record.tags, [tag])]
    if unknown:
        note(f"These tags are not in the model, so they change nothing: {', '.join(unknown)}.")
    batches = read_batches(*inputs, **reading) if text is None else iter([Corpus.of([text])])
    vocabulary = tagger.record.tags.vocabulary
    vocabulary.check_language(request["label_language"])
    notations = any(concept.notation for concept in vocabulary.concepts)
    layout = Layout(style, request["explain"], request["ancestors"], text is None, notations)
    work = partial(_answer, layout, user, request, _MOST_REPORTED if report else 0)
    reported: list[tuple[Document, list[Suggestion]]] = []
    answers: Iterator[_Answer] = (work(batch, tagger) for batch in batches)
    total = 0
    with ExitStack() as stack:
        if text is not None and _is_slight(tagger, text):
            stack.enter_context(uncompiled())
        if cluster:
            require("cluster", "distributed")
            from tagwright.cluster.client import connect
            from tagwright.cluster.shared_files import shared_files

            # Only this is quick enough to wait for our reading, and scores alike in any batch.
            is_quick = tagger.model == "fast" and not request["explain"]
            files = shared_files(inputs, reading) if is_quick else []
            answers = stack.enter_context(connect(cluster, model)).map(work, batches, files)
        _print(layout.header())
        for answer in answers if sys.stdout.isatty() else track("Suggesting", answers):
            _print(answer.text)
            if not answer.text:
                note("No tag fits this text.")
            reported += answer.first[: _MOST_REPORTED - len(reported)]
            total += answer.documents
    if report:
        from tagwright.reports.heat_map import write_heat_map

        write_heat_map(report, reported, total)
        note(f"Saved {report}.")


def _is_slight(tagger: "Tagger", text: str) -> bool:
    """Whether plain Python answers sooner than compiled code could be loaded."""
    few_tags = len(tagger.record.tags) <= _MOST_UNCOMPILED_TAGS
    return tagger.model == "fast" and few_tags and len(text) <= _MOST_UNCOMPILED_CHARACTERS


class _Answer(NamedTuple):
    text: str
    documents: int
    first: list[tuple["Document", list["Suggestion"]]]  # for the report


def _answer(
    layout: "Layout",
    user: str | None,
    request: dict[str, Any],
    n_reported: int,
    batch: "Corpus",
    tagger: "Tagger",
) -> _Answer:
    signed = replace(batch, users=[own or user for own in batch.users])
    found = tagger.suggest_many(signed, **request)
    first = list(zip(batch, found[:n_reported], strict=False))
    return _Answer(layout.text(batch, found), len(batch), first)


def _print(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
