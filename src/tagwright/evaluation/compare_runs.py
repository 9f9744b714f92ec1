"""Training and examining one model, and keeping the result under a name that cannot go stale."""

import ast
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from numba.core.event import install_timer
from xxhash import xxh3_128

from tagwright.compute.threads import thread_count
from tagwright.errors import ModelFileError
from tagwright.evaluation.compare_plan import SHARE, Trial
from tagwright.evaluation.compare_split import Split
from tagwright.evaluation.examine import Examination, examine
from tagwright.files import replacing
from tagwright.metrics import Scores
from tagwright.progress import log
from tagwright.taggers.examples import fingerprints
from tagwright.taggers.modelfile import read_model
from tagwright.taggers.registry import MODELS, tagger_type, train

_SOURCE_ROOT = Path(__file__).parents[2]


class Run(msgspec.Struct, frozen=True):
    training_seconds: float
    validation: Scores | None  # on the training documents that the model held out
    test: Examination


def run_trial(trial: Trial, split: Split, seed: int, folder: Path | None, fresh: bool) -> Run:
    """The run that `folder` holds, or else a new one, which is kept there."""
    settings = dict(trial.settings)
    split = split.with_training_share(settings.pop(SHARE, 1.0), seed)
    if folder is None:
        return _run(trial.model, settings, split, seed, None)
    path = folder / f"{trial.model}-{_key(trial.model, settings, split, seed)}.json"
    checkpoint = path.with_suffix(".checkpoint")
    if fresh:
        checkpoint.unlink(missing_ok=True)
    else:
        with suppress(FileNotFoundError, ValueError):  # a damaged run is done again
            kept = msgspec.convert(json.loads(path.read_bytes()), Run, str_keys=True)
            log.info(f"Took it from {path}.")
            return kept
    run = _run(trial.model, settings, split, seed, checkpoint)
    with replacing(path) as file:
        # Unlike msgspec, json takes a text that ends in half an emoji.
        file.write(json.dumps(msgspec.to_builtins(run)).encode())
    checkpoint.unlink(missing_ok=True)
    return run


def _run(
    model: str, settings: dict[str, Any], split: Split, seed: int, checkpoint: Path | None
) -> Run:
    compiling: list[float] = []  # whichever model came first would pay for it
    started = time.perf_counter() - _seconds_done(checkpoint)
    with install_timer("numba:compiler_lock", compiling.append):
        tagger = train(
            split.train,
            model,
            vocabulary=split.vocabulary,
            ignore_tags=split.ignored,
            seed=seed,
            settings=settings,
            checkpoint=checkpoint,
        )
    seconds = time.perf_counter() - started - sum(compiling)
    return Run(seconds, tagger.validation, examine(tagger, split.test))


def _seconds_done(checkpoint: Path | None) -> float:
    """The training time before a stop, which counts too."""
    if checkpoint and checkpoint.exists():
        from tagwright.taggers.neural.checkpoint import Checkpoint

        with suppress(ModelFileError):  # training says what to do about it
            return read_model(checkpoint).part("checkpoint", Checkpoint).standing.seconds
    return 0.0


def _key(model: str, settings: dict[str, Any], split: Split, seed: int) -> str:
    """A hash of all that a run depends on. The split and the cuts show in the two parts."""
    digest = xxh3_128()
    facts = [version("tagwright"), thread_count(), MODELS[model], settings, seed]
    facts += [split.vocabulary, split.ignored]
    for part in split.train, split.test:
        facts += [part.ids, part.tags, part.users, list(map(len, part.titles))]
        digest.update(fingerprints(part).tobytes() + part.dates.tobytes())
    digest.update(json.dumps(facts, sort_keys=True, default=repr).encode())
    named = [Path(one) for one in settings.values() if isinstance(one, str) and os.path.isfile(one)]
    # The version stays the same while somebody works on a model, so its code counts too.
    for path in [*named, *_sources(tagger_type(model).__module__, examine.__module__)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _sources(*modules: str) -> list[Path]:
    """The files of these modules and of all ours that they import, with the rankers beside them."""
    found: set[Path] = set()
    waiting = list(modules)
    while waiting:
        stem = _SOURCE_ROOT.joinpath(*waiting.pop().split("."))
        for path in {stem.with_suffix(".py"), stem / "__init__.py"} - found:
            if path.is_file():
                found |= {path, *path.parent.rglob("*.json")}
                waiting += _imports(path)
    return sorted(found)


def _imports(path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("tagwright"):
            yield from (f"{node.module}.{name.name}" for name in node.names)
            if node.module and node.module != "tagwright":  # which names everything
                yield node.module
