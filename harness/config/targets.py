"""The code that a config points to: `module:name`, or a user's `file.py:name`."""

import hashlib
import importlib
import inspect
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from harness.config.catalog import unknown
from harness.store.files import write_atomically
from solvers.compiled import cache_folder
from solvers.errors import InputError
from solvers.sources import source_digest

_IMPORTED = re.compile(r"^\s*(?:from|import)\s+(\w+)", re.M)


@dataclass(frozen=True)
class Target:
    """A function or class by name. A user's file travels as text, so a worker needs no shared disk."""

    where: str
    name: str
    #: For a user's file: its name and text, then those of the files beside it that it imports.
    sources: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, text: str, folder: str) -> "Target":
        where, _, name = str(text).rpartition(":")
        if not where:
            raise InputError(f"the target '{text}' in {folder} should read file.py:name or module:name")
        if not where.endswith(".py"):
            return cls(where, name)
        for file in (Path(folder) / where, Path(folder).parent / where):
            if file.is_file():
                return cls(str(file.resolve()), name, tuple(_gather(file, {}).items()))
        raise InputError(f"the target's file {where} is neither in {folder} nor in the folder above it")

    @property
    def is_ours(self) -> bool:
        return self.where.startswith("solvers.")

    def load(self) -> Any:
        try:
            module = (
                _execute(self.where, self.sources) if self.sources else importlib.import_module(self.where)
            )
        except Exception as error:
            if self.is_ours:
                raise
            raise InputError(f"cannot import {self.where}: {type(error).__name__}: {error}") from error
        if not hasattr(module, self.name):
            raise unknown(f"name in {self.where}:", self.name, (n for n in vars(module) if n[0] != "_"))
        return getattr(module, self.name)

    def own_digest(self) -> str:
        """A hash of a user's code, and nothing for ours."""
        if self.is_ours:
            return ""
        return _hash(self.sources) if self.sources else source_digest(Path(inspect.getfile(self.load())))

    def our_files(self) -> list[Path]:
        """Our modules that define this target or, for a class, its bases."""
        loaded = self.load()
        modules = {getattr(part, "__module__", "") for part in getattr(loaded, "__mro__", [loaded])}
        ours = (module for module in modules | {self.where} if module.startswith("solvers."))
        return [Path(inspect.getfile(sys.modules[module])) for module in ours]


def _gather(file: Path, found: dict[str, str]) -> dict[str, str]:
    found[file.name] = file.read_text(encoding="utf-8-sig")
    for name in _IMPORTED.findall(found[file.name]):
        sibling = file.with_name(f"{name}.py")
        if sibling.name not in found and sibling.is_file():
            _gather(sibling, found)
    return found


def _hash(sources: tuple[tuple[str, str], ...]) -> str:
    return hashlib.sha256(repr(sources).encode()).hexdigest()[:20]


@cache
def _execute(where: str, sources: tuple[tuple[str, str], ...]) -> ModuleType:
    file = Path(where)
    if not file.is_file() or tuple(_gather(file, {}).items()) != sources:
        file = cache_folder() / "plugins" / _hash(sources) / sources[0][0]
        for name, text in sources:
            write_atomically(file.with_name(name), text.encode())
    module = ModuleType(f"riskbench_plugin_{_hash(sources)}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    sys.path.append(str(file.parent))
    try:
        exec(compile(sources[0][1], file, "exec"), vars(module))
    finally:
        sys.path.remove(str(file.parent))
    return module
