"""Dual decomposition (sbp-2012, Section 4.3): SMO, and a faster method with large working sets."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from solvers.data import Array
from solvers.method import Run, Step, needs
from solvers.methods.kernel.dual import Dual, certified
from solvers.methods.kernel.pace import stride
from solvers.problems.kernel_hinge import HasKernel, KernelHinge

SHRUNKEN_GAIN = 0.02  # A shrunken dual is left when its violation has fallen by this factor,
BLOCK_GAIN = 0.1  # and a working set by this, or after so many steps for each coefficient.
BLOCK_STEPS = 50
SHRINK_EVERY = 1000  # Steps of SMO, as in LIBSVM.

# Given a dual, a tolerance and the iterations so far, take some more and say how many. 0 means solved.
Advance = Callable[[Dual, float, int], int]


@needs(HasKernel)
def smo(problem: KernelHinge, run: Run, *, shrinking: bool = True) -> Iterator[Step]:
    """SMO with the second-order selection of Fan, Chen and Lin (2005).

    A step optimises a pair of coefficients if there is a bias, and otherwise one.
    """

    def advance(dual: Dual, tolerance: float, done: int) -> int:
        return dual.improve(tolerance, stride(run, done, problem.n, len(dual)))

    return _ascend(problem, run, advance, min(SHRINK_EVERY, problem.n), 2 if shrinking else problem.n)


def _check_size(_problem: Any, settings: Mapping[str, Any]) -> str | None:
    return "working_set must be at least 4" if settings["working_set"] < 4 else None


@needs(HasKernel, check=_check_size)
def decomposition(problem: KernelHinge, run: Run, *, working_set: int = 512) -> Iterator[Step]:
    """An iteration solves the dual over a working set, by SMO, and then updates the other responses.

    A step within the working set costs little, and the rows for the update are computed in blocks.
    """
    recent = np.zeros(problem.n, dtype=np.bool_)

    def advance(dual: Dual, tolerance: float, _done: int) -> int:
        carried = np.flatnonzero(recent[dual.rows])
        block = dual.part(_most_violating(dual, working_set, carried))
        block.gram.fill()
        steps = block.improve(max(BLOCK_GAIN * block.violation(), tolerance / 2), BLOCK_STEPS * len(block))
        dual.absorb(block)
        # Without an overlap, successive working sets undo each other. The newest free ones stay.
        free = block.rows[block.free]
        newest = free[np.argsort(recent[free], kind="stable")][: working_set // 2]
        recent[:], recent[newest] = False, True
        return min(steps, 1)

    return _ascend(problem, run, advance, 1, working_set)


def _most_violating(dual: Dual, size: int, carried: Array) -> Array:
    """A working set: the carried coefficients, and those that violate optimality most in each direction."""
    if len(dual) <= size:
        return np.arange(len(dual))
    chosen = np.zeros(len(dual), dtype=np.bool_)
    chosen[carried] = True
    share = (size - len(carried)) // 2
    for rates in dual.violations():
        chosen[np.argpartition(np.where(chosen, np.inf, -rates), share)[:share]] = True
    return np.flatnonzero(chosen)


def _ascend(problem: KernelHinge, run: Run, advance: Advance, period: int, least: int) -> Iterator[Step]:
    """Advance with shrinking: each `period` iterations, set aside the settled coefficients if they are most.

    The duals nest. None is made with `least` coefficients or fewer.
    """
    yield Step(0, run.w0, counters=problem.costs())
    nested, goals = [Dual.of(problem, run.w0)], [0.0]
    iteration, shrink_at = 0, period
    while True:
        dual = nested[-1]
        tolerance = max(goals[-1], dual.resolution())
        taken = advance(dual, tolerance, iteration)
        iteration += taken
        violation = dual.violation()
        solved = taken == 0 or violation <= tolerance
        if solved and len(nested) > 1:
            del nested[-1], goals[-1]
            nested[-1].absorb(dual)
        yield _report(problem, iteration, nested)
        if solved and dual is nested[0]:
            run.notes.append("the optimality conditions hold to rounding error")
            return
        if iteration >= shrink_at:
            shrink_at, kept = iteration + period, nested[-1].active()
            if least < len(kept) < len(nested[-1]) / 2:
                goals.append(max(goals[-1], SHRUNKEN_GAIN * nested[-1].violation()))
                nested.append(nested[-1].part(kept))


def _report(problem: KernelHinge, iteration: int, nested: list[Dual]) -> Step:
    """While some coefficients are set aside, J is not known, and is not worth measuring."""
    whole, a = nested[0], np.empty(problem.n)
    for dual in nested:
        a[dual.rows] = dual.a
    objective = problem.evaluate(a, problem.y - whole.g)["objective"] if len(nested) == 1 else math.inf
    bound = certified(problem, a, nested[-1].value, sum(dual.steps for dual in nested))
    return Step(iteration, a, bound, objective, problem.costs())
