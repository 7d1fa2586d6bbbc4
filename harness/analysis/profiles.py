"""The performance ratios of Dolan and Moré (2002): each solver's cost over the least cost on a case."""

import math
from collections.abc import Mapping, Sequence

from harness.analysis.interval import NEVER, Interval, combine
from harness.analysis.record import TracedRecord
from harness.analysis.selection import Selection, grouped, uncounted
from harness.containers import group_by

#: A cost of 0 counts as this, so that a ratio to it is finite.
_LEAST_COST = 1e-12


def performance_ratios(
    selection: Selection, cost: str, keys: Sequence[str], labels: Mapping[TracedRecord, str]
) -> dict[str, list[Interval]]:
    """Return the ratios of each label on the cases that it ran on. That of a miss or failure is infinite."""
    ratios: dict[str, list[Interval]] = {label: [] for label in labels.values()}
    for case in grouped(selection.records, [*keys, "machine"]):
        costs = {}
        for label, runs in group_by(case, labels.__getitem__).items():
            if not uncounted(runs, cost):
                low, high = combine(selection.scope(record).interval(cost) for record in runs)
                costs[label] = (
                    Interval(max(low, _LEAST_COST), max(high, _LEAST_COST)) if high < math.inf else NEVER
                )
        for label, own in costs.items():
            best = combine([NEVER, *(other for name, other in costs.items() if name != label)], min)
            ratio = Interval(max(own.low / best.high, 1.0), max(own.high / best.low, 1.0))
            ratios[label].append(NEVER if own == NEVER else ratio)
    return {label: values for label, values in ratios.items() if values}
