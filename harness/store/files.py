"""The layout of a results folder, its format version, and writes that cannot leave half a file."""

import io
import json
import os
import shutil
import uuid
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import numpy as np

from solvers.runtime.errors import InputError
from solvers.runtime.sources import text_digest

FORMAT_VERSION = 1
RUNS, SOLUTIONS, OPTIMA = "runs", "solutions", "optima"
MANIFEST = "experiment.json"
Record = dict[str, Any]


class DamagedResultWarning(UserWarning):
    """A stored file could not be read and was passed over."""


def digest(value: Any) -> str:
    return text_digest(json.dumps(value, sort_keys=True, default=repr))


def existing(results_dir: str | Path) -> Path:
    if not Path(results_dir).is_dir():
        raise InputError(f"there is no results folder {results_dir}")
    return Path(results_dir)


def experiment_folder(results_dir: Path, name: str) -> Path:
    """A folder directly under the results folder, whatever the name holds."""
    safe = "".join(c if c.isalnum() or c in "_- " else quote(c, safe="").replace(".", "%2E") for c in name)
    if safe.lower() in (RUNS, SOLUTIONS, OPTIMA, "") or len(safe.encode()) > 200:
        raise InputError(f"an experiment or sweep cannot be called '{name}'")
    return results_dir / safe


def solution_bytes(arrays: Mapping[str, Any]) -> bytes:
    """Return a solution as the content of its .npz file, which is compressed if it is mostly zeros."""
    size, nonzeros = (sum(map(count, arrays.values())) for count in (np.size, np.count_nonzero))
    content = io.BytesIO()
    (np.savez_compressed if 2 * nonzeros < size else np.savez)(content, **arrays)
    return content.getvalue()


def write_atomically(file: Path, content: bytes | memoryview) -> None:
    with replacing(file) as stream:
        stream.write(content)


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """Open a new file, which takes the place of `file` once it is whole."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as stream:
            with suppress(OSError):
                shutil.copymode(file, partial)  # A private file stays private.
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(folder, error) from error


def cannot_write(folder: Path, error: OSError, more: str = "") -> InputError:
    return InputError(
        f"cannot write to the results folder {folder}: {error.strerror}.{more} "
        "Once that is put right, the same command resumes."
    )


def check_version(record: Mapping[str, Any], file: Path) -> None:
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{file} has format version {record['format_version']}, and this riskbench reads up to "
            f"version {FORMAT_VERSION}: upgrade riskbench"
        )


@contextmanager
def passing_over(file: Path, *errors: type[Exception]) -> Iterator[None]:
    """Skip the rest of the block if the file is absent, or with a warning if it is damaged.

    `errors` are the further ones by which its reader reports damage.
    """
    errors += (ValueError, KeyError, TypeError)
    try:
        yield
    except FileNotFoundError:
        pass
    except InputError:
        raise
    except errors as error:
        message = (
            f"passing over {file}, which is damaged ({error}); the command that made it will make it again"
        )
        warnings.warn(message, DamagedResultWarning, stacklevel=4)


def encode_record(record: Mapping[str, Any]) -> bytes:
    return json.dumps(
        {"format_version": FORMAT_VERSION, **record}, default=_builtin, ensure_ascii=False
    ).encode()


def read_record(file: Path, required: Iterable[str] = ()) -> dict[str, Any] | None:
    """A JSON file of ours, or None if it is absent, damaged or without one of the required keys."""
    with passing_over(file):
        record: dict[str, Any] = json.loads(file.read_bytes())
        check_version(record, file)
        if absent := [key for key in required if key not in record]:
            raise ValueError(f"it has no {absent[0]}")
        return record
    return None


def _builtin(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)
