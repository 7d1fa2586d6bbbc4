"""Columns of timestamps, beside which the last digits of the dual variables decide the bound."""

from decimal import Decimal, localcontext

import cvxpy as cp
import numpy as np
import pytest

import riskbench
from solvers.methods.auto.lagrangian.method import lagrangian
from tests.support import clarabel


def stamped(n, d, seed=0):
    """Rows that begin with a time in milliseconds, one in seconds and an amount, and three classes."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    scores = X[:, :5].sum(axis=1) + 2 * rng.normal(size=n)
    X[:, :3] = np.round([1.6e12, 1.6e9, 5e4] + [3e10, 3e7, 1e4] * X[:, :3])
    return X, np.argsort(np.argsort(scores)) * 3 // n


def assert_optimal(result, X, y, problem):
    """Clarabel is given the same problem in units that suit it."""
    units, truth, U = np.abs(X).max(axis=0), np.eye(3)[y], cp.Variable((X.shape[1], 3))
    scores = X / units @ U
    tops = cp.log_sum_exp(scores, axis=1) if problem == "softmax" else cp.max(scores + 1 - truth, axis=1)
    risk = (cp.sum(tops) - cp.sum(cp.multiply(truth, scores))) / len(y)
    best = clarabel(risk + result.lam / 2 * cp.sum_squares(U / units[:, None]))
    assert result.status == "converged" and result.lower_bound - 1e-9 <= best <= result.objective + 1e-9


def test_a_bound_that_its_allowance_for_rounding_takes_to_zero_is_summed_again():
    X, y = stamped(200, 10)
    assert_optimal(riskbench.solve(X, y, problem="softmax", lam=1e-4), X, y, "softmax")


@pytest.mark.parametrize("seed", range(3))
def test_the_fallback_corrects_its_dual_variables(seed):
    X, y = stamped(100, 10, seed)
    result = riskbench.solve(
        X, y, problem="multiclass_hinge", lam=1e-2, solver=lagrangian, max_iterations=300
    )
    assert_optimal(result, X, y, "multiclass_hinge")


def few_rows(n, seed):
    X, y = stamped(n, 150, seed)
    X[:, 3:20] *= 1e4
    return X, y


def softmax_optimum(X, y, lam):
    """Newton's method in 60 digits, on weights that are combinations c of the rows."""
    with localcontext(prec=60):
        rows, n, lam = np.vectorize(Decimal)(X), len(y), Decimal(lam)
        gram, truth, c = rows @ rows.T, np.eye(3, dtype=int)[y], np.full((n, 3), Decimal(0))
        for _ in range(80):
            p = np.exp(gram @ c)
            p /= p.sum(axis=1, keepdims=True)
            hessians = np.array([np.diag(row) - np.outer(row, row) for row in p])
            jacobian = (hessians[:, :, None] * gram[:, None, :, None]).reshape(3 * n, -1)
            system = np.c_[jacobian + n * lam * np.eye(3 * n, dtype=int), (p - truth + n * lam * c).ravel()]
            for k in range(3 * n):
                pivot = system[k] / system[k, k]
                system -= np.outer(system[:, k], pivot)
                system[k] = pivot
            c -= system[:, -1].reshape(n, 3)
        return float(lam / 2 * np.sum(c * (gram @ c)) - sum(own.ln() for own in p[np.arange(n), y]) / n)


@pytest.mark.parametrize("seed", range(3))
def test_softmax_is_certified_where_every_row_is_all_but_sure_of_its_class(seed):
    X, y = few_rows(4, seed)
    result = riskbench.solve(X, y, problem="softmax", lam=1e-4)
    assert result.status == "converged" and result.objective < 1e-9
    assert result.lower_bound <= softmax_optimum(X, y, 1e-4) <= result.objective * (1 + 1e-9)


def test_the_rule_counts_the_calls_of_sweeps_over_very_few_rows():
    assert riskbench.solve(*few_rows(6, 0), problem="softmax", lam=1e-4).iterations < 5000
