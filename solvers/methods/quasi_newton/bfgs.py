"""Plain BFGS, which treats any subgradient as a gradient. sublbfgs-2008, Section 2.4, shows it failing."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, Literal

from solvers.driver.method import Run, Step, needs
from solvers.linalg.data import Array
from solvers.methods.backtracking import backtrack
from solvers.methods.quasi_newton.curvature import FullMatrix
from solvers.methods.quasi_newton.stopping import Descent, certified_steps
from solvers.methods.quasi_newton.subbfgs import check_matrix
from solvers.methods.quasi_newton.wolfe import C1, C2, TRIALS
from solvers.methods.walk import Walk
from solvers.problems.abilities import HasOracle, Position

DECAY = 0.9


@needs(HasOracle, check=check_matrix)
def bfgs(
    problem: HasOracle, run: Run, *, line_search: Literal["backtracking", "exact"] = "backtracking"
) -> Iterator[Step]:
    """BFGS as in Eqs. 2 to 6 of sublbfgs-2008.

    It ends when a line search fails, which an exact search does once it has landed on a hinge.
    """
    search = (
        Walk(problem, run.w0).exact_step
        if line_search == "exact"
        else partial(_wolfe_by_backtracking, problem)
    )

    def path() -> Descent:
        B, here = FullMatrix(len(run.w0)), problem.at(run.w0)
        yield here, {"direction_iterations": 0}
        while step := search(here, p := -B.times(g := here.subgradient())):
            eta, here = step
            yield here, {"direction_iterations": 0}
            B.update(eta * p, here.subgradient() - g)

    yield from certified_steps(problem, run, path(), min_progress=0.0, certify=True)


def _wolfe_by_backtracking(problem: Any, here: Position, p: Array) -> tuple[float, Position] | None:
    """Start from a step that obeys the curvature condition (5), and shrink it until (4) holds as well."""
    slope, eta = float(here.subgradient() @ p), 1.0
    if not slope < 0.0:
        return None

    at = lru_cache(1)(lambda eta: problem.at(here.w + eta * p))

    def too_short(_eta: float, there: Position) -> bool:
        return not float(there.subgradient() @ p) >= C2 * slope

    for _ in range(TRIALS):
        if not too_short(eta, at(eta)):
            break
        eta *= 2.0
    return backtrack(
        at, lambda eta, there: there.objective <= here.objective + C1 * eta * slope, too_short, eta, DECAY
    )
