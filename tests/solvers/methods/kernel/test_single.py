"""Single precision finds the point, and double precision certifies it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import riskbench
from solvers.linalg.kernels.functions import Kernel
from solvers.linalg.kernels.gram import Gram
from solvers.methods.kernel import smo


def examples(seed, n=300):
    """With an offset, a repeated row and two near rows that lie far out."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 6))
    y = np.where(X[:, 0] * X[:, 1] + 0.3 * rng.normal(size=n) > 0, 1, -1)
    X[0], X[2:4] = X[1], 25 + X[2:4] / 10
    return X + 1e4, y


def exact(X):
    return np.exp(-cdist(X, X, "sqeuclidean") / 6)


@given(st.integers(0, 10**6))
def test_single_values_are_within_their_noise(seed):
    X = examples(seed, 40)[0]
    gram = Gram.of(Kernel(sigma2=3.0), X).in_single_precision()
    assert (np.abs(gram.combine(np.eye(40)) - exact(X)) <= 2 * np.outer(gram.noise, gram.noise)).all()


def test_points_too_far_out_stay_in_double():
    X = examples(0)[0]
    X[5] += 1e3
    assert Gram.of(Kernel(sigma2=3.0), X).in_single_precision() is None


def test_one_triangle_gives_the_whole_product():
    (X, _), rng = examples(0, 900), np.random.default_rng(0)
    which, weights = np.flatnonzero(rng.random(900) < 0.8), rng.normal(size=900)
    found = Gram.of(Kernel(sigma2=3.0), X).among(which, weights[which])
    np.testing.assert_allclose(found, exact(X[which]) @ weights[which], atol=1e-9)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("tol", "iterations"), [(1e-2, None), (1e-4, None), (1e-9, None), (1e-9, 2)])
def test_the_bracket_is_that_of_double_precision(monkeypatch, intercept, tol, iterations):
    monkeypatch.setattr(smo, "SINGLE_ROWS", 0)
    X, y = examples(1)
    given = {
        "problem": "kernel_hinge",
        "solver": "decomposition",
        "sigma2": 3.0,
        "lam": 1e-3,
        "intercept": intercept,
    }
    best = riskbench.solve(X, y, tol=1e-10, solver_options={"single": False}, **given)
    result = riskbench.solve(
        X, y, tol=tol, max_iterations=iterations, solver_options={"working_set": 32}, **given
    )
    responses = exact(X) @ result.dual_coef
    value = 5e-4 * result.dual_coef @ responses + np.maximum(1 - y * (responses + result.b), 0).mean()
    assert result.status == ("budget" if iterations else "converged")
    assert result.objective == pytest.approx(value, rel=1e-11)
    assert result.lower_bound <= best.objective and best.lower_bound <= result.objective
