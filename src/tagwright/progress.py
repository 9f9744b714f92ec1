"""How long work tells whoever is watching. The library itself prints nothing."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Step = TypeVar("Step")

log = logging.getLogger("tagwright")

# Called with the task, the steps done, and the steps in all where that is known.
watcher: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar(
    "watcher", default=None
)


def track(task: str, steps: Iterable[Step], total: int | None = None) -> Iterator[Step]:
    """Pass the steps through, reporting each to the watcher."""
    report = watcher.get()
    if report is None:
        yield from steps
        return
    done = 0
    report(task, done, total)
    for done, step in enumerate(steps, 1):
        yield step
        report(task, done, total)
    report(task, done, done)
