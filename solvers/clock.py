"""The solver's clock, which stands still for measurements and for the compiler."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class Clock(event.Listener):
    """CPU and wall seconds. It starts stopped; stops nest, so it runs only when each has been undone."""

    def __init__(self) -> None:
        self.cpu = self.wall = 0.0
        #: Whether numba compiled or loaded anything during the solver's turn.
        self.met_compiler = False
        self._stops = 1
        self._since = (0.0, 0.0)

    def start(self) -> None:
        self._stops -= 1
        if self._stops == 0:
            self._since = (time.process_time(), time.perf_counter())

    def stop(self) -> None:
        if self._stops == 0:
            self.wall += time.perf_counter() - self._since[1]
            self.cpu += time.process_time() - self._since[0]
        self._stops += 1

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
        self.met_compiler |= self._stops == 0
        self.stop()

    def on_end(self, _event: Any) -> None:
        self.start()
