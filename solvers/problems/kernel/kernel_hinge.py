"""The kernel SVM (sbp-2012, Problem 2.2), over the coefficients a of w = Σ aᵢΦ(xᵢ)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from scipy import sparse

from solvers.linalg.data import Array, Data, Features
from solvers.linalg.kernels.expansion import expansion
from solvers.linalg.kernels.functions import Kernel, KernelName, typical_sigma2
from solvers.linalg.kernels.gram import DEFAULT_CACHE_MB, Gram
from solvers.linalg.kernels.responses import Responses
from solvers.linalg.kernels.tiles import TiledGram, fits_tiles
from solvers.linalg.rounding import error
from solvers.problems.base import Problem
from solvers.problems.cancellation import ACCURACY
from solvers.problems.model import Iterate, Model
from solvers.runtime.errors import InputError

#: A response from single precision is taken to be within so many times the worst error that was seen, plus
#: ‖a‖ times ten roundings. A row that could then be inside the margin is computed again.
SAFETY, LEAST_ERROR = 30.0, 1e-6
#: Responses are updated, and not computed afresh, only for a change that adds this little to their errors.
SMALL_CHANGE = 0.1


@runtime_checkable
class HasKernel(Protocol):
    """The binary hinge with a kernel (problem=kernel_hinge)."""

    def best_bias(self, responses: Array) -> float: ...


class _Settled(NamedTuple):
    a: Array
    responses: Array
    #: The rows whose responses are in double precision.
    exact: Array
    #: The greatest error that was seen in a solver's responses.
    error: float


class KernelHinge(Problem):
    """J(a, b) = (λ/2)·aᵀKa + mean of max(0, 1 − yᵢ((Ka)ᵢ + b)). The paper's αᵢ is yᵢaᵢ."""

    def __init__(
        self,
        data: Data,
        lam: float,
        *,
        kernel: KernelName = "gaussian",
        sigma2: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        intercept: bool = False,
        cache_mb: float = DEFAULT_CACHE_MB,
    ) -> None:
        super().__init__(data, lam)
        if not 0 <= cache_mb < math.inf:
            raise InputError(f"cache_mb must be finite and at least 0, not {cache_mb}")
        self._kernel = Kernel(kernel, 1.0 if sigma2 is None else sigma2, degree, coef0)
        self._width_from_data = sigma2 is None and kernel == "gaussian"
        self.kernel_name, self.intercept, self.cache_mb = kernel, intercept, cache_mb
        self._settled = _Settled(np.zeros(self.n), np.zeros(self.n), np.zeros(0, dtype=np.int64), 0.0)
        self._twin: KernelHinge | None = None
        self._tracked: tuple[Data | None, Responses] | None = None

    @property
    def size(self) -> int:
        return int(self.n)

    @property
    def C(self) -> float:
        """The bound on each αᵢ in the dual (Problem 4.1)."""
        return float(1 / (self.lam * self.n))

    @cached_property
    def kernel(self) -> Kernel:
        if self._twin:
            return self._twin.kernel
        if self._width_from_data:
            return replace(self._kernel, sigma2=typical_sigma2(self.data.X))
        return self._kernel

    @cached_property
    def gram(self) -> Gram:
        gram = Gram.of(self.kernel, self.data.X, cache_mb=self.cache_mb)
        gram.threads = self.X.threads
        return gram

    @cached_property
    def block_gram(self) -> Gram:
        """The same matrix, in the form that is fastest for a method that takes many rows at a time."""
        if not fits_tiles(self.kernel, self.data.X, self.cache_mb):
            return self.gram
        gram = TiledGram.of(self.kernel, self.data.X, cache_mb=self.cache_mb)
        gram.threads = self.X.threads
        return gram

    def costs(self, gram: Gram | None = None) -> dict[str, float]:
        """A solver's counters. A kernel value takes one inner product, and a computed row one pass."""
        tally = (gram or self.gram).tally
        return {
            "kernel_evaluations": tally.used,
            "inner_products": tally.used,
            "passes": tally.computed / self.n,
        }

    def best_bias(self, responses: Array) -> float:
        """The middle of the b that minimise the loss, whose slope rises by 1 at each yᵢ − fᵢ from −n₊."""
        if not self.intercept:
            return 0.0
        positives = np.count_nonzero(self.y > 0)
        knots = np.partition(self.y - responses, min(positives, self.n - 1))
        above = knots[min(positives, self.n - 1)]
        return float(knots[:positives].max() + above) / 2 if positives else float(above)

    def evaluate(self, a: Array, responses: Array, b: float | None = None) -> dict[str, float]:
        """J and its parts, given the responses K·a."""
        b = self.best_bias(responses) if b is None or not self.intercept else b
        squared_norm = max(float(a @ responses), 0.0)
        loss = float(np.maximum(1 - self.y * (responses + b), 0).mean())
        objective = self.lam / 2 * squared_norm + loss
        return {"objective": objective, "loss": loss, "norm": math.sqrt(squared_norm), "bias": b}

    def objective(self, w: Array, b: float | None = None) -> float:
        return self._rounded_up(w, self._for_objective(w, b), b)["objective"]

    def _rounded_up(self, a: Array, responses: Array, b: float | None) -> dict[str, float]:
        """`evaluate`. Where J is so small that the margin's last digit matters, each loss gains its error."""
        parts = self.evaluate(a, responses, b)
        if error(1.0) > ACCURACY * parts["objective"]:
            noise = (self._twin.block_gram if self._twin else self.gram).noise
            margins = self.y * (responses + parts["bias"]) - noise * (noise @ np.abs(a)) - error(1.0)
            parts["objective"] += float(np.maximum(1 - margins, 0).mean()) - parts["loss"]
        return parts

    def share(self, other: "KernelHinge") -> None:  # type: ignore[override]
        super().share(other)
        self._twin = other

    def with_lam(self, lam: float, build: Callable[[float], Problem]) -> Problem:
        """The kernel matrix depends on neither λ nor the labels, so it passes from each solve to the next."""
        problem = super().with_lam(lam, build)
        for name in {"kernel", "block_gram"} & vars(self).keys():
            setattr(problem, name, getattr(self, name))
        return problem

    def settle(self, a: Array, rough: Array) -> Array:
        """The responses in double precision wherever J depends on them, given a solver's running sums.

        Those are the support vectors, and the rows that the errors seen there could put inside the margin.
        """
        gram, last, responses = self.block_gram, self._settled, rough.copy()
        (support,), change = a.nonzero(), a - last.a
        if 2 * np.count_nonzero(gram.slot[support] >= 0) > len(support):
            exact, responses = np.arange(self.n), gram.combine(a)
        elif (
            2 * np.count_nonzero(change) < len(support)
            and np.abs(change).sum() < SMALL_CHANGE * np.abs(a).sum()
        ):
            exact = last.exact
            responses[exact] = last.responses[exact] + gram.at_columns(exact, change)
        else:
            exact = support
            responses[exact] = gram.among(support, a[support])
        seen = max(float(np.abs(responses - rough).max()), last.error)
        if len(exact) < self.n:
            unseen = float(np.linalg.norm(a)) * LEAST_ERROR * (gram.noise / gram.noise.min()) ** 2
            margins = self.y * (responses + self.best_bias(responses))
            missing = (margins < 1 + 2 * (SAFETY * seen + unseen)) | (a != 0)
            missing[exact] = False
            responses[missing] = gram.at_columns(missing.nonzero()[0], a)
            exact = np.concatenate([exact, missing.nonzero()[0]])
        self._settled = _Settled(a.copy(), responses, exact, seen)
        return responses

    def _for_objective(self, a: Array, b: float | None) -> Array:
        if not a.any():
            return np.zeros(self.n)
        known, responses, *_ = (self._twin or self)._settled
        return responses if b is None and np.array_equal(a, known) else self._responses(a)[0]

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        """Also the ν at which Problem 2.3 has this solution, if it is the optimum (Lemma 2.1)."""
        responses = self._responses(point.w, test)
        columns = self._rounded_up(point.w, responses[0], point.b)
        columns["nu"] = columns["loss"] / columns["norm"] if columns["norm"] else math.nan
        columns["support_vectors"] = float(np.count_nonzero(point.w))
        if test is not None:
            decided = np.where(responses[1] + columns["bias"] > 0, 1.0, -1.0)
            columns["test_error"] = float(np.mean(decided != test.y))
        return columns

    def model(self, w: Array, b: float | None = None) -> "KernelModel":
        if not self.intercept:
            b = 0.0
        elif b is None:
            b = self.best_bias(self._for_objective(w, None))
        support = self.data.X[np.flatnonzero(w)]
        return KernelModel(self.task, self.data.classes, w, b, support, self.kernel)

    def _responses(self, a: Array, test: Data | None = None) -> list[Array]:
        """The responses on the training rows, and then on the test rows if there are any."""
        if self._tracked is None or (test is not None and test is not self._tracked[0]):
            grams = [self.gram]
            if test is not None:
                fraction = min(len(test.y) / self.n, 0.5)
                grams.append(Gram.of(self.kernel, self.data.X, test.X, fraction * self.cache_mb))
            self._tracked = test, Responses(*grams)
        return self._tracked[1].at(a)


