"""What a worker process does: run one solver under the driver, and report as it goes."""

import copy
import math
import mmap
import pickle
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import IO, Any, Literal, get_args

import numpy as np

from harness.config.catalog import Spec
from harness.config.targets import describe, file_and_line
from harness.data.load import Dataset, load
from harness.data.sources import DataFolder
from harness.running.process_state import is_reusable, reset_allocator, standard_state
from harness.running.watchdog import Deadline, WatchedClock
from harness.store.files import solution_bytes
from harness.store.optima import Bracket
from solvers.api.binding import Bound
from solvers.driver.gaps import exceeds
from solvers.driver.method import Run, Step
from solvers.driver.trial import Point, Status, Trial
from solvers.linalg.data import Data
from solvers.linalg.shards.array import Sharded
from solvers.problems.base import Problem
from solvers.runtime.errors import InputError, SolverError
from solvers.runtime.thread_limits import limited_threads

#: Every run starts again after this long, so that none pays for first calls and cold caches that
#: an earlier cell would have spared it.
WARM_UP_SECONDS = 0.05
#: A run that has met the compiler or an import starts again once it has had this much time.
LOADING_SECONDS = 0.5
#: A run whose steps are so long that it has had this much time by then goes on, as such costs are lost in it.
RESTART_SECONDS = 2.0

#: When an attempt is abandoned, and the solver started again.
Restart = Literal["after warming up", "if code was loaded", "never"]


@dataclass(frozen=True)
class Job:
    #: The dataset's config and where to look, or, on a cluster, the dataset itself.
    data: tuple[Spec, DataFolder] | Dataset
    problem: Bound
    solver: Bound
    lam: float
    #: The arguments of `Run`, but for its start.
    run: dict[str, Any]
    test: bool
    #: A reference run keeps no trace and no solution.
    is_reference: bool = False
    bracket: Bracket = field(default_factory=Bracket)
    #: The key `stop` of a run.
    stop: str = "gap"
    is_peer: bool = False


@dataclass
class Outcome:
    status: Status = "failed"
    error: str = ""
    traceback: str = ""
    notes: list[str] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    objective: float = math.nan
    lower_bound: float = -math.inf
    absolute_gap: bool = False
    #: The content of the solution's file, which for a sparse model is far smaller than its arrays.
    solution: bytes | None = None
    #: For a reference run: all that the problem measures at the best point.
    measure: dict[str, float] = field(default_factory=dict)
    #: Whether the worker had to be killed for overrunning its budget.
    overran: bool = False
    #: The machine and the packages that ran the job.
    origin: dict[str, Any] = field(default_factory=dict)
    #: Whether another job may run in the same process.
    worker_is_reusable: bool = True


class _TimingSpoiled(BaseException):
    """The time so far includes first calls or the loading of code, so the solver must start again."""


def execute(job: Job, journal_path: str, deadline_path: str, debug: bool = False) -> Outcome:
    """Run the job. Each point also goes to the journal, which outlives a killed worker.

    With `debug`, the process is the user's own: an error is raised, and the solver is never started twice.
    """
    outcome = Outcome()
    deadline = Deadline(deadline_path)
    try:
        with open(journal_path, "wb", buffering=0) as journal:  # noqa: PTH123
            for target in (*job.problem.targets(), job.solver.target):
                target.load()  # All of a folder's files must be known before they can share their helpers.
            dataset = _resident(job)
            if debug:
                reset_allocator()
            for restart in ("never",) if job.is_reference or debug else get_args(Restart):
                journal.seek(0)
                journal.truncate()
                state = nullcontext() if debug else standard_state()
                with suppress(_TimingSpoiled), state, limited_threads(job.run["threads"]):
                    _attempt(job, dataset, outcome, journal, deadline, restart)
                    break
    except (Exception, SystemExit) as error:
        if debug:
            raise
        outcome.status, outcome.traceback = "failed", traceback.format_exc()
        outcome.error = describe(error, *job.problem.targets(), job.solver.target)
    outcome.worker_is_reusable = debug or is_reusable()
    return outcome


