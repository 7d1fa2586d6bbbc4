"""The runs of a case: every solver in the configs that fits the problem and gives a bound."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, Literal, get_args, get_origin

import numpy as np
from sklearn.exceptions import ConvergenceWarning

import riskbench
from benchmarks.differential.case import Case
from benchmarks.differential.harsh import draw
from harness.config.catalog import Catalog
from solvers.api.binding import Refused, bind_problem, bind_solver, problem_target, solvers_that_fit
from solvers.api.labels import as_data
from solvers.api.typed import keywords
from solvers.problems.base import Problem

#: The budget of every solver but `auto`, which has none and must end by itself. A peer's counts its reruns.
ITERATIONS, PEER_ITERATIONS = 300, 4
CHANCE_OF_VARIANT = 0.3
NOT_OPTIONS = ("problem", "lam", "qid", "w0", "sample_weight")
#: The arguments on which it may depend whether a solver has a bound.
KINDS = ("problem", "regularizer", "intercept")

catalog = cache(Catalog)


def problem_class(name: str) -> type[Problem]:
    return problem_target(catalog().get("problem", name)).load()


def runs(case: Case, rng: np.random.Generator, peers: bool) -> dict[str, dict[str, Any]]:
    """Further arguments of `solve` for each solver. Some get a setting that is drawn from its choices."""
    spec, problem = catalog().get("problem", case.arguments["problem"]), _built(case)
    found: dict[str, dict[str, Any]] = {"auto": {}}
    for name in solvers_that_fit(catalog(), problem, spec):
        is_peer = "requires" in catalog().get("solver", name)
        settings = _variant(name, problem, spec, np.random.default_rng([rng.integers(2**32), *name.encode()]))
        if name != "auto" and (peers or not is_peer):
            budget = PEER_ITERATIONS if is_peer else ITERATIONS
            options = tuple((key, case.arguments[key]) for key in KINDS if key in case.arguments)
            if _has_bound(name, budget, options):
                found[name] = {"solver": name, "solver_options": settings, "max_iterations": budget}
    return found


def _built(case: Case) -> Problem:
    options = {key: value for key, value in case.arguments.items() if key not in NOT_OPTIONS}
    name, given = case.arguments["problem"], case.arguments
    data = as_data(case.X, case.y, problem_class(name).task, given["qid"])
    bound = bind_problem(catalog().get("problem", name), options, catalog())
    return bound.problem(replace(data, weights=given.get("sample_weight")), given["lam"])


def _variant(
    name: str, problem: Problem, spec: Mapping[str, Any], rng: np.random.Generator
) -> dict[str, Any]:
    solver = bind_solver(catalog(), name, {}, problem, spec).target.load()
    settings = {
        key: str(rng.choice(get_args(kind)))
        for key, (kind, _) in keywords(solver).items()
        if get_origin(kind) is Literal and rng.random() < CHANCE_OF_VARIANT
    }
    try:
        bind_solver(catalog(), name, settings, problem, spec)
    except Refused:
        return {}
    return settings


@cache
def _has_bound(solver: str, budget: int, pairs: tuple[tuple[str, Any], ...]) -> bool:
    """Whether it gives one on tame data. If it fails, or needs further options, it is tried anyway."""
    options = dict(pairs)
    sample = draw(np.random.default_rng(0), problem_class(options["problem"]).task, 12, 3, harshness=0.0)
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            result = riskbench.solve(
                sample.X,
                np.abs(sample.y) if options["problem"] == "poisson" else sample.y,
                qid=sample.qid,
                lam=0.1,
                tol=0.1,
                solver=solver,
                max_iterations=budget,
                **options,
            )
    except (Refused, riskbench.SolverError):
        return True
    return bool(result.lower_bound > -np.inf)
