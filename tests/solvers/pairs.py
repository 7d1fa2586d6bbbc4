"""Every loss with every regularizer, and their optima from Clarabel."""

from functools import cache

import cvxpy as cp
import numpy as np
from scipy.sparse import csr_array

import riskbench
from tests.support import clarabel

N, D, K, LAM = 50, 6, 3, 0.02
GROUPS = [[0, 3], [1], [2, 4, 5]]


def _margin(f, y):
    return cp.multiply(2.0 * y - 1, f)


def _true(f, y):
    return cp.sum(cp.multiply(f, np.eye(K)[y]), axis=1)


LOSSES = {
    "hinge": ({}, lambda f, y: cp.pos(1 - _margin(f, y))),
    "squared_hinge": ({}, lambda f, y: cp.square(cp.pos(1 - _margin(f, y)))),
    "logistic": ({}, lambda f, y: cp.logistic(-_margin(f, y))),
    "softmax": ({}, lambda f, y: cp.log_sum_exp(f, axis=1) - _true(f, y)),
    "crammer_singer": ({}, lambda f, y: cp.max(f + 1 - np.eye(K)[y], axis=1) - _true(f, y)),
    "least_squares": ({}, lambda f, y: cp.square(y - f) / 2),
    "huber": ({"delta": 0.7}, lambda f, y: cp.huber(y - f, 0.7) / 2),
    "quantile": ({"quantile": 0.8}, lambda f, y: cp.maximum(0.8 * (y - f), -0.2 * (y - f))),
    "epsilon_insensitive": ({"epsilon": 0.3}, lambda f, y: cp.pos(cp.abs(y - f) - 0.3)),
    "poisson": ({}, lambda f, y: cp.exp(f) - cp.multiply(y, f)),
}
REGULARIZERS = {
    "l2": ({}, lambda w: cp.sum_squares(w) / 2),
    "l1": ({}, lambda w: cp.sum(cp.abs(w))),
    "elastic_net": ({"l1_ratio": 0.3}, lambda w: 0.3 * cp.sum(cp.abs(w)) + 0.35 * cp.sum_squares(w)),
    "group_l1": ({"groups": GROUPS}, lambda w: sum(cp.norm(cp.vec(w[g], order="C")) for g in GROUPS)),
    "p_norm": ({}, lambda w: cp.square(cp.pnorm(cp.vec(w, order="C"), 1.5)) / 2),
    "entropy": ({}, lambda w: np.log(w.size) - cp.sum(cp.entr(w))),
    "unnormalized_entropy": ({}, lambda w: cp.sum(1 - w - cp.entr(w))),
}
MULTICLASS, REGRESSION = ("softmax", "crammer_singer"), list(LOSSES)[5:]


def examples(loss):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(N, D)) * (rng.random((N, D)) < 0.6)
    signal = X @ rng.normal(size=D) + rng.normal(size=N) + 0.5
    y = signal if loss in REGRESSION else np.digitize(signal, [0, 1.5][: 1 + (loss in MULTICLASS)])
    y = np.floor(np.exp(signal / 2)) if loss == "poisson" else y
    return X, y, rng.integers(4, size=N) * rng.random(N)


def objective(loss, regularizer, full, w, b, lam=LAM):
    X, y, weights = examples(loss)
    shares = weights / weights.sum() if full else np.full(N, 1 / N)
    scores = X @ w + (np.ones((N, 1)) @ cp.reshape(b, (1, K), order="C") if loss in MULTICLASS else b)
    return shares @ LOSSES[loss][1](scores, y) + lam * REGULARIZERS[regularizer][1](w)


def has_intercept(loss, full):
    return full and loss != "crammer_singer"


@cache
def optimum(loss, regularizer, full):
    shape = (K,) * (loss in MULTICLASS)
    w, b = cp.Variable((D, *shape)), cp.Variable(shape) if has_intercept(loss, full) else np.zeros(shape)
    return clarabel(objective(loss, regularizer, full, w, b), [cp.sum(w) == 1] * (regularizer == "entropy"))


def options(loss, regularizer, full):
    """`full` is sparse data with weights and an intercept."""
    X, y, weights = examples(loss)
    given = {"X": csr_array(X) if full else X, "y": y, "sample_weight": weights if full else None}
    given |= {"problem": loss, "regularizer": regularizer, "intercept": has_intercept(loss, full), "lam": LAM}
    return given | LOSSES[loss][0] | REGULARIZERS[regularizer][0]


def assert_certified(loss, regularizer, full, solver="auto", tol=1e-6, **changes):
    """The bracket holds Clarabel's optimum, and the returned model has the objective that is reported."""
    given = options(loss, regularizer, full) | {"max_iterations": 20000} | changes
    result, best = riskbench.solve(solver=solver, tol=tol, **given), optimum(loss, regularizer, full)
    assert result.status == "converged"
    assert result.lower_bound - 1e-8 <= best <= result.objective + 1e-8
    if "X" not in changes:
        b = cp.Constant(result.b + np.zeros(result.w.shape[:-1]))
        value = objective(loss, regularizer, full, cp.Constant(result.w.T), b).value
        assert abs(value - result.objective) <= 1e-9
    return result
