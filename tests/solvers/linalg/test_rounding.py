import math
from fractions import Fraction

import numpy as np

from solvers.api.labels import as_data
from solvers.linalg import rounding
from solvers.losses.quantile import Quantile
from solvers.losses.softmax import Softmax
from solvers.problems.linear.composite import composed
from solvers.problems.linear.intercepts import best_intercepts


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


def test_the_steepest_subgradient_ignores_the_length_of_a_tiny_direction():
    rng = np.random.default_rng(0)
    data = as_data(rng.normal(size=(12, 3)), rng.normal(size=12), "regression")
    here, p = composed(Quantile)(data, 0.1, intercept=True).at(np.zeros(3)), np.array([1.0, -2.0, 0.5])
    np.testing.assert_allclose(here.steepest(p * 2.0**-1060), here.steepest(p), atol=1e-12)


def test_intercepts_are_found_where_the_probabilities_are_saturated():
    rng = np.random.default_rng(0)
    y, shares = np.arange(22) % 4, np.full(22, 1 / 22)
    for _ in range(40):
        scores = rng.normal(size=(22, 4)) * 10 ** rng.uniform(2, 5, 4)
        fit = best_intercepts(Softmax(), scores, y, shares, rng.normal(size=4) * 1e3)
        assert fit.slack <= 1e-6 * fit.value
