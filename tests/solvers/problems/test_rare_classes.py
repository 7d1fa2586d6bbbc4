"""Softmax's intercepts where a class has almost no rows or weight, against the closed form at w = 0."""

import numpy as np
import pytest

import riskbench
from solvers.losses.softmax import Softmax
from solvers.problems.linear import intercepts


def test_a_nearly_weightless_class_does_not_lift_the_bound():
    X, y = np.random.default_rng(0).normal(size=(2000, 140)), np.arange(2000) >= 1998
    options = {
        "problem": "softmax",
        "regularizer": "l1",
        "intercept": True,
        "sample_weight": np.where(y, 1e-9, 0.1),
    }
    rare = 2e-9 / (199.8 + 2e-9)
    entropy = -rare * np.log(rare) - (1 - rare) * np.log1p(-rare)
    assert entropy * (1 - 1e-9) < riskbench.solve(X, y, lam=10, tol=1e-12, **options).lower_bound <= entropy


def test_the_search_for_intercepts_ends_where_the_sums_of_many_rows_are_only_noise(monkeypatch):
    y, steps, cholesky = np.sort(np.arange(300_000) % 3), [], intercepts.cholesky
    y[-2:] = 3
    monkeypatch.setattr(intercepts, "cholesky", lambda H: steps.append(1) or cholesky(H))
    fit = intercepts.best_intercepts(Softmax(), np.zeros((len(y), 4)), y, np.full(len(y), 1 / len(y)), 0.0)
    assert fit.b - fit.b[0] == pytest.approx(np.log(np.bincount(y) / 100_000), abs=1e-5) and len(steps) < 30
