"""The exponential and the logarithm, written out so that loops over them are vectorised.

Each is right to about two units in the last place. They can only be called from compiled code.
"""

import math

import numpy as np
from numba.extending import register_jitable

from solvers.runtime.compiled import options

_INLINED = options({"contract"}, forceinline=True)
#: ln 2 in two parts, of which the first times a whole number is exact (Cody and Waite, 1980).
_LN2_HIGH, _LN2_LOW = 0.693145751953125, 1.4286068203094173e-06
_EXP = tuple(1 / math.factorial(k) for k in range(14))
_ATANH = tuple(2 / (2 * k + 1) for k in range(11))
#: Smaller exponentials become 0, for their products would be subnormal, and those are very slow.
_LEAST_POWER = -600.0


@register_jitable(**_INLINED)
def exp_negative(x: float) -> float:
    """eˣ for x ≤ 0."""
    power, rest = _exp_parts(x)
    return 0.0 if x < _LEAST_POWER else (1.0 + rest) * power


@register_jitable(**_INLINED)
def exp_and_expm1(x: float) -> tuple[float, float]:
    """eˣ and eˣ − 1, for x ≤ 700."""
    power, rest = _exp_parts(x)
    vanishes = x < _LEAST_POWER
    return 0.0 if vanishes else (1.0 + rest) * power, -1.0 if vanishes else rest * power + (power - 1.0)


@register_jitable(**_INLINED)
def _exp_parts(x: float) -> tuple[float, float]:
    """2ᵏ and eʳ − 1, where eˣ = 2ᵏ·eʳ with |r| ≤ ½·ln 2. The series is summed by Estrin's scheme."""
    k = np.rint(x * (1 / math.log(2)))
    r, c = x - k * _LN2_HIGH - k * _LN2_LOW, _EXP
    r2 = r * r
    r4 = r2 * r2
    low = c[2] + c[3] * r + r2 * (c[4] + c[5] * r)
    middle = c[6] + c[7] * r + r2 * (c[8] + c[9] * r)
    high = c[10] + c[11] * r + r2 * (c[12] + c[13] * r)
    rest = r + r2 * (low + r4 * (middle + r4 * high))
    # Adding 2⁵² leaves an integer in the low bits, from where it is shifted into the exponent.
    bits = np.float64(k + (2.0**52 + 1023.0)).view(np.int64) << 52
    return float(np.int64(bits).view(np.float64)), rest


@register_jitable(**_INLINED)
def log_positive(x: float) -> float:
    """ln x for a normal x > 0, from its exponent and its mantissa. Just below 1 its error is absolute."""
    bits = np.float64(x).view(np.int64)
    exponent = np.int64((bits >> 52) | (1075 << 52)).view(np.float64) - (2.0**52 + 1023.0)
    mantissa = np.int64((bits & (2**52 - 1)) | (1023 << 52)).view(np.float64)
    return float(exponent * _LN2_HIGH + (log1p_unit(mantissa - 1.0) + exponent * _LN2_LOW))


@register_jitable(**_INLINED)
def log1p_unit(x: float) -> float:
    """ln(1 + x) for x from 0 to 1, as 2·atanh(s). Above √2 − 1 it is ln 2 + ln((1 + x)/2)."""
    halved = x > math.sqrt(2) - 1
    s, c = (x - 1.0 if halved else x) / (x + 3.0 if halved else x + 2.0), _ATANH
    s2 = s * s if abs(s) > 1e-20 else 0.0
    s4 = s2 * s2
    odd = c[1] + s4 * (c[3] + s4 * (c[5] + s4 * (c[7] + s4 * c[9])))
    even = c[2] + s4 * (c[4] + s4 * (c[6] + s4 * (c[8] + s4 * c[10])))
    return (math.log(2) if halved else 0.0) + s * (c[0] + s2 * (odd + s2 * even))


@register_jitable(**_INLINED)
def log1p_positive(x: float) -> float:
    """ln(1 + x) for x ≥ 0. The last term puts back what rounding takes from 1 + x."""
    total = 1.0 + x
    return log_positive(total) + (x - (total - 1.0)) / total
