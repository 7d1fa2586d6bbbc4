"""The cases whose answers are checked against a certified optimum, and the rivals that each may meet."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

import riskbench
from benchmarks.speed import objectives
from benchmarks.speed.datasets import examples
from benchmarks.speed.timing import WrongAnswer
from harness.config.catalog import Catalog
from solvers.api.binding import Refused, bind_problem, bind_solver
from solvers.api.installed import absence
from solvers.api.labels import as_data
from solvers.driver.method import Run
from solvers.peers import highs_peer, kernel_svms
from solvers.peers.reruns import LEAST_TOLERANCE, Attempt, Call, Effort

TOLERANCE = 1e-4
#: No call is given longer than this.
MAX_SECONDS = 20.0
LINEAR_PEERS = (
    *("liblinear", "sklearn", "sklearn_cholesky", "snapml", "snapml_primal", "glmnet", "adelie", "cyanure"),
    *("sklearn_cg", "liblinear_dual", "sklearn_dual", "rehline", "celer", "glum", "sklearn_saga"),
    *("skglm_gram", "skglm"),
)
KERNEL_PEERS = {
    "intelex": ("intelex", partial(kernel_svms.intelex_training, single=False, threads=1)),
    "intelex, float32": ("intelex", partial(kernel_svms.intelex_training, single=True, threads=1)),
    "SVC": ("sklearn", kernel_svms.sklearn_training),
}
#: The constant columns that stand for the intercept, for a peer that has no unpenalised one.
CONSTANTS = (1, 10)
NAMED_SOLVERS = (
    *(
        "dual_cd",
        "block_cd",
        "cd",
        "saga",
        "sdca",
        "svrg",
        "sublbfgs",
        "whitened_lbfgs",
        "owlqn",
        "ocas",
        "fista",
    ),
)
#: For a call that has no setting to search.
ONE_SETTING = Effort(None, LEAST_TOLERANCE)
CATALOG = Catalog()

#: It returns the rival's call, or raises `Refused`.
Rival = Callable[[], Call]


class Certified(ABC):
    """A problem, or a path of them. Every answer is an `Attempt`."""

    data: str
    #: The values of λ, in descending order.
    lams: Any

    @abstractmethod
    def ours(self, **limits: Any) -> Callable[[], list[Any]]:
        """Our call, which returns a result for each λ."""

    @abstractmethod
    def answer(self, results: list[Any]) -> Attempt: ...

    @abstractmethod
    def objectives(self, answer: Attempt) -> np.ndarray: ...

    @abstractmethod
    def rivals(self) -> dict[str, dict[str, Rival]]:
        """For each group that the case belongs to, its rivals by name."""

    def warm_up(self, rival: str) -> None:  # noqa: B027
        """Compile the rival's code in this process, if it keeps none on disk."""

    def excess(self, answer: Attempt, bounds: list[float]) -> float:
        """The relative distance from the lower bound on the optimum, at the worst λ."""
        with np.errstate(all="ignore"):
            excesses = self.objectives(answer) / bounds - 1
        if excesses.min() < -1e-9:
            raise WrongAnswer(f"its objective is {-excesses.min():.2g} below the certified bound")
        return float(excesses.max())

    def certified_answer(self, results: list[Any]) -> Attempt:
        if any(result.status != "converged" for result in results):
            raise WrongAnswer(f"it certified only a gap of {max(result.gap for result in results):.2g}")
        return self.answer(results)


def _installed(solver: str) -> None:
    if reason := absence(CATALOG.get("solver", solver)):
        raise riskbench.InputError(reason)


def _rounded(lam: float) -> float:
    """To three digits, so that the last bits of a sum do not change the problem."""
    return float(f"{lam:.3g}")


