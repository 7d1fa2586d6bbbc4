"""The backtracking line search."""

from collections.abc import Callable
from typing import TypeVar

P = TypeVar("P")

LEAST = 1e-100  # Of the first step. At a kink where J is 0, rounding never hides that a step is too long.


def backtrack(
    at: Callable[[float], P],
    accepts: Callable[[float, P], bool],
    gives_up: Callable[[float, P], bool],
    step: float = 1.0,
    decay: float = 0.5,
) -> tuple[float, P] | None:
    """The first of the steps step·decayᵏ that is accepted, with its point, unless it gives up first."""
    least = LEAST * step
    while step > least and not gives_up(step, point := at(step)):
        if accepts(step, point):
            return step, point
        step *= decay
    return None
