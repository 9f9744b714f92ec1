"""Training several models on the same documents, and scoring them by the same rule."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import msgspec
import numpy as np
from scipy.stats import ttest_1samp

from tagwright.corpus import Corpus
from tagwright.errors import InputError, TagwrightError
from tagwright.evaluation.compare_plan import Trial, plan
from tagwright.evaluation.compare_runs import Run, run_trial
from tagwright.evaluation.compare_split import Order, Split
from tagwright.files import PathLike
from tagwright.metrics import CUTOFFS
from tagwright.progress import log
from tagwright.taggers.arguments import Vocabularies, check_choices, vocabulary_for
from tagwright.taggers.base import Documents
from tagwright.taggers.examples import fingerprints

MEASURES = [f"{name}@{k}" for name in ("ndcg", "precision", "recall") for k in CUTOFFS]


class Difference(msgspec.Struct, frozen=True):
    """A mean over the test documents, less the best model's, with its 95% confidence interval."""

    mean: float
    low: float
    high: float
    p: float  # of a two-sided paired t-test


class Result(msgspec.Struct, frozen=True):
    name: str
    trial: Trial
    run: Run
    score: float  # by the comparison's measure
    against_best: Difference | None  # None for the best itself


class Comparison(msgspec.Struct, frozen=True):
    training_documents: int
    test_documents: int
    repeated: int  # test documents whose text is also in the training part
    measure: str
    results: list[Result]  # best first
    failures: dict[str, str]  # why, by name


def compare(
    documents: Documents,
    models: Sequence[str],
    *,
    test: Documents | None = None,
    split: Order = "random",
    words: int | None = None,
    tags: int | None = None,
    settings: Mapping[str, Any] | None = None,
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    measure: str = "ndcg@5",
    vocabulary: Vocabularies = (),
    ignore_tags: Sequence[str] = (),
    seed: int = 0,
    keep: PathLike | None = None,
    fresh: bool = False,
) -> Comparison:
    """Train each model, and score it on `test` or else on a tenth that none of them sees.

    `words` and `tags` cut the data to the commonest so many. A key of `settings` or `sweeps` is
    "MODEL.KEY", or "KEY" for every model that has it. Finished runs go into the folder `keep`, and
    are taken from there unless `fresh` is set.
    """
    _check(split, test is not None, measure, {"words": words, "tags": tags})
    check_choices(ignore_tags, seed)
    trials = plan(models, settings or {}, sweeps or {})
    corpus, held = Corpus.of(documents), None if test is None else Corpus.of(test)
    parts = Split.of(corpus, held, split, seed, vocabulary_for(corpus, vocabulary), ignore_tags)
    parts = parts.with_commonest_tags(tags) if tags else parts
    parts = parts.with_commonest_words(words) if words else parts
    if len(parts.test) < 2:
        raise InputError(
            f"A comparison needs at least two tagged test documents, and has {len(parts.test)}. "
            "Give it more documents."
        )
    folder = None if keep is None else Path(keep)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    runs, failures = [], {}
    for number, trial in enumerate(trials, 1):
        log.info(f"Run {number} of {len(trials)}: {trial.name}")
        try:
            runs.append((trial, run_trial(trial, parts, seed, folder, fresh)))
        except Exception as error:  # whatever stops one model, the others still count
            kind = "" if isinstance(error, TagwrightError) else f"{type(error).__name__}: "
            failures[trial.name] = f"{kind}{error}"
            log.warning(f"{trial.name} failed: {kind}{error}", exc_info=bool(kind))
    return Comparison(
        training_documents=len(parts.train),
        test_documents=len(parts.test),
        repeated=int(np.isin(fingerprints(parts.test), fingerprints(parts.train)).sum()),
        measure=measure,
        results=_ranked(runs, measure),
        failures=failures,
    )


def paired_difference(own: Sequence[float], other: Sequence[float]) -> Difference:
    gaps = np.subtract(own, other)
    mean = float(gaps.mean())
    if np.allclose(gaps, mean):  # without any spread, t is undefined
        return Difference(mean, mean, mean, float(np.isclose(mean, 0)))
    test = ttest_1samp(gaps, 0)
    low, high = test.confidence_interval(0.95)
    return Difference(mean, float(low), float(high), float(test.pvalue))


def _ranked(runs: list[tuple[Trial, Run]], measure: str) -> list[Result]:
    results: list[Result] = []
    for trial, run in sorted(runs, key=lambda pair: -sum(pair[1].test.by_document[measure])):
        own, gap = run.test.by_document[measure], None
        if results:
            gap = paired_difference(own, results[0].run.test.by_document[measure])
        results.append(Result(trial.name, trial, run, sum(own) / len(own), gap))
    return results


def _check(split: str, has_test: bool, measure: str, cuts: dict[str, int | None]) -> None:
    if split not in get_args(Order):
        raise InputError(f"The split is random or date, not {split!r}.")
    if has_test and split == "date":
        raise InputError("Test documents were given, so there is nothing to split by date.")
    if measure not in MEASURES:
        raise InputError(f"There is no measure {measure!r}. Choose from: {', '.join(MEASURES)}.")
    for name, count in cuts.items():
        if count is not None and count < 1:
            raise InputError(f"The number of {name} to keep must be at least 1, not {count}.")
