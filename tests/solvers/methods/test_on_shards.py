"""Solvers on rows in shards, against the same solvers in one process and against Clarabel."""

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse

import riskbench
from solvers.linalg.piecewise import minimise_piecewise
from solvers.linalg.shards import rounds
from solvers.linalg.shards.search import least_root
from tests.clusters import in_shards
from tests.support import clarabel

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 5))
SIGNAL = X @ RNG.normal(size=5) + 0.5 + RNG.normal(size=120)
SIGNS, CODES, LAM = np.sign(SIGNAL), np.digitize(SIGNAL, [-1, 1]), 0.02
TRUTH, COUNTS = np.eye(3)[CODES], RNG.poisson(np.exp(SIGNAL / 2))
#: Each loss's labels, and its value for each row as CVXPY takes it.
LOSSES = {
    "hinge": (SIGNS, lambda f: cp.pos(1 - cp.multiply(SIGNS, f))),
    "squared_hinge": (SIGNS, lambda f: cp.pos(1 - cp.multiply(SIGNS, f)) ** 2),
    "logistic": (SIGNS, lambda f: cp.logistic(-cp.multiply(SIGNS, f))),
    "least_squares": (SIGNAL, lambda f: (f - SIGNAL) ** 2 / 2),
    "huber": (SIGNAL, lambda f: cp.huber(f - SIGNAL) / 2),
    "quantile": (SIGNAL, lambda f: cp.abs(f - SIGNAL) / 2),
    "epsilon_insensitive": (SIGNAL, lambda f: cp.pos(cp.abs(f - SIGNAL) - 0.1)),
    "poisson": (COUNTS, lambda f: cp.exp(f) - cp.multiply(COUNTS, f)),
    "softmax": (CODES, lambda f: cp.log_sum_exp(f, axis=1) - cp.sum(cp.multiply(TRUTH, f), axis=1)),
    "crammer_singer": (
        CODES,
        lambda f: cp.max(f + 1 - TRUTH, axis=1) - cp.sum(cp.multiply(TRUTH, f), axis=1),
    ),
}


def both(X, y, **options):
    return [riskbench.solve(*rows, **options) for rows in ((X, y), in_shards(X, y))]


def assert_same_optimum(local, sharded):
    assert sharded.status == "converged"
    assert sharded.lower_bound <= local.objective and local.lower_bound <= sharded.objective


@pytest.mark.parametrize("regularizer, l1_ratio", [("l2", 0.0), ("l1", 1.0), ("elastic_net", 0.5)])
@pytest.mark.parametrize("loss", LOSSES)
def test_auto_certifies_the_optimum_that_clarabel_finds(loss, regularizer, l1_ratio):
    (y, values), intercept = LOSSES[loss], loss != "crammer_singer" and regularizer != "elastic_net"
    outputs = (3,) * (y is CODES)
    w, b = cp.Variable((5, *outputs)), cp.Variable((1, *outputs))
    penalty = l1_ratio * cp.sum(cp.abs(w)) + (1 - l1_ratio) / 2 * cp.sum_squares(w)
    optimum = clarabel(LAM * penalty + cp.sum(values(X @ w + np.full((120, 1), 1.0 * intercept) @ b)) / 120)
    options = {"problem": loss, "lam": LAM, "regularizer": regularizer, "intercept": intercept}
    result = riskbench.solve(*in_shards(X, y), **options)
    assert result.status == "converged"
    assert result.lower_bound - 1e-8 <= optimum <= result.objective + 1e-8


@pytest.mark.parametrize("problem, width", [("hinge", 5000), ("l1_logistic", 400)])
def test_auto_takes_wide_sparse_rows(problem, width):
    """The first takes conjugate gradients, and the second a working set."""
    wide = sparse.random_array((120, width), density=0.01, random_state=1, format="csr")
    assert_same_optimum(*both(wide, SIGNS, problem=problem, lam=2e-3, intercept=True))


def test_a_feature_that_the_sampled_hessian_misses_costs_few_rounds():
    rng = np.random.default_rng(2)
    rows = np.column_stack([rng.normal(size=9000), np.arange(9000) % 900 == 7])
    y = rows @ [1.0, 50.0] + rng.normal(size=9000)
    shards, labels = in_shards(rows, y, Watched)
    options = {"problem": "least_squares", "lam": 1e-8, "intercept": True}
    assert_same_optimum(riskbench.solve(rows, y, **options), riskbench.solve(shards, labels, **options))
    assert len(shards.shards.lengths) < 30


def test_a_column_far_from_zero_and_gross_outliers_cost_no_accuracy():
    local, sharded = both(X + np.array([1e9, 0, 0, 0, 0]), SIGNAL + 1e9, problem="huber", intercept=True)
    assert_same_optimum(local, sharded)
    local, sharded = both(X, np.append(SIGNAL[:-1], 1e13), problem="quantile", lam=LAM, intercept=True)
    np.testing.assert_allclose(sharded.w, local.w, atol=0.02)


