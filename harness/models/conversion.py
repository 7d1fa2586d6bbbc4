"""From a fitted estimator or a result of `solve` to the plain data of a model file."""

from typing import Any

import numpy as np

from harness.data.examples import Columns
from harness.data.spelling import cell_text
from harness.models.model import SavedModel
from solvers.api.result import Result
from solvers.linalg.data import Array
from solvers.problems.kernel.kernel_hinge import KernelModel, shared_support
from solvers.problems.model import LinearModel, Model, one_row_for_two
from solvers.problems.multiclass.label_ranking import RankingModel
from solvers.runtime.errors import InputError


def as_saved(fitted: Any) -> SavedModel:
    """Return a model that predicts as this estimator or result does."""
    from solvers.api.estimator_base import Estimator

    if not isinstance(fitted, Estimator | Result):
        raise InputError(
            f"a model file holds a riskbench estimator or a result of solve, and no {type(fitted).__name__}"
        )
    if not isinstance(fitted, Result) and not hasattr(fitted, "results_"):
        raise InputError(f"this {type(fitted).__name__} is not fitted yet: call its fit first")
    results: list[Result] = [fitted] if isinstance(fitted, Result) else fitted.results_
    model = results[0].model
    if type(model) not in (LinearModel, RankingModel, KernelModel) or model.task == "sequence":
        raise InputError(f"a model file holds a linear model or a kernel SVM, and no {type(model).__name__}")
    parts = _of_result(fitted) if isinstance(fitted, Result) else _of_estimator(fitted, model)
    if parts["classes"].dtype.kind not in "biufU":
        raise InputError(f"a model file holds labels that are numbers or text, not {parts['classes'].dtype}")
    if isinstance(model, KernelModel):
        parts |= _expansion([result.model for result in results])
    else:
        coef, b = (fitted.w, fitted.b) if isinstance(fitted, Result) else (fitted.coef_, fitted.intercept_)
        coef = np.atleast_2d(np.array(coef, np.float64))
        b = np.resize(b, len(coef)).astype(np.float64)
        if parts["task"] == "classification":
            coef, b = one_row_for_two(coef, b)
        parts |= {"coef": coef, "intercept": b}
    names = fitted.feature_names if isinstance(fitted, Result) else getattr(fitted, "_columns", None)
    parts["about"] |= {"lam": float(results[0].lam), "gap": float(max(result.gap for result in results))}
    within = float(getattr(model, "within", 0.0))
    return SavedModel(**parts, columns=_columns(names, model.n_features, parts["classes"]), within=within)


def _of_result(result: Result) -> dict[str, Any]:
    task = "classification" if result.task in ("binary", "multiclass") else result.task
    return {"task": task, "classes": _plain(result.classes), "link": _link(result.model), "about": {}}


def _of_estimator(estimator: Any, model: Model) -> dict[str, Any]:
    problem = getattr(estimator, "problem", "kernel_hinge" if model.task == "binary" else "multilabel_hinge")
    about = {"problem": problem if isinstance(problem, str) else problem.__name__}
    if not hasattr(estimator, "classes_"):
        return {"task": "regression", "classes": np.empty(0), "link": _link(model), "about": about}
    is_multilabel = getattr(estimator, "_matrix_dtype", None) is not None
    link = "softmax" if len(estimator.results_) == 1 and len(estimator.classes_) > 2 else "logistic"
    return {
        "task": "multilabel" if is_multilabel else "classification",
        "classes": _plain(estimator.classes_),
        "link": link if hasattr(estimator, "predict_proba") else "identity",
        "about": about,
    }


def _link(model: Model) -> str:
    if (link := getattr(model, "link", None)) == "logit":
        return "logistic" if model.task == "binary" else "softmax"
    return link or "identity"


def _plain(classes: Array) -> Array:
    return np.array(classes.tolist()) if classes.dtype.kind in "OT" else classes.copy()


def _expansion(models: list[Any]) -> dict[str, Any]:
    (vectors, coef), kernel = shared_support(models), models[0].kernel
    return {
        "coef": coef,
        "intercept": np.array([model.b for model in models], np.float64),
        "support_vectors": vectors,
        "kernel": {
            "name": str(kernel.name),
            "sigma2": float(kernel.sigma2),
            "degree": int(kernel.degree),
            "coef0": float(kernel.coef0),
        },
    }


def _columns(names: list[Any] | None, width: int, classes: Array) -> Columns:
    is_numbered = names is None or names == list(range(width))  # pandas numbers columns that have no names.
    texts = [] if is_numbered else [cell_text(str(name)) for name in names or ()]
    return Columns(texts, width, range(width), [], classes.dtype.kind == "U", False, "point", {}, [])
