"""Quadratic models of the risk whose Hessian is a dense matrix, and their minimisers with the regularizer.

A model's intercepts are those at a centre of the features, which keeps its Hessian well conditioned.
"""

from typing import NamedTuple

import numpy as np

from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.methods.auto.working_set import subproblem
from solvers.methods.auto.working_set.hessian import Gram, Variables, decouple
from solvers.methods.auto.working_set.objective import Penalties
from solvers.methods.auto.working_set.risk import Point, Risk
from solvers.runtime.compiled import vector_kernel

MEMORY = 20  # The steps that L-BFGS keeps. Each costs little beside a pass.


class Centring(NamedTuple):
    """For each variable: its row in a point, the position of its class's intercept or −1, and its centre."""

    at: Array
    owners: Array
    centre: Array


class RidgeModel:
    """Without the L1 norm: L-BFGS, from the Cholesky factors of one Hessian or of each class's."""

    def __init__(self, variables: Variables, grams: list[Gram], risk: Risk) -> None:
        self.grams, self.outputs, self.penalised = grams, risk.outputs, variables.penalised
        centre = grams[0].centre if len(grams[0].centre) == len(variables.at) else None
        centre = np.tile(grams[0].centre, risk.outputs) if centre is None else centre
        self.centring, self._ridge = Centring(variables.at, variables.owners, centre), -1.0

    def minimiser(self, point: Point, ridge: float) -> Array:
        if self._ridge != ridge:
            self._ridge, self._ridges, self._steps = ridge, ridge * self.penalised, 0
            self._factors = [cholesky(H, self._ridges[: len(H)]) for H, _ in self.grams]
            self._history = np.empty((2, MEMORY + 1, len(self.penalised)))
        x, g = _centred(point.x, point.gradient, self.centring)
        g += self._ridges * x
        self._steps = _remember(self._history, self._steps, x[0], g[0])
        pairs = self._history[:, : self._steps - 1]
        if self._steps == 1:
            return _moved(point.x, -self._solve(g[0])[None], self.centring)
        alphas, (s, y) = _backward(self._history, self._steps - 1, g[0]), pairs[:, -1]
        p = self._solve(g[0]) * ((s @ y) / (y @ self._solve(y)))
        _forward(self._history, alphas, p)
        return _moved(point.x, -p[None], self.centring)

    def forget(self) -> None:
        self._steps = 0

    def _solve(self, g: Array) -> Array:
        """Softmax does not see what all classes have in common, and the optimum has none of it."""
        K = self.outputs
        if K == 1:
            return self._factors[0](g)
        if len(self.grams[0].matrix) == len(g):
            p = self._factors[0](g).reshape(K, -1)
        else:
            factors = self._factors * (K // len(self._factors))
            p = np.array([solve(own) for solve, own in zip(factors, g.reshape(K, -1), strict=True)])
        return np.asarray(p - p.sum(axis=0) / K).ravel()


class LassoModel:
    """With the L1 norm. For a single point, the Hessian learns from each step by the BFGS formula.

    Several points share it, each with the rows and columns scaled to its own diagonal.
    """

    def __init__(self, variables: Variables, gram: Gram, risk: Risk, learns: bool) -> None:
        (self.H, centre), self._learns, self.penalised = gram, learns, variables.penalised
        decouple(self.H, variables.owners, centre)
        self.centring = Centring(variables.at, variables.owners, centre)
        self._squares = (risk.columns.sizes.take(variables.features, mode="clip") * self.penalised) ** 2
        self._last: tuple[Array, Array] | None = None
        #: For one output, the Hessian's diagonal about no centre.
        self.diagonal = self.H.diagonal() + self.H[-1:, -1:].ravel() * centre**2 + 1e-300
        #: Each point's diagonal over the Hessian's, in points × variables, where they differ.
        self.ratios: Array | None = None

    def minimiser(self, point: Point, penalties: Penalties, accuracies: Array, proximal: float) -> Array:
        """`proximal` times each feature's mean square is the factor of a proximal term."""
        x, g = _centred(point.x, point.gradient, self.centring)
        if len(x) == 1 and self._learns:
            if self._last:
                _learn(self.H, x[0] - self._last[0], g[0] - self._last[1])
            self._last = x[0], g[0]
        scales = np.ones((len(x), 1)) if self.ratios is None else np.sqrt(self.ratios.clip(0.1, 10.0))
        terms = subproblem.scaled(x, g, *penalties, self.penalised, proximal * self._squares, scales)
        subproblem.minimise(self.H, terms, accuracies)
        return _moved(point.x, terms[0] / scales - x, self.centring)

    def forget(self) -> None:
        self._last = None


@vector_kernel
def _centred(x: Array, gradient: Array, centring: Centring) -> tuple[Array, Array]:
    """The model's variables and its gradient in them, with a row for each point."""
    at, owners, centre = centring
    own_x, own_g = np.zeros((x.shape[1], len(at))), np.empty((x.shape[1], len(at)))
    for point in range(x.shape[1]):
        for v in range(len(at)):
            own_x[point, v] += x[at[v], point]
            own_g[point, v] = gradient[at[v], point]
            if owners[v] >= 0:
                own_x[point, owners[v]] += centre[v] * x[at[v], point]
                own_g[point, v] -= centre[v] * gradient[at[owners[v]], point]
    return own_x, own_g


@vector_kernel
def _moved(x: Array, steps: Array, centring: Centring) -> Array:
    """The points that steps in the model's variables lead to."""
    (at, owners, centre), moved = centring, x.copy()
    for point in range(len(steps)):
        for v in range(len(at)):
            moved[at[v], point] += steps[point, v]
            if owners[v] >= 0:
                moved[at[owners[v]], point] -= centre[v] * steps[point, v]
    return moved


@vector_kernel
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for v in range(len(a)):
        total += a[v] * b[v]
    return total


@vector_kernel
def _remember(history: Array, used: int, x: Array, g: Array) -> int:
    """The rows in use hold the changes of x and of g, and then their last values. Return their number."""
    size = len(x)
    if used:
        for v in range(size):
            history[0, used - 1, v] = x[v] - history[0, used - 1, v]
            history[1, used - 1, v] = g[v] - history[1, used - 1, v]
        used -= not _dot(history[0, used - 1], history[1, used - 1]) > 0.0
    if used == history.shape[1]:
        used -= 1
        for row in range(used):
            for v in range(size):
                history[0, row, v], history[1, row, v] = history[0, row + 1, v], history[1, row + 1, v]
    for v in range(size):
        history[0, used, v], history[1, used, v] = x[v], g[v]
    return used + 1


@vector_kernel
def _backward(history: Array, pairs: int, q: Array) -> Array:
    """The first loop of the two-loop recursion (Nocedal and Wright, 2006, Algorithm 7.4)."""
    alphas = np.zeros(pairs)
    for row in range(pairs - 1, -1, -1):
        s, y = history[0, row], history[1, row]
        alphas[row] = alpha = _dot(s, q) / _dot(s, y)
        for v in range(len(q)):
            q[v] -= alpha * y[v]
    return alphas


@vector_kernel
def _forward(history: Array, alphas: Array, p: Array) -> None:
    for row in range(len(alphas)):
        s, y = history[0, row], history[1, row]
        factor = alphas[row] - _dot(y, p) / _dot(s, y)
        for v in range(len(p)):
            p[v] += factor * s[v]


@vector_kernel
def _learn(H: Array, s: Array, y: Array) -> None:
    """The BFGS update, with Powell's damping, in the precision of H."""
    size, real = len(s), H.dtype.type
    image, change = np.zeros(size, H.dtype), np.empty(size, H.dtype)
    for u in range(size):
        row, factor = H[u], real(s[u])
        for v in range(size if factor != 0.0 else 0):
            image[v] += factor * row[v]
    expected, found = _dot(s, image), _dot(s, y)
    if not expected > 0.0:
        return
    lacking = max(0.1 - found / expected, 0.0)
    for v in range(size):
        change[v] = (y[v] + lacking * image[v]) / np.sqrt(found + lacking * expected)
        image[v] /= np.sqrt(expected)
    for u in range(size):
        row, gained, lost = H[u], change[u], image[u]
        for v in range(size):
            row[v] += gained * change[v] - lost * image[v]
