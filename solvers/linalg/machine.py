"""Processor instructions that numba does not offer: prefetches, and vectors held in registers.

They can only be called from compiled code. A position counts elements from the start of a C-contiguous
array, and is not checked. LLVM splits the vectors on a processor whose registers are narrower.
Two vectors take +, −, * and `max` lane by lane, and `sum` and `max` reduce one to a number.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils

# Untyped, since callers leave out the first parameter of an intrinsic.
intrinsic: Any = extending.intrinsic

#: For a part of one kernel. numba would otherwise generate its code twice: alone, and again in the caller.
inlined: Any = njit(inline="always")

_WORD, _FUSED = ir.IntType(32), ["contract"]


class VectorType(types.Type):
    """Several doubles in one register."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@extending.register_model(VectorType)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.DoubleType(), kind.width))


def array_data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """Generate the address of an array's first element. The array may be a pointer already."""
    return (
        array if isinstance(kind, types.CPointer) else context.make_array(kind)(context, builder, array).data
    )


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    data = array_data(context, builder, signature.args[0], arguments[0])
    position = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [position]), kind.as_pointer())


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
        product = builder.fmul(_repeated(builder, arguments[1], total.width), arguments[2], flags=_FUSED)
        return builder.fadd(arguments[0], product, flags=_FUSED)

    return total(total, types.float64, total), generate


@intrinsic(prefer_literal=True)
def vector_of(_typing: Any, value: Any, width: Any) -> Any:
    """Return a vector with this value in every lane. Its width must be a compile-time constant."""
    kind = VectorType(width.literal_value)
    return kind(types.float64, width), lambda _c, builder, _s, given: _repeated(builder, given[0], kind.width)


def _repeated(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(ir.Undefined), value, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_WORD, width)([0] * width))


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Have a function of Python's take two vectors."""
    extending.type_callable(function)(
        lambda _: lambda a, b: a if isinstance(a, VectorType) and a == b else None
    )
    extending.lower_builtin(function, VectorType, VectorType)(lambda _c, builder, _s, ab: emit(builder, *ab))


def _define_reduction(function: Any, emit: Callable[..., Any]) -> None:
    """Have a function of Python's fold the halves of one vector until a number is left."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        (vector,) = arguments
        while half := vector.type.count // 2:
            lanes = (ir.VectorType(_WORD, half)(list(range(at, at + half))) for at in (0, half))
            vector = emit(builder, *(builder.shuffle_vector(vector, vector, own) for own in lanes))
        return builder.extract_element(vector, _WORD(0))

    extending.type_callable(function)(
        lambda _: lambda a: types.float64 if isinstance(a, VectorType) else None
    )
    extending.lower_builtin(function, VectorType)(generate)


def _added(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=_FUSED)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_define(operator.add, _added)
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(max, _larger)
_define_reduction(sum, _added)
_define_reduction(max, _larger)
