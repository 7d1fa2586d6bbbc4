"""`auto` for the L2-regularized logistic loss: Newton's method, certified by strong convexity."""

from collections.abc import Iterator
from itertools import count
from typing import Any, cast

import numpy as np

from solvers.method import Run, Step, needs
from solvers.methods.auto.systems import Design, System, stepped
from solvers.problems.logistic import Logistic
from solvers.problems.loss import ScorePosition
from solvers.problems.regularizers import Quadratic

PATIENCE = 10  # Steps that may pass without narrowing the gap, before rounding is blamed.


def _is_logistic(problem: Any, _settings: object) -> str | None:
    fits = isinstance(problem, Logistic) and isinstance(problem.regularizer, Quadratic)
    return None if fits else "it needs the logistic loss with the quadratic regularizer"


@needs(check=_is_logistic)
def auto_logistic(problem: Logistic, run: Run) -> Iterator[Step]:
    """J is λ-strongly convex in w, also with the intercept minimised out, so J* ≥ J − ‖∇J‖²/(2λ)."""
    yield Step(0, run.w0)
    design, n = Design(problem.X, problem.intercept), problem.n
    system, here = run.carry.setdefault("logistic", System(design)), cast(ScorePosition, problem.at(run.w0))
    least, idle = np.inf, 0
    for iteration in count(1):
        gradient = here.subgradient()
        gap = float(gradient @ gradient) / (2 * problem.lam)
        yield Step(iteration, here.w, here.objective - gap, here.objective)
        least, idle = min(least, gap), 0 if gap < least else idle + 1
        if idle > PATIENCE:
            run.notes.append("rounding errors keep the duality gap from narrowing further")
            return
        errors = n * np.abs(here.fit.slopes)
        right = np.append(-n * gradient, np.zeros(design.size - problem.size))
        p = system.solve(*stepped(errors * (1 - errors)), problem.lam * n, right)[: problem.size]
        line = problem.line(here, p)
        ahead = line.at(1.0)
        # The full step is kept if it falls about as the model says. That test is blind at rounding's scale.
        expected, fall = -0.5 * float(gradient @ p), here.objective - ahead.objective
        trusted = abs(fall - expected) <= 0.3 * expected + 1e-14 * here.objective
        here = cast(ScorePosition, ahead if trusted else line.at(line.minimiser()))
