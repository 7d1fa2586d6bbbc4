"""Pragam: Algorithm 1 of pragam-2009, which is Nesterov's excessive-gap technique.

The method keeps J_μ(w_k) ≤ D(α_k) while μ falls as 1/k², so the duality gap is at most μ_k·D₂, which is bound
(26). The printed algorithm starts at a random point, which can break that invariant, so ours starts at the
centre of d₂. The fixed L is ‖A‖²/λ. The paper cites a way to adapt L but does not give it. Here τ is then the
root of L·τ² = (1 − τ)·μ, and L grows until the step keeps the invariant.
"""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np

from solvers.driver.method import Run, Step, needs
from solvers.linalg.shards.array import NEEDS_ROWS, Sharded
from solvers.linalg.vectors import mix
from solvers.methods.accelerated import options
from solvers.methods.accelerated.excessive_gap import Mappings, Triple
from solvers.methods.accelerated.lipschitz import Attempt, Lipschitz, check_factors, step_size
from solvers.methods.accelerated.smooth_gap import smooth_gap
from solvers.problems.abilities import HasQuadraticRegularizer
from solvers.problems.tangents import Tangents


def _check(problem: Any, settings: Mapping[str, Any]) -> str | None:
    check_factors(settings)
    if settings["random_start"] and (settings["adaptive"] or _smooth(problem)):
        return "random_start is for a nonsmooth risk with adaptive=false, as it breaks the test for L"
    if settings["random_start"] and isinstance(problem.X, Sharded):
        return f"with random_start {NEEDS_ROWS}"
    if _smooth(problem):
        return options.why_no_primal(problem, settings["prox"], settings["adaptive"])
    return options.why_no_dual(problem, settings["prox"], euclidean=True)


def _smooth(problem: Any) -> bool:
    return getattr(problem, "smooth", False) and not problem.why_not(HasQuadraticRegularizer)


@needs(check=_check, shards=True)
def pragam(
    problem: Any,
    run: Run,
    *,
    adaptive: bool = True,
    shrink: float = 1.1,
    grow: float = 2.0,
    prox: options.Prox = "default",
    random_start: bool = False,
) -> Iterator[Step]:
    """Pragam, and with an intercept Pragam-b. Iteration k reports the paper's w_k and D(α_k)."""
    yield Step(0, run.w0)
    options.note_cold_start(problem, run)
    if _smooth(problem):
        yield from smooth_gap(problem, run, adaptive, shrink, grow)
        return
    saddle, psi = (
        problem.saddle_form("euclidean" if prox == "default" else prox),
        problem.scaled_regularizer(),
    )
    maps, tangents = Mappings(saddle, psi), Tangents(problem)
    search = Lipschitz(cache(lambda: saddle.squared_norm() / psi.strength), adaptive, shrink, grow)
    start = np.zeros_like(saddle.scores(run.w0))
    if random_start:  # For the SVM this is uniform on the box.
        start = run.rng.random(len(start)) * (2 * saddle.spread / len(start)) ** 0.5
    centre = maps.dual_point(saddle.domain.nearest(start).x)
    w_centre = maps.w(centre.image)

    def first(L: float) -> Attempt[Triple]:
        """Line 1."""
        triple = maps.triple(w_centre, maps.v(centre.alpha, w_centre, L), mu=2 * L)
        return Attempt(triple, triple.smoothed, triple.D, maps.curvature(centre, w_centre, triple))

    def step(k: int, old: Triple, L: float) -> Attempt[Triple]:
        """Lines 3 and 4."""
        tau = step_size(k, L, old.mu, adaptive)
        beta, image = (mix(a, b, tau) for a, b in zip(old.dual, old.alpha_mu, strict=True))
        w_beta = maps.w(image)
        w = old.primal.towards(w_beta, tau)
        alpha = maps.v(beta, w_beta, L)
        triple = maps.triple(w, alpha, mu=(1 - tau) * old.mu)
        return Attempt(triple, triple.smoothed, triple.D)

    triple = search.backtrack(first)
    for k in count():
        triple = search.backtrack(partial(step, k, triple))
        objective = triple.objective
        counters = {"mu": triple.mu, "spread": saddle.spread, "duality_gap": objective - triple.D}
        bound = tangents.lowered(triple.D, triple.primal.w, objective)
        yield Step(k + 1, triple.primal.w, bound, objective, counters | search.counters())
