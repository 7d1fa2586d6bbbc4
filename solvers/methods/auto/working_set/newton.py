"""Proximal Newton steps (Lee, Sun and Saunders, 2014) on a working set of weights.

A step minimises a quadratic model of the risk plus the regularizer. One pass then gives the objective, the
next gradient and the certificate. The model's Hessian is kept for as long as it serves. Under the L1 norm,
the working set holds the weights in use and those nearest to entering; otherwise it is all of them.

Along a path, up to eight neighbouring λ are solved side by side. They share the passes and the Hessian.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from solvers.driver.method import Iterate, Run, Solved, Step
from solvers.linalg.blocks import LANES
from solvers.linalg.data import Array
from solvers.methods.auto.working_set.costs import LARGEST_HESSIAN, PATH_EXCESS, Costs
from solvers.methods.auto.working_set.curvature import Curvature, Progress
from solvers.methods.auto.working_set.models import RidgeModel
from solvers.methods.auto.working_set.objective import Certificate, Objective, Penalties
from solvers.methods.auto.working_set.passes import OFFSET_SIZE, RISK, SQUARES
from solvers.methods.auto.working_set.prediction import Prediction
from solvers.methods.auto.working_set.risk import FALL, FIRST_DAMPING, LEAST_DAMPING, RISE, Point, Risk
from solvers.methods.auto.working_set.selection import WorkingSet
from solvers.problems.linear.composite import Composite
from solvers.regularizers.factors import Factored
from solvers.regularizers.l1 import L1
from solvers.regularizers.penalty import Penalty, scaled

NEIGHBOURS = 0.5  # Values of λ share a Hessian down to this share of the first.
SHARED_STEPS = 14  # If they need more steps, their curvatures differ too much, as where rows cross a kink.
ACCURACY = 0.01  # A subproblem cuts the worst violation to this share. The Hessian is seldom any better.
FUTILE_STEPS = 10  # So many steps may fail to narrow the gap before rounding is blamed.
MOST_SWEPT_DAMPING = 0.1  # A sparse model has ridges of its own.
MOST_DAMPING = 1e4  # Beyond it the quadratic model is of no use, as where most rows are at a kink.
#: Dual ascent's sweeps grow with the condition number over the rows, up to about the rows for each feature.
#: Where the first is above this, a Hessian may exceed its limit by this multiple of the second.
ILL_CONDITIONED, PER_TALLNESS = 30, 1.5


def _plain(problem: Composite) -> Penalty:
    """λΩ, without any factors for the features."""
    regularizer = problem.regularizer
    return scaled(regularizer.plain if isinstance(regularizer, Factored) else regularizer, problem.lam)


def takes(problem: Composite, is_path: bool = False) -> bool:
    """Whether this method suits the loss and the regularizer, and under l2 can afford a Hessian."""
    penalty = _plain(problem)
    if not (problem.smooth and isinstance(penalty.norm, L1) and problem.row_loss.block_function()):
        return False
    X, outputs = problem.X, problem.scores_per_row()
    if penalty.weight:
        return True
    if X.d >= LARGEST_HESSIAN:
        return False
    costs = Costs(X.n, X.d, X.nnz, X.is_dense, outputs)
    excess = outputs * costs.of_hessian(X.d) / costs.limit() / (PATH_EXCESS if is_path else 1)
    return excess <= 1 or (
        excess <= PER_TALLNESS * X.n / X.d
        and problem.curvature * problem.mean_squared_norm > ILL_CONDITIONED * penalty.strength * X.n
    )


def newton(problem: Composite, run: Run) -> Iterator[Step]:
    """It returns when it can gain no more."""
    yield Step(0, run.w0)
    run.carry.pop("dual", None)  # They would not suit the point that this method hands over.
    with np.errstate(all="ignore"):  # An overflow ends in an objective that is not finite, or a bound of 0.
        method = run.carry["newton"] = run.carry.get("newton") or Newton(problem, run)
        if problem.lam not in method.lams:
            method.aim_at([problem.lam, *run.next_lams])
            if len(method.lams) > 1:  # The others need a step even where this λ does not.
                method.advance(0)
    own, least, least_inner, futile = method.lams.index(problem.lam), math.inf, math.inf, 0
    for steps in count():
        objective, bound = float(method.certificate.objectives[own]), float(method.bounds[own])
        if not objective < math.inf:
            break
        is_done, counters = objective - bound <= method.tol * bound, {"model_work": method.model_work}
        point = partial(_iterate, method.working_set.risk, method.point, own)
        if method.has_free:  # Estimates must reach neither the driver nor `run.solved`.
            counters["gap"] = objective - bound
            is_due = is_done or steps in (16, 32, 64, run.max_iterations) or futile == FUTILE_STEPS
            bound = _proven_bound(problem, point(), objective) if is_due else 0.0
            if (
                is_done and objective - bound > run.tol * bound
            ):  # Later λ would find them too hopeful as well.
                method.tol /= 10
        elif is_done and method.lams[-1] < problem.lam:
            run.solved.append(method.after(own))
        if is_done or steps:
            yield Step(max(steps, 1), point, bound, objective, counters, exact=True, lasting=True)
        # The whole problem's gap stands still while that on the working set narrows, of any neighbouring λ.
        if objective - bound < 0.999 * least:
            least, least_inner, futile = objective - bound, math.inf, 0
        elif method.progress.gap < 0.9 * least_inner:
            least_inner, futile = method.progress.gap, 0
        else:
            futile += 1
        with np.errstate(all="ignore"):
            if futile > FUTILE_STEPS or method.damping > MOST_DAMPING or not method.advance(own):
                break


class Newton:
    """`certificate` is for the working set's features alone, and `bounds` are for the whole problem."""

    def __init__(self, problem: Composite, run: Run) -> None:
        self.tol, self.unit = run.tol, _plain(problem).times(1 / problem.lam)
        self.objective = objective = Objective(problem, bool(run.next_lams))
        self.whole = risk = objective.whole
        #: Whether some features are unpenalised, so that every bound here is only an estimate.
        self.has_free = not risk.factors.all()
        self.working_set = WorkingSet(risk, not self.unit.weight, is_path=bool(run.next_lams))
        self.curvature = Curvature(objective, self.working_set, bool(self.unit.weight), run.seed)
        self.damping, self.point = 0.0 if objective.quadratic else FIRST_DAMPING, risk.origin
        # Under l2 with several classes, a short step tells of a rough Hessian, and is no reason to give up.
        self.ceiling = 1.0 if risk.outputs > 1 and not self.unit.weight else math.inf
        if run.w0.any():
            self.point = self._at(risk.start_at(problem, run.w0))
        elif self.damping:
            risk.at(risk.origin.x, self.damping / objective.scale, reads_data=False)
        #: The point's gradient in every feature, if that is known.
        self.gradient: Array | None = self.point.gradient
        self.lams: list[float] = []
        #: Whether neighbouring λ may be solved side by side, and the steps that the present ones have taken.
        self._may_share, self._steps = bool(self.unit.weight) and risk.outputs == 1, 0
        #: That of minimising the models so far, which no count of passes shows.
        self.model_work = 0.0
        self.prediction = Prediction(self.working_set)

    def aim_at(self, lams: list[float]) -> None:
        """Go on from the last point to the first of these λ, and to its neighbours if they can share."""
        working_set, last, before = self.working_set, self.point, self.lams
        near = [lam for lam in lams[:LANES] if lam >= NEIGHBOURS * lams[0]]
        self._may_share &= not working_set.is_sparse and (len(before) < 2 or self._steps <= SHARED_STEPS)
        shared, self._steps = self._may_share and len(near) > 2, 0
        self.lams = near + near[-1:] * (-len(near) % LANES) if shared else lams[:1]
        self.penalties = Penalties(*np.multiply.outer((self.unit.weight, self.unit.strength), self.lams))
        gradients = working_set.risk.whole_gradient(last) if self.gradient is None else self.gradient
        # A ridge model may keep the factor of an earlier λ, and is then not exact.
        if len(before) == len(self.lams) == 1 and not (self.curvature.exact and self.unit.weight):
            self.prediction.remember(before[0], last, gradients)
        else:
            self.prediction.forget()
        self.point = Point(*(np.repeat(a[:, -1:], len(self.lams), axis=1) for a in last))
        self.gradient, self.progress = None, Progress(0.0 if before else 1.0)
        if shared and not self.objective.quadratic:  # The curvatures go on changing as they did.
            curvatures = self.whole.curvatures
            change = curvatures[:, -1] / (curvatures[:, curvatures.shape[1] // 2 - 1] + 1e-30)
            self.curvature.forecast = curvatures[:, -1] * np.clip(change, 0.3, 2.0)
        if before and not (working_set.is_complete or working_set.is_sparse):
            self._anticipate(gradients, before, near)
        else:
            self.gradient = self.point.gradient
        self.certificate = self._certificate(self.point)
        self.bounds = self.certificate.bounds * (working_set.risk is self.whole)

    def _anticipate(self, gradients: Array, before: list[float], near: list[float]) -> None:
        """Choose the weights that these λ will need, taking the gradient as linear in λ (a strong rule)."""
        working_set = self.working_set
        gradient = expected = np.ascontiguousarray(gradients[:, -1:])
        if len(before) > 1 and before[-1] < before[-3]:
            rate = (near[-1] - before[-1]) / (before[-1] - before[-3])
            expected = gradient + rate * (gradient - gradients[:, -3:-2])
        working_set.survey(gradient, 0.97 * self.penalties.l1[:1])
        if len(self.lams) > 1 or working_set.excluded:
            ratios = working_set.survey(expected, self.unit.weight * np.array(near[-1:]))
            self.point = working_set.choose(self.point, gradient, ratios, 0.9)

    def after(self, own: int) -> Solved:
        """The present points of the λ after this one."""
        later = slice(own + 1, self.lams.index(self.lams[-1]) + 1)
        w, b = self.working_set.risk.models(self.point.x[:, later])
        return Solved(
            w, b, self.certificate.objectives[later].tolist(), self.bounds[later].tolist(), lasting=True
        )

    def advance(self, own: int) -> bool:
        """Take a step for this λ and its unfinished successors. Return whether any gain was possible."""
        working_set, gap_before, self._steps = self.working_set, self._gap(own), self._steps + 1
        if self.gradient is not None and not working_set.is_complete:
            ratios = working_set.survey(self.gradient, self.penalties.l1)
            if working_set.is_sparse or working_set.excluded >= 0.5 * self._violations()[0].max():
                threshold = 0.9 if len(self.lams) > 1 else min(max(0.7, 1 - working_set.excluded / 2), 0.9)
                self.point = working_set.choose(self.point, self.gradient, ratios, threshold)
        if working_set.is_sparse:
            self.damping = min(self.damping, MOST_SWEPT_DAMPING)
        model = self.curvature.model(self.point.x, self.progress)
        start = self.prediction.start(self.lams[0], self.point) if self._steps == 1 else None
        is_predicted = start is not None
        start = start._replace(x=working_set.recentred(start.x, self.unit)) if start else self.point
        if isinstance(model, RidgeModel):
            target = model.minimiser(start, float(self.penalties.l2[0]))
        else:
            target = model.minimiser(start, self.penalties, *self._accuracies(own, is_predicted))
            self.model_work += model.work
        if is_predicted:  # The prediction is no point to learn from, and its step need not go downhill.
            model.forget()
        if not self._search(working_set.recentred(target, self.unit), 1 if is_predicted else 20):
            return is_predicted
        rate = (gap := self._gap(own)) / (gap_before + 1e-300)
        self.prediction.gap = gap if is_predicted else self.prediction.gap
        steps_left = math.log(max(self.tol, 1e-16) / gap) / math.log(rate) if 0 < rate < 0.9 else math.inf
        self.progress, bounds = Progress(gap, rate, steps_left), self.certificate.bounds
        if working_set.risk is self.whole:
            self.gradient = self.point.gradient
        elif gap <= 0.9 * self.tol or rate > 0.9 or self._violations()[0].max() < working_set.excluded:
            self.gradient = working_set.risk.whole_gradient(self.point)
            given = self.penalties, working_set.risk, self.whole, self.gradient
            bounds = self.objective.certificate(self.point, *given).bounds
        else:  # The working set's own problem is still the larger part of the gap.
            self.gradient, bounds = None, self.bounds
        self.bounds = np.maximum(self.bounds, bounds)
        return True

    def _search(self, target: Array, tries: int) -> bool:
        """Move towards the target as far as lowers the objective, by quadratic interpolation."""
        here, objectives = self.point, self.certificate.objectives
        allowed = objectives + self.objective.constants.rounding * (objectives + here.means[OFFSET_SIZE])
        for shortened in range(tries):
            point = self._at(target)
            found = self._certificate(point)
            if (kept := found.objectives <= allowed).all():
                self.point, self.certificate = point, found
                if self.damping:
                    changed = self.damping * (RISE**shortened if shortened else FALL)
                    self.damping = min(max(changed, LEAST_DAMPING), self.ceiling)
                return True
            promised = np.einsum("vp,vp->p", here.gradient, target - here.x)
            promised += (found.objectives - point.means[RISK]) - (objectives - here.means[RISK])
            length = np.nan_to_num(-promised / (2 * (found.objectives - objectives - promised)))
            target = np.where(kept, target, here.x + np.clip(length, 0.1, 0.5) * (target - here.x))
        return False

    def _accuracies(self, own: int, is_predicted: bool) -> tuple[Array, float]:
        """How far off each subproblem may leave an optimality condition, and the factor of a proximal term.

        The gap is about `stake` times the worst violation's share of λ. A finished λ needs no accuracy.
        """
        (objectives, bounds, norms), means = self.certificate, self.point.means
        exact = self.curvature.exact
        stake = norms + np.abs(means[RISK] - means[SQUARES] / (2 * self.objective.constants.curvature))
        relative = 0.3 * self.tol * np.minimum(objectives / stake, 1.0 if exact else 4.0)
        (worst, typical) = self._violations()
        if len(self.lams) > 1:
            relative = np.maximum(relative, ACCURACY * worst.clip(max=0.1) * (not exact))
        elif is_predicted:
            relative = np.maximum(relative, ACCURACY * min(self.prediction.gap, 0.1))
        elif self.working_set.excluded or not exact:
            relative = np.maximum(relative, ACCURACY * worst)
        done = objectives - bounds <= 0.5 * self.tol * bounds
        done[:own] = True
        done[own] &= not done.all()
        proximal = self.damping / self.objective.scale * float(typical.max()) * (not is_predicted)
        return np.where(done, np.inf, relative * self.penalties.l1), proximal

    def _at(self, x: Array) -> Point:
        return self.objective.at(self.working_set.risk, x, min(self.damping, 1.0) / self.objective.scale)

    def _certificate(self, point: Point) -> Certificate:
        risk = self.working_set.risk
        return self.objective.certificate(point, self.penalties, risk, risk, point.gradient)

    def _gap(self, own: int) -> float:
        """The widest relative gap on the working set, of this λ and its successors."""
        return 1 - min((self.certificate.bounds / self.certificate.objectives).tolist()[own:])

    def _violations(self) -> Array:
        return self.working_set.violations(self.point, *self.penalties)


def _iterate(risk: Risk, point: Point, own: int) -> Iterate:
    w, b = risk.models(point.x[:, own : own + 1])
    return Iterate(w[0], b[0])


def _proven_bound(problem: Composite, point: Iterate, objective: float) -> float:
    scores = problem.scores_at(point.w) + (0.0 if point.b is None else point.b)
    return problem.bound_from(problem.row_loss.evaluate(scores, problem.y)[1], objective)
