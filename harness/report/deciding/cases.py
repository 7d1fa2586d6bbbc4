"""One case of a comparison: each side's cost to the target, their ratio, and who won."""

import math
from dataclasses import dataclass

from harness.analysis.costs import cost, starts_within
from harness.analysis.interval import NEVER, Interval, combine, scatter
from harness.analysis.ratios import Estimate, ratio_of_medians
from harness.analysis.record import TracedRecord

WIN, TIE, LOSS, UNDECIDED = "win", "tie", "loss", "undecided"


@dataclass(frozen=True)
class Rules:
    """What a comparison counts, and how sure it has to be."""

    #: The trace's column that holds the cost.
    column: str
    target: float
    tie: float
    #: The chance that one interval misses on one side.
    tail: float


@dataclass
class ComparedCase:
    solver: list[TracedRecord]
    baseline: list[TracedRecord]
    #: The median over the seeds of the solver's cost, and of the baseline's.
    costs: tuple[Interval, Interval]
    ratio: Estimate
    outcome: str


def case_of(solver: list[TracedRecord], baseline: list[TracedRecord], rules: Rules) -> ComparedCase:
    target, tie = rules.target, rules.tie
    ours, theirs = ([cost(run, rules.column, target) for run in runs] for runs in (solver, baseline))
    costs = combine(ours), combine(theirs)
    starts_there = all(starts_within(run, target) for run in solver + baseline)
    if starts_there or costs[0].high == costs[1].high == 0:
        ratio = Estimate(Interval.of(1), None)
    elif costs[0].high == 0 < costs[1].low or costs[1].high == 0 < costs[0].low:
        ratio = Estimate(NEVER if costs[0].high else Interval.of(0), None)
    else:
        ratio = ratio_of_medians(ours, theirs, rules.tail)
    low, high = ratio.value
    leads = high < 1 / (1 + tie) and scatter(ours).high < scatter(theirs).low
    trails = low > 1 + tie and scatter(ours).low > scatter(theirs).high
    if leads or (costs[0].high < math.inf and _gave_up(baseline, target)):
        outcome = WIN
    elif trails or (costs[1].high < math.inf and _gave_up(solver, target)):
        outcome = LOSS
    else:
        outcome = TIE if 1 / (1 + tie) <= low and high <= 1 + tie else UNDECIDED
    return ComparedCase(solver, baseline, costs, ratio, outcome)


def against_the_best(cases: list[ComparedCase], target: float) -> ComparedCase:
    """Join the baselines of one case. The ratio to the least cost is the greatest of the ratios."""
    rivals = [case for case in cases if not _gave_up(case.baseline, target)] or cases
    best = min(rivals, key=lambda case: (case.costs[1].high, case.costs[1].low))
    intervals = [case.ratio.interval for case in rivals]
    ratio = Estimate(
        combine((case.ratio.value for case in rivals), max),
        combine(intervals, max) if all(intervals) else None,
    )
    outcome = min((case.outcome for case in rivals), key=[LOSS, UNDECIDED, TIE, WIN].index)
    least = combine((case.costs[1] for case in rivals), min)
    return ComparedCase(best.solver, best.baseline, (best.costs[0], least), ratio, outcome)


def _gave_up(runs: list[TracedRecord], target: float) -> bool:
    """Whether most seeds stalled or failed short of the target, which no larger budget would change."""
    ended = (run for run in runs if run["status"] in ("stalled", "failed") and not run.bracket.blank)
    return 2 * sum(not run.within(target)[0].any() for run in ended) > len(runs)
