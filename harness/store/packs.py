"""An experiment's runs with thinned traces, in a few small files that are fit to commit or send."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from harness.store.files import encode_record
from harness.store.privacy import shareable_runs
from harness.store.runs import MEASURES, NAMES, read_run, with_unknown_passes, write_trace
from solvers.linalg.data import Array

#: Points kept of a trace: the first ones, then some evenly spaced on a log scale and some on a linear one.
FIRST, LOGARITHMIC, LINEAR = 30, 120, 40
#: The first point within each of these gaps is kept too, relative and absolute, so times to them are exact.
TARGETS = np.array([0.5, 0.02, *10.0 ** -np.arange(1, 10)])
POINTS_A_FILE = 15_000


def write_pack(folder: Path, records: list[dict[str, Any]], traces: pd.DataFrame, thin: bool = True) -> None:
    """A run's record is JSON in the column `record` of its first row; a run without points has only that."""
    rows = traces.groupby("run_id").indices
    files: list[list[pd.DataFrame]] = [[]]
    for record in shareable_runs(records):
        trace = traces.iloc[rows.get(record["run_id"], [])].drop(columns=list(NAMES[1:]))
        kept = trace.iloc[kept_points(trace, record["optimum_lower"])] if thin else trace
        complete = len(kept) == len(trace) and not is_thinned(record)
        text = encode_record(record | {"unthinned": complete}).decode()
        head = pd.DataFrame({"run_id": [record["run_id"]], "record": [text]})
        if sum(map(len, files[-1])) > POINTS_A_FILE:
            files.append([])
        files[-1] += [head, kept.dropna(axis=1, how="all")]
    names = [f"pack-{number:02}.parquet" for number in range(len(files))]
    for name, parts in zip(names, files, strict=True):
        write_trace(folder / name, {}, pa.Table.from_pandas(pd.concat(parts), preserve_index=False))
    for stale in (file for file in _pack_files(folder) if file.name not in names):
        stale.unlink()


def is_thinned(record: dict[str, Any]) -> bool:
    """Whether a pack may have dropped points of this run's trace. Earlier releases did not record that."""
    return bool(record.get("packed") and not record.get("unthinned"))


def is_kept_target(target: float) -> bool:
    """Whether a thinned trace is sure to hold the first point within this gap."""
    return bool(np.isclose(TARGETS, target, atol=0).any())


def _pack_files(folder: Path) -> list[Path]:
    """A file such as pack-notes.parquet is the user's own."""
    return sorted(file for file in folder.glob("*.parquet") if re.fullmatch(r"pack-\d{2,3}", file.stem))


def read_pack(folder: Path) -> tuple[list[dict[str, Any]], pd.DataFrame]:
    tables = [found[1] for file in _pack_files(folder) if (found := read_run(file, trace=True))]
    if not tables:
        return [], pd.DataFrame(columns=[*NAMES, *MEASURES])
    rows = pa.concat_tables(tables, promote_options="permissive").to_pandas()
    records = [json.loads(text) | {"packed": True} for text in rows["record"].dropna()]
    points = rows[rows.pop("record").isna()]
    traces = pd.DataFrame(records)[list(NAMES)].merge(points, on="run_id")
    traces = traces.assign(**{name: np.nan for name in MEASURES if name not in traces})
    return records, with_unknown_passes(traces.astype({"iteration": np.int64}), records)


def kept_points(trace: pd.DataFrame, optimum: float) -> Array:
    count = len(trace)
    if count <= FIRST + LOGARITHMIC + LINEAR:
        return np.arange(count)
    objective = trace["objective"].to_numpy()
    kept: list[Any] = [np.arange(FIRST), [count - 1, objective.argmax()]]
    iterations = trace["iteration"].to_numpy()
    for marks in (
        np.geomspace(1, max(iterations[-1], 1), LOGARITHMIC),
        np.linspace(0, iterations[-1], LINEAR),
    ):
        kept.append(np.searchsorted(iterations, marks).clip(max=count - 1))
    own_gap = np.minimum.accumulate(objective) - trace["lower_bound"].to_numpy()
    for distance in (objective - optimum, (objective - optimum) / (abs(optimum) or 1), own_gap):
        kept.append((distance[:, None] <= TARGETS).argmax(axis=0))
    # With the best point before each, the least objective so far stays exact for a solver that zigzags.
    points = np.concatenate(kept)
    best = np.maximum.accumulate(np.arange(count) * (objective <= np.minimum.accumulate(objective)))
    return np.union1d(points, best[points])
