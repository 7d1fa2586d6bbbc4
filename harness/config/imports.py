"""The files that a user's code imports, as far as its text tells. When in doubt, a file counts.

The text is read, and not `sys.modules`, because an import inside a function has not yet happened when the
harness decides which cells to rerun.
"""

import ast
import inspect
import pkgutil
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, find_spec
from pathlib import Path

from solvers.runtime.errors import InputError
from solvers.runtime.sources import ROOT, files_run

OUR_PACKAGES = ("riskbench", "harness", "solvers")
PACKAGE_PREFIX = "riskbench_plugin_"
#: A file with one of these words may compute what it imports.
_COMPUTED = re.compile(
    r"import_module|__import__|importlib\.(util|machinery)|runpy|addsitedir|sys\.path|\bexec\("
)


def gather(
    known: dict[Path, str], root: Path, counts: Callable[[Path], bool] | None = None
) -> dict[Path, str]:
    """Return these files' texts, and then those of the files below `root` that they import, at any depth.

    With `counts`, imports are also followed along Python's path, to each file that it accepts.
    """
    found = dict(known)

    def visit(file: Path, base: Path) -> None:
        for other, its_base in _imported(file, found[file], base, on_path=bool(counts)):
            if other not in found and (counts(other) if counts else other.is_relative_to(root)):
                found[other] = read_source(other)
                visit(other, its_base)

    for file in known:
        visit(file, root)
    return found


def named_sources(texts: dict[str, str], starts: list[str]) -> dict[str, str]:
    """Of the texts that `gather` found, keep those that an import or a string leads to from these files.

    Where a file computes its imports, `gather` takes all that lie beside it, which may be anything.
    """
    kept = [name for name in starts if name in texts]
    for name in kept:
        words = {word for module in _modules(texts[name]) for word in module.split(".")}
        if _COMPUTED.search(texts[name]):
            strings = (str(node.value) for node in _nodes(texts[name]) if isinstance(node, ast.Constant))
            words |= {word for text in strings if " " not in text for word in re.split(r"[./\\]", text)}
        for other in (Path(other) for other in texts if other not in kept):
            if (other.parent.name if other.stem == "__init__" else other.stem) in words:
                kept.append(other.as_posix())
    return {name: texts[name] for name in kept}


def ours_used(text: str) -> set[Path]:
    """Return our files behind what a user's code imports. With `solve` or an estimator, it may run any."""
    names = {name for name in _modules(text) if name.partition(".")[0] in OUR_PACKAGES}
    files = {file for name in names for file in files_run(name, ROOT)}
    if names & {"riskbench", "riskbench.*"}:
        words = re.findall(r"\w+" if "riskbench.*" in names else r"(?<=[.'\"])\w+", text)
        names |= {f"riskbench.{word}" for word in words}
    for name in names:
        with suppress(ImportError, AttributeError, KeyError, TypeError, ValueError):
            files.add(Path(inspect.getfile(sys.modules[pkgutil.resolve_name(name).__module__])).resolve())
    if any(file.is_relative_to(ROOT / layer) for file in files for layer in ("harness", "solvers/api")):
        return set((ROOT / "solvers").rglob("*.py"))
    return {file for file in files if file.is_relative_to(ROOT / "solvers")}


def top_level_imports(text: str) -> set[str]:
    return {name.partition(".")[0] for name in _modules(text)} - {""}


def is_users(file: Path) -> bool:
    """Tell whether a file is neither ours, nor Python's, nor an installed package's."""
    homes = (Path(sysconfig.get_path("stdlib")), *(ROOT / package for package in OUR_PACKAGES))
    is_installed = not {"site-packages", "dist-packages", "lib-dynload", "DLLs"}.isdisjoint(file.parts)
    return file.is_file() and not (is_installed or any(map(file.is_relative_to, homes)))


def is_library(name: str) -> bool:
    """Tell whether a top-level name is that of a library, which a file beside a plug-in does not hide."""
    return bool((spec := _spec(name)) and spec.origin and not is_users(Path(spec.origin)))


def is_alias(name: str) -> bool:
    """Tell whether `sys.modules` has some plug-in's helper under this plain name."""
    found = getattr(sys.modules.get(name), "__name__", name)
    return found != name and found.startswith(PACKAGE_PREFIX)


def read_source(file: Path) -> str:
    try:
        return decode_source(file.read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"cannot read {file}: {error}") from error


def _spec(name: str) -> ModuleSpec | None:
    with suppress(ImportError, ValueError):
        return PathFinder.find_spec(name) if is_alias(name) else find_spec(name)
    return None


def _imported(file: Path, text: str, root: Path, on_path: bool) -> Iterator[tuple[Path, Path]]:
    """Yield each file that this one imports, with the folder in which that file's own imports are sought."""
    for module in _modules(text):
        dots = len(module) - len(module.lstrip("."))
        beside = list(
            files_run(module[dots:], file.parents[dots - 1] if 0 < dots <= len(file.parents) else root)
        )
        yield from ((other, root) for other in beside)
        if on_path and not (beside or dots) and (spec := _spec(module.partition(".")[0])):
            for home in map(Path, spec.submodule_search_locations or [spec.origin or ""]):
                yield from ((other, home.parent) for other in files_run(module, home.parent))
    if _COMPUTED.search(text):  # Then its own folder counts, and every file or folder that a string names.
        constants = (node.value for node in _nodes(text) if isinstance(node, ast.Constant))
        for string in (".", *(value for value in constants if isinstance(value, str))):
            with suppress(OSError, ValueError):  # Most strings are no path at all.
                for path in (file.parent / string, file.parent / string.partition(".")[0]):
                    path = path.resolve() if ".." in path.parts else path
                    files = sorted(path.glob("*.py")) if path.is_dir() else [path]
                    yield from ((other, root) for other in files if other.suffix == ".py" and other.is_file())


def _modules(text: str) -> Iterator[str]:
    """Yield the dotted names that a file imports, with leading dots where they are relative."""
    for node in _nodes(text):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                yield from ("." * level + (f"{module}." if module else "") + alias.name for alias in names)
            case ast.Call(ast.Name(call) | ast.Attribute(attr=call), [ast.Constant(str(module))]):
                yield from [module] if call in ("import_module", "__import__") else []


@cache
def _nodes(text: str) -> list[ast.AST]:
    with suppress(SyntaxError, ValueError):  # Importing the file will report that.
        return sorted(ast.walk(ast.parse(text)), key=lambda node: getattr(node, "lineno", 0))
    return []
