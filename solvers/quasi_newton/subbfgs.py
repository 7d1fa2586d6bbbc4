"""subBFGS and subLBFGS (sublbfgs-2008, Algorithm 1 and Section 2.5)."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypeAlias

import psutil

from solvers.method import Run, Step, needs
from solvers.problems.abilities import HasLineSearch, HasOracle, Position
from solvers.quasi_newton.curvature import FullMatrix, InverseHessian, LimitedMemory
from solvers.quasi_newton.direction import Direction, descent_direction
from solvers.quasi_newton.wolfe import wolfe_step

Search: TypeAlias = Literal["auto", "exact", "wolfe"]


def check_settings(problem: Any, settings: Mapping[str, Any]) -> str | None:
    for name in ("m", "k_max", "eps"):
        if not settings.get(name, 1) > 0:
            return f"{name} must be positive, not {settings[name]}"
    return problem.why_not(HasLineSearch) if settings.get("line_search") == "exact" else None


def _check_matrix(problem: Any, settings: Mapping[str, Any]) -> str | None:
    needed, memory = 8 * problem.size**2, psutil.virtual_memory().total
    if needed > memory / 2:
        return (
            f"its {problem.size} × {problem.size} matrix would take {needed / 2**30:.1f} GiB, over half of "
            f"this machine's {memory / 2**30:.1f} GiB of memory; sublbfgs keeps only a few vectors"
        )
    return check_settings(problem, settings)


@needs(HasOracle, check=check_settings)
def sublbfgs(
    problem: HasOracle,
    run: Run,
    *,
    m: int = 15,
    eps: float = 1e-5,
    k_max: int = 10,
    line_search: Search = "auto",
) -> Iterator[Step]:
    """Algorithm 1 with B held as its last m pairs."""
    yield from _steps(problem, run, LimitedMemory(len(run.w0), m), eps, k_max, line_search)


@needs(HasOracle, check=_check_matrix)
def subbfgs(
    problem: HasOracle, run: Run, *, eps: float = 1e-5, k_max: int = 10, line_search: Search = "auto"
) -> Iterator[Step]:
    """Algorithm 1 with B as a full matrix."""
    yield from _steps(problem, run, FullMatrix(len(run.w0)), eps, k_max, line_search)


def descend(
    problem: Any, here: Position, B: InverseHessian, eps: float, k_max: int, line_search: Search = "auto"
) -> Iterator[tuple[Position, int]]:
    """Algorithm 1. Yields each new position with the direction-finding iterations so far, until it fails.

    Line 12 takes any subgradient; here it is the steepest along p, for which Eq. 16 gives sᵀy > 0. Before
    it gives up, it tries once more with B = I.
    """
    exact = line_search != "wolfe" and problem.why_not(HasLineSearch) is None
    g, turns = here.subgradient(), 0
    while True:
        direction = descent_direction(g, here.steepest, B, eps, k_max)
        turns += direction.iterations
        if step := direction.descends and _search(problem, here, direction, exact):
            eta, here = step
            yield here, turns
            previous, g = g, here.steepest(direction.p)
            B.update(eta * direction.p, g - previous)
        elif B.updates:
            B.reset()
        else:
            return


def _search(problem: Any, here: Position, direction: Direction, exact: bool) -> tuple[float, Position] | None:
    p = direction.p
    if not exact:
        return wolfe_step(lambda eta: problem.at(here.w + eta * p), here.objective, p, direction.slope)
    line = problem.line(here, p)
    eta = line.minimiser()
    return (eta, line.at(eta)) if eta > 0.0 else None


def _steps(
    problem: HasOracle, run: Run, B: InverseHessian, eps: float, k_max: int, line_search: Search
) -> Iterator[Step]:
    yield Step(0, run.w0, counters={"direction_iterations": 0})
    recent: deque[float] = deque(maxlen=100)
    for t, (here, turns) in enumerate(descend(problem, problem.at(run.w0), B, eps, k_max, line_search), 1):
        yield Step(t, here.w, objective=here.objective, counters={"direction_iterations": turns})
        recent.append(here.objective)
        if t >= 100 and recent[0] - here.objective <= 1e-3 * run.tol * abs(here.objective):
            run.notes.append("gave up: the objective had stopped falling")
            return
    run.notes.append("gave up: Algorithm 2 found no direction of descent")
