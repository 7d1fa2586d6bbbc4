"""Ranking several solvers by their CPU time to a target, over all the cases that they ran."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.analysis.costs import cost, starts_within
from harness.analysis.interval import BLANK, Interval, combine
from harness.analysis.ratios import geometric_mean
from harness.analysis.record import TracedRecord


@dataclass
class Standing:
    """How the runs with one label fared."""

    label: str
    statuses: Counter[str] = field(default_factory=Counter)
    #: The runs that did not fail, and were certified to be within the target.
    reached: int = 0
    #: For each case with a rival, its time over the least time. A miss makes that a lower bound.
    ratios: list[Interval] = field(default_factory=list)

    @property
    def ratio(self) -> Interval:
        return geometric_mean(self.ratios).value if self.ratios else BLANK

    @property
    def wins(self) -> int:
        return self.ratios.count(Interval.of(1))


def has_reached(run: TracedRecord, target: float) -> bool:
    return run["status"] != "failed" and bool(run.within(target)[1].any())


def ranking(runs: Sequence[TracedRecord], target: float) -> list[Standing]:
    """Rank the solvers by the fraction of runs that reached the target, then by their mean time ratio."""
    standings = {run["label"]: Standing(run["label"]) for run in runs}
    cases: dict[tuple[str, str], dict[str, list[TracedRecord]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        standings[run["label"]].statuses[run["status"]] += 1
        standings[run["label"]].reached += has_reached(run, target)
        if run["status"] != "failed" or run.is_failed_repeat:
            cases[run["optimum_id"], run["machine"]][run["label"]].append(run)
    for case in cases.values():
        for label, ratio in _ratios(case, target).items():
            standings[label].ratios.append(ratio)
    return sorted(standings.values(), key=_order)


def _ratios(case: dict[str, list[TracedRecord]], target: float) -> dict[str, Interval]:
    """A case says nothing if it has one solver, if none reached the target, or if one began within it."""
    if len(case) < 2 or any(starts_within(run, target) for runs in case.values() for run in runs):
        return {}
    times = {label: combine(cost(run, "cpu_seconds", target) for run in case[label]) for label in case}
    if not 0 < (least := min(time.high for time in times.values())) < math.inf:
        return {}
    return {label: Interval(max(time.low / least, 1.0), time.high / least) for label, time in times.items()}


def _order(standing: Standing) -> tuple[float, float]:
    ratio = standing.ratio
    return -standing.reached / standing.statuses.total(), math.inf if ratio.blank else ratio.low
