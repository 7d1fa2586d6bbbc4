"""Which engine starts, when it hands over, and the small hard problems that need that."""

import gc
import weakref
from itertools import count, pairwise
from unittest.mock import patch

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning

import riskbench
from solvers.driver.method import Run, Step, refusal
from solvers.linalg.matrix import Matrix
from solvers.methods.auto import linear, row_space
from solvers.methods.auto.lagrangian import method
from solvers.methods.auto.working_set import models, subproblem
from solvers.problems.linear.hinge import Hinge
from tests.solvers.methods.quasi_newton.cases import label_problem
from tests.support import binary_data, drive, hinge_optimum


def generated(n, d, seed=0, noise=1.0, wild=False):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    t = X[:, :5] @ rng.normal(size=5) + noise * rng.normal(size=n)
    return (X + 3) * 10 ** rng.uniform(-2, 5, d) if wild else X, t


def classes(t):
    return np.digitize(t, np.quantile(t, [0.2, 0.4, 0.6, 0.8]))


def has_handed_over(trial):
    return any("smoothing" in point for point in trial.points)


def test_a_loss_matrix_with_several_labels_is_refused():
    assert "uniform" in refusal(linear.auto_linear, label_problem(0, True, matrix=True), {})


def test_ascent_keeps_a_problem_that_it_is_solving():
    trial = drive(lambda: Hinge(binary_data(200, 300), 1e-2), linear.auto_linear)
    assert trial.status == "converged" and not has_handed_over(trial)


@pytest.mark.parametrize("steps", [0, 3, None])
def test_an_engine_that_ends_or_crawls_hands_over_once(monkeypatch, steps):
    def crawling(problem, run):
        for iteration in count() if steps is None else range(steps + 1):
            yield Step(iteration, run.w0, 1e-9 * iteration, 1.0)

    monkeypatch.setattr(linear, "first_engine", lambda *_: crawling)
    trial = drive(lambda: Hinge(binary_data(), 1e-2), linear.auto_linear, max_iterations=100)
    assert trial.status == "converged" and has_handed_over(trial)
    assert trial.objective == pytest.approx(hinge_optimum(binary_data(), 1e-2), rel=2e-6)
    assert all(a["iteration"] < b["iteration"] for a, b in pairwise(trial.points))


@pytest.mark.parametrize(("gap", "is_kept"), [(0.1, True), (2.0, False)])
def test_an_engine_that_has_gone_astray_hands_over_nothing(monkeypatch, gap, is_kept):
    def engine(problem, run):
        run.carry["dual"] = np.zeros(problem.n)
        objective = problem.objective(run.w0 + 1)
        yield Step(1, run.w0 + 1, objective=objective, counters={"gap": gap * objective})

    def fallback(problem, run):
        handed.append((run.w0.any(), run.carry["dual"] is not None))
        return method.lagrangian(problem, run)

    handed = []
    monkeypatch.setattr(linear, "first_engine", lambda *_: engine)
    monkeypatch.setattr(linear, "lagrangian", fallback)
    assert drive(lambda: Hinge(binary_data(), 1e-2), linear.auto_linear).status == "converged"
    assert handed == [(is_kept, is_kept)]


def test_a_hopeless_warm_start_does_not_cost_the_certificate():
    X, t = generated(60, 8)
    result = riskbench.solve(X, t > 0, problem="l1_hinge", lam=1e-3, w0=np.full(8, 1e30))
    cold = riskbench.solve(X, t > 0, problem="l1_hinge", lam=1e-3)
    assert result.status == "converged" and result.iterations == cold.iterations