@dataclass(frozen=True)
class Linear(Certified):
    """One λ. With L2, `size` is scikit-learn's C; otherwise it is λ's share of the largest useful λ."""

    data: str
    loss: str
    regularizer: str
    size: float
    intercept: bool = False

    def __str__(self) -> str:
        size = f"C={self.size:g}" if self.regularizer == "l2" else f"λ={self.size:g}·max"
        return f"{self.loss} {self.regularizer} {size}" + " intercept" * self.intercept

    @cached_property
    def lams(self) -> np.ndarray:
        return np.array([self._least_lam()])

    def _least_lam(self) -> float:
        X, y = examples(self.data)
        if self.regularizer == "l2":
            return 1 / (self.size * len(y))
        largest = objectives.largest_lam(X, y, self.loss, self.intercept)
        return _rounded(self.size * largest / objectives.L1_RATIOS[self.regularizer])

    def options(self, intercept: bool) -> dict[str, Any]:
        options: dict[str, Any] = {"intercept": True} if intercept else {}
        options |= {} if self.regularizer == "l2" else {"regularizer": self.regularizer}
        return options | ({"epsilon": objectives.EPSILON} if self.loss == "epsilon_insensitive" else {})

    def ours(self, **limits: Any) -> Callable[[], list[Any]]:
        arguments = {"problem": self.loss, "lam": self.lams[0], **self.options(self.intercept)}
        call = partial(riskbench.solve, *examples(self.data), **arguments, **limits)
        return lambda: [call()]

    def answer(self, results: list[Any]) -> Attempt:
        return Attempt(
            np.array([result.w.T for result in results]), b=np.array([result.b for result in results])
        )

    def objectives(self, answer: Attempt) -> np.ndarray:
        return objectives.linear(
            *examples(self.data), self.loss, self.regularizer, self.lams, answer.w, answer.b
        )

    def rivals(self) -> dict[str, dict[str, Rival]]:
        family = {"multiclass_hinge": "hinge", "epsilon_insensitive": "quantile"}.get(self.loss, self.loss)
        return {family: self._peers()}

    def _peers(self) -> dict[str, Rival]:
        peers = {name: partial(self._peer, name) for name in LINEAR_PEERS}
        for constant, name in product(CONSTANTS * self.intercept, LINEAR_PEERS):
            peers[f"{name}, constant {constant}"] = partial(self._peer_with_constant, name, constant)
        if (self.loss, self.regularizer, self.intercept) == ("hinge", "l2", True):
            peers |= {name: partial(_kernel_svm, name, self, kernel="linear") for name in KERNEL_PEERS}
        return peers

    def _problem(self, X: Any, y: np.ndarray, intercept: bool) -> Any:
        bound = bind_problem(CATALOG.get("problem", self.loss), self.options(intercept))
        return bound.problem(as_data(X, y, bound.target.load().task), self.lams[-1])

    def _call(self, name: str, problem: Any) -> Call:
        """The very call that the peer's adapter reruns."""
        _installed(name)
        bound = bind_solver(CATALOG, name, {}, problem, CATALOG.get("problem", self.loss))
        if not hasattr(adapter := bound.target.load(), "call"):
            raise Refused("it is HiGHS, which is tried under its own name")
        return adapter.call(problem, Run(problem.start()), **bound.keywords)

    def _peer(self, name: str) -> Call:
        return self._call(name, self._problem(*examples(self.data), self.intercept))

    def _peer_with_constant(self, name: str, constant: float) -> Call:
        """It penalises the intercept, but counts if its answer is near enough to the optimum all the same."""
        try:
            self._peer(name)
        except Refused:
            X, y = examples(self.data)
        else:
            raise Refused("it has an intercept of its own")
        column = np.full((len(y), 1), float(constant))
        wider = sparse.hstack([X, column], "csr") if sparse.issparse(X) else np.hstack([X, column])
        call = self._call(name, self._problem(wider, y, False))

        def split(attempt: Attempt) -> Attempt:
            w = attempt.w.reshape(wider.shape[1], -1)
            return Attempt(w[:-1], attempt.capped, constant * w[-1])

        def prepare() -> Callable[[Effort], Attempt]:
            fit = call.prepare()
            return lambda effort: split(fit(effort))

        return Call(prepare, call.least)

    def warm_up(self, rival: str) -> None:
        name, _, constant = rival.partition(",")
        if name.startswith("skglm"):
            X, y = examples(self.data)
            rows = [y.argmin(), y.argmax(), *range(20)]
            sample = X[rows][:, np.flatnonzero(abs(X[rows]).sum(axis=0))[:50]]
            call = self._call(name, self._problem(sample, y[rows], self.intercept and not constant))
            call.prepare()(Effort(2))


class Programme(Linear):
    """A loss with kinks and L1, which is a linear programme."""

    def rivals(self) -> dict[str, dict[str, Rival]]:
        ways = product(("dual", "primal"), ("simplex", "ipm"), (False, True))
        highs = {
            f"highs, {form} {how}" + ", presolve" * on: partial(self._highs, form, how, on)
            for form, how, on in ways
        }
        return {"programmes": highs | self._peers()}

    def _highs(self, *settings: Any) -> Call:
        def prepare() -> Callable[[Effort], Attempt]:
            solve = highs_peer.program(self._problem(*examples(self.data), self.intercept), *settings)

            def fit(_: Effort) -> Attempt:
                if (found := solve(np.inf)) is None:
                    raise WrongAnswer("HiGHS failed")
                return Attempt(found.w, b=found.b)

            return fit

        return Call(prepare, ONE_SETTING)


