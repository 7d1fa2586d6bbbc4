"""How `riskbench run` ends: with a table of a few cells, or a ranking of many."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from harness.analysis.costs import cost
from harness.analysis.experiments import StoredExperiment
from harness.analysis.ranking import Standing, has_reached, ranking
from harness.analysis.record import TracedRecord, records_of
from harness.figures.terminal import aligned, budget_text
from harness.running.outcomes import dataset_text
from harness.store.manifests import ALL_SWEEPS, SWEEP
from solvers.driver.gaps import gap

TARGET = 0.02
#: The most cells that get a row each. A single solver gets more, since it has no rival to be ranked against.
MOST_CELLS, MOST_CELLS_OF_ONE_SOLVER = 12, 30
#: The most misses, notes and solvers that are listed with a ranking.
MOST_MISSES, MOST_NOTES, MOST_SOLVERS = 10, 5, 20


def closing_table(stored: StoredExperiment, every_cell: bool = False) -> str:
    runs = stored.runs.drop_duplicates("run_id")
    remarks = [*_longer(stored), *left_out(stored.missing)]
    if runs.empty:
        return "\n".join(["", *remarks])
    notes = _notes(runs.to_dict("records"))
    if every_cell or len(runs) <= (MOST_CELLS if runs["label"].nunique() > 1 else MOST_CELLS_OF_ONE_SOLVER):
        return "\n".join(["", _cells(stored, runs), *notes, *remarks])
    records = records_of(runs, stored.traces)
    missed = [run["run_id"] for run in records if run["status"] != "failed" and not has_reached(run, TARGET)]
    lines = [*notes[:MOST_NOTES], *_more(len(notes) - MOST_NOTES, "notes"), *remarks]
    if missed:
        table = _cells(stored, runs[runs["run_id"].isin(missed[:MOST_MISSES])])
        lines += [f"\nNot shown to be within {TARGET:.0%} of the optimum:", table]
        lines += _more(len(missed) - MOST_MISSES, "such cells")
    heading = f"\nRanking of {stored.name} by CPU time to within {TARGET:.0%} of the optimum"
    lines += [f"{heading} (--table lists all {len(runs)} cells):", *_ranking(ranking(records, TARGET))]
    return "\n" + "\n".join(lines).lstrip("\n")


def _ranking(standings: list[Standing]) -> list[str]:
    rows: list[list[object]] = [["", "solver", "reached 2%", "time over the fastest", "fastest in", "status"]]
    for rank, one in enumerate(standings[:MOST_SOLVERS], start=1):
        reached = f"{one.reached} of {one.statuses.total()} runs"
        wins = f"{one.wins} of {len(one.ratios)} cases" if one.ratios else "–"
        statuses = ", ".join(f"{number} {status}" for status, number in sorted(one.statuses.items()))
        rows.append([rank, one.label, reached, one.ratio.text(), wins, statuses])
    return [aligned(rows), *_more(len(standings) - MOST_SOLVERS, "solvers")]


def _more(number: int, what: str) -> list[str]:
    return [f"... and {number} more {what}"] if number > 0 else []


def _cells(stored: StoredExperiment, runs: pd.DataFrame) -> str:
    """Tabulate these runs, keeping the solvers of one dataset, problem and λ together."""
    traced = {run["run_id"]: run for run in records_of(stored.runs, stored.traces)}
    tests, seeds = _test_metrics(stored), stored.runs["seed"].nunique() > 1
    header = ["dataset", "problem", "solver", "λ", *["seed"] * seeds, "status", "objective", "gap"]
    rows = [[*header, "CPU s to 2%", *(name.replace("_", " ") for name in tests)]]
    for run in sorted(runs.to_dict("records"), key=_case):
        names = [dataset_text(run), run["problem_label"], run["label"], f"{run['lam']:.3g}"]
        ending = [run["status"], _number(run["objective"], ".8g"), _gap(run)]
        scores = [_number(metric.get(run["run_id"], math.nan), ".4g") for metric in tests.values()]
        rows.append([*names, *[run["seed"]] * seeds, *ending, _time(run, traced[run["run_id"]]), *scores])
    return aligned(rows)


def _case(run: Mapping[str, Any]) -> tuple[str, str, float]:
    return dataset_text(run), run["problem_label"], run["lam"]


def _test_metrics(stored: StoredExperiment) -> dict[str, dict[str, float]]:
    """Return each test metric at each run's returned point."""
    traces, runs = stored.traces, stored.runs[stored.runs["status"] != "failed"]
    # That is not always the point of least objective: the Perceptron does not minimise J.
    returned = traces.merge(runs[["run_id", "objective"]]).drop_duplicates("run_id", keep="last")
    best = returned.set_index("run_id")
    return {name: best[name].to_dict() for name in ("test_error", "test_mse") if name in traces}


def _number(value: float, form: str) -> str:
    return format(value, form) if math.isfinite(value) else "-"


def _gap(run: Mapping[str, Any]) -> str:
    if run["status"] == "failed":
        return "-"
    bound = max(b for b in (run["lower_bound"], run["optimum_lower"]) if not math.isnan(b))
    return _number(gap(run["objective"], bound, run["absolute_gap"]), ".1e")


def _time(run: Mapping[str, Any], traced: TracedRecord) -> str:
    if (seconds := cost(traced, "cpu_seconds", TARGET).high) < math.inf:
        return f"{seconds:.3g}"
    if math.isnan(run["optimum_lower"]):
        return "no optimum"
    return "bracket too wide" if traced.in_doubt(TARGET) else "not reached"


def _notes(runs: list[dict[str, Any]]) -> list[str]:
    notes = (
        f"note: {run['label']} on {run['dataset']}: {n}" for run in runs for n in run["notes"].splitlines()
    )
    return list(dict.fromkeys(notes))


def _longer(stored: StoredExperiment) -> list[str]:
    if not stored.longer:
        return []
    budgets = ", ".join(dict.fromkeys(budget_text(run) for run in stored.longer))
    sweeps = f"`riskbench figures {ALL_SWEEPS}` draws them, and " if stored.name == SWEEP else ""
    return [
        f"note: {len(stored.longer)} longer runs of these cells are stored ({budgets}): "
        f"{sweeps}the same command with that budget shows them again without running them"
    ]


def left_out(missing: Iterable[Mapping[str, str]]) -> list[str]:
    return [f"left out: {reason}" for reason in dict.fromkeys(item["reason"] for item in missing)]
