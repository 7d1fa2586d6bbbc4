"""Dual coordinate ascent with shrinking (Hsieh et al., 2008; Shalev-Shwartz and Zhang, 2016).

This chooses the kind of rounds, which `solvers.methods.coordinate.rounds` describes, and the data they sweep.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solvers.driver.method import Run, Step
from solvers.linalg.data import Array
from solvers.methods.auto import whitening
from solvers.methods.auto.correction import corrected_bound
from solvers.methods.auto.lagrangian.label_terms import guessed_beta
from solvers.methods.auto.row_rounds import row_rounds
from solvers.methods.auto.traits import Linear
from solvers.methods.coordinate.blocks import LabelRounds, LabelTable
from solvers.methods.coordinate.rounds import Rounds, start_scale
from solvers.problems.multiclass.labels import LabelHinge

FARTHEST = 10.0  # A solution is extrapolated to a λ that is at most so many times smaller.


class _Solution(NamedTuple):
    lam: float
    step: Step
    duals: Array


def ascent(problem: Linear, run: Run) -> Iterator[Step]:
    """It starts from any dual variables or earlier solutions in `run.carry`, and keeps its own there."""
    yield Step(0, run.w0)
    past = run.carry.get("ascent", [])
    if len(past) == 2 and 0 < problem.lam < past[1].lam < min(past[0].lam, FARTHEST * problem.lam):
        w, run.carry["dual"] = _predicted(problem, *past)
        run = replace(run, w0=w)
    elif getattr(problem, "smooth", False):
        run.carry["dual"] = None  # Those that its scores give suit a smooth loss better than the last λ's.
    is_outsize = problem.scaled_regularizer().quadratic and whitening.repays(problem)
    state = _Whitened(problem, run) if is_outsize else _rounds(problem, run, None)
    for step in state.steps(run.tol):
        run.carry["dual"] = state.duals
        run.carry["ascent"] = [*past[-1:], _Solution(problem.lam, step, state.duals)]
        step.counters = {**step.counters, "model_work": step.iteration * state.sweep_work}
        yield step


def _predicted(problem: Linear, first: _Solution, last: _Solution) -> tuple[Array, Array]:
    """The weights and dual variables, if w and a/λ are linear in 1/λ, as between the hinge's knots."""
    t = min((last.lam / problem.lam - 1) / (1 - last.lam / first.lam), FARTHEST)
    w = (1 + t) * last.step.point().w - t * first.step.point().w
    a = (1 + t) * problem.lam / last.lam * last.duals - t * problem.lam / first.lam * first.duals
    if isinstance(problem, LabelHinge):
        return w, LabelTable(problem).feasible(a)
    return w, problem.row_loss.clipped(a, problem.y)


def _rounds(problem: Linear, run: Run, factors: Array | None) -> Rounds:
    if not isinstance(problem, LabelHinge):
        return row_rounds(problem, run, factors)
    beta = run.carry.get("dual")
    table = LabelTable(problem, guessed_beta(problem, run.w0) if beta is None and run.w0.any() else beta)
    if run.w0.any():
        cost = float(np.sum(table.full_image() ** 2)) / (2 * table.weight)
        table = LabelTable(problem, table.beta * start_scale(table.linear_term, cost))
    return LabelRounds(table, run.seed, factors)


class _Whitened(Rounds):
    """The rounds of the whitened problem, with the points and bounds of the given one."""

    def __init__(self, problem: Linear, run: Run) -> None:
        if "whitening" not in run.carry or run.carry["whitening"].lam > whitening.STALE * problem.lam:
            run.carry["whitening"] = None  # Its memory is free for the next.
            run.carry["whitening"] = whitening.Whitening(problem)
        self.problem, self.X, self.space = problem, problem.X, run.carry["whitening"]
        start = replace(run, w0=self.space.inward(run.w0))
        self.inner = _rounds(problem.with_matrix(self.space.X), start, self.space.factors)
        self.least_fall, self.sweep_work = self.inner.least_fall, self.inner.sweep_work

    def advance(self, fall: float) -> tuple[Step, float]:
        step, gap = self.inner.advance(fall)
        self.point = self.space.outward(step.point())
        self.duals, self.active = self.inner.duals, self.inner.active
        return replace(step, iterate=self.point, exact=False), gap

    def bound(self, objective: float) -> float:
        return corrected_bound(self.problem, self.duals, self.point.w, objective, self.space)
