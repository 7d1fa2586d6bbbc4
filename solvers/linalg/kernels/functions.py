"""Kernel functions. Each is computed from inner products and squared norms, a block at a time."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from solvers.compiled import vector_kernel
from solvers.data import Array, Features
from solvers.errors import InputError

KernelName: TypeAlias = Literal["gaussian", "linear", "polynomial"]

# The series of 2ʳ. For |r| ≤ ½ its remainder is below the rounding error.
_SERIES = tuple(math.log(2) ** k / math.factorial(k) for k in range(13))
# Smaller powers of two become 0, for their products would be subnormal, and those are very slow.
_LEAST_POWER = -900.0
# A squared distance below this share of the squared norms is rounding error: the points are the same.
_SAME_POINT = 4e-15


@dataclass(frozen=True)
class Kernel:
    """exp(−‖x − x′‖²/(2σ²)), ⟨x, x′⟩, or (⟨x, x′⟩ + coef0)^degree."""

    name: KernelName = "gaussian"
    sigma2: float = 1.0
    degree: int = 3
    coef0: float = 1.0

    def __post_init__(self) -> None:
        if self.name not in get_args(KernelName):
            raise InputError(f"kernel must be one of {', '.join(get_args(KernelName))}, not {self.name!r}")
        if not 1e-300 < self.sigma2 < math.inf:
            raise InputError(f"sigma2 must be positive and finite, not {self.sigma2}")
        if self.degree < 1 or self.degree != int(self.degree):
            raise InputError(f"degree must be a whole number from 1 up, not {self.degree}")
        if not 0 <= self.coef0 < math.inf:
            raise InputError(f"coef0 must be finite and at least 0, or K is no kernel, not {self.coef0}")

    def apply(self, products: Array, row_norms: Array, column_norms: Array) -> None:
        """Turn a block of inner products into kernel values, in place. The norms are squared."""
        if self.name == "gaussian":
            _gaussian(products, row_norms, column_norms, -0.5 / (self.sigma2 * math.log(2)))
        elif self.name == "polynomial":
            products += self.coef0
            base = products.copy()
            for _ in range(int(self.degree) - 1):
                products *= base

    def diagonal(self, norms: Array) -> Array:
        """K(x, x), which bounds every other value, from ‖x‖²."""
        with np.errstate(over="ignore"):
            values = (norms + self.coef0) ** self.degree if self.name == "polynomial" else norms
        if not np.isfinite(values).all():
            raise InputError(f"the {self.name} kernel overflows on this data: scale the features down")
        return np.ones(len(norms)) if self.name == "gaussian" else values


def typical_sigma2(X: Features) -> float:
    """Half the mean squared distance from the centre, so that two typical rows have K = e⁻²."""
    if isinstance(X, np.ndarray):
        spread = float(X.var(axis=0).sum())
    else:
        centre = X.mean(axis=0)
        zeros = X.shape[0] - np.bincount(X.indices, minlength=X.shape[1])
        spread = float(np.square(X.data - centre[X.indices]).sum() + zeros @ centre**2) / X.shape[0]
    return spread / 2 if spread > 0 else 1.0


@vector_kernel
def _near_one(r: float) -> float:
    """2ʳ for |r| ≤ ½, by Estrin's scheme, whose short chains of operations overlap."""
    c, square = _SERIES, r * r
    fourth = square * square
    low = c[0] + c[1] * r + square * (c[2] + c[3] * r)
    middle = c[4] + c[5] * r + square * (c[6] + c[7] * r)
    high = c[8] + c[9] * r + square * (c[10] + c[11] * r + square * c[12])
    return low + fourth * (middle + fourth * high)


@vector_kernel
def _gaussian(products: Array, row_norms: Array, column_norms: Array, rate: float) -> None:
    """2^(rate·distance²). The power is written out, since the library's is not vectorised."""
    for i in range(len(products)):
        row, own = products[i], row_norms[i]
        for j in range(len(row)):
            norms = own + column_norms[j]
            distance = norms - 2.0 * row[j]
            power = rate * distance if distance > _SAME_POINT * norms else 0.0
            whole = np.rint(power)
            value = _near_one(power - whole)
            # Adding 2⁵² leaves an integer in the low bits, from where it is shifted into the exponent.
            bits = np.float64(whole + (2.0**52 + 1023.0)).view(np.int64) << 52
            row[j] = value * np.int64(bits).view(np.float64) if power > _LEAST_POWER else 0.0
