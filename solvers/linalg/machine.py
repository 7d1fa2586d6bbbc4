"""What compiled code needs of the processor and the compiler, and numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils

# Untyped, since callers leave out the first parameter of an intrinsic.
intrinsic: Any = extending.intrinsic

#: For a part of one kernel. numba would otherwise generate its code twice: alone, and again in the caller.
inlined: Any = njit(inline="always")

WORD = ir.IntType(32)


def array_data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """Generate the address of an array's first element. The array may be a pointer already."""
    return (
        array if isinstance(kind, types.CPointer) else context.make_array(kind)(context, builder, array).data
    )


def element_address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """Generate a pointer of this kind, from the first two arguments: a C-contiguous array and a position."""
    data = array_data(context, builder, signature.args[0], arguments[0])
    position = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [position]), kind.as_pointer())


@intrinsic
def prefetch(_typing: Any, array: Any, position: Any) -> Any:
    """Start loading an element into the cache. A position past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = element_address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, WORD, WORD, WORD])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, WORD(0), WORD(3), WORD(1)])

    return types.void(array, position), generate
