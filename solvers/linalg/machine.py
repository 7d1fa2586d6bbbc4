"""Processor instructions that numba does not offer: prefetches, and vectors held in registers.

They can only be called from compiled code. A position counts elements from the start of a C-contiguous
array, and is not checked. LLVM splits the vectors on a processor whose registers are narrower.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# Untyped, since callers leave out the first parameter of an intrinsic.
intrinsic: Any = extending.intrinsic

_VECTOR = ir.VectorType(ir.DoubleType(), 4)
_WORD = ir.IntType(32)


class QuadType(types.Type):
    """Four doubles in one register."""


_QUAD = QuadType("Quad")


@extending.register_model(QuadType)
class _QuadModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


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


@intrinsic
def quad_zero(_typing: Any) -> Any:
    return _QUAD(), lambda *_: _VECTOR([0.0] * 4)


@intrinsic
def quad_load(_typing: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _VECTOR), align=8)

    return (_QUAD(array, position), generate) if array.dtype == types.float64 else None


@intrinsic
def quad_store(_typing: Any, array: Any, position: Any, quad: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, _VECTOR), align=8)

    return (types.void(array, position, _QUAD), generate) if array.dtype == types.float64 else None


@intrinsic
def quad_add(_typing: Any, total: Any, scale: Any, quad: Any) -> Any:
    """total + scale·quad."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[1], _WORD(0))
        scales = builder.shuffle_vector(first, first, ir.VectorType(_WORD, 4)([0] * 4))
        product = builder.fmul(scales, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return _QUAD(_QUAD, types.float64, _QUAD), generate
