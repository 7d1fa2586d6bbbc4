"""One stored run with its trace, and the quantities that follow from the two."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from harness.analysis.interval import BLANK, NEVER, Interval
from harness.containers import group_by
from harness.store.packs import is_kept_target, is_thinned
from solvers.linalg.data import Array

#: A bracket is too wide for a target when its width is more than this fraction of the target.
WIDE_BRACKET = 0.1


@dataclass(eq=False)
class TracedRecord:
    #: The run's columns, without the blank ones.
    run: dict[str, Any]
    #: The numeric columns of all the traces, and this run's rows in them.
    table: Mapping[str, Array] = field(default_factory=dict, repr=False)
    rows: Array = field(default_factory=lambda: np.zeros(0, dtype=int), repr=False)
    #: A figure's `labels`.
    wording: Mapping[str, str] = field(default_factory=dict, repr=False)
    #: Whether it failed while other repeats did not. It then counts as a miss, or their median would flatter.
    is_failed_repeat: bool = False

    def __getitem__(self, name: str) -> Any:
        return self.run.get(name)

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def configuration(self) -> tuple[Any, Any]:
        """The key that seeds and repeats share, unless they ran on different machines."""
        return self["config_id"] or self["run_id"], self["machine"]

    @property
    def stands_in_for(self) -> str:
        """The dataset whose place this run's data takes, if any."""
        substituted = self["requested_dataset"] not in (None, self["dataset"])
        return str(self["requested_dataset"] if substituted else self["stands_in_for"] or "")

    def along(self, name: str) -> Array:
        """Return a quantity at each point. It is NaN where the run does not record it."""
        stored = self.table[name][self.rows] if name in self.table else np.full(self.size, math.nan)
        return DERIVED[name](self) if name in DERIVED and np.isnan(stored).all() else stored

    def traces(self, name: str) -> bool:
        return (name in DERIVED or name in self.table) and not np.isnan(self.along(name)).all()

    @cached_property
    def bracket(self) -> Interval:
        """The interval in which the optimum is certified to lie. It is blank without a lower bound."""
        lower = self.run.get("optimum_lower", -math.inf)
        return Interval(lower, self.run.get("optimum_upper", math.inf)) if lower > -math.inf else BLANK

    @property
    def scale(self) -> float:
        """What a gap is relative to: the least that |J*| can be, or 1 where gaps are absolute."""
        if self["absolute_gap"]:
            return 1.0
        low, high = self.bracket
        return min(abs(low), abs(high)) if low * high > 0 else math.nan

    @property
    def width(self) -> float:
        """The bracket's width, on the scale of `relative_suboptimality`."""
        return (self.bracket.high - self.bracket.low) / self.scale

    def until(self, met: Array, clock: Array, *, kept: bool) -> Interval:
        """Return the clock when a condition is first met, or what the run's end says about that.

        Unless packs have `kept` the first point that meets it, a thinned trace gives only a range.
        """
        if np.isnan(clock).all() and (self.size or not self.is_failed_repeat):
            return BLANK
        if met.any():
            first, arrival = int(met.argmax()), float(clock[met].min())
            skips = first > 0 and np.diff(self.along("iteration"))[first - 1] > 1
            may_hide = skips and not kept and is_thinned(self.run)
            return Interval(min(arrival, float(clock[first - 1])) if may_hide else arrival, arrival)
        if self["status"] == "failed" and not self.is_failed_repeat:
            return BLANK
        return (
            NEVER if self["status"] == "stalled" else Interval(float(np.nanmax(clock, initial=0)), math.inf)
        )

    def within(self, target: float) -> tuple[Array, Array]:
        """Return masks of the points that may have J − J* ≤ target·|J*|, and of those certified to."""
        surely = self.along("relative_suboptimality") <= target
        if self.width <= WIDE_BRACKET * target:
            return surely, surely
        scale = 1.0 if self["absolute_gap"] else max(map(abs, self.bracket))
        return ~(self.along("objective") - self.bracket.high > target * scale), surely

    def in_doubt(self, target: float) -> bool:
        """Whether the bracket's width leaves it open when, or if, the run reached the target."""
        perhaps, surely = self.within(target)
        return bool(perhaps.any()) and not surely[perhaps.argmax()]

    def time_to(self, target: float, clock: Array) -> Interval:
        """Return the clock on reaching a target.

        The upper end is certified. A wide bracket or a thinned trace lowers the other end.
        """
        earliest, latest = (
            self.until(met, clock, kept=is_kept_target(target)) for met in self.within(target)
        )
        return BLANK if self.bracket.blank or latest.blank else Interval(earliest.low, latest.high)


def _gap(record: TracedRecord) -> Array:
    gap = np.fmin.accumulate(record.along("objective")) - record.along("lower_bound")
    return np.where(np.isfinite(gap), np.maximum(gap, 0.0), math.nan)


DERIVED: dict[str, Callable[[TracedRecord], Array]] = {
    "suboptimality": lambda record: np.maximum(record.along("objective") - record.bracket.low, 0.0),
    "relative_suboptimality": lambda record: record.along("suboptimality") / record.scale,
    "gap": _gap,
    "test_accuracy": lambda record: 100 * (1 - record.along("test_error")),
}


def records_of(runs: pd.DataFrame, traces: pd.DataFrame) -> list[TracedRecord]:
    """Make a record for each row of `runs`."""
    numeric = traces.select_dtypes(["number", "bool"]).drop(columns=["lam", "seed"], errors="ignore")
    table = {str(name): column.to_numpy(float, na_value=math.nan) for name, column in numeric.items()}
    rows = traces.groupby("run_id", sort=False, observed=True).indices if len(traces) else {}
    records = []
    for row, present in zip(runs.to_dict("records"), runs.notna().to_numpy(), strict=True):
        run = {str(name): value for (name, value), has in zip(row.items(), present, strict=True) if has}
        run["requested_dataset"] = run.get("requested_dataset") or run.get("dataset")
        records.append(TracedRecord(run, table, rows.get(run["run_id"], np.zeros(0, dtype=int))))
    _tighten(records)
    sound = {record.configuration for record in records if record["status"] != "failed"}
    for record in records:
        record.is_failed_repeat = record["status"] == "failed" and record.configuration in sound
    return records


def _tighten(records: list[TracedRecord]) -> None:
    """Every run's own bound and value also bracket the optimum, for all the runs that share it."""
    for group in group_by(records, lambda record: record["optimum_id"] or record["run_id"]).values():
        sound = [record.run for record in group if record["status"] != "failed"]
        for name, own, best in (("optimum_lower", "lower_bound", max), ("optimum_upper", "objective", min)):
            known = [record[name] for record in group if name in record.run]
            known += [run[own] for run in sound if own in run]
            tightest = {name: best(known)} if known else {}
            for record in group:
                record.run |= tightest
