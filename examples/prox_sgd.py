"""A proximal stochastic method of your own: minibatch gradient steps that shrink as 1/√epoch."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from riskbench import HasFiniteSum, HasGradient, HasProx, Run, Step, needs


@needs(HasFiniteSum, HasGradient, HasProx)
def prox_sgd(problem: Any, run: Run, *, step: float = 1.0, batch: int = 32) -> Iterator[Step]:
    yield Step(0, run.w0)
    f = problem.finite_sum()
    x = f.point(run.w0)
    for epoch in count(1):
        size = step / (f.row_lipschitz.mean() * epoch**0.5)
        for rows in run.rng.integers(f.n, size=(max(f.n // batch, 1), batch)):
            x = f.prox(x - size * f.gradient(x, rows), size)
        yield Step(epoch, f.iterate(x))
