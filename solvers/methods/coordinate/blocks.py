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
from solvers.linalg.accurate import accurate_combine
from solvers.linalg.data import Array
from solvers.linalg.piecewise import minimise_piecewise
from solvers.linalg.rounding import error, lower_sum
from solvers.methods.coordinate import label_loops, rounds
from solvers.problems.linear.duality import GAP_SHARE, LEAST_LOSS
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

    def feasible(self, beta: Array) -> Array:
        """These variables without their negative parts, and scaled into each row's polytope."""
        sides = [np.maximum(beta, 0.0) * own for own in (self.truth, 1 - self.truth)]
        true, rival = (side.sum(axis=1, keepdims=True) for side in sides)
        total = np.minimum(np.minimum(true, rival), self.problem.shares[:, None])
        return np.asarray(sides[0] * (total / (true + 1e-300)) + sides[1] * (total / (rival + 1e-300)))

    def full_image(self) -> Array:
        """Σ xᵢ ⊗ ±β, classes × features, with + for the true labels."""
        if not self.linear_term and not self.beta.any():
            return np.zeros((self.problem.n_classes, self.problem.X.d))
        return self.problem.X.combine(self.beta * (2.0 * self.truth - 1.0)).T.copy()

    def bound(self, objective: float) -> float:
        """The dual objective, summed afresh and rounded down. Its gap is to be taken from this value of J."""
        X = self.problem.X
        image, sizes = np.zeros((self.problem.n_classes, X.d)), np.zeros(X.d)
        linear_term, used = label_loops.dual_sums(X.rows, self.beta, self.labels, image, sizes)
        X.passes += used / X.n
        # In each feature, the errors of all the classes together are at most this.
        noise, top = error(2 * sizes, used), np.maximum(image.max(axis=0), -image.min(axis=0))
        cost, allowance = float(np.vdot(image, image)), float(noise @ (2 * top + noise))
        cost, allowance = cost / (2 * self.weight), allowance / (2 * self.weight)
        bound, total = lower_sum(linear_term, -cost - allowance, terms=used + image.size), self.n * objective
        is_blunted = allowance > max(GAP_SHARE * (total - linear_term + cost), LEAST_LOSS * total)
        return (max(bound, self._accurate_bound()) if is_blunted else bound) / self.n

    def _accurate_bound(self) -> float:
        """For columns so large that the allowance for rounding matters.

        β is rounded to multiples of a power of 2, whose sums are exact, so that it can be exactly feasible.
        """
        problem, n = self.problem, self.n
        unit = 2.0 ** (math.frexp(float(self.beta.sum(axis=1).max()))[1] - 52)
        beta = np.rint(self.beta / unit) * unit
        true, rival = beta * self.truth, beta * (1 - self.truth)
        total = np.minimum(np.minimum(true.sum(axis=1), rival.sum(axis=1)), problem.shares // unit * unit)
        for side in (true, rival):
            side[np.arange(n), side.argmax(axis=1)] -= side.sum(axis=1) - total
        if not (true.min() >= 0 and rival.min() >= 0):
            return -math.inf
        image = np.abs(accurate_combine(problem.X, true - rival))
        image += error(image) + error(error(problem.X.column_sizes.repeat(problem.n_classes), n), n)
        gain = float(np.vdot(problem.sets.required[self.kinds], rival))
        return lower_sum(gain, -float(image @ image) / (2 * self.weight), terms=beta.size + image.size)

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


class LabelRounds(rounds.Rounds):
    """`v` has the weights that the dual variables give, and `mean` is the last round's. Values are n·J's.

    Each feature's ridge is multiplied by its entry in any `factors`.
    """

    least_fall = ROUND_FALL

    def __init__(self, table: LabelTable, seed: int, factors: Array | None = None) -> None:
        problem, X = table.problem, table.problem.X
        self.table, self.X, self.duals = table, X, table.beta
        # In Fortran's order, the common features' weights share their cache lines.
        self.order: Literal["C", "F"] = (
            "F" if problem.size > CACHED_WEIGHTS and X.row_length < X.d / 20 else "C"
        )
        self.v = np.asarray(table.full_image() / table.weight, order=self.order)
        factors = None if factors is None else np.broadcast_to(factors, self.v.shape).ravel(self.order)
        self.mean, self.margin, self.moved, self.gap = self.v.copy(self.order), 0.0, 0.0, 1.0
        evaluation = X.n * problem.n_classes * (X.row_length / 5 + 6) + 2 * problem.size + 1e5
        # With this, a violation of the whole margin takes a row's variables to their limit in about a step.
        damping = float(X.usual_squares.mean()) / (2 * table.weight)
        self.planner = rounds.Planner(
            X, seed, ROUND_EVALUATIONS * evaluation / (X.row_length + 20), problem.size, factors, damping
        )
        table.evaluate(self.mean)

    def advance(self, fall: float) -> tuple[Step, float]:
        table, problem, X, planner = self.table, self.table.problem, self.X, self.planner
        chosen = Selection(table, self.margin, MOST_ENTERING)
        v, start = self.v.ravel(self.order), self.mean.ravel(self.order)
        beta, worst, self.mean = chosen.beta.copy(), table.worst, np.zeros(self.v.shape, order=self.order)
        mean, plan = self.mean.ravel(self.order), planner.plan(fall * self.gap, self.moved)
        with planner.as_weights(v, start, 1 / planner.damping) as (centre, momenta):
            scale = 1 / (table.weight * planner.damping)
            weights = label_loops.Weights(self.v, scale, momenta, v, centre, mean)
            sweeps, visits, read, self.margin = label_loops.sweeps(
                X.rows, chosen.entries, problem.shares, X.squared_norms, chosen.beta, plan, weights
            )
        chosen.commit()
        self.sweeps, self.active, X.passes = self.sweeps + sweeps, read // sweeps, X.passes + read / X.n
        (loss, loss_gap), pull = table.evaluate(self.mean), planner.pull(mean)
        square, residual = table.weight * float(mean @ pull), pull - v
        self.gap, has_pair = loss_gap + table.weight / 2 * float(residual @ residual), worst > -np.inf
        self.moved = float(np.linalg.norm(table.worst[has_pair] - worst[has_pair])) / math.sqrt(X.n)
        dual_move = X.squared_norms[chosen.entries.positions // problem.n_classes] @ (chosen.beta - beta) ** 2
        shift = np.subtract(mean, start, out=residual)
        planner.review(visits, float(dual_move) / table.weight / table.weight, shift, loss_gap, self.gap)
        unscaled = square / 2 + loss
        scale, total = _best_scale(table, square) if problem.sets.uniform else (1.0, unscaled)
        step = Step(self.sweeps, partial(_iterate, scale, self.mean), objective=total / X.n, lasting=True)
        return step, (self.gap - (unscaled - total)) / X.n

    def bound(self, objective: float) -> float:
        return self.table.bound(objective)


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
    yield from LabelRounds(LabelTable(problem), run.seed).steps(run.tol)
