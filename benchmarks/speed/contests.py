"""Who is timed in each kind of case, and how each answer is checked."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import joblib
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, r2_score
from sklearn.svm import SVC, LinearSVC

import riskbench
from benchmarks.speed.certified import MAX_SECONDS, TOLERANCE, Certified, Linear
from benchmarks.speed.datasets import examples
from benchmarks.speed.timing import Contender, WrongAnswer
from solvers.peers.reruns import Attempt, Effort
from solvers.runtime.thread_limits import limited_threads

#: Our class and its arguments, and scikit-learn's counterpart. `LinearSVC()` squares the hinge.
ESTIMATORS = {
    "svm": ("LinearClassifier", {}, LinearSVC),
    "logistic": ("LinearClassifier", {"problem": "logistic"}, LogisticRegression),
    "ridge": ("LinearRegressor", {}, Ridge),
    "kernel svm": ("KernelClassifier", {}, SVC),
}


_CORES = os.sched_getaffinity(0) if sys.platform == "linux" else set()


class Contest(NamedTuple):
    ours: Contender
    #: For each group, a function that prepares the rival. None if no rival arrives.
    rivals: dict[str, Callable[[], Contender] | None]


def against_choice(case: Certified, choice: dict[str, Any] | None) -> Contest:
    if not choice or choice["lam"] != case.lams[-1]:
        raise riskbench.InputError("its peer has not been chosen: run with --search")
    excesses: dict[str | None, float] = {}

    def check(answer: Attempt) -> None:
        if (key := joblib.hash(answer)) not in excesses:  # The same answer has the same objective.
            excesses[key] = case.excess(answer, choice["bounds"])
        # Our certificate is against our own bound, which may lie a little above the stored one.
        if not excesses[key] <= 1.1 * TOLERANCE:
            raise WrongAnswer(f"it is {excesses[key]:.2g} from the optimum")

    def rival(group: str) -> Contender:
        chosen = choice["rivals"][group]
        fit = case.rivals()[group][chosen["name"]]().prepare()
        return Contender(chosen["name"], partial(fit, Effort(chosen["limit"], chosen["tolerance"])), check)

    call = case.ours(tol=TOLERANCE, max_seconds=MAX_SECONDS)
    ours = Contender("ours", call, lambda results: check(case.certified_answer(results)))
    return Contest(
        ours, {group: chosen and partial(rival, group) for group, chosen in choice["rivals"].items()}
    )


class Threads(Linear):
    """Two threads beside one, in wall seconds."""

    def contest(self) -> Contest:
        if sys.platform == "linux":  # Importing adelie has OpenMP pin this thread to one core.
            os.sched_setaffinity(0, _CORES)

        def check(results: list[Any]) -> None:
            with limited_threads(1):  # Otherwise BLAS would leave a thread spinning during the next call.
                excess = self.excess(self.certified_answer(results), [results[0].lower_bound])
            if not excess <= 1.01 * TOLERANCE:
                raise WrongAnswer("its objective is not the one that it certified")

        def on(threads: int) -> Contender:
            return Contender(
                f"threads={threads}", self.ours(tol=TOLERANCE, threads=threads), check, time.perf_counter
            )

        return Contest(on(2), {"threads": partial(on, 1)})


@dataclass(frozen=True)
class Estimator:
    """`fit` or `predict`, at each side's defaults. Ours must certify, and both must beat a constant."""

    data: str
    kind: str
    method: str = "fit"

    def __str__(self) -> str:
        return f"{self.kind} {self.method}"

    def contest(self) -> Contest:
        name, arguments, theirs = ESTIMATORS[self.kind]
        ours = self._contender("ours", partial(getattr(riskbench, name), **arguments))
        return Contest(ours, {self.method: partial(self._contender, theirs.__name__, theirs)})

    def _contender(self, name: str, make: Callable[[], Any]) -> Contender:
        X, y = examples(self.data)
        dummy, score = (
            (DummyRegressor, r2_score) if self.kind == "ridge" else (DummyClassifier, accuracy_score)
        )

        def check_predictions(predictions: Any, rows: slice = slice(None)) -> None:
            if not score(y[rows], predictions) > dummy().fit(X[rows], y[rows]).score(X[rows], y[rows]):
                raise WrongAnswer("it predicts no better than a constant")

        def check_fit(fitted: Any) -> None:
            if getattr(fitted, "status_", "converged") != "converged":
                raise WrongAnswer(f"it certified only a gap of {fitted.gap_:.2g}")
            rows = slice(None, None, 1 + len(y) // 1000)
            check_predictions(fitted.predict(X[rows]), rows)

        if self.method == "fit":
            return Contender(name, lambda: make().fit(X, y), check_fit)
        return Contender(name, partial(make().fit(X, y).predict, X), check_predictions)


_FIRST_FIT = """
import json, sys, time, joblib, riskbench
X, y = joblib.load(sys.argv[1])
estimator = getattr(riskbench, sys.argv[2])(**json.loads(sys.argv[3]))
began = time.process_time()
estimator.fit(X, y)
print(time.process_time() - began, estimator.status_)
"""


@dataclass(frozen=True)
class FirstFit:
    """A default `fit` in a new process with an empty cache of compiled code."""

    data: str
    kind: str

    def __str__(self) -> str:
        return f"{self.kind} first fit"

    def seconds(self) -> float | str:
        name, arguments, _ = ESTIMATORS[self.kind]
        with tempfile.TemporaryDirectory() as folder:
            (file,) = joblib.dump(examples(self.data), f"{folder}/examples")
            command = [sys.executable, "-c", _FIRST_FIT, file, name, json.dumps(arguments)]
            done = subprocess.run(
                command, env=os.environ | {"RISKBENCH_CACHE": folder}, capture_output=True, text=True
            )
        if done.returncode:
            return done.stderr.strip().rpartition("\n")[2] or f"it crashed with status {done.returncode}"
        seconds, status = done.stdout.split()[-2:]
        return float(seconds) if status == "converged" else f"it ended as {status}"
