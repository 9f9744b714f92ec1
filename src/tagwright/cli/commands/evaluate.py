"""tagwright evaluate"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagwright.cli import options
from tagwright.cli.terminal import show, show_json, show_table

if TYPE_CHECKING:
    from tagwright.evaluation.evaluate import Evaluation
    from tagwright.formats import ReadOptions

_MEASURES = {
    "precision": "precision",
    "set_precision": "set precision",
    "micro_recall": "micro recall",
    "macro_recall": "macro recall",
    "micro_f1": "F1 of precision and micro recall",
    "macro_f1": "F1 of precision and macro recall",
    "set_f1": "F1 of set precision and macro recall",
    "ndcg": "nDCG",
}
_COMMONEST = 10


@click.command()
@options.model_file
@options.data
@click.option("--format", "style", type=click.Choice(["table", "json"]), default="table")
@click.option("--all-tags", is_flag=True, help=f"List every tag, not the {_COMMONEST} commonest.")
@options.reading
def evaluate(
    model: Path, data: tuple[Path, ...], style: str, all_tags: bool, reading: "ReadOptions"
) -> None:
    """Score a model on tagged documents that it was not trained on.

    \b
    Example:
      tagwright evaluate posts.tagwright test.jsonl
    """
    import tagwright

    result = tagwright.evaluate(tagwright.load(model), tagwright.read(*data, **reading))
    if style == "json":
        show_json(result)
        return
    _show_summary(result)
    show()
    rows = [["tag", "true", "suggested", "precision", "recall", "F1"]]
    for tag in result.tags[: None if all_tags else _COMMONEST]:
        shares = (f"{share:.3f}" for share in (tag.precision, tag.recall, tag.f1))
        rows.append([tag.label or tag.tag, f"{tag.true:,}", f"{tag.suggested:,}", *shares])
    show_table(rows)


def _show_summary(result: "Evaluation") -> None:
    scores = result.scores
    show(f"{result.model} on {scores.documents:,} documents")
    if result.trained_on:
        show(f"The model was trained on {result.trained_on:,} of them, which flatters its scores.")
    elif result.trained_on is None:
        show("A shareable model cannot tell whether it was trained on them.")
    if result.untagged:
        show(f"{result.untagged:,} untagged documents were left out.")
    if result.unknown_uses:
        show(f"{result.unknown_uses:,} true tags are not in the model, and count as missed.")
    show()
    columns = [*scores.at.values(), scores.chosen]
    rows = [
        [name, *(f"{getattr(column, field):.3f}" for column in columns)]
        for field, name in _MEASURES.items()
    ]
    show_table([["", *(f"@{k}" for k in scores.at), "chosen set"], *rows])
    show()
    show(
        f"The chosen set has {scores.chosen_size:.1f} tags on average, "
        f"and is empty for {scores.chosen_none:.1%}."
    )
    show(f"Expected calibration error of the top 5: {scores.calibration_error:.3f}")
