import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from solvers.linalg.simplex import SimplexQP
from solvers.methods.bundle.planes import BLOCK, Planes


@given(st.integers(0, 10**6))
def test_growing_qp_meets_its_optimality_conditions(seed):
    """Small integers in few dimensions give repeated and dependent planes."""
    rng = np.random.default_rng(seed)
    A = rng.integers(-2, 3, size=(40, rng.integers(1, 12))) * 10.0 ** rng.integers(-2, 3)
    H, b = A @ A.T, rng.integers(0, 4, 40) * rng.choice([0.0, 0.1, 1.0])
    qp, kept = SimplexQP(40), []
    for t in range(40):
        if t == 25:
            which = np.flatnonzero((qp.alpha > 0) | (rng.random(25) < 0.5))
            qp.keep(which)
            kept = list(which)
        kept.append(t)
        qp.append(H[t, kept], b[t], float(t == 0))
        qp.solve()
        gradient = H[np.ix_(kept, kept)] @ qp.alpha - b[kept]
        assert qp.alpha.min() >= 0 and abs(qp.alpha.sum() - 1) < 1e-14
        assert qp.alpha @ gradient - gradient.min() <= 1e-13 * (H.max() + b.max())


def test_packed_planes_act_like_a_matrix():
    rng, size = np.random.default_rng(0), 2 * BLOCK + 7
    A = np.array(
        [rng.normal(size=size) * (rng.random(size) < share) for share in (0, 1, 0.01, 0.5, 0.2, 1e-4)]
    )
    planes, v = Planes(size, 8, 10**6), rng.normal(size=size)
    for slope in A:
        planes.append(slope)
    assert planes.words().sum() < 2.5 * size
    for kept in (np.arange(6), np.array([2, 3, 4, 5])):
        planes.keep(kept)
        np.testing.assert_allclose(planes.dot(v), A[kept] @ v, atol=1e-9)
        which = np.array([0, 2, 3])
        np.testing.assert_allclose(planes.combine(v[:3], which), v[:3] @ A[kept[which]], atol=1e-13)
