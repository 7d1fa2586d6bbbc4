import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from solvers.methods.kernel.water import pour, tilt


def highest_level(responses, tilts, volume):
    """Maximise γ over γ, b and ξ ≥ 0, with cᵢ + tiltᵢ·b + ξᵢ ≥ γ and Σξ ≤ volume."""
    n = len(responses)
    rows = np.block([[np.ones((n, 1)), -tilts[:, None], -np.eye(n)], [np.zeros(2), np.ones(n)]])
    bounds = [(None, None)] * 2 + [(0, None)] * n
    return -linprog(np.r_[-1, np.zeros(n + 1)], rows, np.r_[responses, volume], bounds=bounds).fun


basins = st.lists(st.integers(-3, 3).map(float) | st.integers(-999, 999).map(lambda v: v / 250), min_size=1)
volumes = st.sampled_from([0.0, 1e-30, 0.5, 3.0, 1000.0])


@given(basins, volumes)
def test_one_basin_matches_the_linear_program(floor, volume):
    heights = np.array(floor)
    level, covered = pour([heights], volume)
    assert level == pytest.approx(highest_level(floor, np.zeros(len(floor)), volume), abs=1e-8)
    assert heights[:covered].max() - 1e-12 <= level <= heights[covered:].min(initial=np.inf) + 1e-12


@given(basins, basins, volumes)
def test_two_basins_match_the_linear_program(positives, negatives, volume):
    responses, y = np.r_[positives, negatives], np.r_[np.ones(len(positives)), -np.ones(len(negatives))]
    heights = [np.array(positives), np.array(negatives)]
    water = pour(heights, volume)
    assert water.level == pytest.approx(highest_level(responses, y, volume), abs=1e-8)
    assert np.maximum(water.level - responses - y * tilt(*heights, water), 0).sum() <= volume + 1e-9


@given(st.integers(0, 10**6), st.integers(1, 2), st.integers(1, 4000), st.integers(0, 6))
def test_bisection_matches_sorting_whatever_the_guess(seed, count, guess, digits):
    rng = np.random.default_rng(seed)
    heights = [rng.normal(size=rng.integers(300, 3000)).round(digits) for _ in range(count)]
    ordered, pairs, volume = (
        [np.sort(basin) for basin in heights],
        min(map(len, heights)),
        10 ** rng.uniform(-2, 5),
    )
    levels = (volume + sum(basin[:pairs] for basin in ordered).cumsum()) / np.arange(1, pairs + 1) / count
    level, covered = pour(heights, volume, guess)
    assert [level, levels[covered - 1]] == pytest.approx([levels.min()] * 2)
    for basin, expected in zip(heights, ordered, strict=True):
        np.testing.assert_array_equal(np.sort(basin[:covered]), expected[:covered])
