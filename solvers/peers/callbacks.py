"""How to trace a solver that calls back, where one of ours would yield."""

from collections.abc import Callable, Iterator
from queue import SimpleQueue
from threading import Thread

from solvers.driver.method import Step


class Abandoned(Exception):
    """What reporting a step raises once no more steps are wanted."""


def as_generator(work: Callable[[Callable[[Step], None]], None]) -> Iterator[Step]:
    """Run `work(report)` in a thread, which waits while a step that it has reported is out."""
    steps: SimpleQueue[Step | BaseException | None] = SimpleQueue()
    go_on: SimpleQueue[bool] = SimpleQueue()

    def report(step: Step) -> None:
        steps.put(step)
        if not go_on.get():
            raise Abandoned

    def guarded() -> None:
        try:
            work(report)
            steps.put(None)
        except BaseException as error:
            steps.put(error)

    # A daemon, because a traceback can keep this generator from ever being closed.
    Thread(target=guarded, daemon=True).start()
    try:
        while (step := steps.get()) is not None:
            if isinstance(step, BaseException):
                raise step
            yield step
            go_on.put(True)
    finally:
        go_on.put(False)
