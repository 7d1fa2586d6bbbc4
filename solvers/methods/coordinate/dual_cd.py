"""Dual coordinate descent with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008, Algorithm 3).

With C = 1/(λn), it maximises Σαᵢ − ½‖w‖² over α in [0, C]ⁿ, where w = Σαᵢyᵢxᵢ; λ times that is a lower bound.
The published method restores the shrunk rows when the others meet the final tolerance. Here they return
whenever the duality gap of the others has fallen by a fixed factor, so that one run serves every tolerance.
"""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from solvers.driver.method import Run, Step, needs
from solvers.linalg.rounding import error
from solvers.methods.coordinate.sweeps import shuffle, sweep
from solvers.problems.abilities import HasBoxDual

# Shrunk rows return when the gap has fallen to this fraction of that of the last full sweep.
RESTORE_FACTOR = 0.1
# They also return after this many passes' worth of work without them.
RESTORE_PASSES = 10


class Ascent:
    """The method's state. `bound`, and the last sweep's estimate of the `gap`, are in units of J."""

    def __init__(self, problem: HasBoxDual, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        self.C = 1 / (problem.lam * problem.n)
        norms = problem.X.squared_norms
        self.table = np.column_stack([np.zeros(problem.n), problem.y, norms])
        self.w, self.bound, self.active = np.zeros(problem.X.d), 0.0, np.arange(problem.n)
        self.worst = self.gap = self.full_gap = math.inf
        self.visits, self.all_visits, self.longest = 0, problem.n, math.sqrt(norms.max())

    def certified(self) -> float:
        """`bound`, less the rounding errors that its running sums may have gathered."""
        problem, length = self.problem, math.sqrt(self.w @ self.w)
        mean_beta = abs(self.bound) + problem.lam * length**2 / 2
        noise = error(mean_beta * self.longest, self.all_visits)
        return self.bound - error(mean_beta, self.all_visits) - noise * (2 * length + noise / problem.lam)

    def sweep(self) -> None:
        """Sweep once over the rows that are not shrunk.

        A row is shrunk if its gradient pushes outwards by more than the last sweep's worst violation.
        """
        problem = self.problem
        restored = self.gap <= RESTORE_FACTOR * self.full_gap or self.visits > RESTORE_PASSES * problem.n
        order = np.arange(problem.n) if restored else self.active
        shuffle(order, int(self.rng.integers(2**48)))
        kept, gain, gap, self.worst = sweep(problem.X.rows, order, self.table, self.w, self.C, self.worst)
        problem.X.passes += len(order) / problem.n
        self.active, self.gap = order[:kept], problem.lam * gap
        self.bound += problem.lam * gain
        self.visits += len(order)
        self.all_visits += len(order)
        if restored:
            self.full_gap, self.visits = self.gap, 0


def _no_intercept(problem: HasBoxDual, _settings: object) -> str | None:
    return "an intercept ties the dual variables together" if problem.intercept else None


@needs(HasBoxDual, check=_no_intercept)
def dual_cd(problem: HasBoxDual, run: Run) -> Iterator[Step]:
    """One iteration is one sweep. It starts from α = 0, whatever `run.w0` is."""
    yield Step(0, np.zeros(problem.X.d))
    ascent = Ascent(problem, run.rng)
    for iteration in count(1):
        ascent.sweep()
        yield Step(iteration, ascent.w, ascent.certified(), counters={"active_rows": len(ascent.active)})
