"""Least squares from its second moments, against Clarabel."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csr_array
from sklearn.datasets import make_regression
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info

import riskbench
from solvers.api import fit
from solvers.methods.auto import row_space
from solvers.methods.auto.working_set import moment_forms, moments
from tests.solvers.methods.auto.smooth_cases import arguments, examples, optimum


def test_moments_that_rounding_would_blunt_give_way_to_one_pass():
    X, y = make_regression(200_000, 10, noise=2, random_state=1)
    given = {"problem": "least_squares", "lam": 1 / len(y), "intercept": True}
    result = riskbench.solve(X, y, **given)
    assert result.status == "converged" and result.iterations <= 2
    with pytest.warns(ConvergenceWarning):
        assert riskbench.solve(X, y, solver=moments.from_moments, **given).status == "stalled"


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("regularizer", ["l2", "l1", "elastic_net"])
def test_the_moments_alone_certify_a_whole_path_in_one_run(regularizer, intercept, storage):
    X, y, options = arguments("least_squares", regularizer, intercept, storage)
    lams, runs = [0.5, 0.1, 0.02], []
    path = riskbench.solve_path(
        X,
        y,
        lams,
        solver=lambda problem, run: runs.append(run) or moments.from_moments(problem, run),
        **options,
    )
    assert len(runs) == 1
    for result, lam in zip(path, lams, strict=True):
        least = optimum("least_squares", regularizer, intercept, lam)
        assert result.status == "converged"
        assert result.lower_bound <= least * (1 + 1e-9) and result.objective == pytest.approx(least, rel=2e-6)
        measured = riskbench.solve(X, y, lam=lam, w0=result.w, max_iterations=0, **options)
        assert result.objective == pytest.approx(measured.objective, rel=1e-10)
        assert result.b == pytest.approx(measured.b, abs=1e-10)


def test_the_moments_are_solved_without_blas_threads(monkeypatch):
    threads, cholesky = set(), moment_forms.cholesky

    def watched(*given):
        threads.update(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")
        return cholesky(*given)

    monkeypatch.setattr(moment_forms, "cholesky", watched)
    riskbench.solve(*examples("least_squares")[:2], problem="least_squares", threads=2)
    assert threads == {1}


@pytest.mark.parametrize("spread", [0, 6])
def test_a_long_ridge_path_is_solved_from_eigenvectors_unless_they_lose_the_small_columns(
    monkeypatch, spread
):
    rng, factorised, cholesky = np.random.default_rng(0), [], moment_forms.cholesky
    X = rng.normal(size=(300, 20)) + rng.normal(size=(300, 1))
    y, X = X.sum(axis=1) + 5 * rng.normal(size=300), X * 10 ** rng.uniform(-spread, spread, 20)
    monkeypatch.setattr(moment_forms, "cholesky", lambda *given: factorised.append(1) or cholesky(*given))
    path = riskbench.solve_path(X, y, np.geomspace(10, 1e-9, 60), problem="least_squares")
    assert path.gaps.max() <= 1e-6 and bool(factorised) == bool(spread)
    for result in path[::10]:
        w = np.linalg.solve(X.T @ X / 300 + result.lam * np.eye(20), X.T @ y / 300)
        assert X @ result.w == pytest.approx(X @ w, abs=1e-2)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "options", [{}, {"regularizer": "elastic_net", "standardize": True}, {"intercept": False}]
)
def test_several_targets_share_one_pass_and_are_each_as_if_alone(form, options, monkeypatch):
    rng, alone = np.random.default_rng(0), []
    rows = rng.normal(size=(300, 6)) * (rng.random((300, 6)) < 0.7) + [0, 0, 0, 0, 0, 500]
    targets = rows[:, :5] @ rng.normal(size=(5, 7)) + rng.normal(size=(300, 7))
    targets = targets * [1, 1, 1e6, 1e-3, 0, 0, 1] + [0, 1e9, 0, 0, 0, 0.1, 0]
    weights, solve = rng.integers(0, 4, 300), fit.Fit.solve
    monkeypatch.setattr(fit, "MOST_TARGETS", 3)
    monkeypatch.setattr(fit.Fit, "solve", lambda *given, **rest: alone.append(1) or solve(*given, **rest))
    together = riskbench.LinearRegressor(**options).fit(form(rows), targets, weights)
    assert together.status_ == "converged" and len(alone) <= 2
    for y, result in zip(targets.T, together.results_, strict=True):
        own = riskbench.LinearRegressor(**options, tol=1e-9).fit(form(rows), y, weights)
        assert result.lower_bound <= own.objective_ * (1 + 1e-12)
        assert result.objective == pytest.approx(own.objective_, rel=1e-6, abs=0)
        np.testing.assert_allclose(result.predict(rows), own.predict(rows), rtol=1e-12, atol=1e-3 * y.std())


def ridge(X, y, weights, lam, intercept):
    """The least objective, by a singular value decomposition."""
    c = weights / weights.sum()
    X, y = (np.sqrt(c)[:, None] * (a - intercept * c @ a) for a in (X, y[:, None]))
    vectors, lengths, _ = np.linalg.svd(X, full_matrices=False)
    return np.sum((y.T @ vectors) ** 2 * lam / (lengths**2 + lam)) / 2


@pytest.mark.parametrize("intercept", [False, True])
def test_the_products_of_few_rows_serve_every_ridge_and_every_target(intercept, monkeypatch):
    rng, made, products = np.random.default_rng(0), [], moment_forms.row_products
    X, targets, weights = rng.normal(2.0, size=(40, 90)), rng.normal(5.0, size=(40, 3)), rng.random(40) + 0.1
    monkeypatch.setattr(moment_forms, "row_products", lambda X: made.append(1) or products(X))
    monkeypatch.setattr(row_space, "RowSpace", None)
    given = {"problem": "least_squares", "intercept": intercept}
    path = riskbench.solve_path(X, targets[:, 0], np.geomspace(100, 1e-6, 50), sample_weight=weights, **given)
    model = riskbench.LinearRegressor(lam=0.1, **given).fit(X, targets, weights)
    assert len(made) == 2
    for result, y in zip([*path, *model.results_], [*[targets[:, 0]] * 50, *targets.T], strict=True):
        best, errors = ridge(X, y, weights, result.lam, intercept), result.predict(X) - y
        assert best * (1 - 1e-6) <= result.lower_bound <= best * (1 + 1e-12)
        objective = (np.average(errors**2, weights=weights) + result.lam * result.w @ result.w) / 2
        assert result.objective == pytest.approx(objective, rel=1e-9) and objective <= best * (1 + 1e-6)


@pytest.mark.parametrize("rows", [8, 80])
def test_several_targets_keep_a_regularizer_that_the_moments_do_not_know(rows):
    rng = np.random.default_rng(0)
    X, targets = rng.normal(size=(rows, 12)), rng.normal(size=(rows, 3))
    given = {"regularizer": "group_l1", "problem_options": {"groups": [0, 1, 2] * 4}, "lam": 0.05}
    together = riskbench.LinearRegressor(**given).fit(X, targets)
    alone = [riskbench.LinearRegressor(**given).fit(X, y).objective_ for y in targets.T]
    assert [result.objective for result in together.results_] == pytest.approx(alone, rel=2e-6)


def test_the_narrow_form_follows_where_the_products_of_the_rows_leave_a_gap(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 200)), rng.normal(size=30)
    monkeypatch.setattr(moments, "NOISE", 0.0)
    result = riskbench.solve(X, y, problem="least_squares", lam=0.1)
    best = ridge(X, y, np.ones(30), 0.1, False)
    assert result.status == "converged" and result.objective == pytest.approx(best, rel=1e-6)
