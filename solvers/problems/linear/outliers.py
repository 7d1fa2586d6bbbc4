"""Gross outliers among the targets of a loss that grows only linearly, such as the quantile loss.

A target far beyond every prediction adds a constant to J. That constant can swamp a relative gap, and even
the digits of J itself. Moving such a target closer, though still beyond the predictions, changes only the
constant, so solvers are given that problem in place of the true one.
"""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.rounding import error
from solvers.linalg.shards.array import by_rows
from solvers.linalg.storage import frozen
from solvers.losses.piecewise import PiecewiseLoss
from solvers.problems.base import Problem
from solvers.problems.model import Iterate

#: A target is far if it lies this many median deviations from the centre. If predictions come near that
#: distance after all, it grows by the same factor.
FAR_DEVIATIONS = 20.0
#: Far targets are moved if they add more than the first multiple of the remaining risk. They are then moved
#: in until they add only the second.
MAX_EXCESS, TARGET_EXCESS = 10.0, 4.0


@dataclass(frozen=True)
class MovedTargets:
    """The part of each target that lies beyond the far distance has been multiplied by `factor`."""

    y: Array
    factor: float
    #: What `tol` is multiplied by, so that the far targets that remain do not loosen it.
    strictness: float
    #: Predictions must stay this far short of them, or a solver's errors could hide that one rests there.
    room: float

    def applied_to(self, problem: Any) -> Any:
        moved = copy(problem)
        moved.y = by_rows(frozen, self.y)
        return moved

    def point(self, problem: Any, w: Array) -> Iterate:
        """These weights with their best intercept, which the true J has too few digits to find."""
        moved = self.applied_to(problem)
        return Iterate(w, moved.fit(moved.scores_at(w)).b if moved.intercept else None)

    def are_beyond(self, problem: Any, point: Iterate) -> bool:
        """Whether the moved targets could come closer by `factor`/2 of their moves, and still be beyond."""
        rows, form = np.flatnonzero(self.y != problem.y), problem.row_loss.form
        moves = problem.y[rows] - self.y[rows]
        residuals = self.y[rows] - problem.X.dot(point.w, rows) - (point.b or 0.0)
        leads = residuals * np.sign(moves) - _linear_beyond(form)
        return bool((leads >= self.factor / 2 * np.abs(moves) + self.room).all())

    def true_bound(self, problem: Problem, point: Iterate, gap: float) -> float:
        """A lower bound on the true J*, from the absolute gap at a point for which `are_beyond` holds.

        Let V(s) be the optimum, less its constant, with the targets moved back by the fraction s. V is
        convex, V(0) is within the gap of the point's value, and V(−factor/2) is at most that value. So V(1)
        is at most (1 + 2/factor) gaps below it.
        """
        value = problem.objective(*point)
        return value - error(value, problem.n) - (1 + 2 / self.factor) * max(gap, 0.0)


def moved_targets(problem: Any) -> Iterator[MovedTargets]:
    """Yield ever smaller moves of the far targets while they dominate the risk. That is rare."""
    loss = getattr(problem, "row_loss", None)
    if not (isinstance(loss, PiecewiseLoss) and loss.task == "regression"):
        return
    if math.isinf(loss.form.high - loss.form.low):
        return
    y = problem.y
    centre = float(np.median(y)) if problem.intercept else 0.0
    deviations, constant = np.abs(y - centre), np.full_like(y, centre)
    if not deviations.any():
        return
    far = FAR_DEVIATIONS * float(np.median(deviations[deviations > 0])) + 2 * _linear_beyond(loss.form)
    least = math.inf
    while deviations.max() > far:
        near = np.clip(y, centre - far, centre + far)
        remaining = problem.mean(loss.evaluate(constant, near)[0])
        excess = problem.mean(loss.evaluate(constant, y)[0]) - remaining
        if not 0 < MAX_EXCESS * remaining < excess:
            return
        factor, least = TARGET_EXCESS * remaining / excess, min(least, remaining)
        yield MovedTargets(
            near + factor * (y - near), factor, least / remaining / (1 + TARGET_EXCESS), far / 10
        )
        far *= FAR_DEVIATIONS


def _linear_beyond(form: Any) -> float:
    """The residual beyond which the loss is linear."""
    return float(form.epsilon + form.kappa * max(-form.low, form.high))
