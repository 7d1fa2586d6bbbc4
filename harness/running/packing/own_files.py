"""Finding the user's own configs, code and data that some commands need, and their places in a pack.

Only what a command names, and what that names in turn, is taken. No code is imported.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from harness.claims.files import read_paper
from harness.config.catalog import Catalog, Spec
from harness.config.experiments import named
from harness.config.imports import OUR_PACKAGES, named_sources, top_level_imports
from harness.config.overrides import Axes, parse
from harness.containers import listed
from harness.data.sources import DataFolder, sources
from harness.running.invocation import Invocation
from harness.store.files import Record
from harness.store.naming import shortest_names

#: The keys of a run, and of a config, whose values are names of configs, with the group that they name.
_NAMING_KEYS = {
    **{group: group for group in ("dataset", "problem", "regularizer", "solver", "experiment")},
    **{"problem.regularizer": "regularizer", "auto": "solver", "stand_in": "dataset"},
    **{"published_on": "dataset", "include": "experiment", "parts": "experiment"},
}


@dataclass
class OwnFiles:
    data_folder: DataFolder
    #: The configs and the code, by their paths in the pack.
    texts: dict[str, str] = field(default_factory=dict)
    #: Where each data file belongs in the pack, and where it is here if it is at hand.
    data: dict[str, Path | None] = field(default_factory=dict)
    #: The top-level modules that the code imports, or that a config names.
    imports: set[str] = field(default_factory=set)
    _reachable: set[str] = field(default_factory=set)
    #: The name in the pack of each config folder, and the number of each folder of code outside them.
    _places: dict[Path, str] = field(default_factory=dict)
    _outside: dict[Path, int] = field(default_factory=dict)
    #: The paths in configs that would lead out of the pack, with those that take their place.
    _moved: dict[str, str] = field(default_factory=dict)

    def gather(
        self, commands: dict[str, Invocation], name: str, runs: list[Record], has_configs: bool
    ) -> dict[str, Invocation]:
        """Take in what these commands need, and return them as they read in the pack."""
        given = [Path(file).resolve() for one in commands.values() for file in one.data_files]
        files = {Path(file): f"data/{end}" for file, end in shortest_names(map(Path.as_posix, given)).items()}
        self.data |= {place: file if file.exists() else None for file, place in files.items()}
        portable = {}
        for line, one in commands.items():
            if one.config_dirs and has_configs:
                self._add_command(one, name, [run for run in runs if run.get("command", "") == line])
            data, test_data = (file and files[Path(file).resolve()] for file in (one.data, one.test_data))
            folders = dict.fromkeys(self._place(Path(folder).resolve()) for folder in one.config_dirs)
            needed = (f for f in folders if not has_configs or any(n.startswith(f"{f}/") for n in self.texts))
            portable[line] = replace(one, config_dirs=tuple(needed), data=data, test_data=test_data)
        self._redirect()
        return portable

    @property
    def unnamed(self) -> list[str]:
        """The files that a plug-in which computes its imports could reach, but does not name."""
        return sorted(Path(name).name for name in self._reachable - self.texts.keys())

    @property
    def outside_modules(self) -> list[str]:
        """The imports that neither the pack, nor Python, nor riskbench provides."""
        own = {part for name in self.texts for part in Path(name).with_suffix("").parts[1:]}
        return sorted(self.imports - own - {*sys.stdlib_module_names, *OUR_PACKAGES})

    def _place(self, folder: Path) -> str:
        return self._places.setdefault(folder, f"conf{len(self._places) + 1}" if self._places else "conf")

    def _add_command(self, one: Invocation, name: str, runs: list[Record]) -> None:
        catalog = Catalog(one.config_dirs)
        axes = parse(one.overrides, catalog)
        waiting, seen = [*_names_in(axes), *(pair for run in runs for pair in _names_in(run))], set()
        while waiting:
            group, key = pair = waiting.pop()
            if pair in seen or key not in catalog.names(group):
                continue
            seen.add(pair)
            if catalog.is_built_in(spec := catalog.get(group, key)):
                continue
            waiting += [*_names_in(spec), *_names_in(spec.get("options") or {})]
            waiting += self._add_config(catalog, group, key)
            if group == "experiment":
                blocks = named(key, catalog, axes.get("scale", ["standard"])[0]).blocks
                waiting += [pair for block in blocks for pair in _names_in(block.axes)]
        for folder in catalog.own_folders:
            for file in sorted((folder / "claims").glob("*.y*ml")):
                if read_paper(file).experiment == name:
                    self._add_text(folder, file)

    def _add_config(self, catalog: Catalog, group: str, key: str) -> list[tuple[str, str]]:
        """Take in a config with its code and data, and return the configs in its defaults list."""
        file, spec = catalog.file(group, key), catalog.get(group, key)
        folder = file.parents[1]
        for text in listed(spec.get("target")) + listed(spec.get("loader")):
            self._add_code(catalog.target(text, spec), text, folder)
        if group == "dataset":
            self._add_data(spec, folder)
        if file.suffix == ".py":  # It is a benchopt solver, which has no config.
            return []
        self._add_text(folder, file)
        return list(_defaults(file, group))

    def _add_text(self, folder: Path, file: Path) -> None:
        self.texts[f"{self._place(folder)}/{file.relative_to(folder).as_posix()}"] = file.read_text("utf-8")

    def _add_code(self, target: Any, written: str, folder: Path) -> None:
        if not target.sources:
            self.imports.add(target.where.partition(".")[0])
            return
        root, path = Path(target.where).parent, written.rpartition(":")[0]
        is_inside = root.is_relative_to(folder)
        number = 0 if is_inside else self._outside.setdefault(root, len(self._outside) + 1)
        below = root.relative_to(folder) if is_inside else Path(f"code{number}")
        if path and (not is_inside or _leaves_its_folder(path)):
            self._moved[path] = (below / Path(target.where).name).as_posix()
        texts = named_sources(dict(target.sources), [Path(target.where).name, target.name])
        self._reachable |= {Path(self._place(folder), below, name).as_posix() for name, _ in target.sources}
        for name, text in texts.items():
            self.texts[Path(self._place(folder), below, name).as_posix()] = text
            self.imports |= top_level_imports(text)

    def _add_data(self, spec: Spec, folder: Path) -> None:
        for source in (source for source in sources(spec) if not source.url):
            path, found = source.file, source.find(spec, self.data_folder)
            if _leaves_its_folder(path):
                path = self._moved[source.file] = f"data/{spec['name']}/{Path(path).name}"
            compression = found.name.removeprefix(Path(path).name) if found else ""
            self.data[Path(self._place(folder), path + compression).as_posix()] = found

    def _redirect(self) -> None:
        """Rewrite the paths in the configs that would lead out of the pack."""
        paths = "|".join(map(re.escape, sorted(self._moved, key=len, reverse=True)))
        for name, text in self.texts.items() if self._moved else ():
            if not name.endswith(".py"):
                self.texts[name] = re.sub(
                    rf"(?<![\w./])({paths})(?![\w/])", lambda m: self._moved[m[0]], text
                )


def _leaves_its_folder(path: str) -> bool:
    return Path(path).is_absolute() or path.startswith("~") or ".." in Path(path).parts


def _names_in(values: Axes | Spec) -> Iterator[tuple[str, str]]:
    """Yield the group and name of each config that some overrides, a config or a run refer to."""
    for key, value in values.items():
        if group := _NAMING_KEYS.get(key.lstrip("+~")):
            yield from ((group, name) for name in listed(value) if isinstance(name, str))


def _defaults(file: Path, group: str) -> Iterable[tuple[str, str]]:
    """Yield the configs in a file's defaults list: each is `NAME`, `/GROUP/NAME` or `GROUP: NAME`."""
    written: Any = OmegaConf.to_container(OmegaConf.load(file))
    for entry in written.get("defaults") or ():
        pairs = (
            entry.items() if isinstance(entry, dict) else [str(entry).partition("@")[0].rpartition("/")[::2]]
        )
        for where, names in pairs:
            other = re.split("[ /]", where.partition("@")[0])[-1]
            own = other if other in _NAMING_KEYS.values() else group
            yield from ((own, re.sub(r"\.ya?ml$", "", str(name))) for name in listed(names))
