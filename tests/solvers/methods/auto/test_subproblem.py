"""The quadratic subproblem under the L1 norm, by its optimality conditions."""

import numpy as np
import pytest

from solvers.linalg.kept_factor import no_factor
from solvers.methods.auto.working_set import subproblem


def violations(H, linear, x, l1, l2):
    slopes = H @ x - linear + l2 * x
    return np.where(x != 0, np.abs(slopes + l1 * np.sign(x)), np.abs(slopes) - l1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("rows", "ridge"), [(200, 0.0), (40, 0.0), (40, 0.3)])
@pytest.mark.parametrize(("real", "accuracy"), [(np.float64, 1e-8), (np.float32, 1e-3)])
def test_one_factor_serves_a_whole_path_with_repeated_columns(seed, rows, ridge, real, accuracy):
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(rows, 80)) + 2 * rng.normal(size=(rows, 1))
    A[:, 70:] = A[:, 1:11]
    H, linear = (A.T @ A / rows).astype(real), A.T @ (A[:, :12].sum(axis=1) + rng.normal(size=rows)) / rows
    factor, terms, penalised = no_factor(H), np.zeros((4, 1, 80)), np.arange(80) > 0
    for lam in np.geomspace(3, 0.03, 30):
        terms[1], terms[2], terms[3] = H @ terms[0, 0] - linear, lam * penalised, ridge * lam * penalised
        subproblem.minimise(H, factor, terms, np.array([accuracy * lam]))
        assert violations(H, linear, terms[0, 0], *terms[2:, 0]).max() <= 5 * accuracy * lam
    assert factor.rows[0]


def test_a_model_that_rounding_has_left_indefinite_does_not_run_away():
    rng = np.random.default_rng(0)
    A = rng.normal(size=(200, 30)) + 3 * rng.normal(size=(200, 1))
    A[:, 1] = A[:, 0]
    H = (A.T @ A / 200).astype(np.float32)
    H[0, 1] = H[1, 0] = H[0, 0] * (1 + 3e-6)
    terms = np.zeros((4, 1, 30))
    terms[1] = rng.normal(size=200) @ A / 200 + 1e-6 * rng.normal(size=30)
    subproblem.minimise(H, no_factor(H), terms, np.array([1e-12]))
    assert np.abs(terms[0]).max() < 10 and np.abs(terms[1]).max() < 1e-3
