"""The Fenchel dual of a loss and a regularizer, as a lower bound that holds in floating point.

For dual variables a in the domain of l*, whose weighted sum is 0 if there is an intercept,

    J* ≥ −Σ cᵢ·l*(aᵢ) − Ψ*(v),  where v = −Σ cᵢaᵢxᵢ and Ψ = λΩ.

If Ω has a norm in it, a is also tried scaled down until v lies in the dual ball.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, minres

from solvers.linalg.accurate import accurate_combine, exact_totals
from solvers.linalg.data import Array, dense
from solvers.linalg.rounding import error
from solvers.problems.linear.positions import ScorePosition
from solvers.regularizers.factors import Factored
from solvers.regularizers.l1 import L1

#: v is summed again, accurately, where its rounding costs this share of the duality gap, and of J.
GAP_SHARE, LEAST_LOSS = 0.2, 1e-9
MOST_BALANCINGS = 4
MOST_REFINED = 1e9  # The work of the least-squares problem that refines dual variables.


def dual_value(
    problem: Any, a: Array, objective: float | None = None, gradient: Array | None = None
) -> float:
    """`objective` is a value of J with which the gap is compared. `gradient` is −v, if the caller has it."""
    if isinstance(problem.regularizer, Factored):
        return _factored_value(problem, a)
    slopes = problem.weighted(a)
    if problem.intercept and np.any(np.abs(problem.totals(a)) > error(problem.totals(np.abs(a)))):
        a, gradient = _balanced(problem, a), None
        slopes = problem.weighted(a)
    v = -(problem.gradient_from(slopes) if gradient is None else gradient)
    v_error = error(math.sqrt(float(np.vdot(slopes, a)) * problem.mean_squared_norm), problem.n)
    value = partial(
        scaled_value, problem.scaled_regularizer(), lambda t: _loss_term(problem, a if t == 1 else t * a)
    )
    bound, allowance = value(v, v_error)
    gap = 0.0 if objective is None else objective - bound
    if allowance > max(GAP_SHARE * gap, LEAST_LOSS * abs(bound)):
        v = -accurate_combine(problem.X, slopes)
        # What rounding left of the sum that an intercept makes 0. Taking it out would move v too.
        left = math.hypot(*exact_totals(slopes)) if problem.intercept else 0.0
        moved = left * math.sqrt(problem.X.squared_norms.max()) if left else 0.0
        bound = value(v, error(v_error, problem.n) + moved)[0]
    return bound


def _balanced(problem: Any, a: Array) -> Array:
    """Rounding leaves sums in proportion to the old dual variables, which may be far larger than the new."""
    for _ in range(MOST_BALANCINGS):
        a = problem.row_loss.balanced(a, problem.y, problem.row_weights)
        if np.all(np.abs(problem.totals(a)) <= error(problem.totals(np.abs(a)).max(), problem.n)):
            return a
    return 0 * a


@np.errstate(over="ignore", invalid="ignore")  # An overflow leaves the bound 0.
def scaled_value(
    penalty: Any, loss_term: Callable[[float], float], v: Array, v_error: float
) -> tuple[float, float]:
    """The bound if v may be out by `v_error` in length, and about what that costs.

    `loss_term(t)` is the loss's part of it for t times the dual variables.
    """
    best = (0.0, 0.0)  # No loss is negative.
    if penalty.strongly_convex:
        cost, w = penalty.conjugate(v)
        allowance = v_error * (math.sqrt(w @ w) + v_error / (penalty.strength or penalty.weight))
        rounding = error(abs(cost) + float(np.abs(v) @ np.abs(w)), len(v))
        if (bound := loss_term(1.0) - cost - allowance - rounding) + 2 * allowance > 0:
            best = max(bound, 0.0), allowance  # The allowance may be all that keeps the bound at 0.
    elif not penalty.weight:
        return loss_term(1.0) - penalty.support(v) - v_error * math.sqrt(2 * penalty.domain.spread), 0.0
    t = penalty.admitted(v, v_error + error(penalty.weight))
    if 0 < t < 1 or (t and not penalty.strongly_convex):
        term = loss_term(t)
        best = max(best, (term, (t < 1) * term * v_error / penalty.weight))
    return best


def _factored_value(problem: Any, a: Array) -> float:
    """The bound where each feature has its own factor. Each entry of v is taken at its worst."""
    a, doubt = problem.unpenalised.feasible(a)
    penalty, slopes = problem.regularizer.times(problem.lam), problem.weighted(a)
    sizes = np.sqrt(np.multiply.outer(problem.mean_squares, (slopes * a).sum(axis=0))).ravel()
    v = np.abs(problem.gradient_from(slopes)) + error(sizes, problem.n) + doubt * sizes
    t = penalty.admitted(v, error(penalty.weight))
    bound = _loss_term(problem, t * a, doubt) if t else 0.0
    if penalty.strength:
        cost = (
            float(penalty.term.prox(v, penalty.weight) ** 2 @ penalty.term.reciprocals) / penalty.strength / 2
        )
        bound = max(bound, _loss_term(problem, a, doubt) - cost - error(cost, len(v)))
    return max(0.0, bound)


def _loss_term(problem: Any, a: Array, doubt: float = 0.0) -> float:
    """−Σ cᵢ·l*(aᵢ), rounded down. By convexity, it holds too if each aᵢ shrinks by up to `doubt` times aᵢ."""
    terms = problem.weighted(problem.row_loss.conjugate(a, problem.y))
    size = float(np.abs(terms).sum())
    term = -float(terms.sum()) - error(size, math.log2(problem.n) + 16) - doubt * size  # The sum is pairwise.
    return term if math.isfinite(term) else -math.inf


def after_newton_step(problem: Any, here: ScorePosition, a: Array, iterations: int) -> Array:
    """The derivatives of a smooth loss, to first order, after a Newton step on the weights that L1 frees.

    Scaled down as they are, they would lose the square root of J − J*. The step is found by MINRES.
    """
    g, ridge = here.subgradient(), problem.scaled_regularizer().strength
    free, local = (here.w != 0.0) | (g != 0.0), problem.row_loss.smoothed(here.scores, problem.y, here.fit.b)
    ones = np.ones_like(a)
    level = problem.weighted(local.second).sum(axis=0) + 1e-300

    def change(p: Array) -> Array:
        moved = local.times(problem.scores_at(p))
        if problem.intercept:
            moved -= local.times(ones * (problem.weighted(moved).sum(axis=0) / level))
        return moved

    def hessian_times(p: Array) -> Array:
        return np.asarray((problem.gradient_from(problem.weighted(change(p))) + ridge * p) * free)

    hessian = LinearOperator((len(g), len(g)), hessian_times, dtype=np.float64)
    with np.errstate(all="ignore"):  # Where the loss has no curvature left, there is no step.
        step = minres(hessian, -g, rtol=1e-12, maxiter=iterations)[0]
        return problem.row_loss.clipped(np.nan_to_num(a + change(step)), problem.y)


def refined_dual_value(problem: Any, a: Array, w: Array) -> float:
    """The bound from dual variables that are held as sums of two numbers, for one output and a small problem.

    With huge columns or a tiny λ, the last digit of a decides v. So the rows whose aᵢ lies inside its domain
    get the least corrections that take v to Ψ's gradient at w, as in iterative refinement.
    """
    penalty, loss, X = problem.scaled_regularizer(), problem.row_loss, problem.X
    if not isinstance(a, np.ndarray):  # It reads single rows, and these are in shards.
        return 0.0
    if a.ndim > 1 or not isinstance(penalty.norm, L1) or X.n * X.d * min(X.n, X.d) > MOST_REFINED:
        return 0.0
    (free,) = np.nonzero((a != 0) & (loss.clipped(1.000001 * a, problem.y) == 1.000001 * a))
    rows = dense(X.source[free])
    rows, slopes = np.column_stack([rows, np.full(len(free), 1.0 * problem.intercept)]), problem.weighted(a)
    # The last entry is the sum that an intercept makes 0.
    v = np.append(-accurate_combine(X, slopes), -math.fsum(slopes) * problem.intercept)
    inside, ridge = penalty.weight * (1 - 1e-8), penalty.strength * w
    goal = np.append(
        ridge + np.where(w != 0, inside * np.sign(w), (v[:-1] - ridge).clip(-inside, inside)), 0.0
    )
    lengths, moves, sizes = np.abs(rows).max(axis=0, initial=1e-300), np.zeros(X.n), np.abs(v)
    bound_to = (v != goal) | (np.append(w, 1.0) != 0)
    for _ in range(3):
        change = np.linalg.lstsq((rows / lengths).T[bound_to], ((v - goal) / lengths)[bound_to])[0]
        moves[free], v, sizes = moves[free] + change, v - change @ rows, sizes + np.abs(change) @ np.abs(rows)
    a = a + moves / np.maximum(problem.row_weights, 1e-300)
    if not np.array_equal(loss.clipped(a, problem.y), a):
        return 0.0
    first_order = error(math.sqrt(abs(np.vdot(slopes, a)) * problem.mean_squared_norm), X.n)
    # Shrinking the dual variables of one sign would take out what is left of their sum, and move both terms.
    left = (abs(v[-1]) + error(sizes[-1], X.n)) * problem.intercept
    doubt = 2 * left / (float(np.abs(problem.weighted(a)).sum()) + 1e-300)
    if not doubt < 1:
        return 0.0
    sum_error = left * math.sqrt(X.squared_norms.max())
    v_error = error(float(np.linalg.norm(sizes[:-1])) + first_order, X.n) + sum_error
    return scaled_value(penalty, lambda t: _loss_term(problem, t * a, doubt), v[:-1], v_error)[0]
