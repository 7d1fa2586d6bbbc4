"""How to trace a solver that has no callback: run it from scratch again and again, asking for more each time.

Each rerun is one point of the trace, with its own time. For a curve the reruns climb by close rungs, which
widen as they get long. In a race (`run.goal`) only the first sufficient rerun matters, so they climb fast and
then bisect.
"""

import math
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from solvers.clock import Clock
from solvers.data import Array
from solvers.errors import SolverError
from solvers.method import Run, Step
from solvers.problems.base import Problem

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


Fit = Callable[[Effort], Attempt]


def reruns(problem: Problem, run: Run, prepare: Callable[[], Fit], least: Effort) -> Iterator[Step]:
    """`prepare` converts the data once, and its time is part of every rerun's.

    The tolerance is lowered only once it has been met: a solver that shrinks or screens does so when it
    meets its tolerance, so that a tight one from the start would hold it back.
    """
    if run.goal is not None and goes_by_time(run):
        return _Search(problem, run, prepare).steps(least)
    return _curve(problem, run, prepare, least)


def goes_by_time(run: Run) -> bool:
    """Whether the budget is in seconds alone. Otherwise the reruns must not depend on the clock."""
    return run.max_seconds is not None and run.max_iterations is None


def rung(run: Run, seconds: float) -> float:
    """How much more to ask for after a rerun of this length."""
    if not goes_by_time(run):
        return 1.4
    return 1.15 if seconds < 2 else 1.4 if seconds < 10 else 2.0


def _curve(problem: Problem, run: Run, prepare: Callable[[], Fit], effort: Effort) -> Iterator[Step]:
    fit, count, stuck, last = prepare(), 0, 0, np.zeros(problem.size)
    yield Step(0, last)
    while effort.tolerance >= LEAST_TOLERANCE and stuck < 3:
        began = time.perf_counter()
        attempt = _quietly(fit, effort)
        seconds = time.perf_counter() - began
        if not np.isfinite(attempt.w).all():
            raise _diverged(effort)
        count, stuck = count + 1, stuck + (attempt.capped and not effort.limit)
        yield Step(effort.limit or count, attempt.w, counters=_counters(effort), rerun=True)
        settled = np.linalg.norm(attempt.w - last) <= SETTLED * np.linalg.norm(last)
        if settled and attempt.capped and (effort.limit or 0) > 100:
            run.notes.append("more iterations no longer change its answer")
            return
        last = attempt.w.copy()
        growth, to_budget = rung(run, seconds), max(1.1 * (run.max_seconds or math.inf) / seconds, 1.1)
        if effort.limit and goes_by_time(run) and to_budget < 1.25 * growth:
            growth = to_budget
        effort = _more(effort, attempt, growth, 4 if attempt.capped else growth**2)
    _give_up(run, stuck)


class _Rerun(NamedTuple):
    effort: Effort
    attempt: Attempt
    seconds: float
    objective: float


class _Search:
    """It keeps a clock of its own, since the driver ends a run at the first sufficient step that it sees."""

    def __init__(self, problem: Problem, run: Run, prepare: Callable[[], Fit]) -> None:
        self.problem, self.run, self.count = problem, run, 0
        self.fit, self.setup = _timed(prepare)

    def steps(self, least: Effort) -> Iterator[Step]:
        """The insufficient reruns as they come, and at last the first sufficient one."""
        yield Step(0, np.zeros(self.problem.size), seconds=0.0)
        known = self._earlier()
        low, high, stuck = None, self._try(known or least), 0
        while self._falls_short(high):
            yield self._step(high)
            stuck += high.attempt.capped and not high.effort.limit
            effort = _more(high.effort, high.attempt, PRECISION, 1.5) if known else self._leap(low, high)
            if effort.tolerance < LEAST_TOLERANCE or stuck == 3:
                return _give_up(self.run, stuck)
            low, high = high, self._try(effort)
        while (
            low and high.seconds > PRECISION * low.seconds and (middle := _between(low.effort, high.effort))
        ):
            if self._falls_short(rerun := self._try(middle)):
                yield self._step(low := rerun)
            elif math.isfinite(rerun.objective) or not math.isfinite(high.objective):
                high = rerun
            else:
                break
        if not math.isfinite(high.objective):
            raise _diverged(high.effort)
        yield self._step(high)

    def _earlier(self) -> Effort | None:
        """What sufficed in the first repeat. Later ones begin there."""
        if "peer_tolerance" not in (last := self.run.carry.get("last_point", {})):
            return None
        return Effort(int(last["peer_limit"]) if "peer_limit" in last else None, last["peer_tolerance"])

    def _leap(self, before: _Rerun | None, last: _Rerun) -> Effort:
        """An effort that should take three times as long as the last, or just over the budget."""
        assert self.run.max_seconds is not None
        aim, growth = min(3 * last.seconds, 1.1 * self.run.max_seconds), 4.0
        if before and before.effort.limit and last.effort.limit and last.seconds > before.seconds:
            each = (last.seconds - before.seconds) / (last.effort.limit - before.effort.limit)
            growth = min(max(1 + (aim - last.seconds) / (each * last.effort.limit), 1.3), 6.0)
        slowing = before and last.seconds > 1.5 * before.seconds
        return _more(last.effort, last.attempt, growth if last.attempt.capped else 2.0, 3 if slowing else 8)

    def _try(self, effort: Effort) -> _Rerun:
        attempt, seconds = _timed(lambda: _quietly(self.fit, effort))
        with np.errstate(all="ignore"):
            objective = self.problem.objective(attempt.w) if np.isfinite(attempt.w).all() else math.nan
        return _Rerun(effort, attempt, self.setup + seconds, objective)

    def _falls_short(self, rerun: _Rerun) -> bool:
        """A rerun that diverged does not: a shorter one may have sufficed."""
        assert self.run.goal is not None
        return self.run.goal < rerun.objective < math.inf

    def _step(self, rerun: _Rerun) -> Step:
        self.count += 1
        iteration, counters = rerun.effort.limit or self.count, _counters(rerun.effort)
        return Step(iteration, rerun.attempt.w, counters=counters, rerun=True, seconds=rerun.seconds)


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


def _give_up(run: Run, stuck: int) -> None:
    run.notes.append("it stopped at its own limit on iterations" if stuck else "it met its least tolerance")
