"""From experiments to cells. Whatever can be refused is refused here, before anything runs."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from harness.config.binding import Refused, bind_problem, bind_solver, problem_target, setting_names
from harness.config.catalog import Catalog, Spec, identity, unknown
from harness.config.experiments import Experiment
from harness.config.overrides import Axes, Request, requests
from harness.config.peers import absence
from harness.running.cell import Cell, code_digest, labelled
from harness.running.sources import Absent, Sources
from solvers.errors import InputError


@dataclass
class Entry:
    """A cell's place in an experiment."""

    block: str
    cell: Cell
    label: str


@dataclass
class Plan:
    experiment: Experiment
    entries: list[Entry] = field(default_factory=list)
    #: What was left out: block, dataset, solver and the reason.
    missing: list[dict[str, str]] = field(default_factory=list)


class Planner:
    def __init__(self, catalog: Catalog, sources: Sources) -> None:
        self.catalog, self.sources = catalog, sources
        self._code = cache(code_digest)

    def plan(self, experiments: list[Experiment]) -> list[Plan]:
        asked = [[(b.name, r) for b in e.blocks for r in requests(b.axes)] for e in experiments]
        self._check_settings([request for pairs in asked for _, request in pairs], experiments[0].changes)
        plans = [self._plan(experiment, pairs) for experiment, pairs in zip(experiments, asked, strict=True)]
        if not any(plan.entries for plan in plans) and not self.sources.dry:
            reasons = dict.fromkeys(item["reason"] for plan in plans for item in plan.missing)
            if reasons:
                raise InputError("\n".join(["nothing can run:", *reasons]))
        return plans

    def _check_settings(self, asked: list[Request], changes: Axes) -> None:
        """A `solver.<setting>` goes to the solvers that have it, so at least one must."""
        given = {key for request in asked for key in request.settings}
        if changes:  # Narrowing may have removed the solver that one of the experiment's settings was for.
            given = {key for key in given if f"solver.{key}" in changes}
        valid: set[str] = set()
        for request in {(r.solver, r.problem, r.dataset): r for r in asked if r.settings}.values():
            absent = absence(self.catalog.get("solver", request.solver))
            valid |= (
                given if absent else setting_names(self.catalog, request.solver, self._problem_spec(request))
            )
        for key in sorted(given - valid):
            solvers = ", ".join(dict.fromkeys(r.solver for r in asked if key in r.settings))
            raise unknown(f"setting of {solvers}:", key, valid)

    def _plan(self, experiment: Experiment, asked: list[tuple[str, Request]]) -> Plan:
        plan, seen = Plan(experiment), set()
        for block, request in asked:
            try:
                cell = self._cell(request, experiment)
            except (Absent, Refused) as error:
                if not (experiment.is_named or (self.sources.dry and isinstance(error, Absent))):
                    raise
                item = {
                    "block": block,
                    "dataset": request.dataset,
                    "solver": request.solver,
                    "reason": str(error),
                }
                plan.missing += [] if item in plan.missing else [item]
                continue
            if (key := (block, request.dataset, request.solver, cell.config_id, request.seed)) not in seen:
                seen.add(key)
                plan.entries.append(Entry(block, cell, cell.label))
        _tell_apart(plan.entries)
        return plan

    def _problem_spec(self, request: Request) -> Spec:
        is_binary = request.dataset_options.get("positive") is not None
        usual = None if is_binary else self.catalog.get("dataset", request.dataset).get("problem")
        name = request.problem or usual or "hinge"
        return self.catalog.get("problem", name)

    def _cell(self, request: Request, experiment: Experiment) -> Cell:
        solver_spec, problem_spec = self.catalog.get("solver", request.solver), self._problem_spec(request)
        if reason := absence(solver_spec):
            raise Refused(f"{request.solver} cannot run: {reason}")
        bound = bind_problem(problem_spec, request.problem_options)
        task = problem_target(problem_spec).load().task
        request, dataset_spec, dataset = self.sources.data_for(request, task, experiment)
        lam = request.lam
        if request.C is not None:  # The problem knows what an example is: a row, or a whole sequence.
            lam = 1 / (request.C * max(bound.problem(dataset.train, lam).n, 1))
        problem = bound.problem(dataset.train, lam)
        own = setting_names(self.catalog, request.solver, problem_spec)
        request = replace(request, settings={key: v for key, v in request.settings.items() if key in own})
        solver = bind_solver(self.catalog, request.solver, request.settings, problem, problem_spec)
        certifier = None
        if request.reference_seconds:
            with suppress(Refused):
                certifier = bind_solver(self.catalog, "auto", {}, problem, problem_spec)
        test = (
            not experiment.is_named if request.test is None else request.test
        ) and dataset.test is not None
        code = self._code(bound.target, solver.target)
        # Runs go by plain names, so that our figures and claims find them though a user has the name too.
        requested = self.catalog.get("dataset", request.dataset)["name"]
        return Cell(
            replace(request, solver=solver_spec["name"], dataset=requested),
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


def _tell_apart(entries: list[Entry]) -> None:
    """Curves that share a panel and a label get the keys in which they differ."""
    groups = defaultdict(list)
    for entry in entries:
        cell = entry.cell
        groups[entry.block, cell.dataset_label, cell.problem_label, cell.lam, entry.label].append(entry)
    for group in groups.values():
        values = [_run_keys(entry.cell) for entry in group]
        differing = [key for key in values[0] if len({repr(v[key]) for v in values}) > 1]
        for entry, own in zip(group, values, strict=True):
            entry.label = labelled(entry.label, {key: own[key] for key in differing})


def _run_keys(cell: Cell) -> dict[str, object]:
    keys = ("settings", "tol", "stop", "threads", "alone", "seconds", "iterations")
    return {"solver": identity("solver", cell.solver_spec)} | {
        key: getattr(cell.request, key) for key in keys
    }
