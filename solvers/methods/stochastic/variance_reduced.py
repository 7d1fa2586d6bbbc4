"""SAGA (Defazio, Bach and Lacoste-Julien, 2014) and proximal SVRG (Xiao and Zhang, 2014).

Both step along ∇fᵢ(x) − ∇fᵢ(φᵢ) + mean of ∇fⱼ(φⱼ) for a random row i, and then take a prox step. In SAGA φᵢ
is where row i was last drawn, and in SVRG where the epoch began. A linear model need only keep each row's
derivative in its scores. An iteration is an epoch of n steps.
"""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from solvers.driver.method import Run, Step, needs
from solvers.linalg.data import Array
from solvers.methods.checks import ROUNDING, Checks, check_curvature, diverged
from solvers.methods.stochastic.lazy import LazyEpochs
from solvers.problems.abilities import HasFiniteSum, HasGradient, HasProx
from solvers.problems.linear.composite import Composite
from solvers.problems.linear.finite_sum import FiniteSum


@needs(HasFiniteSum, HasGradient, HasProx, check=check_curvature)
def saga(problem: Composite, run: Run, *, step: float | None = None) -> Iterator[Step]:
    """SAGA. The default step is the larger of the paper's 1/(3L) and 1/(2(L + nμ)).

    L is the largest Lipschitz constant of any row's gradient, and μ is the strong convexity of the
    regularizer.
    """
    yield Step(0, run.w0)
    f = problem.finite_sum()
    L, mu = _largest_lipschitz(f), problem.scaled_regularizer().strength
    yield from _epochs(f, run, step or 1 / min(3 * L, 2 * (L + f.n * mu)), renew=True)


@needs(HasFiniteSum, HasGradient, HasProx, check=check_curvature)
def svrg(problem: Composite, run: Run, *, step: float | None = None) -> Iterator[Step]:
    """Proximal SVRG. Its snapshot is the last iterate, not the epoch's mean. The default step is 1/(3L)."""
    yield Step(0, run.w0)
    f = problem.finite_sum()
    yield from _epochs(f, run, step or 1 / (3 * _largest_lipschitz(f)), renew=False)


def plain_epoch(
    f: FiniteSum, step: float, x: Array, table: Array, mean: Array, order: Array, renew: bool
) -> None:
    """Take the steps as printed, for a regularizer that has no compiled prox step.

    `LazyEpochs` computes the same iterates more quickly for the others.
    """
    for i in order:
        derivative = f.derivatives(x, i)
        change = f.combine(derivative - table[i], i)
        x[:] = f.prox(x - step * (change + mean), step)
        if renew:
            table[i] = derivative[0]
            mean += change / f.n


def _epochs(f: FiniteSum, run: Run, step: float, renew: bool) -> Iterator[Step]:
    x, checks = f.point(run.w0), Checks(run)
    lazy = LazyEpochs(f, step) if f.problem.scaled_regularizer().norm else None
    if not lazy:
        run.notes.append("this regularizer has no compiled prox step, so the steps ran in Python")
    # SAGA's table starts at 0, which is as unbiased as any other start and saves two passes.
    table, mean = np.zeros((f.n, *f.problem.by_feature(run.w0).shape[1:])), np.zeros(f.size)
    scores = None
    for epoch in count(1):
        if not renew:
            scores = f.scores(x) if scores is None else scores
            table = (f.problem.row_loss.evaluate(scores, f.problem.y)[1].T * f.weights).T.copy()
            mean = f.combine(table) / f.n
        order, scores = run.rng.integers(f.n, size=f.n), None
        if lazy:
            lazy.take(x, table, mean, order, renew)
        else:
            plain_epoch(f, step, x, table, mean, order, renew)
        if diverged(x, run, epoch, step):
            yield Step(epoch, run.w0)
            return
        if not checks.due(epoch):
            yield Step(epoch, f.iterate(x), objective=math.inf, counters={"step_size": step})
            continue
        certificate = f.certificate_at(x, scores := f.scores(x))
        yield Step(epoch, f.iterate(x), *certificate, counters={"step_size": step})
        checks.note(epoch, *certificate)
        if checks.stalled:
            run.notes.append(ROUNDING)
            return


def _largest_lipschitz(f: FiniteSum) -> float:
    return float(f.row_lipschitz.max()) or 1.0
