"""Which quadratic model a step uses, and when its Hessian is sampled anew."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from solvers.linalg.data import Array
from solvers.methods.auto.working_set import hessian
from solvers.methods.auto.working_set.costs import LARGEST_HESSIAN, PATH_EXCESS, of_learning
from solvers.methods.auto.working_set.models import LassoModel, RidgeModel
from solvers.methods.auto.working_set.objective import Objective
from solvers.methods.auto.working_set.selection import WorkingSet
from solvers.methods.auto.working_set.sparse_model import SparseModel

#: A Hessian is stale once the curvatures of some watched rows have changed by this share, over all its steps.
DRIFT, WATCHED_ROWS = 0.6, 256
#: It is also stale, and the samples grow, where a step leaves this share of the gap.
SLOW = 0.4
#: Under the L1 norm the gap is of first order in the gradient, so below this gap a sample may cost more.
NEAR, NEAR_EFFORT = 0.1, 3.0
LASTING_EFFORT = 5.0  # So may one that will never be stale, for least squares in every weight.
#: Under l2, softmax gets a Hessian for each class where a whole one would cost more than so many passes.
WHOLE_PASSES = 16
#: Under the L1 norm, a sample has so many rows for each weight in use. Each change of the working set drops
#: what the Hessian has learnt from the steps, so a rough one would never be mended.
USED_ROWS = 8


class Progress(NamedTuple):
    """The relative gap, the share of it that the last step left, and the steps still needed at that rate."""

    gap: float
    rate: float = 0.0
    steps_left: float = np.inf


class Curvature:
    def __init__(self, objective: Objective, working_set: WorkingSet, has_l1: bool, seed: int) -> None:
        self.objective, self.working_set, self.has_l1, self._seed = objective, working_set, has_l1, seed
        self._dense: RidgeModel | LassoModel | None = None
        self._sparse: SparseModel | None = None
        #: The rows' curvatures to use next, where a path tells more than the last evaluation does.
        self.forecast: Array | None = None
        #: Whether the model is the risk itself, and whether any step has been slow.
        self.exact = self._has_slowed = False
        self._variables, self._watched = working_set.variables, np.zeros(0)
        #: The dense model's cost, the steps that it has served, and the growth of the samples.
        self._cost, self._steps, self._growth = 0.0, 0, 1.0

    @cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    def model(self, x: Array, progress: Progress) -> RidgeModel | LassoModel | SparseModel:
        working_set, risk, points = self.working_set, self.working_set.risk, x.shape[1]
        forecast, self.forecast = self.forecast, None
        curvatures = risk.curvatures
        if risk.outputs == 1:
            curvatures = curvatures[:, curvatures.shape[1] // 2] if forecast is None else forecast
        if working_set.is_sparse:
            self._sparse = self._sparse or SparseModel(risk, self.objective.scale, self._rng)
            self._sparse.use(working_set.variables, curvatures, working_set.expected)
            self.exact = False
            return self._sparse
        watch = slice(None, None, risk.n // WATCHED_ROWS + 1)
        is_new = self._variables is not working_set.variables
        if self._dense is None or is_new or self._is_stale(curvatures[watch], progress, points):
            self._variables, self._watched, self._steps = working_set.variables, curvatures[watch].copy(), 0
            effort = NEAR_EFFORT if self.has_l1 and progress.gap < NEAR else 1.0
            if self.objective.quadratic:
                effort = LASTING_EFFORT if self.working_set.is_complete else NEAR_EFFORT
            self._dense = self._new_model(curvatures, x, effort)
        self._steps, self._has_slowed = self._steps + 1, self._has_slowed or progress.rate > SLOW
        if isinstance(model := self._dense, LassoModel):
            if points == 1 or forecast is not None or self.objective.quadratic:
                model.ratios = None
            elif risk.dense or not self._has_slowed:
                totals = risk.curvatures[watch].sum(axis=0, dtype=np.float64)
                model.ratios = totals[:, None] / self._watched.sum()
            else:  # It costs half a pass, but a rare feature's curvature changes fast along a path.
                model.ratios = np.ascontiguousarray(risk.diagonals()[model.centring.at].T) / model.diagonal
        return model

    def _is_stale(self, watched: Array, progress: Progress, points: int) -> bool:
        of_step = self.working_set.risk.costs.of_pass(points)
        if isinstance(self._dense, LassoModel):
            of_step += self._dense.work + of_learning(len(self._dense.H))
        price = self._cost / of_step  # That of a new Hessian, in steps.
        if self.exact or progress.steps_left < price + 1:
            return False
        if progress.rate > SLOW and self._steps > price + 1:
            self._growth *= 1.5
            return True
        drift = float(np.abs(watched - self._watched).sum() / np.maximum(watched, self._watched).sum())
        return drift * self._steps > DRIFT * max(price / 3, 1.0)

    def _new_model(self, curvatures: Array, x: Array, effort: float) -> RidgeModel | LassoModel:
        risk, variables = self.working_set.risk, self.working_set.variables
        K, size, blocks, points = risk.outputs, len(variables.at), 1, x.shape[1]
        if K > 1 and not self.has_l1:
            limit = WHOLE_PASSES * risk.costs.of_pass() * (PATH_EXCESS if self.working_set.is_path else 1)
            too_dear = size > LARGEST_HESSIAN or risk.costs.of_hessian(size) > limit
            size, blocks = (size // K, K) if too_dear else (size, 1)
        count = self._growth * risk.costs.sample_size(size, points, effort / blocks)
        if self.has_l1 and K == 1:
            count = max(count, USED_ROWS * int(np.count_nonzero(x[:, -1])))
        self._cost = blocks * risk.costs.of_hessian(size, points, effort / blocks)
        self.exact = self.objective.quadratic and count >= risk.n
        if K == 1:
            grams = [self._gram(variables.features, curvatures, count)]
        elif blocks > 1:  # At the start, one block serves every class.
            own = (curvatures * (1 - curvatures)).T[:K]
            own = own if self._dense else own.mean(axis=0, keepdims=True)
            grams = [self._gram(variables.features[:size], curvatures, count) for curvatures in own]
        else:
            rows, weights = self._sample(np.float32(1 + 1e-6) - np.square(curvatures).sum(axis=1), count)
            grams = [
                hessian.gram(risk, variables.features, rows, weights, variables.classes, curvatures[rows])
            ]
        if self.has_l1:
            return LassoModel(variables, grams[0], risk, learns=not self.exact)
        return RidgeModel(variables, grams, risk)

    def _gram(self, features: Array, curvatures: Array, count: float) -> hessian.Gram:
        rows, weights = self._sample(curvatures, count)
        return hessian.gram(self.working_set.risk, features, rows, weights * curvatures[rows])

    def _sample(self, curvatures: Array, count: float) -> tuple[Array, Array]:
        risk = self.working_set.risk
        if count >= risk.n:
            return np.arange(risk.n), risk.weights
        given = np.ascontiguousarray(curvatures), risk.weights, risk.importances
        return hessian.sample(*given, count, self._rng.random())
