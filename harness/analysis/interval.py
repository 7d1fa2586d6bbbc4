"""Numbers that are only known to lie in a range, such as the time of a run that ran out of budget."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np

#: The chance that a 95% confidence interval misses on one side.
TAIL = 0.025


class Interval(NamedTuple):
    """A closed range. As a truth value, (0, 1) means that the stored runs cannot tell."""

    low: float
    high: float

    @classmethod
    def of(cls, value: Any) -> "Interval":
        return value if isinstance(value, Interval) else cls(float(value), float(value))

    @property
    def blank(self) -> bool:
        return math.isnan(self.low)

    @property
    def exact(self) -> bool:
        return self.low == self.high

    def text(self, form: str | None = None) -> str:
        if self.blank:
            return "–"
        low, high = number(self.low, form), number(self.high, form)
        if low == high:
            return low
        if self.high == math.inf:
            return f"> {low}" if self.low > 0 else "unknown"
        return f"< {high}" if self.low in (0, -math.inf) else f"{low} to {high}"


BLANK = Interval(math.nan, math.nan)
NEVER = Interval(math.inf, math.inf)
UNDECIDED = Interval(0.0, 1.0)


def number(value: float, form: str | None = None) -> str:
    """Write a number to three significant digits, unless it is whole or a format is given."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if form is None:
        whole = (value == round(value) and abs(value) < 1e9) or 100 <= abs(value) < 1e6
        form = ".0f" if whole else ".3g"
    return format(round(value) if form.endswith("d") else value, form)


def range_of(function: Callable[..., Any], *arguments: Any) -> Interval:
    """The range of a function that is monotone in each argument, from its values at the corners."""
    intervals = [Interval.of(argument) for argument in arguments]
    if any(interval.blank for interval in intervals):
        return BLANK
    corners = [float(function(*corner)) for corner in product(*intervals)]
    across_zero = intervals[-1].low < 0 < intervals[-1].high
    if any(map(math.isnan, corners)) or (function is np.divide and across_zero):
        positive = function is not np.subtract and all(interval.low >= 0 for interval in intervals)
        return Interval(0.0 if positive else -math.inf, math.inf)
    if function in (np.equal, np.not_equal) and not all(interval.exact for interval in intervals):
        overlap = intervals[0].low <= intervals[1].high and intervals[1].low <= intervals[0].high
        return Interval(0.0, 1.0) if overlap else Interval.of(corners[0])
    if function in (np.abs, np.power) and intervals[0].low < 0 < intervals[0].high:
        corners += range_of(function, 0.0, *intervals[1:])
    return Interval(min(corners), max(corners))


def combine(values: Iterable[Any], how: Callable[[list[float]], float] = statistics.median) -> Interval:
    """The median, or another monotone summary, of those values that are not blank."""
    known = [value for value in map(Interval.of, values) if not value.blank]
    return Interval(how([low for low, _ in known]), how([high for _, high in known])) if known else BLANK


def extent(values: Iterable[Any]) -> Interval:
    """Return the interval from the least of the values to the greatest."""
    values = list(values)
    return Interval(combine(values, min).low, combine(values, max).high)


def median_interval(values: Sequence[Interval], tail: float = TAIL) -> Interval | None:
    """The confidence interval of a median, between order statistics. At 95%, it needs six values."""
    count = len(values)
    ways = accumulate(math.comb(count, below) for below in range(count))
    if not (beyond := sum(way / 2**count <= tail for way in ways)):
        return None
    lows, highs = map(sorted, zip(*values, strict=True))
    return Interval(lows[beyond - 1], highs[-beyond])


def scatter(repeats: Iterable[Interval], tail: float = TAIL) -> Interval:
    """Where the median of some repeats may lie. One solver beats another only if theirs are apart.

    That is the repeats' whole range, until there are enough of them for a narrower confidence interval.
    """
    known = [value for value in repeats if not value.blank]
    return median_interval(known, tail) or extent(known)
