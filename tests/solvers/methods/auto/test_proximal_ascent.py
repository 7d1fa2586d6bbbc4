import numpy as np
import pytest
from scipy.sparse import csr_array

import riskbench
from solvers.methods.auto import linear, proximal_ascent
from tests.solvers.pairs import assert_certified


@pytest.fixture
def alone(monkeypatch):
    monkeypatch.setattr(linear, "methods", lambda _: [proximal_ascent.proximal_ascent])


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("regularizer", ["l1", "elastic_net"])
@pytest.mark.parametrize("loss", ["hinge", "quantile", "epsilon_insensitive"])
def test_it_certifies_clarabels_optimum_without_help(alone, loss, regularizer, full):
    assert_certified(loss, regularizer, full)


def wide():
    rng = np.random.default_rng(0)
    X = csr_array(rng.random((200, 300)) * (rng.random((200, 300)) < 0.05))
    return X, X @ rng.normal(size=300) > 0.3


def test_a_working_set_that_must_grow_reaches_newtons_optimum(monkeypatch):
    given = {"problem": "hinge", "regularizer": "l1", "lam": 2e-3, "tol": 1e-5}
    monkeypatch.setattr(linear, "methods", lambda _: [linear.multiplier_newton])
    expected = riskbench.solve(*wide(), **given)
    monkeypatch.setattr(linear, "methods", lambda _: [proximal_ascent.proximal_ascent])
    monkeypatch.setattr(proximal_ascent, "FIRST_FEATURES", 5)
    result = riskbench.solve(*wide(), **given)
    assert result.status == expected.status == "converged" and np.count_nonzero(result.w) > 20
    assert result.lower_bound <= expected.objective and expected.lower_bound <= result.objective


@pytest.mark.parametrize("intercept", [False, True])
def test_a_penalty_that_leaves_no_feature(intercept):
    result = riskbench.solve(*wide(), problem="hinge", regularizer="l1", lam=10.0, intercept=intercept)
    assert result.status == "converged" and not result.w.any()
