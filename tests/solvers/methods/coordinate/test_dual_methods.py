import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from solvers.methods.coordinate.blocks import block_cd
from solvers.methods.coordinate.dual_cd import dual_cd
from solvers.methods.coordinate.label_loops import project_row
from solvers.problems.linear.hinge import Hinge
from tests.solvers.methods.quasi_newton.cases import label_optimum, label_problem
from tests.support import assert_brackets, binary_data, drive, hinge_optimum


@pytest.mark.parametrize(("n", "d"), [(200, 8), (40, 90)])
@pytest.mark.parametrize("lam", [1.0, 1e-3])
def test_dual_cd_brackets_the_optimum(n, d, lam):
    data = binary_data(n, d, sparse=n < d)
    assert_brackets(drive(lambda: Hinge(data, lam), dual_cd, max_iterations=50000), hinge_optimum(data, lam))


LABEL_CASES = [
    {"multilabel": False},
    {"multilabel": False, "matrix": True},
    {"multilabel": True, "classes": 6},
]


@pytest.mark.parametrize("case", LABEL_CASES)
def test_block_cd_brackets_the_optimum(case):
    assert_brackets(
        drive(lambda: label_problem(2, **case), block_cd), label_optimum(label_problem(2, **case))
    )


@given(st.integers(0, 10**6))
def test_projection_agrees_with_root_finding(seed):
    rng = np.random.default_rng(seed)
    middle, stop = rng.integers(1, 4), rng.integers(4, 8) if seed % 5 else 0
    middle, stop = (middle, stop) if stop else (1, 2)
    level, out = rng.integers(-4, 5, stop) / rng.integers(1, 9), np.empty(stop)
    true, rival = level[:middle], level[middle:]

    def root(f):
        return brentq(f, -20, 20, xtol=1e-14)

    cut = root(lambda c: np.maximum(true - c, 0).sum() - np.maximum(rival + c, 0).sum())
    expected = np.maximum(np.r_[true - cut, rival + cut], 0)
    if expected.sum() > 2:
        cuts = [root(lambda c, side=side: np.maximum(side - c, 0).sum() - 1) for side in (true, rival)]
        expected = np.maximum(np.r_[true - cuts[0], rival - cuts[1]], 0)
    project_row(level, 0, middle, stop, 1.0, out)
    np.testing.assert_allclose(out, expected, atol=1e-10)
