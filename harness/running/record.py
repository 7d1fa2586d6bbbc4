"""The record that is stored with each run: its row in `load_runs`."""

import json
import math
from datetime import UTC, datetime
from typing import Any

from harness.running.cell import Cell
from harness.running.job import Outcome
from harness.running.provenance import origin
from harness.store.choice import TIMING_VERSION
from harness.store.optima import Bracket, bracket_columns
from solvers.api.installed import peer_version


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def run_record(cell: Cell, outcome: Outcome, bracket: Bracket, jobs: int) -> dict[str, Any]:
    request, source = cell.request, outcome.origin or origin()
    last = outcome.points[-1] if outcome.points else {}
    peer = peer_version(cell.solver_spec)
    return {
        "run_id": cell.run_id(source["machine"]),
        "dataset": cell.dataset_spec["name"],
        "problem": cell.problem_spec["name"],
        "solver": request.solver,
        "lam": cell.lam,
        "seed": request.seed,
        "label": cell.label,
        "status": outcome.status,
        **cell.dataset.facts,
        "objective": outcome.objective,
        "lower_bound": outcome.lower_bound,
        **bracket_columns(bracket, cell.dataset.test_digest),
        "had_reference": bool(cell.certifier) or bracket != Bracket(),
        "absolute_gap": outcome.absolute_gap,
        "iterations": last.get("iteration", 0),
        "cpu_seconds": last.get("cpu_seconds", math.nan),
        "wall_seconds": last.get("wall_seconds", math.nan),
        "error": outcome.error,
        "traceback": outcome.traceback,
        "notes": "\n".join(outcome.notes),
        "dataset_label": cell.dataset_label,
        "stands_in_for": cell.dataset_spec.get("stands_in_for") or "",
        "problem_label": cell.problem_label,
        "style": json.dumps(cell.solver_spec.get("style") or {}),
        "repeat": request.repeat,
        "threads": request.threads,
        "tol": request.tol,
        "budget_seconds": math.nan if request.seconds is None else request.seconds,
        "config": json.dumps(cell.config, default=repr),
        **_flat_settings(cell.config),
        "config_id": cell.config_id,
        "optimum_id": cell.optimum_id,
        "revision": cell.revision,
        "data_file": cell.data_file,
        "data_hash": cell.dataset.digest,
        "test_hash": cell.dataset.test_digest,
        "code_hash": cell.code,
        "plugin_hash": cell.plugin_hash,
        "jobs": jobs,
        "timing_version": TIMING_VERSION,
        **source,
        "versions": json.dumps(source["versions"] | ({"peer": peer} if peer else {})),
        "created": now(),
    }


def _flat_settings(config: dict[str, Any]) -> dict[str, Any]:
    groups = ("dataset", "problem", "solver")
    return {
        f"{group}.{key}": value for group in groups for key, value in config[group].items() if key != "name"
    }
