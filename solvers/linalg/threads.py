"""Split work over threads, so that a result depends on their number and never on their timing."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from ctypes import CDLL
from functools import cache
from threading import get_native_id
from typing import TypeVar

from solvers.runtime.interrupts import checkpoint

T = TypeVar("T")

#: Waking a thread takes about as long as this many multiplications, so less work than that is not split.
LEAST_WORK = 200_000


def split(threads: int, n: int, work: Callable[[int, int], T], cost: float = float("inf")) -> list[T]:
    """`work(start, stop)` for equal ranges that cover 0..n, with the results in the ranges' order.

    `work` should spend its time in kernels, which release the GIL, and must not call `split`.
    `cost` is roughly the number of multiplications in all of it.
    """
    checkpoint()
    parts = int(max(min(threads, n, cost / LEAST_WORK), 1))
    if parts == 1:
        return [work(0, n)]
    edges = [n * part // parts for part in range(parts + 1)]
    pool, workers = _pool(threads - 1)
    _keep_off_this_core(workers)
    others = [pool.submit(work, *edges[part : part + 2]) for part in range(1, parts)]
    try:
        first = work(0, edges[1])
    finally:
        wait(others)
    return [first, *(other.result() for other in others)]


@cache
def _pool(size: int) -> tuple[ThreadPoolExecutor, list[int]]:
    """The pool, and the system's numbers for those of its threads that have started."""
    workers: list[int] = []
    return ThreadPoolExecutor(size, "riskbench", lambda: workers.append(get_native_id())), workers


def _keep_off_this_core(workers: list[int]) -> None:
    """On a virtual machine, Linux often wakes a thread on the waker's core, where the two take turns."""
    if sys.platform == "linux":
        allowed = os.sched_getaffinity(0)
        others = allowed - {_libc().sched_getcpu()} or allowed
        with suppress(OSError):  # A sandbox may forbid it.
            for worker in workers:
                os.sched_setaffinity(worker, others)


@cache
def _libc() -> CDLL:
    return CDLL(None)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child has none of its parent's threads.
