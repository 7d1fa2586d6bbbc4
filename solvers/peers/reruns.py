"""How to trace a solver that has no callback: run it from scratch again and again, asking for more each time.

Each rerun is one point of the trace, with its own time. For a curve the reruns climb by close rungs, which
widen as they get long. In a race (`run.goal`) only the first sufficient rerun matters, so they climb fast and
then bisect.
"""

import math
import time
import warnings
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, NamedTuple

import numpy as np

from solvers.driver.method import Check, Run, Solver, Step, needs
from solvers.linalg.data import Array, dense
from solvers.problems.base import Problem
from solvers.runtime.clock import Clock
from solvers.runtime.errors import SolverError

LEAST_TOLERANCE, MOST_ITERATIONS = 1e-12, 2**30
#: Bisection ends when a sufficient rerun takes at most this many times as long as one that is not.
PRECISION = 1.15
#: A peer that cannot say whether it met its tolerance has ended once more iterations move w by this share.
SETTLED = 1e-8


class Effort(NamedTuple):
    """What a rerun is asked for. `limit` is on its iterations, and None for a peer that takes none."""

    limit: int | None = 1
    tolerance: float = LEAST_TOLERANCE


class Attempt(NamedTuple):
    w: Array
    #: Whether the peer stopped at a limit on iterations, short of the tolerance.
    capped: bool = False
    #: The peer's own intercept. A trace takes the best one for w instead, as it does for every solver.
    b: float | Array = 0.0


Fit = Callable[[Effort], Attempt]


class Call(NamedTuple):
    """How to run a peer. `prepare` converts the data to its layout, and `least` is the least to ask of it."""

    prepare: Callable[[], Fit]
    least: Effort


def at_one_lam(path: Call) -> Call:
    """From the call of a path of one λ, whose attempts have one row."""

    def prepare() -> Fit:
        fit_path = path.prepare()

        def fit(effort: Effort) -> Attempt:
            w, capped, b = fit_path(effort)
            return Attempt(np.ravel(dense(w)), capped, np.ravel(b))

        return fit

    return Call(prepare, path.least)


def rerun(check: Check) -> Callable[[Callable[..., Call]], Solver]:
    """Make a solver of `peer(problem, run, **settings) -> Call`. The solver keeps that function as `call`."""

    def adapt(call: Callable[..., Call]) -> Solver:
        @wraps(call)
        def solver(problem: Problem, run: Run, **settings: Any) -> Iterator[Step]:
            yield from reruns(problem, run, *call(problem, run, **settings))

        vars(solver)["call"] = call
        return needs(check=check)(solver)

    return adapt


def reruns(problem: Problem, run: Run, prepare: Callable[[], Fit], least: Effort) -> Iterator[Step]:
    """`prepare` converts the data once, and its time is part of every rerun's.

    The tolerance is lowered only once it has been met: a solver that shrinks or screens does so when it
    meets its tolerance, so that a tight one from the start would hold it back.
    """
    racing = run.goal is not None and goes_by_time(run)
    return (_race if racing else curve)(problem, run, prepare, least)


def goes_by_time(run: Run) -> bool:
    """Whether the budget is in seconds alone. Otherwise the reruns must not depend on the clock."""
    return run.max_seconds is not None and run.max_iterations is None


def rung(run: Run, seconds: float) -> float:
    """How much more to ask for after a rerun of this length."""
    if not goes_by_time(run):
        return 1.4
    return 1.15 if seconds < 2 else 1.4 if seconds < 10 else 2.0


def curve(
    problem: Problem,
    run: Run,
    prepare: Callable[[], Fit],
    effort: Effort,
    allowed: Callable[[Effort], Effort | None] = lambda effort: effort,
) -> Iterator[Step]:
    """`allowed` rounds an effort up to one that the peer takes, or returns None if it takes no more."""
    fit, count, stuck, last = prepare(), 0, 0, np.zeros(problem.size)
    yield Step(0, last)
    while effort.tolerance >= LEAST_TOLERANCE and stuck < 3:
        if not (rounded := allowed(effort)):
            run.notes.append("its own schedule of reruns has ended")
            return
        effort, began = rounded, time.perf_counter()
        attempt = _quietly(fit, effort)
        seconds = time.perf_counter() - began
        if not np.isfinite(attempt.w).all():
            raise _diverged(effort)
        count, stuck = count + 1, stuck + (attempt.capped and not effort.limit)
        yield Step(effort.limit or count, attempt.w, counters=_counters(effort), rerun=True)
        settled = np.linalg.norm(attempt.w - last) <= SETTLED * np.linalg.norm(last)
        if attempt.capped and (effort.limit or 0) >= (101 if settled else MOST_ITERATIONS):
            run.notes.append("more iterations no longer change its answer")
            return
        last = attempt.w.copy()
        growth, to_budget = rung(run, seconds), max(1.1 * (run.max_seconds or math.inf) / seconds, 1.1)
        if effort.limit and goes_by_time(run) and to_budget < 1.25 * growth:
            growth = to_budget
        effort = _more(effort, attempt, growth, 4 if attempt.capped else growth**2)
    run.notes.append(_why_it_ended(stuck))


