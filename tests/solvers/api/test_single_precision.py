"""Large float32 rows are read where they lie, and give what their copy in double precision does."""

import tracemalloc

import numpy as np
import pytest

import riskbench
from solvers.api import features

rng = np.random.default_rng(0)
NARROW, BROAD = (rng.standard_normal((600, d), np.float32) for d in (9, 140))
RAW = NARROW * np.geomspace(0.1, 1e4, 9, dtype="f") + np.float32([0] * 8 + [1e7])
SCORES = NARROW[:, :3].sum(axis=1) + rng.standard_normal(600)
TWO, THREE = SCORES > 0, np.digitize(SCORES, [-1, 1])


@pytest.fixture(autouse=True)
def any_size(monkeypatch):
    monkeypatch.setattr(features, "MANY_SINGLES", 0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "lam"), [(NARROW, 0.01), (BROAD, 0.01), (RAW, 0.01), (NARROW * 1e30, 1e58)], ids=range(4)
)
@pytest.mark.parametrize(
    ("y", "options"),
    [
        (SCORES, {"problem": "least_squares", "intercept": True}),
        (SCORES, {"problem": "least_squares", "intercept": True, "standardize": True}),
        (TWO, {"problem": "hinge", "intercept": True}),
        (THREE, {"problem": "multiclass_hinge", "standardize": True}),
    ],
    ids=range(4),
)
def test_no_digit_is_lost(X, lam, y, options):
    single, double = (riskbench.solve(A, y, lam=lam, tol=1e-9, **options) for A in (X, X.astype(float)))
    assert single.status == double.status == "converged"
    assert single.objective == pytest.approx(double.objective, rel=2e-9)
    assert single.lower_bound <= double.objective * (1 + 1e-13)


@pytest.mark.parametrize(("problem", "y"), [("logistic", TWO), ("hinge", TWO), ("multiclass_hinge", THREE)])
def test_the_rows_are_not_copied(problem, y):
    X, y = np.tile(BROAD, (30, 1)), np.tile(y, 30)
    double = riskbench.solve(X.astype(float), y, problem=problem, lam=1.0)
    riskbench.solve(X, y, problem=problem, lam=1.0)  # The compiler takes memory too.
    tracemalloc.start()
    single = riskbench.solve(X, y, problem=problem, lam=1.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes
    assert single.objective == pytest.approx(double.objective, rel=2e-6)


def test_a_users_code_gets_double_precision():
    seen = []

    class Squares(riskbench.Loss):
        task, risk_floor = "regression", 0.0

        def loss(self, scores):
            seen.append(self.data.X.dtype)
            return np.mean((scores - self.y) ** 2), 2 * (scores - self.y) / self.n

    def solver(problem, run):
        seen.append(problem.data.X.dtype)
        yield riskbench.Step(1, run.w0)

    riskbench.solve(NARROW, SCORES, problem=Squares, max_iterations=1)
    riskbench.solve(NARROW, TWO, solver=solver, max_iterations=1)
    assert set(seen) == {np.dtype(float)}


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_bad_value_is_found_under_a_weight_of_zero(value):
    model, bad = riskbench.LinearRegressor(problem="lasso", lam=0.3).fit(NARROW, SCORES), NARROW.copy()
    assert model.coef_[7] == 0
    bad[5, 7] = value
    for call in (model.predict, lambda X: model.fit(X, SCORES)):
        with pytest.raises(riskbench.InputError, match=rf"X\[5, 7\] is {value}"):
            call(bad)
