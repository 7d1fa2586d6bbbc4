"""The rounds of dual ascent for a row loss.

An intercept is the multiplier of Σ cᵢaᵢ = 0, and moves after every sweep. Under the L1 norm, the proximal
term supplies the strong convexity that a step needs.
"""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.linalg.blas import daxpy, dscal

from solvers.driver.method import Run, Step
from solvers.linalg.columns import block, column_lengths, weighted_row_squares
from solvers.linalg.data import Array
from solvers.linalg.storage import count_entries
from solvers.losses.piecewise import PiecewiseLoss
from solvers.methods.auto import piecewise_loops, whitening
from solvers.methods.auto.duals import Survey, evaluated, first_intercept, guessed
from solvers.methods.auto.piecewise_loops import Thresholded, Weights
from solvers.methods.coordinate import rounds
from solvers.methods.coordinate.rounds import (
    MEMORY,
    MOST_REPEATS,
    ROUND_PASSES,
    ROUND_WORK,
    SLOW,
    Round,
    Rounds,
)
from solvers.methods.coordinate.sdca import DualAscent, constant_square
from solvers.problems.linear.composite import Composite

#: Under the L1 norm: the first τ, over the curvature with which λ would move a score by a typical residual,
PROXIMAL = 10.0
FIRST_FEATURES = 1000  # the size of the first working set,
SPARSE_MARGIN = 2.0  # and `MARGIN`, which is wider because such rounds are long.


def row_rounds(problem: Composite, run: Run, factors: Array | None) -> Rounds:
    """Under a ridge, each feature's part is multiplied by its entry in any `factors`."""
    if problem.scaled_regularizer().weight:
        return _Sparse(problem, run)
    return (_Ridge if isinstance(problem.row_loss, PiecewiseLoss) else _AnyLoss)(problem, run, factors)


class _RowRounds(Rounds):
    """The dual variables with v = −Σ cᵢaᵢxᵢ, the last mean (w, b), and the survey of all rows there."""

    def __init__(self, problem: Composite, run: Run) -> None:
        self.problem, self.X, self.penalty = problem, problem.X, problem.scaled_regularizer()
        self.w, scores = run.w0, problem.scores_at(run.w0)
        self.b, self.duals, self.v = first_intercept(problem, scores), np.zeros_like(scores), 0.0 * run.w0
        self.found = Survey(scores + self.b, math.inf, math.inf, np.zeros(problem.n))
        self.active, self.moved = problem.n, 0.0
        self.most_visits = int(max(ROUND_PASSES * problem.n, ROUND_WORK / (problem.X.row_length + 20)))
        if run.w0.any():
            carried = run.carry.get("dual")
            self.duals = guessed(problem, self.found.scores) if carried is None else carried.copy()
            self.v = -problem.gradient_from(problem.weighted(self.duals))

    def _evaluate(self, regularization: float) -> Step:
        """Survey the rows at the mean, whose regularizer has this value."""
        problem, before = self.problem, self.found.scores
        iterate, self.found = evaluated(problem, self.w, problem.scores_at(self.w), self.b, self.duals)
        change = self.found.scores - before
        self.moved = math.sqrt(np.vdot(change, change) / change.size)
        objective = self.found.risk + regularization
        return Step(self.sweeps, iterate, objective=objective, exact=True, lasting=True)

    def bound(self, objective: float) -> float:
        return self.problem.bound_from(self.duals, objective, -self.v if self.is_bound_free else None)


