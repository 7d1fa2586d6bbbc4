"""Where a dataset's files are, and what to tell the user when they are not there."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeAlias

from platformdirs import user_data_path

from solvers.errors import InputError
from solvers.sources import ROOT

Spec: TypeAlias = Mapping[str, Any]
SUFFIXES = ("", ".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class Places:
    """The folder that holds datasets and receives downloads, and whether downloading is forbidden."""

    data_dir: Path
    offline: bool

    @classmethod
    def default(cls, data_dir: Path | str | None = None, offline: bool | None = None) -> "Places":
        """Arguments come first, then RISKBENCH_DATA and RISKBENCH_OFFLINE."""
        checkout = (ROOT / "conf").is_dir() and (ROOT / "pyproject.toml").is_file()
        usual = ROOT / "data" if checkout else user_data_path("riskbench")
        if offline is None:
            offline = os.environ.get("RISKBENCH_OFFLINE", "").lower() not in ("", "0", "false", "no")
        folder = Path(data_dir or os.environ.get("RISKBENCH_DATA") or usual)
        return cls(folder.expanduser().absolute(), offline)


@dataclass(frozen=True)
class Source:
    """One file of a dataset: its `train` or `test` key."""

    #: Its name without any suffix for compression, or a path.
    file: str
    url: str | None = None
    #: Of the file as it is downloaded: "md5:…" or "sha256:…".
    checksum: str | None = None
    #: Of the unpacked content.
    sha256: str | None = None
    rows: int | None = None

    @property
    def download_name(self) -> str:
        packed = next((suffix for suffix in SUFFIXES[1:] if (self.url or "").endswith(suffix)), "")
        return Path(self.file).name.removesuffix(packed) + packed

    def find(self, spec: Spec, places: Places) -> Path | None:
        """Beside the dataset's config, one folder up, or in the data folder, unless the path is absolute."""
        beside = [Path(spec["folder"]), Path(spec["folder"]).parent] if spec.get("folder") else []
        folders = [*beside, places.data_dir]
        paths = [folder / f"{Path(self.file).expanduser()}{s}" for folder in folders for s in SUFFIXES]
        paths += [places.data_dir / self.download_name] if self.url else []
        return next((path for path in paths if os.path.isfile(path)), None)  # noqa: PTH113

    def advice(self, places: Places) -> str:
        where = f"{places.data_dir / self.file} (plain, .gz, .bz2 or .xz)"
        return f"download {self.url} and save it as {where}" if self.url else f"put the file at {where}"


def sources(spec: Spec) -> list[Source]:
    """The training file, and then the test file if there is one."""
    known = [field.name for field in fields(Source)]
    found = []
    for part in ("train", "test"):
        if (given := spec.get(part)) is None:
            break
        keys: dict[str, Any] = dict(given) if isinstance(given, Mapping) else {"file": str(given)}
        if "file" not in keys and keys.get("url"):
            keys["file"] = keys["url"].partition("?")[0].rpartition("/")[2]
        if "file" not in keys or set(keys) - set(known):
            raise InputError(
                f"dataset {spec['name']}: `{part}` must be a file's name, or have the key `file` and any of "
                f"{', '.join(known[1:])}; it has {', '.join(keys)}"
            )
        found.append(Source(**keys))
    return found


def is_present(spec: Spec, places: Places) -> bool:
    return not _absent(spec, places)


def can_download(spec: Spec, places: Places) -> bool:
    return not places.offline and all(source.url for source in _absent(spec, places))


def missing_message(spec: Spec, places: Places) -> str:
    absent = _absent(spec, places)
    why = "downloads are off (--offline)" if all(source.url for source in absent) else "it has no download"
    lines = [
        f"dataset {spec['name']} is not in {places.data_dir}"
        + f", and {why}" * (not can_download(spec, places))
    ]
    lines += [f"  {source.advice(places)}" for source in absent]
    lines += [f"  {spec['obtain']}"] if spec.get("obtain") else []
    lines += ["  or name another folder with --data-dir or RISKBENCH_DATA"]
    lines += [f"  or use its stand-in, dataset={spec['stand_in']}"] if spec.get("stand_in") else []
    return "\n".join(lines)


def locate(spec: Spec, places: Places) -> list[Path]:
    """The path of each of the `sources`, downloaded if need be."""
    if not is_present(spec, places) and not can_download(spec, places):
        raise InputError(missing_message(spec, places))
    from harness.data.download import download

    return [source.find(spec, places) or download(source, places) for source in sources(spec)]


def _absent(spec: Spec, places: Places) -> list[Source]:
    return [source for source in sources(spec) if source.find(spec, places) is None]
