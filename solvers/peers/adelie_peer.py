"""adelie's pathwise block coordinate descent (Yang and Hastie, 2024).

Its multinomial model penalises the classes of a feature as a group, so it does not solve our softmax.
"""

from typing import Any

import numpy as np
from adelie import glm, grpnet, matrix

from solvers.driver.method import Run
from solvers.linalg.data import Array
from solvers.peers.objectives import by_columns, l1_ratio, loss_of, solves, with_elastic_nets
from solvers.peers.reruns import Attempt, Call, Effort, Fit, at_one_lam, rerun

FAMILIES = {"least_squares": glm.gaussian, "logistic": glm.binomial, "poisson": glm.poisson}
PAIRS = with_elastic_nets(*FAMILIES)


@rerun(solves(*PAIRS, intercept=PAIRS))
def adelie(problem: Any, run: Run) -> Call:
    """Each point's time is that of storing the matrix by columns, and of one `grpnet` at this λ alone."""
    return at_one_lam(path(problem, run, np.array([problem.lam])))


def path(problem: Any, run: Run, lams: Array) -> Call:
    """One `grpnet` for all these λ, which descend. The attempt's w is sparse, with a row for each."""
    settings = {"alpha": l1_ratio(problem), "lmda_path": lams, "intercept": problem.intercept}
    settings |= {"early_exit": False, "progress_bar": False, "n_threads": run.threads}

    def prepare() -> Fit:
        X, y = by_columns(problem.data.X), problem.data.y
        columns = (matrix.dense if isinstance(X, np.ndarray) else matrix.sparse)(X, n_threads=run.threads)
        family = FAMILIES[loss_of(problem)]((y + 1) / 2 if problem.task == "binary" else y.copy())

        def fit(effort: Effort) -> Attempt:
            state = grpnet(columns, family, tol=effort.tolerance, irls_tol=effort.tolerance, **settings)
            if len(state.intercepts) < len(lams):  # It met its limit on passes.
                return Attempt(np.zeros((len(lams), problem.size)), True, np.zeros(len(lams)))
            return Attempt(state.betas, False, state.intercepts)

        return fit

    return Call(prepare, Effort(None, 0.1))
