"""The inexact line search, for problems that have an oracle but no exact one."""

import math
from collections.abc import Callable

from solvers.data import Array
from solvers.problems.abilities import Position

# Footnote 1 of sublbfgs-2008.
C1, C2 = 1e-3, 0.8
TRIALS = 100


def wolfe_step(
    along: Callable[[float], Position], value: float, p: Array, slope: float
) -> tuple[float, Position] | None:
    """A step that obeys the subgradient Wolfe conditions (Eq. 16) and its position, by bisection.

    `value` and `slope` < 0 are J and its derivative along p at η = 0. Theorem 8 says that such a step exists.
    Where rounding hides it, the result is the longest step seen to decrease J enough, or None.
    """
    lower, upper, eta, found = 0.0, math.inf, 1.0, None
    for _ in range(TRIALS):
        there = along(eta)
        if there.objective <= value + C1 * eta * slope and there.objective < value:
            lower, found = eta, (eta, there)
            if float(there.steepest(p) @ p) >= C2 * slope:
                break
        else:
            upper = eta
        eta = 2.0 * eta if upper == math.inf else 0.5 * (lower + upper)
        if eta in (lower, upper) or value + eta * slope == value:
            break
    return found
