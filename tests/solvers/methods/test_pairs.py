import numpy as np
import pytest
from scipy.sparse import csr_array

import riskbench
from tests.solvers.pairs import LOSSES, MULTICLASS, REGULARIZERS, assert_certified, examples, options
from tests.support import slow_except

SMOOTH = ["squared_hinge", "logistic", "softmax", "least_squares", "huber"]
KINKED = ["hinge", "quantile", "epsilon_insensitive"]
BLOCK_NORMS = ["l2", "l1", "elastic_net", "group_l1"]
plain_and_full = pytest.mark.parametrize("full", [False, True], ids=["plain", "full"])


@plain_and_full
@pytest.mark.parametrize("regularizer", slow_except(REGULARIZERS, "l2", "l1"))
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.slow
def test_auto_certifies_every_pair(loss, regularizer, full):
    assert_certified(loss, regularizer, full)


@plain_and_full
@pytest.mark.parametrize("regularizer", slow_except(BLOCK_NORMS, "elastic_net"))
@pytest.mark.parametrize("loss", slow_except(SMOOTH, "logistic"))
@pytest.mark.parametrize("solver", ["saga", "svrg", "fista", "cd", "agm_inf"])
def test_the_gradient_methods_certify_every_smooth_pair(solver, loss, regularizer, full):
    assert_certified(loss, regularizer, full, solver, 1e-4 if solver == "agm_inf" else 1e-6)


@pytest.mark.parametrize("regularizer", ["l2", "elastic_net"])
@pytest.mark.parametrize("loss", slow_except(LOSSES, "hinge", "softmax"))
@pytest.mark.parametrize(("solver", "full"), [("sdca", False), ("bmrm", True)])
def test_the_dual_methods_certify_every_strongly_convex_pair(solver, full, loss, regularizer):
    assert_certified(loss, regularizer, full, solver, 1e-5)


@plain_and_full
@pytest.mark.parametrize("loss", slow_except(KINKED, "hinge"))
@pytest.mark.parametrize(
    ("solver", "regularizer"),
    [("pragam", "l2"), ("pragam", "elastic_net"), ("agm_one", "group_l1"), ("highs", "l1"), ("ocas", "l2")],
)
def test_the_papers_methods_certify_the_piecewise_linear_losses(solver, regularizer, loss, full):
    assert_certified(loss, regularizer, full, solver, 1e-2 if solver == "agm_one" else 1e-4)


@plain_and_full
@pytest.mark.parametrize("loss", slow_except([*SMOOTH, "poisson"], "logistic"))
@pytest.mark.parametrize(
    ("solver", "regularizer"), [("owlqn", "elastic_net"), ("owlqn", "l1"), ("sublbfgs", "l2")]
)
def test_the_quasi_newton_methods_certify_the_smooth_losses(solver, regularizer, loss, full):
    assert_certified(loss, regularizer, full, solver, 1e-5)


@pytest.mark.parametrize("store", [np.array, csr_array])
@pytest.mark.parametrize("regularizer", ["l2", "l1"])
@pytest.mark.parametrize("loss", slow_except(SMOOTH + KINKED, "logistic", "quantile"))
def test_with_an_intercept_a_moved_column_changes_nothing(loss, regularizer, store):
    X = examples(loss)[0]
    moved = X + np.array([1e6, 0, -3e7, 0, 0, 0])
    result = assert_certified(loss, regularizer, True, X=store(moved))
    expected = riskbench.solve(**options(loss, regularizer, True))
    if loss in SMOOTH and loss not in MULTICLASS:  # The others may have several minimisers.
        np.testing.assert_allclose(result.decision_function(moved), expected.decision_function(X), atol=0.02)


@plain_and_full
@pytest.mark.parametrize(
    ("loss", "regularizer"),
    [
        *((name, "l1") for name in LOSSES),
        *((name, "group_l1") for name in ["huber", "crammer_singer", *KINKED]),
    ],
)
@pytest.mark.filterwarnings("ignore:solve stopped .stalled.*no certified gap")  # The probe takes no step.
@pytest.mark.slow
def test_lam_max_is_the_least_lambda_at_which_w_is_zero(loss, regularizer, full):
    found = []

    def probe(problem, run):
        found.append(problem.lam_max())
        yield riskbench.Step(0, run.w0)

    given = options(loss, regularizer, full)
    zero = riskbench.solve(solver=probe, **given).objective
    above, below = (
        riskbench.solve(tol=1e-9, **given | {"lam": factor * found[0]}) for factor in (1.001, 0.99)
    )
    assert above.lower_bound >= zero * (1 - 1e-8)
    assert below.objective < zero * (1 - 1e-7)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sample_weight": -np.ones(50)}, "a weight must be"),
        ({"sample_weight": np.full(50, np.nan)}, "a weight must be"),
        ({"class_weight": {7: 2}}, "class_weight names 7"),
        ({"l1_ratio": 0.2}, "option of regularizer=elastic_net"),
        ({"regularizer": "elastic_net", "l1_ratio": 2}, "from 0 to 1"),
        ({"regularizer": "group_l1", "groups": [[0, 1], [1, 2]]}, "overlap"),
        ({"regularizer": "elasticnet"}, "elastic_net"),
        ({"problem": "roc_area", "class_weight": "balanced"}, "does not take sample weights"),
        ({"solver": "saga"}, "differentiable"),
        ({"solver": "dual_cd", "class_weight": "balanced"}, "sample weights"),
    ],
)
def test_bad_input_is_refused_by_name(changes, message):
    with pytest.raises(riskbench.InputError, match=message):
        riskbench.solve(**options("hinge", "l2", False) | changes)


def test_softmax_has_a_row_of_weights_and_an_intercept_for_each_class():
    result = riskbench.solve(**options(MULTICLASS[0], "l2", True))
    assert (result.w.shape, result.b.shape) == ((3, 6), (3,))
