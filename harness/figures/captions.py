"""What a figure or table says of its repeats and budgets, read from the runs that it shows."""

import json
from collections.abc import Iterable, Sequence

from harness.analysis.record import TracedRecord
from harness.analysis.selection import repeats
from harness.analysis.wording import cell
from harness.containers import group_by


def caption(records: Iterable[TracedRecord]) -> str:
    """Write a sentence such as `3 runs of each configuration, with a budget of 60 s.`

    A failed run does not count as a repeat.
    """
    sound = {(r["run_id"], r["requested_dataset"]): r for r in records if r["status"] != "failed"}
    if not (configurations := repeats(sound.values())):
        return ""
    by_solver = group_by(configurations, lambda runs: cell(runs[0], "label"))
    alike = group_by(by_solver, lambda label: _statement(by_solver[label]))
    if not 1 < len(alike) <= 3 or len(by_solver) > 8:
        return f"{_statement(configurations)}."
    return " ".join(f"{', '.join(labels)}: {statement}." for statement, labels in alike.items())


def _statement(configurations: Sequence[Sequence[TracedRecord]]) -> str:
    runs = [run for group in configurations for run in group]
    seconds = [run["budget_seconds"] for run in runs]
    iterations = [json.loads(run["config"] or "{}").get("budget", {}).get("iterations") for run in runs]
    limits = [
        f"{_range(known)} {unit}" + ("" if len(known) == len(runs) else " for some")
        for values, unit in ((seconds, "s"), (iterations, "iterations"))
        if (known := [value for value in values if value is not None])
    ]
    count = _range([len(group) for group in configurations])
    budget = f", with a budget of {' or '.join(limits)}" if limits else ""
    return f"{count} {'run' if count == '1' else 'runs'} of each configuration{budget}"


def _range(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{value:,.10g}" for value in (min(values), max(values))))
