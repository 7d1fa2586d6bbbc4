"""Finding a benchmark's solvers, and describing each as a config would. Nothing is imported."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.config.imports import gather, read_source, top_level_imports
from solvers.runtime.errors import InputError

OBJECTIVE, PREFIX = "objective.py", "benchopt_"
REQUIRES = {"package": "benchopt", "install": "pip install benchopt"}


def is_benchmark(folder: Path) -> bool:
    return (folder / OBJECTIVE).is_file() and (folder / "solvers").is_dir()


def solver_files(folder: Path) -> dict[str, Path]:
    """The files that benchopt takes for solvers, by the names that they have here."""
    files = sorted((folder / "solvers").glob("*.py")) if is_benchmark(folder) else []
    return {PREFIX + file.stem: file for file in files if not file.name.startswith((".", "_", "template_"))}


def sources(folder: Path, *names: str) -> dict[str, str]:
    """The texts of the objective, of these files, and of the benchmark's files that they import."""
    texts = gather({folder / name: read_source(folder / name) for name in (OBJECTIVE, *names)}, folder)
    return {file.relative_to(folder).as_posix(): text for file, text in texts.items()}


def solver_spec(file: Path) -> dict[str, Any]:
    """The versions of the packages that the file imports are part of its runs' identity."""
    folder, name = file.parents[1], f"solvers/{file.name}"
    imports: set[str] = set()
    with suppress(InputError):  # A file that cannot be read is reported when it is imported.
        imports = imports.union(*map(top_level_imports, sources(folder, name).values()))
    return {
        "description": f"Peer: {name} of the benchopt benchmark {folder.name}",
        "label": f"benchopt {file.stem}",
        "target": name,
        "benchmark": str(folder),
        "requires": REQUIRES | {"imports": sorted(imports - {"benchopt"})},
    }
