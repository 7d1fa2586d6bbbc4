"""Running a solver where gross outliers among the targets would swamp the gap."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from solvers.driver.method import Run, Solver, Step
from solvers.problems.base import Problem
from solvers.problems.linear.outliers import moved_targets

if TYPE_CHECKING:
    from solvers.driver.trial import Trial


def without_outliers(
    solver: Solver,
    evaluator: Problem,
    new_trial: Callable[[Problem, Run], "Trial"],
    problem: Problem,
    run: Run,
) -> Iterator[Step]:
    """The solver's steps on the problem with its far targets moved closer, under a trial of their own.

    Only the last step has a bound, so that this trial cannot stop on a gap that the outliers swamp.
    """
    done, w0 = 0, run.w0
    for moved in moved_targets(evaluator):
        # What a solver carries from run to run holds only for the targets that it was made with.
        carry = run.carry.setdefault(f"targets moved by {moved.factor}", {})
        inner_run = replace(run, w0=w0, tol=run.tol * moved.strictness, carry=carry, solved=[])
        inner = new_trial(moved.applied_to(evaluator), inner_run)
        steps, iteration = inner.steps(moved.applied_to(problem), solver), done
        for count in range(1, 2**62):
            with inner.clock.stopped():
                step = next(steps, None)
                if step is None or (count.bit_count() == 1 and inner.best):
                    assert inner.best is not None
                    best = moved.point(evaluator, inner.best.w)
                    if not moved.are_beyond(evaluator, best):
                        break
                if step is None:
                    bound = moved.true_bound(evaluator, best, inner.objective - inner.lower_bound)
            if step is None:
                yield Step(iteration, best, bound, answer=True)
                return
            iteration = done + step.iteration
            yield replace(step, iteration=iteration, lower_bound=-math.inf, objective=None, exact=False)
        done, w0 = iteration, best.w
    for step in solver(problem, replace(run, w0=w0)):
        yield replace(step, iteration=done + step.iteration)
