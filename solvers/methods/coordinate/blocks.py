"""Dual block-coordinate ascent for the multiclass and multilabel hinge, on working sets.

A block is one row's variables, as in Keerthi, Sundararajan, Chang, Hsieh and Lin (2008). Scoring every class
at every visit is what makes that method slow. Here a round scores them all in one fast product, which also
gives the exact duality gap, and then sweeps several times over the few classes of each row that matter.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np

from solvers.driver.method import Run, Step, needs
from solvers.linalg.data import Array
from solvers.linalg.piecewise import minimise_piecewise
from solvers.linalg.rounding import error, lower_sum
from solvers.methods.coordinate import label_loops, rounds
from solvers.problems.multiclass.labels import LabelHinge

CACHED_WEIGHTS = 500_000  # Beyond this many weights, sweeps over sparse rows wait on memory.
MOST_ENTERING = 16  # The most classes that a round adds to a row's true labels, and to its rivals.
#: A round ends at this share of the gap, as classes that it left out soon matter, or when it has cost as much
#: as scoring every class so many times.
ROUND_FALL, ROUND_EVALUATIONS = 0.07, 6.0


class LabelTable:
    """The dual variables β, rows × classes.

    `slopes` holds the gradient of the dual with respect to β, as the last evaluation found it.
    """

    def __init__(self, problem: LabelHinge, beta: Array | None = None) -> None:
        self.problem, sets = problem, problem.sets
        self.n, self.weight = problem.n, problem.lam * problem.n
        self.truth = np.zeros((self.n, problem.n_classes), dtype=np.uint8)
        self.truth[np.repeat(np.arange(self.n), np.diff(sets.starts)), sets.members] = 1
        self.kinds = np.append(sets.members, 0)[sets.starts[:-1]]
        self.labels = label_loops.Labels(self.truth, sets.required, self.kinds, problem.shares)
        self.beta = np.zeros(self.truth.shape) if beta is None else beta
        #: Σ Δ·β over the rivals, the linear part of the dual.
        self.linear_term = (
            0.0 if beta is None else float(np.vdot(sets.required[self.kinds] * (1 - self.truth), beta))
        )

    def full_image(self) -> Array:
        """Σ xᵢ ⊗ ±β, classes × features, with + for the true labels."""
        if not self.linear_term and not self.beta.any():
            return np.zeros((self.problem.n_classes, self.problem.X.d))
        return self.problem.X.combine(self.beta * (2.0 * self.truth - 1.0)).T.copy()

    def bound(self) -> float:
        """The dual objective in units of n·J, summed afresh and rounded down."""
        X = self.problem.X
        image, sizes = np.zeros((self.problem.n_classes, X.d)), np.zeros(X.d)
        linear_term, used = label_loops.dual_sums(X.rows, self.beta, self.labels, image, sizes)
        X.passes += used / X.n
        # In each feature, the errors of all the classes together are at most this.
        noise, top = error(2 * sizes, used), np.maximum(image.max(axis=0), -image.min(axis=0))
        cost = float(np.vdot(image, image) + noise @ (2 * top + noise)) / (2 * self.weight)
        return lower_sum(linear_term, -cost, terms=used + image.size)

    def evaluate(self, w: Array) -> tuple[float, float]:
        """The summed loss at the class-major w, and by how much it exceeds ⟨β, slopes⟩."""
        self.slopes = self.problem.X.dot(w.reshape(self.problem.n_classes, -1).T)
        self.worst, loss, attained = label_loops.to_slopes(self.slopes, self.labels, self.beta)
        return loss, loss - attained


class Selection:
    """A working set: some entries of the table, copied to flat vectors."""

    def __init__(self, table: LabelTable, threshold: float, most: int) -> None:
        self.table = table
        self.entries = label_loops.select(
            table.slopes, table.worst, table.labels, table.beta, threshold, most
        )
        self.beta = table.beta.ravel()[self.entries.positions]

    def commit(self) -> None:
        stored, positions = self.table.beta.ravel(), self.entries.positions
        self.table.linear_term += float(self.entries.margins @ (self.beta - stored[positions]))
        stored[positions] = self.beta


def block_rounds(table: LabelTable, run: Run) -> Iterator[Step]:
    """The rounds that `rounds` describes, from these dual variables. An iteration is a sweep."""
    state, X, n = _Rounds(table, run.seed), table.problem.X, table.n
    fall, bound, due = math.inf, 0.0, X.passes + 20
    while True:
        state.round(fall)
        is_uniform = table.problem.sets.uniform
        scale, total = _best_scale(table, state.square) if is_uniform else (1.0, state.dual + state.gap)
        # The true bound costs a pass, so it waits until the estimate is within `tol`, or the run is long.
        if total - state.dual <= run.tol * state.dual or X.passes > due:
            bound, due = table.bound() / n, 4 * X.passes
        counters = {"gap": state.gap / n, "active_rows": state.active}
        yield Step(
            state.sweeps, partial(_iterate, scale, state.mean), bound, total / n, counters, lasting=True
        )
        fall = rounds.next_fall((total - state.dual) / (total or 1.0), run.tol, ROUND_FALL)


class _Rounds:
    """`v` has the weights that the dual variables give, and `mean` is the last round's. Values are n·J's."""

    def __init__(self, table: LabelTable, seed: int) -> None:
        problem, X, self.table = table.problem, table.problem.X, table
        # In Fortran's order, the common features' weights share their cache lines.
        self.order: Literal["C", "F"] = (
            "F" if problem.size > CACHED_WEIGHTS and X.row_length < X.d / 20 else "C"
        )
        self.v = np.asarray(table.full_image() / table.weight, order=self.order)
        self.mean, self.sweeps, self.margin, self.moved, self.gap = self.v.copy(self.order), 0, 0.0, 0.0, 1.0
        evaluation = X.n * problem.n_classes * (X.row_length / 5 + 6) + 2 * problem.size + 1e5
        # With this, a violation of the whole margin takes a row's variables to their limit in about a step.
        damping = float(X.squared_norms.mean()) / (2 * table.weight)
        self.planner = rounds.Planner(
            X, seed, ROUND_EVALUATIONS * evaluation / (X.row_length + 20), problem.size, damping
        )
        table.evaluate(self.mean)

    def round(self, fall: float) -> None:
        """Sweep until the gap should have fallen to this share, and then evaluate the mean."""
        table, problem, X, planner = self.table, self.table.problem, self.table.problem.X, self.planner
        chosen = Selection(table, self.margin, MOST_ENTERING)
        v, start = self.v.ravel(self.order), self.mean.ravel(self.order)
        damping, momentum, beta, worst = planner.damping, planner.momentum, chosen.beta.copy(), table.worst
        centre, self.mean = start.copy() if momentum else start, np.zeros(self.v.shape, order=self.order)
        if momentum:
            v[:] = v / damping + momentum * centre
        mean, plan = self.mean.ravel(self.order), planner.plan(fall * self.gap, self.moved)
        weights = label_loops.Weights(self.v, 1 / (table.weight * damping), momentum, v, centre, mean)
        sweeps, visits, read, self.margin = label_loops.sweeps(
            X.rows, chosen.entries, problem.shares, X.squared_norms, chosen.beta, plan, weights
        )
        if momentum:
            v[:] = (v - momentum * centre) * damping
        chosen.commit()
        self.sweeps, self.active, X.passes = self.sweeps + sweeps, read // sweeps, X.passes + read / X.n
        loss, loss_gap = table.evaluate(self.mean)
        self.square = table.weight * float(mean @ mean)
        self.dual = table.linear_term - table.weight / 2 * float(v @ v)
        self.gap, has_pair = self.square / 2 + loss - self.dual, worst > -np.inf
        self.moved = float(np.linalg.norm(table.worst[has_pair] - worst[has_pair])) / math.sqrt(X.n)
        dual_move = X.squared_norms[chosen.entries.positions // problem.n_classes] @ (chosen.beta - beta) ** 2
        planner.review(visits, float(dual_move) / table.weight**2, mean - start, loss_gap, self.gap)


def _iterate(scale: float, W: Array) -> Array:
    return scale * W.T.ravel()


def _best_scale(table: LabelTable, square: float) -> tuple[float, float]:
    """The multiple of the last evaluation's w at which n·J is least, and that value. `square` is λn·‖w‖².

    On almost separable data a slightly longer w clears the many rows that fall just short of their margin.
    """
    delta, has_pair = float(table.problem.delta), table.worst > -np.inf
    leads, shares = delta - table.worst[has_pair], table.problem.shares[has_pair]
    ahead, jumps = leads > 0, shares * leads
    t = minimise_piecewise(-float(jumps.sum()), square, delta / leads[ahead], jumps[ahead]) if square else 1.0
    return t, 0.5 * square * t * t + float(shares @ np.maximum(delta - t * leads, 0.0))


def has_label_dual(problem: Any, _settings: object) -> str | None:
    if not isinstance(problem, LabelHinge):
        return "it needs the multiclass or the multilabel hinge"
    if problem.task == "multilabel" and problem.delta.ndim:
        return "with several labels a row it needs a uniform margin"
    return None


@needs(check=has_label_dual)
def block_cd(problem: LabelHinge, run: Run) -> Iterator[Step]:
    """It starts from β = 0, whatever `run.w0` is."""
    yield Step(0, np.zeros(problem.size))
    yield from block_rounds(LabelTable(problem), run)
