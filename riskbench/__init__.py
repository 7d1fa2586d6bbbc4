"""Solvers for regularized risk minimization, and the trials that compare them.

What this module exports is kept from release to release. Each name is imported on first use.
"""

import pathlib
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_EXPORTS = {
    "solvers.api.solve": ("solve", "solve_path"),
    "solvers.api.result": ("Result",),
    "solvers.api.path": ("Path",),
    "solvers.api.cross_validation": ("LinearClassifierCV", "LinearRegressorCV"),
    "solvers.api.estimators": ("LinearClassifier", "LinearRegressor", "MultilabelClassifier"),
    "solvers.api.kernel_estimator": ("KernelClassifier",),
    "harness.models.file": ("save_model", "load_model"),
    "harness.models.model": ("SavedModel",),
    "harness.running.datasets": ("load_dataset",),
    "harness.running.run": ("run", "figures", "pack"),
    "harness.store.results": ("load_runs", "load_traces", "load_solution"),
    "harness.analysis.experiments": ("load_experiment",),
    "harness.report.deciding.compare": ("compare",),
    "harness.report.deciding.verify": ("verify",),
    "harness.store.inventory": ("list_runs",),
    "harness.store.merge": ("merge",),
    "harness.store.prune": ("prune",),
    "solvers.runtime.errors": ("InputError", "SolverError"),
    "solvers.driver.method": ("Step", "Run", "Iterate", "needs"),
    "solvers.problems.base": ("Problem",),
    "solvers.problems.linear.loss": ("Loss",),
    "solvers.problems.abilities": (
        *("HasRisk", "HasOracle", "HasLineSearch", "HasBoxDual"),
        *("HasGradient", "HasProx", "HasFiniteSum", "HasDualBound", "HasHessian", "HasCoordinates"),
    ),
    "solvers.problems.linear.finite_sum": ("FiniteSum",),
    "solvers.problems.linear.coordinates": ("Coordinates",),
    "solvers.losses.base": ("RowLoss",),
    "solvers.losses.piecewise": ("PiecewiseLoss", "DualForm"),
    "solvers.regularizers.base": ("Regularizer",),
}
#: The parts of a result. Pickles name them, so each sets its `__module__` to "riskbench" and stays here.
_PICKLED = {
    "solvers.problems.model": ("LinearModel",),
    "solvers.problems.multiclass.label_ranking": ("RankingModel",),
    "solvers.problems.kernel.kernel_hinge": ("KernelModel",),
    "solvers.problems.boosting.stumps": ("StumpVote", "Stumps"),
    "solvers.problems.structured.chain_model": ("ChainModel",),
    "solvers.problems.structured.kernel_crf": ("KernelChainModel",),
    "solvers.methods.kernel.fourier": ("FourierModel",),
    "solvers.linalg.kernels.functions": ("Kernel",),
}
_HOMES = {name: module for module, names in (_EXPORTS | _PICKLED).items() for name in names}
if TYPE_CHECKING:  # Type checkers and editors read these, and a test holds them to the table above.
    from harness.analysis.experiments import load_experiment as load_experiment
    from harness.models.file import load_model as load_model
    from harness.models.file import save_model as save_model
    from harness.models.model import SavedModel as SavedModel
    from harness.report.deciding.compare import compare as compare
    from harness.report.deciding.verify import verify as verify
    from harness.running.datasets import load_dataset as load_dataset
    from harness.running.run import figures as figures
    from harness.running.run import pack as pack
    from harness.running.run import run as run
    from harness.store.inventory import list_runs as list_runs
    from harness.store.merge import merge as merge
    from harness.store.prune import prune as prune
    from harness.store.results import load_runs as load_runs
    from harness.store.results import load_solution as load_solution
    from harness.store.results import load_traces as load_traces
    from solvers.api.cross_validation import LinearClassifierCV as LinearClassifierCV
    from solvers.api.cross_validation import LinearRegressorCV as LinearRegressorCV
    from solvers.api.estimators import LinearClassifier as LinearClassifier
    from solvers.api.estimators import LinearRegressor as LinearRegressor
    from solvers.api.estimators import MultilabelClassifier as MultilabelClassifier
    from solvers.api.kernel_estimator import KernelClassifier as KernelClassifier
    from solvers.api.path import Path as Path
    from solvers.api.result import Result as Result
    from solvers.api.solve import solve as solve
    from solvers.api.solve import solve_path as solve_path
    from solvers.driver.method import Iterate as Iterate
    from solvers.driver.method import Run as Run
    from solvers.driver.method import Step as Step
    from solvers.driver.method import needs as needs
    from solvers.losses.base import RowLoss as RowLoss
    from solvers.losses.piecewise import DualForm as DualForm
    from solvers.losses.piecewise import PiecewiseLoss as PiecewiseLoss
    from solvers.problems.abilities import HasBoxDual as HasBoxDual
    from solvers.problems.abilities import HasCoordinates as HasCoordinates
    from solvers.problems.abilities import HasDualBound as HasDualBound
    from solvers.problems.abilities import HasFiniteSum as HasFiniteSum
    from solvers.problems.abilities import HasGradient as HasGradient
    from solvers.problems.abilities import HasHessian as HasHessian
    from solvers.problems.abilities import HasLineSearch as HasLineSearch
    from solvers.problems.abilities import HasOracle as HasOracle
    from solvers.problems.abilities import HasProx as HasProx
    from solvers.problems.abilities import HasRisk as HasRisk
    from solvers.problems.base import Problem as Problem
    from solvers.problems.linear.coordinates import Coordinates as Coordinates
    from solvers.problems.linear.finite_sum import FiniteSum as FiniteSum
    from solvers.problems.linear.loss import Loss as Loss
    from solvers.regularizers.base import Regularizer as Regularizer
    from solvers.runtime.errors import InputError as InputError
    from solvers.runtime.errors import SolverError as SolverError
else:
    __all__ = sorted(name for names in _EXPORTS.values() for name in names)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'riskbench' has no attribute '{name}'")
        globals()[name] = getattr(import_module(_HOMES[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


def _check_not_shadowed() -> None:
    for package in ("solvers", "harness"):
        found = find_spec(package)
        ours = pathlib.Path(__file__).resolve().parent.parent / package / "__init__.py"
        if found and found.origin and pathlib.Path(found.origin).resolve() != ours:
            raise ImportError(f"{found.origin} hides riskbench's own package '{package}': rename or move it")


_check_not_shadowed()
