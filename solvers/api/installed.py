"""Whether the outside package or program behind a peer is installed and works, and in which version."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from solvers.api.catalog import OURS, Catalog, targets
from solvers.api.names import Spec
from solvers.api.typed import keywords
from solvers.runtime.compiled import cache_folder
from solvers.runtime.errors import InputError
from solvers.runtime.sources import text_digest

IMPORT_SECONDS = 120
#: Imports a package. After whatever that prints comes a null character, and then the error if there is one.
_IMPORT_PROGRAM = """
import importlib, os, sys
try:
    importlib.import_module(sys.argv[1])
    report = ""
except BaseException as error:
    report = f"{type(error).__name__}: {error}"
sys.stdout.flush()
os.write(1, b"\\0" + report.encode(errors="replace"))
os._exit(0)
"""


def absence(spec: Spec, catalog: Catalog = OURS) -> str | None:
    """Why this solver cannot run here, or None."""
    if not (needs := spec.get("requires")):
        return None
    package, program = needs.get("package"), needs.get("program")
    if (package and not find_spec(package.partition(".")[0])) or (program and not shutil.which(program)):
        return f"{package or program} is not installed" + (
            f" ({needs['install']})" if "install" in needs else ""
        )
    if package and (fault := _import_fault(package)):
        return f"{package} is unavailable, as importing it {fault}"
    return _adapter_fault(spec, catalog)


def in_a_line(error: BaseException) -> str:
    text = " ".join(str(error).split())
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"


def _adapter_fault(spec: Spec, catalog: Catalog) -> str | None:
    try:
        for target in targets(catalog, "solver", spec):
            keywords(target.load())
    except (Exception, SystemExit) as error:
        reason = in_a_line(error)
        return reason if "benchmark" in spec else f"it is unavailable, as its adapter failed: {reason}"
    return None


@cache
def _import_fault(package: str) -> str | None:
    """Compiled code can crash or hang as it loads, so another process tries first."""
    if package in sys.modules or _success_mark(package).exists():
        return None
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", _IMPORT_PROGRAM, package],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=IMPORT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"took more than {IMPORT_SECONDS} seconds"
    _, reported, error = child.stdout.rpartition("\0")
    if not reported:
        return f"ended the process with status {child.returncode}"
    if error:
        return f"raised {' '.join(error.split())}"
    with suppress(OSError):
        mark = _success_mark(package)  # Its name changes if the import made a __pycache__.
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()
    return None


def _success_mark(package: str) -> Path:
    """A file that spares later commands this test, until anything is installed beside the package."""
    found = find_spec(package.partition(".")[0])
    file = Path((found and found.origin) or sys.executable)
    stamps = [path.stat().st_mtime_ns for path in (file, *file.parents[:2]) if path.exists()]
    state = repr([package, platform.node(), sys.executable, file, stamps])
    return cache_folder() / "imported" / text_digest(state)


def peer_version(spec: Spec) -> str:
    """The version of a peer's package or program, and of any further packages that it `imports`."""
    needs = spec.get("requires") or {}
    others = filter(None, map(_distributions, needs.get("imports", ())))
    return " ".join([_version(needs.get("package"), needs.get("program")), *others])


@cache
def _version(package: str | None, program: str | None) -> str:
    if package:
        return _distributions(package) or package
    if program and (path := shutil.which(program)):
        return f"{program} {hashlib.sha256(Path(path).read_bytes()).hexdigest()[:12]}"
    return ""


@cache
def _distributions(package: str) -> str:
    from importlib import metadata

    return " ".join(f"{name} {metadata.version(name)}" for name in providers().get(package, []))


@cache
def providers() -> Mapping[str, list[str]]:
    """The installed packages that provide each top-level module."""
    from importlib import metadata

    return metadata.packages_distributions()
