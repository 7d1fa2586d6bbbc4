"""The named datasets, problems, solvers and experiments: ours, and those in a user's config folders."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import InterpolationResolutionError, OmegaConfBaseException

from harness.config.benchopt.folder import is_benchmark, solver_files, solver_spec
from harness.config.schema import shaped
from harness.config.shapes import HYDRA_FORM, SHAPES, ExperimentConfig
from solvers.api.names import BUILT_IN, spec_of
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

Spec: TypeAlias = dict[str, Any]
GROUPS = ("dataset", "problem", "regularizer", "solver", "experiment")
_PER_CELL = ("overrides", "scales")
_GLOBAL_HEADER = re.compile(rb"(\xef\xbb\xbf)?(\s*#.*\n)*?\s*#\s*@package\s+_global_\s")
#: The fields of each group's configs that name other configs, with the group that they name.
_REFERENCES: dict[str, dict[str, str]] = {
    "dataset": {"stand_in": "dataset", "problem": "problem"},
    "problem": {"auto": "solver"},
    "regularizer": {},
    "solver": {},
    "experiment": {"include": "experiment", "parts": "experiment"},
}

_PACKAGE = Path(__file__).resolve().parent.parent
#: A wheel carries the configs inside the package; a checkout has them at its top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


class Catalog:
    """A user's config takes the place of one of ours that has its name, unless that name is reserved.

    Ours then answers to `builtin:NAME`, and that is what our own configs mean by NAME.
    A folder may also be a benchopt benchmark, whose solvers then need no configs.
    """

    def __init__(self, config_dirs: Iterable[str | Path] = ()) -> None:
        self._folders = list(dict.fromkeys([CONF, *(Path(folder).resolve() for folder in config_dirs)]))
        self.own_folders = self._folders[1:]
        self.benchmarks = list(filter(is_benchmark, self.own_folders))
        self._files: dict[str, dict[str, Path]] = {group: {} for group in GROUPS}
        self._specs: dict[tuple[str, str], Spec] = {}
        for folder in self._folders:
            self._add(folder)

    def _add(self, folder: Path) -> None:
        files = [(g, file.stem, file) for g in GROUPS for file in sorted((folder / g).glob("*.y*ml"))]
        if not (files or is_benchmark(folder) or any((folder / "claims").glob("*.y*ml"))):
            raise InputError(
                f"no configs in {folder}: it should hold files such as solver/NAME.yaml, "
                "or be a benchopt benchmark, with objective.py and solvers/"
            )
        files += [("solver", name, file) for name, file in solver_files(folder).items()]
        for group, name, file in files:
            if other := self._files[group].get(name):
                if not _is_built_in(other) or _is_reserved(group, name):
                    raise InputError(f"{file} has the name of the {group} in {other}: rename it")
                self._files[group][BUILT_IN + name] = other
            self._files[group][name] = file

    def register(self, group: str, spec: Spec) -> str:
        """Add a config that has no file, under its own name or the nearest that is free. Return that name."""
        name = str(spec["name"])
        while name in self._files[group]:
            name += "_file"
        self._files[group][name], self._specs[group, name] = Path(), spec | {"name": name}
        return name

    def names(self, group: str, built_in: bool = False) -> list[str]:
        """List every name in a group, or with `built_in` only those of our configs."""
        files = self._files[group].items()
        chosen = (key for key, file in files if not built_in or _is_built_in(file))
        return sorted({key.removeprefix(BUILT_IN) for key in chosen})

    def key(self, group: str, name: str, built_in: bool = False) -> str:
        """Return the key under which `get` finds a name.

        With `built_in`, the name was written in a config of ours, and so means ours.
        """
        files, plain = self._files[group], name.removeprefix(BUILT_IN)
        if (built_in or plain != name) and BUILT_IN + plain in files:
            return BUILT_IN + plain
        if plain not in files or (plain != name and not _is_built_in(files[plain])):
            raise unknown(group, name, self.names(group, built_in=plain != name))
        return plain

    def get(self, group: str, name: str) -> Spec:
        """Return a config's content, with its `name` and the `folder` of its file.

        Callers must not change it.
        """
        key = self.key(group, name)
        if (group, key) not in self._specs:
            file = self._files[group][key]
            if BUILT_IN + key in self._files[group]:
                notice = f"the {group} {key} is yours, from {file}. Ours of that name is {BUILT_IN}{key}"
                warnings.warn(notice, stacklevel=2)
            spec = solver_spec(file) if file.suffix == ".py" else self._read(group, file)
            self._specs[group, key] = spec | {"name": key.removeprefix(BUILT_IN), "folder": str(file.parent)}
        return self._specs[group, key]

    def file(self, group: str, name: str) -> Path:
        return self._files[group][self.key(group, name)]

    def is_built_in(self, spec: Spec) -> bool:
        return is_built_in(spec)

    def target(self, text: str, spec: Spec) -> Any:
        """Return the code that a config names, which may be in a file beside it."""
        from harness.config.benchopt.target import BenchmarkTarget  # These bring in numba.
        from harness.config.targets import Target

        if str(text).endswith(".py") and "benchmark" in spec:
            return BenchmarkTarget.of(Path(spec["benchmark"]), text)
        return Target.parse(text, spec.get("folder", ""))

    def _read(self, group: str, file: Path) -> Spec:
        written = _read_experiment(file) if group == "experiment" else _code_of(file) | read_yaml(file)
        spec = self._compose(group, file) if "defaults" in written else written
        shaped(f"in {file}", spec, SHAPES[group])
        for field, target in _REFERENCES[group].items():
            if _is_built_in(file) and field in spec:
                spec[field] = self._ours(target, spec[field])
            elif field in spec and field not in written:  # It keeps the meaning that it has in its own file.
                bases = (self.get(group, base) for base in written["defaults"] if base in self.names(group))
                spec[field] = [spec[field], *(base[field] for base in bases if field in base)][-1]
        return spec

    def _ours(self, group: str, names: Any) -> Any:
        if isinstance(names, list):
            return [self._ours(group, name) for name in names]
        return f"{BUILT_IN}{names}" if f"{BUILT_IN}{names}" in self._files[group] else names

    def _compose(self, group: str, file: Path) -> Spec:
        """Follow a defaults list. Hydra's loader is used directly, to leave a caller's own Hydra alone."""
        from hydra._internal.config_loader_impl import ConfigLoaderImpl
        from hydra._internal.core_plugins.file_config_source import FileConfigSource
        from hydra._internal.utils import create_config_search_path
        from hydra.errors import HydraException
        from hydra.types import RunMode

        class Folder(FileConfigSource):
            def load_config(self, config_path: str) -> Any:
                found = super().load_config(config_path)
                found.config = OmegaConf.merge(_code_of(Path(self.path, config_path)), found.config)
                return found

        loader = ConfigLoaderImpl(create_config_search_path(None))
        for folder in [CONF] if _is_built_in(file) else self._folders:
            loader.get_sources().insert(0, Folder("riskbench", f"file://{folder}"))
        try:
            config = loader.load_configuration(f"{group}/{file.name}", [], RunMode.RUN)
            return _plain(config[group], _PER_CELL if group == "experiment" else ())
        except (HydraException, OmegaConfBaseException, ValueError) as error:
            raise InputError(f"{file}: {str(error).splitlines()[0]}") from error


def is_built_in(spec: Spec) -> bool:
    return Path(spec.get("folder") or "").parent == CONF


def identity(group: str, spec: Spec) -> str:
    """Return a config's name for hashes.

    One of ours must not pass for a user's that has, or had, its name.
    """
    name: str = spec["name"]
    return BUILT_IN + name if is_built_in(spec) and not _is_reserved(group, name) else name


def _is_built_in(file: Path) -> bool:
    return file.parent.parent == CONF


def _code_of(file: Path) -> Spec:
    """Return the keys of a config of ours that `solvers.api.names` gives, such as its `target`."""
    spec = spec_of(file.parent.name, file.stem) if _is_built_in(file) else {}
    return {key: value for key, value in spec.items() if value}


def _is_reserved(group: str, name: str) -> bool:
    return name in _reserved().get(group, ())


@cache
def _reserved() -> Spec:
    names: Spec = yaml.safe_load((CONF / "reserved.yaml").read_bytes())
    return names


def read_yaml(file: Path) -> Spec:
    with _reading(file) as config:
        return _as_written(config) if "defaults" in config else _plain(config)


def _read_experiment(file: Path) -> Spec:
    with _reading(file) as config:
        written = _as_written(config)
        others = {
            key: value for key, value in written.items() if key not in ExperimentConfig.__struct_fields__
        }
        if others and _GLOBAL_HEADER.match(file.read_bytes()):
            spec = _plain(config, (*_PER_CELL, *others))
            return {key: spec[key] for key in spec if key not in others} | {HYDRA_FORM: others}
        if others and (misplaced := others.keys() & {*read_yaml(CONF / "config.yaml"), "hydra"}):
            raise InputError(
                f"{file} sets {min(misplaced)}: put that in its `overrides`, "
                "or begin the file with the line `# @package _global_`"
            )
        return written if "defaults" in written else _plain(config, _PER_CELL)


@contextmanager
def _reading(file: Path) -> Iterator[DictConfig]:
    try:
        config = OmegaConf.load(file)
        if not isinstance(config, DictConfig):
            raise InputError(f"{file} must hold keys with values")
        yield config
    except (yaml.YAMLError, OmegaConfBaseException, OSError, UnicodeError) as error:
        raise InputError(f"cannot read {file}: {error}") from error


def _as_written(config: Any) -> Any:
    return OmegaConf.to_container(config)


def _plain(config: Any, per_cell: tuple[str, ...] = (), may_wait: bool = False) -> Any:
    """Resolve a config into plain containers.

    Below one of the keys `per_cell`, a `${…}` that the file itself cannot resolve is kept for later.
    """
    try:
        return OmegaConf.to_container(config, resolve=True)
    except InterpolationResolutionError:
        plain = _as_written(config)
    for key in plain if isinstance(plain, dict) else range(len(plain)):
        waits = may_wait or key in per_cell
        with suppress(InterpolationResolutionError) if waits else nullcontext():
            child = config[key]
            plain[key] = _plain(child, per_cell, waits) if OmegaConf.is_config(child) else child
    return plain
