"""The cases of Poisson regression."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from benchmarks.speed.certified import Linear
from benchmarks.speed.datasets import examples


class Poisson(Linear):
    """One λ. Distances from the optimum are relative to half the deviance, as our `tol` is."""

    def ours(self, **limits: Any) -> Callable[[], list[Any]]:
        call, y = super().ours(**limits), examples(self.data)[1]
        perfect = float(np.mean(y - special.xlogy(y, y)))

        def as_deviance() -> list[Any]:
            (result,) = call()
            result.objective, result.lower_bound = result.objective - perfect, result.lower_bound - perfect
            return [result]

        return as_deviance
