"""Running a model on the workers of a Dask cluster, on batches that this process reads.

Tasks hold only bytes and names. So the scheduler needs no tagwright, and a worker that lacks it
fails a task and is not brought down by one. The scheduler keeps each task until its result has been
fetched, and so can run it again when a worker dies.
"""

import logging
import operator
import pickle
import pkgutil
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from xxhash import xxh3_128_hexdigest

from tagwright.corpus import Corpus
from tagwright.errors import InputError, TagwrightError
from tagwright.extras import require
from tagwright.progress import log
from tagwright.taggers.base import Tagger
from tagwright.taggers.registry import load

Result = TypeVar("Result")
_AHEAD = 2  # batches for each of the workers' threads, which bounds everybody's memory
_PATIENCE = "distributed.comm.timeouts.connect"
_KEPT = 2  # models on a worker, so that two jobs can share a cluster

_loaded: dict[str, Tagger] = {}  # on a worker, by digest, with the one used last at the end
_loading = threading.Lock()


@contextmanager
def in_cluster(
    address: str, model: Path, work: Callable[[Tagger, Corpus], Result], batches: Iterable[Corpus]
) -> Iterator[Iterator[Result]]:
    """Connect, and give the result of `work` for each batch, in order."""
    require("cluster", "distributed")
    import dask.config
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError

    timeout = dask.config.get(_PATIENCE, "10s", config=dask.config.collect())
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its tracebacks repeat our errors
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
        try:
            client = Client(address, timeout=timeout, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address!r}: {error.__cause__ or error}. Give the "
                "address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
            ) from None
        try:
            with client:
                yield _results(client, model, work, batches)
        except KilledWorker:
            raise TagwrightError(
                "One batch ended several workers in turn, so the output is incomplete. Their logs "
                "say why. Most often they need more memory."
            ) from None
        except (CancelledError, ClosedClientError, CommClosedError):
            raise TagwrightError(
                f"The scheduler at {address} went away, so the output is incomplete. Run again."
            ) from None


def _results(
    client: Any, model: Path, work: Callable[[Tagger, Corpus], Result], batches: Iterable[Corpus]
) -> Iterator[Result]:
    from dask.task_spec import Task

    if not _check_workers(client):
        log.info("The cluster has no worker yet. Waiting for one.")
    content = model.read_bytes()
    name = f"model-{xxh3_128_hexdigest(content)}"
    # Wrapped, it looks small to Dask, which would otherwise keep all the work where the model is.
    shipped = client.submit(partial, bytes, content, key=f"{name}-{client.id}")
    run, version = Task(None, pkgutil.resolve_name, f"{__name__}:_run"), _version()
    running: deque[Any] = deque()

    def finish(leaving: int) -> Iterator[Result]:
        while len(running) > leaving:
            try:
                result = running.popleft().result()
            except (ImportError, AttributeError, TypeError, _OtherVersionError):
                _check_workers(client)  # one may have joined since
                raise
            yield pickle.loads(result)

    try:
        for number, batch in enumerate(batches):
            job, key = pickle.dumps((work, batch)), f"suggest-{client.id}-{number}"
            running.append(client.submit(operator.call, run, version, name, shipped, job, key=key))
            yield from finish(_AHEAD * sum(client.nthreads().values()))
    except InputError:
        yield from finish(0)  # as one process does, answer all that came before the bad input
        raise
    yield from finish(0)


def _check_workers(client: Any) -> int:
    """How many there are, once it is sure that they all have this version."""
    from importlib.metadata import PackageNotFoundError, version

    found = client.run(version, "tagwright", on_error="return")
    for worker, theirs in found.items():
        if isinstance(theirs, str | PackageNotFoundError) and theirs != _version():
            has = f"tagwright {theirs}" if isinstance(theirs, str) else "no tagwright"
            raise TagwrightError(
                f"The worker {worker} has {has}. Install tagwright {_version()} on every worker, "
                "and restart them."
            )
    return len(found)


def _version() -> str:
    from importlib.metadata import version

    return version("tagwright")


class _OtherVersionError(TagwrightError):
    pass


def _run(version: str, name: str, content: Callable[[], bytes], job: bytes) -> bytes:
    """A worker's task."""
    from distributed import get_worker

    with _loading:
        if (tagger := _loaded.pop(name, None)) is None:
            if version != _version():
                raise _OtherVersionError(f"A worker has tagwright {_version()}, not {version}.")
            if len(_loaded) == _KEPT:
                del _loaded[next(iter(_loaded))]
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, name)).write_bytes(content())
                tagger = load(path)
            get_worker().log_event("tagwright", {"loaded": name})
        _loaded[name] = tagger
    work, batch = pickle.loads(job)
    return pickle.dumps(work(tagger, batch))
