"""Unpenalised features that separate classes, so that no optimum is attained."""

import numpy as np
import pytest

import riskbench

X = np.random.default_rng(0).normal(size=(90, 5))
GIVEN = {"lam": 1e-2, "intercept": True, "penalty_factor": np.arange(5) > 0, "max_iterations": 500}


@pytest.mark.parametrize("regularizer", ["l2", "l1"])
@pytest.mark.parametrize(("problem", "cuts"), [("logistic", [0]), ("softmax", [-0.5, 0.5])])
def test_an_infimum_of_zero_is_certified_by_an_absolute_gap(problem, cuts, regularizer):
    y = np.digitize(X[:, 0], cuts)
    result = riskbench.solve(X, y, problem=problem, regularizer=regularizer, **GIVEN)
    assert result.status == "converged" and result.lower_bound == 0 and result.gap == result.objective < 1e-12
    assert np.array_equal(result.predict(X), y)


def test_a_separated_class_leaves_the_optimum_of_the_other_rows():
    y = np.where(X[:, 0] > 0.5, 2, X[:, 1] + X[:, 2] ** 2 > 1)
    result, rest = riskbench.solve(X, y, problem="softmax", **GIVEN), y < 2
    others = riskbench.solve(X[rest], y[rest], problem="softmax", **GIVEN | {"lam": 1e-2 / rest.mean()})
    assert result.status == "converged" and result.lower_bound <= rest.mean() * others.objective
    assert result.objective == pytest.approx(rest.mean() * others.objective, rel=2e-6)