PAIRS = [
    *[(solver, "hinge", {}) for solver in ("bmrm", "bmrm_dual_ls", "ocas", "agm_inf", "agm_one", "pragam")],
    *[(solver, "logistic", {}) for solver in ("sublbfgs", "scipy_lbfgs", "hybrid", "fista", "pragam")],
    *[(solver, "l1_logistic", {}) for solver in ("owlqn", "owlqn_star", "fista", "agm_inf")],
    *[(solver, "quantile", {}) for solver in ("ocas", "agm_one", "pragam")],
    *[("agm_inf", "hinge", {"scheme": scheme}) for scheme in ("dual", "smooth_dual")],
    ("agm_inf", "hinge", {"prox": "spectral", "adaptive": False}),
    ("agm_one", "softmax", {}),
    ("agm_one", "elastic_net", {}),
]


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("solver, problem, settings", PAIRS)
def test_iterates_agree_with_a_local_run_to_rounding(solver, problem, settings, intercept):
    """They start away from 0, where every row of a class has the same kink in the intercept."""
    y = LOSSES.get(problem.removeprefix("l1_"), [SIGNAL])[0]
    options = {"problem": problem, "lam": LAM, "intercept": intercept, "solver_options": settings}
    w0 = np.linspace(-0.1, 0.2, 15 if y is CODES else 5)
    local, sharded = both(X, y, solver=solver, max_iterations=5, w0=w0, **options)
    np.testing.assert_allclose(sharded.w, local.w, atol=1e-7)
    np.testing.assert_allclose(sharded.objective, local.objective, rtol=1e-9)


def test_sublbfgs_reaches_the_optimum_of_the_hinge():
    """Rounding decides on which side of its kink a step lands, so the paths soon part."""
    best = riskbench.solve(X, SIGNS, lam=LAM, tol=1e-9)
    local, sharded = both(X, SIGNS, lam=LAM, solver="sublbfgs", max_iterations=2)
    np.testing.assert_allclose(sharded.w, local.w, atol=1e-12)
    result = riskbench.solve(*in_shards(X, SIGNS), lam=LAM, solver="sublbfgs", max_iterations=30)
    assert result.lower_bound <= best.objective and result.objective <= best.objective * (1 + 1e-4)


class Watched(rounds.LocalShards):
    """Its last shard loses all that it has computed before each of the rounds in `losses`."""

    losses = ()

    def __init__(self, shards):
        super().__init__(shards)
        self.lengths = []

    def run(self, program, numbers):
        if len(self.lengths) in self.losses:
            self._shards[-1].cache = "", {}
        self.lengths.append(len(program.steps))
        return super().run(program, numbers)


@pytest.mark.parametrize("solver", ["auto", "ocas", "pragam", "agm_one"])
def test_a_shard_that_loses_its_arrays_gives_the_very_same_answer(solver):
    results = []
    for losses in ((), (20, 45, 46, 70)):
        rows, y = in_shards(X, SIGNS, Watched)
        rows.shards.losses = losses
        results.append(riskbench.solve(rows, y, lam=LAM, solver=solver, max_iterations=20))
    assert len(rows.shards.lengths) > 70
    assert np.array_equal(results[0].w, results[1].w) and results[0].lower_bound == results[1].lower_bound


def test_a_long_run_has_little_to_repeat_and_holds_few_arrays():
    rows, y = in_shards(X, SIGNS, Watched)
    rows.shards.losses = (900,)
    riskbench.solve(rows, y, lam=1e-4, solver="agm_inf", max_iterations=200)
    assert 30 < max(rows.shards.lengths) < 300 and len(rows.shards.lengths) > 900
    assert len(rows.shards._shards[0].cache[1]) < 30


@pytest.mark.parametrize("curvature", [0.0, 1e-3, 50.0])
@pytest.mark.parametrize("digits", [1, 16])
def test_the_line_search_is_exact_in_a_few_rounds(curvature, digits):
    knots = np.exp(np.random.default_rng(1).normal(size=20_000) * 5).round(digits)
    rows, values = in_shards(np.ones((len(knots), 1)), knots, Watched)
    for slope in (-0.5, -7000.5, -19_999.5, -30_000.0):
        before = len(rows.shards.lengths)
        found = least_root(slope, curvature, values, np.ones_like(values))
        assert found == minimise_piecewise(slope, curvature, knots.copy(), np.ones(len(knots)))
        assert len(rows.shards.lengths) - before <= 4


@pytest.mark.parametrize(
    "solver, problem", [("saga", "logistic"), ("dual_cd", "hinge"), ("sklearn", "hinge")]
)
@pytest.mark.slow
def test_a_solver_that_needs_single_rows_is_refused_with_those_that_fit(solver, problem):
    with pytest.raises(riskbench.InputError, match=r"rows.*Solvers that can: agm_inf, .*auto, .*bmrm"):
        riskbench.solve(*in_shards(X, SIGNS), problem=problem, solver=solver)


def test_other_problems_are_restated_or_refused():
    assert_same_optimum(*both(X, CODES, problem="multiclass_hinge", lam=LAM))
    assert_same_optimum(*both(X, SIGNS, problem="l1_hinge", penalty_factor=[1, 2, 3, np.inf, 50], lam=LAM))
    with pytest.raises(riskbench.InputError, match="penalty_factor of 0"):
        riskbench.solve(*in_shards(X, SIGNS), penalty_factor=[0, 1, 1, 1, 1])
    for problem in ("kernel_hinge", "roc_area", "multilabel_hinge"):
        with pytest.raises(riskbench.InputError, match="needs all rows in one process"):
            riskbench.solve(*in_shards(X, SIGNS), problem=problem)
