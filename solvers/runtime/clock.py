"""The solver's clock, which stands still for measurements and for the compiler."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock, get_ident
from typing import Any

from numba.core import event

#: Windows counts CPU time in ticks of 15.6 ms, which is longer than many whole runs.
CPU_TICK = 1 / 64 if sys.platform == "win32" else 0.0


class Clock(event.Listener):
    """CPU and wall seconds. It starts stopped; stops nest, so it runs only when each has been undone."""

    def __init__(self) -> None:
        self.cpu = self.wall = 0.0
        #: Whether numba compiled or loaded anything during the solver's turn.
        self.met_compiler = False
        #: The seconds that it spent on that, in anyone's turn.
        self.compiling = 0.0
        #: For a run on a cluster: its round trips, and the bytes that they carried.
        self.traffic: dict[str, float] = {}
        self._stops = 1
        self._since = (0.0, 0.0)
        # numba tells every listener of every thread's compilations, those of another `solve` included.
        self._lock = RLock()
        self._compiling_threads: list[int] = []
        self._compiling_since = 0.0

    def start(self) -> None:
        with self._lock:
            self._stops -= 1
            if self._stops == 0:
                self._since = (time.process_time(), time.perf_counter())

    def stop(self) -> None:
        with self._lock:
            if self._stops == 0:
                wall = time.perf_counter() - self._since[1]
                cpu = time.process_time() - self._since[0]
                self.wall += wall
                # Where a coarse clock agrees with the wall clock to within its tick, the finer one is taken.
                self.cpu += wall if abs(cpu - wall) < CPU_TICK else cpu
            self._stops += 1

    def charge(self, cpu: float, compiling: float, size: int) -> None:
        """Count a round trip in which other processes used CPU time, and may have waited for the compiler."""
        self.compiling += compiling
        if not self._stops:
            self.cpu, self.wall = self.cpu + cpu, self.wall - compiling
            self.met_compiler |= compiling > 0
            for name, amount in (("round_trips", 1), ("bytes", size)):
                self.traffic[name] += amount

    def now(self) -> float:
        """`wall`, with the present stretch if the clock is running."""
        return self.wall + (0.0 if self._stops else time.perf_counter() - self._since[1])

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self.stop()
        try:
            yield
        finally:
            self.start()

    def listening(self) -> Any:
        """A context in which the clock stops whenever numba holds its compiler lock."""
        return event.install_listener("numba:compiler_lock", self)

    def on_start(self, _event: Any) -> None:
        if not self._compiling_threads:
            self._compiling_since = time.perf_counter()
        self._compiling_threads.append(get_ident())
        self.met_compiler |= self._stops == 0
        self.stop()

    def on_end(self, _event: Any) -> None:
        if get_ident() in self._compiling_threads:  # Otherwise it began before this clock was listening.
            self._compiling_threads.remove(get_ident())
            if not self._compiling_threads:
                self.compiling += time.perf_counter() - self._compiling_since
            self.start()
