import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.analysis.costs import cost
from harness.analysis.expressions import Scope
from harness.analysis.interval import NEVER, Interval
from harness.analysis.record import TracedRecord, records_of
from solvers.runtime.errors import InputError
from tests.harness.stored import frames, run, select

BUMPY = run(
    errors=[1, 5, 0.01, 0.5],
    trace={"test_error": [0.5, 0.4, 0.2, 0.1], "lower_bound": [-np.inf, 0, 0.5, 1]},
    **{"solver.m": 15},
)


def scope(*stored):
    selection = select(*stored)
    return selection.scope(selection.records[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("least(suboptimality)", [1, 1, 0.01, 0.01]),
        ("at_best(test_accuracy)", [50, 50, 80, 80]),
        ("previous(iteration)", [np.nan, 0, 1, 2]),
        ("summed(previous(iteration))", [0, 0, 1, 3]),
        ("gap", [np.nan, 2, 0.51, 0.01]),
        ("iteration * solver.m / last(iteration)", [0, 5, 10, 15]),
        ("solver == 'bmrm' and 0 < iteration < 3", [0, 1, 1, 0]),
    ],
)
def test_values_at_each_point(text, expected):
    np.testing.assert_allclose(scope(BUMPY).along(text), expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("objective", 1.01),
        ("last(objective)", 1.5),
        ("test_error", 0.1),
        ("last(test_error, iteration <= 1)", 0.4),
        ("time_to(0.02)", 2),
        ("until(gap <= 0.1, iteration)", 3),
        ("slope(3 * iteration + 1, iteration)", 3),
        ("fit(objective, iteration)", np.corrcoef([1, 5, 0.01, 0.5], range(4))[0, 1] ** 2),
        ("lam in [1e-3, 1e-4] and dataset not in ['web8']", 1),
        ("until(unrecorded < 1, iteration)", np.nan),
    ],
)
def test_one_number_a_run(text, expected):
    np.testing.assert_allclose(scope(BUMPY).interval(text), [expected, expected])


@pytest.mark.parametrize(
    "text", ["__import__('os')", "lam.real()", "[x for x in lam]", "lam ^ 2", "solver * 2"]
)
def test_other_python_is_refused(text):
    with pytest.raises(InputError):
        scope(BUMPY).value(text)


def test_a_miss_is_a_lower_limit_unless_the_solver_gave_up():
    assert scope(run(errors=[1, 0.5, 0.1])).interval("time_to(0.02)") == Interval(2, math.inf)
    assert scope(run(errors=[1, 0.5, 0.1], status="stalled")).interval("time_to(0.02)") == NEVER
    assert scope(run(errors=[], status="failed")).interval("time_to(0.02)").blank


def test_of_takes_the_fastest_median_on_the_same_case_and_machine():
    peers = [run("a", step=step, seed=seed) for seed, step in enumerate([2, 3, 70])] + [run("b", step=4)]
    elsewhere = [run("c", step=0.1, **{key: 7}) for key in ("lam", "dataset", "machine")]
    ours = scope(run("auto"), *peers, *elsewhere, run("auto", step=5, lam=7))
    assert ours.value("of(solver != 'auto', time_to(0.02))") == 6
    assert ours.value("of(lam == 7, time_to(0.02))") == 10
    assert math.isnan(ours.value("of(solver == 'absent', time_to(0.02))"))


ranges = st.lists(st.integers(-5, 5), min_size=3, max_size=3).map(sorted)


@given(ranges, ranges, st.sampled_from(["a - b", "a * b", "a / b", "abs(a) + b ** 2", "a == b", "not a < b"]))
def test_a_range_holds_every_value_that_its_inputs_allow(a, b, text):
    record = TracedRecord({})
    exact = Scope(record, given={"a": float(a[1]), "b": float(b[1])}).value(text)
    low, high = Scope(
        record, given={"a": Interval(*map(float, a[::2])), "b": Interval(*map(float, b[::2]))}
    ).interval(text)
    assert not math.isfinite(exact) or low <= exact <= high


def test_time_to_is_certified_and_says_when_the_bracket_is_too_wide():
    errors = [1, 0.015, 0.001]
    stored = [
        run("tight", errors),
        run("wide", errors, lam=1.0, optimum_lower=0.99),
        run("far", [1, 0.5], lam=1.0, optimum_lower=0.99),
        run("none", errors, lam=2.0, optimum_lower=np.nan, optimum_upper=np.nan),
        run("rerun", [1, 0.01, 0.001], trace={"cpu_seconds": [0, 5, 4]}),
        run("failed", [], status="failed"),
    ]
    records = records_of(*frames(*stored))
    assert [cost(r, "cpu_seconds", 0.02).high for r in records] == [1, 2, math.inf, math.inf, 4, math.inf]
    assert [r.in_doubt(0.02) for r in records] == [False, True, False, True, False, False]


def test_a_negative_or_zero_optimum():
    negative = run(errors=[-2, -2.97, -2.99], optimum_lower=-2.0, optimum_upper=-2.0)
    zero = run(errors=[0, -0.9, -0.99], optimum_lower=0.0, optimum_upper=0.0, absolute_gap=True, lam=1.0)
    assert [cost(r, "iteration", 0.02).high for r in records_of(*frames(negative, zero))] == [1, 2]


def test_recent_averages_over_the_last_fifth_of_the_iterations():
    swinging = run(errors=[1] * 11, trace={"test_error": [0.0, 1.0] * 5 + [0.0]})
    np.testing.assert_allclose(
        scope(swinging).along("recent(test_error)"), [0, 1, 0, 1, 0, *[0.5] * 5, 1 / 3]
    )
