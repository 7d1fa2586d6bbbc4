"""Removing the runs that others have superseded."""

import json
from pathlib import Path

import pandas as pd

from harness.containers import group_by
from harness.store.choice import has_larger_budget, trajectory_id
from harness.store.files import Record, existing, writing_to
from harness.store.inventory import Inventory
from harness.store.manifests import ALL_SWEEPS, read_manifests
from harness.store.results import DEFAULT_RESULTS, frame
from harness.store.runs import has_solution, read_run, run_file, solution_file


def prune(results_dir: str | Path = DEFAULT_RESULTS, *, dry_run: bool = False) -> pd.DataFrame:
    """Remove each run that no experiment shows and that another run on the same machine supersedes.

    Parameters
    ----------
    results_dir : str or Path, default "results"
        The results folder.
    dry_run : bool, default False
        Whether only to list those runs, and remove nothing.

    Returns
    -------
    pandas.DataFrame
        Their rows of `load_runs`, with `superseded_by`, the `reason`, and the `bytes` that they took.
    """
    folder = existing(results_dir)
    planned = _planned(folder)
    whole = (run for run in Inventory.of(folder).records if run_file(folder, run["run_id"]).exists())
    alike = group_by(whole, lambda run: (trajectory_id(run), run["machine"]))
    removed = []
    for runs in alike.values():
        for run in runs:
            if not (run["experiment"] or run["run_id"] in planned) and (why := _successor(run, runs, folder)):
                size = sum(file.stat().st_size for file in _files(folder, run) if file.exists())
                removed.append(run | why | {"bytes": size})
    with writing_to(folder):
        for file in (file for run in removed if not dry_run for file in _files(folder, run)):
            file.unlink(missing_ok=True)
    return frame(removed, "superseded_by", "reason", "bytes")


def _files(folder: Path, run: Record) -> list[Path]:
    """List a run's files. The trace is last, so that the next prune finishes an interrupted one."""
    return [solution_file(folder, run["run_id"]), run_file(folder, run["run_id"])]


def _planned(folder: Path) -> set[str]:
    """The runs that experiments name, as one that is running now has, whether or not they show them yet."""
    planned = set()
    for manifest in read_manifests(folder, intact=True):
        cells = manifest["cells"]
        if manifest["name"] == ALL_SWEEPS:  # A curve's last cell decides which data it is shown on.
            cells = {cell["curve"]: cell for cell in cells}.values()
        planned |= {run_id for cell in cells for run_id in cell["run_ids"]}
    return planned


def _successor(run: Record, runs: list[Record], folder: Path) -> dict[str, str] | None:
    """Find the newest run that supersedes this one, and whose files are intact where this one's are."""
    for other in reversed(runs):
        if not (reason := _reason(run, other)) or not read_run(run_file(folder, other["run_id"]), trace=True):
            continue
        if has_solution(folder, other["run_id"]) or not has_solution(folder, run["run_id"]):
            return {"superseded_by": other["run_id"], "reason": reason}
    return None


def _reason(run: Record, other: Record) -> str | None:
    if other.get("packed") or (other["status"] == "failed" and run["status"] != "failed"):
        return None
    if other["config_id"] == run["config_id"]:
        is_rerun = other["created"] > run["created"] and other.get("merged") == run.get("merged")
        return "run again since" if is_rerun else None
    is_longer = has_larger_budget(other, run) and other["iterations"] >= run["iterations"]
    if run["status"] == "budget" and is_longer and _but_budget(run) == _but_budget(other):
        return "run with a larger budget"
    return None


def _but_budget(run: Record) -> tuple[object, ...]:
    return json.loads(run["config"]) | {"budget": None}, run["code_hash"], run["test_hash"]
