import math
from fractions import Fraction

import numpy as np

from solvers import rounding


def test_a_lowered_sum_is_below_the_true_one_and_near_it():
    for parts in np.random.default_rng(0).normal(size=(200, 3)) * [1e8, 1.0, 1e8]:
        true = sum(map(Fraction, parts))
        assert true - Fraction(1e-5) < rounding.lower_sum(*parts) <= true
    assert rounding.lower_sum(math.inf, -math.inf) == -math.inf


def test_the_error_of_a_product_that_cancels_is_covered():
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    a, b = a + 1e9, b - b.mean()
    missed = abs(Fraction(a @ b) - sum(Fraction(p) * Fraction(q) for p, q in zip(a, b, strict=True)))
    assert 0 < missed <= rounding.dot_error(a, b)
