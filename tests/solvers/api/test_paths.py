"""A path's own values of λ, what it returns, and standardized columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.preprocessing import StandardScaler

from riskbench import InputError, LinearClassifier, Path, solve, solve_path

RNG = np.random.default_rng(0)
Z = RNG.normal(size=(120, 6)) * (RNG.random((120, 6)) < [1, 1, 1, 0.3, 0.3, 1])
X = Z * [1, 1e3, 1e-3, 5, 1, 1] + [0, 0, 0, 0, 0, 2000]
Y = Z @ [2, -1, 0.5, 1, 0, 1] + RNG.normal(size=120)
CLASSES, WEIGHTS = np.digitize(Y, [-1, 1]), RNG.integers(0, 4, 120)


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (Y, {"problem": "lasso"}),
        (Y, {"problem": "quantile", "regularizer": "l1"}),
        (Y > 0, {"problem": "logistic", "regularizer": "elastic_net", "sample_weight": WEIGHTS}),
        (CLASSES, {"problem": "softmax", "regularizer": "group_l1"}),
    ],
)
def test_a_path_begins_at_the_least_lam_with_no_weights(y, options):
    options |= {"intercept": True, "standardize": True}
    path = solve_path(X, y, 5, **options)
    np.testing.assert_allclose(path.lams / path.lams[0], [1, 0.1, 0.01, 1e-3, 1e-4])
    assert path.nonzeros[0] == 0 < path.nonzeros[1] and path.gaps.max() <= 1e-6
    assert solve(X, y, lam=0.99 * path.lams[0], tol=1e-9, **options).w.any()


@pytest.mark.parametrize("unit", [1e-4, 1e5])
def test_a_ridge_path_runs_from_almost_no_fit_to_almost_no_penalty_in_any_units(unit):
    path = solve_path(Z * unit, Y / unit, 3, problem="least_squares")
    exact = np.linalg.lstsq(Z * unit, Y / unit)[0]
    assert np.linalg.norm(path.coefs[0]) < 0.05 * np.linalg.norm(exact)
    assert np.linalg.norm(path.coefs[-1] - exact) < 0.002 * np.linalg.norm(exact)


def test_one_huge_column_does_not_keep_a_ridge_path_from_the_others():
    lopsided = Z * [1e5, 1, 1, 1, 1, 1]
    last = solve_path(lopsided, Y, 3, problem="least_squares")[-1]
    np.testing.assert_allclose(last.w, np.linalg.lstsq(lopsided, Y)[0], atol=0.01)


def test_a_path_has_its_weights_by_name_and_draws_them():
    frame = pd.DataFrame(Z, columns=["$a_^$", "_b", "c", "d", "e", "f"])
    path = pickle.loads(pickle.dumps(solve_path(frame, Y, [0.1, 10, 1], problem="lasso", intercept=True)))
    assert isinstance(path, Path) and path.lams.tolist() == [0.1, 10, 1]
    assert path.to_frame().loc[1, "_b"] == path[2].w[1] and path.intercepts[1] == pytest.approx(Y.mean())
    ax = path.plot((figure := Figure()).subplots())
    figure.draw_without_rendering()
    assert ax.get_legend().get_texts()[0].get_text() == "$a_^$"
    several = solve_path(frame, CLASSES, 2, problem="softmax")
    assert several.to_frame()[2, "c"].tolist() == several.coefs[:, 2, 2].tolist()
    assert several.intercepts.shape == (2, 3)


@pytest.mark.parametrize("lams", [0, [], [1, -1], "many", True, None])
def test_bad_lams_are_refused(lams):
    with pytest.raises(InputError, match="lams"):
        solve_path(X, Y, lams, problem="lasso")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("intercept", [True, False])
def test_standardize_is_a_scaler_with_weights_in_the_users_units(form, intercept):
    data = np.column_stack([X[:, : 5 + intercept], np.full(120, 0.1), np.zeros(120)])
    options = {"problem": "lasso", "lam": 0.1, "intercept": intercept, "sample_weight": WEIGHTS, "tol": 1e-11}
    ours = solve(form(data), Y, standardize=True, **options)
    scaler = StandardScaler(with_mean=intercept).fit(data, sample_weight=WEIGHTS)
    theirs = Lasso(0.1, fit_intercept=intercept, tol=1e-12).fit(scaler.transform(data), Y, WEIGHTS)
    np.testing.assert_allclose(ours.w * scaler.scale_, theirs.coef_, atol=1e-5)
    np.testing.assert_allclose(ours.predict(data), theirs.predict(scaler.transform(data)), atol=1e-5)
    again = solve(form(data), Y, standardize=True, w0=ours.w, max_iterations=0, **options)
    assert again.objective == pytest.approx(ours.objective)


def test_a_standardized_classifier_is_scikit_learns_pipeline():
    ours = LinearClassifier(problem="logistic", standardize=True, tol=1e-10).fit(X, CLASSES)
    theirs = LogisticRegression(tol=1e-10).fit(scaled := StandardScaler().fit_transform(X), CLASSES)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(scaled), atol=1e-4)


def test_a_regularized_intercept_does_not_spoil_a_far_column():
    dense, thin = (
        LinearClassifier(standardize=True).fit(f(X), CLASSES) for f in (np.array, sparse.csr_array)
    )
    np.testing.assert_allclose(dense.decision_function(X), thin.decision_function(X), atol=0.02)
    assert dense.coef_[2, 5] - dense.coef_[0, 5] > 0.5


def test_only_a_linear_model_is_standardized():
    with pytest.raises(InputError, match="needs a linear model"):
        solve(X, Y > 0, problem="kernel_hinge", standardize=True)


def test_a_ridge_path_on_wide_data_has_a_weight_for_each_feature():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 3000)), np.arange(60) % 2
    path = solve_path(X, y, problem="logistic", intercept=True, lams=[10, 3, 1, 0.3, 0.1])
    theirs = LogisticRegression(C=1 / (60 * 0.1), tol=1e-10).fit(X, y)
    assert path.coefs.shape == (5, 3000)
    np.testing.assert_allclose(path.coefs[-1], theirs.coef_[0], atol=1e-4)


def test_a_column_that_varies_only_by_rounding_is_not_scaled_up():
    total = np.random.default_rng(0).dirichlet(np.ones(5), 120).sum(axis=1)
    assert np.ptp(total) > 0
    options = {"problem": "least_squares", "intercept": True, "standardize": True}
    without, found = (solve(rows, Y, **options) for rows in (Z, np.column_stack([Z, total])))
    np.testing.assert_allclose([*found.w, found.b], [*without.w, 0, without.b], atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "y", "options"),
    [
        (Z, np.arange(120) % 10 == 0, {"regularizer": "l1"}),
        (np.full((120, 2), 0.3), Y, {"problem": "lasso"}),
        (np.full((120, 2), 0.3), Y, {"problem": "least_squares"}),
        (Z[:, [0, 0]], Y, {"problem": "lasso", "penalty_factor": [0, 1]}),
    ],
)
def test_where_no_lam_lets_a_weight_in_the_path_does_not_begin_at_rounding_noise(rows, y, options):
    path = solve_path(rows, y, lams=3, intercept=True, **options)
    assert path.lams[0] == 1 and path.gaps.max() <= 1e-6 and np.abs(path.coefs[:, 1:]).max() < 1e-4
