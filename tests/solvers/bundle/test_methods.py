from functools import partial

import numpy as np
import pytest

from solvers.bundle.bmrm import bmrm
from solvers.bundle.dual_line_search import bmrm_dual_ls
from solvers.bundle.ocas import ocas
from solvers.problems.hinge import Hinge
from tests.support import binary_data, drive, hinge_optimum


def assert_brackets(trial, optimum):
    assert trial.status == "converged"
    assert trial.lower_bound - 1e-9 <= optimum <= trial.objective + 1e-9


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("lam", [1.0, 1e-2, 1e-6])
@pytest.mark.parametrize("solver", [bmrm, ocas])
def test_qp_methods_reach_the_optimum(solver, lam, intercept):
    data = binary_data(sparse=intercept)
    trial = drive(partial(Hinge, data, lam, intercept=intercept), solver, tol=1e-8)
    assert_brackets(trial, hinge_optimum(data, lam, intercept))
    assert not trial.run.notes


@pytest.mark.parametrize("intercept", [False, True])
def test_dual_line_search_reaches_the_optimum(intercept):
    data = binary_data()
    trial = drive(partial(Hinge, data, 0.1, intercept=intercept), bmrm_dual_ls, tol=1e-3)
    assert_brackets(trial, hinge_optimum(data, 0.1, intercept))


@pytest.mark.parametrize("limit", [{"max_planes": 3}, {"max_planes": 6}, {"memory_gib": 5 * 8 / 2**27}])
@pytest.mark.parametrize("solver", [bmrm, ocas])
def test_a_full_bundle_converges_and_says_what_it_gave_up(solver, limit):
    data = binary_data()
    trial = drive(partial(Hinge, data, 0.05), solver, tol=1e-3, **limit)
    assert_brackets(trial, hinge_optimum(data, 0.05))
    assert max(point["planes"] for point in trial.points) <= 6
    assert trial.points[-1]["dropped_planes"] > 0
    assert len(trial.run.notes) == 1 and "bundle was full" in trial.run.notes[0]
    assert np.diff([point["epsilon"] for point in trial.points]).max() <= 1e-12
