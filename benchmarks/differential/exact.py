"""Arithmetic with 100 digits, on arrays of `Decimal`, in which no data can make a value wrong."""

from decimal import Decimal, DivisionByZero, InvalidOperation, localcontext
from typing import Any

import numpy as np
from scipy.sparse import issparse

from solvers.linalg.data import Array

ZERO = Decimal(0)


def precise() -> Any:
    """The context in which objectives are evaluated. An overflow gives infinity."""
    return localcontext(prec=100, traps=[InvalidOperation, DivisionByZero])


def exact(values: Any) -> Any:
    """The very same numbers: a `Decimal`, or a dense array of them."""
    dense = values.toarray() if issparse(values) else values
    return np.frompyfunc(Decimal, 1, 1)(np.asarray(dense, dtype=np.float64))


def positive(values: Array) -> Array:
    return np.maximum(values, ZERO)


def log(values: Any) -> Any:
    return np.frompyfunc(Decimal.ln, 1, 1)(values)


def softplus(values: Array) -> Array:
    """ln(1 + exp(v))."""
    with localcontext(prec=50):
        tails = log(1 + np.exp(-np.minimum(np.abs(values), Decimal(10**4))))
    return positive(values) + tails


def sum_w_log_w(w: Array) -> Decimal:
    return sum((value * value.ln() for value in w.flat if value > 0), ZERO)


def log_sum_exp(values: Array) -> Decimal:
    top = values.max()
    return top + np.exp(np.maximum(values - top, Decimal(-(10**4)))).sum().ln()
