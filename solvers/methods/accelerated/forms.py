"""Which problems AGM and Pragam accept. Those of other families are put in composite form here."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

import numpy as np

from solvers.method import Run
from solvers.problems import hinge_form
from solvers.problems.base import Problem
from solvers.problems.hinge import Hinge
from solvers.problems.l1_logistic import L1Logistic
from solvers.problems.logistic import Logistic
from solvers.problems.loss import Loss
from solvers.problems.regularizers import Entropy, Quadratic
from solvers.problems.smooth_loss import SmoothLoss
from solvers.problems.smoothing import HasProjectedDual, HasSmoothing, SmoothedRisk
from solvers.regularizers.penalty import Penalty
from solvers.regularizers.sets.bounded import CappedSimplex

#: The prox-function d₂ on the dual domain. That on w is the one for which the penalty is strongly convex.
Prox: TypeAlias = Literal["default", "euclidean", "entropy", "spectral", "row_norm"]


@dataclass
class _SmoothForm:
    loss: Loss
    psi: Penalty
    proxes: tuple[str, ...] = ()

    def penalty(self) -> Penalty:
        return self.psi

    def smoothed(self, prox: str) -> SmoothedRisk:
        return SmoothLoss(self.loss)


@dataclass
class _HingeForm:
    hinge: Hinge
    psi: Penalty
    proxes: tuple[str, ...] = hinge_form.PROXES
    exact_projection: bool = True

    def penalty(self) -> Penalty:
        return self.psi

    def saddle(self, prox: str) -> hinge_form.HingeSaddle:
        return hinge_form.HingeSaddle(self.hinge.X, self.hinge.y, self.hinge.intercept).with_prox(prox)

    smoothed = saddle


def _form(problem: Problem) -> object:
    if isinstance(problem, HasSmoothing | HasProjectedDual):
        return problem
    if isinstance(problem, L1Logistic):
        loss = Logistic(problem.data, problem.lam)
        loss.X = problem.X
        return _SmoothForm(loss, Penalty(0.0, l1=problem.lam))
    if not isinstance(problem, Loss) or not isinstance(problem.regularizer, Quadratic | Entropy):
        return problem
    psi = Penalty(problem.lam)
    if isinstance(problem.regularizer, Entropy):
        psi.domain = CappedSimplex(problem.size)
    if isinstance(problem, Hinge):
        return _HingeForm(problem, psi)
    return _SmoothForm(problem, psi) if problem.smooth else problem


def primal_form(problem: Problem) -> HasSmoothing:
    return cast(HasSmoothing, _form(problem))


def dual_form(problem: Problem) -> HasProjectedDual:
    return cast(HasProjectedDual, _form(problem))


def chosen_prox(problem: Problem, prox: str) -> str:
    return next(iter(primal_form(problem).proxes), prox) if prox == "default" else prox


def why_no_primal(problem: Problem, prox: str, adaptive: bool) -> str | None:
    form = _form(problem)
    if (form is problem or not isinstance(form, HasSmoothing)) and (reason := problem.why_not(HasSmoothing)):
        return reason
    if not adaptive and isinstance(form, _SmoothForm) and form.loss.curvature == math.inf:
        return "a fixed L needs a loss that declares its curvature"
    return _why_not_prox(prox, primal_form(problem).proxes)


def why_no_dual(problem: Problem, prox: str, euclidean: bool) -> str | None:
    """`euclidean` is for Pragam, which takes no entropy and can do with an inexact projection."""
    form = _form(problem)
    if (form is problem or not isinstance(form, HasProjectedDual)) and (
        reason := problem.why_not(HasProjectedDual)
    ):
        return reason
    proxes = primal_form(problem).proxes if isinstance(form, HasSmoothing) else ()
    if euclidean:
        return _why_not_prox(prox, ("euclidean", *(p for p in proxes if p not in ("euclidean", "entropy"))))
    if not dual_form(problem).exact_projection:
        return "the dual schemes need an exact projection onto the dual domain"
    return _why_not_prox(prox, proxes)


def _why_not_prox(prox: str, offered: tuple[str, ...]) -> str | None:
    if prox == "default" or prox in offered:
        return None
    return f"prox={prox} is not offered here: choose from {', '.join(('default', *offered))}"


def note_cold_start(problem: Problem, run: Run) -> None:
    if not np.array_equal(run.w0, problem.start()):
        run.notes.append("the warm start was not used: a dual method starts from the centre of its domain")
