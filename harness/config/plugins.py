"""Importing a user's file. Each folder becomes a package, so that two folders may each have a `helper.py`.

Python's own finders locate the files. What is added is that `import helper`, in a file of the folder, means
`from . import helper`. Putting the folder on `sys.path` would not do, since an import inside a function would
then get the helper of whichever folder came first.
"""

import builtins
import importlib
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from harness.config.imports import PACKAGE_PREFIX, is_alias, is_library, read_source
from solvers.runtime.compiled import cache_folder
from solvers.runtime.errors import InputError
from solvers.runtime.sources import text_digest

_packages: dict[Path, "_Package"] = {}
_lock = threading.RLock()


def import_file(folder: Path, file: str, texts: dict[str, str]) -> ModuleType:
    """Import a plug-in, given its text and those of its helpers by their paths within the folder.

    The plug-ins of one folder share their helpers, until one of those is edited.
    """
    with _lock:
        package = _packages.get(folder)
        if package and all(package.texts.get(name, text) == text for name, text in texts.items()):
            if texts.keys() <= package.texts.keys() or _holds(package.root, texts):
                package.texts |= texts
                return package.load(file)
            texts = package.texts | texts
        if package:
            package.unload()
        _packages[folder] = _Package(folder, texts)
        return _packages[folder].load(file)


class _Package(MetaPathFinder, Loader):
    def __init__(self, folder: Path, texts: dict[str, str]) -> None:
        self.name = PACKAGE_PREFIX + text_digest(repr(str(folder)))
        self.root = folder if _holds(folder, texts) else _copy(texts)
        self.texts = dict(texts)
        sys.modules[self.name] = ModuleType(self.name)
        sys.modules[self.name].__path__ = [str(self.root)]
        sys.meta_path.insert(0, self)
        importlib.invalidate_caches()

    def load(self, file: str) -> ModuleType:
        if module := sys.modules.get(self._module_name(file)):
            return module
        sys.path.append(str(self.root))  # This lets it import a compiled extension that lies beside it.
        try:
            return importlib.import_module(self._module_name(file))
        finally:
            with suppress(ValueError):
                sys.path.remove(str(self.root))

    def unload(self) -> None:
        sys.meta_path.remove(self)
        for name in [name for name in list(sys.modules) if name.startswith(self.name)]:
            del sys.modules[name]

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(self.name):
            return None
        files = [self.root / file for file in self.texts if self._module_name(file) == name]
        spec = spec_from_file_location(name, files[0]) if files else PathFinder.find_spec(name, path)
        if spec and str(spec.origin).endswith(".py"):
            spec.loader = self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        """Run the very text that was hashed, since the file may be edited during a sweep."""
        file = Path(str(module.__file__))
        text = self.texts.get(file.relative_to(self.root).as_posix()) or read_source(file)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))

    def _module_name(self, file: str) -> str:
        """Return a dot would make a package of a file such as `method.v2.py`."""
        return f"{self.name}.{file.removesuffix('.py').replace('.', '_')}"

    def _prefix(self, name: str) -> str:
        """What goes before the name of one of this folder's modules. It is empty for any other module."""
        top = name.partition(".")[0]
        for other_folders in filter(is_alias, (name, top)):
            del sys.modules[other_folders]
        if any(top in file for file in self.texts) and not is_library(top):
            # A plug-in may have put a folder below its own on Python's path.
            for folder in (self.root, *(path for path in map(Path, sys.path) if self.root in path.parents)):
                parts = folder.relative_to(self.root).parts
                inner = "/".join([*parts, top])
                if any(file == f"{inner}.py" or file.startswith(f"{inner}/") for file in self.texts):
                    return ".".join([self.name, *parts, ""])
        return ""

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        prefix = "" if level else self._prefix(name)
        # A file that has the name of the module that it wraps must not import itself.
        if not prefix or (prefix + name == (globals or {}).get("__name__") and "__path__" not in globals):
            module = builtins.__import__(name, globals, locals, fromlist, level)
            if module is importlib:
                return SimpleNamespace(**vars(importlib) | {"import_module": self._import_module})
            return module
        module = builtins.__import__(prefix + name, fromlist=fromlist)
        sys.modules.setdefault(name, sys.modules[prefix + name])  # A pickle of the user's looks for it there.
        return module if fromlist else sys.modules[prefix + name.partition(".")[0]]

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        if name.startswith("."):
            return importlib.import_module(name, package and self._prefix(package) + package)
        return importlib.import_module(self._prefix(name) + name)


def _holds(folder: Path, texts: dict[str, str]) -> bool:
    with suppress(InputError):
        return all(read_source(folder / name) == text for name, text in texts.items())
    return False


def _copy(texts: dict[str, str]) -> Path:
    """Tracebacks and numba read the files, so write a copy where the user's own are absent or edited."""
    copy = cache_folder() / "plugins" / text_digest(repr(texts))
    copy.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=copy.parent) as scratch:
        for name, text in texts.items():
            (file := Path(scratch, "copy", name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
        with suppress(OSError):  # Another worker has already written it.
            Path(scratch, "copy").rename(copy)
    return copy
