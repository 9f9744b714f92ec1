"""tagwright train"""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagwright.cli import measuring, options, output_kinds
from tagwright.cli.terminal import note, show
from tagwright.files import locked

if TYPE_CHECKING:
    from tagwright.formats import ReadOptions
    from tagwright.taggers.arguments import Vocabularies
    from tagwright.taggers.base import Tagger


@click.command()
@click.argument("data", cls=options.Paths, nargs=-1, type=options.READABLE)
@options.output(output_kinds.MODEL, "The model file to write.")
@options.model_kind
@options.vocabulary
@click.option("--label-language", metavar="CODE", help="Language of the vocabulary's labels.")
@options.ignore_tags
@options.one_of
@measuring.untagged
@options.seed
@options.settings
@options.reading
def train(
    data: tuple[Path, ...],
    output: Path,
    model: str,
    vocabulary: tuple[Path, ...],
    label_language: str | None,
    ignore_tags: tuple[str, ...],
    one_of: tuple[str, ...],
    untagged: str,
    seed: int,
    settings: dict[str, str],
    reading: "ReadOptions",
) -> None:
    """Learn from tagged documents and save a model.

    With --vocabulary, the documents need no tags: it learns from those that name one.

    A neural model keeps its progress in a .checkpoint file beside the output. If it is stopped, run
    the same command again to resume. The deep model can also start from --vocabulary alone.

    \b
    Example:
      tagwright train posts.jsonl -o posts.tagwright --ignore-tag duplicate --ignore-tag 'status-*'
    """
    if not data and not vocabulary:
        raise click.UsageError("Give the DATA to learn from.")
    import tagwright
    from tagwright.formats.reading import read_with_vocabulary
    from tagwright.spooling import Spool
    from tagwright.taggers.neural.launch import process_rank

    checkpoint = output.with_name(f"{output.name}.checkpoint")
    started = time.perf_counter()
    corpus = tagwright.Corpus.of([])
    known: Vocabularies = vocabulary
    if data:
        corpus, known = read_with_vocabulary(data, vocabulary, label_language, reading, Spool())
    tagger = tagwright.train(
        corpus,
        model,
        vocabulary=known,
        label_language=label_language,
        ignore_tags=ignore_tags,
        one_of=one_of,
        untagged=untagged,
        seed=seed,
        settings=settings,
        checkpoint=checkpoint,
    )
    if process_rank():
        return
    with locked(output, if_used=True):
        tagger.save(output)
    if tagger.checkpointed:  # other models never look at that file
        checkpoint.unlink(missing_ok=True)
    note(f"Saved {output} after {time.perf_counter() - started:.1f} s.")
    show_training(tagger)


def show_training(tagger: "Tagger") -> None:
    from tagwright.metrics import SHOWN_PRECISIONS

    record, scores = tagger.record, tagger.validation
    counts = f"{record.documents:,}"
    if record.untagged:
        counts = f"{counts} tagged and " * bool(record.documents) + f"{record.untagged:,} untagged"
    show(f"Trained {tagger.model} on {counts} documents, for {len(record.tags):,} tags.")
    if scores is None:
        show("No documents were held out, so there are no validation scores.")
        if record.untagged:
            show("`tagwright next` lists the documents that are most worth tagging by hand.")
        return
    show(
        f"On {scores.documents:,} held-out documents: nDCG@5 {scores.at[5].ndcg:.3f}, "
        f"precision@1 {scores.at[1].precision:.3f}, recall@5 {scores.at[5].macro_recall:.3f}, "
        f"F1 of the chosen set {scores.chosen.micro_f1:.3f}."
    )
    points = {wanted: scores.operating_point(wanted) for wanted in SHOWN_PRECISIONS}
    shares = (f"{point.coverage if point else 0:.0%} at {p:.0%}" for p, point in points.items())
    show(f"Documents that get a tag, by precision: {', '.join(shares)}.")
