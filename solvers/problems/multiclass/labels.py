"""The multiclass and multilabel hinge losses (sublbfgs-2008, Section 5).

One label a row is the special case of a set of labels, so the two share their oracle and their line search.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from solvers.linalg.data import Array, Data
from solvers.linalg.matrix import Matrix
from solvers.linalg.piecewise import minimise_piecewise
from solvers.linalg.rounding import error
from solvers.linalg.threads import split
from solvers.problems.abilities import Position
from solvers.problems.base import Problem
from solvers.problems.linear.hinge import MARGIN_WIDTH, ViolatorSum
from solvers.problems.model import Model
from solvers.problems.multiclass import label_loops
from solvers.problems.multiclass.class_saddle import ClassSaddle
from solvers.problems.multiclass.label_loops import LabelSets
from solvers.problems.multiclass.label_losses import checked_delta, label_losses
from solvers.problems.multiclass.label_ranking import RankingModel, best_cut
from solvers.regularizers.base import Regularizer
from solvers.regularizers.l2 import L2

T = TypeVar("T")


class LabelHinge(Problem):
    """J(w) = (λ/2)‖w‖² + mean of max(0, Δ(c, z) + ⟨w_c − w_z, xᵢ⟩ over true labels z and other labels c).

    w is features × classes, flattened. `delta` is one margin, the matrix Δ[predicted, true] or "ordinal".
    """

    risk_floor = 0.0
    takes_singles = True

    def __init__(self, data: Data, lam: float, *, delta: ArrayLike | Literal["ordinal"] = 1.0) -> None:
        super().__init__(data, lam)
        self.drop_empty_columns()
        self.regularizer: Regularizer = L2()
        self.n_classes = len(data.classes)
        self.delta = checked_delta(delta, self.n_classes)
        #: Each row's weight in the risk, over the mean weight.
        self.shares = np.ones(self.n)
        #: The first step that the next line search tries. It affects the search's cost, and not its result.
        self.first_trial_step = 1.0

    @property
    def size(self) -> int:
        return int(self.X.d) * self.n_classes

    @cached_property
    def sets(self) -> LabelSets:
        required, uniform = label_losses(self.delta, self.n_classes), self.delta.ndim == 0
        starts, members = self._true_labels()
        return LabelSets(starts.astype(np.int64), members.astype(np.int64), required, uniform)

    @abstractmethod
    def _true_labels(self) -> tuple[Array, Array]: ...

    def scores(self, w: Array, which: Array | None = None) -> Array:
        return self.X.dot(w.reshape(-1, self.n_classes), which)

    def least_margin(self) -> float:
        return float(self.sets.required[~np.eye(self.n_classes, dtype=bool)].min(initial=np.inf))

    def objective_noise(self) -> float:
        return error(1.0)

    def objective(self, w: Array, b: float | None = None) -> float:
        return self.at(w).objective

    def risk(self, w: Array) -> tuple[float, Array]:
        return self.at(w).risk()

    def at(self, w: Array) -> "LabelPosition":
        scores = self.scores(w)
        return LabelPosition(self, w, self.worst_pairs_at(scores, scores, 0.0))

    def line(self, origin: Position, p: Array) -> "LabelLine":
        return LabelLine(cast(LabelPosition, origin), p, self.scores(p))

    def worst_pairs_at(self, origin: Array, rates: Array, eta: float) -> "WorstPairs":
        """Find each row's worst pair of labels at the scores origin + η·rates."""
        filled = np.empty_like(origin), np.empty((self.n, 2), dtype=np.int32), np.empty(self.n)
        sums = self.over_rows(label_loops.find_worst_pairs, self.sets, origin, rates, float(eta), *filled)
        return WorstPairs(*filled, sum(loss for loss, _ in sums), sum(slope for _, slope in sums))

    def over_rows(self, loop: Callable[..., T], *arguments: Any) -> list[T]:
        """`loop(first, last, *arguments)` for each thread's range of rows."""
        cost = 4.0 * self.n * self.n_classes
        return split(self.X.threads, self.n, lambda first, last: loop(first, last, *arguments), cost)

    @cached_property
    def pair_sum(self) -> "PairSum":
        return PairSum(self.X, self.n_classes)


class MulticlassHinge(LabelHinge):
    """Eq. 36, which for a uniform margin is the SVM of Crammer and Singer."""

    task = "multiclass"
    prox_functions = ("euclidean",)
    exact_projection = True

    def saddle_form(self, prox: str) -> ClassSaddle:
        return ClassSaddle(self.X, self.y, self.sets.required[self.y])

    smoothed_risk = saddle_form

    def _true_labels(self) -> tuple[Array, Array]:
        return np.arange(self.n + 1), self.y


class WeightedDual(MulticlassHinge):
    """`crammer_singer` under a ridge, for the dual methods. They use only its objective and its `shares`."""

    def __init__(self, problem: Any) -> None:
        super().__init__(replace(problem.data, weights=None), problem.scaled_regularizer().strength)
        self.X, self.shares, self._loss = problem.X, problem.n * problem.row_weights, problem.row_loss

    def objective(self, w: Array, b: float | None = None) -> float:
        losses = self._loss.evaluate(self.scores(w), self.y)[0]
        return self.lam * self.regularizer.value(w) + float(self.shares @ losses) / self.n


class MultilabelHinge(LabelHinge):
    """Eq. 51. A row with no label or with every label has no pair: its loss is 0, and it counts in n."""

    task = "multilabel"

    def _true_labels(self) -> tuple[Array, Array]:
        rows, members = np.nonzero(self.y)
        return np.searchsorted(rows, np.arange(self.n + 1)), members

    def model(self, w: Array, b: float | None = None) -> Model:
        weights = self.weights_by_output(w)
        return RankingModel(self.task, self.data.classes, weights, within=best_cut(self.scores(w), self.y))


