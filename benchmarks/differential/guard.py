"""Calls in a process of their own, which is ended if one hangs, even inside compiled code."""

import signal
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from typing import Any


class Guard:
    """The limit is in CPU seconds, so the machine's load does not matter. It needs a POSIX system."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._pool = _new_pool()

    def call(self, function: Callable[..., Any], *arguments: Any, otherwise: Any) -> Any:
        try:
            return self._pool.submit(_limited, self.seconds, function, *arguments).result()
        except BrokenProcessPool:
            self._pool = _new_pool()
            return otherwise

    def close(self) -> None:
        self._pool.shutdown()


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))


def _limited(seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    signal.setitimer(signal.ITIMER_PROF, seconds)  # Its signal has no handler, and so ends the process.
    try:
        return function(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
