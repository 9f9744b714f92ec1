"""Kernels: loops that Numba compiles on first use, which is also when it is imported."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from xxhash import xxh3_64_hexdigest

Function = TypeVar("Function", bound=Callable[..., Any])
Calls = list[tuple["Kernel", tuple[Any, ...]]]
_uncompiled_calls: ContextVar[Calls | None] = ContextVar("uncompiled_calls", default=None)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the code on disk, and let other threads run meanwhile."""
    return cast(Function, Kernel(function, makes_arrays=True))


def lean_kernel(function: Function) -> Function:
    """A kernel that neither makes nor returns an array, and calls only its like.

    It counts no references, which makes it quicker both to compile and to call.
    """
    return cast(Function, Kernel(function, makes_arrays=False))


def plain(compiled: Function) -> Function:
    """A kernel's own Python, in which NumPy can do to whole arrays what it does to one value."""
    return cast(Function, cast(Kernel, compiled).function)


@contextmanager
def uncompiled() -> Iterator[Calls]:
    """Run kernels as plain Python, which for one short text is quicker than importing Numba.

    The results differ only by rounding. Gives the calls that are made, except by other kernels.
    """
    calls: Calls = []
    token = _uncompiled_calls.set(calls)
    try:
        with np.errstate(all="ignore"):  # hashes overflow on purpose
            yield calls
    finally:
        _uncompiled_calls.reset(token)


def is_uncompiled() -> bool:
    return _uncompiled_calls.get() is not None


@cache
def source_digest(path: str) -> str:
    return xxh3_64_hexdigest(Path(path).read_bytes())


class Kernel:
    def __init__(self, function: Callable[..., Any], makes_arrays: bool) -> None:
        update_wrapper(self, function)
        self.function, self.makes_arrays = function, makes_arrays
        self.digest = source_digest(function.__code__.co_filename)  # now, before any upgrade

    def __call__(self, *arguments: Any) -> Any:
        if (calls := _uncompiled_calls.get()) is None:
            return self.compiled(*arguments)
        before = len(calls)
        result = self.function(*arguments)
        calls[before:] = [(self, arguments)]
        return result

    @cached_property
    def compiled(self) -> Any:
        from tagwright.compute.compiler import for_python

        return for_python(self)

    @cached_property
    def _numba_type_(self) -> Any:
        """What Numba asks of a name that another kernel calls."""
        from tagwright.compute.compiler import for_kernels

        return for_kernels(self)._numba_type_
