"""A run on disk: its trace in parquet with its record in the metadata, and its solution beside it."""

import io
import json
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile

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
    passing_over,
    write_atomically,
)
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

#: The columns that name a run, repeated on each row of its trace.
NAMES = ("run_id", "dataset", "problem", "solver", "lam", "seed", "label")
MEASURES = ("iteration", "cpu_seconds", "wall_seconds", "passes", "objective", "lower_bound")
_KEY = b"riskbench"
#: The peers that do all their work on the data through our matrix, which counts the passes.
_COUNTED_PEERS = ("scipy_lbfgs",)


def run_file(results_dir: Path, run_id: str) -> Path:
    return results_dir / RUNS / f"{run_id}.parquet"


def solution_file(results_dir: Path, run_id: str) -> Path:
    return results_dir / SOLUTIONS / f"{run_id}.npz"


def read_run(file: Path, *, trace: bool = False) -> tuple[dict[str, Any], pa.Table | None] | None:
    """A run's record, and its trace if wanted. None if the file is absent or damaged."""
    with passing_over(file, pa.ArrowException, OSError):
        parquet = pq.ParquetFile(pa.BufferReader(file.read_bytes()), page_checksum_verification=True)
        record = json.loads(parquet.metadata.metadata[_KEY])
        check_version(record, file)
        return record, parquet.read(use_threads=False).replace_schema_metadata() if trace else None
    return None


def has_solution(results_dir: Path, run_id: str) -> bool:
    """Whether the run's solution is there, and each of its arrays matches its checksum."""
    try:
        with ZipFile(solution_file(results_dir, run_id)) as archive:
            return bool(archive.namelist()) and archive.testzip() is None
    except (BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError):
        return False


def lost_solution(results_dir: Path, record: Record) -> bool:
    """Whether a run's solution is damaged or gone. One that ended with an error may never have had one."""
    return not record["error"] and not has_solution(results_dir, record["run_id"])


def run_files(results_dir: Path) -> list[Path]:
    return sorted((results_dir / RUNS).glob("*.parquet"))


def read_records(results_dir: Path) -> list[Record]:
    return [found[0] for file in run_files(results_dir) if (found := read_run(file))]


def counts_passes(record: Mapping[str, Any], passes: Array) -> bool:
    """Whether a trace's passes cover the solver's work.

    A peer works on its own copy of the data, so its count holds only what its adapter did. Any other solver
    that took steps without a pass reads the data itself.
    """
    if "peer" in json.loads(record.get("versions", "{}")) and record["solver"] not in _COUNTED_PEERS:
        return False
    return len(passes) < 2 or bool(passes.any())


def with_unknown_passes(traces: "pd.DataFrame", records: Iterable[Record]) -> "pd.DataFrame":
    """Passes that were not counted are NaN. Earlier releases stored them as 0, or as a part of the count."""
    passes, by_id = traces["passes"].to_numpy(float, copy=True), {run["run_id"]: run for run in records}
    for run_id, rows in traces.groupby("run_id").indices.items():
        if not counts_passes(by_id[run_id], passes[rows]):
            passes[rows] = np.nan
    return traces.assign(passes=passes)


def write_run(
    results_dir: Path,
    record: Mapping[str, Any],
    points: Sequence[Mapping[str, float]],
    solution: bytes | None,
) -> None:
    """The trace goes last: a run counts as stored once it is there."""
    if solution is None:
        solution_file(results_dir, record["run_id"]).unlink(missing_ok=True)
    else:
        write_atomically(solution_file(results_dir, record["run_id"]), solution)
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
    if not counts_passes(record, columns["passes"].to_numpy()):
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
