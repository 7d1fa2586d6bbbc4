"""The tables: every case with the worst first, and each group beside its target."""

import os
import platform
from statistics import geometric_mean
from typing import NamedTuple

from cpuinfo import get_cpu_info
from tabulate import tabulate

FIRST_FIT_SECONDS = 5.0


class Target(NamedTuple):
    title: str
    #: The least ratio that a case, and that the geometric mean, should have.
    worst: float | None = None
    mean: float | None = None


FAMILIES = {
    "logistic": "logistic",
    "softmax": "softmax",
    "least_squares": "least squares",
    "huber": "Huber",
    "squared_hinge": "squared hinge",
    "hinge": "hinge and multiclass hinge",
    "quantile": "quantile and ε-insensitive",
}
TARGETS = {
    **{group: Target(f"one λ, {title}", 1, 2) for group, title in FAMILIES.items()},
    "single": Target("one λ, all of these", 1, 3),
    "programmes": Target("linear programmes", 1, 2),
    "paths": Target("paths of 100 λ", 1, 2),
    "cross_validation": Target("five folds of 100 λ", 1, 3),
    "poisson": Target("one λ, Poisson", 1, 2),
    "fit": Target("estimators' fit", 1, 2),
    "predict": Target("estimators' predict", mean=1),
    "kernel_float64": Target("Gaussian SVM, against intelex in float64", 1.5),
    "kernel_float32": Target("Gaussian SVM, against intelex in float32", 1),
    "kernel_svc": Target("Gaussian SVM, against SVC under 10,000 rows", 1),
    "kernel_svc_large": Target("Gaussian SVM, against SVC from 10,000 rows", 6),
    "named": Target("auto, against our best named solver", 1 / 1.5),
    "threads": Target("two threads, against one", mean=1.6),
    "first_fit": Target(f"a first fit, against {FIRST_FIT_SECONDS:g} s", 1),
}


class Row(NamedTuple):
    """Each side has its seconds, or the reason that it has none."""

    case: str
    group: str
    rival: str
    theirs: float | str
    ours: float | str

    @property
    def ratio(self) -> float | None:
        """Above 1 we are ahead. It is 0 if we fail, and None if only the rival does."""
        if isinstance(self.ours, str):
            return 0.0
        return None if isinstance(self.theirs, str) else self.theirs / self.ours


def _cell(value: float | str | None) -> str:
    return value if isinstance(value, str) else "" if value is None else f"{value:.3g}"


def cases_table(rows: list[Row], style: str) -> str:
    ordered = sorted(rows, key=lambda row: (row.ratio is None, row.ratio))
    lines = [map(_cell, (row.ratio, row.case, row.ours, row.theirs, row.rival)) for row in ordered]
    return tabulate(lines, ["ratio", "case", "ours, s", "theirs, s", "against"], style, disable_numparse=True)


def groups_table(rows: list[Row], style: str) -> str:
    lines = []
    for group, target in TARGETS.items():
        if members := [row for row in rows if row.group in (FAMILIES if group == "single" else [group])]:
            lines.append([target.title, *_summary(members, target)])
    return tabulate(
        lines,
        ["group", "cases", "mean", "worst", "worst case", "target", "met"],
        style,
        disable_numparse=True,
    )


def _summary(rows: list[Row], target: Target) -> list[str]:
    """The mean is over the cases where both sides arrive. A case that we fail misses any target."""
    rated = [row for row in rows if row.ratio is not None]
    ratios = [row.ratio for row in rated if row.ratio]
    counts = {"failed": len(rated) - len(ratios), "with no rival": len(rows) - len(rated)}
    count = ", ".join([str(len(rows)), *(f"{number} {what}" for what, number in counts.items() if number)])
    wanted = ", ".join(
        f"{what} {_cell(least)}" for what, least in (("mean", target.mean), ("worst", target.worst)) if least
    )
    if not rated:
        return [count, "", "", "", wanted, ""]
    worst, mean = min(rated, key=lambda row: row.ratio), geometric_mean(ratios) if ratios else None
    met = worst.ratio and worst.ratio >= (target.worst or 0) and mean >= (target.mean or 0)
    return [
        count,
        _cell(mean),
        _cell(worst.ratio),
        worst.case.partition(": ")[2],
        wanted,
        "yes" if met else "no",
    ]


def markdown(rows: list[Row], command: str) -> str:
    machine = f"{get_cpu_info().get('brand_raw', platform.machine())} with {os.cpu_count()} cores"
    caption = f"`{command}`, on {machine}, {platform.system()} and Python {platform.python_version()}:"
    every_case = f"<details><summary>Every case</summary>\n\n{cases_table(rows, 'github')}\n\n</details>"
    return f"{caption}\n\n{groups_table(rows, 'github')}\n\n{every_case}\n"
