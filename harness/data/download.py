"""Fetching a published file. It gets its name only when it is whole and has passed its checks."""

import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness.data.cache import locked
from harness.data.files import content_sha256, read_file
from harness.data.places import Places, Source
from solvers.errors import InputError

TIMEOUT = 30.0


def download(source: Source, places: Places) -> Path:
    target = places.data_dir / source.download_name
    try:
        places.data_dir.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=places.data_dir).close()
        # The draft has one name, so what a killed process left is cleared by the next.
        draft = places.data_dir / f".{target.name}.download"
        with locked(target.name):
            try:
                if not target.is_file():
                    shutil.rmtree(draft, ignore_errors=True)
                    _fetch(source, draft / target.name).replace(target)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except (OSError, ValueError) as error:  # The errors of requests are OSErrors.
        raise InputError(
            f"could not download {target.name}: {error}\n  {source.advice(places)}\n"
            "  or name another folder with --data-dir or RISKBENCH_DATA"
        ) from None
    return target


def verify(path: Path, source: Source) -> None:
    """Check a file against whichever checksum applies to the form that it is in."""
    if source.sha256:
        expected, found = source.sha256, content_sha256(path)
    elif source.checksum and path.name == source.download_name:
        algorithm, _, expected = source.checksum.rpartition(":")
        with path.open("rb") as file:
            found = hashlib.file_digest(file, algorithm or "sha256").hexdigest()
    else:
        return
    if found != expected.lower():
        raise InputError(
            f"{path} has the checksum {found}, not {expected}: it is damaged, or another file. "
            "Replace it, or run on it as it is with --data"
        )


def _fetch(source: Source, path: Path) -> Path:
    import pooch

    print(f"Downloading {source.url}", file=sys.stderr)
    path.parent.mkdir()
    fetch = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=2**16, timeout=TIMEOUT)
    fetch(source.url, os.fspath(path), None)
    if source.checksum or source.sha256:
        try:
            verify(path, source)
        except InputError:
            raise InputError("what arrived does not have the published checksum") from None
    elif source.rows and (rows := len(read_file(path))) != source.rows:
        raise InputError(f"what arrived has {rows:,} rows, not {source.rows:,}")
    return path
