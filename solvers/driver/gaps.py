"""Comparing a value with a bound on the optimum."""

import math
from typing import Any


def gap(value: float, bound: float, absolute: bool = False) -> float:
    """How far a value may be from an optimum that lies between it and the bound, relative to that optimum."""
    if absolute or value <= bound:
        return max(value - bound, 0.0)
    return (value - bound) / min(abs(value), abs(bound)) if 0 < value * bound < math.inf else math.inf


def exceeds(bound: Any, value: Any) -> Any:
    """Whether a bound lies above a value by more than rounding explains."""
    return bound - value > 1e-9 * abs(value) + 1e-13
