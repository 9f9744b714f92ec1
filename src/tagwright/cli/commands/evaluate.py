"""tagwright evaluate"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagwright.cli import measuring, options
from tagwright.cli.terminal import note, show, show_json, show_table

if TYPE_CHECKING:
    from tagwright.evaluation.evaluate import Evaluation
    from tagwright.formats import ReadOptions

_COMMONEST = 10
_FOR_PREDICTIONS = {
    "tag_names": "--tag-names",
    "vocabulary": "--vocabulary",
    "ignore_tags": "--ignore-tag",
    "untagged": "--untagged",
}


@click.command()
@click.argument(
    "paths",
    cls=options.Paths,
    nargs=-1,
    required=True,
    type=options.READABLE,
    metavar="[MODEL] DATA...",
)
@click.option(
    "--predictions",
    type=options.READABLE,
    metavar="FILE",
    help="Score this output of tagwright, Annif, fastText or an extreme classifier, not a MODEL.",
)
@measuring.cutoffs
@click.option(
    "--training",
    multiple=True,
    type=options.READABLE,
    metavar="DATA",
    help="The training documents, for propensity scores. A fast or deep model needs none.",
)
@click.option(
    "--propensity",
    metavar="A,B",
    callback=measuring.numbers(float),
    help="The propensity model's constants; by default 0.55,1.5.",
)
@click.option("--annif", is_flag=True, help="Add the measures of annif eval, by its definitions.")
@click.option("--limit", type=int, metavar="N", help="For those: the most tags; by default 10.")
@click.option("--threshold", type=float, metavar="P", help="For those: the least score.")
@click.option(
    "--tag-names",
    type=options.FILE,
    help="For predictions that are numbers: a name a line, from 0.",
)
@options.vocabulary
@options.ignore_tags
@click.option(
    "--untagged",
    type=click.Choice(["negative", "skip"]),
    help="For predictions: whether untagged documents deserve no tag. By default, skip them.",
)
@options.style("json")
@click.option("--all-tags", is_flag=True, help=f"List every tag, not the {_COMMONEST} commonest.")
@options.report()
@options.reading
def evaluate(
    paths: tuple[Path, ...],
    predictions: Path | None,
    style: str,
    all_tags: bool,
    report: Path | None,
    reading: "ReadOptions",
    **given: Any,
) -> None:
    """Score a model, or any tool's predictions, on tagged documents that it was not trained on.

    \b
    Examples:
      tagwright evaluate posts.tagwright test.jsonl --report scores.html
      tagwright evaluate --predictions fasttext.txt test.jsonl --training train.jsonl --k 1,5,10
    """
    import tagwright
    from tagwright.evaluation.evaluate import score_predictions
    from tagwright.evaluation.examine import examine_predictions
    from tagwright.evaluation.imported import import_predictions
    from tagwright.evaluation.measures import Measures
    from tagwright.evaluation.predictions import predict

    given = {name: value for name, value in given.items() if value not in (None, ())}
    matching = {name: given.pop(name) for name in _FOR_PREDICTIONS if name in given}
    given["annif"] |= "limit" in given or "threshold" in given
    if not predictions:
        _check_model(paths, list(matching))
    if "training" in given:
        given["training"] = tagwright.read(*given["training"], **reading)
    measures = Measures(**given)
    if predictions:
        corpus = tagwright.read(*paths, **reading)
        found = import_predictions(predictions, corpus, measures.training_corpus, **matching)
    else:
        tagger, corpus = tagwright.load(paths[0]), tagwright.read(*paths[1:], **reading)
        found = predict(tagger, corpus, measures.depth, measures.annif)
    if report:
        from tagwright.reports.score_page import write_evaluation

        examination = examine_predictions(found, measures)
        write_evaluation(report, examination)
        note(f"Saved {report}.")
    result = examination.evaluation if report else score_predictions(found, measures)
    if style == "json":
        show_json(result)
    else:
        _show(result, all_tags)


def _check_model(paths: tuple[Path, ...], matching: list[str]) -> None:
    if len(paths) < 2 or paths[0].is_dir():
        raise click.UsageError("Give a MODEL and DATA, or --predictions FILE and DATA.")
    if matching:
        raise click.UsageError(
            f"{_FOR_PREDICTIONS[matching[0]]} is for --predictions. A model brings its own."
        )


def _show(result: "Evaluation", all_tags: bool) -> None:
    from tagwright.reports import score_tables

    for line in [f"{result.model} on {result.scores.documents:,} documents", *result.caveats, ""]:
        show(line)
    show_table(score_tables.every_measure(result.scores))
    for line in ["", *score_tables.summary(result), ""]:
        show(line)
    for rows in score_tables.further(result):
        show_table(rows)
        show()
    show_table(score_tables.tag_scores(result.tags[: None if all_tags else _COMMONEST]))
