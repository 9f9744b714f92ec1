"""Handing out jobs, and taking their results in order.

Tasks hold only bytes and names. So the scheduler needs no tagwright, and a worker that lacks it
fails a task and is not brought down by one. The scheduler keeps each task until its result has been
fetched, and so can run it again when a worker dies.
"""

import logging
import operator
import pickle
import pkgutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import metadata
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any, TypeVar

import dask.config
from dask.task_spec import Task
from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError
from xxhash import xxh3_128_hexdigest

from tagwright.cluster.shared_files import SharedFile
from tagwright.corpus import Corpus
from tagwright.errors import InputError, TagwrightError
from tagwright.progress import log, track
from tagwright.taggers.base import Tagger

Result = TypeVar("Result")
_AHEAD = 2  # jobs for each of the workers' threads, which bounds everybody's memory
_PATIENCE = "distributed.comm.timeouts.connect"


class Cluster:
    """Workers that each have one model."""

    def __init__(self, client: Any, model: Path) -> None:
        self.client, self.version = client, metadata.version("tagwright")
        if not self._check_workers():
            log.info("The cluster has no worker yet. Waiting for one.")
        content = model.read_bytes()
        self.name = f"model-{xxh3_128_hexdigest(content)}"
        # Wrapped, it looks small to Dask, which would otherwise keep all the work where it is.
        self.content = client.submit(partial, bytes, content, key=f"{self.name}-{client.id}")

    def map(
        self,
        work: Callable[[Corpus, Tagger], Result],
        batches: Iterable[Corpus],
        files: Sequence[SharedFile] = (),
    ) -> Iterator[Result]:
        """`files` hold the same documents as `batches`, and are used if workers can read them."""
        # Counted first, since a document without an id gets its position among all of them.
        counted = track("Counting", self._run(file.count for file in files), len(files))
        counts: list[Any] = list(takewhile(lambda count: count is not None, counted))
        del counted  # which cancels the rest
        if len(counts) < len(files):
            log.info(f"Reading here, since a worker cannot take {files[len(counts)].path} whole.")
        elif files:
            firsts = accumulate(counts, initial=1)
            files = [replace(file, first_id=n) for file, n in zip(files, firsts, strict=False)]
            by_file = self._run(partial(file.results, work) for file in files)
            for file, results in zip(files, by_file, strict=True):
                yield from self.map(work, file.batches()) if results is None else results
            return
        yield from self._run(partial(work, batch) for batch in batches)

    def _run(self, jobs: Iterable[Callable[[Tagger], Result]]) -> Iterator[Result]:
        run = Task(None, pkgutil.resolve_name, "tagwright.cluster.worker:run")
        running: deque[Any] = deque()
        jobs, refusal = iter(jobs), None
        while True:
            try:
                job = pickle.dumps(next(jobs))
            except StopIteration:
                break
            except InputError as error:  # as one process does, answer all that came before it
                refusal = error
                break
            arguments = run, self.version, self.name, self.content, job
            running.append(self.client.submit(operator.call, *arguments, pure=False))
            while len(running) > _AHEAD * sum(self.client.nthreads().values()):
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())
        if refusal:
            raise refusal

    def _result(self, future: Any) -> Any:
        try:
            return pickle.loads(future.result())
        except (ImportError, AttributeError, TypeError, TagwrightError):
            self._check_workers()  # one may have joined since
            raise

    def _check_workers(self) -> int:
        """How many there are, once it is sure that they all have this version."""
        found = self.client.run(metadata.version, "tagwright", on_error="return")
        for worker, theirs in found.items():
            if isinstance(theirs, str | metadata.PackageNotFoundError) and theirs != self.version:
                has = f"tagwright {theirs}" if isinstance(theirs, str) else "no tagwright"
                raise TagwrightError(
                    f"The worker {worker} has {has}. Install tagwright {self.version} on every "
                    "worker, and restart them."
                )
        return len(found)


@contextmanager
def connect(address: str, model: Path) -> Iterator[Cluster]:
    timeout = dask.config.get(_PATIENCE, "10s", config=dask.config.collect())
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its tracebacks repeat our errors
    try:
        client = Client(address, timeout=timeout, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}: {error.__cause__ or error}. Give the "
            "address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from None
    try:
        with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
            yield Cluster(client, model)
    except KilledWorker:
        raise TagwrightError(
            "One batch ended several workers in turn, so the output is incomplete. Their logs say "
            "why. Most often they need more memory."
        ) from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise TagwrightError(
            f"The scheduler at {address} went away, so the output is incomplete. Run again."
        ) from None