@dataclass
class KernelModel(Model):
    """f(x) = Σᵢ dual_coefᵢ·K(xᵢ, x) + b. It keeps only the training rows whose coefficient is not 0."""

    __module__ = "riskbench"

    dual_coef: Array
    b: float
    support_vectors: Features
    kernel: Kernel

    @property
    def n_features(self) -> int:
        return int(self.support_vectors.shape[1])

    def decision_function(self, X: Features) -> Array:
        coef = self.dual_coef[self.dual_coef != 0][None]
        return expansion(self.kernel, self.support_vectors, coef, X)[:, 0] + self.b

    def arrays(self) -> dict[str, Array]:
        return {"dual_coef": self.dual_coef, "b": np.asarray(self.b)}


def shared_support(models: list[Any]) -> tuple[Features, Array]:
    """For `KernelModel`s of the same rows: their support vectors, each once, and models × coefficients."""
    coef, vectors = np.vstack([m.dual_coef for m in models]), [m.support_vectors for m in models]
    rows, first = np.unique(coef.nonzero()[1], return_index=True)
    stacked = np.vstack(vectors) if isinstance(vectors[0], np.ndarray) else sparse.vstack(vectors, "csr")
    return stacked[first] if len(models) > 1 else vectors[0], np.ascontiguousarray(coef[:, rows])
