import pytest

from solvers.auto.hinge import auto_hinge
from solvers.dual.coordinate import dual_cd
from solvers.problems.hinge import Hinge
from tests.support import binary_data, drive, hinge_optimum


@pytest.mark.parametrize("solver", [dual_cd, auto_hinge])
@pytest.mark.parametrize(("n", "d", "sparse"), [(200, 8, False), (40, 90, True)])
@pytest.mark.parametrize("lam", [1.0, 1e-3])
def test_brackets_the_optimum_of_clarabel(solver, n, d, sparse, lam):
    data = binary_data(n, d, sparse=sparse)
    trial = drive(lambda: Hinge(data, lam), solver, max_iterations=50000)
    optimum = hinge_optimum(data, lam)
    assert trial.status == "converged"
    assert trial.lower_bound - 1e-9 <= optimum <= trial.objective + 1e-9
