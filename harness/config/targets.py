"""The code that a config points to: `module:name`, or a user's `file.py:name`."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from harness.config.imports import OUR_PACKAGES, gather, is_users, ours_used, read_source
from harness.config.plugins import import_file
from solvers.runtime.errors import InputError, SolverError
from solvers.runtime.sources import files_digest, text_digest
from solvers.runtime.spelling import unknown


@dataclass(frozen=True)
class Target:
    """A function or class by name. A user's file travels as text, so a worker needs no shared disk."""

    where: str
    name: str
    #: For a user's file: its name and text, and then those of the files in its folder that it imports.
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
                root = file.parent.resolve()
                texts = gather({root / file.name: read_source(file)}, root).items()
                return cls(
                    str(root / file.name), name, tuple((f.relative_to(root).as_posix(), t) for f, t in texts)
                )
        raise InputError(f"the target's file {where} is neither in {folder} nor in the folder above it")

    @property
    def is_ours(self) -> bool:
        return self.where.startswith("solvers.")

    def load(self) -> Any:
        module = self._module()
        if not hasattr(module, self.name):
            raise unknown(f"name in {self.where}:", self.name, (n for n in vars(module) if n[0] != "_"))
        loaded = getattr(module, self.name)
        if not inspect.isclass(loaded):
            return loaded
        from solvers.problems.linear.composite import as_problem  # It brings in numba.

        return as_problem(loaded)

    def _module(self) -> ModuleType:
        try:
            if self.sources:
                return import_file(Path(self.where).parent, Path(self.where).name, dict(self.sources))
            return importlib.import_module(self.where)
        except Exception as error:
            if self.is_ours:
                raise
            raise InputError(f"cannot import {self.where}: {describe(error, self)}") from error

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report an error in a user's code as bad input, with its file and line."""
        try:
            yield
        except Exception as error:
            if self.is_ours or isinstance(error, InputError):
                raise
            raise InputError(f"{self.name} in {self.where} failed: {describe(error, self)}") from error

    def own_digest(self) -> str:
        """Hash a user's code with all of its helpers. Stored optima are found by this hash."""
        if self.is_ours:
            return ""
        others = self.unsent_files()
        if not self.sources:
            return files_digest(others)
        return text_digest(repr(self.sources + ((("", files_digest(others)),) if others else ())))

    def unsent_files(self) -> list[Path]:
        """List a user's files that are not among the `sources`, and so must be on each machine."""
        module = self._module()
        own = Path(inspect.getfile(module))
        root = own.parents[0 if self.sources else self.where.count(".") + hasattr(module, "__path__")]
        package = root / self.where.partition(".")[0]

        def counts(file: Path) -> bool:
            return is_users(file) or (not self.sources and file.is_relative_to(package))

        sent = {root / name: text for name, text in self.sources}
        files = set(filter(counts, _loaded_by_path(module)))
        if not sent:
            files |= {own, Path(inspect.getfile(inspect.unwrap(self.load())))}
        texts = {file: read_source(file) if file.suffix == ".py" else "" for file in files - sent.keys()}
        return sorted(gather(sent | texts, root, counts).keys() - sent.keys())

    def our_files(self) -> list[Path]:
        """List our modules that define this target or its base classes, or that a user's code uses."""
        loaded = self.load()
        modules = {getattr(part, "__module__", "") for part in getattr(loaded, "__mro__", [loaded])}
        ours = (module for module in modules | {self.where} if module.startswith("solvers."))
        files = [Path(inspect.getfile(sys.modules[module])) for module in ours]
        if self.is_ours:
            return files
        unsent = (read_source(file) for file in self.unsent_files() if file.suffix == ".py")
        return files + [file for text in (*dict(self.sources).values(), *unsent) for file in ours_used(text)]


def describe(error: BaseException, *targets: Target) -> str:
    """Describe an error in one line, with the last line of a user's code through which it passed."""
    text = str(error) if isinstance(error, InputError | SolverError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        return f"SyntaxError: {error.msg} ({file_and_line(error.filename, error.lineno)})"
    packages = {target.where.partition(".")[0] for target in targets if not target.sources} - {*OUR_PACKAGES}
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        if is_users(Path(file)) or str(frame.f_globals.get("__name__")).partition(".")[0] in packages:
            return f"{text} ({file_and_line(file, line)})"
    return text


def file_and_line(file: str, line: int | None) -> str:
    path = Path(file)
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}, line {line}"


def _loaded_by_path(module: ModuleType) -> list[Path]:
    """List the files behind a module's globals, some of which no import statement may name."""
    values = list(vars(module).values())
    files = [vars(value).get("__file__") for value in values if inspect.ismodule(value)]
    files += [value.__code__.co_filename for value in values if inspect.isfunction(value)]
    return [Path(file) for file in files if file and Path(file).is_file()]
