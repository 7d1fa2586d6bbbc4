"""Vectors of floats that stay in the processor's registers, for compiled code only.

numba vectorises loops, but keeps no tile of sums in registers across one. A vector's `width` is a constant,
and counts doubles, so it holds twice as many singles. LLVM splits one that is wider than a register.
A position counts elements from the start of a C-contiguous array, and is not checked.

Vectors take +, −, * and `max` lane by lane, where a number stands for itself in every lane. A product may be
fused with a sum. `sum` and `max` also reduce one vector to a number.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen, config

from solvers.linalg.machine import WORD, element_address, intrinsic

_settings: Any = config
_FEATURES = codegen.get_host_cpu_features() if _settings.CPU_FEATURES is None else _settings.CPU_FEATURES
#: Four vectors of sums of this width fill half of the registers. Any more would spill into memory.
WIDEST = 32 if "+avx512f" in _FEATURES else 8
#: By a float's bits: those of its fraction, the terms of the series of 2ʳ that leave a remainder below the
#: rounding error for |r| ≤ ½, and the least power. Products of smaller ones are subnormal, and very slow.
_FORMATS = {32: (23, 7, -60.0), 64: (52, 13, -900.0)}
_FUSED = ["contract"]


class Vector(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        super().__init__(f"Vector({dtype}, {width})")
        self.dtype, self.lanes = dtype, 64 * width // dtype.bitwidth


@extending.register_model(Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), kind.lanes))


@intrinsic(prefer_literal=True)
def vector_of(_typing: Any, value: Any, width: Any) -> Any:
    """This float in every lane, in its own precision."""
    kind = Vector(value, width.literal_value)
    return kind(value, width), lambda _c, builder, _s, given: _repeated(builder, given[0], kind.lanes)


@intrinsic(prefer_literal=True)
def load(_typing: Any, array: Any, position: Any, width: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        return builder.load(element_address(context, builder, signature, arguments, kind), align=1)

    return Vector(array.dtype, width.literal_value)(array, position, width), generate


@intrinsic(prefer_literal=True)
def load_doubles(_typing: Any, array: Any, position: Any, width: Any) -> Any:
    """From an array of either precision."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own = ir.VectorType(context.get_value_type(array.dtype), width.literal_value)
        loaded = builder.load(element_address(context, builder, signature, arguments, own), align=1)
        return builder.fpext(loaded, context.get_value_type(signature.return_type))

    return Vector(types.float64, width.literal_value)(array, position, width), generate


@intrinsic
def store(_typing: Any, array: Any, position: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = element_address(context, builder, signature, arguments, arguments[2].type)
        builder.store(arguments[2], address, align=1)

    return (types.void(array, position, vector), generate) if array.dtype == vector.dtype else None


@intrinsic
def add_to(_typing: Any, array: Any, position: Any, vector: Any) -> Any:
    """Add a vector of either precision to an array of doubles."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        doubles = ir.VectorType(ir.DoubleType(), vector.lanes)
        address = element_address(context, builder, signature, arguments, doubles)
        total = _added(builder, builder.load(address, align=1), builder.fpext(arguments[2], doubles))
        builder.store(total, address, align=1)

    return (types.void(array, position, vector), generate) if array.dtype == types.float64 else None


@intrinsic
def multiply_add(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, which three numbers round exactly as a lane of vectors would."""
    return _signature(a, b, c), partial(_lanewise, _multiply_add)


@intrinsic
def power_of_two(_typing: Any, power: Any) -> Any:
    """2 to a power that is at most 0 but for rounding. It is 0 below the format's least power."""
    bits = power.dtype.bitwidth
    fraction, terms, least = _FORMATS[bits]

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        (x,), kind = arguments, arguments[0].type
        # This sum rounds the power to an integer in its low bits, from where it is shifted to the exponent.
        rounder = _constant(kind, 1.5 * 2**fraction + 2 ** (bits - fraction - 2) - 1)
        rounded = builder.fadd(x, rounder)
        rest = builder.fsub(x, builder.fsub(rounded, rounder))
        value, *coefficients = (
            _constant(kind, math.log(2) ** k / math.factorial(k)) for k in range(terms)[::-1]
        )
        for coefficient in coefficients:
            value = _multiply_add(builder, value, rest, coefficient)
        integers = ir.VectorType(ir.IntType(bits), kind.count)
        scale = builder.shl(builder.bitcast(rounded, integers), _constant(integers, fraction))
        in_range, zero = builder.fcmp_ordered(">", x, _constant(kind, least)), _constant(kind, 0.0)
        return builder.select(in_range, builder.fmul(value, builder.bitcast(scale, kind)), zero)

    return power(power), generate


def _signature(*operands: Any) -> Any:
    """The result has the type of the first vector, if there is one, and numbers get its precision."""
    result = next((kind for kind in operands if isinstance(kind, Vector)), operands[0])
    number = getattr(result, "dtype", result)
    return result(*(result if isinstance(kind, Vector) else number for kind in operands))


def _lanewise(emit: Callable[..., Any], context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = context.get_value_type(signature.return_type)
    return emit(builder, *(x if x.type == kind else _repeated(builder, x, kind.count) for x in arguments))


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Have a function of Python's take two vectors, or a vector and a number."""
    extending.type_callable(function)(
        lambda _: lambda a, b: _signature(a, b) if Vector in (type(a), type(b)) else None
    )
    for operands in ((Vector, Vector), (Vector, types.Float), (types.Float, Vector)):
        extending.lower_builtin(function, *operands)(partial(_lanewise, emit))


def _define_reduction(function: Any, emit: Callable[..., Any]) -> None:
    """Have a function of Python's fold the halves of one vector until a number is left."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        (vector,) = arguments
        while half := vector.type.count // 2:
            lanes = (ir.VectorType(WORD, half)(list(range(at, at + half))) for at in (0, half))
            vector = emit(builder, *(builder.shuffle_vector(vector, vector, own) for own in lanes))
        return builder.extract_element(vector, WORD(0))

    extending.type_callable(function)(lambda _: lambda a: a.dtype if isinstance(a, Vector) else None)
    extending.lower_builtin(function, Vector)(generate)


def _added(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=_FUSED)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _multiply_add(builder: Any, *operands: Any) -> Any:
    kind = operands[0].type
    name = (
        f"v{kind.count}{kind.element.intrinsic_name}"
        if isinstance(kind, ir.VectorType)
        else kind.intrinsic_name
    )
    signature = ir.FunctionType(kind, [kind] * 3)
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"llvm.fmuladd.{name}"), operands
    )


def _repeated(builder: Any, number: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, lanes)(ir.Undefined), number, WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(WORD, lanes)(None))


def _constant(kind: Any, value: float) -> Any:
    return kind([kind.element(value)] * kind.count)


_define(operator.add, _added)
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(max, _larger)
_define_reduction(sum, _added)
_define_reduction(max, _larger)