@pytest.mark.parametrize("shape", [(300, 200), (40, 200), (100, 5)])
@pytest.mark.parametrize("regularizer", ["l2", "l1"])
@pytest.mark.parametrize("problem", ["hinge", "logistic", "least_squares", "softmax", "crammer_singer"])
def test_a_fit_frees_its_copies_of_the_data_without_the_garbage_collector(problem, regularizer, shape):
    X, t = generated(*shape)
    matrices, original = weakref.WeakSet(), Matrix.__init__
    gc.disable()
    try:
        with patch.object(Matrix, "__init__", lambda self, *a: matrices.add(self) or original(self, *a)):
            for _ in range(2):  # The compiler's own garbage may hold on to the first.
                matrices.clear()
                riskbench.solve_path(
                    X, t > 0, [0.1, 0.09], problem=problem, regularizer=regularizer, tol=0.01
                )
        assert not matrices
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("problem", "rows", "lams", "expected"),
    [
        ("squared_hinge", 300, [0.01], "ascent"),
        ("squared_hinge", 300, [0.02, 0.01], "newton"),
        ("logistic", 300, [0.01], "newton"),
        ("logistic", 100, [0.01], "ascent"),
        ("logistic", 300, [10.0], "ascent"),
        ("least_squares", 200, [10.0], "newton"),
    ],
)
def test_a_strong_ridge_or_one_with_few_curved_rows_goes_to_ascent(
    monkeypatch, problem, rows, lams, expected
):
    X, t = generated(rows, 150)
    engines, solve = set(), linear._solve
    monkeypatch.setattr(linear, "_solve", lambda engine, *rest: engines.add(engine) or solve(engine, *rest))
    path = riskbench.solve_path(X, np.sign(t), lams, problem=problem)
    assert path.gaps.max() <= 1e-6 and [engine.__name__ for engine in engines] == [expected]


@pytest.mark.parametrize("solver", ["auto", method.lagrangian])
def test_rounding_is_not_blamed_while_a_tiny_smooth_objective_falls(solver):
    X, y = make_classification(350, 250, n_informative=50, random_state=1)
    given = {"problem": "squared_hinge", "lam": 1e-6, "intercept": True, "solver": solver}
    result = riskbench.solve(X, y, w0=np.random.default_rng(0).normal(size=250), **given)
    assert result.status == "converged" and result.objective < method.SEPARATED


HARD = {
    "wide, many classes": ((60, 2000), classes, {"problem": "multiclass_hinge"}),
    "wide": ((200, 2000), np.sign, {}),
    "wild columns": ((600, 400, 1.0, True), np.sign, {}),
    "wild columns, an intercept": ((150, 100, 1.0, True), np.sign, {"intercept": True}),
    "wild columns, many classes": ((100, 40, 1.0, True), classes, {"problem": "multiclass_hinge"}),
    "wild columns, l1": ((150, 100, 1.0, True), np.array, {"problem": "quantile", "regularizer": "l1"}),
    "separable, l1": ((1000, 20, 0.0), np.sign, {"problem": "l1_hinge", "lam": 1e-9}),
    "a tiny λ, l1": ((100, 8), np.sign, {"problem": "l1_hinge", "lam": 1e-13}),
    "wild columns, fairly tall": ((70, 10, 1.0, True), np.sign, {"lam": 1e-3}),
    "separable, l2": ((1000, 20, 0.0), np.sign, {"intercept": True, "lam": 1e-10}),
}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", HARD)
def test_a_small_hard_problem_is_certified(name, seed):
    (n, d, *traits), target, options = HARD[name]
    X, t = generated(n, d, seed, *traits)
    result = riskbench.solve(X, target(t), max_iterations=5000, **options)
    assert result.status == "converged"


def test_far_columns_with_several_classes_and_no_intercept():
    X, t = generated(60, 5)
    X[:, :2] += 1e8
    for problem in ("multiclass_hinge", "crammer_singer"):
        assert (
            riskbench.solve(X, classes(t), problem=problem, lam=1e-2, solver=linear.auto_linear).status
            == "converged"
        )


@pytest.mark.parametrize(("problem", "target"), [("hinge", np.sign), ("multiclass_hinge", classes)])
def test_an_objective_below_its_own_noise_is_certified_only_with_clear_margins(monkeypatch, problem, target):
    X, t = generated(20, 30, wild=True)
    monkeypatch.setattr(linear, "ascent", lambda *_: iter(()))
    result = riskbench.solve(X, target(t), problem=problem, lam=1e-9)
    assert result.status == "converged" and result.objective < 1e-11
    assert result.objective == pytest.approx(1e-9 / 2 * np.sum(result.w**2), rel=1e-12, abs=0)
    monkeypatch.setattr(linear, "SEPARATED", 0.0)
    with pytest.warns(ConvergenceWarning):
        assert riskbench.solve(X, target(t), problem=problem, lam=1e-9).status == "stalled"


@pytest.mark.parametrize("shape", [(40, 120), (40, 80)])
def test_every_warm_solve_of_a_path_that_ends_in_an_exact_fit_is_certified(shape):
    given = {"problem": "quantile", "regularizer": "l1", "intercept": True}
    path = riskbench.solve_path(*generated(*shape), lams=np.logspace(0, -3, 7), **given)
    assert [result.status for result in path] == ["converged"] * 7


