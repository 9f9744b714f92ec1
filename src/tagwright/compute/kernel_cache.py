"""Numba's cache of compiled code, made safe against upgrades, full disks and read-only folders."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core import caching, config
from numba.core.runtime import rtsys
from xxhash import xxh3_64_hexdigest

from tagwright.compute.kernel import Kernel, source_digest

_COMPILER = [
    source_digest(str(Path(__file__).with_name(f"{name}.py")))
    for name in ("compiler", "intrinsics", "primitives")
]


def cache_for(kernel: Kernel) -> Any:
    """Beside the package, in the user's cache folder, in the temporary folder, or else none."""
    with suppress(RuntimeError):  # Numba can write to none of its own places
        return _Cache(kernel)
    with suppress(RuntimeError, OSError):
        config.CACHE_DIR = _private_folder()
        return _Cache(kernel)
    return caching.NullCache()


def _private_folder() -> str:
    """Cached code is run, so nobody else may be able to put any there."""
    user = os.getuid() if hasattr(os, "getuid") else None  # Windows has a folder for each user
    folder = Path(tempfile.gettempdir(), f"tagwright-{user}")
    folder.mkdir(0o700, exist_ok=True)
    state = folder.lstat()
    if user is not None and (state.st_uid != user or state.st_mode & 0o077):
        raise PermissionError(folder)
    return str(folder)


class _Files(caching.IndexDataCacheFile):  # type: ignore[misc]
    """The index is saved before the code, so it can point to other code than it says."""

    def save(self, key: Any, code: Any) -> None:
        super().save(key, ((self._version, key), code))

    def load(self, key: Any) -> Any:
        found = super().load(key)
        return found[1] if found and found[0] == (self._version, key) else None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel.function)
        self.kernel = kernel
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _Files(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Numba's own first imports its whole compiler, which takes 40% of a short command.

        Compiled code needs only the runtime, as long as no kernel hashes a Python string.
        """
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)
        return None

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba watches only a kernel's own file, though it builds in constants and kernels."""
        sources = " ".join([*_COMPILER, *_dependencies(self.kernel, set())])
        return super()._index_key(signature, codegen), xxh3_64_hexdigest(sources.encode())

    @contextmanager
    def _guard_against_spurious_io_errors(self) -> Iterator[None]:
        """Around loading and saving, whose failure costs only time."""
        try:
            yield
        except Exception:  # an older release's index may name classes that are gone
            with suppress(OSError):
                os.unlink(self._cache_file._index_path)


def _built_in(value: Any, names: list[str], seen: set[Any]) -> Iterator[str]:
    """What compiled code takes from a global. Of a module, it can reach only these `names`."""
    if isinstance(value, Kernel) and value not in seen:
        seen.add(value)
        yield from _dependencies(value, seen)
    elif isinstance(value, ModuleType) and (key := (value, *names)) not in seen:
        seen.add(key)
        yield from _built_in(tuple(map(vars(value).get, names)), names, seen)
    elif isinstance(value, tuple):
        for part in value:
            yield from _built_in(part, names, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {xxh3_64_hexdigest(value.tobytes())}"
    elif isinstance(value, int | float | str | bytes | np.generic):
        yield repr(value)


def _dependencies(kernel: Kernel, seen: set[Any]) -> Iterator[str]:
    """A kernel's source, and the constants and kernels that it names, however indirectly."""
    yield kernel.digest
    function, names = kernel.function, _names(kernel.function.__code__)
    named = function.__defaults__, *map(function.__globals__.get, names)
    yield from _built_in(named, names, seen)


def _names(code: CodeType) -> list[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names(one))]
