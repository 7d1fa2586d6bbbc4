"""Probabilities from a result, and errors that name the right thing."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from riskbench import InputError, LinearClassifier, LinearRegressor, LinearRegressorCV, solve

X = np.random.default_rng(0).normal(size=(60, 3))
CLASSES = np.digitize(X[:, 0] + X[:, 1] ** 2, [0, 1])
FRAME = pd.DataFrame(X, columns=["age", "income", "debt"])


@pytest.mark.parametrize(("problem", "y"), [("logistic", CLASSES > 0), ("softmax", CLASSES)])
def test_a_result_has_scikit_learns_probabilities(problem, y):
    ours = solve(X, y, problem=problem, lam=1 / 60, intercept=True, tol=1e-11)
    theirs = LogisticRegression(tol=1e-10).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


def test_the_hinge_has_no_probabilities():
    result = solve(X, CLASSES > 0)
    assert not hasattr(result, "predict_proba")
    with pytest.raises(InputError, match="logistic or softmax"):
        result.predict_proba(X)


def test_the_logistic_loss_on_three_classes_points_to_softmax():
    with pytest.raises(InputError, match="softmax"):
        solve(X, CLASSES, problem="logistic")


@pytest.mark.parametrize(
    "call",
    [
        lambda bad: solve(bad, CLASSES, problem="softmax"),
        lambda bad: solve(FRAME, CLASSES, problem="softmax").predict(bad.iloc[:, ::-1]),
        lambda bad: LinearRegressorCV().fit(bad, CLASSES),
        lambda bad: LinearRegressor().fit(FRAME, CLASSES).predict(bad),
        lambda bad: LinearClassifier(problem="logistic").fit(FRAME, CLASSES).predict_proba(bad),
    ],
)
def test_a_bad_value_is_reported_with_its_columns_name(call):
    bad = FRAME.copy()
    bad.loc[7, "debt"] = np.nan
    with pytest.raises(InputError, match=r"X\[7, 'debt'\] is nan"):
        call(bad)


@pytest.mark.parametrize("fit", [LinearRegressor().fit, partial(solve, problem="softmax")])
def test_a_bad_value_among_reordered_numbers_for_names_is_reported_with_its_name(fit):
    years = pd.DataFrame(X, columns=[2020, 2021, 2022])
    with pytest.raises(InputError, match=r"X\[0, 2022\] is inf"):
        fit(years, CLASSES).predict(pd.DataFrame({2022: [np.inf], 2020: [0.0], 2021: [0.0]}))
