"""`auto` for linear models: a table says which engine starts, and a rule says when it has stalled.

The augmented Lagrangian method then goes on from that engine's primal and dual points. Work is counted in
visits to a non-zero and never timed, so that a seed fixes the result.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from solvers.driver.method import Run, Solver, Step, needs
from solvers.linalg.shards.array import Sharded
from solvers.losses.crammer_singer import CrammerSinger
from solvers.methods.accelerated.agm import agm_inf
from solvers.methods.accelerated.fista import fista
from solvers.methods.auto import row_space
from solvers.methods.auto.ascent import ascent
from solvers.methods.auto.lagrangian.method import SEPARATED, lagrangian
from solvers.methods.auto.lagrangian.systems import MOST_PRODUCTS, costs, visit_work
from solvers.methods.auto.shard_newton import shard_newton, takes_shards
from solvers.methods.auto.traits import Linear, has_detour, is_programme_like, needs_few_sweeps
from solvers.methods.auto.working_set.moments import from_moments, moments_repay
from solvers.methods.auto.working_set.newton import newton, takes
from solvers.methods.auto.working_set.small import is_small, small_newton
from solvers.methods.bundle.bmrm import bmrm
from solvers.methods.checks import ROUNDING
from solvers.methods.coordinate.blocks import has_label_dual
from solvers.problems.abilities import HasFiniteSum, HasProx, HasRisk, HasSmoothing
from solvers.problems.linear.composite import Composite
from solvers.problems.multiclass.labels import LabelHinge, WeightedDual
from solvers.regularizers.factors import Factored
from solvers.runtime.thread_limits import limited_threads

#: The Newton steps that the fallback takes to begin, and for each halving of the gap.
FIRST_STEPS, HALVING_STEPS = 5, 2.5
#: Its steps are held to be this many times as dear under a norm, and again with several classes, where it
#: needs more of them. So they are beside Newton's method, which it is unlikely to outrun.
RELUCTANCE = 4
DETOUR_PASSES = 3000  # Dual ascent seldom needs more where it follows Newton's method under the L1 norm.
#: Along a path, an engine that keeps stalling rests for ever more values of λ: 0, 3, 15 and so on.
REST_GROWTH = 4
TARGET_LAMS = 10  # By itself, a target pays for a Hessian, and costs as much as so many λ of a path.
FADING = 0.7  # A few rounds over very few rows do not show that the fallback would need as few.
STEP_WORK = 2e5  # The calls from Python in any engine's step.


def first_engine(problem: Linear, later: int = 0) -> Solver | None:
    """The table, for a path with so many values of λ after its first."""
    penalty = problem.scaled_regularizer()
    if isinstance(problem.regularizer, Factored):
        return (
            newton if not isinstance(problem.X, Sharded) and takes(cast(Composite, problem)) else lagrangian
        )
    if isinstance(problem.X, Sharded) and penalty.norm is not None:
        return shard_newton if takes_shards(problem) else lagrangian
    if row_space.repays(problem, later):
        return _in_row_space
    if isinstance(problem, LabelHinge):
        return ascent
    if penalty.norm is None:
        return _first_order(problem)
    if not penalty.weight:
        is_newtons = takes(problem, later > 0) and (later or not needs_few_sweeps(problem))
        return newton if is_newtons else ascent
    if takes(problem):
        return newton
    return ascent if is_programme_like(problem) else lagrangian


def shares_moments(problem: Any, targets: int) -> bool:
    """Whether `moments.for_targets` is the quickest way to solve this problem for so many targets."""
    if not isinstance(problem, Composite) or isinstance(problem.X, Sharded):
        return False
    return moments_repay(problem, TARGET_LAMS * targets, targets) and (
        problem.scaled_regularizer().quadratic or first_engine(problem, targets) is newton
    )


def suits_the_engines(problem: Linear) -> bool:
    """Whether the regularizer is a ridge plus a block norm, with or without a factor for each feature."""
    return isinstance(problem.regularizer, Factored) or problem.scaled_regularizer().norm is not None


def _is_ridge_crammer_singer(problem: Composite) -> bool:
    is_plain = not isinstance(problem.regularizer, Factored) and not isinstance(problem.X, Sharded)
    return type(problem.row_loss) is CrammerSinger and is_plain and problem.scaled_regularizer().quadratic


def _first_order(problem: Composite) -> Solver | None:
    """For a regularizer that is not a ridge plus a block norm, which no engine takes."""
    if problem.smooth and not problem.why_not(HasProx) and problem.scaled_regularizer().weight:
        return fista
    if problem.smooth and not problem.why_not(HasSmoothing):
        return partial(agm_inf, restart=True)
    return bmrm if not problem.why_not(HasRisk) else None if problem.why_not(HasSmoothing) else agm_inf


def _check(problem: Any, settings: object) -> str | None:
    if isinstance(problem, LabelHinge):
        return has_label_dual(problem, settings)
    if not isinstance(problem, Composite):
        return problem.why_not(HasFiniteSum)
    has_engine = suits_the_engines(problem) or first_engine(problem)
    return None if has_engine else "it needs a regularizer with a prox step or a conjugate"


@needs(check=_check, shards=True)
def auto_linear(problem: Linear, run: Run) -> Iterator[Step]:
    if isinstance(problem, Composite) and _is_ridge_crammer_singer(problem):
        problem = WeightedDual(problem)
    is_first = not run.carry
    engine = first_engine(problem, run.carry.setdefault("later", len(run.next_lams)))
    assert engine
    if not suits_the_engines(problem):
        yield from engine(problem, run)
        return
    yield Step(0, run.w0)
    if is_first and run.w0.any() and not problem.objective(run.w0) < problem.objective(problem.start()):
        run = replace(run, w0=problem.start())
    done = yield from _solve(engine, problem, run, 0)
    if run.w0.any():  # A warm start must never cost the certificate.
        run.carry.clear()
        yield from _solve(engine, problem, replace(run, w0=problem.start()), done)
    run.notes.append(ROUNDING)


def _solve(engine: Solver, problem: Any, run: Run, done: int) -> Generator[Step, None, int]:
    """The steps of the engine and then of the fallback, numbered on from `done`. Returns the last number."""
    step, rests = Step(done, run.w0), run.carry.setdefault("rests", {})
    stalls, rest = rests.pop(engine, (0, 0))
    if not rest and (shortcut := _shortcut(engine, problem, run)):
        step = yield from _after(step, _without_blas_threads(shortcut, problem, run), problem, run)
        run = replace(run, w0=step.point().w)
        run.carry.pop("moments", None)
    if engine is _in_row_space:
        step = yield from _after(step, _in_row_space(problem, run), problem, run)
    elif rest:
        rests[engine] = stalls, rest - 1
    elif engine is not lagrangian:
        step = yield from _after(step, _until_stalled(engine, problem, run), problem, run)
        rests[engine] = stalls + 1, REST_GROWTH**stalls - 1
        for state in ("newton", "ascent"):  # The next λ is to start from the fallback's point.
            run.carry.pop(state, None)
    if _has_gone_astray(step, problem, run):
        step, run.carry["dual"] = Step(step.iteration, run.w0), None
    run = replace(run, w0=step.point().w)
    if engine is newton and has_detour(problem):
        return (yield from _solve(ascent, problem, run, step.iteration))
    return (yield from _after(step, lagrangian(problem, run), problem, run)).iteration


def _after(last: Step, steps: Iterator[Step], problem: Linear, run: Run) -> Generator[Step, None, Step]:
    """These steps but their start, numbered on from the last one. Returns the new last step.

    Once the classes are separated, the last digits of the margins can be most of the gap. A slightly longer
    w then clears every margin, and is offered before each step.
    """
    # An overflow, as at a tiny λ, ends in an objective that is not finite, or in a bound of 0.
    done, advance = last.iteration, np.errstate(over="ignore", invalid="ignore")(lambda: next(steps, None))
    for last in (step for step in iter(advance, None) if step.iteration):
        last.iteration += done
        if last.objective is not None and last.objective < SEPARATED and problem.least_margin():
            longer = last.point().scaled(1 + 0.1 * run.tol)
            yield replace(last, iterate=longer, objective=problem.objective(*longer), exact=True)
        yield last
    return last


def _shortcut(engine: Solver, problem: Linear, run: Run) -> Solver | None:
    """A quicker way for least squares or small data. Once it has failed, the engine serves the whole path."""
    is_begun = ("row_space" if engine is _in_row_space else "newton") in run.carry
    if is_begun or engine not in (newton, ascent, _in_row_space) or not isinstance(problem, Composite):
        return None
    if "moments" in run.carry or moments_repay(problem, 1 + len(run.next_lams)):
        return from_moments
    return small_newton if engine is newton and is_small(problem, run) else None


def _has_gone_astray(step: Step, problem: Linear, run: Run) -> bool:
    """Whether the primal point is worse than the engine's start, and the dual point far behind it."""
    gap, objective = step.counters.get("gap", 0.0), step.objective or 0.0
    return gap > objective / 2 and objective > problem.objective(run.w0)


