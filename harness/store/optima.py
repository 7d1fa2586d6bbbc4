"""Certified brackets around optima. They are keyed by data, problem and λ alone, and only tighten."""

import math
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from filelock import FileLock

from harness.store.files import OPTIMA, encode_record, read_record, write_atomically
from solvers.errors import SolverError


@dataclass(frozen=True)
class Bracket:
    lower: float = -math.inf
    upper: float = math.inf
    #: The largest budget with which a reference run fell short of its tolerance.
    seconds: float = 0.0
    #: What the problem measures at the best point, and the test set that it did so on.
    measure: dict[str, float] = field(default_factory=dict)
    test_digest: str = ""

    def measured(self, test_digest: str) -> dict[str, float]:
        same = test_digest == self.test_digest
        return {key: value for key, value in self.measure.items() if same or not key.startswith("test_")}


def read_bracket(results_dir: Path, optimum_id: str) -> Bracket | None:
    record = read_record(results_dir / OPTIMA / f"{optimum_id}.json")
    return Bracket(**{f.name: record[f.name] for f in fields(Bracket)}) if record else None


def tighten(results_dir: Path, optimum_id: str, new: Bracket, *, replace: bool = False) -> Bracket:
    """Store what is known after a reference run, and return it."""
    from solvers.driver import exceeds

    folder = results_dir / OPTIMA
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not replace and (old := read_bracket(results_dir, optimum_id)):
            best = min(new, old, key=lambda bracket: bracket.upper)
            lower, seconds = max(old.lower, new.lower), max(old.seconds, new.seconds)
            if exceeds(lower, best.upper):
                raise SolverError(
                    f"the optimum was certified in [{old.lower:.12g}, {old.upper:.12g}], and now in "
                    f"[{new.lower:.12g}, {new.upper:.12g}]: one is wrong (--force certifies it anew)"
                )
            new = Bracket(lower, best.upper, seconds, best.measure, best.test_digest)
        write_atomically(folder / f"{optimum_id}.json", encode_record(asdict(new)))
    return new


def bracket_columns(bracket: Bracket, test_digest: str) -> dict[str, float]:
    """A bracket as columns of a run. An end that is not known is NaN."""
    ends = {"optimum_lower": bracket.lower, "optimum_upper": bracket.upper}
    measures = {f"reference.{key}": value for key, value in bracket.measured(test_digest).items()}
    return {key: end if math.isfinite(end) else math.nan for key, end in ends.items()} | measures
