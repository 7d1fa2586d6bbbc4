"""How often the 95% intervals of `riskbench compare` hold the true ratio: `python -m benchmarks.coverage`.

Costs are log-normal unless said, and the true ratio is 1, so that any verdict but "not shown" is false.
"""

import math
from dataclasses import dataclass

import numpy as np

from benchmarks.common import heading, row
from harness.analysis.interval import TAIL, Interval
from harness.analysis.ratios import ANYTHING, Estimate, deciding, ratio_of_medians, summary

TRIALS = 1000


@dataclass
class Setting:
    name: str
    datasets: int = 1
    #: Of each dataset. Among several datasets, they share most of their ratio.
    cases: int = 1
    #: For the solver and the baseline: the seeds, and the standard deviation of the log cost over them.
    seeds: tuple[int, int] = (3, 3)
    noise: tuple[float, float] = (0.3, 0.3)
    #: A cost above this is only known to be above it.
    budget: float = math.inf
    heavy_tails: bool = False
    #: With several baselines, a trial counts only if the intervals of all of them hold 1.
    baselines: int = 1


SETTINGS = [
    Setting("1 case, 2 seeds", seeds=(2, 2)),
    Setting("1 case, 3 seeds"),
    Setting("1 case, 20 seeds", seeds=(20, 20)),
    Setting("1 case, 5 seeds, one solver 6 times as noisy", seeds=(5, 5), noise=(0.6, 0.1)),
    Setting("1 case, 5 seeds against 1", seeds=(5, 1)),
    Setting("1 case, 5 seeds, a quarter of the runs miss", seeds=(5, 5), budget=1.22),
    Setting("1 dataset, 4 cases", cases=4),
    Setting("3 datasets", datasets=3),
    Setting("3 datasets, 4 like cases each", datasets=3, cases=4),
    Setting("12 datasets, 4 like cases each", datasets=12, cases=4),
    Setting("12 datasets, heavy tails", datasets=12, heavy_tails=True),
    Setting("12 datasets, a tenth of the runs miss", datasets=12, budget=2.7),
    Setting("1 case, 3 seeds, 5 baselines", baselines=5),
    Setting("6 datasets, 5 baselines", datasets=6, baselines=5),
]


def simulate(setting: Setting, rng: np.random.Generator) -> list[list[Estimate]]:
    """For each baseline of a made-up comparison: the geometric mean, the median, and the one that decides."""
    draw = (lambda size: rng.standard_t(2, size)) if setting.heavy_tails else rng.standard_normal
    datasets, tail = np.repeat(range(setting.datasets), setting.cases), TAIL / setting.baselines

    def costs(side: int) -> list[list[Interval]]:
        effects = draw(setting.datasets)[datasets] * (setting.datasets > 1)
        effects += 0.3 * draw(len(datasets)) * (setting.cases > 1)
        noise = setting.noise[side] * rng.standard_normal((len(datasets), setting.seeds[side]))
        return [
            [_seen(c, setting.budget) for c in case] for case in np.exp(effects[:, None] / 2**0.5 + noise)
        ]

    ours, found = costs(0), []
    for _ in range(setting.baselines):
        estimates = [ratio_of_medians(*case, tail) for case in zip(ours, costs(1), strict=True)]
        both = summary(estimates, datasets.tolist(), tail)
        found.append([*both, deciding(*both)])
    return found


def _seen(cost: float, budget: float) -> Interval:
    return Interval.of(cost) if cost <= budget else Interval(budget, math.inf)


def coverage(setting: Setting, trials: int) -> list[float]:
    """For each estimate of `simulate`, the share of intervals that hold 1. NaN if it has none."""
    rng = np.random.default_rng(0)
    found = [simulate(setting, rng) for _ in range(trials)]
    ends = np.array([[[e.interval or ANYTHING for e in each] for each in trial] for trial in found])
    shares = ((ends[..., 0] <= 1) & (ends[..., 1] >= 1)).all(axis=1).mean(axis=0)
    return [float(share) if e.interval else math.nan for share, e in zip(shares, found[0][0], strict=True)]


if __name__ == "__main__":
    heading("setting", "geometric mean", "median", "false verdicts")
    for setting in SETTINGS:
        mean, middle, decided = coverage(setting, TRIALS)
        row(setting.name, *("–" if math.isnan(x) else f"{x:.1%}" for x in (mean, middle, 1 - decided)))
