"""What runs on a worker: loading a model once, and giving it to jobs."""

import pickle
import tempfile
import threading
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from distributed import get_worker

from tagwright.errors import TagwrightError
from tagwright.taggers.base import Tagger
from tagwright.taggers.registry import load

_KEPT = 2  # models, so that two commands can share a cluster
_loaded: dict[str, Tagger] = {}  # by digest, with the one used last at the end
_loading = threading.Lock()


def run(version: str, name: str, content: Callable[[], bytes], job: bytes) -> bytes:
    """`job` is a function of the model, whose file has this name and content."""
    with _loading:
        if (tagger := _loaded.pop(name, None)) is None:
            if version != (own := metadata.version("tagwright")):
                raise TagwrightError(f"A worker has tagwright {own}, not {version}.")
            if len(_loaded) == _KEPT:
                del _loaded[next(iter(_loaded))]
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, name)).write_bytes(content())
                tagger = load(path)
            get_worker().log_event("tagwright", {"loaded": name})
        _loaded[name] = tagger
    return pickle.dumps(pickle.loads(job)(tagger))
