"""The files that go with a pack, such as its plug-ins. A list of them tells them from anyone else's."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from harness.store.drawn import checksum, checksums_in
from harness.store.files import MANIFEST, encode_record, read_record, write_atomically

#: It holds the checksum of each file that `pack` put beside the runs, by its path in that folder.
ENCLOSED = ".enclosed.json"


def is_portable(folder: Path) -> bool:
    """Whether the paths in an experiment's commands are relative to its own folder, as `pack` leaves them."""
    return (folder / ENCLOSED).is_file() and bool((read_record(folder / MANIFEST) or {}).get("portable"))


def enclosed(folder: Path) -> dict[str, bytes]:
    """Read the files that came with a pack. Its list is not trusted to stay within the folder."""
    files = {name: folder / name for name in checksums_in(folder / ENCLOSED)}
    return {
        name: file.read_bytes()
        for name, file in files.items()
        if file.is_file() and file.resolve() == folder.resolve() / name and not Path(name).is_absolute()
    }


def would_be_lost(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """List the files that these would replace, and that `pack` did not write or that were edited since."""
    known = checksums_in(folder / ENCLOSED)
    there = {name: checksum((folder / name).read_bytes()) for name in files if (folder / name).is_file()}
    return [name for name in there if there[name] not in (known.get(name), checksum(files[name]))]


def enclose(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write the files, and remove the unchanged ones of an earlier pack that are not among them."""
    known = checksums_in(folder / ENCLOSED)
    for name, content in enclosed(folder).items():
        if name not in files and checksum(content) == known[name]:
            (folder / name).unlink()
            with suppress(OSError):  # The folder holds something else.
                for parent in Path(name).parents[:-1]:
                    (folder / parent).rmdir()
    for name, content in files.items():
        write_atomically(folder / name, content)
    listed = {name: checksum(content) for name, content in files.items()}
    write_atomically(folder / ENCLOSED, encode_record({"files": listed}))
