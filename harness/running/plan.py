"""From experiments to cells. Whatever can be refused is refused here, before anything runs."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from harness.config.catalog import Catalog, Spec, identity
from harness.config.experiments import Experiment
from harness.config.overrides import requests
from harness.config.request import Request
from harness.containers import group_by
from harness.data.load import Dataset
from harness.running.cell import Cell, code_digest, labelled
from harness.running.sources import Absent, DatasetFinder
from harness.running.sources import candidates as dataset_candidates
from solvers.api.binding import (
    Bound,
    Refused,
    bind_problem,
    bind_solver,
    candidates,
    first_fit,
    setting_names,
)
from solvers.api.installed import absence
from solvers.api.typed import default_keywords
from solvers.problems.base import Problem
from solvers.problems.linear import sharded
from solvers.runtime.errors import InputError
from solvers.runtime.sources import source_digest, text_digest
from solvers.runtime.spelling import unknown


@dataclass
class Entry:
    """A cell as it appears in one block of an experiment."""

    block: str
    cell: Cell
    label: str
    #: Further columns of its runs in this experiment.
    columns: dict[str, Any] = field(default_factory=dict)
    position: int = 0


@dataclass
class Plan:
    experiment: Experiment
    entries: list[Entry] = field(default_factory=list)
    #: What was left out: block, dataset, solver and the reason.
    missing: list[dict[str, str]] = field(default_factory=list)
    #: Cells that belong to the experiment, but that this command does not run.
    idle: list[Entry] = field(default_factory=list)

    def listed(self) -> list[Entry]:
        """Return all of the experiment's cells, in the order of its panels and legends."""
        return sorted([*self.entries, *self.idle], key=lambda entry: entry.position)


