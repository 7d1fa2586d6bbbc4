"""The Newton engine alone, with no fallback, against Clarabel."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_digits

import riskbench
from solvers.api.labels import as_data
from solvers.driver.method import Step
from solvers.losses.logistic import Logistic
from solvers.losses.softmax import Softmax
from solvers.methods.auto.working_set import costs, curvature, hessian, moments, objective, selection
from solvers.methods.auto.working_set.newton import newton, takes
from solvers.methods.auto.working_set.prediction import extrapolation
from solvers.methods.auto.working_set.risk import Risk
from solvers.problems.linear.composite import composed
from tests.solvers.methods.auto.smooth_cases import (
    L1_RATIOS,
    LOSSES,
    arguments,
    examples,
    optimum,
    true_objective,
)


@pytest.fixture(params=["small", "sampled", "sparse_model"])
def storage(request, monkeypatch):
    """The ways that large data take, forced on small data."""
    if request.param == "small":
        return np.asarray
    monkeypatch.setattr(selection, "FEW_WEIGHTS", 0)
    monkeypatch.setattr(selection, "LEAST_DENSE", 3)
    monkeypatch.setattr(selection, "PER_ROOT", 0)
    monkeypatch.setattr(selection, "LEAST_ENTRIES", 0)
    monkeypatch.setattr(moments, "FIRST_PASSES", -np.inf)
    monkeypatch.setattr(curvature, "WHOLE_PASSES", 0)
    monkeypatch.setattr(hessian, "LARGEST_DOUBLE", 0)
    monkeypatch.setattr(costs.Costs, "sample_size", lambda self, *_: 0.6 * self.n)
    if request.param == "sparse_model":
        monkeypatch.setattr(selection, "LARGEST_HESSIAN", 0)
    return np.asarray if request.param == "sampled" else csr_array


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("regularizer", L1_RATIOS)
@pytest.mark.parametrize("loss", LOSSES)
def test_every_bound_holds_and_the_last_meets_the_optimum(storage, loss, regularizer, intercept):
    X, y, options = arguments(loss, regularizer, intercept, storage)
    best, bounds = optimum(loss, regularizer, intercept, 0.01), []

    def watched(problem, run):
        for step in newton(problem, run):
            bounds.append(step.lower_bound)
            yield step

    result = riskbench.solve(X, y, lam=0.01, solver=watched, max_iterations=100, **options)
    assert result.status == "converged" and max(bounds) <= best * (1 + 1e-8)
    assert result.objective == pytest.approx(best, rel=1.1e-6)
    assert true_objective(result, X, y, options) == pytest.approx(result.objective, rel=1e-6)
    assert not result.w[..., 2].any() or regularizer == "l2"


@pytest.mark.parametrize("least", [0.0, 0.2])
@pytest.mark.parametrize(
    ("loss", "regularizer", "intercept"),
    [
        ("logistic", "elastic_net", True),
        ("least_squares", "l1", False),
        ("squared_hinge", "l2", True),
        *(("softmax", regularizer, True) for regularizer in L1_RATIOS),
    ],
)
def test_penalty_factors_hold_along_a_path(storage, loss, regularizer, intercept, least):
    X, y, options = arguments(loss, regularizer, intercept, storage)
    factors = (least, least, least, 3.0, least, *np.linspace(0.5, 2, 25))
    options |= {"penalty_factor": factors, "solver": newton, "max_iterations": 200}
    last = riskbench.solve_path(X, y, lams=np.geomspace(0.05, 0.01, 9), **options)[-1]
    best = optimum(loss, regularizer, intercept, 0.01, (), factors)
    assert last.status == "converged" and last.lower_bound <= best * (1 + 1e-8)
    assert last.objective == pytest.approx(best, rel=1.1e-6)


@pytest.mark.parametrize("loss", ["logistic", "softmax"])
def test_extrapolation_saves_steps_along_a_path(monkeypatch, loss):
    X, y, options = arguments(loss, "l2", True, np.asarray)

    def steps():
        path = riskbench.solve_path(X, y, lams=np.geomspace(1, 0.1, 40), solver=newton, tol=1e-5, **options)
        return sum(result.iterations for result in path)

    with_it = steps()
    monkeypatch.setattr(extrapolation, "py_func", lambda *_: (0.0, 0.0, 0.0))
    assert with_it < 0.8 * steps()


@pytest.mark.parametrize("shape", [(), (30, 80)], ids=["tall", "wide"])
@pytest.mark.parametrize("regularizer", ["l1", "elastic_net"])
@pytest.mark.parametrize("loss", ["logistic", "least_squares", "softmax"])
@pytest.mark.slow
def test_a_path_certifies_each_of_its_values(storage, loss, regularizer, shape):
    X, y, options = arguments(loss, regularizer, True, storage, shape)
    lams = np.geomspace(1.0, 0.01, 43)
    path = riskbench.solve_path(X, y, lams=lams, solver=newton, max_iterations=400, **options)
    assert [(result.lam, result.status, result.gap) for result in path if result.status != "converged"] == []
    for at in (0, 21, 42):
        best = optimum(loss, regularizer, True, lams[at], shape)
        assert path[at].lower_bound <= best * (1 + 1e-8)
        assert true_objective(path[at], X, y, options) == pytest.approx(best, rel=1.1e-6)


@pytest.mark.parametrize("loss", ["logistic", "softmax"])
def test_a_path_that_has_chosen_most_weights_takes_them_all(monkeypatch, loss):
    monkeypatch.setattr(selection, "FEW_WEIGHTS", 0)
    monkeypatch.setattr(selection, "LEAST_DENSE", 3)
    monkeypatch.setattr(selection, "PER_ROOT", 0)
    monkeypatch.setattr(selection, "PATH_SHARE", 0.3)
    X, y, options = arguments(loss, "l1", True, csr_array)
    lams, complete = np.geomspace(0.1, 0.001, 30), []

    def watched(problem, run):
        for step in newton(problem, run):
            complete.append("newton" in run.carry and run.carry["newton"].working_set.is_complete)
            yield step

    path = riskbench.solve_path(X, y, lams=lams, solver=watched, max_iterations=400, **options)
    assert complete[-1] and not complete[1]
    for result in path[4::5]:
        best = optimum(loss, "l1", True, result.lam)
        assert result.status == "converged" and result.lower_bound <= best * (1 + 1e-8)
        assert true_objective(result, X, y, options) == pytest.approx(best, rel=1.1e-6)


@pytest.mark.parametrize(
    ("rows", "lam", "expected"), [(12000, 1e-6, True), (12000, 1e-2, False), (900, 1e-6, False)]
)
def test_a_dear_hessian_is_taken_only_on_tall_data_at_a_small_lam(rows, lam, expected):
    rng = np.random.default_rng(0)
    X = csr_array(rng.random((rows, 1000)) < 0.03, dtype=float)
    verdicts = []

    def watched(problem, run):
        verdicts.append(takes(problem))
        yield Step(0, run.w0)

    riskbench.solve(X, np.arange(rows) % 3, problem="softmax", lam=lam, solver=watched, max_iterations=0)
    assert verdicts[-1] == expected


def test_shortened_steps_do_not_end_softmax_under_l2():
    X, y = load_digits(return_X_y=True)
    options = {"problem": "softmax", "lam": 1e-8, "intercept": True, "tol": 1e-3, "max_iterations": 1000}
    assert riskbench.solve(X / 16, y, solver=newton, **options).status == "converged"


def test_a_dense_path_shares_its_passes():
    X, y, options = arguments("logistic", "l1", True, np.asarray)
    passes = []

    def watched(problem, run):
        for step in newton(problem, run):
            passes.append(problem.X.passes)
            yield step

    riskbench.solve_path(X, y, lams=np.geomspace(0.3, 0.003, 100), solver=watched, tol=1e-4, **options)
    assert passes[-1] < 100


@pytest.mark.parametrize("loss", LOSSES)
def test_a_warm_start_at_the_optimum_needs_hardly_a_step(loss):
    X, y, options = arguments(loss, "l1", True, np.asarray)
    first = riskbench.solve(X, y, lam=0.01, solver=newton, tol=1e-9, **options)
    assert riskbench.solve(X, y, lam=0.01, solver=newton, w0=first.w, **options).iterations <= 2


def test_softmax_drops_what_the_classes_of_a_warm_start_have_in_common():
    X, y, options = arguments("softmax", "l2", True, np.asarray)
    result = riskbench.solve(X, y, lam=0.01, solver=newton, w0=np.ones((3, X.shape[1])), **options)
    assert result.status == "converged"


def test_the_gradient_at_the_origin_has_every_digit():
    X, y, _ = examples("softmax")
    problem = composed(Softmax)(as_data(X + 100, y, "multiclass"), 0.01)
    gradient = Risk(problem).origin.gradient.reshape(X.shape[1] + 1, -1)[:-1, :3]
    assert gradient.ravel() == pytest.approx(problem.risk(problem.start())[1], abs=1e-11)


@pytest.mark.parametrize("loss", LOSSES)
def test_ragged_rows_are_read_in_order_of_length_and_keep_their_labels_and_weights(monkeypatch, loss):
    X, y, options = arguments(loss, "l1", True, csr_array)
    monkeypatch.setattr("solvers.linalg.storage.LEAST_ENTRIES", 0)
    lengths = []

    def watched(problem, run):
        lengths.append(np.diff(objective.Objective(problem, is_path=False).whole.rows.indptr.astype(int)))
        return newton(problem, run)

    result = riskbench.solve(X, y, lam=0.01, solver=watched, **options)
    assert lengths[0].tolist() == sorted(np.diff(X.indptr))
    assert result.objective == pytest.approx(optimum(loss, "l1", True, 0.01), rel=1.1e-6)
    assert true_objective(result, X, y, options) == pytest.approx(result.objective, rel=1e-6)


@pytest.mark.parametrize(("form", "cost"), [(np.asarray, np.inf), (csr_array, np.inf), (csr_array, 0.0)])
@pytest.mark.parametrize("loss", [Logistic, Softmax])
def test_a_hessian_from_every_row_is_the_one_that_is_written_out(monkeypatch, loss, form, cost):
    monkeypatch.setattr(costs.Costs, "of_scattered_row", lambda *_: cost)
    X, y, weights = examples(loss.__name__.lower())
    risk, rng = (
        Risk(composed(loss)(as_data(form(X), y, loss.task), 0.01, intercept=True)),
        np.random.default_rng(0),
    )
    every = np.arange(30)[:, None] * risk.width + np.arange(risk.outputs)
    variables = hessian.Variables.of(risk, every[rng.random(every.shape) < 0.6])
    p = rng.dirichlet(np.ones(3), len(y)) if loss is Softmax else hessian.ONE_OUTPUT
    found, centre = hessian.gram(risk, variables.features, np.arange(len(y)), weights, variables.classes, p)
    curvatures = p[:, :, None] * (np.eye(3) - p[:, None]) if len(p) else np.ones((len(y), 1, 1))
    A, classes = np.column_stack([X, np.ones(len(y))])[:, variables.features] - centre, variables.classes
    expected = np.einsum("i,iu,iv,iuv->uv", weights, A, A, curvatures[:, classes][:, :, classes])
    np.testing.assert_allclose(np.tril(found), np.tril(expected), atol=1e-9)


@pytest.mark.parametrize("classes", [3, 10, 20, 27])
def test_a_pass_over_sparse_rows_gives_the_gradient_for_any_number_of_classes(classes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(90, 7)) * (rng.random((90, 7)) < 0.4), np.arange(90) % classes
    problem = composed(Softmax)(as_data(csr_array(X), y, "multiclass"), 0.01)
    risk, w = Risk(problem), rng.normal(size=(7, classes))
    found = risk.at(np.pad(w, [(0, 1), (0, risk.width - classes)]).reshape(-1, 1)).gradient
    np.testing.assert_allclose(
        found.reshape(8, -1)[:7, :classes].ravel(), problem.risk(w.ravel())[1], atol=1e-13
    )


def test_a_sample_of_rows_is_unbiased():
    rng = np.random.default_rng(0)
    curvatures, weights, values = rng.random(300, np.float32), rng.random(300), rng.random(300)
    importances, curvatures[:5] = (weights * rng.exponential(size=300) ** 3).astype(np.float32), 0.0
    draws = [hessian.sample(curvatures, weights, importances, 60.0, u) for u in np.arange(0.0, 1.0, 1e-4)]
    terms = curvatures * importances * values / weights
    assert min(rows.min() for rows, _ in draws) >= 5
    assert np.mean([terms[rows] @ own for rows, own in draws]) == pytest.approx(terms @ weights, rel=1e-3)


@pytest.mark.parametrize("rows", [12066, 12100])
def test_rare_classes_leave_the_probabilities_of_a_damped_hessian_between_0_and_1(monkeypatch, rows):
    X, y = np.random.default_rng(0).normal(size=(rows, 20)), np.r_[1, 1, 2, 2, np.zeros(rows - 4)]
    least, sample = [], hessian.sample
    monkeypatch.setattr(hessian, "sample", lambda c, *rest: least.append(c.min()) or sample(c, *rest))
    result = riskbench.solve(X, y, problem="softmax", intercept=True, solver=newton)
    assert result.status == "converged" and min(least) >= 0


def test_the_weights_of_a_path_are_contiguous():
    X, y, options = arguments("least_squares", "l1", True, np.asarray)
    assert all(result.w.flags.c_contiguous for result in riskbench.solve_path(X, y, lams=20, **options))


def test_two_threads_give_the_same_answer():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(9001, 60))
    y = X[:, 0] + rng.normal(size=len(X)) > 1
    options = {
        "problem": "l1_logistic",
        "intercept": True,
        "solver": newton,
        "lams": np.geomspace(0.1, 0.03, 9),
    }
    one, two = (riskbench.solve_path(X, y, threads=threads, **options)[-1] for threads in (1, 2))
    assert two.status == "converged" and two.w == pytest.approx(one.w, abs=1e-6)


@pytest.mark.parametrize(("n", "d", "density", "taken"), [(500, 30, 1, True), (3000, 3000, 0.01, False)])
def test_under_l2_it_leaves_data_whose_hessian_is_dear_to_dual_ascent(n, d, density, taken):
    X = csr_array(1.0 * (np.random.default_rng(0).random((n, d)) < density))
    data = as_data(X, np.arange(n) % 2, "binary")
    assert takes(composed(Logistic)(data, 0.01)) == taken
    assert takes(composed(Logistic)(data, 0.01, regularizer="l1"))


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("loss", ["logistic", "huber", "softmax"])
def test_a_path_on_large_data_may_begin_far_above_the_largest_useful_lam(loss, storage, intercept):
    X, y, options = arguments(loss, "l1", intercept, storage, (2000, 300))
    path = riskbench.solve_path(X, y, lams=np.geomspace(100, 0.1, 40), solver=newton, **options)
    assert path.gaps.max() <= 1e-6 and path.nonzeros[0] == 0 < path.nonzeros[-1]


def test_long_documents_that_are_well_fitted_do_not_make_the_steps_overshoot():
    rng, n, d = np.random.default_rng(4), 1000, 3000
    lengths, shares = np.exp(rng.normal(2, 1.8, n)), np.arange(1, d + 1) ** -0.7
    y = rng.integers(2, size=n)
    rates = np.outer(lengths, shares / shares.sum()) * np.exp(0.3 * np.outer(2 * y - 1, rng.normal(size=d)))
    counts = csr_array(rng.poisson(rates) * rng.geometric(0.5, (n, d)))
    result = riskbench.solve(counts, y, problem="l1_logistic", lam=0.1 / n, intercept=True)
    assert result.status == "converged" and result.iterations < 100  # Without those rows, it takes over 300.
