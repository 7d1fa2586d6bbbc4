"""Listing and filtering all that a results folder holds, its packs included."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from harness.store.choice import by_configuration, choose
from harness.store.files import Record, existing, experiment_folder
from harness.store.manifests import ALL_SWEEPS, read_manifests
from harness.store.naming import told_apart
from harness.store.optima import with_brackets
from harness.store.packs import read_pack
from harness.store.results import DEFAULT_RESULTS, frame, load_traces
from harness.store.runs import read_records
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

Filters = str | Iterable[str]
#: A run's columns that hold a list, with an entry for each place where it is shown.
LISTS = ("experiment", "block")
#: The columns of a cell that say how it was tuned.
TUNING = ("tuned", "tuned_at_edge", "tuning_rule")


@dataclass
class Inventory:
    folder: Path
    #: Every run, oldest first, with `LISTS` and, if it is shown as tuned, the columns that say so.
    records: list[Record]
    #: By run id: the columns of each cell that shows the run, its `experiment`, and its `order` in time.
    cells: dict[str, list[Record]]
    #: The traces of the runs that only a pack holds.
    thinned: list[pd.DataFrame]

    @classmethod
    def of(cls, results_dir: str | Path) -> "Inventory":
        folder = existing(results_dir)
        made, manifests = with_brackets(read_records(folder), folder), read_manifests(folder)
        whole = {record["run_id"] for record in made}
        order = count()
        known, thinned, cells = {record["run_id"]: record for record in made}, [], defaultdict(list)
        for manifest in sorted(manifests, key=lambda m: (m["name"] != ALL_SWEEPS, m["created"])):
            packed, traces = read_pack(experiment_folder(folder, manifest["name"]))
            packed = with_brackets([record for record in packed if record["run_id"] not in whole], folder)
            thinned.append(traces[~traces["run_id"].isin(known)])
            known = {record["run_id"]: record for record in packed} | known
            for run, cell in choose(manifest, by_configuration(made + packed))[0]:
                place = {"experiment": manifest["name"], "order": next(order)}
                cells[run["run_id"]].append(cell["columns"] | place)
        records = [record | _shown_as(cells[run_id]) for run_id, record in known.items()]
        return cls(folder, told_apart(sorted(records, key=lambda record: record["created"])), cells, thinned)

    def traces(self, records: list[Record]) -> pd.DataFrame:
        ids = [record["run_id"] for record in records]
        parts = [load_traces(self.folder, ids), *(part[part["run_id"].isin(ids)] for part in self.thinned)]
        return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


def list_runs(filters: Filters = (), results_dir: str | Path = DEFAULT_RESULTS) -> pd.DataFrame:
    """List the stored runs that meet some filters, including the runs in packs.

    Parameters
    ----------
    filters : str or iterable of str, optional
        Conditions that a run must all meet, such as "solver=bmrm,ocas dataset=mnist* status!=failed".
    results_dir : str or Path, default "results"
        The results folder.

    Returns
    -------
    pandas.DataFrame
        The columns of `load_runs`, and lists of each `experiment` and `block` that shows the run.
    """
    return frame(matching(Inventory.of(results_dir).records, filters), *LISTS)


def matching(records: list[Record], filters: Filters, *, settings_optional: bool = False) -> list[Record]:
    """With `settings_optional`, a filter on `solver.<setting>` lets through the solvers that lack it."""
    columns = {key for record in records for key in record}
    for text in _words(filters):
        key, equals, wanted = text.partition("=")
        if not equals:
            raise InputError(f"cannot read the filter '{text}', which should be column=value")
        key, negated = key.removesuffix("!"), key.endswith("!")
        if columns and key not in columns:
            raise unknown("column", key, columns)
        optional = settings_optional and key.startswith("solver.")
        records = [r for r in records if (optional and key not in r) or _meets(r, key, wanted) != negated]
    return records


def _words(filters: Filters) -> list[str]:
    try:
        return shlex.split(filters) if isinstance(filters, str) else list(filters)
    except ValueError as error:
        raise InputError(f"cannot read the filters {filters}: {error}") from None


def _shown_as(cells: list[Record]) -> Record:
    tuning = {key: cell[key] for cell in cells for key in TUNING if key in cell}
    return tuning | {key: sorted({cell[key] for cell in cells}) for key in LISTS}


def _meets(record: Record, key: str, wanted: str) -> bool:
    value = record.get(key)
    values = value if key in LISTS else [value, record["dataset_label"]] if key == "dataset" else [value]
    # A label or a machine's name may hold a comma, so the whole text is tried too.
    return any(_is(one, text) for one in values or [None] for text in (wanted, *wanted.split(",")))


def _is(value: Any, text: str) -> bool:
    if value is None or value != value:
        return text.lower() in ("null", "none", "")
    if isinstance(value, bool):
        return text.lower() == str(value).lower()
    if isinstance(value, int | float):
        try:
            return math.isclose(value, float(text), rel_tol=1e-6 if isinstance(value, float) else 0)
        except ValueError:
            return False
    return str(value) == text or fnmatchcase(str(value), text)
