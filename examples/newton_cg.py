"""A second-order method of your own: Newton's direction by conjugate gradients, and an exact line search."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from scipy.sparse.linalg import LinearOperator, cg

from riskbench import HasHessian, HasLineSearch, Run, Step, needs


@needs(HasHessian, HasLineSearch)
def newton_cg(problem: Any, run: Run, *, cg_steps: int = 20) -> Iterator[Step]:
    here, shape = problem.at(run.w0), (problem.size, problem.size)
    for t in count():
        yield Step(t, here.w)
        times = problem.hessian_product(here.w)
        hessian = LinearOperator(shape, lambda v, times=times: times(v) + problem.lam * v, dtype=float)
        direction, _ = cg(hessian, -here.subgradient(), maxiter=cg_steps)
        line = problem.line(here, direction)
        here = line.at(line.minimiser())