class _Planned(_RowRounds):
    """Rounds under a ridge. `curvatures` are those of the dual in each row's variables, without damping."""

    def __init__(self, problem: Composite, run: Run, factors: Array | None) -> None:
        super().__init__(problem, run)
        factors = None if factors is None else factors.repeat(problem.scores_per_row())
        self.rho = constant_square(problem)
        self.curvatures = problem.row_weights * (problem.X.squared_norms + self.rho) / self.penalty.strength
        typical = (
            problem.mean(problem.row_weights * (problem.X.usual_squares + self.rho)) / self.penalty.strength
        )
        mu = problem.row_loss.scales(self.found.scores, problem.y)[1]
        # With the first damping, half a typical residual takes a dual variable across its interval in a step.
        # With the most, the conjugate's own curvature is all that shortens the step.
        first, most = 2 * typical / mu if mu else 1.0, typical * problem.curvature
        self.planner = rounds.Planner(
            problem.X, run.seed, self.most_visits, problem.size, factors, first, most
        )
        self.gap, a = 1.0, self.duals
        if self.w.any() and self.planner.damping == 1:
            gain = problem.mean(a * self.b) - problem.mean(problem.row_loss.conjugate(a, problem.y))
            t = rounds.start_scale(gain, self.penalty.support(self.v))
            self.duals, self.v = t * a, t * self.v

    def advance(self, fall: float) -> tuple[Step, float]:
        problem, a, start, strength = self.problem, self.duals, self.w, self.penalty.strength
        scale = 1 / (strength * self.planner.damping)
        with self.planner.as_weights(self.v, start, scale) as (centre, momenta):
            visits = self._sweep(fall, self.v, centre, scale, momenta)
        pull = strength * self.planner.pull(self.w)
        step = self._evaluate(float(pull @ self.w) / 2)
        pull -= self.v
        self.gap = self.found.gap + float(pull @ pull) / (2 * strength) + 1e-300
        dual_move = float(((problem.row_weights * self.curvatures) @ (self.duals - a) ** 2).sum()) / strength
        self.planner.review(visits, dual_move, np.subtract(self.w, start, out=pull), self.found.gap, self.gap)
        return step, self.gap

    @abstractmethod
    def _sweep(self, fall: float, w: Array, centre: Array, scale: float, momenta: Array) -> int:
        """Move w = scale·v + momenta·centre and the centre in place. Return the number of visits."""


class _AnyLoss(_Planned):
    """The sweeps of `sdca`. The squared moves of a stand in for the gap, to which they are proportional."""

    sweep_work = 5e4

    def __init__(self, problem: Composite, run: Run, factors: Array | None) -> None:
        super().__init__(problem, run, factors)
        self.sdca, self.moves = DualAscent(problem, run.rng), 1.0

    def _sweep(self, fall: float, w: Array, centre: Array, scale: float, momenta: Array) -> int:
        sdca, rows, plan = self.sdca, np.arange(self.active), self.planner.plan(fall * self.moves, 0.0)
        sdca.set_strength(1 / scale)
        sdca.a, sdca.u, sdca.b = self.duals.copy(), w, self.b.copy()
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
                self.w = daxpy(w, dscal(1 - weight, self.w), a=weight)
                self.b = self.b + weight * (sdca.b - self.b)
            else:
                self.w, self.b = w.copy(), sdca.b.copy()
            rounds.follow(w, centre, momenta)
            if self.moves <= plan.goal:
                break
        self.duals = sdca.a
        return (done + 1) * len(rows)


class _Ridge(_Planned):
    """A piecewise loss under l2."""

    def __init__(self, problem: Composite, run: Run, factors: Array | None) -> None:
        super().__init__(problem, run, factors)
        assert isinstance(problem.row_loss, PiecewiseLoss)
        self.form, self.margin = piecewise_loops.form_of(problem.row_loss), math.inf
        self.table = np.column_stack([self.duals, problem.y, problem.row_weights, self.duals])

    def _sweep(self, fall: float, w: Array, centre: Array, scale: float, momenta: Array) -> int:
        problem, b, b_scale = self.problem, float(self.b[0]), scale * self.rho
        weights = Weights(
            w, centre, scale, momenta, b - b_scale * float(problem.row_weights @ self.duals), b, b_scale
        )
        np.divide(self.curvatures, self.planner.damping, out=self.table[:, 3])
        plan = self.planner.plan(fall * self.gap, self.moved)
        order, self.w = (self.found.violations >= -self.margin).nonzero()[0], w.copy()
        sweeps, visits, self.margin, b = piecewise_loops.sweeps(
            problem.X.rows, self.form, self.table, order, plan, weights, None, self.w
        )
        problem.X.passes += visits / problem.n
        self.duals, self.b = self.table[:, 0].copy(), np.array([b])
        self.sweeps, self.active = self.sweeps + sweeps, visits // sweeps
        return visits


