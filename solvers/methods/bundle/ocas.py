"""The optimized cutting plane algorithm (Franc and Sonnenburg, 2008), which sublbfgs-2008 calls ls-BMRM."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, Protocol

from solvers.driver.method import Run, Step, needs
from solvers.methods.bundle.model import (
    MAX_PLANES,
    MEMORY_GIB,
    STALLED,
    Bundle,
    QuadraticBundle,
    check_limits,
)
from solvers.methods.walk import Walk
from solvers.problems.abilities import HasLineSearch, HasQuadraticRegularizer, HasRisk, Position

MU = 0.1


class _Searchable(HasRisk, HasLineSearch, Protocol): ...


def check_ocas(problem: Any, settings: Mapping[str, Any]) -> str | None:
    if not 0 < settings["mu"] <= 1:
        return f"mu must be above 0 and at most 1, not {settings['mu']}"
    return check_limits(problem, settings)


@needs(HasRisk, HasQuadraticRegularizer, HasLineSearch, check=check_ocas)
def ocas(
    problem: _Searchable,
    run: Run,
    *,
    mu: float = MU,
    max_planes: int = MAX_PLANES,
    memory_gib: float = MEMORY_GIB,
) -> Iterator[Step]:
    """BMRM with a best point that only improves, by an exact line search towards the model's minimiser.

    The next plane is taken a fraction `mu` of the way from the new best point to that minimiser; 0.1 is
    libocas's value. Both points lie on the searched line, so an iteration needs one product with the data.
    """
    bundle = QuadraticBundle(problem, run, max_planes, memory_gib)
    yield from ocas_from(problem, bundle, problem.at(run.w0), mu)


def ocas_from(problem: HasLineSearch, bundle: Bundle, best: Position, mu: float = MU) -> Iterator[Step]:
    """Run OCAS from the point `best`, with a bundle that may already hold planes."""
    probe, walk = best, Walk(problem, best.w)
    for t in count():
        counters = bundle.counters() | {"epsilon": best.objective - bundle.lower_bound}
        yield Step(t, best.w, bundle.lower_bound, best.objective, counters)
        if not bundle.cut(probe.w, *probe.risk()) and t > 0:
            bundle.notes.append(STALLED)
            return
        line = problem.line(best, bundle.w - best.w)
        eta = line.minimiser()
        best, probe = walk.along(line, eta, eta + mu * (1 - eta)) if eta > 0 else (best, line.at(mu))
