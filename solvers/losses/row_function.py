"""A loss as an argument of a compiled loop, so that each loop is compiled once and serves every loss.

A loss passes the address of a kernel `step(scores, duals, outputs, y, mu, parameters)`. That replaces
`duals`, which hold a centre c, by the a that maximises

    ⟨a, scores⟩ − l*(a) − (μ/2)‖a − c‖².

At μ = 0 this is the derivative of l. Otherwise it is a step of dual coordinate ascent, and where that has no
closed form, any a will do that achieves a fixed fraction of the best increase. The array arguments are
pointers, and have no length.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from solvers.linalg.data import Array
from solvers.linalg.machine import array_data, intrinsic

_POINTER = types.CPointer(types.float64)
_SIGNATURE = (_POINTER, _POINTER, types.int64, types.float64, types.float64, _POINTER)


class RowFunction(NamedTuple):
    address: int
    parameters: Array


def row_function(step: Callable[..., None], *parameters: float) -> RowFunction:
    return RowFunction(address(step, _SIGNATURE), np.array([*parameters, 0.0]))


@cache
def address(function: Any, signature: tuple[Any, ...]) -> int:
    """Where the machine code of a kernel is, for arguments of these types."""
    function.targetoptions["no_cfunc_wrapper"] = False
    function.compile(signature)
    compiled: Any = types.CompileResultWAP(function.overloads[signature])
    return int(compiled.address)


@intrinsic
def dual_step(
    _typing: Any, loss: Any, scores: Any, start: Any, duals: Any, at: Any, outputs: Any, y: Any, mu: Any
) -> Any:
    """Call a `RowFunction` from compiled code, on the scores from `start` and the duals from `at`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        function, scores, start, duals, at, outputs, y, mu = arguments
        passed = [
            builder.gep(array_data(context, builder, signature.args[1], scores), [start]),
            builder.gep(array_data(context, builder, signature.args[3], duals), [at]),
            *(outputs, y, mu),
        ]
        emit_call(context, builder, signature.args[0], function, passed)

    whole, real = types.int64, types.float64
    return types.void(loss, scores, whole, duals, whole, whole, real, real), generate


def emit_call(context: Any, builder: Any, kind: Any, function: Any, arguments: list[Any]) -> None:
    """Generate the call of a `RowFunction` with these arguments, followed by its parameters."""
    passed = [*arguments, array_data(context, builder, kind[1], builder.extract_value(function, 1))]
    signature = ir.FunctionType(ir.VoidType(), [value.type for value in passed])
    builder.call(builder.inttoptr(builder.extract_value(function, 0), signature.as_pointer()), passed)
