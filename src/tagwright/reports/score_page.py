"""The report on one model, and the report on several, which has the same parts and more."""

from __future__ import annotations

from collections import defaultdict
from statistics import fmean
from typing import TYPE_CHECKING

from tagwright.files import PathLike
from tagwright.reports import score_tables
from tagwright.reports.charts import Axis, Chart, Line, Point
from tagwright.reports.page import write_page

if TYPE_CHECKING:
    from tagwright.evaluation.compare import Comparison, Result
    from tagwright.evaluation.examine import Examination

_FEWEST_IN_BIN = 5  # suggestions; the share right of fewer is noise
_LEAST_SECONDS = 0.01


def write_evaluation(path: PathLike, examination: Examination) -> None:
    evaluation = examination.evaluation
    write_page(
        path,
        "scores.html",
        title=f"{evaluation.model} on {evaluation.scores.documents:,} documents",
        notes=evaluation.caveats,
        comparison=None,
        **_shared_parts({evaluation.model: examination}),
    )


def write_comparison(path: PathLike, comparison: Comparison) -> None:
    results = comparison.results
    write_page(
        path,
        "scores.html",
        title="Models compared",
        notes=score_tables.about(comparison),
        comparison=comparison,
        against_time=_against_time(comparison) if results else None,
        sweeps=_sweeps(comparison),
        **_shared_parts({result.name: result.run.test for result in results}),
    )


def _shared_parts(models: dict[str, Examination]) -> dict[str, object]:
    # The last band ends with the model's tags, and less training data may hold fewer.
    ends = dict(sorted((band.first, band.last) for one in models.values() for band in one.bands))
    firsts = list(ends)
    curves, calibrations, frequencies = [], [], []
    for number, (name, one) in enumerate(models.items()):
        style = f"m{number} optional"
        curve = [
            Point(t.recall, t.precision, f"from {t.score}: {t.right:,} right, {t.wrong:,} wrong")
            for t in one.thresholds
            if t.right + t.wrong
        ]
        bins = [
            Point(b.score, b.right, f"{b.right:.0%} right of {b.suggestions:,}")
            for b in one.calibration
            if b.suggestions >= _FEWEST_IN_BIN
        ]
        found = [
            Point(firsts.index(b.first), b.found / b.true, f"{b.found:,} of {b.true:,}")
            for b in one.bands
        ]
        curves.append(Line(name, style, curve))
        calibrations.append(Line(name, style, bins))
        frequencies.append(Line(name, style, found))
    recall, precision, score, right, recall_at_5 = (
        Axis.around(title, [0, 1])
        for title in ("recall", "precision", "score", "share right", "recall@5")
    )
    ranks = Axis.named("tags, commonest first", [_ranks(*band) for band in ends.items()])
    return {
        "models": models,
        "tables": score_tables,
        "curves": Chart(recall, precision, curves),
        "calibration": Chart(score, right, calibrations, diagonal=True),
        "frequency": Chart(ranks, recall_at_5, frequencies),
    }


def _ranks(first: int, last: int) -> str:
    return f"{first}–{last}" if first < 1000 else f"{first:,}+"


def _against_time(comparison: Comparison) -> Chart:
    lines, results = [], comparison.results
    means = (fmean(run.training_seconds for run in result.runs) for result in results)
    seconds = [max(mean, _LEAST_SECONDS) for mean in means]
    for number, (result, time) in enumerate(zip(results, seconds, strict=True)):
        point = Point(time, result.score, f"{result.score:.3f} after {time:,.1f} s")
        lines.append(Line(result.name, f"m{number}", [point]))
    scores = Axis.around(score_tables.measure_name(comparison.measure), [r.score for r in results])
    return Chart(Axis.logarithmic("seconds of training", seconds), scores, lines, 780, True)


def _sweeps(comparison: Comparison) -> list[Chart]:
    sweeps: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in comparison.results:
        if result.trial.swept:
            sweeps[result.trial.model, result.trial.swept].append(result)
    return [_sweep(*key, results, comparison.measure) for key, results in sorted(sweeps.items())]


def _sweep(model: str, key: str, results: list[Result], measure: str) -> Chart:
    results.sort(
        key=lambda result: (result.trial.settings[key] is None, result.trial.settings[key])
    )
    scores: dict[str, list[float | None]] = {
        "test": [result.score for result in results],
        "validation": [score_tables.validation_score(result, measure) for result in results],
    }
    lines = [
        Line(name, name, points)
        for name, found in scores.items()
        if (points := [Point(x, y, f"{y:.3f}") for x, y in enumerate(found) if y is not None])
    ]
    across = Axis.named(f"{model}: {key}", [result.trial.value for result in results])
    heights = [point.y for line in lines for point in line.points]
    return Chart(across, Axis.around(score_tables.measure_name(measure), heights), lines, 380, True)
