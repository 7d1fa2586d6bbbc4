"""Allowances for rounding, so that a lower bound is a bound in floating point too.

A sum of n products, added in any order, errs by at most n·u times the sum of their sizes, where u is the unit
roundoff (Higham, Accuracy and Stability of Numerical Algorithms, Section 3.1).
"""

import math
from typing import TypeVar

import numpy as np

from solvers.linalg.data import Array

Size = TypeVar("Size", float, Array)

UNIT = 2.0**-53
#: Sums up to this length get the worst case. Longer ones get 32·√n·u, since errors of both signs cancel.
WORST_CASE_TERMS = 1024
#: Roundings that each term may have met before it is added: a product, a quotient, a logarithm.
OPERATIONS = 8


def error(size: Size, terms: float = 1) -> Size:
    """How far rounding can move a sum of so many terms, whose absolute values add up to `size`."""
    return size * (UNIT * (OPERATIONS + min(terms, math.sqrt(WORST_CASE_TERMS * terms))))


def is_constant(means: Array, deviations: Array) -> Array:
    """Whether columns vary by no more than the rounding that made them, as a total of shares does."""
    return deviations <= 1e-13 * np.abs(means)


def lower_sum(*parts: float, terms: float = 1) -> float:
    """At most the true sum of the parts, each of which was computed from up to `terms` terms of one sign.

    It is -inf where a part has overflowed.
    """
    total = float(sum(parts) - error(sum(map(abs, parts)), terms + len(parts)))
    return total if math.isfinite(total) else -math.inf


def dot_error(a: Array, b: Array) -> float:
    """How far the computed ⟨a, b⟩ can be from the true one."""
    return error(float(np.vdot(np.abs(a), np.abs(b))), a.size)
