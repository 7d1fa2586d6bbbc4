"""What `riskbench run` prints: the closing table, the dry run and the resolved configs."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from omegaconf import OmegaConf

from harness.figures.targets import time_to
from harness.results import StoredExperiment
from harness.running import tuning
from harness.running.cell import labelled
from harness.running.command import Command
from harness.running.provenance import machine
from harness.running.sweep import Sweep
from harness.store.manifests import ALL_SWEEPS, SWEEP
from harness.terminal import aligned, budget_text
from solvers.driver import gap
from solvers.errors import InputError

TARGET = 0.02


def closing_table(stored: StoredExperiment) -> str:
    runs = stored.runs.drop_duplicates("run_id")
    lines = []
    if len(runs):
        times = time_to(runs, stored.traces, TARGET).to_dict("index")
        tests = _test_metrics(stored)
        seeds = runs["seed"].nunique() > 1
        header = [
            "dataset",
            "problem",
            "solver",
            "λ",
            *["seed"] * seeds,
            "status",
            "objective",
            "gap",
            "CPU s to 2%",
        ]
        rows = [header + [name.replace("_", " ") for name in tests]]
        for run in runs.to_dict("records"):
            names = [
                _dataset(run),
                run["problem_label"],
                run["label"],
                f"{run['lam']:.3g}",
                *[run["seed"]] * seeds,
            ]
            results = [
                run["status"],
                _number(run["objective"], ".8g"),
                _gap(run),
                _time(run, times.get(run["run_id"])),
            ]
            rows.append(
                names + results + [_number(m.get(run["run_id"], math.nan), ".4g") for m in tests.values()]
            )
        lines += [aligned(rows), *_notes(runs.to_dict("records"))]
    return "\n".join(["", *lines, *_longer(stored), *_left_out(stored.missing)])


def failures(experiments: list[StoredExperiment]) -> list[str]:
    failed = {
        run["run_id"]: run
        for e in experiments
        for run in e.runs.to_dict("records")
        if run["status"] == "failed"
    }
    return [
        f"{run['label']} on {_dataset(run)}, λ={run['lam']:.3g}, seed {run['seed']}: {run['error']}"
        for run in failed.values()
    ]


def dry_run(command: Command) -> str:
    plans = command.plan(dry=True)
    plans = [*tuning.trials(plans), *tuning.chosen(plans, command.folder, command.say)]
    sweep = Sweep(command.folder, command.places, [machine()], command.force)
    cells = {sweep.key(entry.cell): entry.cell for plan in plans for entry in plan.entries}
    sweep.prepare(entry.cell for plan in plans for entry in plan.entries)
    states = dict.fromkeys(sweep.stored, "stored") | {sweep.key(cell): "to run" for cell in sweep.pending}
    rows = [[states.get(key, "not repeated"), cell] for key, cell in cells.items()]
    jobs = command.width(plans)
    budgets = [(cell.request.seconds or math.inf, cell.request.alone) for cell in sweep.pending]
    shared = [seconds for seconds, alone in budgets if not alone] + [
        c.request.reference_seconds for c in sweep.references
    ]
    # However cells are dealt to free workers, the last ends within one budget of their mean load.
    longest = min(sum(shared), sum(shared) / jobs + max(shared, default=0)) + sum(
        s for s, alone in budgets if alone
    )
    limit = f"at most {timedelta(seconds=math.ceil(longest))}" if longest < math.inf else "unlimited"
    return "\n".join(
        [
            aligned(rows),
            *_left_out(item for plan in plans for item in plan.missing),
            f"\n{len(cells)} cells: {len(sweep.stored)} stored, {len(sweep.pending)} to run; "
            f"{len(sweep.references)} optima to certify.",
            f"Solver time with --jobs {jobs}: {limit}, plus loading, compiling and measuring.",
        ]
    )


def configs(command: Command) -> str:
    plans = command.plan(dry=True)
    cells = {entry.cell.run_id(""): entry.cell for plan in plans for entry in plan.entries}
    if not cells:
        raise InputError("\n".join(dict.fromkeys(item["reason"] for plan in plans for item in plan.missing)))
    return "---\n".join(OmegaConf.to_yaml(cell.config) for cell in cells.values()).rstrip()


def _test_metrics(stored: StoredExperiment) -> dict[str, dict[str, float]]:
    """Each test metric at each run's returned point."""
    traces, runs = stored.traces, stored.runs[stored.runs["status"] != "failed"]
    # That is not always the point of least objective: the Perceptron does not minimise J.
    returned = traces.merge(runs[["run_id", "objective"]]).drop_duplicates("run_id", keep="last")
    best = returned.set_index("run_id")
    return {name: best[name].to_dict() for name in ("test_error", "test_mse") if name in traces}


def _dataset(run: Mapping[str, Any]) -> str:
    options = json.loads(run["config"])["dataset"]
    name = labelled(run["dataset"], {key: value for key, value in options.items() if key != "name"})
    return f"{name} (stand-in)" if run["stands_in_for"] else name


def _number(value: float, form: str) -> str:
    return format(value, form) if math.isfinite(value) else "-"


def _gap(run: Mapping[str, Any]) -> str:
    bound = max(b for b in (run["lower_bound"], run["optimum_lower"]) if not math.isnan(b))
    return (
        _number(gap(run["objective"], bound, run["absolute_gap"]), ".1e")
        if run["status"] != "failed"
        else "-"
    )


def _time(run: Mapping[str, Any], time: Mapping[str, Any] | None) -> str:
    if time and math.isfinite(time["seconds"]):
        return f"{time['seconds']:.3g}"
    if math.isnan(run["optimum_lower"]):
        return "no optimum"
    return "not reached" if time is None or time["certain"] else "bracket too wide"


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


def _left_out(missing: Iterable[Mapping[str, str]]) -> list[str]:
    return [f"left out: {reason}" for reason in dict.fromkeys(item["reason"] for item in missing)]
