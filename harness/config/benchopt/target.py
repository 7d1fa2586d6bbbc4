"""Importing a benchmark's files, which travel and are hashed as a plug-in's are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.config.benchopt.folder import OBJECTIVE, REQUIRES, solver_files, sources
from harness.config.catalog import Catalog
from harness.config.overrides import Axes
from harness.config.plugins import import_file
from harness.config.targets import Target, describe
from solvers.api.installed import absence, in_a_line
from solvers.peers import float_mode
from solvers.peers.benchopt.forms import Form, form_of
from solvers.runtime.errors import InputError


@dataclass(frozen=True)
class BenchmarkTarget(Target):
    """`where` is the benchmark's objective, and `name` is the path of a solver's file in the benchmark."""

    @classmethod
    def of(cls, folder: Path, name: str = OBJECTIVE) -> "BenchmarkTarget":
        return cls(str(folder / OBJECTIVE), name, tuple(sources(folder, name).items()))

    def load(self) -> Any:
        from solvers.peers.benchopt.adapter import adapted  # It imports benchopt.

        return adapted(self._class(self.name, "Solver"), self._class(OBJECTIVE, "Objective"))

    def form(self) -> Form:
        """Which of our problems the benchmark's objective is."""
        if reason := absence({"requires": REQUIRES, "target": "solvers.peers.benchopt.adapter:adapted"}):
            raise InputError(reason)
        objective = self._class(OBJECTIVE, "Objective")
        with self.blamed():
            return form_of(objective)

    def _class(self, file: str, name: str) -> Any:
        try:
            with float_mode.restored():
                module = import_file(Path(self.where).parent, file, dict(self.sources))
            # benchopt's `safe_import_context` keeps an ImportError, where it would have been raised.
            if getattr(context := getattr(module, "import_ctx", None), "failed_import", False):
                raise context.import_error[1]  # type: ignore[union-attr]
            return getattr(module, name)
        except (Exception, SystemExit) as error:
            cause = in_a_line(error) if isinstance(error, ImportError) else describe(error, self)
            raise InputError(f"{file} raised {cause}") from error


def benchmark_axes(catalog: Catalog) -> Axes:
    """What a sweep runs unless it says otherwise: all of the benchmark's solvers, on its problem."""
    folder = catalog.benchmarks[0]
    problem = catalog.key("problem", BenchmarkTarget.of(folder).form().problem, built_in=True)
    return {"problem": [problem], "solver": list(solver_files(folder)) or ["auto"]}
