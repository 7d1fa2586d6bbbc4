"""Dual ascent on tables whose raw columns would leave it no step."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import riskbench
from solvers.driver.method import Iterate
from solvers.linalg.data import Data
from solvers.methods.auto import row_space, whitening
from solvers.methods.auto.ascent import ascent
from solvers.methods.auto.lagrangian.method import lagrangian
from solvers.methods.auto.working_set import moment_forms
from solvers.problems.linear.hinge import Hinge

#: Those of a year, an amount and a timestamp.
MEANS, DEVIATIONS = np.array([2010, 5e4, 1.6e9]), np.array([5, 1e4, 3e7])


def table(n=400, levels=20):
    """Raw columns, one that is large and mostly 0, and one-hot columns. The scores depend on them all."""
    rng = np.random.default_rng(0)
    z, columns = rng.normal(size=(n, 3)), rng.integers(levels, size=(n, 3)) + np.arange(3) * levels
    one_hot = sparse.csr_array((np.ones(3 * n), columns.ravel(), 3 * np.arange(n + 1)), (n, 3 * levels))
    raw, rare = MEANS + DEVIATIONS * z, rng.exponential(size=n) * (rng.random(n) < 0.2)
    scores = z.sum(axis=1) / 2 + rare + one_hot @ rng.normal(size=3 * levels) / 2 + rng.normal(size=n)
    return sparse.hstack([np.column_stack([raw, raw[:, 1], 1e4 * rare]), one_hot], "csr"), scores


def classes(scores):
    return np.digitize(scores, [-1, 1])


@pytest.mark.parametrize("storage", [sparse.csr_array, sparse.csr_array.toarray])
@pytest.mark.parametrize(
    ("problem", "target", "options"),
    [
        ("hinge", np.sign, {"intercept": True}),
        ("hinge", np.sign, {"sample_weight": np.arange(400) % 3 + 1}),
        ("epsilon_insensitive", np.array, {"intercept": True}),
        ("logistic", np.sign, {"intercept": True}),
        ("least_squares", np.array, {"intercept": True}),
        ("softmax", classes, {"intercept": True}),
        ("multiclass_hinge", classes, {}),
        ("multilabel_hinge", lambda scores: np.column_stack([scores > 0, scores > 1, scores < -0.5]), {}),
    ],
)
def test_ascent_alone_certifies_a_raw_table_in_few_sweeps(problem, target, options, storage):
    rows, scores = table()
    given = {"X": storage(rows), "y": target(scores), "problem": problem, "lam": 1 / 400} | options
    found = riskbench.solve(**given, solver=ascent, max_iterations=3000)
    other = riskbench.solve(**given, solver=lagrangian, max_iterations=300)
    assert found.status == "converged" and found.lower_bound <= other.objective
    assert found.objective == pytest.approx(other.objective, rel=2e-6)


def test_rows_keep_their_weights_in_the_whitened_multiclass_hinge():
    rows, scores = table()
    weights, given = np.arange(400) % 3 + 1, {"problem": "crammer_singer", "lam": 1e-2}
    repeated = np.repeat(np.arange(400), weights)
    found = riskbench.solve(rows, classes(scores), sample_weight=weights, **given)
    other = riskbench.solve(rows[repeated], classes(scores)[repeated], **given)
    assert found.status == "converged" and found.objective == pytest.approx(other.objective, rel=2e-6)


def hinge(rows, scores, **options):
    return Hinge(Data(rows, np.sign(scores), "binary", np.array([-1, 1])), 1 / 400, **options)


def test_the_whitened_problem_has_the_same_scores_and_ridge():
    problem = hinge(*table(), intercept=True)
    space, z = whitening.Whitening(problem), np.random.default_rng(1).normal(size=problem.size)
    w, b = space.outward(Iterate(z, 0.5))
    assert problem.X.dot(w) + b == pytest.approx(space.X.dot(z) + 0.5, abs=1e-6)
    assert w @ w == pytest.approx(space.factors @ z**2)
    assert space.X.squared_norms.mean() < 10


def test_data_is_copied_only_where_that_repays():
    (rows, scores), rng = table(), np.random.default_rng(0)
    scaled, hidden = rng.normal(size=(2, 400, 30))
    hidden[1, 0] = 1e4  # No sample has this row.
    for X in rows, scaled + 100, hidden:
        assert whitening.repays(hinge(X, scores))
    for X in rows[:, 5:], 100 * scaled, rng.random((400, 30)), 2 + rng.random((400, 300)):
        assert not whitening.repays(hinge(X, scores))


def test_a_path_keeps_its_copy(monkeypatch):
    (rows, scores), made, make = table(), [], whitening.Whitening
    monkeypatch.setattr(whitening, "Whitening", lambda problem: made.append(problem.lam) or make(problem))
    path = riskbench.solve_path(rows, np.sign(scores), np.geomspace(1, 1e-3, 13), intercept=True)
    assert path.gaps.max() <= 1e-6 and len(made) == 3


def test_it_takes_one_copy_of_the_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 100))
    y, X[:, 0] = X[:, 2] + rng.normal(size=len(X)) > 0, 5e4 + 1e4 * X[:, 0]
    for _ in range(2):  # The first loads compiled code.
        tracemalloc.start()
        result, peak = riskbench.solve(X, y, lam=1e-4, intercept=True), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert result.status == "converged" and X.nbytes < peak < 1.5 * X.nbytes


@pytest.mark.parametrize("problem", ["poisson", "least_squares", "multiclass_hinge"])
def test_wide_raw_rows_are_not_left_to_products_that_would_lose_the_small_columns(problem, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 240))
    y, X[:, :4] = classes(X[:, :30].sum(axis=1)), 1.6e9 + 3e7 * X[:, :4]
    monkeypatch.setattr(row_space, "row_products", None)
    monkeypatch.setattr(moment_forms, "row_products", None)
    assert riskbench.solve(X, y, problem=problem, lam=1e-2).status == "converged"


@pytest.mark.parametrize("regularizer", ["l1", "elastic_net"])
@pytest.mark.parametrize("problem", ["hinge", "quantile"])
def test_a_raw_table_is_certified_under_the_l1_norm(problem, regularizer):
    """Its optimum is at most that with the large columns in other units, which only adds to the penalty."""
    rows, scores = table(5000, 300)
    y, given = (
        np.sign(scores),
        {"problem": problem, "regularizer": regularizer, "lam": 1e-3, "intercept": True},
    )
    units = np.r_[1, 1e-3, 1e-6, 1e-3, 1e-3, np.ones(900)]
    found = riskbench.solve(rows, y, max_iterations=100_000, **given)
    other = riskbench.solve(sparse.csr_array(rows * units), y, **given)
    assert found.status == "converged" and 0.999 * other.objective < found.lower_bound <= other.objective


@pytest.mark.parametrize("intercept", [False, True])
def test_a_word_that_fills_a_few_documents_shortens_no_step_in_the_others(intercept):
    rng = np.random.default_rng(0)
    counts, y = rng.poisson(0.03, (600, 300)).astype(float), rng.integers(2, size=600)
    counts[:, 0] = (rng.random(600) < 0.05) * y
    counts[np.flatnonzero(y)[:5], 0] = 1e5
    given = {"problem": "logistic", "lam": 1 / 600, "solver": ascent, "intercept": intercept}
    assert riskbench.solve(sparse.csr_array(counts), y, max_iterations=50, **given).status == "converged"
