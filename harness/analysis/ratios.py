"""Estimates and confidence intervals for ratios, some of which are only known to lie between bounds.

Each lower end comes from the lower bounds and each upper end from the upper ones. As the true mean or
median lies between those of the bounds, the interval holds whatever the unfinished runs would have taken.
`tail` is the chance that an interval misses on one side.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from harness.analysis.interval import TAIL, Interval, combine, extent, median_interval, scatter
from solvers.linalg.data import Array

ANYTHING = Interval(0.0, math.inf)


class Estimate(NamedTuple):
    value: Interval
    #: None where there are too few values for one.
    interval: Interval | None


def geometric_mean(
    values: Sequence[Interval], divided_by: Sequence[Interval] = (), tail: float = TAIL
) -> Estimate:
    """Estimate a geometric mean, or the ratio of those of two independent samples.

    The confidence interval is Student's on the logarithms, or Welch's for two samples. One of the two may
    be a single value, which is then taken to vary as the others do.
    """
    with np.errstate(divide="ignore"):
        above, below = (
            np.log(np.array(intervals, dtype=float).reshape(-1, 2)) for intervals in (values, divided_by)
        )
    low, low_error = _mean([above[:, 0], -below[:, 1]], -math.inf, tail)
    high, high_error = _mean([above[:, 1], -below[:, 0]], math.inf, tail)
    with np.errstate(over="ignore"):
        value, interval = (
            Interval(*np.exp(e).tolist()) for e in ([low, high], [low - low_error, high + high_error])
        )
    return Estimate(value, interval if max(len(above), len(below)) > 1 else None)


def ratio_of_medians(above: Sequence[Interval], below: Sequence[Interval], tail: float = TAIL) -> Estimate:
    """Estimate the ratio of the medians of two independent samples.

    The confidence interval covers the ratio of any two points of the samples' `scatter`. A small sample's
    range is too narrow for that to be enough, so the interval then covers Welch's too.
    """
    value = _quotient(combine(above), combine(below))
    interval = _quotient(scatter(above, tail), scatter(below, tail))
    if median_interval(above, tail) and median_interval(below, tail):
        return Estimate(value, interval)
    welch = geometric_mean(above, below, tail).interval
    return Estimate(value, welch and extent([interval, welch]))


def _quotient(above: Interval, below: Interval) -> Interval:
    return Interval(
        above.low / below.high if below.high else 0.0, above.high / below.low if below.low else math.inf
    )


def median(ratios: Sequence[Interval], tail: float = TAIL) -> Estimate:
    """Estimate a median of ratios. Between two, it is their geometric mean, so that it can be inverted."""
    lows, highs = np.sort(np.array(ratios, dtype=float), axis=0).T
    middle = [Interval(lows[place], highs[place]) for place in ((len(ratios) - 1) // 2, len(ratios) // 2)]
    return Estimate(geometric_mean(middle).value, median_interval(ratios, tail))


def summary(
    ratios: Sequence[Estimate], datasets: Sequence[Hashable], tail: float = TAIL
) -> tuple[Estimate, Estimate]:
    """The geometric mean and the median of the cases' ratios, over datasets if there are several.

    The cases of one dataset are alike, and as independent evidence would give far too narrow an interval.
    So each of several datasets counts once. A single dataset has its cases, and a single case its seeds.
    """
    members = defaultdict(list)
    for ratio, dataset in zip(ratios, datasets, strict=True):
        members[dataset].append(ratio.value)
    units = list(members.values()) if len(members) > 1 else [[ratio.value] for ratio in ratios]
    means, medians = ([average(unit).value for unit in units] for average in (geometric_mean, median))
    return geometric_mean(means, tail=tail) if len(units) > 1 else ratios[0], median(medians, tail)


def deciding(mean: Estimate, median: Estimate) -> Estimate:
    """Choose the estimate that decides a comparison.

    One run that missed the target leaves the mean unbounded on one side, but seldom the median.
    """
    return median if median.interval and not mean.value.exact else mean


def _mean(samples: list[Array], unbounded: float, tail: float) -> tuple[float, float]:
    """The sum of the samples' means, and the half-width of its interval."""
    samples = [sample for sample in samples if len(sample)]
    if not all(np.isfinite(sample).all() for sample in samples):
        return unbounded, 0.0
    mean = sum(float(sample.mean()) for sample in samples)
    spreads = [(float(s.var(ddof=1)) / len(s), len(s) - 1) for s in samples if len(s) > 1]
    if not (variance := sum(part for part, _ in spreads)):
        return mean, 0.0
    freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in spreads)
    if len(spreads) < len(samples):
        variance *= 1 + max(map(len, samples))
    return mean, float(stats.t.ppf(1 - tail, freedom)) * math.sqrt(variance)
