"""A run on disk: its trace in parquet with its record in the metadata, and its solution beside it."""

import io
import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from platformdirs import user_state_path

from harness.store.files import (
    RUNS,
    SOLUTIONS,
    Record,
    check_version,
    digest,
    encode_record,
    warn_damaged,
    write_atomically,
)
from solvers.data import Array
from solvers.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

#: The columns that name a run, repeated on each row of its trace.
NAMES = ("run_id", "dataset", "problem", "solver", "lam", "seed", "label")
MEASURES = ("iteration", "cpu_seconds", "wall_seconds", "passes", "objective", "lower_bound")
_KEY = b"riskbench"
#: Peers whose set-up reads our matrix, so that their count of passes is above 0 and yet misses their work.
_PARTLY_COUNTED = ("highs",)


def run_file(results_dir: Path, run_id: str) -> Path:
    return results_dir / RUNS / f"{run_id}.parquet"


def solution_file(results_dir: Path, run_id: str) -> Path:
    return results_dir / SOLUTIONS / f"{run_id}.npz"


def read_run(file: Path, *, trace: bool = False) -> tuple[dict[str, Any], pa.Table | None] | None:
    """A run's record, and its trace if wanted. None if the file is absent or damaged."""
    try:
        parquet = pq.ParquetFile(pa.BufferReader(file.read_bytes()), page_checksum_verification=True)
        record = json.loads(parquet.metadata.metadata[_KEY])
        check_version(record, file)
        return record, parquet.read(use_threads=False).replace_schema_metadata() if trace else None
    except FileNotFoundError:
        return None
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        warn_damaged(file, error)
        return None


def run_files(results_dir: Path) -> list[Path]:
    return sorted((results_dir / RUNS).glob("*.parquet"))


def read_records(results_dir: Path) -> list[Record]:
    return [found[0] for file in run_files(results_dir) if (found := read_run(file))]


def counts_passes(solver: str, passes: Array) -> bool:
    """Whether a trace's passes were counted. A solver that took steps without one reads the data itself."""
    return solver not in _PARTLY_COUNTED and (len(passes) < 2 or bool(passes.any()))


def with_unknown_passes(traces: "pd.DataFrame") -> "pd.DataFrame":
    """Passes that were not counted are NaN. The first release stored them as 0."""
    passes, solvers = traces["passes"].to_numpy(float, copy=True), traces["solver"].to_numpy()
    for rows in traces.groupby("run_id").indices.values():
        if not counts_passes(solvers[rows[0]], passes[rows]):
            passes[rows] = np.nan
    return traces.assign(passes=passes)


def write_run(
    results_dir: Path,
    record: Mapping[str, Any],
    points: Sequence[Mapping[str, float]],
    solution: Mapping[str, Any] | None,
) -> None:
    """The trace goes last: a run counts as stored once it is there."""
    if solution is None:
        solution_file(results_dir, record["run_id"]).unlink(missing_ok=True)
    else:
        arrays = io.BytesIO()
        np.savez(arrays, **solution)
        write_atomically(solution_file(results_dir, record["run_id"]), arrays.getbuffer())
    write_trace(run_file(results_dir, record["run_id"]), record, _table(record, points))


def write_trace(file: Path, record: Mapping[str, Any], table: pa.Table) -> None:
    content = io.BytesIO()
    with pq.ParquetWriter(
        content,
        table.schema,
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
        store_schema=False,
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_KEY: encode_record(record)})
    write_atomically(file, content.getbuffer())


def _table(record: Mapping[str, Any], points: Sequence[Mapping[str, float]]) -> pa.Table:
    columns = {name: pa.repeat(record[name], len(points)) for name in NAMES}
    for name in dict.fromkeys([*MEASURES, *(key for point in points for key in point)]):
        if name not in (*NAMES, "step"):
            kind = np.int64 if name == "iteration" else np.float64
            columns[name] = pa.array(np.array([point.get(name, np.nan) for point in points], dtype=kind))
    if not counts_passes(record["solver"], columns["passes"].to_numpy()):
        columns["passes"] = pa.repeat(np.nan, len(points))
    return pa.table(columns)


def check_writable(results_dir: Path) -> None:
    try:
        for folder in (results_dir, results_dir / RUNS, results_dir / SOLUTIONS):
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"0")
    except OSError as error:
        raise InputError(
            f"cannot write to the results folder {results_dir}: {error.strerror}. "
            "Choose another with --results-dir"
        ) from error


def unsaved_folder(results_dir: Path) -> Path:
    """Where finished runs wait when their results folder has stopped taking them."""
    return user_state_path("riskbench") / "unsaved" / digest(str(results_dir.resolve()))


def move_in_unsaved(results_dir: Path) -> None:
    """Move the runs in `unsaved_folder` into the results folder."""
    waiting = unsaved_folder(results_dir)
    for file in [*waiting.glob(f"{SOLUTIONS}/*.npz"), *waiting.glob(f"{RUNS}/*.parquet")]:
        write_atomically(results_dir / file.relative_to(waiting), file.read_bytes())
    shutil.rmtree(waiting, ignore_errors=True)
