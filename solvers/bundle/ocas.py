"""The optimized cutting plane algorithm (Franc and Sonnenburg, 2008), which sublbfgs-2008 calls ls-BMRM."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, Protocol

from solvers.bundle.model import (
    MAX_PLANES,
    MEMORY_GIB,
    STALLED,
    QuadraticBundle,
    check_limits,
    check_quadratic,
)
from solvers.method import Run, Step, needs
from solvers.problems.abilities import HasLineSearch, HasRisk


class _Searchable(HasRisk, HasLineSearch, Protocol): ...


def _check(problem: Any, settings: Mapping[str, Any]) -> str | None:
    if not 0 < settings["mu"] <= 1:
        return f"mu must be above 0 and at most 1, not {settings['mu']}"
    return check_quadratic(problem, settings) or check_limits(problem, settings)


@needs(HasRisk, HasLineSearch, check=_check)
def ocas(
    problem: _Searchable,
    run: Run,
    *,
    mu: float = 0.1,
    max_planes: int = MAX_PLANES,
    memory_gib: float = MEMORY_GIB,
) -> Iterator[Step]:
    """BMRM with a best point that only improves, by an exact line search towards the model's minimiser.

    The next plane is taken a share `mu` of the way from the new best point to that minimiser; 0.1 is
    libocas's value. Both points lie on the searched line, so an iteration needs one product with the data.
    """
    bundle = QuadraticBundle(problem, run, max_planes, memory_gib)
    best = probe = problem.at(run.w0)
    for t in count():
        counters = bundle.counters() | {"epsilon": best.objective - bundle.lower_bound}
        yield Step(t, best.w, bundle.lower_bound, best.objective, counters)
        if not bundle.cut(probe.w, *probe.risk()) and t > 0:
            run.notes.append(STALLED)
            return
        line = problem.line(best, bundle.w - best.w)
        eta = line.minimiser()
        best, probe = line.at(eta) if eta > 0 else best, line.at(eta + mu * (1 - eta))
