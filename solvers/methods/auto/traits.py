"""What the table in `linear` asks about a problem's loss and data."""

from typing import Any, TypeAlias

from solvers.losses.piecewise import PiecewiseLoss
from solvers.problems.linear.composite import Composite
from solvers.problems.multiclass.labels import LabelHinge

Linear: TypeAlias = Composite | LabelHinge

#: With few features the fallback is the quicker on a linear programme, unless there are so few entries that
#: its calls from Python are most of its time.
NARROW, SMALL = 100, 100_000
FEW_ROWS = 4  # With fewer for each feature, most rows may come to lie where the squared hinge is flat.
MANY_ROWS = 20  # With more, a sampled Hessian costs only a few passes.
STRONG = 3  # A ridge is so where a row's curvature is at most this multiple of λn.


def needs_few_sweeps(problem: Composite) -> bool:
    """Whether dual ascent would be done before a Hessian had repaid, under a ridge and for one λ.

    With few curved rows, a Hessian is mostly the ridge's and soon stale. Under a strong ridge, as with rows
    of unit length at C = 1, a step of ascent all but settles its row.
    """
    loss, X = problem.row_loss, problem.X
    if X.d <= NARROW or loss.quadratic or X.n >= MANY_ROWS * X.d:
        return False
    if X.n < X.d * (FEW_ROWS if isinstance(loss, PiecewiseLoss) and loss.task == "binary" else 1):
        return True
    curvature = problem.curvature * float(X.sampled_columns[1].sum())
    return curvature <= STRONG * problem.scaled_regularizer().strength * X.n


def is_programme_like(problem: Any) -> bool:
    """Whether it is a piecewise loss under the L1 norm, of a shape that suits proximal dual ascent."""
    penalty, X = problem.scaled_regularizer(), problem.X
    has_l1 = bool(penalty.weight) and penalty.norm is not None and penalty.norm.labels is None
    return _has_pieces(problem) and has_l1 and (X.d > NARROW or (X.nnz < SMALL and not problem.smooth))


def has_detour(problem: Composite) -> bool:
    """Whether ascent is to follow a stalled Newton's method, whose steps end as rows change their piece."""
    is_ridge = problem.scaled_regularizer().quadratic and problem.X.d > NARROW
    return is_programme_like(problem) or (is_ridge and _has_pieces(problem))


def _has_pieces(problem: Composite) -> bool:
    return isinstance(problem.row_loss, PiecewiseLoss) and not problem.row_loss.quadratic
