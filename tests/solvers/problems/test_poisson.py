"""Poisson regression. Its pairs with regularizers and solvers are held to Clarabel with the other losses'."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import get_scorer

from riskbench import InputError, LinearRegressor, LinearRegressorCV, solve, solve_path
from solvers.losses.poisson import Poisson

RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 5))
SCORES = X @ [0.5, -0.5, 0.2, 0, 0]
COUNTS, WEIGHTS = RNG.poisson(np.exp(SCORES)), RNG.random(150)


def test_it_predicts_the_mean_as_scikit_learn_does():
    expected = PoissonRegressor(alpha=0.1, tol=1e-10).fit(X, COUNTS, WEIGHTS).predict(X)
    options = {"problem": "poisson", "lam": 0.1, "tol": 1e-11, "intercept": True}
    np.testing.assert_allclose(LinearRegressor(**options).fit(X, COUNTS, WEIGHTS).predict(X), expected, 1e-4)
    np.testing.assert_allclose(solve(X, COUNTS, sample_weight=WEIGHTS, **options).predict(X), expected, 1e-4)


@pytest.mark.parametrize("name", ["neg_mean_poisson_deviance", "r2"])
def test_cross_validation_scores_the_mean(name):
    ours, theirs = (
        LinearRegressorCV(problem="poisson", lams=3, cv=2, scoring=scoring).fit(X, COUNTS, WEIGHTS).cv_scores_
        for scoring in (name if name == "r2" else None, get_scorer(name))
    )
    np.testing.assert_allclose(ours, theirs)


@pytest.mark.parametrize("regularizer", ["l1", "l2"])
@pytest.mark.parametrize("level", [-3, 20])
def test_rare_and_huge_counts_are_certified(level, regularizer):
    y = np.random.default_rng(1).poisson(np.exp(SCORES + level))
    path = solve_path(X, y, 10, problem="poisson", regularizer=regularizer, intercept=True)
    assert path.gaps.max() <= 1e-6
    assert path[-1].predict(X).sum() == pytest.approx(y.sum(), rel=1e-2)


@pytest.mark.slow
def test_wide_sparse_data_is_certified():
    wide = sparse.random_array((1500, 5000), density=0.004, format="csr", random_state=0)
    y = np.random.default_rng(0).poisson(np.exp(1 + wide @ np.sin(np.arange(5000)) / 2))
    assert solve(wide, y, problem="poisson", lam=1e-2, intercept=True).status == "converged"


@pytest.mark.parametrize("y", [0.0, 1e-5, 1.0, 3.0, 1e12])
def test_the_conjugate_is_rounded_up_and_keeps_its_digits(y):
    slopes = np.array([-y, -0.999 * y, -1e-9 * y, 0.0, 1e-7, 0.5, 7 * y, 1e9])
    with localcontext(prec=60):
        entropy = lambda x: x * x.ln() if x else x  # noqa: E731
        exact = [entropy(Decimal(y) + a) - a - entropy(Decimal(y)) for a in map(Decimal, slopes)]
    for a, value, true in zip(slopes, Poisson().conjugate(slopes, np.full(8, y)), exact, strict=True):
        assert true - Decimal("1e-40") <= Decimal(value) <= true + Decimal(1e-13 * abs(a))


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (COUNTS - 1, {}, "a target is -1"),
        (0 * COUNTS, {"intercept": True}, "every target is 0"),
        *(
            (COUNTS, {"solver": name}, "bound on the loss's curvature")
            for name in ("saga", "cd", "pegasos_n")
        ),
    ],
)
def test_what_cannot_be_solved_is_refused(y, options, message):
    with pytest.raises(InputError, match=message):
        solve(X, y, problem="poisson", **options)


def test_an_objective_from_the_tangent_is_not_certified():
    """On the simplex every score is at least 1,000, so the true objective overflows."""
    with pytest.warns(UserWarning, match="Scale the features"):
        result = solve([[1e3, 2e3], [1.5e3, 3e3]], [1, 2], problem="poisson", regularizer="entropy")
    assert result.status == "stalled" and result.gap == np.inf
