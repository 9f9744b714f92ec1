"""How this training run was started. Every model's training reads it, so it needs no PyTorch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tagwright.files import PathLike

checkpoint_path: ContextVar[PathLike | None] = ContextVar("checkpoint_path", default=None)


@contextmanager
def checkpointing(path: PathLike | None) -> Iterator[None]:
    token = checkpoint_path.set(path)
    try:
        yield
    finally:
        checkpoint_path.reset(token)


def process_count() -> int:
    """How many processes torchrun started, on all machines."""
    return int(os.environ.get("WORLD_SIZE", 1))


def process_rank() -> int:
    """This process's number among them. Only the first writes files."""
    return int(os.environ.get("RANK", 0)) if process_count() > 1 else 0
