"""What `auto` does for a problem outside its three engines, if the first method stalls on badly scaled data.

A small problem goes on with an interior-point method, whose steps are costly and do not mind the scaling.
A large one with no budget is given up once it is plain that it would never end.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

from solvers.driver.method import Run, Solver, Step
from solvers.methods.accelerated.lipschitz import NoLipschitzEstimate
from solvers.methods.auto.linear import auto_linear, suits_the_engines
from solvers.methods.bundle import centres
from solvers.methods.kernel import interior_point

#: A method has stalled when doubling its steps leaves more than this fraction of the gap. One that converges
#: linearly soon does far better. With no fallback the run ends, so the gap must have all but stopped falling.
SWITCH_FRACTION, GIVE_UP_FRACTION = 0.1, 0.99
GIVE_UP_STEPS = 2**15  # Far more than any method needs on scaled data.
ROUNDING = 1e-10  # No other method would narrow this relative gap.


def with_second_method(first: Solver, problem: Any, run: Run) -> Iterator[Step]:
    if getattr(first, "func", first) is auto_linear and suits_the_engines(problem):
        yield from first(problem, run)  # The engines have a rule and a fallback of their own.
    elif steps := interior_point.worth_steps(problem):
        yield from _with_fallback(first, interior_point.interior_point, steps, problem, run)
    elif steps := centres.worth_steps(problem):
        yield from _with_fallback(first, centres.central_cuts, steps, problem, run)
    elif run.max_seconds is None and run.max_iterations is None:
        yield from _until_stalled(first, GIVE_UP_STEPS, GIVE_UP_FRACTION, problem, run)
    else:
        yield from first(problem, run)


def _with_fallback(first: Solver, second: Solver, steps: int, problem: Any, run: Run) -> Iterator[Step]:
    """The first method is watched from so many steps on, when it has cost about what the second will."""
    notes = len(run.notes)
    try:
        last, best, gap = yield from _until_stalled(first, steps, SWITCH_FRACTION, problem, run)
    except NoLipschitzEstimate:
        last, best, gap = steps, problem.start(), math.inf
    if not (run.tol < ROUNDING and gap <= ROUNDING):
        run.notes[notes:] = [f"an interior-point method took over at iteration {last}"]
        for step in second(problem, replace(run, w0=best)):
            yield replace(step, iteration=last + 1 + step.iteration)


def _until_stalled(
    solver: Solver, due: int, fraction: float, problem: Any, run: Run
) -> Generator[Step, None, tuple[int, Any, float]]:
    """The solver's steps. It returns the last iteration, the best point and the relative gap."""
    least, bound, last_gap, best = math.inf, -math.inf, math.inf, run.w0
    for steps, step in enumerate(solver(problem, run)):
        yield step
        bound, value = max(bound, step.lower_bound), step.objective
        if steps >= due and value is None and bound > -math.inf:
            value = problem.objective(*step.point())
        if (
            value is not None and value < least
        ):  # Only a fallback needs the point, which may be costly to build.
            least, best = value, step.point().w if fraction == SWITCH_FRACTION else best
        if steps >= due:
            if least - bound > fraction * last_gap:
                run.notes.append(
                    f"gave up at iteration {step.iteration}: the gap had all but stopped falling"
                )
                break
            due, last_gap = 2 * due, least - bound if bound > -math.inf else math.inf
    return step.iteration, best, (least - bound) / abs(bound) if 0 < abs(bound) < math.inf else math.inf
