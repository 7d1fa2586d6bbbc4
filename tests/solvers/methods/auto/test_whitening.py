"""Dual ascent on tables whose raw columns would leave it no step."""

import numpy as np
import pytest
from scipy import sparse

import riskbench
from solvers.driver.method import Iterate
from solvers.linalg.data import Data
from solvers.methods.auto import whitening
from solvers.methods.auto.ascent import ascent
from solvers.methods.auto.lagrangian.method import lagrangian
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


def test_only_unscaled_data_is_copied():
    rows, scores = table()
    scaled, hidden = np.random.default_rng(0).normal(size=(2, 400, 30))
    hidden[1, 0] = 1e4  # No sample has this row.
    copied = [
        whitening.repays(hinge(X, scores)) for X in (rows[:, 5:], 100 * scaled, rows, scaled + 100, hidden)
    ]
    assert copied == [False, False, True, True, True]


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
    found = riskbench.solve(rows, y, max_iterations=10_000, **given)
    other = riskbench.solve(sparse.csr_array(rows * units), y, **given)
    assert found.status == "converged" and 0.999 * other.objective < found.lower_bound <= other.objective
