"""The named datasets, problems, solvers and experiments: ours, and those in a user's config folders."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from solvers.errors import InputError

Spec: TypeAlias = dict[str, Any]
GROUPS = ("dataset", "problem", "solver", "experiment")

_PACKAGE = Path(__file__).resolve().parent.parent
#: A wheel carries the configs inside the package; a checkout has them at its top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest ones that do."""
    names = sorted(valid)
    if near := get_close_matches(str(name).lower(), names, n=3, cutoff=0.5):
        return InputError(f"unknown {kind} '{name}'. Did you mean {' or '.join(near)}?")
    return InputError(f"unknown {kind} '{name}'. Choose from: {', '.join(names) or '(there are none)'}")


class Catalog:
    def __init__(self, config_dirs: Iterable[str | Path] = ()) -> None:
        self._folders = [CONF, *dict.fromkeys(Path(folder).resolve() for folder in config_dirs)]
        self._files: dict[str, dict[str, Path]] = {group: {} for group in GROUPS}
        self._specs: dict[tuple[str, str], Spec] = {}
        for folder in self._folders:
            self._add(folder)

    def _add(self, folder: Path) -> None:
        files = [file for group in GROUPS for file in sorted((folder / group).glob("*.y*ml"))]
        if not files:
            raise InputError(f"no configs in {folder}: it should hold files such as solver/NAME.yaml")
        for file in files:
            group = file.parent.name
            if other := self._files[group].get(file.stem):
                raise InputError(f"{file} has the name of the {group} in {other}: rename it")
            self._files[group][file.stem] = file

    def register(self, group: str, spec: Spec) -> str:
        """Add a config that has no file, under its own name or the nearest that is free. Return that name."""
        name = str(spec["name"])
        while name in self._files[group]:
            name += "_file"
        self._files[group][name], self._specs[group, name] = Path(), spec | {"name": name}
        return name

    def names(self, group: str) -> list[str]:
        return sorted(self._files[group])

    def get(self, group: str, name: str) -> Spec:
        """A config's content, with its `name` and the `folder` of its file. Callers must not change it."""
        if name not in self._files[group]:
            raise unknown(group, name, self._files[group])
        if (group, name) not in self._specs:
            file = self._files[group][name]
            spec = read_yaml(file)
            spec = self._compose(group, file) if "defaults" in spec else spec
            self._specs[group, name] = spec | {"name": name, "folder": str(file.parent)}
        return self._specs[group, name]

    def _compose(self, group: str, file: Path) -> Spec:
        """Follow a defaults list. Hydra's loader is used directly, to leave a caller's own Hydra alone."""
        from hydra._internal.config_loader_impl import ConfigLoaderImpl
        from hydra._internal.utils import create_config_search_path
        from hydra.errors import HydraException
        from hydra.types import RunMode

        search = create_config_search_path(None)
        for folder in self._folders:
            search.prepend("riskbench", f"file://{folder}")
        try:
            config = ConfigLoaderImpl(search).load_configuration(f"{group}/{file.name}", [], RunMode.RUN)
            return _plain(config[group])
        except (HydraException, OmegaConfBaseException, ValueError) as error:
            raise InputError(f"{file}: {str(error).splitlines()[0]}") from error


def read_yaml(file: Path) -> Spec:
    try:
        config = OmegaConf.load(file)
        if not OmegaConf.is_dict(config):
            raise InputError(f"{file} must hold keys with values")
        return _plain(config, resolve="defaults" not in config)
    except (yaml.YAMLError, OmegaConfBaseException, OSError, UnicodeError) as error:
        raise InputError(f"cannot read {file}: {error}") from error


def _plain(config: Any, resolve: bool = True) -> Any:
    return OmegaConf.to_container(config, resolve=resolve)
