"""Newton's method for a smooth loss of one score beside the quadratic regularizer."""

from collections.abc import Iterator
from itertools import count
from typing import cast

import numpy as np

from solvers.method import Run, Step
from solvers.methods.auto.systems import Design, System, stepped
from solvers.problems.composite import Composite
from solvers.problems.positions import ScorePosition

PATIENCE = 10  # Steps that may pass without narrowing the gap.


def newton(problem: Composite, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    design, n, ridge = Design(problem.X, problem.intercept), problem.n, problem.scaled_regularizer().strength
    system, here = run.carry.setdefault("newton", System(design)), cast(ScorePosition, problem.at(run.w0))
    least, idle = np.inf, 0
    for iteration in count(1):
        gradient, bound = here.subgradient(), problem.dual_bound(here)
        yield Step(iteration, here.w, bound, here.objective)
        gap = float(gradient @ gradient)
        least, idle = min(least, gap), 0 if gap < least else idle + 1
        if idle > PATIENCE:
            return
        curvatures = n * problem.weighted(
            problem.row_loss.smoothed(here.scores, problem.y, here.fit.b).second
        )
        right = np.append(-n * gradient, np.zeros(design.size - problem.size))
        p = system.solve(*stepped(curvatures), ridge * n, right)[: problem.size]
        line = problem.line(here, p)
        ahead = line.at(1.0)
        # The full step is kept if it falls about as the model says. That test is blind at rounding's scale.
        expected, fall = -0.5 * float(gradient @ p), here.objective - ahead.objective
        trusted = abs(fall - expected) <= 0.3 * expected + 1e-14 * here.objective
        here = cast(ScorePosition, ahead if trusted else line.at(line.minimiser()))
