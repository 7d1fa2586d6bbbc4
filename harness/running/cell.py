"""A cell: one solver on one problem, dataset, λ and seed. Its hashes decide what to rerun."""

import inspect
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.config.catalog import Spec, is_built_in
from harness.config.request import Request
from harness.config.targets import Target
from harness.data.load import Dataset
from harness.running import identity
from harness.store.choice import TIMING_VERSION
from harness.store.files import digest
from harness.store.optima import revision
from solvers.api.binding import Bound
from solvers.api.installed import peer_version
from solvers.driver import trial as driver
from solvers.runtime.sources import source_digest


def code_digest(*targets: Target) -> str:
    """Hash all the source that these targets and the driver run."""
    files = [Path(inspect.getfile(driver)), *(file for target in targets for file in target.our_files())]
    return digest([source_digest(*files), [target.own_digest() for target in targets]])


@dataclass(frozen=True, eq=False)
class Cell:
    request: Request
    dataset_spec: Spec
    problem_spec: Spec
    solver_spec: Spec
    dataset: Dataset
    problem: Bound
    solver: Bound
    #: The solver that certifies the optimum, if that is wanted and one fits.
    certifier: Bound | None
    lam: float
    test: bool
    #: `code_digest` of the problem and the solver.
    code: str

    @cached_property
    def config(self) -> dict[str, Any]:
        """The resolved configuration. `config_id` covers it, so leave a new key out at its default."""
        r = self.request
        return {
            "dataset": {"name": self.dataset_spec["name"], **r.dataset_options},
            "problem": {"name": self.problem_spec["name"], **self.problem.keywords},
            "solver": {"name": r.solver, **self.solver.keywords},
            "lam": self.lam,
            "seed": r.seed,
            "tol": r.tol,
            "stop": r.stop,
            "threads": r.threads,
            "alone": bool(r.alone),
            "test": self.test,
            "budget": {"seconds": r.seconds, "iterations": r.iterations},
            **({"race": r.race} if r.race else {}),
        }

    @cached_property
    def config_id(self) -> str:
        data = [self.dataset.digest, self.dataset.test_digest if self.test else None]
        problem, solver = (self.problem_spec, self.problem), (self.solver_spec, self.solver)
        return identity.config_id(self.config, data, problem, solver)

    def run_id(self, machine: str) -> str:
        code = [self.code, self.solver.target.name, peer_version(self.solver_spec)]
        return digest([self.config_id, self.config, code, machine, TIMING_VERSION])

    @property
    def plugin_hash(self) -> str:
        """A hash of the user's files that it runs. Unlike `code`, it does not change with riskbench."""
        targets = [*self.problem.targets(), *self.solver.targets()]
        return digest([target.sources for target in targets if target.sources])

    @cached_property
    def optimum_id(self) -> str:
        return identity.optimum_id(self.dataset.digest, self.problem_spec, self.problem, self.lam)

    @property
    def revision(self) -> int:
        """The revision of the problem's certificate. A bracket of an earlier revision is not trusted."""
        return revision(self.problem.keywords)

    @property
    def data_file(self) -> str:
        """The path of a user's own data, which tells files of one name apart.

        It is empty for our datasets.
        """
        spec = self.dataset_spec
        if is_built_in(spec):
            return ""
        train = spec.get("train")
        return Path(spec["folder"], train if isinstance(train, str) else spec["name"]).as_posix()

    @cached_property
    def depends_on(self) -> "Cell | None":
        """The first repeat, if this repeat is to be skipped when the first uses up its budget."""
        r = self.request
        first = r.changed(seed=r.seed - r.repeat, repeat=0)
        return replace(self, request=first) if r.repeat and not r.repeat_misses else None

    @property
    def label(self) -> str:
        r = self.request
        shown = {**r.settings, **({"threads": r.threads} if r.threads > 1 else {})}
        return r.label or labelled(self.solver_spec.get("label") or r.solver, shown)

    @property
    def problem_label(self) -> str:
        spec = self.problem_spec
        return labelled(spec.get("label") or spec["name"], self.request.problem_options)

    @property
    def dataset_label(self) -> str:
        spec = self.dataset_spec
        return labelled(spec.get("label") or spec["name"], self.request.dataset_options)

    @property
    def case(self) -> str:
        """The dataset, the problem and λ, in words."""
        return f"{self.dataset_label}, {self.problem_label}, λ={self.lam:.3g}"

    def __str__(self) -> str:
        seed = f", seed {self.request.seed}" if self.request.seed else ""
        return f"{self.label} on {self.case}{seed}"


def labelled(name: str, settings: Any) -> str:
    shown = ", ".join(f"{key}={_short(value)}" for key, value in settings.items())
    return f"{name} ({shown})" if shown else str(name)


def _short(value: Any) -> str:
    if isinstance(value, float) and float(f"{value:g}") == value:
        return f"{value:g}"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) <= 24 else f"{text[:16]}…{digest(text)[:4]}"
