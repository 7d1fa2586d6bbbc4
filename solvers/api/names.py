"""The names of our problems, regularizers and solvers, and the code that each stands for.

A loss or a regularizer needs no entry: `some_name` is the class SomeName in its folder's some_name.py.
Sweeps take their code from here too, and the configs in conf/ add only a description, a label and a style.
Figures read those, so this module imports no solver until it is asked to list them.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, TypeAlias

#: What a name stands for, with the keys of a config: target, options or settings, auto, and requires.
Spec: TypeAlias = dict[str, Any]
#: With this prefix a name means ours, even where a user has a config of the same name.
BUILT_IN = "builtin:"

AUTO_LINEAR = "solvers.methods.auto.linear:auto_linear"
#: What `auto` tries after the solvers that a problem lists.
FALLBACKS = (AUTO_LINEAR, "bmrm", f"{BUILT_IN}fista")
SECOND_METHOD = "solvers.methods.auto.second_method:with_second_method"

#: What to give pip for a peer's package, where that is not the name by which it is imported.
_PIP = {
    "adelie": "ipython && pip install --no-deps adelie",
    "glmnet": "glmstar",
    "liblinear": "liblinear-official",
    "libsvm": "libsvm-official",
    "sklearn": "scikit-learn",
    "sklearnex": "scikit-learn-intelex",
}
_PROGRAMS = {"svmocas": "apt install libocas-tools"}


def _problem(target: str, *auto: str, **options: Any) -> Spec:
    """`auto` lists the solvers that `auto` tries first."""
    return {"target": [f"solvers.{target}"], "auto": list(auto), "options": options}


def _solver(*targets: str, **settings: Any) -> Spec:
    """The first target that accepts a problem is the one that runs."""
    return {"target": [f"solvers.{target}" for target in targets], "settings": settings}


def _peer(needs: str, *targets: str, **settings: Any) -> Spec:
    kind = "program" if needs in _PROGRAMS else "package"
    install = _PROGRAMS.get(needs) or f"pip install {_PIP.get(needs, needs)}"
    spec = _solver(*(f"peers.{target}" for target in targets), **settings)
    return spec | {"requires": {kind: needs, "install": install}}


_PROBLEMS = {
    "chain_crf": _problem("problems.structured.chain:ChainCRF", "whitened_lbfgs"),
    "chain_hinge": _problem("problems.structured.chain:ChainHinge", "sequential_dual"),
    "elastic_net": _problem("problems.linear.elastic_net:ElasticNet"),
    "f1": _problem("problems.structured.f1:F1", "bmrm"),
    "hadamard": _problem("problems.synthetic.hadamard:Hadamard", "bmrm"),
    "hinge": _problem("problems.linear.hinge:Hinge"),
    "kernel_chain_crf": _problem("problems.structured.kernel_crf:KernelChainCRF", "whitened_lbfgs"),
    "kernel_hinge": _problem("problems.kernel.kernel_hinge:KernelHinge", "decomposition"),
    "l1_hinge": _problem("problems.linear.hinge:Hinge", regularizer="l1"),
    "l1_logistic": _problem("losses.logistic:Logistic", regularizer="l1"),
    "lasso": _problem("losses.least_squares:LeastSquares", regularizer="l1"),
    "lpboost": _problem("problems.boosting.lpboost:LPBoost", "bmrm"),
    "multiclass_hinge": _problem("problems.multiclass.labels:MulticlassHinge", AUTO_LINEAR, "ocas"),
    "multilabel_hinge": _problem("problems.multiclass.labels:MultilabelHinge", AUTO_LINEAR, "ocas"),
    "nu_hinge": _problem("problems.linear.nu_hinge:NuHinge", "ocas", "bmrm"),
    "poisson": _problem("problems.linear.poisson:Poisson"),
    "precision_at_k": _problem("problems.linear.precision_at_k:PrecisionAtK", "ocas", "bmrm"),
    "roc_area": _problem("problems.linear.roc_area:RocArea", "ocas", "bmrm"),
    "slack_rescaled": _problem("problems.structured.slack_rescaled:SlackRescaled", "ocas"),
    "toy": _problem("problems.synthetic.toy:Toy", "subbfgs"),
}

_SOLVERS = {
    "agm_inf": _solver("methods.accelerated.agm:agm_inf"),
    "agm_one": _solver("methods.accelerated.agm:agm_one"),
    "auto": _solver(),
    "bfgs": _solver("methods.quasi_newton.bfgs:bfgs"),
    "block_cd": _solver("methods.coordinate.blocks:block_cd"),
    "bmrm": _solver("methods.bundle.bmrm:bmrm"),
    "bmrm_dual_ls": _solver("methods.bundle.dual_line_search:bmrm_dual_ls"),
    "cd": _solver("methods.coordinate.descent:cd"),
    "decomposition": _solver("methods.kernel.smo:decomposition"),
    "dual_cd": _solver("methods.coordinate.dual_cd:dual_cd"),
    "fista": _solver("methods.accelerated.fista:fista"),
    "fourier": _solver("methods.kernel.fourier:fourier"),
    "hybrid": _solver("methods.quasi_newton.hybrid:hybrid"),
    "ocas": _solver("methods.bundle.ocas:ocas"),
    "owlqn": _solver("methods.quasi_newton.owlqn:owlqn"),
    "owlqn_r": _solver("methods.quasi_newton.owlqn:owlqn", random_subgradients=True),
    "owlqn_star": _solver("methods.quasi_newton.owlqn:owlqn_star"),
    "owlqn_star_r": _solver("methods.quasi_newton.owlqn:owlqn_star", random_subgradients=True),
    "pegasos": _solver("methods.stochastic.pegasos:pegasos", "methods.kernel.online:pegasos"),
    "pegasos_1": _solver("methods.stochastic.pegasos:pegasos", batch=1),
    "pegasos_n": _solver("methods.stochastic.pegasos:pegasos", batch="all"),
    "perceptron": _solver("methods.kernel.online:perceptron"),
    "pragam": _solver("methods.accelerated.pragam:pragam"),
    "saga": _solver("methods.stochastic.variance_reduced:saga"),
    "sbp": _solver("methods.kernel.sbp:sbp"),
    "sdca": _solver("methods.kernel.online:sdca", "methods.coordinate.sdca:sdca"),
    "sequential_dual": _solver("methods.structured.sequential_dual:sequential_dual"),
    "sgd_ball": _solver("methods.kernel.online:sgd_ball"),
    "smo": _solver("methods.kernel.smo:smo"),
    "solve": _solver("api.whole_call:whole_call"),
    "subbfgs": _solver("methods.quasi_newton.subbfgs:subbfgs"),
    "sublbfgs": _solver("methods.quasi_newton.subbfgs:sublbfgs"),
    "svmperf": _solver("methods.bundle.svmperf:svmperf"),
    "svrg": _solver("methods.stochastic.variance_reduced:svrg"),
    "whitened_lbfgs": _solver("methods.structured.whitened_lbfgs:whitened_lbfgs"),
}

_PEERS = {
    "adelie": _peer("adelie", "adelie_peer:adelie"),
    "celer": _peer("celer", "celer_peer:celer"),
    "cyanure": _peer("cyanure", "cyanure_peer:cyanure"),
    "glmnet": _peer("glmnet", "glmnet_peer:glmnet"),
    "glum": _peer("glum", "glum_peer:glum"),
    "highs": _peer("scipy", "highs_peer:highs"),
    "highs_ipm": _peer("scipy", "highs_peer:highs", method="ipm"),
    "highs_primal": _peer("scipy", "highs_peer:highs", form="primal"),
    "intelex": _peer("sklearnex", "kernel_svms:intelex"),
    "liblinear": _peer("liblinear", "liblinear_peer:liblinear"),
    "liblinear_dual": _peer("liblinear", "liblinear_peer:liblinear", dual=True),
    "libocas": _peer("svmocas", "libocas_peer:libocas"),
    "libocas_bmrm": _peer("svmocas", "libocas_peer:libocas", method="bmrm"),
    "libsvm": _peer("libsvm", "kernel_svms:libsvm"),
    "rehline": _peer("rehline", "rehline_peer:rehline"),
    "scipy_lbfgs": _peer("scipy", "scipy_lbfgs:scipy_lbfgs"),
    "skglm": _peer("skglm", "skglm_peer:skglm"),
    "skglm_gram": _peer("skglm", "skglm_peer:skglm", gram=True),
    "sklearn": _peer(
        "sklearn",
        "sklearn_peer:sklearn",
        "sklearn_peer:sklearn_quantile",
        "sklearn_peer:sklearn_elastic_net",
        "kernel_svms:sklearn",
    ),
    "sklearn_cg": _peer("sklearn", "sklearn_peer:sklearn_other", method="cg"),
    "sklearn_cholesky": _peer("sklearn", "sklearn_peer:sklearn_other", method="cholesky"),
    "sklearn_dual": _peer("sklearn", "sklearn_peer:sklearn_other", method="dual"),
    "sklearn_saga": _peer("sklearn", "sklearn_peer:sklearn_other", method="saga"),
    "snapml": _peer("snapml", "snapml_peer:snapml"),
    "snapml_primal": _peer("snapml", "snapml_peer:snapml", primal=True),
}


def spec_of(group: str, name: str) -> Spec:
    """What one of our names stands for. It is empty in a group that names no code, such as "dataset"."""
    code = f"{name}:{_class_name(name)}"
    if group == "problem":
        return _PROBLEMS.get(name) or _problem(f"losses.{code}")
    if group == "regularizer":
        return {"target": [f"solvers.regularizers.{code}"]}
    return (_SOLVERS | _PEERS).get(name, {}) if group == "solver" else {}


@cache
def specs(group: str) -> dict[str, Spec]:
    """Every "problem", "regularizer" or "solver", by its name."""
    from solvers.regularizers.choice import built_in

    names = {
        "problem": {*_losses(), *_PROBLEMS},
        "regularizer": {*built_in()},
        "solver": {*_SOLVERS, *_PEERS},
    }
    return {name: spec_of(group, name) | {"name": name} for name in sorted(names[group])}


def _losses() -> Iterator[str]:
    for _, name, _ in iter_modules(import_module("solvers.losses").__path__):
        if hasattr(getattr(import_module(f"solvers.losses.{name}"), _class_name(name), None), "task"):
            yield name


def _class_name(name: str) -> str:
    return name.title().replace("_", "")
