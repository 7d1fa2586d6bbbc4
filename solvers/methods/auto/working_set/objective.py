"""J and its certificate at the points of one or several λ."""

import math
from typing import NamedTuple

from solvers.linalg.blocks import LANES, aligned_zeros
from solvers.linalg.data import Array
from solvers.linalg.rounding import error
from solvers.linalg.storage import is_ragged, visiting_order
from solvers.methods.auto.working_set.certificate import Constants, certify
from solvers.methods.auto.working_set.passes import (
    BLOCK_SCORES,
    RISK,
    SQUARES,
)
from solvers.methods.auto.working_set.risk import Point, Risk
from solvers.problems.linear.composite import Composite

MOST_COPIED = 4e6  # Ragged rows are put in order up to so many entries. Fresh memory for more is too dear.


class Penalties(NamedTuple):
    """The factors of the L1 norm and of ½‖w‖² for each point."""

    l1: Array
    l2: Array


class Certificate(NamedTuple):
    """For each point: J, a bound on the optimum over the features that were read, and J's L1 term."""

    objectives: Array
    bounds: Array
    norms: Array


class Objective:
    def __init__(self, problem: Composite, is_path: bool) -> None:
        self.quadratic = problem.row_loss.quadratic
        if problem.task != "multiclass" and (self.quadratic or not is_path):
            problem.X.keep_dense()
        may_copy = problem.X.nnz <= MOST_COPIED and not problem.X.is_dense
        if may_copy and is_ragged(problem.X.rows):
            problem = problem.with_rows_in(visiting_order(problem.X.rows, problem.n))
        self.whole = risk = Risk(problem)
        origin = risk.origin
        slope = math.sqrt(origin.means[SQUARES, 0])
        #: Roughly how far the scores have to move from w = 0.
        self.scale = float(origin.means[RISK, 0]) / slope if slope and origin.means[RISK, 0] > 0 else 1.0
        intercept = float(origin.x[-1, 0]) if risk.outputs == 1 else 0.0
        shape = risk.outputs, risk.width, risk.intercept
        # A lane's terms in one block, the blocks at their smallest, and then the lanes and the threads.
        terms = (
            BLOCK_SCORES / LANES + risk.n / risk.block_rows(max(risk.width, LANES)) + LANES + risk.X.threads
        )
        roundings = error(1.0, risk.n), error(1.0, min(terms, risk.n))
        self.constants = Constants(*shape, problem.curvature, *roundings, slope, intercept, risk.totals)

    def at(self, risk: Risk, x: Array, damping: float) -> Point:
        if x.size > risk.d + 1:
            x, unaligned = aligned_zeros(*x.shape), x
            x[:] = unaligned
        return risk.at(x, damping)

    def certificate(
        self, point: Point, penalties: Penalties, own: Risk, risk: Risk, gradient: Array
    ) -> Certificate:
        """The point is in the features of `own`, and the gradient in those of `risk`, which may be more."""
        columns = *risk.columns[1:], risk.factors, own.factors
        return Certificate(*certify(point.x, gradient, point.means, *penalties, *columns, self.constants))
