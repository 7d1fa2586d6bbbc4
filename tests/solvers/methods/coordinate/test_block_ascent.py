"""The devices that shorten block ascent's hardest runs, on data that needs them."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse

import riskbench
from solvers.linalg.data import Data
from solvers.methods.coordinate import blocks, rounds
from solvers.problems.multiclass.labels import MulticlassHinge
from tests.solvers.methods.quasi_newton.cases import label_optimum
from tests.support import drive


def tall(rng):
    X = sparse.csr_array((rng.random((400, 6)) < 0.4) * rng.integers(1, 4, size=(400, 6)).astype(float))
    return X, rng.integers(5, size=400), 1e-3


def with_twins(rng):
    X = rng.normal(size=(300, 400)) * (rng.random((300, 400)) < 0.05)
    X[:5] = X[5:10] + 0.05 * X[10:15]
    return sparse.csr_array(X), np.arange(300) % 3, 1e-5


def solved(make):
    X, y, lam = make(np.random.default_rng(0))
    problem = partial(MulticlassHinge, Data(X, y.astype(np.int32), "multiclass", np.unique(y)), lam)
    trial = drive(problem, blocks.block_cd, tol=1e-4, max_iterations=10**6)
    assert trial.status == "converged"
    assert trial.lower_bound - 1e-9 <= label_optimum(problem()) <= trial.objective + 1e-9
    return trial.points[-1]["passes"]


@pytest.mark.slow
def test_the_proximal_term_saves_most_passes_on_tall_data(monkeypatch):
    damped = solved(tall)
    monkeypatch.setattr(rounds.Planner, "damping", 1.0)
    assert damped < solved(tall) / 2


@pytest.mark.slow
def test_repeated_visits_save_most_passes_where_a_few_rows_almost_coincide():
    X, y, lam = with_twins(np.random.default_rng(0))
    plain = riskbench.solve(X, y, problem="crammer_singer", lam=lam, solver="sdca", tol=1e-4)
    assert plain.status == "converged" and solved(with_twins) < plain.iterations / 2
