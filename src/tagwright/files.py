"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the place of `path` once the block has succeeded."""
    target = Path(path).resolve()  # write through a link instead of replacing it
    draft = target.with_name(f".tagwright-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: PathLike, if_used: bool = False) -> Iterator[None]:
    """Wait for any other process that is reading, changing and replacing this file.

    With `if_used`, no lock file is left where none has been needed before.
    """
    from filelock import FileLock

    target = Path(path).resolve()
    lock = target.with_name(f".{target.name}.lock")
    with nullcontext() if if_used and not lock.exists() else FileLock(lock):
        yield
