"""subBFGS and subLBFGS (sublbfgs-2008, Algorithm 1 and Section 2.5)."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypeAlias

from solvers.driver.method import Run, Step, needs
from solvers.linalg.data import Array
from solvers.methods.quasi_newton.curvature import FullMatrix, InverseHessian, LimitedMemory
from solvers.methods.quasi_newton.direction import descent_direction
from solvers.methods.quasi_newton.stopping import Descent, certified_steps
from solvers.methods.quasi_newton.wolfe import wolfe_step
from solvers.methods.walk import Walk
from solvers.problems.abilities import HasLineSearch, HasOracle
from solvers.runtime.memory import memory_size

Search: TypeAlias = Literal["auto", "exact", "wolfe"]


def check_settings(problem: Any, settings: Mapping[str, Any]) -> str | None:
    for name in ("m", "k_max", "eps", "switch"):
        if not settings.get(name, 1) > 0:
            return f"{name} must be positive, not {settings[name]}"
    if not settings.get("min_progress", 0) >= 0:
        return f"min_progress must not be negative, but is {settings['min_progress']}"
    if 16 * settings.get("m", 0) * problem.size > memory_size():
        return f"m={settings['m']} pairs of {problem.size} numbers would not fit in this machine's memory"
    return problem.why_not(HasLineSearch) if settings.get("line_search") == "exact" else None


def check_matrix(problem: Any, settings: Mapping[str, Any]) -> str | None:
    """Return why the full matrix B does not fit in memory, or why a setting is wrong, or None."""
    needed, memory = 8 * problem.size**2, memory_size()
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
    scaled: bool = False,
    eps: float = 1e-5,
    k_max: int = 10,
    line_search: Search = "auto",
    min_progress: float = 0.0,
    certify: bool = True,
) -> Iterator[Step]:
    """Algorithm 1 of sublbfgs-2008, with B held as its last m pairs (Section 2.5).

    The recursion starts from the identity or, with `scaled`, from (sᵀy/yᵀy)·I.
    """
    path = descend(problem, run.w0, LimitedMemory(len(run.w0), m, scaled), eps, k_max, line_search)
    yield from certified_steps(problem, run, path, min_progress, certify)


@needs(HasOracle, check=check_matrix)
def subbfgs(
    problem: HasOracle,
    run: Run,
    *,
    eps: float = 1e-5,
    k_max: int = 10,
    line_search: Search = "auto",
    min_progress: float = 0.0,
    certify: bool = True,
) -> Iterator[Step]:
    """Algorithm 1 of sublbfgs-2008, with B as a full matrix."""
    path = descend(problem, run.w0, FullMatrix(len(run.w0)), eps, k_max, line_search)
    yield from certified_steps(problem, run, path, min_progress, certify)


def descend(
    problem: Any, w: Array, B: InverseHessian, eps: float, k_max: int, line_search: Search = "auto"
) -> Descent:
    """Algorithm 1. Yields each position from w on, with what Algorithm 2 has taken so far.

    Line 12 takes any subgradient; here it is the steepest along p, for which Eq. 16 gives sᵀy > 0. Where
    Algorithm 2 fails, which need not be at the optimum, it tries once more with B = I before it ends.
    """
    walk = Walk(problem, w) if line_search != "wolfe" and problem.why_not(HasLineSearch) is None else None
    here, counters = problem.at(w), {"direction_iterations": 0.0, "direction_bound_share": 0.0}
    yield here, counters
    g = here.subgradient()
    while True:
        found = descent_direction(g, here.steepest, B, eps, k_max)
        p, slope = found.p, found.slope
        counters = {
            "direction_iterations": counters["direction_iterations"] + found.iterations,
            "direction_bound_share": max(counters["direction_bound_share"], found.share_of_bound),
        }
        if slope < 0 and (step := walk.exact_step(here, p) if walk else wolfe_step(problem, here, p, slope)):
            eta, here = step
            yield here, counters
            previous, g = g, here.steepest(p)
            B.update(eta * p, g - previous)
        elif B.updates:
            B.reset()
        else:
            return
