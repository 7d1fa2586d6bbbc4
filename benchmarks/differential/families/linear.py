"""The problems that are a penalty on w and a risk of the scores Xw + b."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import xlogy

from benchmarks.differential import losses, terms
from benchmarks.differential.case import TOL, Case
from benchmarks.differential.harsh import Sample, draw
from benchmarks.differential.linear_model import Term, linear_case
from benchmarks.differential.runs import catalog, problem_class

#: Under a problem's name: the loss, and the values from which each of its options is drawn.
LOSSES: dict[str, tuple[Callable[..., Term], dict[str, list[float]]]] = {
    "hinge": (losses.hinge, {}),
    "squared_hinge": (losses.squared_hinge, {}),
    "logistic": (losses.logistic, {}),
    "least_squares": (losses.squares, {}),
    "huber": (losses.huber, {"delta": [0.01, 1.0, 30.0]}),
    "epsilon_insensitive": (losses.insensitive, {"epsilon": [0.0, 0.1, 2.0]}),
    "quantile": (losses.pinball, {"quantile": [0.5, 0.0625, 0.75]}),
    "softmax": (losses.softmax, {}),
    "crammer_singer": (losses.worst_pair, {}),
}
#: Under a regularizer's name: λΩ for a λ, and its options.
REGULARIZERS: dict[str, tuple[Callable[[float], Term], dict[str, Any]]] = {
    "l2": (partial(terms.elastic, 0.0), {}),
    "l1": (lambda lam: terms.elastic(lam, 0.0), {}),
    "elastic_net": (lambda lam: terms.elastic(lam / 2, lam / 2), {"l1_ratio": 0.5}),
    "group_l1": (partial(terms.group_l1, size=3), {"groups": 3}),
    "p_norm": (partial(terms.p_norm, p=1.5), {"p": 1.5}),
    "entropy": (terms.entropy, {}),
    "unnormalized_entropy": (terms.unnormalized_entropy, {}),
}
#: How often each is drawn, against 1 for the others.
ODDS = {"l2": 6, "l1": 2, "elastic_net": 2, "group_l1": 2}


def of_loss(problem: str, loss: str, rng: np.random.Generator) -> Case:
    task, (function, choices) = problem_class(problem).task, LOSSES[loss]
    sample = draw(rng, task, *((100, 15) if task == "multiclass" else (200, 30)))
    options = {key: float(rng.choice(values)) for key, values in choices.items()}
    risk, weights = _weighted(function(sample.y, **options), sample, rng)
    penalty, regularizer = _penalty(problem, sample.lam, rng)
    intercept = loss != "crammer_singer" and rng.random() < 0.5
    arguments = {"problem": problem, "intercept": intercept, **options, **regularizer, **weights}
    return linear_case(
        sample, arguments, risk, penalty, (sample.y.max() + 1,) if task == "multiclass" else ()
    )


def poisson(rng: np.random.Generator) -> Case:
    sample = draw(rng, "regression")
    sample.y[:] = np.round(np.abs(sample.y) / (np.abs(sample.y).mean() or 1.0) * rng.choice([1, 30]))
    risk, weights = _weighted(losses.poisson(sample.y), sample, rng)
    penalty, regularizer = _penalty("poisson", sample.lam, rng)
    arguments = {"problem": "poisson", "intercept": rng.random() < 0.5, **regularizer, **weights}
    # Its gap is relative to J less the risk of a perfect fit.
    perfect = np.average(sample.y - xlogy(sample.y, sample.y), weights=weights.get("sample_weight"))
    return replace(linear_case(sample, arguments, risk, penalty), absolute_tol=TOL * abs(float(perfect)))


def roc_area(rng: np.random.Generator) -> Case:
    sample = draw(rng, "binary", most_rows=60)
    penalty, regularizer = _penalty("roc_area", sample.lam, rng)
    while regularizer["regularizer"] in ("l1", "group_l1"):  # `auto` has no method for these.
        penalty, regularizer = _penalty("roc_area", sample.lam, rng)
    return linear_case(sample, {"problem": "roc_area", **regularizer}, terms.ranking(sample.y), penalty)


def elastic_net(rng: np.random.Generator) -> Case:
    sample, gamma = draw(rng, "regression"), float(rng.choice([0.125, 1.0, 8.0]))
    risk, weights = _weighted(losses.squares(sample.y, 1.0), sample, rng)
    arguments = {"problem": "elastic_net", "gamma": gamma, "intercept": rng.random() < 0.5, **weights}
    if rng.random() < 0.7:
        return linear_case(sample, arguments, risk, terms.elastic(gamma * sample.lam, sample.lam))
    radius = float(10 ** rng.uniform(-2, 3))
    case = linear_case(sample, arguments | {"radius": radius}, risk, terms.ball(gamma, radius))
    return replace(case, absolute_tol=TOL * min(TOL * float(np.max(sample.y**2)), 1.0))


def labels(problem: str, rng: np.random.Generator) -> Case:
    sample = draw(rng, problem_class(problem).task, most_rows=100, most_features=15)
    K = sample.y.shape[1] if sample.y.ndim == 2 else sample.y.max() + 1
    options = {"delta": ((1 - np.eye(K)) * rng.integers(1, 4, (K, K))).tolist()} if rng.random() < 0.2 else {}
    risk = losses.mean(losses.worst_pair(sample.y, **options), np.ones(len(sample.y)))
    return linear_case(sample, {"problem": problem, **options}, risk, terms.elastic(0.0, sample.lam), (K,))


def f1(rng: np.random.Generator) -> Case:
    sample = draw(rng, "binary", most_rows=30, most_features=15)
    return linear_case(sample, {"problem": "f1"}, terms.f1(sample.y), terms.elastic(0.0, sample.lam))


def precision_at_k(rng: np.random.Generator) -> Case:
    sample = draw(rng, "binary", most_rows=60)
    k = int((sample.y > 0).sum() if rng.random() < 0.5 else rng.integers(len(sample.y)) + 1)
    arguments = {"problem": "precision_at_k", "k": k}
    return linear_case(sample, arguments, terms.precision(sample.y, k), terms.elastic(0.0, sample.lam))


def nu_hinge(rng: np.random.Generator) -> Case:
    sample, intercept = draw(rng, "binary", most_rows=60), rng.random() < 0.5
    nu = float(rng.uniform(0.6, 0.99) * (1 - intercept * abs(sample.y.mean())))
    arguments = {"problem": "nu_hinge", "nu": nu, "intercept": intercept}
    return linear_case(sample, arguments, terms.adaptive_margin(sample.y, nu), terms.elastic(0.0, sample.lam))


def slack_rescaled(rng: np.random.Generator) -> Case:
    sample = draw(rng, "multiclass", most_rows=100, most_features=15)
    delta = (1 - np.eye(K := sample.y.max() + 1)) * rng.integers(1, 4, (K, K))
    arguments = {"problem": "slack_rescaled", "delta": delta.tolist()}
    return linear_case(
        sample, arguments, terms.slack_rescaled(sample.y, delta), terms.elastic(0.0, sample.lam), (K,)
    )


def _weighted(loss: Term, sample: Sample, rng: np.random.Generator) -> tuple[Term, dict[str, Any]]:
    """The risk, and the argument that gives its weights. The first rows, which hold every class, count."""
    n = len(sample.y)
    if rng.random() < 0.75:
        return losses.mean(loss, np.ones(n)), {}
    sample.traits.append("sample weights")
    weights = 10 ** rng.uniform(-2, 2, n) * ((rng.random(n) < 0.9) | (np.arange(n) < 4))
    return losses.mean(loss, weights), {"sample_weight": weights}


def _penalty(problem: str, lam: float, rng: np.random.Generator) -> tuple[Term, dict[str, Any]]:
    """The problem's preset, or any regularizer."""
    odds = np.array([ODDS.get(name, 1) for name in REGULARIZERS])
    preset = (catalog().get("problem", problem).get("options") or {}).get("regularizer")
    name = preset or str(rng.choice(list(REGULARIZERS), p=odds / odds.sum()))
    function, options = REGULARIZERS[name]
    return function(lam), {"regularizer": name, **options}


FAMILIES = {
    problem: partial(of_loss, problem, loss)
    for problem in catalog().names("problem")
    for loss in LOSSES
    if problem_class(problem) is problem_class(loss)
} | {
    "poisson": poisson,
    "roc_area": roc_area,
    "elastic_net": elastic_net,
    "multiclass_hinge": partial(labels, "multiclass_hinge"),
    "multilabel_hinge": partial(labels, "multilabel_hinge"),
    "f1": f1,
    "precision_at_k": precision_at_k,
    "nu_hinge": nu_hinge,
    "slack_rescaled": slack_rescaled,
}
