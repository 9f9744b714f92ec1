"""The LLVM code that stands for each of `primitives.py` in a kernel."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

from tagwright.compute import primitives
from tagwright.compute.primitives import LANES, SCRATCH

# Numba compiles a function for each of these and each pair of types: a tenth of the first run.
QUICKER_BUILT_INS: dict[str, Any] = {"min": lambda: None, "max": lambda: None, "int": np.int64}


def install() -> None:
    for name, beats in ("min", operator.lt), ("max", operator.gt):
        _define(QUICKER_BUILT_INS[name], partial(_choose, beats), _choice_signature)
    _define(primitives.prefetch, _prefetch, lambda array, _: types.void(array, types.int64))
    _define(primitives.copy_lanes, _copy_lanes, _lanes_signature)
    _define(primitives.float_scratch, _scratch, lambda: types.float32[::1]())
    _define(primitives.index_scratch, _scratch, lambda: types.uint32[::1]())


def _define(primitive: Any, emit: Callable[..., Any], signature: Callable[..., Any]) -> None:
    type_callable(primitive)(lambda context: signature)
    lower_builtin(primitive, types.VarArg(types.Any))(emit)


def _choice_signature(first: Any, second: Any) -> Any:
    common = cpu_target.typing_context.unify_types(*map(types.unliteral, (first, second)))
    return common(common, common)


def _choose(beats: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    compare = context.get_function(beats, types.boolean(*signature.args))
    return builder.select(compare(builder, arguments[::-1]), *arguments[::-1])


def _lanes_signature(source: Any, start: Any, factor: Any, target: Any, at: Any) -> Any:
    if source.layout == target.layout == "C" and source.dtype == target.dtype:
        return types.void(source, types.int64, source.dtype, target, types.int64)
    return None


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    address = _address(context, builder, signature.args[0], *arguments)
    address = builder.bitcast(address, cgutils.voidptr_t)
    flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep, as data
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
    builder.call(
        builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *flags]
    )


def _copy_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    factor, kinds = arguments[2], signature.args
    vector, size = ir.VectorType(factor.type, LANES), context.get_abi_sizeof(factor.type)
    source, target = (
        builder.bitcast(
            _address(context, builder, kinds[at], *arguments[at : at + 2]), vector.as_pointer()
        )
        for at in (0, 3)
    )
    first = builder.insert_element(vector(ir.Undefined), factor, cgutils.int32_t(0))
    factors = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))
    multiply = builder.fmul if isinstance(kinds[2], types.Float) else builder.mul
    builder.store(multiply(builder.load(source, align=size), factors), target, align=size)


def _scratch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    element = context.get_data_type(signature.return_type.dtype)
    array = context.make_array(signature.return_type)(context, builder)
    size = cgutils.intp_t(context.get_abi_sizeof(element))
    data = cgutils.alloca_once(builder, element, SCRATCH)
    shape = [cgutils.intp_t(SCRATCH)]
    context.populate_array(
        array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()
