"""Which of the stored runs an experiment shows, and which run makes another needless."""

import json
import math
from collections.abc import Iterable
from operator import itemgetter

from harness.containers import group_by
from harness.store.files import Record, digest
from harness.store.manifests import ALL_SWEEPS

_NOT_RUN = "not run yet: run the experiment again"
_STALE = " (stale times)"
Versions = dict[tuple[str, int], list[Record]]
#: Raise this with any change to how cells are timed, which makes all stored times stale.
#: Runs that lack it are of version 1, whose times depended on the order of the cells.
TIMING_VERSION = 2


def is_stale(record: Record) -> bool:
    """Whether a run was timed in an earlier way. Its iterates and passes still hold."""
    return not record.get("timing_version", 1) >= TIMING_VERSION  # In a frame, a missing version is NaN.


def timed_on(record: Record) -> str:
    """Name the machine for comparing times. Stale times count as those of another machine."""
    machine = str(record["machine"]).removesuffix(_STALE)
    return machine + _STALE if is_stale(record) else machine


def stale_set_apart(records: list[Record]) -> list[Record]:
    """If only some runs are stale, say so in their `machine`, so that no figure or claim mixes them."""
    if all(map(is_stale, records)):
        return records
    return [record | {"machine": timed_on(record)} for record in records]


def by_configuration(records: Iterable[Record]) -> Versions:
    """The runs of each configuration and seed, which differ in their code or machine."""
    return group_by(records, itemgetter("config_id", "seed"))


def choose(manifest: Record, versions: Versions) -> tuple[list[tuple[Record, Record]], list[dict[str, str]]]:
    """Each run that the experiment shows, with its cell in the manifest, and what is missing."""
    shown, absent = [], []
    for cell in manifest["cells"]:
        ids = [cell["config_id"], cell.get("converged_as")]
        stored = [record for config in ids for record in versions.get((config, cell["seed"]), [])]
        shown += [(record, cell) for record in _newest(stored, cell["run_ids"], manifest["created"])]
        absent += [] if stored else [cell]
    misses = {(cell["config_id"], cell["seed"]) for record, cell in shown if record["status"] == "budget"}
    absent = [cell for cell in absent if (cell["config_id"], cell.get("first_seed")) not in misses]
    if manifest["name"] == ALL_SWEEPS:
        shown = _furthest_of_each_curve(shown)
        drawn = {cell["curve"] for _, cell in shown}
        last = {cell["curve"]: cell for cell in manifest["cells"]}
        absent = [cell for cell in absent if cell["curve"] not in drawn and cell is last[cell["curve"]]]
    missing = manifest["missing"] + [place_of(cell) | {"reason": _NOT_RUN} for cell in absent]
    return shown, list({repr(item): item for item in missing}.values())


def is_not_run(missing: dict[str, str]) -> bool:
    """Whether a cell that is missing was meant to run."""
    return missing["reason"] == _NOT_RUN


def place_of(cell: Record) -> dict[str, str]:
    columns = cell["columns"]
    return {"block": columns["block"], "dataset": columns["requested_dataset"], "solver": cell["solver"]}


def trajectory_id(record: Record, seed: bool = True) -> str:
    """What runs share that would take the same steps, and differ only in when they stop."""
    config = json.loads(record["config"])
    return digest([record["optimum_id"], config["solver"], seed and config["seed"], config["threads"]])


def limits(record: Record) -> tuple[float, float, float]:
    """How far a run was allowed to go, in seconds, iterations and accuracy. Greater is further."""
    budget = json.loads(record["config"])["budget"]
    seconds, iterations = (math.inf if budget[k] is None else budget[k] for k in ("seconds", "iterations"))
    return seconds, iterations, -record["tol"]


def has_larger_budget(one: Record, other: Record) -> bool:
    """Whether one run did not fail, and was allowed to go further than the other in every way."""
    ours, theirs = limits(one), limits(other)
    further = ours != theirs and all(a >= b for a, b in zip(ours, theirs, strict=True))
    return further and one["status"] != "failed"


def longer_runs(shown: list[Record], stored: Iterable[Record]) -> list[Record]:
    """The stored runs that had a larger budget than one that is shown, which used up its own."""
    case = itemgetter("optimum_id", "solver", "seed")
    cut = group_by((run for run in shown if run["status"] == "budget"), case)
    ids = {run["run_id"] for run in shown}
    return [
        other
        for other in stored
        if other["run_id"] not in ids
        and any(
            trajectory_id(other) == trajectory_id(run)
            and has_larger_budget(other, run)
            and other["iterations"] > run["iterations"]
            for run in cut.get(case(other), [])
        )
    ]


def _newest(stored: list[Record], planned: list[str], planned_at: str) -> list[Record]:
    """The newest run made in this folder, and beside it the newest that was merged from each other machine.

    A run that the experiment found cached, as after an edit is undone, is as new as the experiment.
    """

    def age(run: Record) -> str:
        return str(max(run["created"], planned_at if run["run_id"] in planned else ""))

    stored = sorted(stored, key=age)
    own = [run for run in stored if not run.get("merged")][-1:]
    candidates = [run for run in stored if run.get("merged")] + own
    candidates.sort(key=lambda run: (run["status"] != "failed", not is_stale(run)))
    return list({run["machine"]: run for run in candidates}.values())


def _furthest_of_each_curve(shown: list[tuple[Record, Record]]) -> list[tuple[Record, Record]]:
    """Keep each curve's runs that have its latest data and the largest budget. Later cells are newer."""
    curves = group_by(shown, lambda pair: (pair[1]["curve"], timed_on(pair[0])))
    kept = []
    for group in curves.values():
        if len(group) > 1:
            group = [pair for pair in group if pair[0]["optimum_id"] == group[-1][0]["optimum_id"]]
            runs = {(trajectory_id(record), limits(record)): (record, cell) for record, cell in group}
            group = [
                pair
                for key, pair in runs.items()
                if not any(
                    key[0] == k[0] and has_larger_budget(other, pair[0]) for k, (other, _) in runs.items()
                )
            ]
        kept += group
    return kept
