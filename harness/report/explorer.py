"""The traces that the report's reader can explore, thinned to keep the page small."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from harness.analysis import stale
from harness.analysis.expressions import Scope
from harness.analysis.record import TracedRecord
from harness.analysis.selection import Selection, grouped
from harness.analysis.wording import cell, column_name, describe, in_brief, quantity
from harness.figures.drawing.style import DASHES, styles
from solvers.linalg.data import Array

#: These limit the points on the whole page, and those of one run.
PAGE_POINTS, FEWEST_POINTS, MOST_RUN_POINTS = 60_000, 15, 400
_MAIN_QUANTITIES = (
    *("cpu_seconds", "wall_seconds", "iteration", "passes", "relative_suboptimality"),
    *("least(relative_suboptimality)", "suboptimality", "objective", "lower_bound", "gap"),
)
_SOLVER_TITLES = {"duality_gap": "J − D at this iterate"}
_ENDINGS = {"budget": "out of budget", "stalled": "gave up", "failed": "failed"}
_SYMBOLS = {
    **{"o": "circle", "s": "square", "^": "triangle-up", "v": "triangle-down", "D": "diamond", "*": "star"},
    **{"<": "triangle-left", ">": "triangle-right", "P": "cross", "p": "pentagon", "h": "hexagon"},
    "d": "diamond-tall",
}


def explorer_data(selections: Mapping[str, Selection]) -> dict[str, Any]:
    """A case for each experiment, dataset, problem and λ, and the names of the quantities."""
    runs = sum(len(selection.records) for selection in selections.values())
    points = int(np.clip(PAGE_POINTS / max(runs, 1), FEWEST_POINTS, MOST_RUN_POINTS))
    cases = [case for name, selection in selections.items() for case in _cases(name, selection, points)]
    found = (name for case in cases for run in case["runs"] for name in run["columns"])
    opening = max(range(len(cases)), key=lambda index: _clarity(cases[index]), default=0)
    return {"cases": cases, "opening": opening, "quantities": _titles(list(dict.fromkeys(found)))}


def _clarity(case: dict[str, Any]) -> tuple[bool, ...]:
    """Rank a case as a first view: a few curves, plainly named, on a dataset that stands in for no other."""
    labels = {run["label"] for run in case["runs"]}
    is_plain = not any("=" in label for label in labels)
    return 2 <= len(labels) <= 6, is_plain, "stand-in" not in case["dataset"], len(labels) > 2


def _titles(names: list[str]) -> dict[str, str]:
    """Give each quantity a distinct title, even where a solver's counter has the name of one of ours."""
    titles = {
        name: quantity(name) if name in _MAIN_QUANTITIES else _SOLVER_TITLES.get(name, column_name(name))
        for name in names
    }
    count = Counter(titles.values())
    return {
        n: t if count[t] == 1 or n in _MAIN_QUANTITIES else f"the solver's own {n}" for n, t in titles.items()
    }


def _cases(experiment: str, selection: Selection, points: int) -> list[dict[str, Any]]:
    groups = grouped(selection.records, ["dataset", "problem_label", "lam"])
    place = {record: index for index, group in enumerate(groups) for record in group}
    labels = selection.labels(["label"], place.get)
    cases = []
    for group in groups:
        looks = styles({labels[record]: record for record in group})
        runs = []
        for record in group:
            color, line, marker = looks[labels[record]]
            dash = ",".join(f"{2 * length:g}px" for length in DASHES[line]) or "solid"
            style = {"color": color, "dash": dash, "symbol": _SYMBOLS[marker]}
            about = {"label": labels[record], "seed": record["seed"], "status": record["status"]}
            about["ending"] = _ENDINGS.get(record["status"])
            runs.append(about | style | {"columns": _columns(record, points)})
        names = {"dataset": cell(group[0], "dataset"), "problem": cell(group[0], "problem")}
        where = {"experiment": experiment, **names, "lam": cell(group[0], "lam")}
        cases.append(where | {"runs": runs, "notes": _notes(group, selection)})
        cases[-1]["unfinished"] = _unfinished(group, labels, selection)
        cases[-1]["stale"] = stale.has_stale_times(["cpu_seconds"], group)
    return cases


def _unfinished(
    group: list[TracedRecord], labels: dict[TracedRecord, str], selection: Selection
) -> list[str]:
    """A line for each way in which the case's runs ended short of their tolerance, or are missing."""
    totals, lines = Counter(labels[record] for record in group), []
    for status, ending in _ENDINGS.items():
        counts = Counter(labels[record] for record in group if record["status"] == status)
        who = [name + f" ({n} of {totals[name]} runs)" * (totals[name] > 1) for name, n in counts.items()]
        lines += [f"{ending.capitalize()}: {'; '.join(who)}."] if who else []
    cases = {(record["block"], record["requested_dataset"]) for record in group}
    absent = (entry for entry in selection.missing if (entry["block"], entry["dataset"]) in cases)
    missing = (f"Runs of {e['solver']} on this dataset are missing: {in_brief(e['reason'])}." for e in absent)
    return [*lines, *dict.fromkeys(missing)]


def _notes(group: list[TracedRecord], selection: Selection) -> list[str]:
    bracket, own = group[0].bracket, Selection(group, group)
    optimum = "J* is not certified." if bracket.blank else "J* lies in [{:.10g}, {:.10g}].".format(*bracket)
    remarks = [f"{describe(r, ['label'])}: {line}" for r in group for line in (r["notes"] or "").splitlines()]
    return list(dict.fromkeys([optimum, *selection.machine_note(), *own.run_notes(), *remarks]))


def _columns(record: TracedRecord, points: int) -> dict[str, list[float | None]]:
    if not record.size:
        return {}
    keep = thinned(record.along("objective"), points)
    series = {
        name: Scope(record).along(name) if name in _MAIN_QUANTITIES else record.along(name)
        for name in dict.fromkeys([*_MAIN_QUANTITIES, *record.table])
    }
    return {
        name: _rounded(values[keep], 10 if name in ("objective", "iteration") else 4)
        for name, values in series.items()
        if np.isfinite(values).any()
    }


def thinned(objective: Array, points: int) -> Array:
    """Choose about this many evenly spaced points, with the first few, the best and the last."""
    even = np.linspace(0, len(objective) - 1, points).round().astype(int)
    return np.unique([*even, *range(min(5, len(objective))), objective.argmin()])


def _rounded(values: Sequence[float] | Array, digits: int) -> list[float | None]:
    return [float(f"{value:.{digits}g}") if math.isfinite(value) else None for value in values]
