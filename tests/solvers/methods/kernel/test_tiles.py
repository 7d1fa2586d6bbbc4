"""The fused Gaussian loop. Single precision finds the point, and double precision certifies it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

import riskbench
from solvers.linalg.kernels import expansion
from solvers.linalg.kernels.functions import Kernel
from solvers.linalg.kernels.gram import Gram
from solvers.linalg.kernels.tiles import TiledGram
from tests.solvers.methods.kernel.cases import maker
from tests.support import binary_data


def examples(seed, n=300):
    """With an offset, a repeated row and two near rows that lie far out."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 6))
    y = np.where(X[:, 0] * X[:, 1] + 0.3 * rng.normal(size=n) > 0, 1, -1)
    X[0], X[2:4] = X[1], 25 + X[2:4] / 10
    return X + 1e4, y


def exact(X):
    return np.exp(-cdist(X, X, "sqeuclidean") / 6)


@given(st.integers(0, 10**6), st.booleans())
def test_values_are_within_their_noise(seed, single):
    X = examples(seed, 70)[0]
    gram = TiledGram.of(Kernel(sigma2=3.0), X)
    gram = gram.in_single_precision() if single else gram
    block = gram.block(np.arange(70))
    assert (np.abs(block - exact(X)) <= np.outer(gram.noise, gram.noise)).all()
    assert block[0, 1] == block.diagonal().min() == 1


def test_distant_clusters_stay_in_double_and_lose_no_digit():
    X = examples(0)[0]
    X[::3] += 1e9
    gram = TiledGram.of(Kernel(sigma2=3.0), X)
    assert gram.in_single_precision() is None
    np.testing.assert_allclose(gram.block(np.arange(300)), exact(X), atol=1e-13)


@pytest.mark.parametrize("kind", [Gram, TiledGram])
def test_one_triangle_gives_the_whole_product(kind):
    (X, _), rng = examples(0, 900), np.random.default_rng(0)
    which, weights = np.flatnonzero(rng.random(900) < 0.8), rng.normal(size=900)
    found = kind.of(Kernel(sigma2=3.0), X).among(which, weights[which])
    np.testing.assert_allclose(found, exact(X[which]) @ weights[which], atol=1e-11)