class Rerun(NamedTuple):
    effort: Effort
    attempt: Attempt
    seconds: float
    objective: float


def _race(problem: Problem, run: Run, prepare: Callable[[], Fit], least: Effort) -> Iterator[Step]:
    """It keeps a clock of its own, since the driver ends a run at the first sufficient step that it sees."""
    assert run.goal is not None and run.max_seconds is not None
    fit, setup = _timed(prepare)

    def measured(effort: Effort) -> Rerun:
        attempt, seconds = _timed(lambda: _quietly(fit, effort))
        with np.errstate(all="ignore"):
            objective = problem.objective(attempt.w) if np.isfinite(attempt.w).all() else math.nan
        return Rerun(effort, attempt, setup + seconds, objective)

    yield Step(0, np.zeros(problem.size), seconds=0.0)
    found = search(measured, least, run.goal, run.max_seconds, run.notes, _earlier(run))
    for number, (effort, attempt, seconds, _) in enumerate(found, 1):
        yield Step(effort.limit or number, attempt.w, counters=_counters(effort), rerun=True, seconds=seconds)


def _earlier(run: Run) -> Effort | None:
    """What sufficed in the first repeat. Later ones begin there."""
    if "peer_tolerance" not in (last := run.carry.get("last_point", {})):
        return None
    return Effort(int(last["peer_limit"]) if "peer_limit" in last else None, last["peer_tolerance"])


def search(
    measured: Callable[[Effort], Rerun],
    least: Effort,
    goal: float,
    max_seconds: float,
    notes: list[str],
    known: Effort | None = None,
) -> Iterator[Rerun]:
    """The reruns that miss the goal as they come, and at last the first that meets it, if one does.

    The caller ends the search once a rerun has taken more than `max_seconds`.
    """

    def falls_short(rerun: Rerun) -> bool:
        """A rerun that diverged does not: a shorter one may have sufficed."""
        return goal < rerun.objective < math.inf

    low, high, stuck = None, measured(known or least), 0
    while falls_short(high):
        yield high
        stuck += high.attempt.capped and not high.effort.limit
        effort = _more(high.effort, high.attempt, PRECISION, 1.5) if known else _leap(low, high, max_seconds)
        if effort.tolerance < LEAST_TOLERANCE or stuck == 3:
            return notes.append(_why_it_ended(stuck))
        low, high = high, measured(effort)
    while low and high.seconds > PRECISION * low.seconds and (middle := _between(low.effort, high.effort)):
        if falls_short(between := measured(middle)):
            yield (low := between)
        elif math.isfinite(between.objective) or not math.isfinite(high.objective):
            high = between
        else:
            break
    if not math.isfinite(high.objective):
        raise _diverged(high.effort)
    yield high


def _leap(before: Rerun | None, last: Rerun, max_seconds: float) -> Effort:
    """An effort that should take three times as long as the last, or just over the budget."""
    aim, growth = min(3 * last.seconds, 1.1 * max_seconds), 4.0
    if before and before.effort.limit and last.effort.limit and last.seconds > before.seconds:
        each = (last.seconds - before.seconds) / (last.effort.limit - before.effort.limit)
        growth = min(max(1 + (aim - last.seconds) / (each * last.effort.limit), 1.3), 6.0)
    slowing = before and last.seconds > 1.5 * before.seconds
    return _more(last.effort, last.attempt, growth if last.attempt.capped else 2.0, 3 if slowing else 8)


def _more(effort: Effort, attempt: Attempt, growth: float, tightening: float) -> Effort:
    limit = effort.limit and min(math.ceil(effort.limit * growth), MOST_ITERATIONS)
    return Effort(limit, effort.tolerance / (1 if limit and attempt.capped else tightening))


def _between(low: Effort, high: Effort) -> Effort | None:
    """The geometric middle, unless the two are as good as equal."""
    apart = low.limit and high.limit and high.limit > max(low.limit + 1, PRECISION * low.limit)
    if not apart and low.tolerance < 1.3 * high.tolerance:
        return None
    limit = round(math.sqrt(low.limit * high.limit)) if apart and low.limit and high.limit else high.limit
    return Effort(limit, math.sqrt(low.tolerance * high.tolerance))


def _timed(call: Callable[[], Any]) -> tuple[Any, float]:
    """The result and the CPU seconds, without numba's compiling."""
    clock = Clock()
    with clock.listening():
        clock.start()
        result = call()
        clock.stop()
    return result, clock.cpu


def _quietly(fit: Fit, effort: Effort) -> Attempt:
    """Most peers warn that they were stopped early, each with a class of its own."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        warnings.simplefilter("ignore", RuntimeWarning)
        return fit(effort)


def _counters(effort: Effort) -> dict[str, float]:
    return {"peer_tolerance": effort.tolerance} | ({"peer_limit": effort.limit} if effort.limit else {})


def _diverged(effort: Effort) -> SolverError:
    asked = f"{effort.limit} iterations" if effort.limit else f"a tolerance of {effort.tolerance:.2g}"
    return SolverError(f"it diverged when asked for {asked}")


def _why_it_ended(stuck: int) -> str:
    return "it stopped at its own limit on iterations" if stuck else "it met its least tolerance"
