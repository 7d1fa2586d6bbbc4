from dataclasses import replace
from functools import partial

import cvxpy as cp
import numpy as np
import pytest

from solvers.driver.method import Run, refusal
from solvers.driver.trial import Trial
from solvers.methods.bundle.bmrm import bmrm
from solvers.methods.bundle.dual_line_search import bmrm_dual_ls
from solvers.methods.bundle.ocas import ocas
from solvers.methods.bundle.svmperf import svmperf
from solvers.problems.linear.hinge import Hinge
from solvers.runtime.errors import SolverError
from tests.composites import Logistic
from tests.solvers.methods.bundle.cases import LOSSES, WITH_AND_WITHOUT_INTERCEPT, case
from tests.support import assert_brackets, binary_data, clarabel, drive, hinge_optimum, slow_except

SETTINGS = {"max_planes": 100, "memory_gib": 1.0, "mu": 0.1}


@pytest.mark.parametrize(("loss", "intercept"), WITH_AND_WITHOUT_INTERCEPT)
@pytest.mark.parametrize("lam", slow_except([0.1, 1e-6], 0.1))
@pytest.mark.parametrize("solver", [bmrm, ocas])
def test_qp_methods_reach_the_optimum(solver, lam, loss, intercept):
    make, optimum = case(loss, lam, intercept)
    trial = drive(make, solver, tol=1e-7)
    assert_brackets(trial, optimum)
    assert not trial.run.notes


def one_slack_steps(X, y, C):
    """Algorithm 1 of Joachims (2006): each w, with the value of the one-slack program that gave it."""
    w, slack, constraints = cp.Variable(X.shape[1]), cp.Variable(nonneg=True), []
    while True:
        value = clarabel(cp.sum_squares(w) / 2 + C * slack, constraints)
        yield w.value, value
        violated = y * (X @ w.value) < 1
        constraints.append((violated * y) @ X / len(y) @ w >= violated.mean() - slack)


@pytest.mark.parametrize("solver", [bmrm, svmperf])
def test_the_steps_on_the_binary_hinge_are_those_of_joachims(solver):
    data, lam = binary_data(), 0.01
    problem = Hinge(data, lam)
    steps = solver(problem, Run(problem.start()))
    for t, step, (w, value) in zip(
        range(12), steps, one_slack_steps(data.X, data.y, C=1 / lam), strict=False
    ):
        assert step.iterate == pytest.approx(w, abs=1e-5)
        assert t == 0 or step.lower_bound == pytest.approx(lam * value, abs=1e-7)
    assert t == 11


@pytest.mark.parametrize(("loss", "intercept"), WITH_AND_WITHOUT_INTERCEPT)
def test_dual_line_search_reaches_the_optimum(loss, intercept):
    make, optimum = case(loss, 0.1, intercept)
    assert_brackets(drive(make, bmrm_dual_ls, tol=1e-3), optimum)


@pytest.mark.parametrize("regularizer", slow_except(["p_norm", "entropy", "unnormalized_entropy"], "entropy"))
@pytest.mark.parametrize(
    ("loss", "lam", "intercept"), [*((k, 0.05, False) for k in LOSSES), (Hinge, 1e-5, True)]
)
def test_other_regularizers(regularizer, loss, lam, intercept):
    make, optimum = case(loss, lam, intercept, regularizer)
    assert_brackets(drive(make, bmrm, tol=1e-6, max_iterations=300), optimum, slack=1e-8)
    for solver in (ocas, bmrm_dual_ls):
        assert refusal(solver, make(), SETTINGS) == "it needs the quadratic regularizer"


@pytest.mark.parametrize("limit", [{"max_planes": 3}, {"max_planes": 6}, {"memory_gib": 5 * 8 / 2**27}])
@pytest.mark.parametrize(("solver", "regularizer"), [(bmrm, "l2"), (ocas, "l2"), (bmrm, "p_norm")])
def test_a_full_bundle_converges_and_says_what_it_gave_up(solver, regularizer, limit):
    make, optimum = case(Hinge, 0.05, False, regularizer)
    trial = drive(make, solver, tol=1e-3, **limit)
    assert_brackets(trial, optimum)
    assert max(point["planes"] for point in trial.points) <= 6
    assert trial.points[-1]["dropped_planes"] > 0
    assert len(trial.run.notes) == 1 and "bundle was full" in trial.run.notes[0]
    assert np.diff([point["epsilon"] for point in trial.points]).max() <= 1e-12


@pytest.mark.parametrize("solver", [bmrm, ocas, bmrm_dual_ls])
def test_a_warm_start_is_the_first_point_and_leads_to_the_optimum(solver):
    make, optimum = case(Hinge, 0.1)
    trial = Trial(make(), Run(np.full(8, 3.0), tol=1e-3, max_iterations=5000))
    trial.complete(make(), solver)
    assert trial.points[0]["objective"] == make().objective(np.full(8, 3.0))
    assert_brackets(trial, optimum)


@pytest.mark.parametrize("solver", [bmrm, ocas, bmrm_dual_ls])
def test_a_negative_risk_gets_no_zero_plane(solver):
    class Lowered(Logistic):
        risk_floor = -np.inf

        def loss(self, scores):
            value, slopes = super().loss(scores)
            return value - 5, slopes

    trial = drive(partial(Lowered, binary_data(), 0.1), solver)
    assert_brackets(trial, case(Logistic, 0.1)[1] - 5)


@pytest.mark.parametrize("loss", [Hinge, Logistic])
@pytest.mark.parametrize("solver", [bmrm, ocas])
def test_an_unreachable_tolerance_ends_at_rounding_level(solver, loss):
    trial = drive(case(loss, 1e-2)[0], solver, tol=0.0, max_iterations=1000)
    assert trial.status != "budget"
    assert trial.objective - trial.lower_bound < 1e-12


@pytest.mark.parametrize("solver", [bmrm, ocas])
def test_badly_scaled_and_repeated_features(solver):
    data = binary_data()
    data = replace(data, X=np.c_[data.X * np.logspace(-2, 3, 8), data.X[:, :2], np.zeros(60)])
    assert_brackets(drive(partial(Hinge, data, 1e-6), solver, tol=1e-4), hinge_optimum(data, 1e-6))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("solver", [bmrm, ocas, bmrm_dual_ls])
def test_overflow_is_an_error_with_advice(solver):
    data = binary_data()
    with pytest.raises(SolverError, match="scale the features"):
        drive(partial(Hinge, replace(data, X=data.X * 1e200), 1e-3), solver)


@pytest.mark.parametrize(
    "bad", [{"max_planes": 2}, {"memory_gib": 1e-9}, {"memory_gib": np.nan}, {"mu": 0.0}]
)
def test_bad_settings_are_refused(bad):
    assert next(iter(bad)) in refusal(ocas, Hinge(binary_data(), 0.1), SETTINGS | bad)