class Planner:
    def __init__(self, catalog: Catalog, datasets: DatasetFinder) -> None:
        self.catalog, self.datasets = catalog, datasets
        self._code = cache(code_digest)
        self._lam_max: dict[str, float] = {}
        #: For a solver with its settings: None once they have fitted a problem, or else the refusal.
        self._bad: dict[str, str | None] = {}

    def plan(self, experiments: list[Experiment]) -> list[Plan]:
        asked = [[(b.name, r) for b in e.blocks for r in requests(b.axes, self.implied)] for e in experiments]
        every = [request for pairs in asked for _, request in pairs]
        self._check_settings(every, experiments[0])
        if "tune" in experiments[0].changes or not experiments[0].is_named:
            _check_tuned(every)
        plans = [self._plan(experiment, pairs) for experiment, pairs in zip(experiments, asked, strict=True)]
        self._refuse_bad_settings()
        if not any(plan.entries for plan in plans) and not self.datasets.dry:
            reasons = dict.fromkeys(item["reason"] for plan in plans for item in plan.missing)
            if reasons:
                raise InputError("\n".join(["nothing can run:", *reasons]))
        return plans

    def _refuse_bad_settings(self) -> None:
        for reason in filter(None, self._bad.values()):
            raise InputError(reason)

    def implied(self, config: Spec) -> Spec:
        """Return the defaults of a cell's dataset, problem and solver, to which a `${…}` may refer."""
        options = {
            key.removeprefix("dataset."): value
            for key, value in config.items()
            if key.startswith("dataset.") and (key == "dataset.positive" or "${" not in str(value))
        }
        dataset = self.catalog.get("dataset", config["dataset"])
        name = config["problem"] or self.datasets.problem_for([dataset], options)
        problem = self.catalog.get("problem", name)
        groups = {
            "dataset": dataset.get("options") or {},
            "problem": bind_problem(problem, {}, self.catalog).keywords,
        }
        if not absence(self.catalog.get("solver", config["solver"]), self.catalog):
            target, preset = next(candidates(self.catalog, config["solver"], problem))
            groups["solver"] = default_keywords(target.load()) | preset
        values = {f"{group}.{key}": value for group, own in groups.items() for key, value in own.items()}
        return values | {"problem": problem["name"]}

    def _check_settings(self, asked: list[Request], experiment: Experiment) -> None:
        """A `solver.<setting>` goes to the solvers that have it, so at least one must."""
        given = {key for request in asked for key in request.settings}
        # Narrowing may have removed the solver that one of the experiment's own settings was for.
        if changes := experiment.changes:
            given = {key for key in given if f"solver.{key}" in changes}
        valid: set[str] = set()
        for request in {(r.solver, r.problem, r.dataset): r for r in asked if r.settings}.values():
            if absence(self.catalog.get("solver", request.solver), self.catalog):
                valid |= given
            else:
                valid |= setting_names(self.catalog, request.solver, self._problem_spec(request, experiment))
        for key in sorted(given - valid):
            solvers = ", ".join(dict.fromkeys(r.solver for r in asked if key in r.settings))
            raise unknown(f"setting of {solvers}:", key, valid)

    def _plan(self, experiment: Experiment, asked: list[tuple[str, Request]]) -> Plan:
        plan, seen = Plan(experiment), set()
        unfit: list[dict[str, str]] = []
        for block, request in asked:
            try:
                cell = self._cell(request, experiment)
            except (Absent, Refused) as error:
                if not (experiment.is_named or self._may_leave_out(request, error)):
                    self._refuse_bad_settings()
                    raise
                item = {
                    "block": block,
                    "dataset": request.dataset,
                    "solver": request.solver,
                    "reason": str(error),
                }
                left_out = unfit if request.race and isinstance(error, Refused) else plan.missing
                left_out += [] if item in left_out else [item]
                continue
            if (key := (block, request.dataset, request.solver, cell.config_id, request.seed)) not in seen:
                seen.add(key)
                columns = {} if request.lam_ratio is None else {"lam_ratio": request.lam_ratio}
                plan.entries.append(Entry(block, cell, cell.label, columns, len(plan.entries)))
        if not plan.entries:  # A race tries every peer on every case, and most are expected not to fit.
            plan.missing += unfit
        tell_apart(plan.entries)
        return plan

    def _may_leave_out(self, request: Request, error: Exception) -> bool:
        """A sweep goes on without a benchmark's solver that cannot run, as benchopt does."""
        if isinstance(error, Absent):
            return self.datasets.dry
        return "benchmark" in self.catalog.get("solver", request.solver)

    def _problem_spec(self, request: Request, experiment: Experiment) -> Spec:
        if request.problem:
            return self.catalog.get("problem", request.problem)
        specs = [self.catalog.get("dataset", request.dataset)]
        if not specs[0].get("problem"):
            with suppress(Absent):
                specs = dataset_candidates(request, experiment, self.catalog)
        name = self.datasets.problem_for(specs, request.dataset_options, experiment.is_named)
        return self.catalog.get("problem", name)

    def _cell(self, request: Request, experiment: Experiment) -> Cell:
        solver_spec = self.catalog.get("solver", request.solver)
        problem_spec = self._problem_spec(request, experiment)
        if reason := absence(solver_spec, self.catalog):
            raise Refused(f"{request.solver} cannot run: {reason}")
        bound = bind_problem(problem_spec, request.problem_options, self.catalog)
        task = bound.target.load().task
        request, dataset_spec, dataset = self.datasets.data_for(request, task, experiment)
        lam = self._lam(request, bound, dataset, problem_spec["name"])
        problem = bound.problem(dataset.train, lam)
        own = setting_names(self.catalog, request.solver, problem_spec)
        request = request.changed(settings={key: v for key, v in request.settings.items() if key in own})
        solver = self._solver(request, problem, problem_spec, experiment)
        certifier = None
        if request.reference_seconds:
            with suppress(Refused):
                certifier = bind_solver(self.catalog, "auto", {}, problem, problem_spec)
        wants_test = not experiment.is_named if request.test is None else request.test
        test = wants_test and dataset.test is not None
        code = self._code(*bound.targets(), *solver.targets())
        if dataset_spec.get("shards"):
            code = text_digest(code + source_digest(Path(sharded.__file__)))
        # Runs go by plain names, so that our figures and claims find them though a user has the name too.
        requested = self.catalog.get("dataset", request.dataset)["name"]
        return Cell(
            request.changed(solver=solver_spec["name"], dataset=requested),
            dataset_spec,
            problem_spec,
            solver_spec,
            dataset,
            bound,
            solver,
            certifier,
            lam,
            test,
            code,
        )

    def _lam(self, request: Request, bound: Bound, dataset: Dataset, name: str) -> float:
        if request.C is not None:  # The problem knows what an example is: a row, or a whole sequence.
            n, weights = bound.problem(dataset.train, request.lam).n, dataset.train.weights
            return float(1 / (request.C * (max(n, 1) if weights is None else weights.sum())))
        if request.lam_ratio is None:
            return request.lam
        if (key := repr([dataset.digest, bound])) not in self._lam_max:
            self._lam_max[key] = _lam_max(bound, dataset, name)
        # Rounded, so that another machine's order of summation makes no other cell of it.
        return float(f"{request.lam_ratio * self._lam_max[key]:.12g}")

    def _solver(self, request: Request, problem: Problem, spec: Spec, experiment: Experiment) -> Bound:
        """Bind the solver. Settings that make it refuse every cell of the command are a user's mistake."""
        key = repr([request.solver, request.settings])
        try:
            solver = bind_solver(self.catalog, request.solver, request.settings, problem, spec)
        except Refused:
            own = self.catalog.get("solver", request.solver)
            # Our presets are right for some problem, and a race expects most of its peers not to fit.
            preset = {} if self.catalog.is_built_in(own) or request.race else own.get("settings") or {}
            if key not in self._bad and _settings_were_meant([*preset, *request.settings], experiment):
                reason = first_fit(self.catalog, request.solver, request.settings, problem, spec)
                at_defaults = first_fit(self.catalog, request.solver, {}, problem, spec, presets=not preset)
                if isinstance(reason, str) and isinstance(at_defaults, Bound):
                    self._bad[key] = f"bad setting of {request.solver}: {reason}"
            raise
        self._bad[key] = None
        return solver


