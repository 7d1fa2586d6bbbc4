"""Pragam: Algorithm 1 of pragam-2009, which is Nesterov's excessive-gap technique.

It keeps J_μ(w_k) ≤ D(α_k) while μ falls as 1/k², so the gap is at most μ_k·D₂: bound (26). It starts from the
centre of d₂ where the print starts at random, which can break that invariant, and L is ‖A‖²/λ. The paper only
cites its adaptive L: here τ is the root of L·τ² = (1 − τ)·μ, and L grows until the step keeps the invariant.
"""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from solvers.data import Array
from solvers.method import Run, Step, needs
from solvers.methods.accelerated import forms
from solvers.methods.accelerated.lipschitz import Attempt, Lipschitz, check_factors
from solvers.problems.base import Problem
from solvers.problems.smoothing import Saddle
from solvers.regularizers.penalty import Penalty
from solvers.regularizers.sets.loops import mix


class Triple(NamedTuple):
    """(w, α, μ), with what the next step needs of them."""

    w: Array
    #: gains + Aw.
    slack: Array
    alpha: Array
    #: Aᵀα.
    pull: Array
    mu: float
    #: α_μ(w) of Eq. 23.
    response: Array
    penalty: float
    dual: float


def _check(problem: Problem, settings: Mapping[str, Any]) -> str | None:
    check_factors(settings)
    return forms.why_no_dual(problem, settings["prox"], euclidean=True)


@needs(check=_check)
def pragam(
    problem: Problem,
    run: Run,
    *,
    adaptive: bool = True,
    shrink: float = 1.1,
    grow: float = 2.0,
    prox: forms.Prox = "default",
) -> Iterator[Step]:
    """Pragam, and with an intercept Pragam-b. Iteration k reports the paper's w_k and D(α_k)."""
    yield Step(0, run.w0)
    forms.note_cold_start(problem, run)
    form = forms.dual_form(problem)
    saddle, penalty = form.saddle("euclidean" if prox == "default" else prox), form.penalty()
    search = Lipschitz(cache(lambda: saddle.squared_norm() / penalty.strength), adaptive, shrink, grow)
    method = _ExcessiveGap(saddle, penalty)
    triple = search.settle(partial(method.first, method.origin(run.w0)))
    for k in range(2**62):
        tau = None if adaptive else 2 / (k + 3)
        triple = search.settle(partial(method.step, triple, saddle.pull(triple.response), tau))
        objective = triple.penalty + saddle.domain.support(triple.slack)
        counters = {"mu": triple.mu, "spread": saddle.spread, "duality_gap": objective - triple.dual}
        yield Step(k + 1, triple.w, triple.dual, objective, counters | search.counters())


class _ExcessiveGap:
    def __init__(self, saddle: Saddle, penalty: Penalty) -> None:
        self.saddle, self.penalty = saddle, penalty
        self.ascent_domain = saddle.new_domain()

    def origin(self, w0: Array) -> Triple:
        """α₋₁ and w(α₋₁)."""
        centre = self.saddle.domain.nearest(np.zeros_like(self.saddle.scores(w0))).x
        pull = self.saddle.pull(centre)
        w, slack = self._primal(pull)
        return Triple(w, slack, centre, pull, np.inf, centre, np.nan, self._dual(centre, pull))

    def first(self, origin: Triple, L: float) -> Attempt[Triple]:
        """Line 1."""
        alpha = self._ascend(origin.alpha, origin.slack, L)
        attempt = self._judge(origin.w, origin.slack, alpha, 2 * L)
        moved = self.ascent_domain.prox(self.ascent_domain.lift(alpha))
        shortfall = origin.dual + float(origin.slack @ (alpha - origin.alpha)) - attempt.result.dual
        return attempt._replace(seen=shortfall / moved if moved > 0.0 else 0.0)

    def step(self, old: Triple, response_pull: Array, tau: float | None, L: float) -> Attempt[Triple]:
        """Lines 3 and 4."""
        tau = tau or 2 / (1 + (1 + 4 * L / old.mu) ** 0.5)
        beta = mix(old.alpha, old.response, tau)
        w, slack = self._primal(mix(old.pull, response_pull, tau))
        alpha = self._ascend(beta, slack, L)
        return self._judge(mix(old.w, w, tau), mix(old.slack, slack, tau), alpha, (1 - tau) * old.mu)

    def _primal(self, pull: Array) -> tuple[Array, Array]:
        """w(α) of Eq. 24, and gains + A·w(α), which is ∇D(α)."""
        w = self.penalty.step(-pull).x
        return w, self.saddle.gains + self.saddle.scores(w)

    def _ascend(self, beta: Array, gradient: Array, L: float) -> Array:
        """v(β) of Eq. 25."""
        return self.ascent_domain.nearest(self.ascent_domain.lift(beta).mirror + gradient * (1 / L)).x

    def _dual(self, alpha: Array, pull: Array) -> float:
        return float(self.penalty.least(pull, np.sum(self.saddle.gains * alpha)))

    def _judge(self, w: Array, slack: Array, alpha: Array, mu: float) -> Attempt[Triple]:
        """The triple, with J_μ(w) and D(α)."""
        risk, response = Penalty(mu, self.saddle.domain).conjugate(slack)
        pull, penalty = self.saddle.pull(alpha), self.penalty.value(w)
        dual = self._dual(alpha, pull)
        return Attempt(Triple(w, slack, alpha, pull, mu, response, penalty, dual), penalty + risk, dual)
