"""What the table in `linear` asks about a problem's loss and data."""

from typing import Any

import numpy as np

from solvers.linalg.data import Array
from solvers.losses.piecewise import PiecewiseLoss
from solvers.methods.auto.lagrangian.systems import LARGEST
from solvers.problems.linear.composite import Composite
from solvers.problems.multiclass.labels import LabelHinge

#: With few features the fallback is the quicker on a linear programme, unless there are so few entries that
#: its calls from Python are most of its time.
NARROW, SMALL = 100, 100_000
FEW_ROWS = 4  # With fewer for each feature, most rows may come to lie where the squared hinge is flat.
#: Dense columns are unscaled if a tenth have this many times the median mean square, in about so many rows.
UNSCALED, SAMPLED_ROWS = 100, 100
#: So is data if a fiftieth of its sparse entries have this many times the median square, or if one dense
#: column has ten times that.
DOMINANT = 3000
#: Where sparse entries are sampled. A fixed stride could keep to one column, where rows have one length.
_SCATTERED = np.arange(1000) * (5**0.5 - 1) / 2 % 1


def has_few_curved_rows(problem: Composite) -> bool:
    """Whether a Hessian would be mostly the ridge's, and soon stale."""
    loss, X = problem.row_loss, problem.X
    has_flat_part = isinstance(loss, PiecewiseLoss) and loss.task == "binary"
    return X.d > NARROW and not loss.quadratic and X.n < X.d * (FEW_ROWS if has_flat_part else 1)


def is_unscaled(problem: Composite | LabelHinge) -> bool:
    """Whether the features differ so much in size that ascent crawls."""
    X = problem.X.source
    if not isinstance(X, np.ndarray):  # A few raw numbers may stand beside many one-hot columns.
        return X.nnz > 0 and _excess(X.data[(X.nnz * _SCATTERED).astype(np.intp)] ** 2, 0.02) > DOMINANT
    sample = X[:: len(X) // SAMPLED_ROWS + 1]
    squares, can_factorise = np.einsum("ij,ij->j", sample, sample), min(problem.size, len(X)) <= LARGEST
    return _excess(squares, 0.0) > 10 * DOMINANT or (can_factorise and _excess(squares, 0.1) > UNSCALED)


def _excess(squares: Array, share: float) -> float:
    """How many times their median this share of the squares is at least. Zeros do not count."""
    squares = np.sort(squares[squares > 0])
    count = len(squares)
    return float(squares[-1 - int(share * count)] / squares[count // 2]) if count else 0.0


def is_programme_like(problem: Any) -> bool:
    """Whether it is a piecewise loss under the L1 norm, of a shape that suits proximal dual ascent."""
    penalty, X = problem.scaled_regularizer(), problem.X
    has_l1 = bool(penalty.weight) and penalty.norm is not None and penalty.norm.labels is None
    return _has_pieces(problem) and has_l1 and (X.d > NARROW or (X.nnz < SMALL and not problem.smooth))


def has_detour(problem: Composite) -> bool:
    """Whether ascent is to follow a stalled Newton's method, whose steps end as rows change their piece."""
    is_ridge = problem.scaled_regularizer().quadratic and problem.X.d > NARROW
    return is_programme_like(problem) or (is_ridge and _has_pieces(problem) and not is_unscaled(problem))


def _has_pieces(problem: Composite) -> bool:
    return isinstance(problem.row_loss, PiecewiseLoss) and not problem.row_loss.quadratic