def _settings_were_meant(keys: list[str], experiment: Experiment) -> bool:
    """An experiment's own settings need not suit a problem or dataset that the user has chosen instead."""
    changed = {key.lstrip("+~") for key in experiment.changes}
    is_other_case = any(key.startswith(("problem", "dataset")) for key in changed)
    return any(f"solver.{key}" in changed or not is_other_case for key in keys)


def _lam_max(bound: Bound, dataset: Dataset, name: str) -> float:
    method = getattr(bound.problem(dataset.train, 1.0), "lam_max", None)
    try:
        with bound.target.blamed():
            value = method() if method else None
    except InputError as error:
        raise InputError(f"lam_ratio cannot be used with {name}: {error}") from error
    if value is None or value == math.inf:
        raise InputError(
            f"lam_ratio is a fraction of the least λ at which w = 0, and {name} has no such λ, as a problem "
            "with an L1 regularizer has: give lam or C"
        )
    if not value > 0:
        raise InputError(
            f"lam_ratio cannot be used, as w = 0 solves {name} on this data at every λ: give lam"
        )
    return float(value)


def _check_tuned(asked: list[Request]) -> None:
    for key in sorted({key for request in asked for key in request.tune}):
        if len({repr(r.settings[key]) for r in asked if key in r.settings}) < 2:
            raise InputError(
                f"tune=solver.{key} needs a sweep of that setting, such as solver.{key}=logspace(-3,0,4)"
            )


def tell_apart(entries: list[Entry]) -> None:
    """Where curves share a panel and a label, add to their labels the keys in which they differ."""
    curves = group_by(entries, lambda entry: (entry.block, entry.cell.case, entry.cell.lam, entry.label))
    for group in curves.values():
        values = [_run_keys(entry.cell) for entry in group]
        differing = [key for key in values[0] if len({repr(v[key]) for v in values}) > 1]
        for entry, own in zip(group, values, strict=True):
            entry.label = labelled(entry.label, {key: own[key] for key in differing})


def _run_keys(cell: Cell) -> dict[str, object]:
    keys = ("settings", "tol", "stop", "threads", "alone", "seconds", "iterations")
    asked = {key: getattr(cell.request, key) for key in keys}
    return {"solver": identity("solver", cell.solver_spec)} | asked
