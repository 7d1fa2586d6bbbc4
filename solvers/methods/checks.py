"""What the first-order methods have in common: checks of their step size, and a schedule of certificates."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from solvers.driver.method import Run
from solvers.linalg.data import Array
from solvers.problems.linear.composite import UNBOUNDED_CURVATURE
from solvers.runtime.errors import InputError

# Between two certificates, the number of iterations grows by at most this fraction.
MAX_GROWTH_BETWEEN_CHECKS = 0.3
# A method gives up once so many certificates in a row have failed to narrow a gap that is near rounding
# error.
MAX_IDLE_CHECKS = 30
ROUNDING = "rounding errors keep the duality gap from narrowing further"


class Checks:
    """Decides at which iterations a method computes its duality gap.

    It extrapolates the rate at which the gap has fallen to the iteration that should meet the tolerance. It
    never reads a clock, so a run is repeatable.
    """

    def __init__(self, run: Run) -> None:
        self.tol, self.wanted = run.tol, not run.bound_known
        self._due, self._last, self._gap, self._idle = 1.0, 0, math.inf, 0

    def due(self, iteration: int) -> bool:
        return self.wanted and iteration >= self._due

    @property
    def stalled(self) -> bool:
        return self._idle > MAX_IDLE_CHECKS

    def note(self, iteration: int, lower_bound: float, objective: float) -> None:
        """Take in the certificate of this iteration, and schedule the next one."""
        gap = max(objective - lower_bound, 1e-300) / max(abs(objective), 1e-300)
        wait = MAX_GROWTH_BETWEEN_CHECKS * iteration + 1
        if gap < self._gap < math.inf:
            rate = math.log(self._gap / gap) / max(iteration - self._last, 1)
            wait = min(wait, 0.8 * math.log(gap / max(self.tol, 1e-16)) / rate)
        self._idle = 0 if gap < self._gap or gap > 1e-10 else self._idle + 1
        self._due = iteration + (1 if self._idle else wait)
        if gap < self._gap:
            self._last, self._gap = iteration, gap


def check_step(_problem: object, settings: Mapping[str, Any]) -> None:
    if settings["step"] is not None and not 0.0 < settings["step"] < math.inf:
        raise InputError(f"step must be positive and finite, not {settings['step']}")


def check_curvature(problem: Any, settings: Mapping[str, Any]) -> str | None:
    """For a method whose step comes from a bound on the loss's curvature, unless it is given one."""
    if "step" in settings:
        check_step(problem, settings)
    return UNBOUNDED_CURVATURE if problem.curvature == math.inf and not settings.get("step") else None


def diverged(x: Array, run: Run, iteration: int, step: float) -> bool:
    """Return whether the iterates have diverged under a fixed step, and if so say that in the run's notes."""
    if np.abs(x).max(initial=0.0) < 1e100:
        return False
    run.notes.append(f"the iterates diverged at iteration {iteration}: take a step below {step:g}")
    return True
