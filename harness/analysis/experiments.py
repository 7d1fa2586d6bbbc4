"""A stored experiment: the runs that it shows, under today's labels, and the specs of its figures."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from harness.analysis.relabel import Relabeller
from harness.config.catalog import Catalog, Spec
from harness.config.experiments import figures_of, labels_of
from harness.store.choice import by_configuration, choose, longer_runs, stale_set_apart
from harness.store.files import Record, existing, experiment_folder
from harness.store.manifests import read_manifest
from harness.store.naming import told_apart
from harness.store.optima import with_brackets
from harness.store.packs import read_pack
from harness.store.results import DEFAULT_RESULTS, experiments_in, frame, load_traces
from harness.store.runs import read_records
from solvers.runtime.spelling import unknown

#: The one figure of `default_specs` that a sweep may have and the next may lack.
LAMBDA_FIGURE = "time_to_2_percent"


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
    #: Stored runs of the same cells that had a larger budget, and that the experiment does not show.
    longer: list[Record] = field(default_factory=list, repr=False)
    #: The configs with which it was loaded.
    catalog: Catalog | None = field(default=None, repr=False)
    #: Whether `specs` are known to be all its figures. A file that is not at hand may have gained some.
    has_all_specs: bool = False
    #: The names of the figures that it may have had when it was run in another way.
    possible_figures: list[str] = field(default_factory=list, repr=False)


def load_experiment(
    name: str, results_dir: str | Path = DEFAULT_RESULTS, catalog: Catalog | None = None
) -> StoredExperiment:
    """Load the runs that an experiment or a sweep shows, including those in its pack.

    These are the newest stored runs of each configuration that it held when it was last run.

    Parameters
    ----------
    name : str
        The experiment's name. The last sweep is "sweep", and all sweeps together are "all_sweeps".
    results_dir : str or Path, default "results"
        The results folder.
    catalog : Catalog, optional
        The configs that give today's labels and figures. By default, these are the built-in ones.

    Returns
    -------
    StoredExperiment
        Its `runs` and `traces` are frames like those of `load_runs` and `load_traces`. `missing` lists
        the cells that have no run, each with the reason, and `specs` describes its figures.
    """
    folder = existing(results_dir)
    return assemble(name, folder, read_records(folder), catalog or Catalog())


def assemble(
    name: str, folder: Path, made: list[Record] | None, catalog: Catalog, *, use_pack: bool = True
) -> StoredExperiment:
    """An experiment from its pack and these of the folder's runs. With None, the pack as it was written."""
    if not (manifest := read_manifest(folder, name)):
        raise unknown(f"experiment in {folder}:", name, experiments_in(folder))
    where = experiment_folder(folder, name)
    (packed, thinned), whole = read_pack(where), {record["run_id"] for record in made or ()}
    stored = [*(made or ()), *(record for record in packed if use_pack and record["run_id"] not in whole)]
    shown, missing = choose(
        manifest, by_configuration(stored if made is None else with_brackets(stored, folder))
    )
    chosen = {record["run_id"]: record for record, _ in shown}
    # A run that converged within a smaller budget is one curve with the other seeds of its cell.
    rows = [record | cell["columns"] | {"config_id": cell["config_id"]} for record, cell in shown]
    relabel = Relabeller(manifest, catalog)
    runs = frame(told_apart(stale_set_apart([row | relabel(row) for row in rows])))
    parts = [load_traces(folder, (run for run in chosen if run in whole))]
    parts.append(thinned[thinned["run_id"].isin(chosen.keys() - whole)])
    traces = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
    records = list(chosen.values())
    return StoredExperiment(
        name,
        manifest["description"],
        where,
        runs,
        traces,
        [_labelled(spec, labels_now(manifest, catalog)) for spec in _specs(manifest, runs, catalog)],
        missing,
        manifest["scale"],
        manifest.get("overrides", []),
        records,
        longer_runs(records, stored),
        catalog,
        has_all_specs=manifest["figures"] is None or name in catalog.names("experiment"),
        possible_figures=[LAMBDA_FIGURE, *(spec["name"] for spec in manifest["figures"] or [])],
    )


def labels_now(manifest: Record, catalog: Catalog) -> dict[str, str]:
    """The experiment's `labels` as its file gives them today, if it is at hand, or else as it was run."""
    is_at_hand = manifest["name"] in catalog.names("experiment")
    return labels_of(manifest["name"], catalog) if is_at_hand else dict(manifest.get("labels", {}))


def _labelled(spec: Spec, labels: dict[str, str]) -> Spec:
    own = spec.get("labels") or {}
    return spec | {"labels": labels | own} if labels and isinstance(own, dict) else spec


def _specs(manifest: Record, runs: pd.DataFrame, catalog: Catalog) -> list[Spec]:
    """The figures as the experiment's file describes them today, if it is at hand."""
    if manifest["figures"] is None:
        return default_specs(runs)
    specs: list[Spec] = manifest["figures"]
    if manifest["name"] in catalog.names("experiment"):
        specs = figures_of(manifest["name"], catalog)
    blocks = set(manifest["blocks"])
    return [spec for spec in specs if not spec.get("blocks") or blocks.intersection(spec["blocks"])]


def default_specs(runs: pd.DataFrame) -> list[dict[str, Any]]:
    """What is drawn for a user's own run or sweep."""
    if runs.empty:
        return []
    least = "least(relative_suboptimality)"
    specs: list[dict[str, Any]] = [
        {"name": "objective", "kind": "curves", "y": "objective"},
        {"name": "suboptimality_time", "kind": "curves", "y": least},
        {"name": "suboptimality_iterations", "kind": "curves", "y": least, "x": "iteration"},
    ]
    if runs["lam"].nunique() > 1:
        specs.append({"name": LAMBDA_FIGURE, "kind": "summary"})
    specs = [*(spec | {"max_panels": 18} for spec in specs), {"name": "times", "kind": "times"}]
    return [spec | {"blocks": ["sweep"]} for spec in specs]