def _attempt(
    job: Job, dataset: Dataset, outcome: Outcome, journal: IO[bytes], deadline: Deadline, restart: Restart
) -> None:
    test = dataset.test if job.test else None
    evaluator, problem = (job.problem.problem(dataset.train, job.lam) for _ in range(2))
    started: list[Iterator[Step]] = []
    generator = job.solver.solver()

    def solver(problem: Problem, run: Run) -> Iterator[Step]:
        started.append(generator(problem, run))
        return started[0]

    run = Run(evaluator.start(), reference=lambda: _reference(job.bracket, dataset), **copy.deepcopy(job.run))
    clock = WatchedClock(deadline, run.max_seconds, job.is_peer)
    modules, began = len(sys.modules), time.perf_counter()

    def is_spoiled() -> bool:
        loaded_code = clock.met_compiler or len(sys.modules) > modules
        is_cold = restart == "after warming up" and clock.wall < LOADING_SECONDS
        return restart != "never" and (is_cold or loaded_code)

    def on_point(point: Point) -> None:
        nonlocal restart
        # The first point is the start, where the solver has not yet called anything.
        is_warm = len(trial.points) > 1 and time.perf_counter() - began - clock.compiling > WARM_UP_SECONDS
        if clock.wall > LOADING_SECONDS or (restart == "after warming up" and is_warm):
            if clock.wall < RESTART_SECONDS and is_spoiled():
                raise _TimingSpoiled
            restart = "never"
        pickle.dump(point, journal)
        _check_against(job.bracket, point)

    trial = Trial(
        evaluator,
        run,
        test=None if job.is_reference else test,
        traced=not job.is_reference,
        known_bound=job.bracket.lower,
        stop_at_known=job.stop != "gap",
        seeks_own_bound=job.stop == "either",
        on_point=on_point,
        clock=clock,
    )
    try:
        trial.complete(problem, solver)
    except SolverError as error:
        # The driver found the fault, so the traceback does not pass through the user's solver.
        frame = getattr(started[0], "gi_frame", None) if started else None
        if frame and not job.solver.target.is_ours:
            error.args = (
                f"{error} (at the yield in {file_and_line(frame.f_code.co_filename, frame.f_lineno)})",
            )
        raise
    finally:
        outcome.points = sorted(trial.points, key=lambda point: point["step"])
        # A failed run returns no iterate. Its least objective may be what disproved a stored bound.
        outcome.objective = min((point["objective"] for point in trial.points), default=math.nan)
        outcome.lower_bound, outcome.notes = trial.lower_bound, list(dict.fromkeys(map(str, run.notes)))
        outcome.absolute_gap = trial.absolute_gap
    if is_spoiled():
        raise _TimingSpoiled
    assert trial.best is not None
    if job.is_reference:
        outcome.measure = {key: float(value) for key, value in evaluator.measure(trial.best, test).items()}
    else:
        classes = np.array(dataset.train.classes.tolist())
        outcome.solution = solution_bytes({"classes": classes, **trial.model().arrays()})
    outcome.status, outcome.objective = trial.status, trial.objective


def _check_against(bracket: Bracket, point: Point) -> None:
    if exceeds(point["lower_bound"], bracket.upper):
        raise SolverError(
            f"the solver claims the lower bound {point['lower_bound']:.12g}, above the objective "
            f"{bracket.upper:.12g} that the reference run reached"
        )


def _reference(bracket: Bracket, dataset: Dataset) -> dict[str, float]:
    if not bracket.measure:
        raise InputError("this solver needs the reference optimum: give reference.seconds a value above 0")
    return bracket.measured(dataset.test_digest)


def _resident(job: Job) -> Dataset:
    """Load the dataset and touch every page of it, so that no solver is charged for reading the disk."""
    if isinstance(job.data, Dataset):
        if isinstance(job.data.train.y, Sharded):
            job.data.train.y.any()  # This connects to the cluster.
            return job.data
        return _mapped(job.data)
    spec, data_folder = job.data
    dataset = load(spec, job.problem.target.load().task, data_folder)
    _touch(dataset.train)
    return dataset


def _mapped(dataset: Dataset) -> Dataset:
    """Give a dataset that was sent the arrays that a local worker has: mapped, aligned and read-only."""
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(dataset, protocol=5, buffer_callback=buffers.append)
    copies = []
    for raw in (buffer.raw() for buffer in buffers):
        pages = mmap.mmap(-1, max(raw.nbytes, 1))
        pages.write(raw)
        copies.append(memoryview(pages)[: raw.nbytes].toreadonly())
    mapped: Dataset = pickle.loads(pickled, buffers=copies)
    return mapped


def _touch(data: Data) -> None:
    X = data.X
    for array in (data.y, *((X,) if isinstance(X, np.ndarray) else (X.data, X.indices, X.indptr))):
        array.ravel()[:: 4096 // array.itemsize].sum()
