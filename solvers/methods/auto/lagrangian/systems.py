"""The Newton systems of a linear model: by Cholesky over the features or the rows, or by conjugate gradients.

Work is counted in visits to a non-zero, and never timed.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpotrf, dpotrs

from solvers.linalg.cg import conjugate_gradients
from solvers.linalg.cholesky import cholesky
from solvers.linalg.columns import column_squares
from solvers.linalg.data import Array, Features, dense, doubles
from solvers.linalg.gram import BLAS_ADVANTAGE, add_gram, row_cost
from solvers.linalg.matrix import Matrix
from solvers.losses.base import Derivatives

Inverse: TypeAlias = Callable[[Array], Array]

LARGEST = 4000  # The largest system to factorise: 128 MB, and half a second.
#: Conjugate gradients are first expected to need so many products, and are never given more than so many.
FIRST_PRODUCTS, MOST_PRODUCTS = 15, 500
#: They stop when a step adds this share of the mean step's gain: at first, and after stages have failed.
ACCURACY, BEST_ACCURACY = 0.03, 1e-4
OUTSIZE = 10  # A column is so if it has this many times the median curvature.
CALL_WORK = 3e4  # The calls from Python in one product.
REFRESH = 30  # Removing rows leaves rounding errors, so a kept sum restarts after so many times its rows.
CANCELLED = 1e-13  # A pivot that is this share of its diagonal entry has under three true digits.


class Curvature(NamedTuple):
    """The risk's Hessian, scale·Σ xxᵀ ⊗ (diag(second) − outer·outerᵀ) over these rows, which may repeat."""

    rows: Array
    scale: float
    second: Array
    outer: Array | None = None


class Costs(NamedTuple):
    product: float
    by_features: float
    by_rows: float


def visit_work(X: Matrix) -> float:
    """The work of one row's product, which is vectorised if the row is dense."""
    return X.row_length / 4 if X.row_length == X.d else X.row_length


def costs(X: Matrix, K: int, rank: float, entries: float) -> Costs:
    """For a Hessian of this rank whose `second` has so many non-zeros."""
    size, visit = K * (X.d + 1), visit_work(X)
    overlap = min(8 * X.row_length**2 / max(X.d, 1) + 2, X.d / (2 * BLAS_ADVANTAGE))
    # One output's Gram matrix is kept, and about a quarter of its rows change in a step.
    gram = 0.25 * rank * row_cost(X) if K == 1 else entries * size * (1 + X.d / BLAS_ADVANTAGE)
    return Costs(
        2 * entries * (visit + 8) * max(K / 12, 1) + 6 * size + CALL_WORK,
        gram + _cholesky_work(size),
        rank**2 * overlap + _cholesky_work(rank) + 20 * entries * visit + 15 * CALL_WORK,
    )


def _cholesky_work(size: float) -> float:
    return size**3 / 150 + 3 * size**2 if size <= LARGEST else math.inf


