"""Whether the outside package or program behind a peer is installed, and in which version."""

import hashlib
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from harness.config.catalog import Spec


def absence(spec: Spec) -> str | None:
    """Why this solver cannot run here, or None."""
    needs = spec.get("requires") or {}
    package, program = needs.get("package"), needs.get("program")
    if (package and not find_spec(package)) or (program and not shutil.which(program)):
        return f"{package or program} is not installed" + (
            f" ({needs['install']})" if "install" in needs else ""
        )
    return None


def peer_version(spec: Spec) -> str:
    needs = spec.get("requires") or {}
    return _version(needs.get("package"), needs.get("program"))


@cache
def _version(package: str | None, program: str | None) -> str:
    from importlib import metadata

    if package:
        names = metadata.packages_distributions().get(package, [])
        return " ".join(f"{name} {metadata.version(name)}" for name in names) or package
    if program and (path := shutil.which(program)):
        return f"{program} {hashlib.sha256(Path(path).read_bytes()).hexdigest()[:12]}"
    return ""
