"""Dual coordinate ascent with shrinking (Hsieh et al., 2008; Shalev-Shwartz and Zhang, 2016).

`solvers.methods.coordinate.rounds` describes the rounds. An intercept is the multiplier of Σ cᵢaᵢ = 0, and
moves after every sweep. Under the L1 norm, the proximal term supplies the strong convexity that a step needs.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg.blas import daxpy, dscal

from solvers.driver.method import Run, Step
from solvers.linalg.columns import block, column_lengths, weighted_row_squares
from solvers.linalg.data import Array
from solvers.linalg.storage import count_entries
from solvers.losses.piecewise import PiecewiseLoss
from solvers.methods.auto import piecewise_loops
from solvers.methods.auto.duals import Survey, evaluated, first_intercept, guessed
from solvers.methods.auto.lagrangian.label_terms import guessed_beta
from solvers.methods.auto.piecewise_loops import Thresholded, Weights
from solvers.methods.coordinate import rounds
from solvers.methods.coordinate.blocks import LabelTable, block_rounds
from solvers.methods.coordinate.rounds import (
    MEMORY,
    MOST_REPEATS,
    ROUND_PASSES,
    ROUND_WORK,
    SLOW,
    Round,
)
from solvers.methods.coordinate.sdca import DualAscent, constant_square
from solvers.problems.linear.composite import Composite
from solvers.problems.multiclass.labels import LabelHinge

#: Under the L1 norm: the first τ, over the curvature with which λ would move a score by a typical residual,
PROXIMAL = 10.0
FIRST_FEATURES = 1000  # the size of the first working set,
SPARSE_MARGIN = 2.0  # and `MARGIN`, which is wider because such rounds are long.


def ascent(problem: Composite | LabelHinge, run: Run) -> Iterator[Step]:
    """It starts from any dual variables in `run.carry`, and keeps its own there."""
    yield Step(0, run.w0)
    if isinstance(problem, LabelHinge):
        yield from _label_rounds(problem, run)
        return
    state, fall, due = _kind(problem)(problem, run), math.inf, problem.X.passes + 20
    while True:
        w, b = state.round(fall)
        iterate, objective, found = evaluated(problem, w, problem.scores_at(w), b, state.a)
        run.carry["dual"], bound, gap = state.a, -math.inf, state.review(w, objective, found)
        # The true bound costs a pass, so it waits until the estimate is within `tol`, or the run is long.
        is_wanted = gap <= run.tol * objective or state.gradient is not None
        if is_wanted or problem.X.passes > due:
            bound, due = problem.bound_from(state.a, objective, state.gradient), 4 * problem.X.passes
            gap = objective - bound if is_wanted else gap
        counters = {"gap": gap, "active_rows": state.active}
        yield Step(state.sweeps, iterate, bound, objective, counters, exact=True, lasting=True)
        fall = rounds.next_fall(gap / (objective or 1.0), run.tol)


def _label_rounds(problem: LabelHinge, run: Run) -> Iterator[Step]:
    beta = run.carry.get("dual")
    table = LabelTable(problem, guessed_beta(problem, run.w0) if beta is None and run.w0.any() else beta)
    if run.w0.any():
        cost = float(np.sum(table.full_image() ** 2)) / (2 * table.weight)
        table = LabelTable(problem, table.beta * rounds.start_scale(table.linear_term, cost))
    run.carry["dual"] = table.beta
    return block_rounds(table, run)


class _Rounds:
    """The dual variables a with v = −Σ cᵢaᵢxᵢ, the last mean (w, b), and the survey of all rows there."""

    #: −v, where it is summed afresh in every round.
    gradient: Array | None = None

    def __init__(self, problem: Composite, run: Run) -> None:
        self.problem, self.penalty = problem, problem.scaled_regularizer()
        self.w, scores = run.w0, problem.scores_at(run.w0)
        self.b, self.a, self.v = first_intercept(problem, scores), np.zeros_like(scores), 0.0 * run.w0
        self.found = Survey(scores + self.b, math.inf, math.inf, np.zeros(problem.n))
        self.sweeps, self.active, self.moved = 0, problem.n, 0.0
        self.most_visits = int(max(ROUND_PASSES * problem.n, ROUND_WORK / (problem.X.row_length + 20)))
        if run.w0.any():
            carried = None if problem.smooth else run.carry.get("dual")
            self.a = guessed(problem, self.found.scores) if carried is None else carried.copy()
            self.v = -problem.gradient_from(problem.weighted(self.a))

    def round(self, fall: float) -> tuple[Array, Array]:
        """Sweep until the gap should have fallen to this share. Return the means of w and b."""
        raise NotImplementedError

    def review(self, w: Array, objective: float, found: Survey) -> float:
        """Take note of the evaluation, and estimate the duality gap at no pass."""
        change, self.found = found.scores - self.found.scores, found
        self.moved = math.sqrt(np.vdot(change, change) / change.size)
        quadratic, v = self.penalty.quadratic, self.v
        conjugate = float(v @ v) / (2 * self.penalty.strength) if quadratic else self.penalty.support(v)
        return found.gap + (objective - found.risk) + conjugate - float(v @ w)


class _Planned(_Rounds):
    """Rounds under a ridge. `curvatures` are those of the dual in each row's variables, without damping."""

    def __init__(self, problem: Composite, run: Run) -> None:
        super().__init__(problem, run)
        self.rho = constant_square(problem)
        self.curvatures = problem.row_weights * (problem.X.squared_norms + self.rho) / self.penalty.strength
        typical, mu = problem.mean(self.curvatures), problem.row_loss.scales(self.found.scores, problem.y)[1]
        # With the first damping, half a typical residual takes a dual variable across its interval in a step.
        # With the most, the conjugate's own curvature is all that shortens the step.
        first, most = 2 * typical / mu if mu else 1.0, typical * problem.curvature
        most = most if self.penalty.quadratic else 1.0
        self.planner = rounds.Planner(problem.X, run.seed, self.most_visits, problem.size, first, most)
        self.gap = 1.0
        if self.w.any() and not self.planner.momentum:
            gain = problem.mean(self.a * self.b) - problem.mean(problem.row_loss.conjugate(self.a, problem.y))
            t = rounds.start_scale(gain, self.penalty.support(self.v))
            self.a, self.v = t * self.a, t * self.v

    def round(self, fall: float) -> tuple[Array, Array]:
        problem, a, start, momentum = self.problem, self.a, self.w, self.planner.momentum
        scale = 1 / (self.penalty.strength * self.planner.damping)
        w, centre = self.v, start.copy() if momentum else start
        w *= scale  # In place, since with many classes a temporary costs a good part of a sweep.
        if momentum:
            w += momentum * centre
        visits = self._sweep(fall, w, centre, scale, momentum)
        if momentum:
            w -= momentum * centre
        w *= 1 / scale
        squares = (self.a - a) ** 2
        dual_move = float(np.sum((problem.row_weights * self.curvatures) @ squares)) / self.penalty.strength
        self._progress = visits, dual_move, self.w - start
        return self.w, self.b

    def _sweep(self, fall: float, w: Array, centre: Array, scale: float, momentum: float) -> int:
        """Move w = scale·v + momentum·centre and the centre in place. Return the number of visits."""
        raise NotImplementedError

    def review(self, w: Array, objective: float, found: Survey) -> float:
        self.gap = super().review(w, objective, found) + 1e-300
        self.planner.review(*self._progress, found.gap, self.gap)
        return self.gap


