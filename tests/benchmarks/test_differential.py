from decimal import Decimal

import pytest

from benchmarks.differential.case import Outcome, verdicts


@pytest.mark.parametrize(
    ("status", "bound", "value", "verdict"),
    [
        ("converged", 0.5, "0.5000001", "converged"),
        ("stalled", 0.5000000000000001, "0.7", "false bound"),
        ("converged", 0.4, "0.500001", "false converged"),
        ("budget", 0.4, "0.7", "budget"),
    ],
)
def test_an_attained_value_decides_the_verdict(status, bound, value, verdict):
    outcome = Outcome(status, bound, Decimal(value), Decimal(value))
    assert verdicts({"tried": outcome}, Decimal("0.5")) == {"tried": verdict}
    witness = Outcome("budget", 0.0, Decimal("0.5"))
    assert verdicts({"tried": outcome, "other": witness}, Decimal(9))["tried"] == verdict
