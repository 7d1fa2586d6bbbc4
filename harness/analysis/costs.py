"""What a run spent to reach a target, as `compare` and the ranking of solvers count it."""

import math

import numpy as np

from harness.analysis.interval import Interval
from harness.analysis.ratios import ANYTHING
from harness.analysis.record import TracedRecord
from harness.store.packs import is_kept_target


def cost(run: TracedRecord, column: str, target: float) -> Interval:
    """A run that ended short of the target, for whatever reason, would have needed more than it had spent."""
    clock = run.along(column)
    if run.bracket.blank or np.isnan(clock).all():
        return ANYTHING
    perhaps, surely = run.within(target)
    least = run.until(perhaps, clock, kept=is_kept_target(target)).low if perhaps.any() else clock.max()
    return Interval(float(least), float(clock[surely].min() if surely.any() else math.inf))


def starts_within(run: TracedRecord, target: float) -> bool:
    return bool(run.within(target)[1][:1].any())
