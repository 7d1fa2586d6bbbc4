"""The limits of a call of `solve`, and how they apply to a solver that has no bound or that reruns."""

import math
from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from solvers.api.typed import bounded
from solvers.driver.method import Run, Solver, Step
from solvers.problems.base import Problem

#: With no budget, a run that has no lower bound yet ends at either of these limits. The first counts passes
#: over the data or rows of a kernel. The second is for each row, and small data counts as `LEAST_ROWS`.
DEFAULT_PASSES, DEFAULT_ITERATIONS, LEAST_ROWS = 10_000, 100, 1000

Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


class Limits(NamedTuple):
    """The arguments of `solve` that become fields of a `Run`, in the order of those fields."""

    tol: float
    seed: int
    threads: int
    max_seconds: float | None
    max_iterations: int | None

    @property
    def has_budget(self) -> bool:
        return self.max_seconds is not None or self.max_iterations is not None


def checked_limits(tol: Any, seed: Any, threads: Any, max_seconds: Any, max_iterations: Any) -> Limits:
    return Limits(
        bounded("tol", tol, float, zero=True),
        bounded("seed", _whole_seed(seed), int, zero=True),
        bounded("threads", _thread_count(threads), int),
        None if max_seconds is None else bounded("max_seconds", max_seconds, float),
        None if max_iterations is None else bounded("max_iterations", max_iterations, int, zero=True),
    )


def _thread_count(threads: Any) -> Any:
    """As with scikit-learn's `n_jobs`, None is 1, -1 is every core, and -2 is all but one."""
    if isinstance(threads, (int, Integral)) and int(threads) < 0:
        from joblib import cpu_count

        return max(cpu_count() + 1 + int(threads), 1)
    return 1 if threads is None else threads


def _whole_seed(seed: Any) -> Any:
    """As with scikit-learn's `random_state`, None draws from NumPy's global generator."""
    if seed is None or isinstance(seed, (np.random.RandomState, np.random.Generator)):
        return int.from_bytes((seed or np.random).bytes(4))
    return seed


class NoTimeForReference(Exception):
    """The reference run's budget ended before it left its starting point."""


def on_one_clock(solver: Solver, enforced: Run, problem: Problem, run: Run) -> Iterator[Step]:
    """The solver's steps, under a budget for the whole call. A trace would time each rerun of a peer alone.

    The driver reads its budget from `enforced`, of which the solver's `run` is a copy.
    """
    try:
        for step in solver(problem, run):
            if isinstance(step, Step) and (step.rerun or step.seconds is not None):
                step = replace(step, rerun=False, seconds=None)
            yield step
    except NoTimeForReference:
        run.notes.append(
            "the reference run that the solver needs made no progress in time: raise max_seconds"
        )
        enforced.max_iterations = 0
        yield Step(0, run.w0)


def with_default_budget(solver: Solver, enforced: Run, problem: Problem, run: Run) -> Iterator[Step]:
    """Without a lower bound, nothing else would end the run. A peer's reruns end by themselves."""
    iterations = DEFAULT_ITERATIONS * max(problem.n, LEAST_ROWS)
    for step in solver(problem, run):
        yield step  # The driver has checked it by the time that this resumes.
        if not run.ends_by_itself:
            run.ends_by_itself = step.lower_bound > -math.inf or step.rerun or step.seconds is not None
            passes = max(problem.X.passes, step.counters.get("inner_products", 0) / max(problem.n, 1))
            if not run.ends_by_itself and (passes >= DEFAULT_PASSES or step.iteration >= iterations):
                run.notes.append("the solver gave no lower bound, so the default budget ended the run")
                enforced.max_iterations = step.iteration
