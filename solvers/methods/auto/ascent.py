"""Dual coordinate ascent with shrinking (Hsieh et al., 2008; Shalev-Shwartz and Zhang, 2016).

This chooses the kind of rounds, which `solvers.methods.coordinate.rounds` describes, and the data they sweep.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from solvers.driver.method import Run, Step
from solvers.linalg.data import Array
from solvers.methods.auto import whitening
from solvers.methods.auto.correction import corrected_bound
from solvers.methods.auto.lagrangian.label_terms import guessed_beta
from solvers.methods.auto.row_rounds import row_rounds
from solvers.methods.coordinate.blocks import LabelRounds, LabelTable
from solvers.methods.coordinate.rounds import Rounds, start_scale
from solvers.problems.linear.composite import Composite
from solvers.problems.multiclass.labels import LabelHinge


def ascent(problem: Composite | LabelHinge, run: Run) -> Iterator[Step]:
    """It starts from any dual variables in `run.carry`, and keeps its own there."""
    yield Step(0, run.w0)
    is_outsize = problem.scaled_regularizer().quadratic and whitening.repays(problem)
    state = _Whitened(problem, run) if is_outsize else _rounds(problem, run, None)
    for step in state.steps(run.tol):
        run.carry["dual"] = state.duals
        step.counters = {**step.counters, "model_work": step.iteration * state.sweep_work}
        yield step


def _rounds(problem: Composite | LabelHinge, run: Run, factors: Array | None) -> Rounds:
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

    def __init__(self, problem: Composite | LabelHinge, run: Run) -> None:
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
