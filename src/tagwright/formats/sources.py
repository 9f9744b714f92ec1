"""Opening what the user names: a file, compressed or not, or standard input."""

import csv
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from tagwright.errors import InputError

STANDARD_INPUT = Path("-")


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def format_suffix(path: Path) -> str:
    """The suffix that says what a file holds once it is decompressed."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
        compressed = cast(io.BufferedReader, file).peek(2).startswith(b"\x1f\x8b")
        try:
            with gzip.open(file) if compressed else nullcontext(file) as plain:
                yield cast(BinaryIO, plain)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{display_name(path)} is damaged: {error}. Fetch it again.") from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    with open_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        try:
            yield text
        except UnicodeDecodeError:
            raise InputError(f"{display_name(path)} is not UTF-8. Save it as UTF-8.") from None
        except csv.Error as error:
            raise InputError(f"{display_name(path)} is not a readable table: {error}.") from None
        finally:
            text.detach()
