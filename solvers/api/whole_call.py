"""`riskbench.solve` as a contender: what a user waits for, from the arrays to the certified answer."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from solvers.api import features, labels
from solvers.api import solve as entry
from solvers.driver.method import Run, Step, needs
from solvers.methods.auto import linear
from solvers.methods.kernel import smo
from solvers.peers.objectives import pair, solves
from solvers.problems.kernel.kernel_hinge import KernelHinge

#: An edit to one of these makes the stored times out of date.
ALSO_RUNS = (entry, features, labels, linear, smo)
LOSSES = (
    *("hinge", "squared_hinge", "logistic", "softmax"),
    *("least_squares", "huber", "quantile", "epsilon_insensitive"),
)
PAIRS = ("multiclass_hinge with l2", *(f"{loss} with {norm}" for loss in LOSSES for norm in ("l2", "l1")))


def _check(problem: Any, settings: Mapping[str, Any]) -> str | None:
    return None if isinstance(problem, KernelHinge) else solves(*PAIRS, intercept=PAIRS)(problem, settings)


def _arguments(problem: Any) -> dict[str, Any]:
    """Those that name the problem to `solve`."""
    if isinstance(problem, KernelHinge):
        options = asdict(problem.kernel) | {"intercept": problem.intercept, "cache_mb": problem.cache_mb}
        return {"problem": "kernel_hinge", "kernel": options.pop("name"), **options}
    name, _, regularizer = str(pair(problem)).split()
    if name == "multiclass_hinge":
        return {"problem": name}
    return {
        "problem": name,
        "regularizer": regularizer,
        "intercept": problem.intercept,
        **asdict(problem.row_loss),
    }


@needs(check=_check)
def whole_call(problem: Any, run: Run) -> Iterator[Step]:
    """One step, whose time includes the checks of the input and every measurement that the call makes."""
    limits = {key: getattr(run, key) for key in ("tol", "seed", "threads", "max_seconds", "max_iterations")}
    yield Step(0, run.w0)
    result = entry.solve(problem.data.X, problem.data.y, lam=problem.lam, **limits, **_arguments(problem))
    run.notes += result.notes
    if result.status == "converged":
        w = result.dual_coef if isinstance(problem, KernelHinge) else result.w
        yield Step(result.iterations, lambda: problem.flatten(w), result.lower_bound)
    else:  # An answer that is near enough but not certified must not count as an arrival.
        run.notes.append(f"it certified only a gap of {result.gap:.2g}, so its answer is withheld")
        yield Step(result.iterations, run.w0)
