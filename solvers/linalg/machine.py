"""Processor instructions that numba does not offer: prefetches, and vectors held in registers.

They can only be called from compiled code. A position counts elements from the start of a C-contiguous
array, and is not checked. LLVM splits the vectors on a processor whose registers are narrower.
"""

from typing import Any

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils

# Untyped, since callers leave out the first parameter of an intrinsic.
intrinsic: Any = extending.intrinsic

#: For a part of one kernel. numba would otherwise generate its code twice: alone, and again in the caller.
inlined: Any = njit(inline="always")

_WORD = ir.IntType(32)


class VectorType(types.Type):
    """Several doubles in one register."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@extending.register_model(VectorType)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.DoubleType(), kind.width))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    position = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [position]), kind.as_pointer())


@intrinsic
def prefetch(_typing: Any, array: Any, position: Any) -> Any:
    """Start loading an element into the cache. A position past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _WORD, _WORD, _WORD])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _WORD(0), _WORD(3), _WORD(1)])

    return types.void(array, position), generate


@intrinsic(prefer_literal=True)
def vector_zero(_typing: Any, width: Any) -> Any:
    """Return a vector of zeros. Its width must be a compile-time constant."""
    kind = VectorType(width.literal_value)
    return kind(width), lambda context, *_: context.get_value_type(kind)([0.0] * kind.width)


@intrinsic(prefer_literal=True)
def vector_load(_typing: Any, array: Any, position: Any, width: Any) -> Any:
    kind = VectorType(width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            _address(context, builder, signature, arguments, context.get_value_type(kind)), align=8
        )

    return (kind(array, position, width), generate) if array.dtype == types.float64 else None


@intrinsic
def vector_store(_typing: Any, array: Any, position: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[2], _address(context, builder, signature, arguments, arguments[2].type), align=8
        )

    return (types.void(array, position, vector), generate) if array.dtype == types.float64 else None


@intrinsic
def vector_add(_typing: Any, total: Any, scale: Any, vector: Any) -> Any:
    """total + scale·vector."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(arguments[0].type(ir.Undefined), arguments[1], _WORD(0))
        scales = builder.shuffle_vector(first, first, ir.VectorType(_WORD, total.width)([0] * total.width))
        product = builder.fmul(scales, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return total(total, types.float64, total), generate
