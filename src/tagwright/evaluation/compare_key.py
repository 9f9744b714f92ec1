"""The name that a finished run is kept under, which changes whenever its result might."""

import ast
import inspect
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from tagwright.compute.threads import thread_count
from tagwright.evaluation.compare_split import Split
from tagwright.evaluation.examine import examine
from tagwright.taggers.base import Tagger
from tagwright.taggers.examples import fingerprints
from tagwright.taggers.registry import tagger_type

_SOURCE_ROOT = Path(__file__).parents[2]
_LIBRARIES = "tagwright numba numpy onnxruntime pystemmer scipy tokenizers tomotopy torch".split()


def run_key(model: str, settings: dict[str, Any], split: Split, seed: int, k: list[int]) -> str:
    """A hash of all that a run depends on. The split and the cuts show in the two parts."""
    digest, kind = xxh3_128(), tagger_type(model)
    facts = [_versions(), thread_count(), kind.__module__, kind.__qualname__, settings, seed]
    facts += [split.vocabulary, split.ignored, split.untagged, k]
    for part in split.train, split.test:
        facts += [part.ids, part.tags, part.users, list(map(len, part.titles))]
        digest.update(fingerprints(part).tobytes() + part.dates.tobytes())
    digest.update(json.dumps(facts, sort_keys=True, default=repr).encode())
    # The version stays the same while somebody works on a model, so its code counts too.
    for path in [*_named_files(settings), *_sources(kind)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _versions() -> dict[str, str]:
    """Of tagwright, and of those installed libraries that scores pass through."""
    found = {}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def _named_files(settings: dict[str, Any]) -> Iterator[Path]:
    """The files of an encoder's folder, and any other that a setting names."""
    for key, value in settings.items():
        if isinstance(value, str) and os.path.isfile(value):
            yield Path(value)
        elif key == "encoder":
            yield from sorted(filter(Path.is_file, Path(os.path.expanduser(value)).rglob("*")))


def _sources(kind: type[Tagger]) -> list[Path]:
    """The model's module and all ours that it and scoring import, with the rankers beside them."""
    found: set[Path] = set()
    waiting = [kind.__module__, examine.__module__]
    if kind.__module__.partition(".")[0] != "tagwright":  # another package added it
        found.add(own := Path(inspect.getfile(kind)))
        waiting = [*_imports(own), examine.__module__]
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
