"""Cutting planes at points of the model's central path, as in primal-dual column generation.

BMRM cuts at the model's minimiser, which it finds from the inner products of the planes. Both fail where the
features' scales differ by many orders, or λ is tiny beside them. Here the model

    minimise λΩ(w) + r  subject to  ⟨aₜ, w⟩ + bₜ + sₜ = r,  sₜ ≥ 0

is solved only to a fraction of the present gap, by primal-dual Newton steps towards αₜsₜ = μ. Those do not
depend on the coordinates, and are found by QR, which does not square the condition. A step costs O(size³).
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from scipy.linalg import qr, solve_triangular

from solvers.driver.method import Run, Step
from solvers.linalg.data import Array
from solvers.linalg.interior import step_length
from solvers.linalg.rounding import error, lower_sum
from solvers.methods.bundle.confinement import confined_bound
from solvers.methods.bundle.smooth_forms import Form, smooth_form
from solvers.methods.checks import ROUNDING
from solvers.problems.abilities import HasRisk
from solvers.problems.cancellation import Cancellation
from solvers.problems.linear.composite import Composite
from solvers.problems.tangents import Tangents
from solvers.runtime.interrupts import checkpoint

#: The model is solved to this fraction of the gap. A point that far from its minimiser gives a deeper cut.
GAP_FRACTION = 0.3
NEWTON_STEPS = 30  # The most for one new plane. A few usually do.
#: For each weight: the planes that are kept, since one more than the weights fix a minimiser, and the
#: iterations in which the gap must narrow by a tenth, since a cutting-plane method needs a few.
PLANES_PER_WEIGHT, ITERATIONS_PER_WEIGHT = 4, 5
#: A point is far out at this multiple of the least objective. Its distance is halved at most so often.
FAR, HALVINGS = 10.0, 100
MOST_WEIGHTS = 300  # A Newton step then takes some tens of milliseconds.
MOST_ROTATED_ENTRIES = 2**24  # Rotated features are dense. This many take 128 MB.


def worth_steps(problem: Any) -> int:
    """How many steps of a bundle or gradient method cost about as much as this method, or 0 if it is unfit.

    It takes some planes for each weight. Another regularizer than the quadratic makes those steps dearer.
    """
    if not (problem.size <= MOST_WEIGHTS and problem.has_members_of(HasRisk) and smooth_form(problem)):
        return 0
    return int(max(512 if problem.scaled_regularizer().quadratic else 64, problem.size**2 // 8))


def central_cuts(problem: Any, run: Run) -> Iterator[Step]:
    """It works in rotated coordinates where the problem has them, so that its planes keep their digits."""
    can_rotate = (
        isinstance(problem, Cancellation) and problem.rotates and problem.scaled_regularizer().quadratic
    )
    if not (can_rotate and problem.X.n * problem.X.d <= MOST_ROTATED_ENTRIES):
        yield from _cut(problem, run.w0)
    else:
        rotated, V = problem.rotated()
        # V is orthogonal only to rounding, which changes the optimum by at most this fraction.
        distortion = 2 * (float(np.linalg.norm(V.T @ V - np.eye(len(V)))) + error(len(V), len(V)))
        for step in _cut(rotated, problem.rotate(V.T, run.w0)):
            bound = step.lower_bound - distortion * abs(step.lower_bound)
            yield replace(step, iterate=partial(problem.rotate, V, step.point().w), lower_bound=bound)
    run.notes.append(ROUNDING)


def _cut(problem: Any, w: Array) -> Iterator[Step]:
    penalty, tangents, form = problem.scaled_regularizer(), Tangents(problem), smooth_form(problem)
    assert form is not None
    least, bound, marked = math.inf, problem.risk_floor, (math.inf, 0)
    is_explosive = isinstance(problem, Composite) and problem.smooth and problem.curvature == math.inf
    best = w * (not is_explosive or form.sums_to_one or problem.objective(w) <= problem.objective(0 * w))
    for t in count():
        w = _drawn_in(problem, w, best) if is_explosive else w
        risk, slope = problem.risk(w)
        objective = problem.objective(w)
        if t and not math.isfinite(objective + float(slope @ w)):
            break
        least, best = min(least, objective), w if objective < least else best
        yield Step(t, w, bound if t else -math.inf, objective)
        if least - bound < 0.9 * marked[0]:
            marked = least - bound, t
        if t > marked[1] + ITERATIONS_PER_WEIGHT * (len(w) + 10) or least <= bound:
            break
        gap = least - bound if bound > -math.inf else abs(least) or 1.0
        if not t:
            model = _Model(form, w, gap)
            if problem.risk_floor > -math.inf:
                model.add(np.zeros(len(w)), problem.risk_floor, 0.0, gap)
        if risk > problem.risk_floor or slope.any():  # The floor is there already, and has no rounding.
            model.add(slope, *tangents.plane(w, risk, slope), gap)
        if not model.centre(GAP_FRACTION * gap):
            break
        w, (slope, offset, steepness) = form.point(model.x), model.mean_plane()
        if penalty.strongly_convex:
            bound = max(bound, tangents.bound(offset, slope / -problem.lam, steepness)[0])
        else:  # Over a ball that is symmetric in each sign, the worst errors steepen the plane.
            steepest = np.abs(slope) + 2 * tangents.unit * steepness * problem.slope_sizes
            bound = max(bound, lower_sum(offset, float(penalty.least(steepest, 0.0)), terms=len(model.alpha)))
        if isinstance(problem, Cancellation) and penalty.quadratic:
            weights, planes = model.alpha[model.fixed :], model.planes[:, :-1]
            bound = max(bound, confined_bound(tangents, weights, planes, least))


def _drawn_in(problem: Composite, w: Array, best: Array) -> Array:
    """Far out, an exponential loss overflows or gives a useless plane, so w moves towards the best point."""
    limit = FAR * (abs(problem.objective(best)) + 1)
    for _ in range(HALVINGS):
        if problem.objective(w) <= limit:
            break
        w = (w + best) / 2
    return w


class _Model:
    """`alpha` and `slack` are those of the form's constraints, and then of the planes."""

    def __init__(self, form: Form, w: Array, gap: float) -> None:
        self.form, self.x = form, form.start(w, gap)
        #: The model's height, and the multiplier of Σw = 1.
        self.r = self.nu = 0.0
        self.slack = np.maximum(-form.constraints(self.x)[0], 1e-9 * np.abs(self.x).max())
        self.fixed = len(self.slack)
        self.alpha = GAP_FRACTION * gap / (self.fixed * self.slack)
        #: A row holds a plane's slope, offset and steepness, and how much it shapes the last Newton system.
        self.planes = np.empty((0, form.size + 3))

    def add(self, slope: Array, offset: float, steepness: float, gap: float) -> None:
        """A violated plane starts with a slack as large as its violation, and the weight to match."""
        self.planes[self.planes[:, -2] == 0, -1] = math.inf  # The floor always stays.
        kept = np.sort(np.argsort(-self.planes[:, -1])[: PLANES_PER_WEIGHT * (len(slope) + 5)])
        self.planes = np.vstack([self.planes[kept], np.r_[slope, offset, steepness, math.inf]])
        kept = np.r_[: self.fixed, self.fixed + kept]
        mu = GAP_FRACTION * gap / (len(kept) + 1)
        slack = max(abs(self.r - offset - float(slope @ self.x[: len(slope)])), mu)
        self.alpha, self.slack = np.append(self.alpha[kept], mu / slack), np.append(self.slack[kept], slack)

    def mean_plane(self) -> tuple[Array, float, float]:
        mean = self.alpha[self.fixed :] @ self.planes[:, :-1] / self.alpha[self.fixed :].sum()
        return mean[:-2], float(mean[-2]), float(mean[-1])

    def centre(self, gap: float) -> bool:
        """Take Newton steps until a whole one fits, which makes the point feasible. False means overflow."""
        with np.errstate(all="ignore"):
            for _ in range(NEWTON_STEPS):
                checkpoint()
                if not self._newton_step(gap / len(self.alpha)) < 1.0:
                    break
            return bool(np.isfinite(self.x.sum() + self.alpha.sum()))

    def _constraints(self) -> tuple[Array, Array]:
        """Their values, and their gradients in (x, r)."""
        size, (values, gradients) = self.form.size, self.form.constraints(self.x)
        slopes, rows = self.planes[:, :size], np.zeros((len(self.alpha), len(self.x) + 1))
        rows[: self.fixed, :-1], rows[self.fixed :, :size], rows[self.fixed :, -1] = gradients, slopes, -1.0
        return np.append(values, slopes @ self.x[:size] + self.planes[:, size] - self.r), rows

    def _newton_step(self, mu: float) -> float:
        """With G = QR for the weighted constraints above the Hessian's root, it solves for y = R·move."""
        form, alpha, slack, (values, rows) = self.form, self.alpha, self.slack, self._constraints()
        (gradient, curvature), root = form.derivatives(self.x, alpha[: self.fixed]), np.sqrt(alpha / slack)
        G = np.zeros((len(rows) + len(curvature), len(self.x) + 1), order="F")
        G[: len(rows)], G[len(rows) :, :-1] = root[:, None] * rows, curvature
        Q, R = qr(G, overwrite_a=True, mode="economic", check_finite=False)
        if not R.diagonal().all():
            return math.nan
        Q, missing, nu_change = Q[: len(rows)], -values - slack, 0.0
        wanted = (mu - alpha * missing) / slack - alpha
        residual = np.append(gradient + self.nu, 1.0) + alpha @ rows
        y = -solve_triangular(R, residual, trans="T", check_finite=False) - (wanted / root) @ Q
        if form.sums_to_one:
            ones = solve_triangular(R, np.append(np.ones(form.size), 0.0), trans="T", check_finite=False)
            nu_change = (ones @ y + self.x.sum() - 1) / (ones @ ones)
            y -= nu_change * ones
        move, rises = solve_triangular(R, y, check_finite=False), Q @ y
        alpha_change, slack_change = wanted + root * rises, missing - rises / root
        inner = self.x[form.positive], move[:-1][form.positive]
        length = step_length((alpha, alpha_change), (slack, slack_change), inner)
        self.x += length * move[:-1]
        self.r, self.nu = self.r + length * move[-1], self.nu + length * nu_change
        alpha += length * alpha_change
        slack += length * slack_change
        self.planes[:, -1] = np.einsum("ij,ij->i", Q, Q)[self.fixed :]
        return length
