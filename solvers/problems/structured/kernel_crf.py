"""Gaussian-process sequence labeling: the chain CRF with a kernel (pragam-2009, Appendix E.2, Eq. 32).

The kernel between two edges is the paper's stationary one: 1 if their label pairs agree, plus K(x, x′) for
each pair of their nodes with the same label. Summed over a sequence's edges, that is a linear chain over the
kernel's feature space, in which each node counts once for each of its edges. Eq. 32 is n·J at λ = 2/n.

Eq. 32 has a coefficient for each edge and pair of labels. Only their sums over a node matter, so m a position
are enough. Solvers move in the coordinates W = Lᵀ·coefficients, where K = LLᵀ: there the regularizer is
½‖w‖², which is what they and their lower bounds assume.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solvers.linalg.data import Array, Data, Features
from solvers.linalg.kernels.expansion import expansion
from solvers.linalg.kernels.functions import Kernel, KernelName, typical_sigma2
from solvers.linalg.kernels.gram import Gram
from solvers.problems.model import Iterate
from solvers.problems.structured.chain import ChainCRF, LabelLoss
from solvers.problems.structured.chain_model import ChainModel, degrees
from solvers.runtime.errors import InputError

#: The factor of K takes 8 bytes for each pair of positions, which is 512 MB here.
MOST_POSITIONS = 8_000
#: The most kernel values between test and training rows that are held at once.
BLOCK_ENTRIES = 2**27


class KernelChainCRF(ChainCRF):
    rotates = False

    def __init__(
        self,
        data: Data,
        lam: float,
        *,
        label_loss: LabelLoss = "zero",
        kernel: KernelName = "gaussian",
        sigma2: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
    ) -> None:
        super().__init__(data, lam, label_loss=label_loss)
        if self.positions > MOST_POSITIONS:
            raise InputError(
                f"the kernel CRF factorises its whole kernel matrix, so it takes at most {MOST_POSITIONS:,} "
                f"positions, and this data has {self.positions:,}"
            )
        self._kernel = Kernel(kernel, 1.0 if sigma2 is None else sigma2, degree, coef0)
        self._width_from_data = sigma2 is None and kernel == "gaussian"
        self._lifted: tuple[Data, Data] | None = None

    def drop_empty_columns(self) -> None:
        """Keep every column. The weights belong to positions, and the model needs the rows as given."""

    @property
    def size(self) -> int:
        return int((self.positions + self.m) * self.m)

    @cached_property
    def kernel(self) -> Kernel:
        return (
            replace(self._kernel, sigma2=typical_sigma2(self.data.X))
            if self._width_from_data
            else self._kernel
        )

    def approximation_error(self, value: float) -> float:
        """The dual variables c meet LLᵀ in place of K, which changes the dual by cᵀ(K − LLᵀ)c/(2λ).

        A position's c is its degree over n, times the chance of a wrong label, which is below 1 and the loss.
        """
        squares = min((self.degrees @ self.degrees) / self.n**2, 4 * self.lengths.max() * value**2)
        return float(self._factor_error * squares / self.lam)

    @cached_property
    def _factor_error(self) -> float:
        """About ‖K − LLᵀ‖: the trace of what was left out, and rounding errors of either sign."""
        gram, (L, order, rank) = Gram.of(self.kernel, self.data.X, cache_mb=0), self._factor
        left = gram.diagonal[order[rank:]] - np.einsum("ij,ij->i", L[rank:], L[rank:])
        return float(np.abs(left).sum() + 2 * self.positions**0.5 * gram.noise.max() ** 2)

    def _column_sizes(self) -> Array:
        L = self._factor[0]
        return np.array([2 * np.abs(L[j:, j]).sum() for j in range(len(L))])

    def node_scores(self, W: Array) -> Array:
        return self._expand(W) * self.degrees[:, None]

    def node_adjoint(self, nodes: Array) -> Array:
        return self._contract(nodes * self.degrees[:, None])

    def flatten(self, w0: Array) -> Array:
        """Take a warm start from a result's `w`, or from its `dual_coef` with transitions of 0."""
        if w0.shape == (self.positions, self.m):
            w0 = np.pad(w0.T, ((0, 0), (0, self.m)))
        coefficients, transitions = self.split(super().flatten(w0))
        return np.concatenate((self._contract(coefficients), transitions)).ravel()

    def model(self, w: Array, b: float | None = None) -> "KernelChainModel":
        from scipy.linalg import solve_triangular

        (W, transitions), (L, order, rank) = self.split(w), self._factor
        coefficients = np.zeros_like(W)
        if rank:
            coefficients[order[:rank]] = solve_triangular(
                L[:rank, :rank], W[:rank], trans="T", lower=True, check_finite=False
            )
        table = np.concatenate((coefficients, transitions)).T
        return KernelChainModel(self.task, self.data.classes, table, self.data.X, self.kernel)

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        """The test rows' kernel values are kept from point to point, if they fit."""
        if test is None or test.offsets is None or len(test.y) * self.positions > BLOCK_ENTRIES:
            return super().measure(point, test)
        if self._lifted is None or self._lifted[0] is not test:
            values = _kernel_matrix(self.kernel, test.X, self.data.X)
            values *= degrees(test.offsets)[:, None]
            self._lifted = test, replace(test, X=values)
        linear = ChainModel(self.task, self.data.classes, self.model(point.w).w)
        return super().measure(point, None) | linear.score(self._lifted[1])

    @cached_property
    def _factor(self) -> tuple[Array, Array, int]:
        """L, the order of its rows and its rank. Pivoting lets K be singular, as it is when a row repeats."""
        from scipy.linalg.lapack import dpstrf

        L, pivots, rank, _ = dpstrf(_kernel_matrix(self.kernel, self.data.X).T, lower=1, overwrite_a=1)
        L[:, rank:] = 0.0
        return L, pivots - 1, rank

    def _expand(self, W: Array) -> Array:
        """L·W, with its rows in the order of the data."""
        from scipy.linalg.blas import dtrmm

        (L, order, _), out = self._factor, np.empty_like(W)
        self.X.passes += 1
        out[order] = dtrmm(1.0, L, W, lower=1)
        return out

    def _contract(self, nodes: Array) -> Array:
        """Apply the transpose of `_expand`."""
        from scipy.linalg.blas import dtrmm

        L, order, _ = self._factor
        self.X.passes += 1
        return dtrmm(1.0, L, nodes[order], lower=1, trans_a=1)


def _kernel_matrix(kernel: Kernel, X: Features, columns: Features | None = None) -> Array:
    return Gram.of(kernel, X, columns, cache_mb=0).block(np.arange(X.shape[0]))


@dataclass
class KernelChainModel(ChainModel):
    """In place of feature weights, w has a coefficient for each training row."""

    __module__ = "riskbench"

    support_vectors: Features
    kernel: Kernel

    @property
    def dual_coef(self) -> Array:
        """Training rows × labels."""
        return self.w[:, : -len(self.classes)].T

    @property
    def n_features(self) -> int:
        return int(self.support_vectors.shape[1])

    def decision_function(self, X: Features) -> Array:
        """Σᵢ dual_coef[i, label]·K(xᵢ, x), which each edge at a position adds to that label's score."""
        return expansion(self.kernel, self.support_vectors, self.dual_coef.T, X)

    def node_scores(self, X: Features, offsets: Array) -> Array:
        return self.decision_function(X) * degrees(offsets)[:, None]

    def arrays(self) -> dict[str, Array]:
        return super().arrays() | {"dual_coef": self.dual_coef}