@pytest.mark.parametrize("cache_mb", [0, 0.1, 1])
@pytest.mark.parametrize("kind", [Gram, TiledGram])
def test_cached_rows_serve_sums_and_working_sets(kind, cache_mb):
    """The points are wide enough to be cached, and a third of their entries are at the median."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(131, 90)) * (rng.random((131, 90)) < 0.7) / 5
    gram, K = kind.of(Kernel(sigma2=3.0), X, cache_mb=cache_mb), exact(X)
    for _ in range(4):
        weights, which = rng.normal(size=131) * (rng.random(131) < 0.3), np.flatnonzero(rng.random(131) < 0.3)
        np.testing.assert_allclose(gram.combine(weights, rng.random(131) < 0.8), K @ weights, atol=1e-12)
        part = gram.part(which, filled=True)
        np.testing.assert_allclose(
            part.combine(weights[which]), K[which][:, which] @ weights[which], atol=1e-12
        )


def test_two_threads_give_the_sums_of_one():
    rng = np.random.default_rng(0)
    gram, weights = TiledGram.of(Kernel(sigma2=30.0), rng.normal(size=(1500, 40))), rng.normal(size=1500)
    alone, gram.threads = gram.combine(weights), 2
    np.testing.assert_array_equal(gram.combine(weights), alone)
    np.testing.assert_allclose(gram.among(np.arange(1500), weights), alone, atol=1e-11)


def test_settled_responses_follow_a_small_change():
    """The change brings in a new support vector, whose response was not needed before."""
    problem, rng = maker(binary_data(n=200), intercept=True)(), np.random.default_rng(0)
    K, a = exact(problem.data.X), problem.y * 3 * (np.arange(200) < 100)
    for _ in range(2):
        responses = problem.settle(a, K @ a + 1e-6 * rng.normal(size=200))
        np.testing.assert_allclose(responses[a != 0], (K @ a)[a != 0], atol=1e-12)
        assert problem.objective(a) == pytest.approx(problem.evaluate(a, K @ a)["objective"], rel=1e-13)
        a[[0, 100 + np.argmax((problem.y * (K @ a))[100:])]] += 0.5


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("tol", "iterations"), [(1e-2, None), (1e-4, None), (1e-9, None), (1e-9, 2)])
def test_the_bracket_is_that_of_double_precision(intercept, tol, iterations):
    X, y = examples(1)
    given = {
        "problem": "kernel_hinge",
        "solver": "decomposition",
        "sigma2": 3.0,
        "lam": 1e-3,
        "intercept": intercept,
    }
    best = riskbench.solve(X, y, tol=1e-10, solver_options={"single": False}, **given)
    result = riskbench.solve(
        X, y, tol=tol, max_iterations=iterations, solver_options={"working_set": 32}, **given
    )
    responses = exact(X) @ result.dual_coef
    value = 5e-4 * result.dual_coef @ responses + np.maximum(1 - y * (responses + result.b), 0).mean()
    assert result.status == ("budget" if iterations else "converged")
    assert result.objective == pytest.approx(value, rel=1e-11)
    assert result.lower_bound <= best.objective and best.lower_bound <= result.objective


@pytest.mark.parametrize("working_set", [8, 40, 512])
def test_classes_that_share_a_matrix_get_their_own_solutions(working_set):
    """The tolerance takes each class from single precision to double, which uses the same memory."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(120, 60)), rng.integers(0, 3, 120)
    given = {"sigma2": 30.0, "lam": 1e-2, "tol": 1e-10, "intercept": True}
    fitted = riskbench.KernelClassifier(
        solver="decomposition", solver_options={"working_set": working_set}, **given
    ).fit(X, y)
    for label, result in enumerate(fitted.results_):
        alone = riskbench.solve(X, y == label, problem="kernel_hinge", solver="smo", **given)
        assert result.status == "converged"
        np.testing.assert_allclose(result.decision_function(X), alone.decision_function(X), atol=1e-4)


def test_a_small_fit_computes_one_matrix_for_all_classes_and_measurements(monkeypatch):
    """One class alone would take working sets, since it has more rows than two of them."""
    rng, shapes, fill = np.random.default_rng(0), [], TiledGram._compute
    monkeypatch.setattr(
        TiledGram, "_compute", lambda gram, *given: shapes.append(gram.shape) or fill(gram, *given)
    )
    monkeypatch.setattr(Gram, "of", None)
    estimator = riskbench.KernelClassifier(solver="decomposition", solver_options={"working_set": 40})
    assert estimator.fit(rng.normal(size=(120, 5)), rng.integers(0, 3, 120)).status_ == "converged"
    assert shapes == [(120, 120)]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("outputs", [1, 3])
def test_an_expansion_is_summed_over_all_its_blocks(monkeypatch, form, outputs):
    for name, value in {"ROWS": 70, "SHARED_ROWS": 70, "BLOCK_VALUES": 1000}.items():
        monkeypatch.setattr(expansion, name, value)
    vectors, X = examples(0, 90)[0], examples(1, 150)[0]
    coef = np.random.default_rng(0).normal(size=(outputs, 90))
    found = expansion.expansion(Kernel(sigma2=2.0), form(vectors), coef, form(X))
    np.testing.assert_allclose(found, np.exp(-cdist(X, vectors, "sqeuclidean") / 4) @ coef.T, atol=1e-11)


@pytest.mark.parametrize("solver", ["auto", "fourier"])
def test_a_second_fit_predicts_by_its_own_models(solver):
    estimator = riskbench.KernelClassifier(solver=solver, max_iterations=20)
    X = np.random.default_rng(0).normal(size=(90, 4))
    for column in range(2):
        scores = estimator.fit(X, np.digitize(X[:, column], [-0.5, 0.5])).decision_function(X)
        apart = [result.decision_function(X) for result in estimator.results_]
        np.testing.assert_allclose(scores.T, apart, atol=1e-12)
