"""Multiclass losses: a dual variable is a distribution over the classes, less 1 at the true one."""

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.shards.array import by_rows
from solvers.losses.base import RowLoss


class SimplexLoss(RowLoss):
    task = "multiclass"

    def clipped(self, a: Array, y: Array) -> Array:
        p = np.maximum(a + np.eye(a.shape[1])[y], 1e-300)
        return dual_of(p / p.sum(axis=1, keepdims=True), y)

    def balanced(self, a: Array, y: Array, weights: Array) -> Array:
        """Classes that get more probability than their frequency give the excess to those that get less.

        This is the rounding of Altschuler, Weed and Rigollet (2017, Algorithm 2).
        """
        p, excess = by_rows(_probabilities, a, y), weights @ a
        lacking = np.maximum(-excess, 0.0)
        if not lacking.any():
            return a
        given = p * np.minimum(np.maximum(excess, 0.0) / np.maximum(weights @ p, 1e-300), 1.0)
        return by_rows(_with_given, p, given, lacking / lacking.sum(), y)


def _probabilities(a: Array, y: Array) -> Array:
    p = a.copy()
    p[np.arange(len(y)), y] += 1.0
    return np.maximum(p, 0.0, out=p)


def _with_given(p: Array, given: Array, shares: Array, y: Array) -> Array:
    return dual_of(p - given + np.outer(given.sum(axis=1), shares), y)


def dual_of(p: Array, y: Array) -> Array:
    """p less 1 at the true class, in place. That entry is summed from the others, and so does not cancel."""
    rows = np.arange(len(y))
    p[rows, y] = 0.0
    p[rows, y] = -p.sum(axis=1)
    return p
