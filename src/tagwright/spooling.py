"""A column of texts that goes to a temporary file once it is large."""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import IO, Any, overload

import numpy as np

from tagwright.errors import TagwrightError

Ints = np.ndarray[Any, Any]
_MOST_IN_MEMORY = 100_000_000  # bytes
_TEXTS_AT_ONCE = 1000


class Spool:
    """The file has no name, so nobody else can open it, and no crash can leave it behind."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        self._lock, self._size = threading.Lock(), 0
        weakref.finalize(self, _discard, self._file)

    def keep(self, texts: Sequence[str]) -> "SpooledTexts":
        if isinstance(texts, SpooledTexts) and texts.spool is self:
            return texts
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        sizes = np.fromiter(map(len, encoded), np.uint32)
        with self._lock:
            starts = self._size + sizes.cumsum(dtype=np.int64) - sizes
            try:
                self._file.seek(self._size)
                self._size += self._file.write(b"".join(encoded))
                self._file.flush()
            except OSError as error:
                raise TagwrightError(
                    f"The texts cannot be kept in a temporary file: {error.strerror}. "
                    "Set TMPDIR to a folder with room for them."
                ) from error
        return SpooledTexts(self, starts, sizes, np.fromiter(map(len, texts), np.uint32))

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


@dataclass(frozen=True, eq=False)
class SpooledTexts(Sequence[str]):
    """A slice is read at once, and comes as a list."""

    spool: Spool
    starts: Ints
    sizes: Ints  # in bytes
    lengths: Ints  # in characters

    def __len__(self) -> int:
        return len(self.starts)

    @overload
    def __getitem__(self, rows: int) -> str: ...
    @overload
    def __getitem__(self, rows: slice) -> list[str]: ...
    def __getitem__(self, rows: int | slice) -> str | list[str]:
        if not isinstance(rows, slice):
            return _decoded(self.spool.read(int(self.starts[rows]), int(self.sizes[rows])))
        starts, texts = self.starts[rows], []
        ends = starts + self.sizes[rows]
        cuts = np.flatnonzero(starts != np.r_[-1, ends][:-1]).tolist()
        for first, end in pairwise([*cuts, len(starts)]):  # each run of neighbours is one read
            bounds = [0, *(ends[first:end] - starts[first]).tolist()]
            run = self.spool.read(int(starts[first]), bounds[-1])
            texts += [_decoded(run[start:stop]) for start, stop in pairwise(bounds)]
        return texts

    def __iter__(self) -> Iterator[str]:
        firsts = range(0, len(self), _TEXTS_AT_ONCE)
        return chain.from_iterable(self[first : first + _TEXTS_AT_ONCE] for first in firsts)

    def take(self, rows: Ints) -> "SpooledTexts":
        return SpooledTexts(self.spool, self.starts[rows], self.sizes[rows], self.lengths[rows])

    def joined(self, columns: Sequence[Sequence[str]]) -> "SpooledTexts":
        """These columns as one, in the same spool as this."""
        parts = [(own.starts, own.sizes, own.lengths) for own in map(self.spool.keep, columns)]
        return SpooledTexts(self.spool, *map(np.concatenate, zip(*parts, strict=True)))


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing tries the failed write again
        file.close()


def _decoded(content: bytes) -> str:
    return content.decode("utf-8", "surrogatepass")
