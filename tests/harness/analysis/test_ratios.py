import math

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import Setting, coverage
from harness.analysis.interval import Interval
from harness.analysis.ratios import geometric_mean, median, ratio_of_medians

A, B = np.exp(np.random.default_rng(0).normal(size=(2, 12)))


def spans(values):
    return [Interval.of(value) for value in values]


def test_the_intervals_are_scipys():
    student = stats.ttest_1samp(np.log(A), 0).confidence_interval()
    assert geometric_mean(spans(A)).interval == pytest.approx(np.exp(student))
    for others, pooled in ((B[:4], False), (B[:1], True)):
        expected = stats.ttest_ind(np.log(A), np.log(others), equal_var=pooled).confidence_interval()
        assert geometric_mean(spans(A), spans(others)).interval == pytest.approx(np.exp(expected))
    assert median(spans(A)).interval == pytest.approx(stats.quantile_test(A).confidence_interval())
    assert median(spans(A[:5])).interval is None is geometric_mean(spans(A[:1]), spans(B[:1])).interval


def test_a_ratio_of_medians_has_an_interval_that_covers_each_of_scipys():
    found = ratio_of_medians(spans(A), spans(B), tail=0.01)
    ours, theirs = (stats.quantile_test(sample).confidence_interval(0.98) for sample in (A, B))
    assert found.value == pytest.approx([np.median(A) / np.median(B)] * 2)
    assert found.interval == pytest.approx((ours.low / theirs.high, ours.high / theirs.low))
    welch = stats.ttest_ind(np.log(A[:2]), np.log(B[:2]), equal_var=False).confidence_interval(0.98)
    assert ratio_of_medians(spans(A[:2]), spans(B[:2]), tail=0.01).interval == pytest.approx(np.exp(welch))


def test_a_bound_leaves_the_mean_open_on_its_side_alone():
    values = [*spans(A), Interval(50, math.inf)]
    assert geometric_mean(values).value == pytest.approx((stats.gmean([*A, 50]), math.inf))
    assert median(values) == median(spans([*A, 50]))


@pytest.mark.parametrize(
    "setting",
    [
        Setting("", seeds=(5, 1)),
        Setting("", datasets=3, cases=4),
        Setting("", seeds=(5, 5), budget=1.5),
        Setting("", seeds=(2, 2), baselines=4),
    ],
)
def test_the_interval_holds_the_true_ratio(setting):
    assert 0.92 < coverage(setting, 300)[2] < (0.99 if setting.budget == math.inf else 1.01)
