"""One format for all the numbers of a column, and one unit for all the times of a table."""

import math
import re
import statistics
from collections.abc import Iterable
from typing import NamedTuple

from harness.analysis.interval import Interval

_SECONDS = re.compile(r"\b(s|secs?|[sS]econds?)\b")


class Format(NamedTuple):
    """How a number is written. By default, it has three significant digits whatever its neighbours have."""

    #: A format specification of Python's.
    form: str | None = None
    #: What the number is multiplied by, to give it in the column's unit.
    factor: float = 1.0

    @classmethod
    def common_to(cls, values: Iterable[Interval], factor: float = 1.0) -> "Format":
        """Choose the decimals that give the smallest value three digits, or two if the largest gets long.

        Values that are too small or too far apart for that all get an exponent.
        """
        sizes = [size * factor for size in _sizes(values)]
        if all(math.isclose(size, round(size)) and size < 1e9 for size in sizes):
            return cls(".0f", factor)
        least, most = (math.floor(math.log10(size)) for size in (min(sizes), max(sizes)))
        for digits, longest in ((3, 4), (2, 7)):
            decimals = max(digits - 1 - least, 0)
            if most >= -3 and max(most, 0) + 1 + decimals <= longest:
                return cls(f".{decimals}f", factor)
        return cls(".2e", factor)

    def text(self, value: Interval) -> str:
        return Interval(value.low * self.factor, value.high * self.factor).text(self.form)


class TimeUnit(NamedTuple):
    symbol: str
    per_second: float

    @classmethod
    def suiting(cls, seconds: Iterable[Interval]) -> "TimeUnit":
        """Choose milliseconds if most of the times are below a second."""
        return cls("ms", 1e3) if statistics.median(_sizes(seconds) or [1]) < 1 else cls("s", 1.0)

    def heading(self, name: str) -> str:
        """Put the unit in a heading, in place of any seconds that it names."""
        if not _SECONDS.search(name):
            return f"{name} ({self.symbol})"
        return name if self.symbol == "s" else _SECONDS.sub(self.symbol, name)


def _sizes(values: Iterable[Interval]) -> list[float]:
    """The magnitudes that are neither 0 nor infinite. A range counts at its upper end, if it has one."""
    ends = (value.high if value.high < math.inf else value.low for value in values)
    return [abs(end) for end in ends if end and math.isfinite(end)]
