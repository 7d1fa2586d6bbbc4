"""One contender against the fastest of the others: a row for each case, and the ratios in summary."""

import statistics

from harness.analysis.interval import NEVER, combine
from harness.analysis.race import CaseTimes, case_times
from harness.analysis.selection import Selection, doubts
from harness.analysis.syntax import ColumnName, Expression
from harness.analysis.wording import cell, column_name, column_of, describe, is_in_seconds
from harness.figures.specs import TableSpec, kind
from harness.figures.tables.export import Table
from harness.figures.tables.formats import Format, TimeUnit


@kind("race")
class Race(TableSpec):
    cost: Expression = Expression("time_to(1e-4)")
    ours: Expression = Expression("solver in ['solve', 'auto']")

    def table(self, selection: Selection) -> Table:
        keys, cases = case_times(selection, self.cost, self.ours)
        times = [time for case in cases for time in (case.theirs, case.ours)]
        names = [*map(column_name, keys), "fastest peer"]
        header, rows = [*names, "its time", "ours", "ratio"], _rows(keys, cases, Format(), Format())
        plain, factor = [header, *rows], 1.0
        if is_in_seconds(self.cost):
            unit = TimeUnit.suiting(times)
            header = [*names, unit.heading("its time"), unit.heading("ours"), "ratio"]
            factor = unit.per_second
        formats = Format.common_to(times, factor), Format.common_to(case.ratio for case in cases)
        return Table(header, _rows(keys, cases, *formats), self._notes(selection), plain=plain)

    def _notes(self, selection: Selection) -> list[str]:
        notes = selection.notes() + doubts(selection.records, [self.cost]) + selection.absence_notes()
        return notes if selection.records else [*notes, f"Nothing to show: {selection.why_blank([])}."]


def _rows(keys: list[str], cases: list[CaseTimes], time: Format, ratio: Format) -> list[list[str]]:
    names = zip(*(column_of([case.example for case in cases], key) for key in keys), strict=True)
    return [
        [
            *name,
            case.peer or "none",
            *("never" if cost == NEVER else time.text(cost) for cost in (case.theirs, case.ours)),
            ratio.text(case.ratio),
        ]
        for name, case in zip(names, cases, strict=True)
    ]


@kind("race_summary")
class RaceSummary(Race):
    """A case that no peer finishes has only a lower bound on its ratio, and counts at that bound."""

    rows: tuple[ColumnName, ...] = ()

    def table(self, selection: Selection) -> Table:
        keys, cases = case_times(selection, self.cost, self.ours)
        timed = [case for case in cases if not case.ratio.blank]
        parts = {"all": timed, "those that a peer finishes": [case for case in timed if case.peer]}
        for key in self.rows:
            for name in dict.fromkeys(cell(case.example, key) for case in timed):
                parts[name] = [case for case in timed if cell(case.example, key) == name]
        summaries, notes = [], self._notes(selection)
        for name, part in ((name, part) for name, part in parts.items() if part):
            ratios = [case.ratio for case in part]
            worst = min(part, key=lambda case: (case.ratio.high, case.ratio.low))
            mean = combine(ratios, lambda values: statistics.geometric_mean(values) if min(values) else 0.0)
            summaries.append((name, len(part), mean, combine(ratios, min), describe(worst.example, keys)))
        form = Format.common_to(ratio for _, _, mean, least, _ in summaries for ratio in (mean, least))
        header = ["cases", "number", "geometric mean", "worst ratio", "worst case"]
        rows, plain = (
            [[name, str(n), way.text(mean), way.text(least), at] for name, n, mean, least, at in summaries]
            for way in (form, Format())
        )
        if len(timed) < len(cases):
            neither = sum(case.neither_arrives for case in cases)
            why = f"in {neither} of them neither side arrives" if neither else "a side has no time"
            notes.append(f"No ratio for {len(cases) - len(timed)} of {len(cases)} cases: {why}.")
        return Table(header, rows, notes, plain=[header, *plain])
