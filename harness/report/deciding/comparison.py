"""What `compare` found, as text for a terminal and as tables for a paper."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd

from harness.analysis.interval import BLANK, TAIL, Interval
from harness.analysis.ratios import ANYTHING, Estimate, deciding, summary
from harness.analysis.wording import column_name, column_of, dataset_name, percentage
from harness.figures.tables.export import Table
from harness.figures.tables.formats import Format, TimeUnit
from harness.figures.terminal import aligned
from harness.report.deciding.cases import LOSS, TIE, UNDECIDED, WIN, ComparedCase, Rules
from harness.store.files import write_atomically
from solvers.runtime.errors import InputError

#: The `baseline` of a comparison with several.
BEST = "the best in each case"
_NEEDS = {"better": "needs fewer", "worse": "needs more", "not shown": "is not shown to need fewer or more"}


@dataclass(repr=False)
class Comparison:
    """What `compare` found. Every ratio is the solver's cost over the baseline's.

    Of several baselines, that is the best in each case, and `each` has the comparison with every one.
    """

    solver: str
    baseline: str
    measure: str
    rules: Rules
    compared: list[ComparedCase]
    #: How the solver and the baseline are named in print.
    labels: tuple[str, str]
    each: dict[str, "Comparison"] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.target = self.rules.target
        counts = Counter(case.outcome for case in self.compared)
        self.wins, self.ties, self.losses, self.undecided = (counts[o] for o in (WIN, TIE, LOSS, UNDECIDED))
        datasets = [case.solver[0]["dataset"] for case in self.compared]
        #: The geometric mean of the ratios, and their median, each with its `interval`.
        self.ratio, self.median = summary([case.ratio for case in self.compared], datasets, self.rules.tail)
        within = "the seeds" if len(datasets) == 1 else f"{len(datasets)} cases of one dataset"
        #: What the intervals are taken over, such as "5 datasets".
        self.over = f"{len(set(datasets))} datasets" if len(set(datasets)) > 1 else within

    @property
    def verdict(self) -> Literal["better", "worse", "not shown"]:
        """Whether the interval lies below 1, above it, or neither."""
        low, high = self._deciding.interval or ANYTHING
        return "better" if high < 1 else "worse" if low > 1 else "not shown"

    @cached_property
    def cases(self) -> pd.DataFrame:
        """A row for each case. Each cost and the ratio has a `_low` and a `_high` column."""
        return pd.DataFrame(map(_case_row, self.compared))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each baseline, and then one for the best of them, with the ratio that decides."""
        return pd.DataFrame(
            {"baseline": one.labels[1], "wins": one.wins, "ties": one.ties, "losses": one.losses}
            | {"undecided": one.undecided, "average": one._average, "over": one.over}
            | _ends(ratio=one._deciding.value, interval=one._deciding.interval or BLANK)
            | {"confidence": 1 - 2 * self.rules.tail, "verdict": one.verdict}
            for one in self._all
        )

    def write(self, path: str | Path) -> list[Path]:
        """Write the summary as PATH.tex, .csv and .md, and the cases likewise as PATH_cases."""
        stem = str(Path(path).with_suffix("") if Path(path).suffix in (".tex", ".csv", ".md") else Path(path))
        if Path(stem).is_dir():
            raise InputError(f"{path} is a folder: name the tables too, as in {Path(path, 'versus')}")
        texts = {
            Path(f"{stem}{end}.{suffix}"): text
            for end, table in (("", self._summary_table()), ("_cases", self._cases_table()))
            for suffix, text in table.texts().items()
        }
        for file, text in texts.items():
            try:
                write_atomically(file, text.encode())
            except OSError as error:
                raise InputError(f"cannot write {file}: {error.strerror}") from error
        return list(texts)

    def __repr__(self) -> str:
        solver, baseline = self.labels
        needs = f"{_NEEDS[self.verdict]} {column_name(self.rules.column)}"
        cases, lines = self._cases_table(), []
        if self.each:
            table = self._summary_table()
            lines += [aligned([table.header, *table.rows]), "", self._about_intervals]
        else:
            lines += [f"wins {self.wins}, ties {self.ties}, losses {self.losses}, undecided {self.undecided}"]
            lines += [f"{'geometric mean ' * (len(self.compared) > 1)}ratio {self._in_words(self.ratio)}"]
            lines += [f"median ratio {self._in_words(self.median)}"] if self.median.interval else []
        grid = [[text.removeprefix(f"{cases.spans.get(at)}, ") for at, text in enumerate(cases.header)]]
        return "\n".join(
            [
                f"{max(cases.spans.values())}, and the ratio {solver} / {baseline}",
                f"\n{aligned(grid + cases.rows)}\n",
                *lines,
                f"By the {self._average} over {self.over}, {solver} {needs} than {baseline}.",
                *(f"note: {note}" for note in self.notes),
            ]
        )

    @property
    def _all(self) -> list["Comparison"]:
        return [*self.each.values(), self]

    @property
    def _deciding(self) -> Estimate:
        return deciding(self.ratio, self.median)

    @property
    def _average(self) -> str:
        return "geometric mean" if self._deciding is self.ratio and len(self.compared) > 1 else "median"

    @property
    def _cost(self) -> str:
        return f"{column_name(self.rules.column)} to {percentage(self.target)}"

    @property
    def _level(self) -> str:
        return f"{100 * (1 - 2 * self.rules.tail):.4g}%"

    @property
    def _about_intervals(self) -> str:
        together = f", so that those of the {len(self.each)} baselines hold together at {1 - 2 * TAIL:.0%}"
        return f"Each interval is at {self._level}{together if self.each else ''}."

    def _in_words(self, estimate: Estimate) -> str:
        if estimate.value == ANYTHING:
            return "unknown, as both solvers have costs that are only bounds"
        if not estimate.interval:
            return f"{estimate.value.text()}, with no interval: that takes more cases, or repeats"
        low, high = (Interval.of(end).text() for end in estimate.interval)
        return f"{estimate.value.text()}, {self._level} interval {low} to {high} over {self.over}"

    def _summary_table(self) -> Table:
        form, rows = Format.common_to(one._deciding.value for one in self._all), []
        intervals = [list(map(Interval.of, one._deciding.interval or ())) for one in self._all]
        end_form = Format.common_to(end for ends in intervals for end in ends)
        for one, ends in zip(self._all, intervals, strict=True):
            counts = map(str, (one.wins, one.ties, one.losses, one.undecided))
            how = (one._average, one.over)
            remark = "" if how == (self._average, self.over) else " ({} over {})".format(*how)
            ratio = [form.text(one._deciding.value), " to ".join(map(end_form.text, ends)) or "–"]
            rows.append([one.labels[1], *counts, *ratio, one.verdict + remark])
        about = (
            f"The ratio is that of the {self._cost} of {self.labels[0]} to the baseline's, as the "
            f"{self._average} over {self.over}. {self._about_intervals}"
        )
        header = ["baseline", "wins", "ties", "losses", "undecided", "ratio", "interval", "verdict"]
        return self._table(header, rows, about, self.summary)

    def _cases_table(self) -> Table:
        """A row for each case, and a column for the cost of each solver."""
        baselines, cases = list(self.each.values()) or [self], self.compared
        costs = [[case.costs[0] for case in cases]]
        for one in baselines:
            known = {case.solver[0]["optimum_id"]: case.costs[1] for case in one.compared}
            costs.append([known.get(case.solver[0]["optimum_id"], BLANK) for case in cases])
        every, span, factor = [cost for column in costs for cost in column], self._cost, 1.0
        if self.rules.column.endswith("seconds"):
            unit = TimeUnit.suiting(every)
            span, factor = unit.heading(span), unit.per_second
        form, ratio = Format.common_to(every, factor), Format.common_to(case.ratio.value for case in cases)
        keys, runs = ["dataset", "problem", "lam"], [case.solver[0] for case in cases]
        columns = [column_of(runs, key) for key in keys] + [list(map(form.text, each)) for each in costs]
        columns += [[ratio.text(case.ratio.value) for case in cases], [case.outcome for case in cases]]
        names = [self.labels[0], *(one.labels[1] for one in baselines)]
        header = [*map(column_name, keys), *(f"{span}, {name}" for name in names), "ratio", "outcome"]
        about = f"Costs are medians over the seeds. The ratio is that of {names[0]} to {self.labels[1]}."
        frames = {one.labels[1]: one.cases for one in self._all}
        frame = pd.concat(frames, names=["baseline"]).reset_index(level="baseline")
        table = self._table(header, [list(row) for row in zip(*columns, strict=True)], about, frame)
        table.spans = dict.fromkeys(range(len(keys), len(keys) + len(names)), span)
        return table

    def _table(self, header: list[str], rows: list[list[str]], about: str, frame: pd.DataFrame) -> Table:
        cells = frame.astype(object).where(frame.notna(), "").map(str).to_numpy().tolist()
        files = "\n".join(case.solver[0]["dataset"] for case in self.compared)
        return Table(header, rows, [about, *self.notes], verbatim=files, plain=[list(frame), *cells])


def _ends(**intervals: Interval) -> dict[str, float]:
    return {
        f"{name}_{end}": x for name, interval in intervals.items() for end, x in interval._asdict().items()
    }


def _case_row(case: ComparedCase) -> dict[str, object]:
    run = case.solver[0]
    names = {"dataset": dataset_name(run), "problem": run["problem_label"], "lam": run["lam"]}
    ends = _ends(solver=case.costs[0], baseline=case.costs[1], ratio=case.ratio.value)
    counts = {"solver_seeds": len(case.solver), "baseline_seeds": len(case.baseline)}
    sides = {"solver": run, "baseline": case.baseline[0]}
    how = {f"{side}_{key}": one[key] or "" for key in ("label", "tuned") for side, one in sides.items()}
    return names | ends | counts | {"outcome": case.outcome} | how | {"machine": run["machine"]}
