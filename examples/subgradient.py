"""A solver of your own: subgradient descent with the step 1/(λt), which returns a weighted average."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from riskbench import HasRisk, Run, Step, needs


@needs(HasRisk)
def subgradient(problem: Any, run: Run, *, delay: float = 10.0) -> Iterator[Step]:
    w, average = run.w0, run.w0.copy()
    yield Step(0, average)
    for t in count(1):
        _, slope = problem.risk(w)
        w -= (slope + problem.lam * w) / (problem.lam * (t + delay))
        average += 2 / (t + 1) * (w - average)
        yield Step(t, average)