def _in_row_space(problem: Linear, run: Run) -> Iterator[Step]:
    """Solve the narrow form of a wide problem. The fallback's first step then certifies the wide one."""
    space = run.carry["row_space"] = run.carry.get("row_space") or row_space.RowSpace(problem.X)
    if space.failed:
        return
    engine = first_engine(narrow := space.restated(problem), run.carry.get("later", 0))
    assert engine
    start = space.narrowed(run.w0) if space.z is None else space.z.copy()
    # Points for later λ would be narrow, and certified only for the narrow problem, so none are asked for.
    for step in _solve(engine, narrow, replace(run, w0=start, next_lams=(), solved=[]), 0):
        space.z = step.point().w
        yield Step(step.iteration, partial(space.widened, space.z), objective=math.inf)
        if (
            step.objective is not None
            and step.objective - step.lower_bound <= 0.8 * run.tol * step.lower_bound
        ):
            return


def _without_blas_threads(engine: Solver, problem: Linear, run: Run) -> Iterator[Step]:
    """An engine splits its own work. BLAS threads would spin after each call, on the cores that it needs."""
    steps = engine(problem, run)
    while run.threads > 1:
        with limited_threads(1):
            step = next(steps, None)
        if step is None:
            return
        yield step
    yield from steps


def _until_stalled(engine: Solver, problem: Linear, run: Run) -> Iterator[Step]:
    """The rule. An engine has stalled when the halvings of the gap that it still needs, each at the cost of
    the present one so far, would take more work than the method that is to follow it.
    """
    X, bound, goal, since, steps, rows = problem.X, 0.0, math.inf, 0.0, 0, 0.0
    for step in _without_blas_threads(engine, problem, run):
        if not step.iteration:
            continue
        if step.objective is None or not step.objective < math.inf:
            return
        yield step
        bound, steps = max(bound, step.lower_bound), steps + 1
        gap = min(step.counters.get("gap", math.inf), step.objective - bound)
        spent = X.passes * _pass_work(problem) + step.counters.get("model_work", 0.0)
        rows = max(step.counters.get("active_rows", X.n), FADING * rows)
        if 0 < gap < goal:
            goal, since, steps = gap / 2, spent, 0
            continue
        halvings = math.log2(2 + max(gap, 0.0) / (max(run.tol, 1e-16) * step.objective + 1e-300))
        work = spent - since + steps * STEP_WORK
        newton_step = _step_work(problem, rows)
        newton_step *= RELUCTANCE if engine is newton else 1
        other = (FIRST_STEPS + HALVING_STEPS * halvings) * newton_step
        if engine is newton and is_programme_like(problem):
            other = min(other, DETOUR_PASSES * (_pass_work(problem) + STEP_WORK))
        if halvings * work > other:
            return


def _pass_work(problem: Linear) -> float:
    """A product and a sum for each row, and the steps between. A few classes cost little more than one."""
    X = problem.X
    return float(X.n * (2 * visit_work(X) + 20) * (1 + (problem.size > X.d) * problem.size / max(8 * X.d, 1)))


def _step_work(problem: Linear, rows: float) -> float:
    """That of one step of the fallback, if so many rows are curved and its system is hard."""
    K = max(problem.size // max(problem.X.d, 1), 1)
    cost = costs(problem.X, K, rows, rows * min(K, 2))
    work = (
        min(MOST_PRODUCTS * cost.product, cost.by_features, cost.by_rows)
        + _pass_work(problem) / 4
        + STEP_WORK
    )
    return float(work * RELUCTANCE ** (bool(problem.scaled_regularizer().weight) + (K > 1)))
