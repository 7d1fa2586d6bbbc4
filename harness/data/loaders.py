"""Datasets that a Python function returns: our own, or a user's `file.py:function`."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from harness.data.cache import stamp
from harness.data.examples import Examples, from_arrays
from harness.data.files import blaming
from harness.data.places import Spec
from solvers.errors import InputError

_RETURNS = "(X, y), (X, y, X_test, y_test), or a dict of X, y and any of qid, X_test, y_test, qid_test"
_watchers: list[set[str]] = []


def call_loader(spec: Spec) -> tuple[list[Examples], dict[str, list[int]]]:
    """The examples, and the stamps of the files that the function read, its own source among them."""
    target, options = spec["loader"], spec.get("options") or {}
    origin = f"dataset {spec['name']}"
    with blaming(origin):
        try:
            function = _function(target, Path(spec.get("folder") or "."))
            with _watching_files(not target.startswith("harness.")) as opened:
                result = function(**options)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{target} raised {type(error).__name__}: {error}") from error
        parts = [replace(from_arrays(*arrays, form=target), origin=origin) for arrays in _unpacked(result)]
    opened.add(inspect.getsourcefile(inspect.unwrap(function)) or "")
    return parts, {path: stamp(path) for path in opened if Path(path).is_file()}


def _function(target: str, folder: Path) -> Callable[..., Any]:
    where, _, name = target.rpartition(":")
    if not where.endswith(".py"):
        return getattr(importlib.import_module(where), name)
    found = importlib.util.spec_from_file_location(Path(where).stem, folder / where)
    assert found and found.loader
    module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return getattr(module, name)


def _unpacked(result: Any) -> list[tuple[Any, ...]]:
    if isinstance(result, tuple) and len(result) in (2, 4):
        return [result[at : at + 2] for at in range(0, len(result), 2)]
    names = {"X", "y", "qid", "X_test", "y_test", "qid_test"}
    if not isinstance(result, Mapping) or not {"X", "y"} <= set(result) <= names:
        raise InputError(f"its loader must return {_RETURNS}")
    ends = ["", "_test"] if result.get("X_test") is not None else [""]
    return [tuple(result.get(name + end) for name in ("X", "y", "qid")) for end in ends]


@contextmanager
def _watching_files(wanted: bool) -> Iterator[set[str]]:
    """Collect the paths that Python opens, so that the cache never outlives a change to one of them."""
    if wanted:
        _install_hook()
    _watchers.append(set())
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()


@cache
def _install_hook() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if _watchers and event == "open" and isinstance(arguments[0], str | Path):
            path = Path(arguments[0]).absolute()
            if path.suffix != ".pyc" and path.parts[1:2] not in (("proc",), ("sys",), ("dev",)):
                _watchers[-1].add(str(path))

    sys.addaudithook(note)