@pytest.mark.parametrize(
    ("problem", "target", "intercept"),
    [("hinge", np.sign, True), ("huber", np.array, True), ("multiclass_hinge", classes, False)],
)
def test_the_narrow_form_of_a_wide_problem_has_its_optimum(monkeypatch, problem, target, intercept):
    X, t = generated(30, 200)
    X[1], X[2] = X[0], 0.0
    given = {"problem": problem, "lams": [1.0, 0.1]} | ({"intercept": True} if intercept else {})
    narrow = riskbench.solve_path(X, target(t), **given)
    monkeypatch.setattr(row_space, "repays", lambda *_: False)
    for one, other in zip(narrow, riskbench.solve_path(X, target(t), **given), strict=True):
        assert one.status == other.status == "converged" and not np.array_equal(one.w, other.w)
        assert one.lower_bound <= other.objective and other.lower_bound <= one.objective


def test_the_narrow_form_keeps_scores_and_lengths():
    X, _ = generated(10, 50)
    space, w = row_space.RowSpace(Matrix(X)), X.T @ np.arange(10.0)
    z = space.narrowed(w)
    np.testing.assert_allclose([*space.L.dot(z), z @ z], [*(X @ w), w @ w])
    np.testing.assert_allclose(space.widened(z), w)


def test_a_squared_hinge_that_fits_every_row_goes_from_newton_to_ascent(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2000))
    monkeypatch.setattr(linear, "lagrangian", None)
    options = {"problem": "squared_hinge", "regularizer": "l1", "tol": 1e-4}
    path = riskbench.solve_path(X, X[:, :20].sum(axis=1) > 0, lams=[1e-4, 5e-5], **options)
    assert [result.status for result in path] == ["converged"] * 2


def test_the_work_of_singular_subproblems_counts_and_a_path_stops_paying_for_it(monkeypatch):
    rng, work, minimise = np.random.default_rng(0), [], subproblem.minimise
    X, y = 100 * rng.normal(size=(50, 300)), 1e3 * rng.normal(size=50)
    monkeypatch.setattr(subproblem, "minimise", lambda *given: work.append(minimise(*given)) or work[-1])
    path = riskbench.solve_path(X, y, np.geomspace(1e-3, 4e-5, 20), problem="least_squares", regularizer="l1")
    assert path.gaps.max() <= 1e-6 and 0 < sum(work) < 1e9


def test_a_gradient_method_with_no_step_size_hands_over():
    X, y = np.random.default_rng(0).normal(size=(30, 4)), np.arange(30.0) % 4
    given = {"problem": "poisson", "regularizer": "entropy", "intercept": True, "lam": 0.01}
    warm, cold = riskbench.solve(X, y, w0=np.ones(4), **given), riskbench.solve(X, y, **given)
    assert warm.status == "converged" and warm.objective == pytest.approx(cold.objective, rel=1e-5)


def test_poisson_is_certified_from_a_start_at_which_it_overflows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(80, 6)), rng.poisson(2.0, 80)
    given = {"problem": "poisson", "regularizer": "unnormalized_entropy", "lam": 1e-4}
    result = riskbench.solve(X * [1, 1, 10, 100, 1e3, 1e4], y, **given)
    assert result.status == "converged" and result.objective < 1.01  # That of w = 0 is 1.0006.


@pytest.mark.parametrize("problem", ["hinge", "quantile"])
def test_a_constant_column_beside_the_intercept_changes_nothing(problem):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(120, 30)) * 10 ** rng.uniform(-1, 1, 30)
    y = np.sign(rows[:, 2] / rows[:, 2].std() + rng.normal(size=120) - 0.3)
    without, found = (
        riskbench.solve(own, y, problem=problem, lam=1e-3, regularizer="l1", intercept=True)
        for own in (rows, np.column_stack([rows, np.ones(120)]))
    )
    assert found.status == "converged" and found.objective == pytest.approx(without.objective, rel=2e-6)