class _Sparse(_RowRounds):
    """A piecewise loss under l1 or elastic_net. A round copies the active rows of the features in play."""

    is_bound_free = True

    def __init__(self, problem: Composite, run: Run) -> None:
        super().__init__(problem, run)
        assert isinstance(problem.row_loss, PiecewiseLoss)
        self.rng = run.rng
        self.form, self.length = piecewise_loops.form_of(problem.row_loss), 3
        scale = PROXIMAL * self.penalty.weight / problem.row_loss.scales(self.found.scores, problem.y)[0]
        lengths = column_lengths(problem.X, problem.row_weights, problem.intercept)
        # Each column's part of a row's curvature. A raw column would have nearly all of it.
        parts = problem.mean_squares / lengths + 1e-300
        factors = np.clip(4 * whitening.shortening(parts, float(np.median(parts))), 1e-100, 1.0)
        self.tau = scale * lengths / factors
        self.b_scale = problem.intercept / scale
        #: The size of each feature's gradient.
        self.pulls = np.abs(
            self.v if self.w.any() else problem.gradient_from(problem.loss(self.found.scores)[1])
        )

    def advance(self, fall: float) -> tuple[Step, float]:
        problem, X, threshold, b = self.problem, self.problem.X, self.penalty.weight, float(self.b[0])
        rows = np.flatnonzero(self.found.violations >= -SPARSE_MARGIN * self.moved)
        entries = count_entries(part := block(X, rows, features := self._features()))
        tau, centre, row_weights = self.tau[features], self.w[features], problem.row_weights[rows]
        u, scales = self.v[features] + tau * centre, 1 / (tau + self.penalty.strength)
        curvatures = row_weights * (weighted_row_squares(part, scales, 0, len(rows)) + self.b_scale)
        table = np.column_stack([self.duals[rows], problem.y[rows], row_weights, curvatures])
        affordable = int(2 * max(ROUND_PASSES * X.nnz, ROUND_WORK) / (entries + 5 * len(rows) + 1))
        # The mean's dual infeasibility falls with the length of the round, so a long run has long rounds.
        self.length = max(min(affordable, 2 * self.length), self.sweeps // 7, 2)
        plan = Round(-1.0, self.length, 2**62, math.inf, 0.0, 1.0, 1.0, int(self.rng.integers(2**47)))
        w = scales * (u - np.clip(u, -threshold, threshold))
        l1, mean = Thresholded(u, scales, tau, threshold, np.zeros(len(rows))), w.copy()
        weights = Weights(
            w, centre, 0.0, w[:0], b - self.b_scale * float(problem.row_weights @ self.duals), b, self.b_scale
        )
        b = piecewise_loops.sweeps(part, self.form, table, np.arange(len(rows)), plan, weights, l1, mean)[-1]
        X.passes += self.length * entries / max(X.nnz, 1)
        a, last = l1.a_sum / self.length, table[:, 0]
        self._rebalance(
            (row_weights * curvatures) @ (a - self.duals[rows]) ** 2, tau @ (mean - self.w[features]) ** 2
        )
        # The mean of a variable that rests at a limit must be that limit, to the last digit.
        self.duals[rows] = np.where(np.abs(a - last) <= 1e-12 * np.abs(last), last, a)
        self.duals = problem.row_loss.clipped(self.duals, problem.y)
        self.v = -problem.gradient_from(problem.weighted(self.duals))
        self.w, self.pulls, self.b = np.zeros(problem.size), np.abs(self.v), np.array([b])
        self.w[features], self.sweeps, self.active = mean, self.sweeps + self.length, len(rows)
        return self._evaluate(problem.regularization(self.w)), math.inf

    def _rebalance(self, dual_move: Any, primal_move: Any) -> None:
        """Nudge τ towards the value at which both squared moves, each in its own norm, are equal."""
        factor = min(max((dual_move / primal_move) ** 0.125, 0.5), 2.0) if dual_move and primal_move else 1.0
        self.tau, self.b_scale = self.tau * factor, self.b_scale / factor

    def _features(self) -> Array:
        """Those in use, and up to half as many whose gradient is nearest to freeing them."""
        sizes = np.where(self.w != 0, np.inf, self.pulls)
        chosen = np.flatnonzero(sizes > 0.9 * self.penalty.weight)
        most = max(FIRST_FEATURES, int(1.5 * np.count_nonzero(self.w)))
        return np.sort(chosen[np.argpartition(-sizes[chosen], most)[:most]]) if len(chosen) > most else chosen
