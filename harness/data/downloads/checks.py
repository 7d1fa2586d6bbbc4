"""Checking that a file is the one that a dataset's config describes."""

import hashlib
from pathlib import Path

from harness.data.errors import errors_naming
from harness.data.examples import Examples
from harness.data.formats.file import decompressed
from harness.data.formats.options import ReadOptions
from harness.data.parts import parts_of, read_parts
from harness.data.sources import Source
from solvers.runtime.errors import InputError


class Mismatch(InputError):
    """A file is not the one that its config describes."""

    def __init__(self, path: Path, fault: str) -> None:
        remedy = "Replace it, or run on it as it is with --data"
        super().__init__(f"{path} {fault}: it is damaged, or another file. {remedy}")
        self.fault = fault


def check(path: Path, source: Source) -> None:
    """Check a file by its checksum, or by its number of rows where no checksum applies."""
    if not verify_checksum(path, source) and source.rows:
        check_rows(path, source, read_parts(parts_of(path), ReadOptions()))


def verify_checksum(path: Path, source: Source) -> bool:
    """Check a file against whichever checksum applies to the form that it is in. Return whether one does."""
    if path.is_dir():
        return False
    if source.sha256:
        expected = [source.sha256] if isinstance(source.sha256, str) else source.sha256
        with errors_naming(path), decompressed(path) as stream:
            found = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    elif source.checksum and path.name == source.download_name:
        algorithm, _, digest = source.checksum.rpartition(":")
        with path.open("rb") as file:
            expected, found = [digest], hashlib.file_digest(file, algorithm or "sha256").hexdigest()
    else:
        return False
    if found not in map(str.lower, expected):
        raise Mismatch(path, f"has the checksum {found}, not {expected[0]}")
    return True


def check_rows(path: Path, source: Source, examples: Examples) -> None:
    rows = len(examples) + examples.n_weightless
    if source.rows not in (None, rows):
        raise Mismatch(path, f"has {rows:,} rows, not {source.rows:,}")
