"""Data whose numbers are valid but extreme: outliers, huge columns, unused columns, identifiers as labels."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import riskbench
from solvers.linalg.storage import without_empty_columns


def regression(n=90, d=5):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    return X, X[:, :5] @ rng.normal(size=5) + rng.normal(size=n)


def test_least_squares_on_one_huge_column():
    x, y = 1e9 * np.linspace(5, 12, 15), np.linspace(2, 0, 15) + 0.05 * np.cos(np.arange(15))
    result = riskbench.solve(x[:, None], y, problem="least_squares", intercept=True)
    assert result.objective == pytest.approx(0.0006156213, rel=1e-6)


@pytest.mark.parametrize("outlier", [99999999, 1e12, -1e20, 9.97e36])
@pytest.mark.parametrize(
    ("problem", "regularizer", "intercept"),
    [("quantile", "l1", True), ("epsilon_insensitive", "l2", True), ("huber", "l2", False)],
)
def test_the_size_of_an_outlier_does_not_change_a_robust_fit(problem, regularizer, intercept, outlier):
    X, y = regression()
    options = {"problem": problem, "regularizer": regularizer, "intercept": intercept, "lam": 0.01}
    y[3] = np.sign(outlier) * 30
    expected = riskbench.solve(X, y, tol=1e-10, **options)
    y[3] = outlier
    result = riskbench.solve(X, y, **options)
    assert result.status == "converged"
    assert np.append(result.w, result.b) == pytest.approx(np.append(expected.w, expected.b), abs=3e-3)
    slope = 0.5 if problem == "quantile" else 1.0
    optimum = expected.objective + slope * (abs(outlier) - 30) / len(y)
    assert result.lower_bound <= optimum <= result.objective * (1 + 1e-12)


@pytest.mark.parametrize("solver", ["auto", "bmrm"])
@pytest.mark.parametrize("length", [1e3, 3e3, 1e4, 3e4, 1e5])
def test_far_targets_that_the_features_explain_are_fitted(solver, length):
    X, y = regression()
    X[3] *= length
    y[3] = X[3] @ np.linalg.lstsq(X[4:], y[4:])[0]
    y[7] = 1e13
    result = riskbench.solve(X, y, problem="quantile", lam=0.01, solver=solver)
    y[7] = 30
    expected = riskbench.solve(X, y, problem="quantile", lam=0.01)
    assert result.status == "converged" and result.w == pytest.approx(expected.w, abs=1e-2)


def test_an_outlier_that_a_wide_model_can_fit_is_fitted_at_each_lam():
    X, y = regression(20, 30)
    y[3] = 1e8
    options = {"problem": "huber", "regularizer": "l1", "intercept": True}
    for result in riskbench.solve_path(X, y, lams=[1, 0.01, 1e-3], **options):
        residuals = np.abs(X @ result.w + result.b - y)
        risk = np.where(residuals < 1, residuals**2 / 2, residuals - 0.5).mean()
        assert result.status == "converged"
        assert result.objective == pytest.approx(result.lam * np.abs(result.w).sum() + risk, rel=1e-9)


@pytest.mark.parametrize("problem", ["hinge", "l1_logistic", "softmax", "multiclass_hinge"])
def test_unused_columns_change_nothing_and_cost_only_the_returned_weights(problem):
    X, y = regression(40)
    y, columns = np.digitize(y, [0, 1][: 1 + ("hinge" != problem != "l1_logistic")]), [0, 7, 99, 10**5, 10**6]
    wide = sparse.csr_array((X.ravel(), np.tile(columns, 40), 5 * np.arange(41)))
    expected = riskbench.solve(X, y, problem=problem, lam=0.01, tol=1e-9)
    riskbench.solve(wide, y, problem=problem, lam=0.01)
    tracemalloc.start()
    result = riskbench.solve(wide, y, problem=problem, lam=0.01, tol=1e-9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.w[..., columns] == pytest.approx(expected.w, abs=1e-3)
    assert (result.predict(wide) == expected.predict(X)).all() and peak < 1.5 * result.w.nbytes
    again = riskbench.solve(wide, y, problem=problem, lam=0.01, w0=result.w, solver="auto")
    assert again.objective == pytest.approx(result.objective, rel=1e-5)


@pytest.mark.parametrize(("used", "kept"), [(3_000, 3_000), (60_000, 100_000)])
def test_hashed_columns_are_narrowed_if_most_are_empty_however_many_entries_there_are(used, kept):
    columns = np.random.default_rng(0).permutation(100_000)[:used].astype(np.int32)
    X = sparse.csr_array(
        (np.arange(1.0, 120_001), np.resize(columns, 120_000), np.arange(120_001)), (120_000, 10**5)
    )
    found, (narrow,) = without_empty_columns(X)
    assert narrow.shape[1] == kept and (narrow != (X if found is None else X[:, found])).nnz == 0


@pytest.mark.parametrize("problem", ["kernel_hinge", "lpboost", "f1", "roc_area", "precision_at_k"])
def test_unused_columns_change_no_prediction_of_the_other_models(problem):
    X, y = regression(40)
    wide = sparse.csr_array((X.flatten(), np.tile([0, 7, 99, 10**5, 10**7], 40), 5 * np.arange(41)))
    expected, result = (riskbench.solve(A, y > 0, problem=problem, lam=0.01, tol=1e-9) for A in (X, wide))
    X[:, 2], wide.data[2::5] = 0.0, 0.0
    wide.eliminate_zeros()
    assert result.decision_function(wide) == pytest.approx(expected.decision_function(X), abs=1e-3)


@pytest.mark.parametrize(("x", "target"), [(1.0, 1e20), (1e140, 0.0), (np.nan, np.nan)])
def test_a_row_of_weight_0_has_no_effect(x, target):
    X, y = regression()
    weights, options = np.arange(90.0), {"problem": "quantile", "regularizer": "l1", "intercept": True}
    expected = riskbench.solve(X[1:], y[1:], sample_weight=weights[1:], **options)
    X[0], y[0] = x, target
    result = riskbench.solve(X, y, sample_weight=weights, **options)
    assert result.status == "converged" and (result.w == expected.w).all()
    X[7, 2] = np.inf
    with pytest.raises(riskbench.InputError, match=r"X\[7, 2\] is inf"):
        riskbench.solve(X, y, sample_weight=weights, **options)


@pytest.mark.parametrize("by", ["sample_weight", "class_weight"])
def test_weights_that_leave_one_class_are_refused(by):
    X, y = regression()
    weights = {by: 1.0 * (y > 0) if by == "sample_weight" else {False: 0.0}}
    with pytest.raises(riskbench.InputError, match=r"only one class \(True\) has any weight"):
        riskbench.solve(X, y > 0, problem="logistic", intercept=True, **weights)


def test_an_identifier_as_the_label_is_refused_before_it_fills_the_memory():
    with pytest.raises(riskbench.InputError, match=r"99,000 rows in 99,000 classes.*identifier"):
        riskbench.solve(np.ones((99_000, 1)), np.arange(99_000), problem="softmax")


@pytest.mark.parametrize("regularizer", ["l2", "l1"])
def test_a_column_and_its_huge_square_are_certified(regularizer):
    x = np.linspace(1.5e5, 3e6, 20)
    y = 2 * x / 3e6 + 2e-4 * np.cos(np.arange(20))
    result = riskbench.solve(
        np.c_[x, x * x], y, problem="least_squares", intercept=True, regularizer=regularizer
    )
    assert result.status == "converged"
    assert result.objective == pytest.approx(9.8384786e-9 + (regularizer == "l1") * 1e-4 * 2 / 3e6, rel=1e-5)
