from decimal import Decimal

import pytest

from benchmarks.differential.case import Outcome, verdicts
from benchmarks.differential.families import families
from benchmarks.differential.runner import FAULTS, records
from solvers.problems.base import Problem


@pytest.mark.parametrize(
    ("status", "bound", "value", "verdict"),
    [
        ("converged", 0.5, "0.5000001", "converged"),
        ("stalled", 0.5000000000000001, "0.7", "false bound"),
        ("converged", 0.4, "0.500001", "false converged"),
        ("budget", 0.4, "0.7", "budget"),
    ],
)
def test_an_attained_value_decides_the_verdict(status, bound, value, verdict):
    outcome = Outcome(status, bound, Decimal(value), Decimal(value))
    assert verdicts({"tried": outcome}, Decimal("0.5")) == {"tried": verdict}
    witness = Outcome("budget", 0.0, Decimal("0.5"))
    assert verdicts({"tried": outcome, "other": witness}, Decimal(9))["tried"] == verdict


def faults(found):
    return [record for record in found if record["verdict"] in FAULTS]


@pytest.mark.parametrize("family", families())
def test_auto_certifies_a_harsh_case_of_each_problem(family):
    (record,) = records(family, 3, only=["auto"])
    assert record["verdict"] == "converged", record


@pytest.mark.parametrize(
    ("family", "seed"),
    [
        pytest.param("precision_at_k", 8, id="an optimum of 1e-20"),
        pytest.param("precision_at_k", 47, id="an active labeling with no margin"),
        pytest.param("precision_at_k", 27, id="offsets that cancel between columns"),
        pytest.param("f1", 2, id="a huge column beside a tiny lam"),
        pytest.param("slack_rescaled", 97, id="the same with several classes"),
        pytest.param("chain_hinge", 9, id="a separable chain"),
        pytest.param("chain_crf", 87, id="a small smooth risk"),
        pytest.param("nu_hinge", 99, id="tangents that pass through the origin"),
        pytest.param("kernel_hinge", 51, id="a separable kernel SVM"),
        pytest.param("elastic_net", 69, id="a ball beside an offset"),
    ],
)
@pytest.mark.slow
def test_auto_certifies_where_terms_cancel(family, seed):
    """The exact objective of the returned point must itself be within the tolerance of the bound."""
    (record,) = records(family, seed, only=["auto"])
    assert record["verdict"] == "converged", record
    assert record["value"] - record["bound"] <= 1.01e-6 * abs(record["value"])


@pytest.mark.parametrize("family", ["huber", "kernel_hinge", "multiclass_hinge"])
def test_no_solver_is_wrong_on_a_harsh_case(family):
    found = list(records(family, 8, peers=False))
    assert len(found) > 2
    assert not faults(found)


@pytest.mark.parametrize(
    ("family", "seed", "solver"),
    [
        ("crammer_singer", 2013, "sdca"),
        ("least_squares", 3008, "bfgs"),
        ("least_squares", 4037, "auto"),
        ("lpboost", 6022, "auto"),
        ("precision_at_k", 6030, "ocas"),
        ("precision_at_k", 6059, "hybrid"),
        ("squared_hinge", 6039, "auto"),
        ("hinge", 7015, "auto"),
        ("quantile", 7022, "auto"),
        ("kernel_hinge", 7033, "smo"),
        pytest.param("softmax", 8016, "owlqn_r", id="a first trial step 1e39 times too long"),
        pytest.param("softmax", 0, "bmrm", id="intercepts that ran off along a flat line"),
        pytest.param("least_squares", 7, "scipy_lbfgs", id="a gradient of 0 and an objective rounded up"),
        pytest.param("nu_hinge", 2, "bfgs", id="backtracking at a kink where the objective is 0"),
        pytest.param("kernel_chain_crf", 62092, "auto", id="symmetries far larger than the slopes"),
        pytest.param("nu_hinge", 62026, "auto", id="half of the columns huge"),
        pytest.param("roc_area", 63057, "auto", id="scores carried from a far larger point"),
        pytest.param("chain_crf", 65034, "auto", id="a huge score that all labels share"),
        pytest.param("kernel_chain_crf", 62015, "auto", id="a cut at a point that overflows"),
        pytest.param("epsilon_insensitive", 65056, "auto", id="an entropy that is exactly 0"),
        pytest.param("poisson", 65064, "auto", id="an objective that overflows 100 digits"),
        pytest.param("hinge", 65169, "auto", id="a bound with more digits than the objective"),
        pytest.param("crammer_singer", 65383, "auto", id="the same, with several classes"),
    ],
)
@pytest.mark.slow
def test_a_case_that_once_had_a_fault(family, seed, solver):
    found = list(records(family, seed, only=[solver]))
    assert len(found) == 1
    assert not faults(found)


def test_a_bound_that_is_too_high_by_a_hair_is_caught(monkeypatch):
    monkeypatch.setattr(Problem, "approximation_error", lambda self, value: -1e-11)
    (record,) = records("least_squares", 7, only=["scipy_lbfgs"])
    assert record["verdict"] == "false bound"
