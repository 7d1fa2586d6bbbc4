"""A coordinate method of your own: a prox step on each weight in turn, in a random order."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from riskbench import HasCoordinates, Run, Step, needs


@needs(HasCoordinates)
def random_cd(problem: Any, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    c = problem.coordinates(run.w0)
    for epoch in count(1):
        for j in run.rng.permutation(c.size):
            step = 1 / c.lipschitz[j]
            c.set(j, c.prox(j, c.x[j] - step * c.derivative(j), step))
        yield Step(epoch, c.w)
