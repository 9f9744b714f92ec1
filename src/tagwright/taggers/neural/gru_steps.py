"""One time step of a GRU's gates, and its gradient, each in a single pass over memory.

Arrays hold float32, or bfloat16 viewed as uint16. With d directions, n documents and size h:

    inputs   [time, n, d, 3h]      the inputs' share of the reset, update and candidate gates
    product  [d, n, 3h]            the state's share, at this step
    state    [d, n, h]             always float32, so that rounding does not build up
    states   [d, step + 1, n, h]   the state before each step
    gates    [step, d, n, 4h]      reset, update, candidate, and the state's share of the candidate
    outputs  [time, n, d, h]

The second direction reads backwards. Past a document's length its state stands still.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from tagwright.compute.arrays import Array, Floats, Ints
from tagwright.compute.kernel import kernel

_ONE, _HALF = np.float32(1), np.float32(0.5)
_SATURATED = np.float32(6.3)


def _read(array: Array, at: int) -> Any:
    """Exists only inside kernels."""


def _write(array: Array, at: int, value: Any) -> None:
    """Exists only inside kernels."""


@overload(_read, strict=False)  # type: ignore[untyped-decorator]
def _typed_read(array: Any, at: Any) -> Any:
    if array.dtype == types.float32:
        return lambda array, at: array[np.uint64(at)]
    return lambda array, at: np.uint32(np.uint32(array[np.uint64(at)]) << 16).view(np.float32)


@overload(_write, strict=False)  # type: ignore[untyped-decorator]
def _typed_write(array: Any, at: Any, value: Any) -> Any:
    def whole(array: Any, at: Any, value: Any) -> None:
        array[np.uint64(at)] = value

    def rounded(array: Any, at: Any, value: Any) -> None:
        array[np.uint64(at)] = np.uint32(np.float32(value).view(np.uint32) + 0x8000) >> 16

    return whole if array.dtype == types.float32 else rounded


@kernel
def _tanh(x: Any) -> Any:
    """Lambert's continued fraction, good to 1e-5. Unlike the library's tanh, it vectorises."""
    f = np.float32
    x = min(max(x, -_SATURATED), _SATURATED)
    y = x * x
    above = (((f(55) * y + f(25740)) * y + f(2837835)) * y + f(91891800)) * y + f(654729075)
    below = (((y + f(1485)) * y + f(315315)) * y + f(18918900)) * y + f(310134825)
    return x * above / (below * y + f(654729075))


@kernel
def step_forward(
    step: int,
    lengths: Ints,
    inputs: Array,
    product: Array,
    bias: Floats,
    state: Floats,
    states: Array,
    gates: Array,
    outputs: Array,
) -> None:
    n_directions, n_documents, size = state.shape
    for way in range(n_directions):
        time, shift = len(inputs) - 1 - step if way else step, bias[way]
        for row in range(n_documents):
            own, kept = state[way, row], gates[step, way, row]
            following, output = states[way, step + 1, row], outputs[time, row, way]
            x, h, moving = (
                inputs[time, row, way],
                product[way, row],
                np.float32(time < lengths[row]),
            )
            for i in range(2 * size):
                total = _read(x, i) + _read(h, i) + shift[i]
                _write(kept, i, _HALF + _HALF * _tanh(_HALF * total))
            for i in range(size):
                recalled = _read(h, 2 * size + i) + _read(shift, 2 * size + i)
                _write(kept, 3 * size + i, recalled)
            for i in range(size):
                total = _read(x, 2 * size + i) + _read(kept, i) * _read(kept, 3 * size + i)
                _write(kept, 2 * size + i, _tanh(total))
            for i in range(size):
                change = (_ONE - _read(kept, size + i)) * (_read(kept, 2 * size + i) - own[i])
                value = own[i] = own[i] + moving * change
                _write(following, i, value)
                _write(output, i, moving * value)


@kernel
def step_backward(
    step: int,
    lengths: Ints,
    states: Array,
    gates: Array,
    d_outputs: Array,
    d_recalled: Array,
    d_state: Floats,
    d_inputs: Array,
    d_products: Array,
) -> None:
    """`d_recalled` is what reached the state through the next step's product."""
    n_directions, n_documents, size = d_state.shape
    for way in range(n_directions):
        time = len(d_outputs) - 1 - step if way else step
        for row in range(n_documents):
            slope, kept, before = d_state[way, row], gates[step, way, row], states[way, step, row]
            d_x, d_h = d_inputs[time, row, way], d_products[way, step, row]
            d_output, d_later = d_outputs[time, row, way], d_recalled[way, row]
            moving = np.float32(time < lengths[row])
            for i in range(size):
                total = slope[i] + _read(d_later, i) + moving * _read(d_output, i)
                update, candidate = _read(kept, size + i), _read(kept, 2 * size + i)
                taken = moving * total * (_ONE - update)
                slope[i] = total - taken
                _write(d_x, size + i, taken * update * (_read(before, i) - candidate))
                _write(d_x, 2 * size + i, taken * (_ONE - candidate * candidate))
            for i in range(size):
                reset = _read(kept, i)
                through = _read(d_x, 2 * size + i) * reset
                _write(d_h, 2 * size + i, through)
                _write(d_x, i, through * _read(kept, 3 * size + i) * (_ONE - reset))
            for i in range(2 * size):
                d_h[i] = d_x[i]
