"""Running what is not yet stored: first the reference runs that certify the optima, then the cells."""

import json
import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Literal

from joblib import Parallel, cpu_count, delayed

from harness.containers import group_by
from harness.data.loaders import is_plug_in
from harness.data.sources import DataFolder
from harness.running import race
from harness.running.cell import Cell
from harness.running.job import Job, Outcome
from harness.running.record import run_record
from harness.running.worker import DEBUGGED, POLL_SECONDS, Runner, Stopped
from harness.store.choice import limits
from harness.store.files import Record, cannot_write, writing_to
from harness.store.optima import Bracket, read_bracket, refutation, tighten
from harness.store.runs import lost_solution, read_records, read_run, run_file, unsaved_folder, write_run
from solvers.driver.gaps import exceeds, gap
from solvers.runtime.errors import SolverError

#: One run to make, given a runner and the number of jobs that run at once.
Work = Callable[[Runner, int], None]


@dataclass
class Sweep:
    results_dir: Path
    #: Where workers find the data. None sends it to them.
    data_folder: DataFolder | None
    #: The CPU models at hand. A cell stored for any of them is done.
    machines: list[str]
    force: bool = False
    #: Whether the user has asked for cells to run side by side, which slows them by unequal amounts.
    is_parallel: bool = False
    stop: threading.Event = field(default_factory=threading.Event)

    #: The `key` of each cell that was stored before the sweep began.
    stored: set[str] = field(default_factory=set)
    #: Reference runs that failed: what they were for, and why.
    failures: list[str] = field(default_factory=list)
    #: What was found to be wrong in the store, and what was done about it.
    corrections: list[str] = field(default_factory=list)
    #: By `key`: the run that stands for a cell, as it converged within a smaller budget.
    converged: dict[str, Record] = field(default_factory=dict)
    references: list[Cell] = field(default_factory=list)
    pending: list[Cell] = field(default_factory=list)
    _certified: dict[str, threading.Event] = field(default_factory=dict)
    #: By optimum: what the runs that contradict its stored bracket have shown.
    _contradicted: dict[str, Bracket] = field(default_factory=dict)
    #: The optima whose brackets a reference run has replaced as wrong.
    _replaced: set[str] = field(default_factory=set)
    #: The optima whose brackets come from this sweep alone, and so would come out the same again.
    _new: set[str] = field(default_factory=set)
    _cells: list[Cell] = field(default_factory=list)

    def key(self, cell: Cell) -> str:
        return cell.run_id("")

    def prepare(self, cells: Iterable[Cell]) -> None:
        """Find what is left to do. Cells that experiments share run once."""
        self._cells = list(cells)
        distinct: dict[str, Cell] = {}
        for cell in sorted(self._cells, key=lambda cell: cell.request.repeat):  # Solvers then take turns.
            distinct.setdefault(self.key(cell), cell)
        self.stored = {key for key, cell in distinct.items() if self._is_stored(cell)}
        rest = {key: cell for key, cell in distinct.items() if key not in self.stored}
        self.converged = {} if self.force or not rest else self._converged_sooner(rest)
        self.stored |= self.converged.keys()
        rest = {key: cell for key, cell in rest.items() if key not in self.converged}
        self.pending = [cell for cell in rest.values() if self.force or not self._repeats_a_miss(cell)]
        self.references = [cell for cell in _most_demanding(self._cells) if self._uncertified(cell)]
        self._certified = {cell.optimum_id: threading.Event() for cell in self.references}

    def follow_up(self) -> "Sweep | None":
        """If a stored bracket was contradicted, return a sweep that certifies it and reruns its cells."""
        optima = self._contradicted.keys() | self._replaced
        if self.force or self.stop.is_set() or not optima:
            return None
        sweep = Sweep(self.results_dir, self.data_folder, self.machines, False, self.is_parallel, self.stop)
        sweep._contradicted = self._contradicted
        sweep.failures, sweep.corrections = self.failures, self.corrections
        sweep.prepare(cell for cell in self._cells if cell.optimum_id in optima)
        return sweep

    def runs_alone(self, cell: Cell) -> bool:
        if cell.dataset_spec.get("shards"):
            return True
        return not self.is_parallel if cell.request.alone is None else cell.request.alone

    def run(self, new_runner: Callable[[], Runner], jobs: int, done: Callable[[str], None]) -> None:
        """Run the references and cells. Cells that run alone, or on several threads, get rounds of their own.

        So do the repeats that depend on how a first run ends.
        """
        if len(self.references) < 2 and all(map(self.runs_alone, self.pending)):
            jobs = 1  # One worker then serves both kinds of run.
        rounds: dict[tuple[int, bool], list[Work]] = defaultdict(list)
        rounds[jobs, False] = [partial(self._certify, cell, done) for cell in self.references]
        for cell in self.pending:
            threads, local = cell.request.threads, self.data_folder is not None
            fitting = max(cpu_count() // threads, 1) if threads > 1 and local else jobs
            at_once = 1 if self.runs_alone(cell) else min(jobs, fitting)
            rounds[at_once, cell.depends_on is not None].append(partial(self._solve, cell, done))
        for (at_once, _), tasks in rounds.items():
            if at_once := min(at_once, len(tasks)):
                self._round(tasks, new_runner, at_once)

    def _round(self, tasks: list[Work], new_runner: Callable[[], Runner], at_once: int) -> None:
        queue: SimpleQueue[Work] = SimpleQueue()
        for task in tasks:
            queue.put(task)

        def serve() -> Exception | None:
            runner = new_runner()
            try:
                while not self.stop.is_set():
                    queue.get_nowait()(runner, at_once)
            except (Empty, Stopped):
                pass
            except Exception as error:  # It is raised once the other threads have put their workers away.
                self.stop.set()
                return error
            finally:
                runner.close()
            return None

        for error in Parallel(at_once, backend="threading", batch_size=1)(
            delayed(serve)() for _ in range(at_once)
        ):
            if error:
                raise error

    def _bracket(self, cell: Cell) -> Bracket | None:
        return read_bracket(self.results_dir, cell.optimum_id, cell.revision)

    def _stored_record(self, cell: Cell) -> Record | None:
        found = self._stored_run(cell)
        return found[0] if found else None

    def _stored_run(self, cell: Cell) -> tuple[Record, Any] | None:
        for run_id in (cell.run_id(machine) for machine in self.machines):
            found = read_run(run_file(self.results_dir, run_id), trace=True)
            if found and self._is_reusable(cell, found[0]):
                return found
        return None

    def _is_reusable(self, cell: Cell, record: Record) -> bool:
        """Tell whether a stored run is sound and whole."""
        if record["status"] == "failed" or _lacked_reference(cell, record) or DEBUGGED in record["notes"]:
            return False
        bracket = self._bracket(cell)
        if bracket and (refutation(record, bracket) or bracket.contradicts(Bracket.given_to(record))):
            return False
        return not lost_solution(self.results_dir, record)

    def _converged_sooner(self, cells: dict[str, Cell]) -> dict[str, Record]:
        """Find the stored runs that converged, and that differ from these cells only in a smaller budget."""
        records = sorted(read_records(self.results_dir), key=itemgetter("created"))
        converged = (record for record in records if record["status"] == "converged")
        candidates = group_by(converged, itemgetter("optimum_id", "code_hash", "seed"))
        found = {}
        for key, cell in cells.items():
            r = cell.request
            allowed = [math.inf if limit is None else limit for limit in (r.seconds, r.iterations)]
            for record in candidates.get((cell.optimum_id, cell.code, r.seed), []):
                sooner = replace(cell, request=r.changed(**json.loads(record["config"])["budget"]))
                is_smaller = all(had <= has for had, has in zip(limits(record), allowed, strict=False))
                if is_smaller and (stored := self._stored_record(sooner)) and stored["status"] == "converged":
                    found[key] = stored
        return found

    def _is_stored(self, cell: Cell) -> bool:
        return not self.force and self._stored_record(cell) is not None

    def _repeats_a_miss(self, cell: Cell) -> bool:
        first = cell.depends_on and self._stored_record(cell.depends_on)
        return bool(first and first["status"] == "budget")

    def _uncertified(self, cell: Cell) -> bool:
        bracket = self._bracket(cell)
        if self.force or bracket is None or cell.optimum_id in self._contradicted:
            return True
        loose = gap(bracket.upper, bracket.lower) > _reference_tol(cell)
        return loose and bracket.seconds < cell.request.reference_seconds

    def _job(self, cell: Cell, **rest: Any) -> Job:
        folder = None if is_plug_in(cell.dataset_spec) else self.data_folder
        data = cell.dataset if folder is None else (cell.dataset_spec, folder)
        return Job(data=data, problem=cell.problem, lam=cell.lam, **rest)

    def _certify(self, cell: Cell, done: Callable[[str], None], runner: Runner, at_once: int) -> None:
        seconds, what = cell.request.reference_seconds, cell.case
        run = {"tol": _reference_tol(cell), "max_seconds": seconds, "threads": 1}
        outcome = runner.run(self._job(cell, solver=cell.certifier, run=run, test=True, is_reference=True))
        try:
            if outcome.status == "failed" and not (outcome.overran and outcome.points):
                raise SolverError(outcome.error)
            spent = 0.0 if outcome.status == "converged" else seconds
            measured = (outcome.measure, cell.dataset.test_digest)
            with writing_to(self.results_dir):
                self._keep(
                    cell, Bracket(outcome.lower_bound, outcome.objective, spent, *measured, cell.revision)
                )
        except SolverError as error:
            self.failures.append(f"the reference run on {what}: {error}")
        self._certified[cell.optimum_id].set()
        done(f"optimum of {what}")

    def _keep(self, cell: Cell, found: Bracket) -> None:
        """Store a reference run's bracket, and say so if it takes the place of a wrong one."""
        old, shown = self._bracket(cell), self._contradicted.get(cell.optimum_id, Bracket())
        self._new |= set() if old else {cell.optimum_id}
        # An objective is measured by the harness, and so disproves a bound. A solver's bound is only a claim.
        disproved = old if old and exceeds(old.lower, shown.upper) else None
        wins: Literal["always", "new"] = "always" if self.force or disproved else "new"
        if wrong := tighten(self.results_dir, cell.optimum_id, found, wins) or disproved:
            self._replaced.add(cell.optimum_id)
            self.corrections.append(
                f"the stored optimum of {cell.case} was wrong: it was said to lie in {wrong}, and is now "
                f"certified in {found}. Earlier figures of it are wrong too, and runs that it refutes fail"
            )

    def _solve(self, cell: Cell, done: Callable[[str], None], runner: Runner, at_once: int) -> None:
        while (certified := self._certified.get(cell.optimum_id)) and not certified.wait(POLL_SECONDS):
            if self.stop.is_set():
                raise Stopped
        # Another sweep in the same folder may have done it by now.
        if not (self._is_stored(cell) or self._repeats_a_miss(cell)):
            self._solve_and_store(cell, runner, at_once)
        done(str(cell))

    def _solve_and_store(self, cell: Cell, runner: Runner, at_once: int) -> None:
        r = cell.request
        bracket = self._bracket(cell) or Bracket()
        run = {
            "tol": r.tol,
            "seed": r.seed,
            "threads": r.threads,
            "max_seconds": r.seconds,
            "max_iterations": r.iterations,
            **race.run_arguments(cell, self._cells, bracket, self._stored_run),
        }
        kind = {"stop": r.stop, "is_peer": bool(cell.solver_spec.get("requires"))}
        job = self._job(cell, solver=cell.solver, run=run, test=cell.test, bracket=bracket, **kind)
        outcome = runner.run(job)
        _mark_peer_overrun(job, outcome)
        shown = Bracket(outcome.lower_bound, outcome.objective)
        if bracket.contradicts(shown) and cell.certifier and cell.optimum_id not in self._new:
            earlier = self._contradicted.setdefault(cell.optimum_id, shown)
            self._contradicted[cell.optimum_id] = min(earlier, shown, key=lambda ends: ends.upper)
        record = run_record(cell, outcome, bracket, at_once)
        try:
            write_run(self.results_dir, record, outcome.points, outcome.solution)
        except OSError as error:
            try:
                write_run(unsaved_folder(self.results_dir), record, outcome.points, outcome.solution)
                kept = f" Finished cells wait in {unsaved_folder(self.results_dir)}."
            except OSError:
                kept = f" Nor could {cell} be kept elsewhere."
            raise cannot_write(self.results_dir, error, kept) from error


def _most_demanding(cells: list[Cell]) -> Iterator[Cell]:
    """Yield a cell for each optimum, with the least tolerance and longest time that any cell asks for."""
    for group in group_by((cell for cell in cells if cell.certifier), lambda cell: cell.optimum_id).values():
        cell, seconds = min(group, key=_reference_tol), max(c.request.reference_seconds for c in group)
        yield replace(cell, request=cell.request.changed(reference_seconds=seconds))


def _reference_tol(cell: Cell) -> float:
    r = cell.request
    return min(r.reference_tol, r.tol / 10) if r.stop != "gap" and r.tol else r.reference_tol


def _lacked_reference(cell: Cell, record: Record) -> bool:
    """Tell whether the run was to stop near an optimum that had not been sought then, and is now."""
    return cell.request.stop != "gap" and bool(cell.certifier) and not record.get("had_reference", True)


def _mark_peer_overrun(job: Job, outcome: Outcome) -> None:
    """A call into a peer cannot be cut short, so one that had to be killed has only run out of budget."""
    if outcome.overran and outcome.points and job.is_peer:
        outcome.status = "budget"
        outcome.notes.append("its last call ran far past the budget, and was killed")
