"""One family of cases for each problem in the configs.

Each module here has `FAMILIES`, which maps a problem's name to a function that draws a `Case` from a
generator. A problem that is in none is tried all the same, against its solvers' points alone.
"""

import importlib
import pkgutil
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial

import numpy as np

from benchmarks.differential.case import Case
from benchmarks.differential.harsh import draw
from benchmarks.differential.runs import catalog, problem_class


@cache
def families() -> dict[str, Callable[[np.random.Generator], Case]]:
    names = (f"{__name__}.{found.name}" for found in pkgutil.iter_modules(__path__))
    written = {key: item for name in names for key, item in importlib.import_module(name).FAMILIES.items()}
    return {name: written.get(name, partial(_unwritten, name)) for name in catalog().names("problem")}


def generator(family: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, *family.encode()])


def draw_case(family: str, seed: int) -> Case:
    return families()[family](generator(family, seed))


def _unwritten(problem: str, rng: np.random.Generator) -> Case:
    sample = draw(rng, problem_class(problem).task)
    return sample.case({"problem": problem}, lambda result: Decimal(result.objective), tuple)
