import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse

import riskbench
from solvers.linalg.matrix import Matrix

LAMS = [1.0, 0.1, 1e-2, 1e-3, 1e-4]


def regression(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 8)) * (rng.random((300, 8)) < 0.5)
    X[:, 7] = X[:, 0] if kind == "twins" else 0.0 if kind == "empty" else X[:, 7]
    y = X @ rng.normal(size=8) + (kind != "exact") * rng.normal(size=300)
    return {"offset": (X + 30, y + 500), "sparse": (sparse.csr_array(X), y)}.get(kind, (X, y))


@pytest.mark.parametrize("kind", ["plain", "twins", "empty", "exact", "offset", "sparse"])
@pytest.mark.parametrize(("intercept", "weighted"), [(False, False), (True, False), (True, True)])
def test_a_lasso_path_brackets_clarabels_optima(kind, intercept, weighted):
    X, y = regression(kind)
    shares = np.linspace(0, 2, 300) if weighted else np.ones(300)
    options = {"intercept": intercept, "sample_weight": shares if weighted else None}
    results = riskbench.solve_path(
        X, y, problem="least_squares", regularizer="l1", lams=LAMS, tol=1e-6, **options
    )
    w, b = cp.Variable(8), cp.Variable()
    for lam, result in zip(LAMS, results, strict=True):
        J = shares / 600 @ cp.square(X @ w + intercept * b - y) + lam * cp.norm1(w)
        optimum = cp.Problem(cp.Minimize(J)).solve(cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12)
        attained = shares / 600 @ (result.predict(X) - y) ** 2 + lam * np.abs(result.w).sum()
        assert result.status == "converged" and result.objective == pytest.approx(attained, rel=1e-8)
        assert result.lower_bound <= optimum * (1 + 1e-9) and result.objective <= optimum * (1 + 2e-6)


@pytest.mark.parametrize("regularizer", ["l1", "elastic_net"])
def test_a_path_with_few_features_takes_no_product_for_each_lambda(monkeypatch, regularizer):
    X, y = regression("plain")
    options = {"problem": "least_squares", "regularizer": regularizer}
    cold = [riskbench.solve(X, y, lam=lam, tol=1e-8, **options).objective for lam in LAMS]
    monkeypatch.delattr(Matrix, "dot")
    for result, optimum in zip(riskbench.solve_path(X, y, lams=LAMS, tol=1e-5, **options), cold, strict=True):
        assert result.status == "converged" and result.lower_bound <= optimum <= result.objective + 1e-8
