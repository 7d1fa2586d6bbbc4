"""What both of `auto`'s dual methods ask of a point (w, b) and the dual variables a of a row loss."""

from typing import NamedTuple

import numpy as np

from solvers.driver.method import Iterate
from solvers.linalg.data import Array
from solvers.linalg.storage import frozen
from solvers.losses.piecewise import PiecewiseLoss
from solvers.methods.auto import piecewise_loops
from solvers.problems.linear.composite import Composite


class Survey(NamedTuple):
    scores: Array
    risk: float
    #: The loss's part of the duality gap, Σ cᵢ·(l(fᵢ) + l*(aᵢ) − aᵢfᵢ).
    gap: float
    #: Where negative, how far a row's score may move before its dual variable does.
    violations: Array


def survey(problem: Composite, scores: Array, a: Array, rows: Array | slice = slice(None)) -> Survey:
    """`scores` and `a` are those of these rows."""
    loss = problem.row_loss
    y = problem.y[rows]
    row_weights = problem.row_weights[rows]
    violations = np.zeros(len(a))
    if isinstance(loss, PiecewiseLoss):
        risk, gap = piecewise_loops.survey(
            piecewise_loops.form_of(loss), frozen(y), row_weights, scores, a, violations
        )
    else:
        risk = float(row_weights @ loss.evaluate(scores, y)[0])
        gap = risk + float(row_weights @ loss.conjugate(a, y) - np.sum(row_weights @ (a * scores)))
    return Survey(scores, risk, gap, violations)


def evaluated(problem: Composite, w: Array, scores: Array, b: Array, a: Array) -> tuple[Iterate, Survey]:
    """The point as the driver takes it, and the survey of all rows. `scores` are w's alone."""
    iterate = Iterate(w)
    if problem.intercept:
        scores = scores + b
        iterate = Iterate(w, float(b[0]) if a.ndim == 1 else b.copy())
    return iterate, survey(problem, scores, a)


def first_intercept(problem: Composite, scores: Array) -> Array:
    """One for each output: the best, or at a cold start a guess that is as good for a first step."""
    if problem.intercept and scores.any():
        return np.zeros(problem.scores_per_row()) + problem.fit(scores).b
    if problem.intercept and problem.task == "regression":
        return problem.row_loss.first_intercept(problem.y, problem.row_weights)
    return np.zeros(problem.scores_per_row())


def guessed(problem: Composite, scores: Array) -> Array:
    """Dual variables that suit a warm start: the loss's derivatives, with any kink smoothed a little."""
    loss = problem.row_loss
    return loss.smoothed(scores, problem.y, 0.0, 0.2 * loss.scales(scores, problem.y)[1]).first
