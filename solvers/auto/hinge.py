"""`auto` for the binary hinge: Newton's method where the features are few, else dual coordinate descent."""

from collections.abc import Iterator
from itertools import count

from solvers.auto.binary_newton import binary_newton
from solvers.dual.coordinate import Ascent
from solvers.method import Run, Step, needs
from solvers.problems.abilities import HasBoxDual


@needs(HasBoxDual)
def auto_hinge(problem: HasBoxDual, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    if problem.X.d <= 1000:
        yield from binary_newton(problem, run.w0, run.tol)
        return
    ascent = Ascent(problem, run.rng)
    for iteration in count(1):
        ascent.advance()
        yield Step(iteration, ascent.w, ascent.bound)
