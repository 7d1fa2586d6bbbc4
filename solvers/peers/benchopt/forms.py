"""Which of our problems a benchmark's objective is. Its values tell, whatever it is called.

A benchmark's objective is a sum over the rows, with a weight on one of its two terms. Ours is a mean.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from solvers.linalg.data import Array
from solvers.runtime.errors import InputError


class Form(NamedTuple):
    #: Our name for the problem, and its loss and regularizer as `objectives.pair` words them.
    problem: str
    pair: str
    #: The argument of `set_objective` that sets λ: "lmbd" multiplies the regularizer, and "C" the losses.
    weight: str
    loss: Callable[[Array, Array], Array]
    regularizer: Callable[[Array], float]
    #: Whether `set_objective` takes `fit_intercept`. The intercept is then the last entry of `beta`.
    has_intercept: bool = False

    def value(self, X: Array, y: Array, w: Array, weight: float) -> float:
        losses, penalty = float(self.loss(X @ w, y).sum()), self.regularizer(w)
        return weight * losses + penalty if self.weight == "C" else losses + weight * penalty

    def arguments(self, X: Any, problem: Any) -> dict[str, Any]:
        """What `skip` and `set_objective` take, for our problem with this form of its matrix."""
        total = float(problem.lam * problem.n)
        given = {"X": X, "y": problem.data.y.copy(), self.weight: 1 / total if self.weight == "C" else total}
        return given | ({"fit_intercept": problem.intercept} if self.has_intercept else {})


def _l1(w: Array) -> float:
    return float(np.abs(w).sum())


def _l2(w: Array) -> float:
    return float(w @ w) / 2


FORMS = (
    Form("lasso", "least_squares with l1", "lmbd", lambda f, y: (f - y) ** 2 / 2, _l1),
    Form("logistic", "logistic with l2", "lmbd", lambda f, y: np.logaddexp(0, -y * f), _l2),
    Form("l1_logistic", "logistic with l1", "lmbd", lambda f, y: np.logaddexp(0, -y * f), _l1),
    Form("hinge", "hinge with l2", "C", lambda f, y: np.maximum(1 - y * f, 0), _l2),
)


@cache
def form_of(objective_class: Any) -> Form:
    """Evaluate a benchmark's `Objective` on a few made-up rows, and find the form that agrees."""
    rng = np.random.default_rng(0)
    X, y, w = rng.normal(size=(20, 4)), np.tile([-1.0, 1.0], 10), rng.normal(size=4)
    # An objective from before benchopt 1.5 has `compute`, and lacks methods that are now abstract.
    evaluate = "compute" if "evaluate_result" in objective_class.__abstractmethods__ else "evaluate_result"
    complete = type("Objective", (objective_class,), dict.fromkeys(objective_class.__abstractmethods__))
    objective = complete.get_instance()  # type: ignore[attr-defined]
    objective.set_data(X=X.copy(), y=y.copy())
    given = objective.get_objective()
    for form in FORMS:
        if given.keys() - {"fit_intercept"} == {"X", "y", form.weight}:
            found = getattr(objective, evaluate)(beta=np.append(w, [0.0] * bool(given.get("fit_intercept"))))
            value = found["value"] if isinstance(found, Mapping) else found
            if math.isclose(value, form.value(X, y, w, given[form.weight]), rel_tol=1e-9):
                return form._replace(has_intercept="fit_intercept" in given)
    raise InputError(
        f"the benchmark's objective, whose solvers take {', '.join(given)}, is none of those that riskbench "
        f"knows in benchopt's form: {', '.join(form.problem for form in FORMS)}"
    )
