"""What release 0.1 did. Run in a checkout of it, this file writes `first_steps.json` beside it."""

import json
from pathlib import Path

import numpy as np

from harness.config.catalog import Catalog
from solvers.api.binding import Refused, bind_problem, bind_solver
from solvers.api.labels import as_data
from solvers.driver.method import Run
from solvers.driver.trial import Trial

HERE = Path(__file__).parent
LAM, STEPS, TOL, MOST = 0.03, 5, 1e-4, 400
CATALOG = Catalog()

SOLVERS = {
    **dict.fromkeys(["bmrm", "bmrm_dual_ls", "ocas", "pegasos_1", "pegasos_n", "pragam"], ({},)),
    **dict.fromkeys(["sublbfgs", "subbfgs", "bfgs", "hybrid", "owlqn", "owlqn_star"], ({},)),
    "agm_inf": ({}, {"scheme": "dual"}, {"adaptive": False}),
    "agm_one": ({}, {"scheme": "smooth_dual"}, {"prox": "spectral"}),
}
PROBLEMS = [
    *((name, {}) for name in ("l1_logistic", "roc_area", "lpboost", "multiclass_hinge", "f1")),
    *(
        (name, options)
        for name in ("hinge", "logistic", "least_squares", "epsilon_insensitive", "l1_hinge", "elastic_net")
        for options in ({}, {"intercept": True})
    ),
    *(("hinge", {"regularizer": name}) for name in ("p_norm", "entropy", "unnormalized_entropy")),
    ("logistic", {"regularizer": "entropy"}),
    ("elastic_net", {"gamma": 3.0, "radius": 0.5}),
]


def examples(task):
    """Made without a random generator, whose stream NumPy may change."""
    X = np.sin(np.arange(1.0, 241) ** 2).reshape(40, 6)
    signal = X @ np.arange(-2.0, 4) / 3 + np.cos(np.arange(40.0) ** 2) + 0.3
    return X, signal if task == "regression" else np.digitize(signal, [0, 1][: 1 + (task == "multiclass")])


def pairs():
    for name, options in PROBLEMS:
        for solver, presets in SOLVERS.items():
            for settings in presets:
                yield f"{name} {options} {solver} {settings}", (name, options, solver, settings)


def behaviour(name, options, solver, settings):
    """The objective at the first steps, and the iterations to a certified answer, if it came."""
    spec = CATALOG.get("problem", name)
    bound = bind_problem(spec, options)
    task = bound.target.load().task
    data = as_data(*examples(task), task, None)
    judge, problem = bound.problem(data, LAM), bound.problem(data, LAM)
    trial = Trial(judge, Run(judge.start(), tol=TOL, max_iterations=MOST))
    trial.complete(problem, bind_solver(CATALOG, solver, settings, problem, spec).solver())
    last = trial.points[-1]["iteration"] if trial.status == "converged" else None
    return [float(f"{point['objective']:.12g}") for point in trial.points[: STEPS + 1]], last


if __name__ == "__main__":
    lines = []
    for key, pair in pairs():
        try:
            lines.append(f"{json.dumps(key)}: {json.dumps(behaviour(*pair))}")
        except Refused:
            continue
    (HERE / "first_steps.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
