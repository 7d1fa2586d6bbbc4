"""SciPy's L-BFGS-B, on any smooth risk with the L2 regularizer.

It gets riskbench's own value and gradient, so the comparison is of the optimisers alone. Its stopping rules
are turned off. J is λ-strongly convex, so each point gives the bound J − ‖∇J‖²/(2λ).
"""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np
from scipy.optimize import minimize

from solvers.driver.method import Run, Step, needs
from solvers.linalg.data import Array
from solvers.peers.callbacks import as_generator
from solvers.problems.abilities import HasOracle, HasQuadraticRegularizer
from solvers.problems.tangents import Tangents


def _check(problem: Any, settings: Mapping[str, Any]) -> str | None:
    if settings["m"] < 1:
        return f"m must be positive, not {settings['m']}"
    return None if getattr(problem, "smooth", False) else "it needs a differentiable objective"


@needs(HasOracle, HasQuadraticRegularizer, check=_check)
def scipy_lbfgs(problem: Any, run: Run, *, m: int = 10) -> Iterator[Step]:
    """m is the number of pairs kept, SciPy's `maxcor`."""
    yield Step(0, run.w0)
    bound, iterations, tangents = -math.inf, count(1), Tangents(problem)

    def evaluate(w: Array) -> tuple[float, Array]:
        nonlocal bound
        here = problem.at(w.copy())
        gradient = here.subgradient()
        least = here.objective - float(gradient @ gradient) / (2 * problem.lam)
        bound = max(bound, tangents.lowered(least, w, here.objective))
        return here.objective, gradient

    def optimise(report: Callable[[Step], None]) -> None:
        def callback(intermediate_result: Any) -> None:
            report(Step(next(iterations), np.array(intermediate_result.x), bound, intermediate_result.fun))

        options = {"maxcor": m, "ftol": 0.0, "gtol": 0.0, "maxiter": 2**31 - 1, "maxfun": 2**31 - 1}
        result = minimize(evaluate, run.w0, jac=True, method="L-BFGS-B", callback=callback, options=options)
        run.notes.append(f"SciPy stopped: {result.message}")
        report(Step(result.nit, result.x, bound))

    yield from as_generator(optimise)
