"""A claim's cases: our number for each configuration, and whether it meets the criterion."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from scipy.special import stdtrit

from harness.analysis.expressions import Scope
from harness.analysis.interval import BLANK, UNDECIDED, Interval, combine, extent
from harness.analysis.record import TracedRecord
from harness.analysis.selection import Selection, doubts, grouped, repeats
from harness.analysis.syntax import names, parse
from harness.analysis.wording import describe
from harness.claims.files import Claim
from harness.store.choice import is_stale

#: Times within this factor are a tie, however well their repeats agree.
TIMING_NOISE = 1.05


@dataclass
class Case:
    name: str
    value: Interval
    #: The range of the value over the repeats, each set against the same repeat of the other solver.
    spread: Interval
    #: The runs that the value was taken from, those of other solvers included.
    used: list[TracedRecord]
    #: Truth values: 0, 1 or UNDECIDED.
    holds: Interval = UNDECIDED
    partly: Interval = UNDECIDED
    #: Why it is undecided.
    reason: str = ""
    #: Whether the noise of the timing or of the seeds could turn the outcome.
    tie: bool = False
    #: Whether it counts towards the verdict, or is only shown beside those that do.
    decides: bool = True
    #: Whether the value rests on times from an earlier way of timing.
    stale: bool = False

    @property
    def outcome(self) -> str:
        if not self.holds.exact:
            return f"undecided: {self.reason}"
        if self.tie:
            return "tie"
        return "holds" if self.holds.low else "partly" if self.partly.low else "fails"

    @property
    def range_text(self) -> str:
        return self.spread.text() if self.spread.text() != self.value.text() else "–"


def cases_of(claim: Claim, selection: Selection) -> list[Case]:
    keys = selection.varying(["dataset", "problem", "lam", "label"])
    # A lone solver is not named, since `where` may have picked the rival that the value is set against.
    several = len({record["label"] for record in selection.records}) > 1
    titles = selection.labels(keys if several else keys[:-1], lambda record: None)
    # Datasets that share a stand-in share its runs, which are evidence only once.
    distinct: dict[frozenset[str], list[TracedRecord]] = {}
    for runs in (runs for group in grouped(selection.records, keys) for runs in repeats(group)):
        distinct.setdefault(frozenset(run["run_id"] for run in runs), runs)
    groups = list(distinct.values())
    if not claim.strict:
        return [_case(claim, titles[runs[0]], runs, selection) for runs in groups]
    return [
        _case(
            claim, titles[run] + (f", {describe(run, ['seed'])}" if len(runs) > 1 else ""), [run], selection
        )
        for runs in groups
        for run in runs
    ]


def _case(claim: Claim, name: str, runs: list[TracedRecord], selection: Selection) -> Case:
    used = list(runs)
    average = statistics.fmean if claim.average == "mean" else statistics.median

    def measured(run: TracedRecord, seed: int) -> Interval:
        scope = Scope(run, selection.others, seed=seed, average=average, consulted=used, cautious=True)
        return scope.interval(claim.value)

    values = [measured(run, run["seed"]) for run in runs]
    if len(runs) == 1 and not claim.strict:  # A method that ran once meets every repeat of its rival.
        values += [measured(runs[0], seed) for seed in {run["seed"] for run in used} - {runs[0]["seed"]}]
    value = combine(values, average)
    case = Case(name, value, extent(values), list(dict.fromkeys(used)))
    case.stale = claim.timed and any(is_stale(run.run) for run in used)
    if value.blank:
        case.reason = _why_blank(case.used)
    elif claim.needs and not truth(claim.needs, value, runs, selection).low:
        case.reason = f"it needs {claim.needs}"
        case.value = case.spread = BLANK
    else:
        decide_case(case, claim, runs, selection)
        if case.holds.exact:
            case.tie = not truth(claim.holds, _noise(value, values, claim.timed), runs, selection).exact
    return case


def _noise(value: Interval, values: list[Interval], timed: bool) -> Interval:
    """Where the value might lie on another day: its 95% confidence interval, within the repeats' range."""
    low, high = extent(values)
    known = [each for each in values if not each.blank]
    if len(known) > 1 and all(each.exact and math.isfinite(each.low) for each in known):
        error = statistics.stdev(each.low for each in known) / math.sqrt(len(known))
        margin = float(stdtrit(len(known) - 1, 0.975)) * error
        low, high = max(low, value.low - margin), min(high, value.high + margin)
    factors = (1 / TIMING_NOISE, TIMING_NOISE) if timed else ()
    return extent([Interval(low, high), *(Interval(value.low * by, value.high * by) for by in factors)])


def decide_case(case: Case, claim: Claim, runs: list[TracedRecord], selection: Selection) -> None:
    case.holds = truth(claim.holds, case.value, runs, selection)
    weaker = truth(claim.partly, case.value, runs, selection) if claim.partly else case.holds
    case.partly = Interval(max(case.holds.low, weaker.low), max(case.holds.high, weaker.high))
    endings = {run["status"] for run in case.used}
    read = names(parse(str(claim.holds))) - {"value"}
    if blank := sorted(name for name in read if not any(name in r.run or r.traces(name) for r in case.used)):
        case.reason = f"the runs do not record {blank[0]}"
    elif doubts(case.used, [claim.value]):
        case.reason = "J* is not certified tightly enough"
    elif "stalled" in endings and "budget" not in endings:
        case.reason = "the runs gave up before the target"
    else:
        case.reason = "the budget was too short to tell"


def truth(condition: object, value: Interval, runs: list[TracedRecord], selection: Selection) -> Interval:
    """Whether a condition holds for most of a configuration's repeats, given their common value."""
    scopes = (Scope(run, selection.others, {"value": value}, cautious=True) for run in runs)
    found = combine((scope.interval(condition) for scope in scopes), statistics.median_low)
    return UNDECIDED if found.blank else Interval(float(found.low > 0), float(found.high > 0))


def summarised(claim: Claim, cases: list[Case], selection: Selection) -> Case:
    """Reduce the cases to their median or geometric mean. A case without a value could have any."""
    how: Callable[[list[float]], float] = statistics.median if claim.over == "median" else _geometric_mean
    anything = Interval(-math.inf if claim.over == "median" else 0.0, math.inf)
    value = combine((anything if case.value.blank else case.value for case in cases), how)
    used = list(dict.fromkeys(run for case in cases for run in case.used))
    whole = Case(claim.over, value, extent(case.value for case in cases), used)
    decide_case(whole, claim, selection.records, selection)
    whole.reason = next((case.reason for case in cases if case.value.blank), whole.reason)
    return whole


def _geometric_mean(values: list[float]) -> float:
    return 0.0 if min(values) <= 0 else math.exp(sum(map(math.log, values)) / len(values))


def _why_blank(used: list[TracedRecord]) -> str:
    if failed := [run for run in used if run["status"] == "failed"]:
        return f"{failed[0]['label']} failed"
    if all(run.bracket.blank for run in used):
        return "there is no value, and J* is not certified"
    return "a run that it needs is missing or too short, or does not record the quantity"
