"""A regularizer of your own: the L1 norm on weights that may not be negative."""

import numpy as np

from riskbench import Regularizer


class PositiveL1(Regularizer):
    def value(self, w: np.ndarray) -> float:
        return float(w.sum()) if w.min() >= 0 else np.inf

    def prox(self, v: np.ndarray, step: float) -> np.ndarray:
        return np.maximum(v - step, 0)

    def dual_norm(self, v: np.ndarray) -> float:
        return max(float(v.max()), 0.0)
