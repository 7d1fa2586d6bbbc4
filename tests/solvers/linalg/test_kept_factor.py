"""The factor that follows the variables in use, against a fresh solve."""

import numpy as np
import pytest
from numba import njit

from solvers.linalg import kept_factor


@njit
def solved(factor, H, ridges, is_used, right, z):
    """For the matrix H, which has just gained z[0]·z[0]ᵀ and lost z[1]·z[1]ᵀ."""
    kept_factor.add_square(factor, z[0], 1.0)
    kept_factor.add_square(factor, z[1], -1.0)
    kept_factor.renew(factor, H, ridges, is_used)
    return kept_factor.solve(factor, right)


@pytest.mark.parametrize("seed", range(3))
def test_it_solves_as_variables_come_and_go_and_the_matrix_changes(seed):
    rng, size, has_holes = np.random.default_rng(seed), 120, []
    A = rng.normal(size=(300, size)) * 10 ** rng.uniform(-3, 3, size)
    H, ridges, is_used = A.T @ A, rng.random(size), rng.random(size) < 0.7
    factor = kept_factor.no_factor(H)
    for step in range(60):
        z = np.array([rng.normal(size=size) * A.std(axis=0), A[step]])
        H += np.outer(z[0], z[0]) - np.outer(z[1], z[1])
        is_used[rng.integers(size, size=3)] ^= True
        right, expected = rng.normal(size=size), np.zeros(size)
        found = solved(factor, H, ridges, is_used, right, z)
        expected[is_used] = np.linalg.solve((H + np.diag(ridges))[np.ix_(is_used, is_used)], right[is_used])
        np.testing.assert_allclose(found * A.std(axis=0), expected * A.std(axis=0), atol=1e-9)
        has_holes.append(factor.rows[0] > is_used.sum())
    assert 40 < sum(has_holes) < 59


def test_it_is_made_anew_after_a_change_that_it_cannot_follow():
    H, is_used, none = np.eye(40), np.ones(40, bool), np.zeros((2, 40))
    factor = kept_factor.no_factor(H)
    solved(factor, H, none[0], is_used, H[0], none)
    assert solved(factor, 2 * H, none[0], is_used, H[0], np.array([none[0], 3 * H[5]])) == pytest.approx(
        H[0] / 2
    )