class _AnyLoss(_Planned):
    """The sweeps of `sdca`. The squared moves of a stand in for the gap, to which they are proportional."""

    def __init__(self, problem: Composite, run: Run) -> None:
        super().__init__(problem, run)
        self.sdca, self.moves = DualAscent(problem, run.rng), 1.0

    def _sweep(self, fall: float, w: Array, centre: Array, scale: float, momentum: float) -> int:
        sdca, rows, plan = self.sdca, np.arange(self.active), self.planner.plan(fall * self.moves, 0.0)
        sdca.set_strength(1 / scale)
        sdca.a, sdca.u, sdca.b = self.a.copy(), w, self.b.copy()
        for done in range(plan.most_visits // len(rows)):
            before, weight, self.sweeps = sdca.a.copy(), MEMORY / (done + MEMORY), self.sweeps + 1
            sdca.move_multiplier()
            sdca.sweep(rows, plan.relax)
            moves = ((sdca.a - before) ** 2).reshape(len(rows), -1).sum(axis=1)
            self.moves = self.problem.mean(moves) + 1e-300
            slow = np.flatnonzero(moves > SLOW**2 * self.moves)
            if self.sweeps > 1 and len(slow):
                sdca.sweep(np.tile(slow, min(MOST_REPEATS, len(rows) // (4 * len(slow)))), plan.relax)
            if done:
                self.w = daxpy(sdca.weights(), dscal(1 - weight, self.w), a=weight)
                self.b = self.b + weight * (sdca.b - self.b)
            else:
                self.w, self.b = sdca.weights().copy(), sdca.b.copy()
            if momentum:
                rounds.follow(w, centre, momentum)
            if self.moves <= plan.goal:
                break
        self.a = sdca.a
        return (done + 1) * len(rows)


class _Ridge(_Planned):
    """A piecewise loss under l2."""

    def __init__(self, problem: Composite, run: Run) -> None:
        super().__init__(problem, run)
        assert isinstance(problem.row_loss, PiecewiseLoss)
        self.form, self.margin = piecewise_loops.form_of(problem.row_loss), math.inf
        self.table = np.column_stack([self.a, problem.y, problem.row_weights, self.a])

    def _sweep(self, fall: float, w: Array, centre: Array, scale: float, momentum: float) -> int:
        problem, b, b_scale = self.problem, float(self.b[0]), scale * self.rho
        weights = Weights(
            w, centre, scale, momentum, b - b_scale * float(problem.row_weights @ self.a), b, b_scale
        )
        np.divide(self.curvatures, self.planner.damping, out=self.table[:, 3])
        plan = self.planner.plan(fall * self.gap, self.moved)
        order, self.w = (self.found.violations >= -self.margin).nonzero()[0], w.copy()
        sweeps, visits, self.margin, b = piecewise_loops.sweeps(
            problem.X.rows, self.form, self.table, order, plan, weights, None, self.w
        )
        problem.X.passes += visits / problem.n
        self.a, self.b = self.table[:, 0].copy(), np.array([b])
        self.sweeps, self.active = self.sweeps + sweeps, visits // sweeps
        return visits


class _Sparse(_Rounds):
    """A piecewise loss under l1 or elastic_net. A round copies the active rows of the features in play."""

    def __init__(self, problem: Composite, run: Run) -> None:
        super().__init__(problem, run)
        assert isinstance(problem.row_loss, PiecewiseLoss)
        self.rng = run.rng
        self.form, self.length = piecewise_loops.form_of(problem.row_loss), 3
        scale = PROXIMAL * self.penalty.weight / problem.row_loss.scales(self.found.scores, problem.y)[0]
        self.tau = scale * column_lengths(problem.X, problem.row_weights, problem.intercept)
        self.b_scale = problem.intercept / scale
        self.gradient = -self.v if self.w.any() else problem.gradient_from(problem.loss(self.found.scores)[1])

    def round(self, fall: float) -> tuple[Array, Array]:
        problem, X, threshold, b = self.problem, self.problem.X, self.penalty.weight, float(self.b[0])
        rows = np.flatnonzero(self.found.violations >= -SPARSE_MARGIN * self.moved)
        entries = count_entries(part := block(X, rows, features := self._features()))
        tau, centre, row_weights = self.tau[features], self.w[features], problem.row_weights[rows]
        u, scales = self.v[features] + tau * centre, 1 / (tau + self.penalty.strength)
        curvatures = row_weights * (weighted_row_squares(part, scales, 0, len(rows)) + self.b_scale)
        table = np.column_stack([self.a[rows], problem.y[rows], row_weights, curvatures])
        affordable = int(2 * max(ROUND_PASSES * X.nnz, ROUND_WORK) / (entries + 5 * len(rows) + 1))
        # The mean's dual infeasibility falls with the length of the round, so a long run has long rounds.
        self.length = max(min(affordable, 2 * self.length), self.sweeps // 7, 2)
        plan = Round(-1.0, self.length, 2**62, math.inf, 0.0, 1.0, 1.0, int(self.rng.integers(2**47)))
        w = scales * (u - np.clip(u, -threshold, threshold))
        l1, mean = Thresholded(u, scales, tau, threshold, np.zeros(len(rows))), w.copy()
        weights = Weights(
            w, centre, 0.0, 0.0, b - self.b_scale * float(problem.row_weights @ self.a), b, self.b_scale
        )
        b = piecewise_loops.sweeps(part, self.form, table, np.arange(len(rows)), plan, weights, l1, mean)[-1]
        X.passes += self.length * entries / max(X.nnz, 1)
        a, last = l1.a_sum / self.length, table[:, 0]
        self._rebalance(
            (row_weights * curvatures) @ (a - self.a[rows]) ** 2, tau @ (mean - self.w[features]) ** 2
        )
        # The mean of a variable that rests at a limit must be that limit, to the last digit.
        self.a[rows] = np.where(np.abs(a - last) <= 1e-12 * np.abs(last), last, a)
        self.a = problem.row_loss.clipped(self.a, problem.y)
        self.gradient = problem.gradient_from(problem.weighted(self.a))
        self.w, self.v, self.b = np.zeros(problem.size), -self.gradient, np.array([b])
        self.w[features], self.sweeps, self.active = mean, self.sweeps + self.length, len(rows)
        return self.w, self.b

    def _rebalance(self, dual_move: Any, primal_move: Any) -> None:
        """Nudge τ towards the value at which both squared moves, each in its own norm, are equal."""
        factor = min(max((dual_move / primal_move) ** 0.125, 0.5), 2.0) if dual_move and primal_move else 1.0
        self.tau, self.b_scale = self.tau * factor, self.b_scale / factor

    def _features(self) -> Array:
        """Those in use, and up to half as many whose gradient is nearest to freeing them."""
        assert self.gradient is not None
        sizes = np.where(self.w != 0, np.inf, np.abs(self.gradient))
        chosen = np.flatnonzero(sizes > 0.9 * self.penalty.weight)
        most = max(FIRST_FEATURES, int(1.5 * np.count_nonzero(self.w)))
        return np.sort(chosen[np.argpartition(-sizes[chosen], most)[:most]]) if len(chosen) > most else chosen


def _kind(problem: Composite) -> type[_Rounds]:
    if not isinstance(problem.row_loss, PiecewiseLoss):
        return _AnyLoss
    return _Ridge if not problem.scaled_regularizer().weight else _Sparse