@dataclass
class WorstPairs:
    """The result of `label_loops.find_worst_pairs`. `loss` and `slope` are sums over the rows."""

    scores: Array
    pairs: Array
    leads: Array
    loss: float
    slope: float


class PairSum:
    """Keeps Σ xᵢ ⊗ (rival − true) over one pair for each row, visiting only rows whose pair changes."""

    def __init__(self, X: Matrix, classes: int) -> None:
        self.X, self.shape = X, (X.d, classes)
        self.calls = 0

    def at(self, pairs: Array) -> Array:
        """The flat sum for these pairs, in an array that the next call overwrites."""
        if self.calls % ViolatorSum.REFRESH == 0:
            self.pairs, self.total = np.zeros_like(pairs), np.zeros(self.shape)
        X, rows = self.X, self.X.rows
        which = np.flatnonzero(pairs.view(np.int64) != self.pairs.view(np.int64))

        def part(first: int, last: int) -> Array:
            total = np.zeros(self.shape) if first else self.total
            label_loops.exchange_pairs(rows, which[first:last], self.pairs, pairs, total)
            return total

        cost = 3 * len(which) * X.row_length - 4 * self.total.size
        for total in split(X.threads, len(which), part, cost)[1:]:
            self.total += total
        X.passes += len(which) / X.n
        self.pairs, self.calls = pairs, self.calls + 1
        return self.total.ravel()


@dataclass
class LabelPosition:
    problem: LabelHinge
    w: Array
    rows: WorstPairs

    @cached_property
    def objective(self) -> float:
        return self.problem.lam * self.problem.regularizer.value(self.w) + self.rows.loss / self.problem.n

    def risk(self) -> tuple[float, Array]:
        return self.rows.loss / self.problem.n, self.problem.pair_sum.at(self.rows.pairs) * (
            1 / self.problem.n
        )

    def subgradient(self) -> Array:
        """Break ties at random, as in Section 7. At w = 0 all rivals tie, and the first is a poor choice."""
        return self._favouring(
            np.random.default_rng(0).random((len(self._tied), self.problem.n_classes)) - 0.5
        )

    def steepest(self, p: Array) -> Array:
        """Eq. 41 and Section 5.4: of its worst pairs, each row takes the one that p raises most."""
        return self._favouring(self.problem.scores(p, self._tied))

    def other_pairs(self, which: Array) -> tuple[Array, Array, Array]:
        """List each linear piece of these rows but the largest: its row, its pair and its distance below."""
        (starts, members, required, _), scores = self.problem.sets, self.rows.scores
        truth = csr_array((np.ones(len(members), dtype=bool), members, starts), shape=scores.shape)[
            which
        ].toarray()
        row_index, true = np.nonzero(truth)
        entry, rival = np.nonzero(~truth[row_index])
        rows = np.concatenate([which, which[row_index[entry]]])
        pairs = np.concatenate(
            [np.zeros((len(which), 2), dtype=np.int64), np.column_stack([true[entry], rival])]
        )
        worst = self.rows.pairs[rows]
        largest, value = (required[z, c] + scores[rows, c] - scores[rows, z] for z, c in (worst.T, pairs.T))
        other = (pairs != worst).any(axis=1)
        return rows[other], pairs[other], (largest - value)[other]

    def _favouring(self, rates: Array) -> Array:
        problem, rows, tied = self.problem, self.rows, self._tied
        chosen = np.empty((len(tied), 2), dtype=np.int32)
        label_loops.steepest_pairs(problem.sets, tied, rows.scores, rows.pairs, rates, MARGIN_WIDTH, chosen)
        pairs = rows.pairs.copy()
        pairs[tied] = chosen
        g = np.empty(problem.size)
        label_loops.blend(1 / problem.n, problem.pair_sum.at(pairs), problem.lam, self.w, g)
        return g

    @cached_property
    def _tied(self) -> Array:
        return np.flatnonzero(self.rows.leads <= MARGIN_WIDTH)


@dataclass
class LabelLine:
    origin: LabelPosition
    p: Array
    rates: Array

    def minimiser(self) -> float:
        """Algorithm 5, in units of n·J.

        The printed algorithm segments every row on [0, ∞). Here the minimiser is first bracketed in an
        interval [L, U], in which most rows have no knot and the others few.
        """
        problem, near = self.origin.problem, self.origin.rows
        weight = problem.lam * problem.n
        linear, curvature = weight * float(self.origin.w @ self.p), weight * float(self.p @ self.p)
        if curvature == 0.0:
            return 0.0
        lower, upper = 0.0, problem.first_trial_step
        while linear + curvature * upper + (far := self._worst_pairs_at(upper)).slope < 0.0:
            lower, upper, near = upper, 8.0 * upper, far
        slope = linear + curvature * lower + label_loops.summed_slope(self.rates, near.pairs)
        found = problem.over_rows(
            label_loops.knots_between, problem.sets, near.scores, self.rates, near.pairs, far.pairs
        )
        knots, jumps = (np.concatenate(parts) for parts in zip(*found, strict=True))
        eta = min(lower + minimise_piecewise(slope, curvature, knots, jumps), upper)
        problem.first_trial_step = max(3.0 * eta, 0.5 * problem.first_trial_step, 1e-12)
        return eta

    def at(self, eta: float) -> LabelPosition:
        w = np.empty(len(self.p))
        label_loops.blend(1.0, self.origin.w, float(eta), self.p, w)
        return LabelPosition(self.origin.problem, w, self._worst_pairs_at(eta))

    def _worst_pairs_at(self, eta: float) -> WorstPairs:
        return self.origin.problem.worst_pairs_at(self.origin.rows.scores, self.rates, eta)
