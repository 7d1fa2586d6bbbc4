"""The risk of the multiclass and multilabel hinge, as the augmented Lagrangian method sees it.

Its active set is a few classes of each row. `solvers.methods.coordinate.label_loops` describes the dual.
"""

import math

import numpy as np

from solvers.linalg.data import Array
from solvers.methods.auto.lagrangian.systems import Curvature, NewtonSystem
from solvers.methods.coordinate.blocks import LabelTable, Selection
from solvers.methods.coordinate.label_loops import FULL, Entries, project_row
from solvers.problems.model import Iterate
from solvers.problems.multiclass.labels import LabelHinge
from solvers.runtime.compiled import kernel

MOST_ENTERING = 4  # The most classes that a stage adds to a row's true labels, and to its rivals.


def guessed_beta(problem: LabelHinge, w: Array) -> Array:
    """Dual variables that suit a warm start: the loss's derivatives, with its kinks smoothed a little."""
    table, mu = LabelTable(problem), 0.2 * float(problem.delta.max())
    table.evaluate(w.reshape(-1, problem.n_classes).T.copy())
    chosen = Selection(table, mu, MOST_ENTERING)
    level = 0.5 + table.slopes.ravel()[chosen.entries.positions] / mu
    chosen.beta = _project(chosen.entries, problem.shares, level, level)[0]
    chosen.commit()
    return table.beta


class LabelTerms:
    """It has the members of `RowTerms`, with β for a, and the terms of a row's maximum for scores."""

    intercept, is_relative, limit = False, True, 1.0

    def __init__(self, problem: LabelHinge, w: Array, beta: Array | None) -> None:
        self.table = LabelTable(problem, guessed_beta(problem, w) if beta is None and w.any() else beta)
        self.problem, self.X, self.n, self.K = problem, problem.X, problem.n, problem.n_classes
        self.a, self.b, self.row_weights = self.table.beta, np.zeros(0), np.full(self.n, 1 / self.n)
        self.residual = float(problem.delta.max())

    def evaluate(self, w: Array, b: Array) -> tuple[Iterate, float, float]:
        loss, gap = self.table.evaluate(w.reshape(-1, self.K).T.copy())
        return Iterate(w), self.problem.lam / 2 * float(w @ w) + loss / self.n, gap / self.n

    def gradient(self) -> Array:
        return self.table.full_image().T.ravel() / -self.n

    def bound(self, objective: float, gradient: Array) -> float:
        return self.table.bound(objective)

    def totals(self) -> Array:
        return self.b

    def activate(self, margin: float, system: NewtonSystem, x: Array, mu: float) -> None:
        self.chosen, self.mu = Selection(self.table, margin + mu, MOST_ENTERING), mu
        self.entries = self.chosen.entries
        self.scores = self.table.slopes.ravel()[self.chosen.entries.positions]
        self.now = self.centre = self.chosen.beta
        self.system, self.shift, rows = system, np.zeros(len(self.now)), self.entries.rows
        #: Each entry's index among the active rows' scores, and the sign of that score in its gain.
        self.slots = (
            np.repeat(np.arange(len(rows)) * self.K, np.diff(self.entries.edges[::2])) + self.entries.classes
        )
        self.truth = self.table.truth[rows] > 0
        self.signs = np.where(self.truth.ravel()[self.slots], -1.0, 1.0)

    def rates(self, p: Array) -> Array:
        return np.asarray(self.signs * self.system.scores(p, self.entries.rows).ravel()[self.slots])

    def along(self, rates: Array, t: float) -> tuple[float, float]:
        level = self.centre + (self.scores + (self.shift + t * rates)) / self.mu
        self.ahead, curvature = _project(self.entries, self.problem.shares, level, rates)
        return float(rates @ (self.ahead - self.now)) / self.n, curvature / (self.mu * self.n)

    def move(self, rates: Array, t: float) -> Array:
        change, self.now, self.shift = self.ahead - self.now, self.ahead, self.shift + t * rates
        return self.system.combine(self._by_row(self.signs * change / self.n), self.entries.rows)

    def curvature(self) -> Curvature:
        """A row's support is one group S of classes, or two (true and rival) if their sums are at its share.

        Each group adds I − 11ᵀ/|S| to the row's Hessian.
        """
        beta, rows = self._by_row(self.now), self.entries.rows
        is_full = beta @ np.ones(self.K) >= 2 * FULL * self.problem.shares[rows]
        apart = (beta > 0) & ~self.truth & is_full[:, None]
        groups = np.vstack([(beta > 0) & ~apart, apart]).astype(np.float64)
        kept = np.flatnonzero((sizes := groups @ np.ones(self.K)) > 1)
        second = groups[kept]
        return Curvature(
            np.tile(rows, 2)[kept], 1 / (self.mu * self.n), second, second / np.sqrt(sizes[kept, None])
        )

    def dual_move(self) -> float:
        return self.mu * float(np.sum((self.now - self.centre) ** 2)) / self.n

    def evaluated_scores(self) -> Array:
        return self.table.slopes.ravel()[self.chosen.entries.positions]

    def moved_scores(self) -> Array:
        return self.scores + self.shift

    def active_gap(self, scores: Array) -> float:
        if not len(scores):
            return 0.0
        worst = np.maximum.reduceat(scores, self.entries.edges[:-1])
        shares = self.problem.shares[self.entries.rows]
        return float(shares @ np.maximum(worst[::2] + worst[1::2], 0.0) - self.now @ scores) / self.n

    def commit(self) -> float:
        self.chosen.beta = self.now
        self.chosen.commit()
        return math.sqrt(self.shift @ self.shift / max(len(self.shift), 1))

    def _by_row(self, values: Array) -> Array:
        table = np.zeros(self.truth.shape)
        table.ravel()[self.slots] = values
        return table


@kernel
def _project(entries: Entries, shares: Array, level: Array, rates: Array) -> tuple[Array, float]:
    """The projection, and ratesᵀ·P·rates with P its Jacobian.

    On a row's support, P keeps the true labels' sum equal to the rivals', and at its limit if it is there.
    """
    edges, beta, total = entries.edges, np.empty(len(level)), 0.0
    for r in range(len(entries.rows)):
        t = project_row(
            level, edges[2 * r], edges[2 * r + 1], edges[2 * r + 2], shares[entries.rows[r]], beta
        )
        true = rival = trues = rivals = 0.0
        for k in range(edges[2 * r], edges[2 * r + 2]):
            used, is_true = beta[k] > 0.0, k < edges[2 * r + 1]
            true, trues = true + (used & is_true) * rates[k], trues + (used & is_true)
            rival, rivals = rival + (used > is_true) * rates[k], rivals + (used > is_true)
            total += used * rates[k] ** 2
        if t >= FULL * shares[entries.rows[r]]:
            total -= true**2 / trues + rival**2 / rivals
        elif t > 0.0:
            total -= (true - rival) ** 2 / (trues + rivals)
    return beta, total
