"""Paths under `auto` that go far down, or whose data is awkward."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import riskbench
from solvers.methods.auto import linear
from solvers.methods.auto.working_set.newton import Newton


@pytest.fixture
def steps(monkeypatch):
    """For each Newton step, the number of λ that it was for. There is no fallback."""
    taken, advance = [], Newton.advance
    monkeypatch.setattr(linear, "lagrangian", None)
    monkeypatch.setattr(
        Newton, "advance", lambda self, own: taken.append(len(self.lams)) or advance(self, own)
    )
    return taken


def labelled(X, classes, rng):
    scores = (X - X.mean(axis=0)) / X.std(axis=0) @ rng.normal(size=(X.shape[1], classes))
    return np.argmax(3 * scores / scores.std() + rng.gumbel(size=scores.shape), axis=1)


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_softmax_on_categories_keeps_the_median_of_its_classes_at_0(steps, classes, form):
    rng = np.random.default_rng(0)
    X = np.hstack([np.eye(8)[rng.integers(8, size=500)] for _ in range(10)])
    path = riskbench.solve_path(
        form(X), labelled(X, classes, rng), problem="softmax", regularizer="l1", intercept=True
    )
    assert path.gaps.max() <= 1e-6 and len(steps) < 700
    W = path[-1].w
    assert np.median(W[:, W.all(axis=0)], axis=0) == pytest.approx(0, abs=1e-12) and W.any(axis=0).sum() > 60


@pytest.mark.parametrize(("problem", "rows"), [("softmax", 1000), ("poisson", 30_000)])
def test_rounding_leaves_room_for_raw_columns_and_rare_classes(steps, problem, rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 35))
    y = labelled(X, 4, rng) if problem == "softmax" else rng.poisson(np.exp(X[:, :9].sum(axis=1) / 3))
    y[0] = 4
    X = (X + rng.uniform(0, 5, 35)) * 10 ** rng.uniform(-1.5, 2.5, 35)
    assert riskbench.solve_path(X, y, problem=problem, regularizer="l1", intercept=True).gaps.max() <= 1e-6


def test_neighbours_stop_sharing_a_hessian_where_rows_cross_a_kink(steps):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 300)) + rng.normal(size=(200, 1))
    y = 5 * X[:, :60] @ rng.normal(size=60) + rng.normal(size=200)
    path = riskbench.solve_path(X, y, problem="huber", regularizer="l1", intercept=True)
    assert path.gaps.max() <= 1e-6 and steps[0] == 8 and steps[-1] == 1


def test_each_lam_of_a_path_has_its_own_accurate_objective():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(32, 60)) + np.r_[3e7, 1e6, np.zeros(58)], rng.normal(size=32)
    path = riskbench.solve_path(X, y, [0.1, 0.03, 0.01], problem="least_squares", max_iterations=300)
    for result in path:
        residuals = X.astype(np.longdouble) @ result.w - y
        objective = float(np.mean(residuals**2) + result.lam * result.w @ result.w) / 2
        assert result.status == "converged" and result.objective == pytest.approx(objective, rel=1e-12)


def test_values_beyond_single_precision_leave_no_nan_in_a_path():
    rng = np.random.default_rng(0)
    X, y = csr_array(rng.normal(size=(100, 200)) * (rng.random((100, 200)) < 0.05)), rng.normal(size=100)
    plain, huge = (riskbench.solve_path(X * s, y, 4, problem="lasso", intercept=True) for s in (1.0, 1e40))
    assert [r.objective for r in huge] == pytest.approx([r.objective for r in plain], rel=2e-6)
    assert np.isfinite(huge.intercepts).all() and huge.gaps.max() <= 1e-6


def test_an_engine_that_keeps_stalling_rests_for_ever_longer_and_is_forgiven_once_it_succeeds(monkeypatch):
    rng, tried, ascent = np.random.default_rng(0), [], linear.ascent
    X, lams = rng.normal(size=(60, 5)), np.geomspace(0.1, 0.01, 30).tolist()

    def fickle(problem, run):
        tried.append(lams.index(problem.lam))
        yield from ascent(problem, run) if tried[-1] in (21, 22) else ()

    monkeypatch.setattr(linear, "ascent", fickle)
    assert riskbench.solve_path(X, X[:, 0] + rng.normal(size=60) > 0, lams).gaps.max() <= 1e-6
    assert tried == [0, 1, 5, 21, 22, 23, 24, 28]


@pytest.mark.parametrize("problem", ["logistic", "softmax"])
def test_sparse_rows_with_columns_far_from_0_get_a_hessian_with_enough_digits(steps, problem):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 150)) * (rng.random((1500, 150)) < 0.02)
    y, X[:, :10] = labelled(X, 2 + (problem == "softmax"), rng), X[:, :10] + 100
    options = {"problem": problem, "regularizer": "l1", "intercept": True}
    assert riskbench.solve_path(csr_array(X), y, np.geomspace(1e-2, 3e-4, 14), **options).gaps.max() <= 1e-6
    assert len(steps) < 100