class NewtonSystem:
    """Vectors hold the weights, as features × outputs, and then any intercepts.

    If `centred`, the solution has nothing that all outputs share. The loss would not see that part, and its
    rounding errors would swamp the rest. Several intercepts are taken to share nothing in any case.
    """

    #: Whether the rows themselves are at hand, for a QR factorisation.
    has_rows = True

    def __init__(self, X: Matrix, K: int, intercept: bool, centred: bool) -> None:
        self.X, self.K, self.intercept, self.centred = X, K, intercept, centred
        self.split, self.size, self.shape = X.d * K, (X.d + intercept) * K, (-1,) if K == 1 else (-1, K)
        #: A fading sum of the products that solves have needed. An exact step is worth a few of them.
        self.products: float = FIRST_PRODUCTS
        self._accuracy = ACCURACY
        self._held: tuple[Array, Array, Array, int] | None = None

    def scores(self, x: Array, rows: Array | None = None) -> Array:
        scores = self.X.dot(x[: self.split].reshape(self.shape), rows)
        return scores + x[self.split :] if self.intercept else scores

    def combine(self, slopes: Array, rows: Array | None = None) -> Array:
        total = np.zeros(self.size)
        self.X.combine(slopes, rows, total[: self.split].reshape(self.shape))
        total[self.split :] = slopes.sum(axis=0) if self.intercept else 0.0
        return total

    def solve(self, H: Curvature, diagonal: Array, coupling: sparse.csr_array | None, right: Array) -> Array:
        """Solve with the matrix H + diag(diagonal) − coupling·couplingᵀ, in whichever way is least work."""
        entries = int(np.count_nonzero(H.second))
        products = 0
        local = Derivatives(H.second, H.second, H.outer)
        likeliest = H.second.argmax(axis=1, keepdims=True) if self.centred and self.has_rows else None
        cost = self._costs(entries - len(H.rows) * (self.K > 1), entries)

        def times(p: Array) -> Array:
            nonlocal products
            products += 1
            rates = self.scores(p, H.rows)
            if likeliest is not None:  # An almost sure class's entry would cancel, unless its rate is 0.
                rates -= np.take_along_axis(rates, likeliest, axis=1)
            image = H.scale * self.combine(local.times(rates), H.rows) + diagonal * p
            return image if coupling is None else image - coupling @ (p @ coupling)

        if (affordable := min(cost.by_features, cost.by_rows) / cost.product) > self.products:
            limit = int(min(affordable, MOST_PRODUCTS)) + 1
            p = conjugate_gradients(times, right, self._jacobi(H, diagonal), limit, self._accuracy)
            self.products = min(products + 0.6 * self.products, MOST_PRODUCTS)
            if products < limit or affordable > MOST_PRODUCTS:
                return self._centre(p)
            self.products = MOST_PRODUCTS
        if cost.by_rows < cost.by_features:
            inverse, is_exact = self._by_rows(H, diagonal), False
        else:
            inverse, is_exact = self._by_features(H, diagonal, coupling)
        p = inverse(right) if is_exact else conjugate_gradients(times, right, inverse, 50, 1e-4)
        return self._centre(p)

    def tighten(self) -> None:
        """Conjugate gradients may have been stopping on a plateau."""
        self._accuracy = max(self._accuracy / 5, BEST_ACCURACY)

    def _costs(self, rank: float, entries: float) -> Costs:
        return costs(self.X, self.K, rank, entries)

    def hessian(self, H: Curvature) -> Array:
        return H.scale * (self._gram(H) if H.outer is None else self._class_gram(H, H.outer))

    def _centre(self, p: Array) -> Array:
        return p - p.reshape(-1, self.K).mean(axis=1).repeat(self.K) if self.centred else p

    def _jacobi(self, H: Curvature, diagonal: Array) -> Inverse:
        """With fewer rows than features most eigenvalues equal a ridge, and scaling would scatter them.

        Only the outsize columns are then scaled, since their eigenvalues would keep coming back.
        """
        scales = diagonal + self._data_diagonal(H)
        if len(H.rows) < self.X.d and np.ptp(diagonal[: self.split]) == 0:
            own = scales[: self.split]
            usual = np.median(curved) if len(curved := own[own > diagonal[0]]) else np.inf
            own[:] = diagonal[0] * np.maximum(own / (OUTSIZE * usual), 1.0)
        scales[scales <= 0] = np.inf
        return lambda r: r / scales

    def _by_features(
        self, H: Curvature, diagonal: Array, coupling: sparse.csr_array | None
    ) -> tuple[Inverse, bool]:
        """The inverse, and whether it allows for the coupling."""
        matrix, K = self.hessian(H), self.K
        if coupling is not None:
            matrix -= (coupling @ coupling.T).toarray()
        matrix.flat[:: self.size + 1] += diagonal
        # What the outputs share gets as much curvature as the rest. No penalty sees that of the intercepts.
        if has_shared := self.centred or (self.intercept and K > 1):
            shared, features = matrix.diagonal().reshape(-1, K).mean(axis=1) / K, np.arange(self.size // K)
            shared[: self.X.d] *= self.centred
            matrix.reshape(len(features), K, -1, K)[features, :, features] += shared[:, None, None]
        factor, failed = dpotrf(matrix.T, clean=False)
        if not failed and (factor.diagonal() ** 2 > CANCELLED * matrix.diagonal()).all():
            return (lambda r: dpotrs(factor, r)[0]), True
        if not self.has_rows or (np.count_nonzero(H.second) + self.size) * self.size > LARGEST**2 / 4:
            return cholesky(matrix), True
        # Forming the matrix has squared the data's condition number. A QR factorisation does not.
        rows, Q = _directions(H)
        A = (dense(self._design(rows))[:, :, None] * Q[:, None]).reshape(len(rows), self.size)
        parts = [A, np.diag(np.sqrt(diagonal + 1e-28 * np.abs(matrix.diagonal()) + 1e-200))]
        parts += [np.kron(np.diag(np.sqrt(shared)), np.ones(K))] if has_shared else []
        factor = np.linalg.qr(np.vstack(parts), "r")
        return (lambda r: dpotrs(factor, r)[0]), coupling is None

    def _data_diagonal(self, H: Curvature) -> Array:
        weights = np.zeros((self.X.n, *H.second.shape[1:]))
        np.add.at(weights, H.rows, H.second if H.outer is None else np.maximum(H.second - H.outer**2, 0.0))
        squares = column_squares(self.X, weights).ravel()
        return H.scale * (np.append(squares, weights.sum(axis=0)) if self.intercept else squares)

    def _gram(self, H: Curvature) -> Array:
        """For one output. It is kept, and revisits only the rows whose curvature has changed."""
        X, rows, change = self.X, H.rows, H.second
        gram, edits = np.zeros((self.size, self.size)), 0
        if self._held and len(rows) * row_cost(X) > X.n + CALL_WORK:
            kept, old_rows, old, done = self._held
            difference = np.zeros(X.n)
            difference[rows] = change
            difference[old_rows] -= old
            edited = np.flatnonzero(difference != 0)
            # Subtracting rows leaves rounding errors, so the sum starts afresh now and then.
            if len(edited) < len(rows) and done < REFRESH * len(rows):
                gram, edits, rows, change = kept, done + len(edited), edited, difference[edited]
        add_gram(X, change, rows, gram[: X.d, : X.d])
        if self.intercept:
            gram[-1] += self.combine(change, rows)
        self._held = gram, H.rows, H.second, edits
        return gram

    def _class_gram(self, H: Curvature, outer: Array) -> Array:
        """Class by class, from the rows that are curved in it."""
        gram = np.zeros((self.size // self.K, self.K, self.size))
        self.X.passes += len(H.rows) / self.X.n
        for start in range(0, len(H.rows), step := 2**21 // self.size + 1):  # A block then takes 16 MB.
            A = dense(self._design(H.rows[start : start + step]))
            for k in range(self.K):
                members = start + np.flatnonzero(H.second[start : start + step, k])
                part, h = A[members - start], -outer[members] * outer[members, k, None]
                h[:, k] += H.second[members, k]
                gram[:, k] += part.T @ (part[:, :, None] * h[:, None]).reshape(len(part), self.size)
        return gram.reshape(self.size, self.size)

    def _design(self, rows: Array) -> Features:
        """A copy of these rows, with a last feature of 1 if there is an intercept."""
        A, ones = doubles(self.X.entries[rows]), np.ones((len(rows), 1))
        if not self.intercept:
            return A
        return np.hstack([A, ones]) if isinstance(A, np.ndarray) else sparse.hstack([A, ones], format="csr")

    def _by_rows(self, H: Curvature, diagonal: Array) -> Inverse:
        """An inverse by Woodbury's identity, which cancels unless the diagonal is kept clear of 0."""
        rows, Q = _directions(H)
        A, self.X.passes = self._design(rows), self.X.passes + len(rows) / self.X.n
        floor = 1e-13 * (np.einsum("ik,ik->i", Q, Q) @ (A * A)) + 1e-300
        inverse, matrix = 1 / (diagonal.reshape(-1, self.K) + floor[:, None]), np.eye(len(rows))
        # Under a ridge all classes have one diagonal, and so one product of the rows.
        for classes in [slice(None)] if (inverse == inverse[:, :1]).all() else np.arange(self.K)[:, None]:
            members = np.flatnonzero(Q[:, classes].any(axis=1))
            part, q = A[members] * np.sqrt(inverse[:, classes][:, 0]), Q[members][:, classes]
            inner = dense(part @ part.T) * (q @ q.T)
            matrix[np.ix_(members, members) if len(members) < len(rows) else slice(None)] += inner
        inverse = inverse.ravel()
        solve = cholesky(matrix)

        def precondition(r: Array) -> Array:
            z = solve((self.scores(inverse * r, rows).reshape(Q.shape) * Q).sum(axis=1))
            return inverse * (r - self.combine((z[:, None] * Q).reshape(self.shape), rows))

        return precondition


def _directions(H: Curvature) -> tuple[Array, Array]:
    """Rows and vectors q such that H = Σ xxᵀ ⊗ qqᵀ: the columns of each row's Cholesky factor."""
    if H.outer is None:
        return H.rows, np.sqrt(H.scale * H.second)[:, None]
    used = H.outer**2 / np.maximum(H.second, 1e-300)
    # What the later classes hold is summed from them. Taken from 1, it would cancel beside a sure class.
    rest = 1 - used.sum(axis=1)
    after = np.cumsum(np.column_stack([rest * (rest > 1e-12), used[:, :0:-1]]), axis=1)[:, ::-1]
    r, k = np.nonzero((H.second > 0) & (after > 1e-100))
    pivot = np.sqrt(H.second[r, k]) * np.sqrt(after[r, k] / (after + used)[r, k])
    Q = -H.outer[r] * (H.outer[r, k] / (pivot * (after + used)[r, k]))[:, None]
    Q *= np.arange(Q.shape[1]) > k[:, None]
    Q[np.arange(len(r)), k] = pivot
    return H.rows[r], math.sqrt(H.scale) * Q
