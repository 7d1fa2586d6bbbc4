"""The quick checks of arguments and rows, and what is kept between fits."""

from typing import Literal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import riskbench
from solvers.api import features
from solvers.api.typed import typed

X = np.sin(np.arange(140_000.0) ** 2).reshape(-1, 7)
FORMS = [np.array, np.asfortranarray, np.float32, sparse.csr_array, sparse.csc_matrix, pd.DataFrame]


@pytest.fixture(scope="module")
def regressor():
    return riskbench.LinearRegressor().fit(X[:50], X[:50, 0])


@pytest.mark.parametrize("form", FORMS)
def test_every_layout_gets_the_same_predictions(regressor, form):
    assert regressor.predict(form(X)) == pytest.approx(X @ regressor.coef_ + regressor.intercept_, abs=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("row", "value"), [(0, np.nan), (12_345, -np.inf), (19_999, np.nan)])
def test_a_bad_value_is_found_wherever_it_lies(regressor, form, row, value):
    bad = X.copy()
    bad[row, 5] = value
    with pytest.raises(riskbench.InputError, match=rf"X\[{row}, 5\] is {value}"):
        regressor.predict(form(bad))


def test_a_fit_reads_the_values_once(monkeypatch):
    read, check = [], features._are_valid
    monkeypatch.setattr(features, "_are_valid", lambda values: read.append(values) or check(values))
    riskbench.LinearRegressor().fit(X[:500], X[:500, :3])
    assert len(read) == 1


def test_an_option_that_equals_an_earlier_one_is_still_checked():
    riskbench.solve(X[:50], X[:50, 0], problem="least_squares", intercept=True)
    with pytest.raises(riskbench.InputError, match="'intercept' must be true or false, not 1"):
        riskbench.solve(X[:50], X[:50, 0], problem="least_squares", intercept=1)


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (1, float, 1.0),
        (1e3, int, 1000),
        (np.int8(3), int | None, 3),
        (np.True_, bool, True),
        (2**70, int, 2**70),
    ],
)
def test_a_value_takes_the_type_of_its_annotation(value, kind, expected):
    assert repr(typed("k", value, kind)) == repr(expected)


@pytest.mark.parametrize(
    ("value", "kind"),
    [(True, int), (1.5, int), ("1", float), (np.nan, float), (np.inf, int), ("any", int | Literal["all"])],
)
def test_a_value_of_another_type_is_refused(value, kind):
    with pytest.raises(riskbench.InputError, match="k must be a"):
        typed("k", value, kind)