@pytest.mark.parametrize("shape", [(400, 700), (500, 450)])
def test_a_ridge_path_with_many_features_is_right_with_few_factorisations(shape, monkeypatch):
    rng, orders, factorise = np.random.default_rng(0), [], models.factorise
    monkeypatch.setattr(models, "factorise", lambda H, ridges: orders.append(len(H)) or factorise(H, ridges))
    monkeypatch.setattr(linear, "from_moments", lambda *_: iter(()))
    rows, y = rng.normal(size=shape), rng.normal(size=shape[0])
    path = riskbench.solve_path(rows, y, problem="least_squares", lams=np.geomspace(100, 0.01, 60))
    squares, vectors = np.linalg.eigh(rows @ rows.T / len(y))
    for result in path:
        optimum = np.sum((y @ vectors) ** 2 * result.lam / (squares + result.lam)) / (2 * len(y))
        assert result.lower_bound <= optimum * (1 + 1e-12) and result.objective <= optimum * (1 + 1e-6)
    assert set(orders) == {min(shape)} and len(orders) < 25


@pytest.mark.parametrize(
    ("problem", "levels"), [("hinge", 120), ("logistic", 1500), ("multiclass_hinge", 100)]
)
def test_the_fallback_takes_few_steps_on_raw_amounts_beside_many_one_hot_columns(problem, levels):
    rng, n = np.random.default_rng(0), 8000 if problem == "hinge" else 1500
    columns = (rng.random((n, 8)) ** 3 * levels).astype(int) + np.arange(8) * levels
    one_hot = sparse.csr_array((np.ones(8 * n), columns.ravel(), 8 * np.arange(n + 1)), (n, 8 * levels))
    scores = one_hot @ rng.normal(size=8 * levels) / 3 + rng.normal(size=n)
    y = np.digitize(scores - scores.mean(), [-1, 1] if problem == "multiclass_hinge" else [2])
    rows = sparse.hstack([1e4 * rng.normal(2 + 0.3 * y)[:, None], one_hot], "csr")
    options = {} if problem == "multiclass_hinge" else {"intercept": True}
    options |= {"solver": linear.lagrangian, "max_iterations": 400}
    assert riskbench.solve(rows, y, problem=problem, lam=1 / n, **options).gap <= 1e-6


def test_dual_ascent_goes_on_where_newtons_method_stalls_on_the_squared_hinge_under_a_ridge(monkeypatch):
    rng = np.random.default_rng(0)
    rows, y = rng.normal(size=(600, 130)), rng.integers(2, size=600)
    monkeypatch.setattr(linear, "newton", lambda *_: iter(()))
    monkeypatch.setattr(linear, "lagrangian", None)
    assert riskbench.solve(rows, y, problem="squared_hinge", lam=0.1).status == "converged"


@pytest.mark.parametrize(("gap", "is_kept"), [(0.1, True), (0.99, False)])
def test_the_fallback_begins_afresh_after_a_point_that_is_far_worse_than_the_start(monkeypatch, gap, is_kept):
    (X, t), starts, fallback = generated(30, 5), [], linear.lagrangian

    def astray(problem, run):
        objective = problem.objective(w := np.full(problem.size, 10.0))
        yield Step(1, w, objective=objective, counters={"gap": gap * objective})

    monkeypatch.setattr(linear, "ascent", astray)
    monkeypatch.setattr(linear, "lagrangian", lambda p, run: starts.append(run.w0) or fallback(p, run))
    assert riskbench.solve(X, np.sign(t), lam=0.1).status == "converged" and starts[0].any() == is_kept


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("problem", "target", "shape", "options"),
    [
        ("multiclass_hinge", classes, (40, 5), {}),
        ("huber", np.array, (20, 150), {"regularizer": "elastic_net", "intercept": True}),
        ("logistic", np.sign, (20, 150), {"regularizer": "elastic_net", "intercept": True}),
    ],
)
def test_an_overflow_at_the_tiniest_lambda_is_silent(problem, target, shape, options):
    X, t = generated(*shape)
    result = riskbench.solve(X, target(t), problem=problem, lam=1e-300, max_iterations=1500, **options)
    assert result.lower_bound <= result.objective < 1


def test_a_round_over_few_rows_does_not_pass_for_a_cheap_fallback(monkeypatch):
    """On standardised text, such a round comes just before the rows that it left out return."""

    def dwindling(problem, run):
        for step, (gap, rows) in enumerate([(1.0, 1500), (0.9, 10), (0.8, 1500), (0.1, 1500)], 1):
            problem.X.passes += 5
            yield Step(step, run.w0, objective=1.0, counters={"gap": gap, "active_rows": rows})

    def steps():
        problem = Hinge(binary_data(1500, 500), 1e-4)
        return len(list(linear._until_stalled(dwindling, problem, Run(problem.start()))))

    assert steps() == 4
    monkeypatch.setattr(linear, "FADING", 0.0)
    assert steps() == 2
