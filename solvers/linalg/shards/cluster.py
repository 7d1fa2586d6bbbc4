"""Shards on the workers of a Dask cluster.

Each shard is the result of a Dask task, so Dask places it, and rebuilds it if its worker dies. A round is one
`Client.run`, which costs far less than a task for each shard would.
"""

import asyncio
import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache, partial
from typing import Any
from uuid import uuid4

import numpy as np
from dask import delayed
from distributed import Client, KilledWorker
from distributed.protocol.pickle import dumps

from solvers.linalg.shards.rounds import Program, Shard, Shards
from solvers.runtime.clock import Clock
from solvers.runtime.errors import InputError, SolverError
from solvers.runtime.interrupts import checkpoint
from solvers.runtime.thread_limits import limited_threads

CONNECT_SECONDS = 10
POLL_SECONDS = 0.05


def connect(address: str) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error


@cache
def _shared_client(address: str) -> Client:
    return connect(address)


class DaskShards(Shards):
    """Shard k is `make(*parts[k])`, whose arguments may be Dask's delayed values.

    A pickled copy uses the same shards from another process, for as long as the original lives.
    """

    round_work = 2e6

    def __init__(self, client: Client, make: Callable[..., Shard], parts: list[tuple[Any, ...]]) -> None:
        super().__init__(len(parts))
        self._name, self._address, self._client = f"shard-{uuid4().hex}", client.scheduler.address, client
        tasks = [delayed(make)(*part, dask_key_name=f"{self._name}-{k}") for k, part in enumerate(parts)]
        with self._connected():
            self._futures = client.compute(tasks)
            for future in self._futures:
                if error := future.exception():  # It waits for the shard, and leaves it where it is.
                    raise error

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_name": self._name, "_address": self._address, "_client": None}

    def run(self, program: Program, numbers: list[int]) -> dict[int, tuple[Any]]:
        request = dumps((self._name, numbers, program))
        with self._connected() as client:
            answers = list(client.run(_serve, request, on_error="return").values())
        received = [answer for answer in answers if isinstance(answer, bytes)]
        replies: dict[int, tuple[Any]] = {}
        cpu = compiling = 0.0
        for found, own_cpu, own_compiling in map(pickle.loads, received):
            replies |= found
            cpu, compiling = cpu + own_cpu, max(compiling, own_compiling)
        self.clock.charge(cpu, compiling, len(request) * len(answers) + sum(map(len, received)))
        # A worker that has died gives an OSError, and one that holds no shard need not have riskbench.
        for error in answers if len(replies) < len(numbers) else ():
            if isinstance(error, Exception) and not isinstance(error, OSError):
                raise error
        return replies

    def wait_for(self, numbers: list[int]) -> None:
        keys = [f"{self._name}-{number}" for number in numbers]
        while True:
            time.sleep(POLL_SECONDS)
            checkpoint()
            with self._connected() as client:
                states = client.run_on_scheduler(_states, keys)
            if states == {"memory"}:
                return
            if states & {"erred", "forgotten"}:
                raise SolverError(
                    "a worker was lost, and Dask cannot rebuild its shards: their source is gone, "
                    "was scattered to the workers, or does not fit in the memory that is left"
                )

    @contextmanager
    def _connected(self) -> Iterator[Client]:
        client = self._client or _shared_client(self._address)
        try:
            if client.status != "running":
                raise OSError(f"its client is {client.status}")
            yield client
        except KilledWorker as error:
            raise SolverError(f"every worker that built a shard died: is it too large? {error}") from error
        except (OSError, CancelledError) as error:
            if isinstance(error, FileNotFoundError | PermissionError):  # These come from a shard's source.
                raise
            raise SolverError(f"lost the Dask scheduler at {self._address}: {error}") from error


def _states(keys: list[str], dask_scheduler: Any) -> set[str]:
    return {dask_scheduler.tasks[key].state if key in dask_scheduler.tasks else "forgotten" for key in keys}


async def _serve(request: bytes, dask_worker: Any) -> bytes:
    """Run a program on the shards that this worker holds, one on each of its threads at a time."""
    logging.getLogger("distributed.worker").addFilter(_is_not_a_round)
    name, numbers, program = pickle.loads(request)
    loop, threads = asyncio.get_running_loop(), asyncio.Semaphore(dask_worker.state.nthreads)
    replies, times, clock = {}, [], Clock()

    def work(number: int, shard: Shard) -> None:
        began = time.thread_time()
        with np.errstate(all="ignore"):
            if reply := program.run(shard):
                replies[number] = reply
        times.append(time.thread_time() - began)

    async def serve(number: int) -> None:
        async with threads:  # A shard that Dask has put on disk is loaded only when its turn comes.
            if (shard := dask_worker.data.get(f"{name}-{number}")) is not None:
                await loop.run_in_executor(dask_worker.executor, partial(work, number, shard))

    with limited_threads(1), clock.listening():
        await asyncio.gather(*(serve(k) for k in numbers if f"{name}-{k}" in dask_worker.data))
    return pickle.dumps((replies, max(sum(times) - clock.compiling, 0.0), clock.compiling))


def _is_not_a_round(record: logging.LogRecord) -> bool:
    """Dask would log a line for each."""
    return record.args != (_serve.__name__,)
