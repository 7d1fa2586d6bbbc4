"""Which files in an experiment's folder riskbench drew, so that it can remove those and no others."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from harness.store.files import encode_record, read_record, write_atomically

#: It holds the checksum of each file that was drawn in its folder, by the file's name.
DRAWN = ".drawn.json"
_STAMP = re.compile(rb"riskbench [0-9a-f]{32}")


def write_drawn(file: Path, content: bytes) -> None:
    write_atomically(file, content)
    checksums = checksums_in(file.parent / DRAWN) | {file.name: checksum(content)}
    write_atomically(file.parent / DRAWN, encode_record({"files": checksums}))


def remove_stale(folder: Path, current: Collection[str], figures: Collection[str]) -> None:
    """Remove the files that were drawn here, are not `current`, and have not been changed since.

    An earlier release or a clone leaves no checksums. An image is then known by the stamp in it, if it has
    the name of one of these `figures`.
    """
    checksums = checksums_in(folder / DRAWN)
    for file in folder.iterdir():
        if file.name in current or not file.is_file():
            continue
        if file.name in checksums:
            if checksums[file.name] == checksum(file.read_bytes()):
                file.unlink()
        elif file.stem in figures and file.suffix in (".png", ".pdf") and _STAMP.search(file.read_bytes()):
            file.unlink()


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksums_in(file: Path) -> dict[str, str]:
    record = read_record(file, ["files"])
    return dict(record["files"]) if record else {}
