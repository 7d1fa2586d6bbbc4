"""Turning scores that only rank the rows into labels."""

from typing import Any

import numpy as np

from solvers.linalg.data import Array
from solvers.problems.cancellation import Cancellation
from solvers.problems.linear.loss import Loss
from solvers.problems.model import LinearModel, Model


class RankingLoss(Cancellation, Loss):
    """A risk that depends only on the ranking of the rows, and so fixes no threshold between the classes.

    The intercept of its model moves the best threshold for the training rows to 0.
    """

    def model(self, w: Array, b: Any = None) -> Model:
        return LinearModel(
            self.task, self.data.classes, self.weights_by_output(w), -best_threshold(self.data.X @ w, self.y)
        )


def best_threshold(scores: Array, y: Array) -> float:
    """The cut that gets the fewest of the labels ±1 wrong. It lies halfway between two scores."""
    values, which = np.unique(scores, return_inverse=True)
    # Raising the cut past a row adds a mistake if the row is positive, and removes one if it is negative.
    mistakes = np.append(0.0, np.cumsum(np.bincount(which, y)))
    beyond = float(np.abs(values).max()) or 1.0
    cuts = np.r_[values[0] - beyond, (values[:-1] + values[1:]) / 2, values[-1] + beyond]
    best = np.flatnonzero(mistakes == mistakes.min())
    return float(cuts[best[len(best) // 2]])
