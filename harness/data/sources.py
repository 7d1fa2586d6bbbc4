"""Where a dataset's files are, and what to tell the user when they are not there."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_data_path

from harness.config.catalog import Spec
from harness.config.schema import shaped
from solvers.runtime.errors import InputError
from solvers.runtime.sources import ROOT

SUFFIXES = ("", ".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class DataFolder:
    """This is the folder that holds datasets and receives downloads, with the rules for those downloads."""

    data_dir: Path
    #: If this is true, no publisher is asked.
    offline: bool
    #: This is the URL or the path of another data folder, which then takes the place of the publishers.
    mirror: str | None = None

    @classmethod
    def default(
        cls, data_dir: Path | str | None = None, offline: bool | None = None, mirror: Path | str | None = None
    ) -> "DataFolder":
        """Arguments come first, then RISKBENCH_DATA, RISKBENCH_OFFLINE and RISKBENCH_MIRROR."""
        checkout = (ROOT / "conf").is_dir() and (ROOT / "pyproject.toml").is_file()
        usual = ROOT / "data" if checkout else user_data_path("riskbench")
        if offline is None:
            offline = os.environ.get("RISKBENCH_OFFLINE", "").lower() not in ("", "0", "false", "no")
        folder = Path(data_dir or os.environ.get("RISKBENCH_DATA") or usual)
        mirror = mirror or os.environ.get("RISKBENCH_MIRROR")
        return cls(folder.expanduser().absolute(), offline, _checked_mirror(str(mirror)) if mirror else None)

    @property
    def for_originals(self) -> "DataFolder":
        """This subfolder keeps the files that builders start from."""
        mirror = self.mirror and f"{self.mirror}/originals"
        return replace(self, data_dir=self.data_dir / "originals", mirror=mirror)


def is_url(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def _checked_mirror(mirror: str) -> str:
    if is_url(mirror):
        return mirror.rstrip("/")
    if not (folder := Path(mirror).expanduser().absolute()).is_dir():
        raise InputError(f"the mirror {mirror} is neither an http(s) address nor a folder")
    return str(folder)


class Source(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """This describes one file of a dataset: `train`, `test`, or an original that its builder starts from."""

    #: This is a path, or a name without any suffix for compression.
    file: str
    url: str | None = None
    #: This is the hash of the file as it is downloaded, written "md5:…" or "sha256:…".
    checksum: str | None = None
    #: This is the hash of the decompressed content. A list allows several forms of the same data.
    sha256: str | list[str] | None = None
    rows: int | None = None
    #: This is the size of the download in bytes.
    size: int | None = None

    @property
    def download_name(self) -> str:
        packed = next((suffix for suffix in SUFFIXES[1:] if (self.url or "").endswith(suffix)), "")
        return Path(self.file).name.removesuffix(packed) + packed

    @property
    def mirrored_names(self) -> list[str]:
        """A mirror may have the file under these names. A file that is named by a path is in no mirror."""
        if Path(self.file).name != self.file:
            return [self.download_name] if self.url else []
        return list(dict.fromkeys([self.download_name, *(self.file + suffix for suffix in SUFFIXES)]))

    def find(self, spec: Spec, data_folder: DataFolder) -> Path | None:
        """Look beside the dataset's config, one folder up, and in the data folder."""
        beside = [Path(spec["folder"]), Path(spec["folder"]).parent] if spec.get("folder") else []
        folders = [*beside, data_folder.data_dir]
        paths = [folder / f"{Path(self.file).expanduser()}{s}" for folder in folders for s in SUFFIXES]
        paths += [data_folder.data_dir / self.download_name] if self.url else []
        of_parts = [] if self.url else [folder / Path(self.file).expanduser() for folder in folders]
        return next(chain(filter(os.path.isfile, paths), filter(os.path.isdir, of_parts)), None)

    def advice(self, data_folder: DataFolder) -> str:
        where = f"{data_folder.data_dir / self.file} (plain, .gz, .bz2 or .xz)"
        return f"download {self.url} and save it as {where}" if self.url else f"put the file at {where}"


def sources(spec: Spec) -> list[Source]:
    """Return the training file, and then the test file if there is one."""
    parts = takewhile(lambda part: spec.get(part) is not None, ("train", "test"))
    return [_source(spec, part, spec[part]) for part in parts]


def originals(spec: Spec) -> list[Source]:
    """Return the files that the dataset's builder starts from."""
    return [_source(spec, "originals", given) for given in spec.get("originals") or []]


def _source(spec: Spec, part: str, given: Any) -> Source:
    keys: dict[str, Any] = dict(given) if isinstance(given, Mapping) else {"file": str(given)}
    if "file" not in keys and keys.get("url"):
        keys["file"] = str(keys["url"]).partition("?")[0].rpartition("/")[2]
    return shaped(f"dataset {spec['name']}: in `{part}`", keys, Source)


def absent(spec: Spec, data_folder: DataFolder) -> list[Source]:
    return [source for source in sources(spec) if source.find(spec, data_folder) is None]


def is_present(spec: Spec, data_folder: DataFolder) -> bool:
    return not absent(spec, data_folder)


def is_public(spec: Spec) -> bool:
    """Return whether each file has an address or a builder."""
    return bool(spec.get("builder")) or all(source.url for source in sources(spec))


def can_download(spec: Spec, data_folder: DataFolder) -> bool:
    """Return whether there is a way to try for each absent file: a mirror, an address or a builder."""

    def is_available(source: Source) -> bool:
        return bool(source.mirrored_names if data_folder.mirror else source.url and not data_folder.offline)

    if spec.get("builder") and all(
        is_available(original) or original.find({}, data_folder.for_originals) for original in originals(spec)
    ):
        return True
    return all(is_available(source) for source in absent(spec, data_folder))


def missing_message(spec: Spec, data_folder: DataFolder) -> str:
    why = "downloads are off (--offline)" if is_public(spec) else "it has no download"
    lines = [
        f"dataset {spec['name']} is not in {data_folder.data_dir}"
        + f", and {why}" * (not can_download(spec, data_folder))
    ]
    lines += [f"  {source.advice(data_folder)}" for source in absent(spec, data_folder)]
    if spec.get("builder"):
        lines.append(f"  or build it where you are online: riskbench fetch {spec['name']}")
    lines += [f"  {spec['obtain']}"] if spec.get("obtain") else []
    lines += ["  or name another folder with --data-dir or RISKBENCH_DATA"]
    lines += [f"  or use its stand-in, dataset={spec['stand_in']}"] if spec.get("stand_in") else []
    return "\n".join(lines)
