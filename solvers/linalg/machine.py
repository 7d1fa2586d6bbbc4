"""Processor instructions that numba does not offer. They can only be called from compiled code."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# Untyped, since callers leave out the first parameter of an intrinsic.
intrinsic: Any = extending.intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the element that the second argument counts from the start of the first, a contiguous array."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])


@intrinsic
def prefetch(_typing: Any, array: Any, position: Any) -> Any:
    """Start loading `array.flat[position]` into the cache. A position past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])

    return types.void(array, position), generate
