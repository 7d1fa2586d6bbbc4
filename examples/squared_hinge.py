"""A loss of your own, from its value and a subgradient."""

import numpy as np

from riskbench import Loss


class SquaredHinge(Loss):
    """The mean of max(0, 1 − yᵢfᵢ)²."""

    risk_floor = 0.0
    smooth = True

    def loss(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        slack = np.maximum(1 - self.y * scores, 0)
        return float(slack @ slack) / self.n, -2 * slack * self.y / self.n
