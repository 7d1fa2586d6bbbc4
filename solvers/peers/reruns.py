"""What the linear peers share: which objectives they solve, and how to trace a solver with no callback.

A peer is run from scratch again and again, asking for more each time. Each rerun is one point of the trace,
with its own time. Close rungs are fair to the peer and cost time, so they widen as reruns get long.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from solvers.data import Array
from solvers.method import Check, Run, Step
from solvers.problems.base import Problem
from solvers.problems.composite import Composite
from solvers.problems.labels import MulticlassHinge
from solvers.regularizers.choice import built_in


def pair(problem: Any) -> str | None:
    """The loss and the regularizer in words, such as "logistic with l1". None for a user's own of either."""
    if type(problem) is MulticlassHinge:
        return "multiclass_hinge with l2"
    if not (isinstance(problem, Composite) and type(problem).__module__.startswith("solvers.")):
        return None
    names = {kind: name for name, kind in built_in().items()}
    return f"{problem.loss_type.__module__.rpartition('.')[2]} with {names.get(type(problem.regularizer))}"


def solves(*pairs: str) -> Check:
    """A check that the problem is exactly one of these, with no option that a peer would ignore."""

    def check(problem: Any, _settings: object) -> str | None:
        if pair(problem) not in pairs:
            return "it solves only " + ", ".join(pairs)
        if getattr(problem, "intercept", False):
            return "it is run without an intercept"
        if problem.data.weights is not None:
            return "it is run without sample weights"
        if isinstance(problem, MulticlassHinge) and (problem.delta.ndim or problem.delta != 1):
            return "it needs the uniform margin delta=1"
        return None

    return check


def penalty_weight(problem: Problem) -> float:
    """The C at which ½‖w‖² + C·Σ loss, or ‖w‖₁ + C·Σ loss, is J/λ."""
    return 1 / (problem.lam * problem.n)


def goes_by_time(run: Run) -> bool:
    """Whether the budget is in seconds alone. Otherwise the reruns must not depend on the clock."""
    return run.max_seconds is not None and run.max_iterations is None


def rung(run: Run, seconds: float) -> float:
    """How much more to ask for after a rerun of this length."""
    if not goes_by_time(run):
        return 1.4
    return 1.15 if seconds < 2 else 1.4 if seconds < 10 else 2.0


class Attempt(NamedTuple):
    w: Array
    #: Whether the peer stopped at its limit on iterations, short of the tolerance.
    capped: bool = False


def tightening(fit: Callable[[float], Attempt], tolerance: float, run: Run) -> Iterator[Step]:
    """Reruns with ever smaller tolerances. Their number is the trace's iteration."""
    reruns = capped = 0
    while tolerance > 1e-12 and capped < 3:
        began = time.perf_counter()
        attempt = fit(tolerance)
        seconds = time.perf_counter() - began
        reruns, capped = reruns + 1, capped + attempt.capped
        yield Step(reruns, attempt.w, counters={"peer_tolerance": tolerance}, rerun=True)
        tolerance /= 4 if attempt.capped else rung(run, seconds) ** 2
    run.notes.append("it stopped at its own limit on iterations" if capped else "it met its least tolerance")
