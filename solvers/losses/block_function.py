"""A smooth loss on a block of scores, as an argument of a compiled loop. Its loops can be vectorised.

A loss passes the address of a kernel `function(block, count, stride, outputs, parameters)`. The block holds
five arrays, `stride` entries apart. The kernel reads the first `count` scores and their labels, and writes
each one's value and two derivatives. With several outputs, a row takes `padded(outputs)` entries, and
those past its outputs have the score `PADDING`.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numba import types

from solvers.linalg.machine import array_data, intrinsic
from solvers.losses.row_function import RowFunction, address, emit_call

SCORE, LABEL, VALUE, FIRST, SECOND = range(5)
PADDING = -1e300
_POINTER = types.CPointer(types.float64)
_SIGNATURE = (_POINTER, types.int64, types.int64, types.int64, _POINTER)


@lru_cache(256)
def block_function(function: Callable[..., None], *parameters: float) -> RowFunction:
    return RowFunction(address(function, _SIGNATURE), np.array([*parameters, 0.0]))


@intrinsic
def evaluate_block(_typing: Any, loss: Any, block: Any, count: Any, stride: Any, outputs: Any) -> Any:
    """Call a block function from compiled code."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        function, block, *numbers = arguments
        data = array_data(context, builder, signature.args[1], block)
        emit_call(context, builder, signature.args[0], function, [data, *numbers])

    return types.void(loss, block, types.int64, types.int64, types.int64), generate
