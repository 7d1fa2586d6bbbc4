import numba
import numpy as np

from solvers.linalg.elementary import exp_and_expm1, exp_negative, log1p_positive, log1p_unit, log_positive


@numba.njit
def both(powers, fractions):
    return np.array([exp_negative(x) for x in powers]), np.array([log1p_unit(x) for x in fractions])


def test_they_are_right_to_a_few_units_in_the_last_place():
    rng = np.random.default_rng(0)
    powers = -np.r_[0.0, 600 * rng.random(10_000), 10.0 ** rng.uniform(-30, 1, 10_000)]
    fractions = np.r_[1.0, rng.random(10_000), 10.0 ** rng.uniform(-250, 0, 10_000)]
    exponentials, logarithms = both(powers, fractions)
    assert np.abs(exponentials / np.exp(powers.astype(np.longdouble)) - 1).max() < 3e-16
    assert np.abs(logarithms / np.log1p(fractions.astype(np.longdouble)) - 1).max() < 5e-16


def test_the_ends_of_their_ranges():
    exponentials, logarithms = both(np.array([-np.inf, -1e300, -601.0, np.nan]), np.array([0.0]))
    assert not exponentials[:3].any() and np.isnan(exponentials[3]) and logarithms[0] == 0


@numba.njit
def of_either_sign(powers, numbers):
    return [exp_and_expm1(x) for x in powers], [(log_positive(x), log1p_positive(x)) for x in numbers]


def test_those_for_any_argument_are_as_accurate():
    rng = np.random.default_rng(0)
    powers = rng.choice([-1, 1], 10_000) * 10.0 ** rng.uniform(-30, 2.7, 10_000)
    numbers = np.r_[1.0, 10.0 ** rng.uniform(-300, 300, 5000), 3 * rng.random(5000)]
    pairs, logarithms = of_either_sign(powers, numbers)
    exponentials, excesses = np.transpose(pairs)
    np.testing.assert_allclose(exponentials, np.exp(powers), rtol=5e-16)
    np.testing.assert_allclose(excesses, np.expm1(powers), rtol=1e-15)
    np.testing.assert_allclose(np.transpose(logarithms)[0], np.log(numbers), rtol=5e-16, atol=3e-16)
    np.testing.assert_allclose(np.transpose(logarithms)[1], np.log1p(numbers), rtol=7e-16)
