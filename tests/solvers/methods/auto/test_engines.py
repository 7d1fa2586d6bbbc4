"""Dual ascent and the augmented Lagrangian method, each alone, against Clarabel."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from scipy.sparse import csr_array

import riskbench
from solvers.driver.method import Run
from solvers.driver.trial import Trial
from solvers.linalg.matrix import Matrix
from solvers.losses.logistic import Logistic
from solvers.methods.auto import row_rounds, whitening
from solvers.methods.auto.ascent import ascent
from solvers.methods.auto.lagrangian import method, row_terms, systems
from solvers.methods.auto.lagrangian.method import lagrangian
from solvers.methods.coordinate import rounds
from solvers.problems.linear.hinge import Hinge
from solvers.problems.multiclass.labels import WeightedDual
from tests.solvers.methods.quasi_newton.cases import label_optimum, label_problem
from tests.solvers.pairs import LOSSES, assert_certified, optimum, options
from tests.support import binary_data, drive, hinge_optimum

WAYS = ["features", "rows", "qr", "gradients"]
LABEL_CASES = [
    {"multilabel": False},
    {"multilabel": False, "matrix": True},
    {"multilabel": True, "classes": 6},
]


@pytest.fixture(params=WAYS)
def way(request, monkeypatch):
    """Force one way of solving the Newton systems, which small problems would not all take."""
    cost = {"rows": (1.0, np.inf, 1.0), "gradients": (1.0, np.inf, np.inf)}.get(
        request.param, (1.0, 1.0, np.inf)
    )
    monkeypatch.setattr(systems, "costs", lambda *_: systems.Costs(*cost))
    if request.param == "qr":
        monkeypatch.setattr(systems, "CANCELLED", np.inf)


def assert_brackets(trial, best):
    assert trial.status == "converged"
    assert trial.lower_bound - 1e-9 <= best <= trial.objective + 1e-9


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("gain", [0, np.inf], ids=["whitened", "as given"])
@pytest.mark.parametrize("loss", LOSSES)
def test_ascent_takes_every_loss_under_a_ridge(monkeypatch, loss, gain, full):
    monkeypatch.setattr(whitening, "GAIN", gain)
    assert_certified(loss, "l2", full, ascent, max_iterations=10**6)


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("regularizer", ["l1", "elastic_net"])
@pytest.mark.parametrize("loss", ["hinge", "quantile", "epsilon_insensitive", "squared_hinge", "huber"])
def test_ascent_takes_piecewise_losses_under_the_l1_norm(loss, regularizer, full):
    assert_certified(loss, regularizer, full, ascent, max_iterations=10**6)


@pytest.mark.parametrize("regularizer", ["l2", "l1", "group_l1"])
@pytest.mark.parametrize("loss", ["hinge", "epsilon_insensitive", "huber", "softmax", "crammer_singer"])
def test_the_lagrangian_takes_every_pair_in_every_way(way, loss, regularizer):
    assert_certified(loss, regularizer, True, lagrangian)


@pytest.mark.parametrize("seed", range(3))
def test_the_lagrangian_leaves_zero_where_equal_classes_give_the_intercepts_no_gradient(way, seed):
    X, y = np.random.default_rng(seed).integers(-2, 3, (8, 9)), np.arange(8) % 4
    given = {"problem": "softmax", "intercept": True, "regularizer": "group_l1", "groups": 3, "lam": 0.5}
    result, other = (riskbench.solve(X, y, solver=solver, **given) for solver in (lagrangian, "fista"))
    assert result.status == "converged" and result.lower_bound <= other.objective < np.log(4)
    assert result.objective == pytest.approx(other.objective, rel=2e-6)


@pytest.mark.parametrize("case", LABEL_CASES)
def test_the_lagrangian_takes_the_label_hinges(way, case):
    assert_brackets(
        drive(lambda: label_problem(1, **case), lagrangian), label_optimum(label_problem(1, **case))
    )


@pytest.mark.parametrize("K", [1, 3])
def test_each_way_solves_the_system_that_is_written_out(way, monkeypatch, K):
    monkeypatch.setattr(systems, "ACCURACY", 1e-12)
    rng = np.random.default_rng(0)
    X, rows, p = rng.normal(size=(9, 4)), np.array([0, 2, 3, 7]), rng.dirichlet(np.ones(K), 4)
    curvature = systems.Curvature(rows, 2.0, *((p[:, 0],) if K == 1 else (p, p)))
    diagonal, solution = rng.random(5 * K) + 0.1, rng.normal(size=5 * K)
    matrix = np.diag(diagonal)
    for x, q in zip(np.column_stack([X, np.ones(9)])[rows], p, strict=True):
        matrix += 2.0 * np.kron(np.outer(x, x), np.diag(q) - (K > 1) * np.outer(q, q))
    solution[-K:] -= (K > 1) * solution[-K:].mean()  # Several intercepts share nothing.
    right = matrix @ solution
    found = systems.NewtonSystem(Matrix(X), K, True, False).solve(curvature, diagonal, None, right)
    np.testing.assert_allclose(matrix @ found, right, atol=1e-5)


@pytest.mark.parametrize("engine", [ascent, lagrangian])
@pytest.mark.parametrize("carried", [False, True])
@pytest.mark.parametrize("labels", [False, True])
def test_a_warm_start_reaches_the_same_optimum(engine, labels, carried):
    def make(lam):
        return label_problem(4, True, lam=lam) if labels else Hinge(binary_data(), lam, intercept=True)

    w0, carry = make(1.0).start(), {}
    for lam in (0.1, 0.03):
        trial = Trial(make(lam), Run(w0, carry=carry if carried else {}, max_iterations=10**6))
        trial.complete(make(lam), engine)
        w0 = trial.best.w
    assert_brackets(trial, label_optimum(make(lam)) if labels else hinge_optimum(binary_data(), lam, True))


def test_the_lagrangian_goes_on_from_the_points_that_it_is_handed():
    problem = partial(Hinge, binary_data(400, 10), 1e-3)
    rough = Trial(problem(), Run(problem().start(), tol=1e-3))
    rough.complete(problem(), ascent)
    warm = Trial(problem(), Run(rough.best.w, carry=rough.run.carry))
    warm.complete(problem(), lagrangian)
    assert warm.status == "converged" and warm.points[1]["lower_bound"] > 0.99 * warm.objective
    assert warm.points[-1]["iteration"] < drive(problem, lagrangian).points[-1]["iteration"]


def test_the_lagrangian_reads_only_the_rows_near_a_kink(monkeypatch):
    problem = partial(Hinge, binary_data(6000, 10), 1e-4, intercept=True)
    few = drive(problem, lagrangian, tol=1e-8)
    monkeypatch.setattr(row_terms, "LEAST_ROWS", 10**6)
    every = drive(problem, lagrangian, tol=1e-8)
    assert few.status == every.status == "converged" and few.lower_bound <= every.objective
    assert few.points[-1]["passes"] < 0.8 * every.points[-1]["passes"]


@pytest.mark.parametrize("engine", [ascent, lagrangian])
def test_the_label_methods_take_weighted_rows(engine):
    def restated(problem, run):
        return engine(WeightedDual(problem), run)

    assert_certified("crammer_singer", "l2", True, restated, max_iterations=10**6)


def test_the_proximal_term_spares_ascent_a_third_of_its_passes_on_nearly_square_data(monkeypatch):
    solve = partial(drive, partial(Hinge, binary_data(300, 160), 1e-4), ascent, max_iterations=10**6)
    damped = solve()
    monkeypatch.setattr(rounds.Planner, "damping", 1.0)
    assert damped.status == "converged" and damped.points[-1]["passes"] < solve().points[-1]["passes"] / 1.5


def test_the_proximal_term_spares_ascent_most_passes_on_tall_data(monkeypatch):
    solve = partial(
        drive, partial(Hinge, binary_data(2000, 10), 1e-5), ascent, tol=1e-4, max_iterations=10**6
    )
    damped = solve()
    monkeypatch.setattr(rounds.Planner, "damping", 1.0)
    plain = solve()
    assert damped.status == plain.status == "converged" and damped.lower_bound <= plain.objective
    assert damped.points[-1]["passes"] < plain.points[-1]["passes"] / 3


@pytest.mark.parametrize("problem", ["hinge", "logistic"])
def test_repeated_visits_spare_ascent_most_passes_where_a_few_rows_almost_coincide(problem):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 600)) * (rng.random((300, 600)) < 0.05)
    X[:5] = X[5:10] + 0.05 * X[10:15]
    given = {"problem": problem, "lam": 1e-5, "tol": 1e-4, "max_iterations": 10**5}
    ours, plain = (riskbench.solve(X, np.arange(300) % 2, solver=s, **given) for s in (ascent, "sdca"))
    assert ours.status == plain.status == "converged" and ours.iterations < plain.iterations / 5


@pytest.mark.parametrize("problem", ["logistic", "squared_hinge", "softmax"])
def test_the_proximal_term_spares_a_smooth_loss_most_sweeps_on_long_repeated_rows(monkeypatch, problem):
    rng = np.random.default_rng(0)
    X = csr_array(np.tile(rng.poisson(0.3, (60, 200)) * 3.0, (2, 1)))
    given = {"problem": problem, "lam": 1e-3, "intercept": True, "solver": ascent, "tol": 1e-4}
    y = rng.integers(3 if problem == "softmax" else 2, size=120)
    damped, exact = riskbench.solve(X, y, **given), riskbench.solve(X, y, **given | {"solver": lagrangian})
    assert damped.status == "converged" and damped.lower_bound <= exact.objective
    monkeypatch.setattr(rounds.Planner, "damping", 1.0)
    assert riskbench.solve(X, y, max_iterations=3 * damped.iterations, **given).status == "budget"


def wide():
    rng = np.random.default_rng(0)
    X = csr_array(rng.random((200, 300)) * (rng.random((200, 300)) < 0.05))
    return X, X @ rng.normal(size=300) > 0.3


@pytest.mark.parametrize("problem", ["hinge", "logistic", "softmax", "multiclass_hinge"])
def test_extrapolation_spares_ascent_a_third_of_its_sweeps_along_a_path(monkeypatch, problem):
    X, y = wide()
    labels = y + (np.arange(200) % 3 == 0) * 1 if problem in ("softmax", "multiclass_hinge") else y
    follow = partial(
        riskbench.solve_path, X, labels, np.geomspace(1e-3, 1e-5, 40), problem=problem, solver=ascent
    )
    predicted = follow()
    monkeypatch.setattr("solvers.methods.auto.ascent.FARTHEST", 0.0)
    plain = follow()
    assert predicted.gaps.max() <= 1e-6
    assert all(one.lower_bound <= other.objective for one, other in zip(predicted, plain, strict=True))
    assert sum(one.iterations for one in predicted) < sum(other.iterations for other in plain) / 1.5


def test_working_sets_that_must_grow_reach_one_optimum(monkeypatch):
    monkeypatch.setattr(row_rounds, "FIRST_FEATURES", 5)
    monkeypatch.setattr(method, "FIRST_FEATURES", 5)
    one, other = (
        riskbench.solve(*wide(), problem="l1_hinge", lam=2e-3, tol=1e-5, solver=s)
        for s in (ascent, lagrangian)
    )
    assert one.status == other.status == "converged" and np.count_nonzero(one.w) > 20
    assert one.lower_bound <= other.objective and other.lower_bound <= one.objective


@pytest.mark.parametrize("engine", [ascent, lagrangian])
@pytest.mark.parametrize("intercept", [False, True])
def test_a_penalty_that_leaves_no_feature(engine, intercept):
    result = riskbench.solve(*wide(), problem="l1_hinge", lam=10.0, intercept=intercept, solver=engine)
    assert result.status == "converged" and not result.w.any()


@dataclass(frozen=True, kw_only=True)
class OwnLogistic(Logistic):
    def block_function(self):
        return None


@pytest.mark.parametrize("regularizer", ["l2", "l1"])
def test_a_smooth_loss_that_newtons_method_cannot_take(regularizer):
    result = riskbench.solve(**options("logistic", regularizer, True) | {"problem": OwnLogistic})
    assert result.status == "converged"
    assert result.lower_bound - 1e-8 <= optimum("logistic", regularizer, True) <= result.objective + 1e-8


@pytest.mark.parametrize("problem", ["hinge", "squared_hinge", "logistic", "huber"])
@pytest.mark.parametrize("lam", [0.1, 10.0])
def test_under_a_strong_ridge_the_intercept_settles_in_a_few_sweeps(problem, lam):
    rng = np.random.default_rng(0)
    X = csr_array(rng.random((1000, 500)) * (rng.random((1000, 500)) < 0.02) / 2)
    y = np.sign(X @ rng.normal(size=500) + 0.4)
    result = riskbench.solve(
        X, y, problem=problem, lam=lam, intercept=True, solver=ascent, max_iterations=300
    )
    assert result.status == "converged"
