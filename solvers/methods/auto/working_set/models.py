"""Quadratic models of the risk whose Hessian is a dense matrix, and their minimisers with the regularizer.

A model's intercepts are those at a centre of the features, which keeps its Hessian well conditioned.
"""

from typing import NamedTuple

import numpy as np

from solvers.linalg.cholesky import factorise, substitute
from solvers.linalg.data import Array
from solvers.linalg.kept_factor import Factor, add_square, floor_of, no_factor
from solvers.methods.auto.working_set import subproblem
from solvers.methods.auto.working_set.costs import OF_STEP, of_factorising
from solvers.methods.auto.working_set.hessian import Gram, Variables, decouple
from solvers.methods.auto.working_set.objective import Penalties
from solvers.methods.auto.working_set.risk import Point, Risk
from solvers.runtime.compiled import vector_kernel

MEMORY = 20  # The steps that L-BFGS keeps. Each costs little beside a pass.
MOST_SLACK = 4.0  # With a ridge that is further off, the dearest factor no longer saves time.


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
        price = len(grams) * of_factorising(len(grams[0].matrix)) / (risk.costs.of_pass() + OF_STEP)
        #: The ridge of the factors. Along a path they serve until it is so many times too large.
        self._factored, self._slack = -1.0, min(1 + price / 2, MOST_SLACK)

    def minimiser(self, point: Point, ridge: float) -> Array:
        if self._ridge != ridge:
            self._ridge, self._ridges, self._steps = ridge, ridge * self.penalised, 0
        if not ridge <= self._factored <= self._slack * ridge:
            self._factored = ridge
            factors = [factorise(np.ascontiguousarray(H), self._ridges[: len(H)]) for H, _ in self.grams]
            self._factors = factors[0][None] if len(factors) == 1 else np.array(factors)
            self._history = np.empty((3, MEMORY + 1, len(self.penalised)))
        x, g = _centred(point.x, point.gradient, self.centring)
        g += self._ridges * x
        step, self._steps = _step(self._factors, self.outputs, self._history, self._steps, x[0], g[0])
        return _moved(point.x, step[None], self.centring)

    def forget(self) -> None:
        self._steps = 0


class LassoModel:
    """With the L1 norm. For a single point, the Hessian learns from each step by the BFGS formula.

    Several points share it, each with the rows and columns scaled to its own diagonal.
    """

    def __init__(self, variables: Variables, gram: Gram, risk: Risk, learns: bool) -> None:
        (self.H, centre), self._learns, self.penalised = gram, learns, variables.penalised
        decouple(self.H, variables.owners, centre)
        self.centring = Centring(variables.at, variables.owners, centre)
        self._squares = (risk.columns.sizes.take(variables.features, mode="clip") * self.penalised) ** 2
        self._factor = no_factor.py_func(self.H)
        self._last: tuple[Array, Array] | None = None
        #: For one output, the Hessian's diagonal about no centre.
        self.diagonal = self.H.diagonal() + self.H[-1:, -1:].ravel() * centre**2 + 1e-300
        #: Each point's diagonal over the Hessian's, in points × variables, where they differ.
        self.ratios: Array | None = None
        #: That of finding the last minimiser, and of all so far.
        self.work = self._spent = 0.0

    def minimiser(self, point: Point, penalties: Penalties, accuracies: Array, proximal: float) -> Array:
        """`proximal` times each feature's mean square is the factor of a proximal term."""
        x, g = _centred(point.x, point.gradient, self.centring)
        if len(x) == 1 and self._learns:
            if self._last:
                _learn(self.H, self._factor, x[0] - self._last[0], g[0] - self._last[1])
            self._last = x[0], g[0]
        scales = np.ones((len(x), 1)) if self.ratios is None else np.sqrt(self.ratios.clip(0.1, 10.0))
        terms = subproblem.scaled(x, g, *penalties, self.penalised, proximal * self._squares, scales)
        self.work = subproblem.minimise(self.H, self._factor, terms, accuracies, self._spent)
        self._spent += self.work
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
def _step(factors: Array, outputs: int, history: Array, used: int, x: Array, g: Array) -> tuple[Array, int]:
    """The two-loop recursion (Nocedal and Wright, 2006, Algorithm 7.4), with one solve for each step.

    The rows of `history` that are used hold the changes of x, of g and of H⁻¹g, and then their last values.
    Return the step, and the number of those rows.
    """
    size, order, p = len(x), factors.shape[1], np.empty(len(x))
    for block in range(size // order):
        solved = substitute(factors[block % len(factors)], g[block * order : (block + 1) * order])
        for v in range(order):
            p[block * order + v] = solved[v]
    # Softmax does not see what all classes have in common, and the optimum has none of it.
    for v in range(size // outputs if outputs > 1 else 0):
        common = 0.0
        for u in range(v, size, size // outputs):
            common += p[u] / outputs
        for u in range(v, size, size // outputs):
            p[u] -= common
    moves, changes, images = history[0], history[1], history[2]
    if used:
        last = used - 1
        for v in range(size):
            moves[last, v], changes[last, v] = x[v] - moves[last, v], g[v] - changes[last, v]
            images[last, v] = p[v] - images[last, v]
        used -= not _dot(moves[last], changes[last]) > 0.0
    if used > MEMORY:
        used, flat = MEMORY, history.reshape(-1)
        for v in range(len(flat) - size):
            flat[v] = flat[v + size]
    for v in range(size):
        moves[used, v], changes[used, v], images[used, v] = x[v], g[v], p[v]
    alphas = np.empty(used)
    for row in range(used - 1, -1, -1):
        alphas[row] = alpha = _dot(moves[row], g) / _dot(moves[row], changes[row])
        for v in range(size):
            g[v], p[v] = g[v] - alpha * changes[row, v], p[v] - alpha * images[row, v]
    last = used - 1
    scale = _dot(moves[last], changes[last]) / _dot(changes[last], images[last]) if used else 1.0
    for v in range(size):
        p[v] *= -scale
    for row in range(used):
        factor = alphas[row] + _dot(changes[row], p) / _dot(moves[row], changes[row])
        for v in range(size):
            p[v] -= factor * moves[row, v]
    return p, used + 1


@vector_kernel
def _learn(H: Array, factor: Factor, s: Array, y: Array) -> None:
    """The BFGS update, with Powell's damping, in the precision of H."""
    size, real = len(s), H.dtype.type
    image, change, magnitude = np.zeros(size, H.dtype), np.empty(size, H.dtype), 0.0
    for u in range(size):
        row, move = H[u], real(s[u])
        magnitude += row[u] * s[u] * s[u]
        for v in range(size if move != 0.0 else 0):
            image[v] += move * row[v]
    expected, found = _dot(s, image), _dot(s, y)
    if not expected > 3 * floor_of(H) * magnitude:  # Rounding would make H indefinite.
        return
    lacking = max(0.1 - found / expected, 0.0)
    for v in range(size):
        change[v] = (y[v] + lacking * image[v]) / np.sqrt(found + lacking * expected)
        image[v] /= np.sqrt(expected)
    for u in range(size):
        row, gained, lost = H[u], change[u], image[u]
        for v in range(size):
            row[v] += gained * change[v] - lost * image[v]
    add_square(factor, change, 1.0)
    add_square(factor, image, -1.0)