class AgainstNamed(Linear):
    """`auto` beside the certified call of each of our named solvers."""

    def rivals(self) -> dict[str, dict[str, Rival]]:
        return {"named": {name: partial(self._named, name) for name in NAMED_SOLVERS}}

    def _named(self, name: str) -> Call:
        problem = self._problem(*examples(self.data), self.intercept)
        bind_solver(CATALOG, name, {}, problem, CATALOG.get("problem", self.loss))
        call = self.ours(solver=name, tol=TOLERANCE)
        return Call(lambda: lambda _: self.certified_answer(call()), ONE_SETTING)


@dataclass(frozen=True)
class Path(Linear):
    """100 values of λ, from the largest useful one down to `size` times it, with an intercept."""

    size: float = 0.01
    intercept: bool = True

    def __str__(self) -> str:
        return f"{self.loss} {self.regularizer} down to {self.size:g}·max"

    @cached_property
    def lams(self) -> np.ndarray:
        return self._least_lam() * np.geomspace(1 / self.size, 1, 100)

    def ours(self, **limits: Any) -> Callable[[], list[Any]]:
        arguments = {"problem": self.loss, "lams": self.lams, **self.options(self.intercept)}
        return partial(riskbench.solve_path, *examples(self.data), **arguments, **limits)

    def rivals(self) -> dict[str, dict[str, Rival]]:
        return {"paths": {name: partial(self._path, name) for name in ("glmnet", "adelie")}}

    def _path(self, name: str) -> Call:
        problem = self._problem(*examples(self.data), self.intercept)
        self._call(name, problem)
        return importlib.import_module(f"solvers.peers.{name}_peer").path(
            problem, Run(problem.start()), self.lams
        )


@dataclass(frozen=True)
class Kernel(Certified):
    """The Gaussian SVM with an intercept. `width` is σ² as a multiple of that of `SVC()`."""

    data: str
    width: float
    C: float = 1.0

    def __str__(self) -> str:
        return f"gaussian svm σ²={self.width:g}·default C={self.C:g}"

    @cached_property
    def lams(self) -> np.ndarray:
        return np.array([1 / (self.C * len(examples(self.data)[1]))])

    @cached_property
    def sigma2(self) -> float:
        X, _ = examples(self.data)
        return _rounded(self.width * X.shape[1] * ((X * X).mean() - X.mean() ** 2) / 2)

    def ours(self, **limits: Any) -> Callable[[], list[Any]]:
        arguments = {"problem": "kernel_hinge", "lam": self.lams[0], "sigma2": self.sigma2, "intercept": True}
        call = partial(riskbench.solve, *examples(self.data), **arguments, **limits)
        return lambda: [call()]

    def answer(self, results: list[Any]) -> Attempt:
        return Attempt(results[0].dual_coef, b=results[0].b)

    def objectives(self, answer: Attempt) -> np.ndarray:
        return np.array(
            [objectives.gaussian_svm(*examples(self.data), self.sigma2, self.lams[0], answer.w, answer.b)]
        )

    def rivals(self) -> dict[str, dict[str, Rival]]:
        svc = "kernel_svc_large" if len(examples(self.data)[1]) >= 10_000 else "kernel_svc"
        groups = {"kernel_float64": "intelex", "kernel_float32": "intelex, float32", svc: "SVC"}
        return {
            group: {name: partial(_kernel_svm, name, self, sigma2=self.sigma2)}
            for group, name in groups.items()
        }


def _kernel_svm(name: str, case: Certified, **kernel: Any) -> Call:
    """Its answer is the dual coefficients, or with the linear kernel the weights."""
    solver, training = KERNEL_PEERS[name]
    _installed(solver)
    X, y = examples(case.data)
    bound = bind_problem(CATALOG.get("problem", "kernel_hinge"), {"intercept": True, **kernel})

    def prepare() -> Callable[[Effort], Attempt]:
        train = training(bound.problem(as_data(X, y, "binary"), case.lams[0]))

        def fit(effort: Effort) -> Attempt:
            a, (rows, coefficients, b) = np.zeros(len(y)), train(effort.tolerance)
            a[rows] = coefficients
            return Attempt(a if isinstance(case, Kernel) else a @ X, b=b)

        return fit

    return Call(prepare, Effort(None, 0.1))
