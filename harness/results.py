"""Reading a results folder."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from harness.config.catalog import Catalog, Spec, unknown
from harness.store.files import MANIFEST, RUNS, experiment_folder, read_record
from harness.store.manifests import read_manifest
from harness.store.optima import bracket_columns, read_bracket
from harness.store.packs import read_pack
from harness.store.runs import MEASURES, NAMES, read_run, run_file, solution_file
from solvers.errors import InputError

DEFAULT_RESULTS = "results"
_RUN_COLUMNS = (*NAMES, "status", "n_samples", "n_features", "objective", "optimum_lower", "optimum_upper")
_NOT_RUN = "not run yet: run the experiment again"
Record = dict[str, Any]


class Solution(dict[str, Any]):
    """A solution's arrays, by key or as attributes: `w` and `b`, or `dual_coef`, and `classes`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"this solution has {', '.join(self)}, and no {name}") from None


@dataclass
class StoredExperiment:
    name: str
    description: str
    folder: Path
    #: A run appears once for each block that holds it.
    runs: pd.DataFrame
    traces: pd.DataFrame
    specs: list[Spec]
    missing: list[dict[str, str]]
    scale: str
    #: What the user's overrides changed in a named experiment.
    overrides: list[str] = field(default_factory=list)
    #: Each run once, as it is stored.
    records: list[Record] = field(default_factory=list, repr=False)


def load_runs(results_dir: str | Path = DEFAULT_RESULTS) -> pd.DataFrame:
    """Every stored run, a row each, oldest first, with the tightest bracket known for its optimum."""
    folder = _existing(results_dir)
    return _frame(sorted(_with_brackets(_records(folder), folder), key=lambda record: record["created"]))


def load_traces(
    results_dir: str | Path = DEFAULT_RESULTS, run_ids: Iterable[str] | None = None
) -> pd.DataFrame:
    """Every recorded point of every stored run, or of the given ones, a row each."""
    folder = _existing(results_dir)
    files = (
        _run_files(folder) if run_ids is None else [run_file(folder, run) for run in dict.fromkeys(run_ids)]
    )
    tables = [found[1] for file in files if (found := read_run(file, trace=True))]
    if not tables:
        return pd.DataFrame(columns=[*NAMES, *MEASURES])
    return pa.concat_tables(tables, promote_options="permissive").to_pandas()


def load_solution(run_id: str, results_dir: str | Path = DEFAULT_RESULTS) -> Solution:
    """The point that a run returned."""
    folder = _existing(results_dir)
    if not (found := read_run(run_file(folder, run_id))):
        raise InputError(f"{folder} holds no run {run_id}")
    file = solution_file(folder, run_id)
    try:
        with np.load(file) as arrays:
            return Solution({name: arrays[name][()] for name in arrays.files})
    except FileNotFoundError:
        cause = f": {found[0]['error']}" if found[0]["error"] else ""
        raise InputError(f"the run {run_id} has no stored solution{cause}") from None
    except (BadZipFile, EOFError, ValueError) as error:
        raise InputError(f"{file} is damaged; the command that made it will make it again") from error


def experiments_in(results_dir: str | Path = DEFAULT_RESULTS) -> list[str]:
    manifests = (read_record(file) for file in sorted(Path(results_dir).glob(f"*/{MANIFEST}")))
    return [manifest["name"] for manifest in manifests if manifest]


def load_experiment(
    name: str, results_dir: str | Path = DEFAULT_RESULTS, catalog: Catalog | None = None
) -> StoredExperiment:
    """The newest stored run of each configuration that the experiment held when it was last run."""
    folder = _existing(results_dir)
    if not (manifest := read_manifest(folder, name)):
        raise unknown(f"experiment in {folder}:", name, experiments_in(folder))
    where = experiment_folder(folder, name)
    (packed, thinned), whole = read_pack(where), {record["run_id"]: record for record in _records(folder)}
    versions = defaultdict(list)
    for record in [*whole.values(), *(record for record in packed if record["run_id"] not in whole)]:
        versions[record["config_id"], record["seed"]].append(record)
    chosen, rows, missing, missed = {}, [], list(manifest["missing"]), set()
    for cell in manifest["cells"]:
        if stored := versions[cell["config_id"], cell["seed"]]:
            record = _newest(stored, cell["run_ids"], manifest["created"])
            chosen[record["run_id"]] = record
            rows.append((record, cell["columns"]))
            if record["status"] == "budget":
                missed.add((cell["config_id"], cell["seed"]))
        elif (cell["config_id"], cell.get("first_seed")) not in missed:
            place = {"block": cell["columns"]["block"], "dataset": cell["columns"]["requested_dataset"]}
            missing.append(place | {"solver": cell["solver"], "reason": _NOT_RUN})
    records = _with_brackets(list(chosen.values()), folder)
    runs = _frame([record | columns for record, columns in rows])
    parts = [load_traces(folder, chosen), thinned[thinned["run_id"].isin(chosen.keys() - whole)]]
    traces = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
    specs = _specs(manifest, runs, catalog or Catalog())
    missing = list({repr(item): item for item in missing}.values())
    about = (name, manifest["description"], where)
    asked = (manifest["scale"], manifest.get("overrides", []))
    return StoredExperiment(*about, runs, traces, specs, missing, *asked, records)


def _newest(stored: list[Record], planned: list[str], planned_at: str) -> Record:
    """A run that the experiment found cached, as after an edit is undone, is as new as the experiment."""
    return max(stored, key=lambda run: max(run["created"], planned_at if run["run_id"] in planned else ""))


def _specs(manifest: Record, runs: pd.DataFrame, catalog: Catalog) -> list[Spec]:
    """The figures as the experiment's file describes them today, if it is at hand."""
    if manifest["figures"] is None:
        from harness.figures.draw import default_specs

        return default_specs(runs) if len(runs) else []
    specs: list[Spec] = manifest["figures"]
    if manifest["name"] in catalog.names("experiment"):
        from harness.config.experiments import figures_of

        specs = figures_of(manifest["name"], catalog)
    blocks = set(manifest["blocks"])
    return [spec for spec in specs if not spec.get("blocks") or blocks.intersection(spec["blocks"])]


def _existing(results_dir: str | Path) -> Path:
    if not Path(results_dir).is_dir():
        raise InputError(f"there is no results folder {results_dir}")
    return Path(results_dir)


def _run_files(folder: Path) -> list[Path]:
    return sorted((folder / RUNS).glob("*.parquet"))


def _records(folder: Path) -> list[Record]:
    return [found[0] for file in _run_files(folder) if (found := read_run(file))]


def _with_brackets(records: list[Record], folder: Path) -> list[Record]:
    brackets = {key: read_bracket(folder, key) for key in {record["optimum_id"] for record in records}}
    for record in records:
        bracket = brackets[record["optimum_id"]]
        # A packed run brought its own bracket, which a shorter reference run here must not loosen.
        if bracket and not (record.get("packed") and bracket.lower < record["optimum_lower"]):
            record.update(bracket_columns(bracket, record["test_hash"]))
    return records


def _frame(records: list[Record]) -> pd.DataFrame:
    return pd.DataFrame(records) if records else pd.DataFrame(columns=[*_RUN_COLUMNS, "block"])
