"""Precision at k and the ν-trick, against their definitions and against LIBSVM."""

from functools import partial
from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import NuSVC

import riskbench
from solvers.linalg.data import Data
from solvers.problems.linear.nu_hinge import NuHinge
from solvers.problems.linear.precision_at_k import PrecisionAtK
from tests.support import clarabel


def examples(seed, n):
    rng = np.random.default_rng(seed)
    y = np.r_[1.0, -1.0, rng.choice([-1.0, 1.0], n - 2)]
    return rng.normal(size=(n, 3)) + y[:, None], y, rng


def assert_subgradient(problem, scores, rng):
    value, slopes = problem.loss(scores)
    for other in scores + rng.normal(size=(5, len(scores))):
        assert problem.loss(other)[0] >= value + slopes @ (other - scores) - 1e-12


@given(st.integers(0, 10**6), st.integers(1, 7))
def test_precision_at_k_is_the_worst_of_all_labelings(seed, k):
    X, y, rng = examples(seed, 7)
    problem, scores = (
        PrecisionAtK(Data(X, y, "binary", np.array([-1, 1])), 1.0, k=k),
        rng.integers(-3, 4, 7) / 2,
    )
    labelings = [np.where(np.isin(range(7), chosen), 1, -1) for chosen in combinations(range(7), k)]
    worst = max((y[said > 0] < 0).mean() + (scores * (said - y)).mean() for said in labelings)
    assert problem.loss(scores)[0] == pytest.approx(max(worst, 0), abs=1e-12)
    assert_subgradient(problem, scores, rng)


@given(st.integers(0, 10**6), st.sampled_from([0.05, 0.25, 0.6, 0.99]))
def test_the_nu_hinge_takes_the_best_margin(seed, nu):
    X, y, rng = examples(seed, 8)
    problem, scores = NuHinge(Data(X, y, "binary", np.array([-1, 1])), 1.0, nu=nu), rng.integers(-3, 4, 8) / 2
    best = min(np.maximum(rho - y * scores, 0).mean() - nu * rho for rho in np.arange(0, 2, 0.25))
    assert problem.loss(scores)[0] == pytest.approx(best, abs=1e-12)
    assert_subgradient(problem, scores, rng)


@pytest.mark.parametrize("solver", ["auto", "bmrm"])
def test_precision_at_k_reaches_clarabels_optimum_and_bounds_the_error(solver):
    X, y, _ = examples(0, 60)
    k, w = int((y > 0).sum()), cp.Variable(3)
    risk = cp.sum_largest(X @ w / 30 + (y < 0) / k, k) - (y > 0) @ X @ w / 30
    best = clarabel(0.005 * cp.sum_squares(w) + cp.pos(risk))
    result = riskbench.solve(X, y, problem="precision_at_k", lam=0.01, solver=solver)
    assert result.status == "converged" and result.lower_bound - 1e-8 <= best <= result.objective + 1e-8
    assert (y[np.argsort(-X @ result.w)[:k]] < 0).mean() <= result.objective


@pytest.mark.parametrize("solver", ["auto", "bmrm"])
def test_the_nu_hinge_with_an_intercept_is_libsvms_nu_svm(solver):
    X, y, _ = examples(1, 80)
    result = riskbench.solve(
        X, y, problem="nu_hinge", nu=0.4, intercept=True, lam=1.0, solver=solver, tol=1e-9
    )
    peer = NuSVC(nu=0.4, kernel="linear", tol=1e-9).fit(X, y).coef_[0]
    assert result.status == "converged"
    assert result.w / np.linalg.norm(result.w) == pytest.approx(peer / np.linalg.norm(peer), abs=1e-3)


def test_a_nu_so_small_that_no_margin_pays_ends_at_zero():
    X, y, rng = examples(2, 80)
    result = riskbench.solve(X, rng.permutation(y), problem="nu_hinge", nu=0.05, lam=1.0)
    assert (result.status, result.objective) == ("converged", 0.0) and 0 <= result.gap < 1e-12


@pytest.mark.parametrize("scale", [1e-8, 1e4])
def test_the_scale_of_the_features_does_not_decide_whether_zero_is_optimal(scale):
    X, y, rng = examples(2, 80)
    solve = partial(riskbench.solve, problem="nu_hinge", nu=0.3, lam=1.0)
    plain, scaled, noise = solve(X, y), solve(X * scale, y), solve(X * scale, rng.permutation(y))
    assert scaled.objective / scale**2 == pytest.approx(plain.objective, rel=1e-5) and plain.objective < 0
    assert (scaled.status, noise.status, noise.objective) == ("converged", "converged", 0.0)


def test_huge_columns_of_noise_do_not_make_a_small_optimum_pass_for_zero():
    rng = np.random.default_rng(0)
    y = np.repeat([-1.0, 1.0], 20)
    X = np.c_[1e-4 * y, np.tile(1e5 * rng.normal(size=(20, 3)), (2, 1))]
    result = riskbench.solve(X, y, problem="nu_hinge", nu=0.5, lam=1.0)
    assert result.status == "converged" and result.objective == pytest.approx(-((0.5e-4) ** 2) / 2, rel=1e-5)


@pytest.mark.parametrize("k", [5, 45])
def test_lam_max_of_precision_at_k_is_the_least_lambda_at_which_w_is_zero(k):
    X, y, _ = examples(0, 60)
    lam, w = PrecisionAtK(Data(X, y, "binary"), 1.0, k=k, regularizer="l1").lam_max(), cp.Variable(3)
    risk = cp.pos(cp.sum_largest(X @ w / 30 + (y < 0) / k, k) - (y > 0) @ X @ w / 30)
    above, below = (clarabel(factor * lam * cp.norm1(w) + risk) for factor in (1.001, 0.99))
    assert above == pytest.approx(min((y < 0).sum() / k, 1.0), abs=1e-7) and below < above - 1e-6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"problem": "precision_at_k", "k": 0}, "k must be from 1"),
        ({"problem": "precision_at_k", "k": 21}, "k must be from 1"),
        ({"problem": "nu_hinge", "nu": 1.0}, "between 0 and 1"),
        ({"problem": "nu_hinge", "nu": 0.6, "intercept": True}, "smaller class's share, 0.5"),
        ({"problem": "nu_hinge", "regularizer": "l1"}, "strongly convex"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(riskbench.InputError, match=message):
        riskbench.solve(examples(0, 20)[0], np.arange(20) < 5, lam=1.0, **options)
