"""Rockafellar's (1976) proximal method of multipliers, with semismooth Newton steps (Li, Sun and Toh, 2018).

A stage replaces the loss and the norm by their Moreau envelopes, shifted by the dual variables, and minimises
the sum by Newton's method. The envelopes' gradients are the next dual variables. Those of the loss are
feasible, so each stage gives a lower bound, and the smoothing need not go to 0. With a smooth loss and no
norm there is nothing to smooth, and this is Newton's method.

A stage reads only the rows near a kink, and the features that the norm may not hold at 0. The penalty
parameters follow the scales of the scores, of the dual variables and of each column, so units do not matter.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from solvers.driver.method import Run, Step
from solvers.linalg.columns import column_lengths, submatrix
from solvers.linalg.data import Array
from solvers.linalg.newton_search import newton_search
from solvers.linalg.shards.array import Sharded
from solvers.methods.auto.correction import corrected_bound
from solvers.methods.auto.lagrangian.label_terms import LabelTerms
from solvers.methods.auto.lagrangian.row_terms import RowTerms
from solvers.methods.auto.lagrangian.sharded import ShardedSystem, ShardedTerms
from solvers.methods.auto.lagrangian.systems import NewtonSystem
from solvers.methods.auto.traits import Linear
from solvers.methods.coordinate.working_set import by_feature
from solvers.problems.linear.composite import Composite
from solvers.problems.linear.duality import refined_dual_value
from solvers.problems.multiclass.labels import LabelHinge
from solvers.regularizers.factors import Factored

ACCURACY = 0.1  # A stage ends when Newton's decrement is this share of how far it has moved (criterion B).
STAGE_STEPS = 40  # A stage that needs more was smoothed too little.
#: The smoothing is a share of a typical residual. At the first, every row of a cold start is curved. Below
#: the second, rounding errors in the scores would decide which are.
MOST_SMOOTHING, LEAST_SMOOTHING = 2.0, 1e-7
WARM = 3.0  # Smoothing leaves a gap of about its square, so a warm start takes this times the gap's root.
PROXIMAL = 0.3  # The first proximal term, against the norm's penalty. It keeps a linear programme bounded.
FREE_STIFFNESS = 1e-3  # An unpenalised weight's proximal term, against the curvature of a smoothed loss.
MARGIN = 2.0  # Rows are active within this many of the last stage's typical moves of their kink.
FIRST_FEATURES = 300  # The size of the first working set, whose factorisation takes under a millisecond.
SEPARATED = 1e-5  # Below this J, the classes are as good as separated.
IDLE_STAGES = 30  # So many may fail to narrow the gap before rounding is blamed.


def lagrangian(problem: Linear, run: Run) -> Iterator[Step]:
    """It starts from `run.w0` and from any dual variables in `run.carry`, and keeps its own there."""
    yield Step(0, run.w0)
    state, iterations = _State(problem, run.w0, run.carry.get("dual")), count(1)
    loss, run.carry["dual"] = state.loss, state.loss.a
    bound, best, least, idle, stage = 0.0, math.inf, math.inf, 0, None
    is_ridge = problem.scaled_regularizer().quadratic and not isinstance(problem.X, Sharded)
    while idle < IDLE_STAGES:
        iterate, objective, loss_gap = loss.evaluate(state.sparse_w, state.b)
        if not objective < math.inf:
            return
        gradient, enough = loss.gradient(), 0.3 * run.tol * objective
        # Far from the optimum, the bound may stay at 0. Without smoothing, a stage is a single step.
        is_falling = SEPARATED < objective < 0.999 * best if loss.limit else objective < (1 - 1e-7) * best
        bound, best = max(bound, loss.bound(objective, gradient)), min(best, objective)
        if idle % 5 == 4 and isinstance(problem, Composite):  # Rounding may be all that holds the bound back.
            bound = max(bound, refined_dual_value(problem, loss.a, state.sparse_w))
        # With kinks a stage costs many steps, so the correction is tried as soon as the loss's gap is closed.
        if is_ridge and (idle % 5 == 4 or (idle and loss.limit and loss_gap < enough)):
            bound = max(bound, corrected_bound(problem, loss.a, state.sparse_w, objective))
        yield Step(next(iterations), iterate, bound, objective, {"smoothing": state.smoothing}, exact=True)
        if stage is None:
            state.begin(gradient, 1 - bound / (objective or 1.0))
        elif loss_gap > 2 * loss.active_gap(loss.evaluated_scores()) + enough:
            state.margin *= 2  # The rows that were left out matter more than the active ones.
        else:
            state.sharpen(stage.steps)
        gap = (best - bound) / (bound + 1e-30 * best + 1e-300)
        idle = 0 if gap < 0.99 * least or state.is_growing or is_falling else idle + 1
        least = min(least, gap)
        state.is_strict = state.is_strict or (idle > 1 and loss_gap < 0.01 * objective)
        if state.is_strict:
            state.aim_inside(enough)
        if stage and (stage.steps == STAGE_STEPS or idle > 2):
            state.system.tighten()
        state.choose_features(gradient)
        stage = _Stage(state, gradient)
        while not stage.is_solved(enough, objective) and stage.newton_step():
            yield Step(next(iterations), iterate, objective=math.inf)
        stage.commit()


class _State:
    """The point (w, b), the norm's dual variables v, and the parameters. Outside the working set w is 0."""

    def __init__(self, problem: Linear, w0: Array, a: Array | None) -> None:
        self.loss: LabelTerms | RowTerms
        if isinstance(problem, LabelHinge):
            self.loss = LabelTerms(problem, w0, a)
        else:
            self.loss = (
                ShardedTerms(problem, w0) if isinstance(problem.X, Sharded) else RowTerms(problem, w0, a)
            )
        self.X, self.K, self.penalty = problem.X, self.loss.K, problem.scaled_regularizer()
        #: That of each weight's part of the regularizer.
        self.factors = np.ones(problem.size)
        if isinstance(regularizer := problem.regularizer, Factored):
            self.penalty, self.factors = regularizer.times(problem.lam), regularizer.norm.each
        assert self.penalty.norm is not None
        self.norm, self.weight = self.penalty.norm, self.penalty.weight
        self.ridge = self.penalty.strength * self.factors
        self.w, self.b, self.v = w0.copy(), self.loss.b, np.zeros(problem.size)
        self.is_centred = self.loss.is_relative and not self.weight
        if self.is_centred:  # The optimum has nothing that all classes share.
            self.w -= self.w.reshape(-1, self.K).mean(axis=1).repeat(self.K)
        #: w after the norm's prox step, which has exact zeros.
        self.sparse_w = self.w.copy()
        self.smoothing, self.dual_scale, self.largest_scale = MOST_SMOOTHING, self.loss.limit, 0.0
        self.margin, self.moved, self.features = MARGIN, math.inf, np.zeros(0, dtype=np.int64)
        self.is_strict = self.is_growing = self.is_entering = False
        #: The curvature with which the norm's gradient would move a weight's scores by a typical residual.
        self.stiffness = np.zeros(problem.size)
        if self.weight:
            self.stiffness = np.repeat(self._lengths(), self.K) * self.weight / self.loss.residual
            self.stiffness *= self.factors
        if (free := self.factors == 0).any():
            slope = self.loss.limit or math.sqrt(float(np.mean(self.loss.a**2))) or 1.0
            squares = np.repeat(self._lengths() ** 2, self.K)
            self.stiffness[free] = FREE_STIFFNESS * squares[free] * slope / self.loss.residual

    def begin(self, gradient: Array, gap: float) -> None:
        """Choose the first parameters, given the relative gap."""
        largest = float(np.abs(self.loss.a).max())
        if self.weight and self.w.any():
            self.v = self.norm.project(-gradient - self.ridge * self.w, self.weight)
        if gap < 0.5 and self.w.any():
            self.smoothing = max(min(WARM * math.sqrt(max(gap, 0.0)), 1.0), 1e-3)
            self.moved = self.smoothing * self.loss.residual
            self.dual_scale = largest or self.dual_scale
        elif self.loss.limit and self.X.n < 10 * len(self.w):
            # Such data may be fitted exactly, by dual variables as small as some tens of steps of ascent.
            curvature = (
                float(self._lengths() ** 2 @ (1 / (self.ridge + self.stiffness)[:: self.K])) / self.X.n
            )
            self.dual_scale = min(max(30 * self.loss.residual / curvature, largest), self.dual_scale)

    def sharpen(self, steps: int) -> None:
        """The fewer steps the last stage took, the less the next is smoothed."""
        factor = 10.0 if steps <= 1 else 5.0 if steps <= 4 else 2.5 if steps <= 10 else 1.5
        factor = 0.5 if steps == STAGE_STEPS else 1.0 if self.is_entering else factor
        if self.loss.limit:  # Dual variables that have grown have sharpened the loss already.
            scale = float(np.abs(self.loss.a).max()) or self.dual_scale
            factor, self.dual_scale = factor / max(scale / self.dual_scale, 1.0), scale
            self.is_growing = scale > 2 * self.largest_scale
            self.largest_scale = max(scale, self.largest_scale)
        self.smoothing = min(max(self.smoothing / factor, LEAST_SMOOTHING), MOST_SMOOTHING)
        self.margin = max(self.margin / 1.3, MARGIN)

    def aim_inside(self, enough: float) -> None:
        """Lighten the norm by what costs J only `enough`, so that v lies well inside its dual ball.

        At a tiny λ, rounding errors would otherwise take v outside, and scaling it back would ruin the bound.
        """
        whole = self.penalty.weight
        self.weight = whole - min(enough / (self.norm.value(self.w) + 1e-300), whole / 2)

    def choose_features(self, gradient: Array) -> None:
        """Admit the features that the norm cannot hold at 0, up to half as many as there are."""
        d, is_first = self.X.d, not hasattr(self, "system")
        if not self.weight or d <= FIRST_FEATURES:
            if is_first:
                self._use(np.arange(d))
            return
        sizes, used = (by_feature(self.penalty, v, self.K) for v in (gradient / self.weight, self.sparse_w))
        factors = self.factors[:: self.K]
        sizes = np.divide(sizes, factors, out=np.full(d, np.inf), where=factors > 0)
        held = np.zeros(d, dtype=bool)
        held[self.features] = True
        waiting, most = np.sort(sizes[~held & (sizes > 1)]), max(FIRST_FEATURES, len(self.features) // 2)
        self.is_entering = len(waiting) > 0.1 * len(self.features)
        if len(waiting) or is_first:
            is_crowded = len(self.features) > 2 * max(int(np.count_nonzero(used)), FIRST_FEATURES)
            chosen = (used > 0) | (held & (sizes > 0.7) if is_crowded else held) | (sizes == sizes.max())
            chosen |= ~held & (sizes >= (waiting[-most] if len(waiting) > most else 0.95))
            new = np.repeat(chosen & ~held & (used == 0), self.K)
            self.v[new] = self.norm.project(-gradient, self.weight)[new]
            self.w *= np.repeat(chosen, self.K)
            self._use(np.flatnonzero(chosen))

    def _use(self, features: Array) -> None:
        self.features, self.indices = features, (features[:, None] * self.K + np.arange(self.K)).ravel()
        self.active_norm = self.norm.restricted(features)
        columns = self.X if len(features) == self.X.d else submatrix(self.X, features)
        kind = ShardedSystem if isinstance(columns, Sharded) else NewtonSystem
        self.system = kind(columns, self.K, self.loss.intercept, self.is_centred)

    def _lengths(self) -> Array:
        return column_lengths(self.X, self.loss.row_weights, self.loss.intercept)


class _Stage:
    """The smoothed problem on the active rows and features. Steps add to `move`, which keeps their digits.

    μ smooths the loss, ρ is the norm's penalty parameter, and τ is that of the proximal term.
    """

    def __init__(self, state: _State, risk_gradient: Array) -> None:
        self.state, self.loss, self.norm, self.weight = state, state.loss, state.active_norm, state.weight
        loss, stiffness, smoothing = state.loss, state.stiffness[state.indices], min(state.smoothing, 1.0)
        self.rho = self.norm.spread(self.norm.sizes(stiffness)) / smoothing
        self.tau = PROXIMAL * stiffness * smoothing**1.5
        self.origin, self.centre, self.size = state.w[state.indices], state.v[state.indices], len(stiffness)
        self.v, self.level, totals = self.centre, self.centre + self.rho * self.origin, loss.totals()
        self.factors, ridge = state.factors[state.indices], state.ridge[state.indices]
        #: The gradient of the smoothed risk, plus the ridge's at the origin.
        self.base = np.concatenate([risk_gradient[state.indices] + ridge * self.origin, totals])
        self.quadratic = np.concatenate([ridge + self.tau, np.zeros(len(totals))])
        self.move, self.decrement, self.steps = np.zeros(len(self.base)), math.inf, 0
        mu = state.smoothing * loss.residual / state.dual_scale if loss.limit else 0.0
        x = np.concatenate([self.origin, state.b[: len(totals)]])
        loss.activate(state.margin * state.moved, state.system, x, mu)
        loss.along(rates := np.zeros_like(loss.now), 0.0)
        self._advance(rates, 0.0)

    def is_solved(self, enough: float, objective: float) -> bool:
        """`enough` is a gap that need not be narrowed. Once the loss's part is no more, the steps go on until
        the gradient costs the bound no more either. So they do after stages that have failed to raise it.
        """
        if not self.steps or self.steps == STAGE_STEPS:
            return bool(self.steps)
        distance, g, ridge = self.loss.dual_move(), self.gradient[: self.size], self.state.penalty.strength
        if self.weight:
            distance += float(
                (self.v - self.centre) ** 2 @ (1 / self.rho) + self.tau @ self.move[: len(g)] ** 2
            )
        if not distance or self.decrement > ACCURACY * distance:
            return not distance
        slack = self.state.penalty.weight - self.weight
        relative = g / np.where(self.factors > 0, self.factors, 1.0)
        return bool(
            self.decrement <= 1e-12 * distance
            or g @ relative <= 2 * ridge * enough
            or np.abs(relative).max(initial=0.0) <= max(self.weight * enough / (objective or 1.0), slack / 2)
            or (not self.state.is_strict and self.loss.active_gap(self.loss.moved_scores()) > enough)
        )

    def newton_step(self) -> bool:
        """Return whether there was a direction of descent."""
        size, diagonal, coupling = self.size, self.quadratic.copy(), None
        if self.weight:
            jacobian = self.norm.jacobian(self.level, self.weight)
            diagonal[:size] += self.rho * jacobian.diagonal
            if jacobian.outer is not None and self.norm.labels is not None:
                entries = (
                    np.sqrt(self.rho) * jacobian.outer,
                    (np.arange(size), self.norm.labels.repeat(self.state.K)),
                )
                coupling = csr_array(entries, (len(diagonal), self.norm.labels.max() + 1))
        # No row need be curved, so the intercept is damped enough to keep its step within a typical residual.
        diagonal[size:] = np.abs(self.gradient[size:]) / self.loss.residual
        p = self.state.system.solve(self.loss.curvature(), diagonal, coupling, -self.gradient)
        self.decrement = -float(self.gradient @ p)
        if not 0 < self.decrement < math.inf:
            return False
        rates, curvature = self.loss.rates(p), float(self.quadratic @ (p * p))
        t = newton_search(partial(self._along, p[:size], rates, curvature), -self.decrement, 0.1)
        self.move += t * p
        self.level, self.steps = self.level + t * self.rho * p[:size], self.steps + 1
        self._advance(rates, t)
        return True

    def commit(self) -> None:
        state = self.state
        state.w[state.indices], state.v[state.indices] = self.origin + self.move[: self.size], self.v
        state.b = state.b + self.move[self.size :] if self.loss.intercept else state.b
        state.b = state.b - state.b.mean() if self.loss.intercept and self.loss.is_relative else state.b
        state.sparse_w, state.moved = np.zeros_like(state.w), self.loss.commit()
        state.sparse_w[state.indices] = (self.level - self.v) / self.rho if self.weight else state.w

    def _advance(self, rates: Array, t: float) -> None:
        self.base += self.loss.move(rates, t)
        self.gradient = self.base + self.quadratic * self.move
        if self.weight:
            self.v = self.norm.project(self.level, self.weight)
            self.gradient[: self.size] += self.v

    def _along(self, p: Array, rates: Array, quadratic: float, t: float) -> tuple[float, float]:
        """The slope and the curvature at the step t."""
        rise, curvature = self.loss.along(rates, t)
        if self.weight:
            level = self.level + t * self.rho * p
            rise += float((self.norm.project(level, self.weight) - self.v) @ p)
            curvature += float((self.rho * self.norm.jacobian(level, self.weight).diagonal) @ (p * p))
        return rise + t * quadratic - self.decrement, curvature + quadratic
