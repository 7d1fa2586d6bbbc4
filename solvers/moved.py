"""The module paths of release 0.1, which users' pickles and copies of our configs still name."""

from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_FAMILIES = ("accelerated", "auto", "bundle", "kernel", "quasi_newton", "structured")
_PACKAGES = {
    **{family: f"methods.{family}" for family in _FAMILIES},
    "dual": "methods.coordinate",
    "pegasos": "methods.stochastic",
}
_MODULES = {
    **{
        f"problems.{name}": "problems.released"
        for name in ("logistic", "regression", "l1_logistic", "l1_hinge")
    },
    **dict.fromkeys(["accelerated.coordinate", "auto.l1", "auto.logistic"], "methods.auto.linear"),
    "accelerated.linear_program": "peers.highs_peer",
    "dual.coordinate": "methods.coordinate.dual_cd",
    "kernel.functions": "linalg.kernels.functions",
    "kernel.peers": "peers.kernel_svms",
}


def current_name(module: str) -> str:
    """Where a module's contents are now."""
    top, _, inner = module.partition(".")
    package, dot, rest = inner.partition(".")
    if top != "solvers" or not (inner in _MODULES or package in _PACKAGES):
        return module
    return "solvers." + (_MODULES.get(inner) or _PACKAGES[package] + dot + rest)


class OldPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return None if current_name(name) == name else ModuleSpec(name, self, is_package=name.count(".") == 1)

    def exec_module(self, module: ModuleType) -> None:
        current = import_module(current_name(module.__name__))
        vars(module).update({k: v for k, v in vars(current).items() if k == "__file__" or k[:2] != "__"})
