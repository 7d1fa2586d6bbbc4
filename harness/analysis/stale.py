"""Which numbers, verdicts and figures rest on times that were taken before the clock was last corrected."""

from collections.abc import Iterable

from harness.analysis.record import TracedRecord
from harness.analysis.syntax import dotted, on_clock, parse
from harness.store.choice import is_stale

SIGN = "†"
MEANING = (
    "rests on times that were taken before a fault in riskbench's timing was corrected, and that may be "
    "several times too long. Iterations, passes and errors are not affected."
)


def reads_clock(expressions: Iterable[object]) -> bool:
    return any(on_clock(str(text), "passes") != dotted(parse(str(text))) for text in expressions)


def has_stale_times(expressions: Iterable[object], records: Iterable[TracedRecord]) -> bool:
    """Whether an expression reads a clock, and one of the runs has stale times."""
    return reads_clock(expressions) and any(is_stale(record.run) for record in records)
