"""What kernels need of the processor and Numba lacks, as plain Python.

`intrinsics.py` has the compiled form of each.
"""

from typing import Any

import numpy as np

from tagwright.compute.arrays import Array, Floats, Ints

LANES = 16  # values that are copied at once
PER_CACHE_LINE = 16  # values of four bytes
SCRATCH = 1024  # the length of a scratch array


def prefetch(array: Array, index: Any) -> None:
    """Start loading `array[index]` into the cache. Any index is harmless."""


def copy_lanes(source: Array, start: Any, factor: Any, target: Array, at: Any) -> None:
    """Copy `LANES` values, each times the factor, which is of their type."""
    target[at : at + LANES] = factor * source[start : start + LANES]


def float_scratch() -> Floats:
    """An array on the stack, which must not outlive the kernel that asks for it."""
    return np.empty(SCRATCH, np.float32)


def index_scratch() -> Ints:
    """Likewise."""
    return np.empty(SCRATCH, np.uint32)
