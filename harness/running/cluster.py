"""Running jobs on a Dask cluster. The data and a user's code travel with them, and traces come back.

Each task runs its job in a child process of the Dask worker, as a local sweep does, so that CPU time, thread
limits and the watchdog mean the same, and a crash costs one cell and no Dask worker. A job on a dataset in
shards runs here instead, and sends the workers only its sums.
"""

import multiprocessing
import threading
import warnings
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import replace
from typing import Any

from harness.data.load import Dataset
from harness.running.cell import code_digest
from harness.running.job import Job, Outcome
from harness.running.provenance import machine
from harness.running.worker import POLL_SECONDS, Stopped, Worker
from solvers.linalg.shards.array import Sharded
from solvers.runtime.errors import InputError

LOST = "lost the Dask scheduler; the same command resumes the sweep"
#: How often a job is sent again after the cluster has lost its data.
ATTEMPTS = 3

_local = threading.local()


def connected(address: str) -> Any:
    """Return a new client of this scheduler."""
    try:
        from solvers.linalg.shards.cluster import connect
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install riskbench with its extra, '.[dask]'") from error
    return connect(address)


class Cluster:
    def __init__(self, address: str, stop: threading.Event) -> None:
        self.client = connected(address)
        self._stop = stop
        self._lock, self._one_at_a_time = threading.Lock(), threading.Lock()
        self._sent: dict[int, Any] = {}

    def slots(self) -> int:
        """Count the jobs that the cluster can now run at once."""
        return int(sum(self.client.nthreads().values()))

    def machines(self) -> list[str]:
        try:
            return sorted(set(self.client.run(machine).values()))
        except Exception as error:
            raise InputError(
                f"the Dask workers cannot run riskbench; is it installed there? {error}"
            ) from error

    def run(self, job: Job) -> Outcome:
        from distributed import KilledWorker

        assert isinstance(job.data, Dataset)
        code = code_digest(*job.problem.targets(), *job.solver.targets())
        if isinstance(job.data.train.X, Sharded):
            return self._run_on_shards(job, code)
        for _ in range(ATTEMPTS):
            try:
                bare = replace(job, data=None)  # type: ignore[arg-type]
                return self._await(
                    self.client.submit(_run, _Sealed(bare), self._send(job.data), code, pure=False)
                )
            except KilledWorker as error:
                return Outcome(error=f"every Dask worker that took this cell died: {error}")
            except (CancelledError, OSError) as error:
                if self.client.status != "running":
                    raise InputError(LOST) from error
        return Outcome(error="the cluster kept losing this cell's data")

    def close(self) -> None:
        """The runners of a sweep share this cluster, which outlives each of them."""

    def _run_on_shards(self, job: Job, code: str) -> Outcome:
        """The solver runs on this machine, so that its trace outlives the cluster. It uses every worker."""
        with self._one_at_a_time, closing(Worker(self._stop)) as worker:
            if self.client.status != "running":
                raise InputError(LOST)
            targets = _Sealed([*job.problem.targets(), *job.solver.targets()])
            found = self.client.run(_code_and_machine, targets, on_error="ignore")
            for name in (name for name in found if found[name][0] != code):
                return Outcome(error=f"the Dask worker {name} has another version of riskbench")
            outcome = worker.run(job)
        outcome.origin |= {"machine": min((cpu for _, cpu in found.values()), default=machine())}
        return outcome

    def _send(self, dataset: Dataset) -> Any:
        """Send the data as a task, which the scheduler can repeat if the worker that held its result dies."""
        with self._lock, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if id(dataset) not in self._sent or self._sent[id(dataset)].cancelled():
                self._sent[id(dataset)] = self.client.submit(_Sealed.open, _Sealed(dataset), pure=False)
            return self._sent[id(dataset)]

    def _await(self, future: Any) -> Outcome:
        while True:
            try:
                outcome: Outcome = future.result(timeout=5 * POLL_SECONDS)
                return outcome
            except TimeoutError:
                if self._stop.is_set():
                    future.cancel()
                    raise Stopped from None


class _Sealed:
    """A wrapper that keeps Dask from taking a dataclass apart in search of futures."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content


class _Cancellation(threading.Event):
    """An event that is set when the task that this thread runs is no longer wanted."""

    def is_set(self) -> bool:
        from distributed import get_worker

        worker = get_worker()
        task = worker.state.tasks.get(worker.get_current_task())
        return task is None or task.state == "cancelled"


def _code_and_machine(targets: _Sealed) -> tuple[str, str]:
    """This also loads a user's loss, which the shards will be asked to call."""
    for target in targets.open():
        target.load()
    return code_digest(*targets.open()), machine()


def _run(sealed: _Sealed, dataset: Dataset, code: str) -> Outcome:
    from distributed import get_worker

    job = replace(sealed.open(), data=dataset)
    if code_digest(*job.problem.targets(), *job.solver.targets()) != code:
        return Outcome(error=f"the Dask worker {get_worker().name} has another version of riskbench")
    if not hasattr(_local, "worker"):
        # Under Dask's nanny this process is a daemon, and a daemon may not start children.
        multiprocessing.current_process().daemon = False
        _local.worker = Worker(_Cancellation())
    try:
        outcome: Outcome = _local.worker.run(job)
    except Stopped:
        return Outcome(error="cancelled")
    state = get_worker().state
    outcome.origin = outcome.origin | {"worker": str(get_worker().name), "jobs": state.nthreads}
    return outcome
