"""Running kernels on every core.

Work is cut into pieces that do not depend on the number of threads, so neither do the results.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from tagwright.compute.kernel import is_uncompiled
from tagwright.errors import InputError
from tagwright.progress import track

Piece = TypeVar("Piece")
Result = TypeVar("Result")
Other = TypeVar("Other")
_NAME = "tagwright-piece"


def thread_count() -> int:
    asked = os.environ.get("TAGWRIGHT_THREADS")
    if not asked:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return len(usable) or os.cpu_count() or 1
    if not asked.isdecimal() or int(asked) < 1:
        raise InputError(f"TAGWRIGHT_THREADS is {asked!r}. Set it to a whole number from 1.")
    return int(asked)


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def in_threads(
    work: Callable[[Piece], Result],
    pieces: Sequence[Piece],
    task: str | None = None,
    threaded: bool = True,
) -> Iterator[Result]:
    """The result for each piece, in order. `task` names the work in the progress display."""
    # A piece that waited for other pieces could leave no thread to run them.
    nested = threading.current_thread().name.startswith(_NAME)
    threaded = threaded and len(pieces) > 1 and not nested and not is_uncompiled()
    n_threads = thread_count() if threaded else 1
    results = map(work, pieces) if n_threads == 1 else _pooled(work, pieces, n_threads)
    return track(task, results, len(pieces)) if task else results


def side_by_side(
    first: Callable[[], Result], second: Callable[[], Other], threaded: bool = True
) -> tuple[Result, Other]:
    """The first job gets a thread of its own, and the second may use `in_threads` meanwhile."""
    if not threaded or thread_count() == 1 or is_uncompiled():
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(first)
        result = second()
    return running.result(), result


def _pooled(
    work: Callable[[Piece], Result], pieces: Sequence[Piece], n_threads: int
) -> Iterator[Result]:
    pool = _pool(n_threads, os.getpid())
    running: deque[Future[Result]] = deque()
    try:
        for piece in pieces:
            running.append(pool.submit(work, piece))
            if len(running) > 4 * n_threads:  # bounds the memory held by waiting results
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for waiting in running:
            waiting.cancel()


@cache
def _pool(n_threads: int, process: int) -> ThreadPoolExecutor:
    """Kept, since new threads cost a tenth of a small batch. A forked process needs its own."""
    return ThreadPoolExecutor(n_threads, _NAME)
