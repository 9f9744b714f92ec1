"""Numba, set up to compile quickly, because every new installation waits for it.

Left alone, it optimises every function that a kernel calls, its own included, makes machine code
and two wrappers of each, and then does it all again inside the caller.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any

from numba import types
from numba.core import codegen, registry
from numba.core.runtime import rtsys

from tagwright.compute import intrinsics
from tagwright.compute.ahead import start_compiling_ahead
from tagwright.compute.kernel import Kernel
from tagwright.compute.kernel_cache import cache_for
from tagwright.progress import log

# Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp", "afn"}
_WRAPPER = "_ZN7cpython"  # how the name begins of a function that Python can call

intrinsics.install()


def for_python(kernel: Kernel) -> Any:
    dispatcher = registry.CPUDispatcher(_source(kernel), {}, _options(kernel, nogil=True))
    dispatcher._cache = cache_for(kernel)  # in place of the one that `cache=True` gives
    dispatcher._compiler.compile = _quickly(dispatcher)(dispatcher._compiler.compile)
    return dispatcher


@cache  # Numba holds it only weakly
def for_kernels(kernel: Kernel) -> Any:
    return _Callee(_source(kernel), {}, _options(kernel, no_cpython_wrapper=True))


def _source(kernel: Kernel) -> Any:
    own = kernel.function
    names = own.__globals__ | intrinsics.QUICKER_BUILT_INS
    return FunctionType(own.__code__, names, None, own.__defaults__, own.__closure__)


def _options(kernel: Kernel, **others: bool) -> dict[str, Any]:
    plain = {"nopython": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return (
        plain | {"no_rewrites": True, "fastmath": _FAST_MATH, "_nrt": kernel.makes_arrays} | others
    )


class _Callee(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, named: Any) -> Any:
        """Numba would compile it anew for each constant that it is given."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), named)


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The code of one function. If Python cannot call it, it is only ever part of its callers."""

    is_entry = False

    def add_llvm_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER):
                self.is_entry = True
                function.add_function_attribute("minsize")  # or it gets a copy of the kernel
        super().add_llvm_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self.is_entry:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self.is_entry:
            super()._finalize_final_module()
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return self._codegen if self.is_entry else self

    def set_env(self, name: str, environment: Any) -> None:
        """In the code generator's stead: without machine code there is nowhere to set it."""


@contextmanager
def _quickly(dispatcher: Any) -> Iterator[None]:
    """Numba holds its lock meanwhile, so that no other code is compiled this way."""
    _give_notice(is_kept := bool(dispatcher.stats.cache_path))
    if is_kept:
        start_compiling_ahead()
    rtsys.initialize(dispatcher.targetctx)
    generator, collects = dispatcher.targetctx.codegen(), gc.isenabled()
    usual, generator._library_class = generator._library_class, _Library
    gc.disable()
    try:
        yield
    finally:
        generator._library_class = usual
        if collects:
            gc.enable()


@cache
def _give_notice(is_kept: bool) -> None:
    log.info(
        "Compiling on first use. It takes some seconds, and is kept for next time."
        if is_kept
        else "Compiling. To keep the result, set NUMBA_CACHE_DIR to a writable folder."
    )
