"""SVMPerf (Joachims, 2006, Algorithm 1), of which bmrm-2007 says that it is a special case of BMRM.

It is here to test that claim, so it shares neither the planes nor the QP solver of `bmrm`.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from solvers.driver.method import Run, Step, needs
from solvers.linalg.data import Array
from solvers.linalg.rounding import error
from solvers.problems.abilities import HasBoxDual


@needs(HasBoxDual, check=lambda problem, _: "it has no intercept" if problem.intercept else None)
def svmperf(problem: HasBoxDual, run: Run) -> Iterator[Step]:
    """Minimise ½λ‖w‖² + ξ under the constraints ⟨a, w⟩ ≥ b − ξ so far, and add the most violated one.

    Each constraint belongs to a set of rows: a is their Σ yᵢxᵢ/n, and b is their share of all rows. The
    empty set gives ξ ≥ 0. The QP is solved afresh at each step, which is slow beyond a hundred steps.
    """
    lam, w, bound = problem.lam, run.w0, 0.0
    a, b, shares = np.zeros((1, len(w))), np.zeros(1), np.ones(1)
    for t in count():
        yield Step(t, w, bound)
        violated = problem.y * problem.X.dot(w) < 1
        a = np.vstack([a, problem.X.combine(violated * problem.y / problem.n)])
        b = np.append(b, violated.mean())
        shares = _dual_solution(a @ a.T / lam, b, np.append(shares, 0.0))
        w = shares @ a / lam
        # The bound allows for the rounding of each entry of λw, and of its own sums.
        slope = np.abs(lam * w) + error(problem.X.column_sizes / problem.n, problem.n + len(b))
        gain, cost = float(shares @ b), float(slope @ slope) / (2 * lam)
        earlier, bound = bound, gain - cost - error(gain + cost, len(b) + len(w))
        if t and bound <= earlier:
            run.notes.append("a new constraint no longer raises the value of the QP")
            return


def _dual_solution(gram: Array, b: Array, start: Array) -> Array:
    """Maximise ⟨b, α⟩ − ½αᵀ·gram·α over the simplex."""
    from scipy.optimize import LinearConstraint, minimize

    found = minimize(
        lambda shares: (shares @ gram @ shares / 2 - b @ shares, gram @ shares - b),
        start,
        jac=True,
        method="SLSQP",
        bounds=[(0, None)] * len(b),
        constraints=LinearConstraint(np.ones(len(b)), 1, 1),
        options={"ftol": 1e-16, "maxiter": 1000},
    )
    shares: Array = np.maximum(found.x, 0)
    return shares / float(shares.sum())
