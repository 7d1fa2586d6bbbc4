"""The value of an expression for one run: at each of its points, or as one number."""

import ast
import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from harness.analysis.interval import BLANK, UNDECIDED, Interval, combine, range_of
from harness.analysis.record import TracedRecord
from harness.analysis.syntax import dotted, names, parse
from harness.containers import group_by
from harness.store.packs import is_kept_target
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

_CONSTANTS = {"true": True, "false": False, "inf": math.inf}
_OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power},
    **{ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal},
    **{ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.USub: np.negative, ast.Not: np.logical_not},
    **{ast.And: np.logical_and, ast.Or: np.logical_or},
}
_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("log", "log2", "log10", "exp", "sqrt", "abs", "ceil", "floor")},
    **{"min": np.minimum, "max": np.maximum, "where": lambda *parts: np.where(*parts)[()]},
}
_REDUCTIONS: dict[str, Callable[[Array], Any]] = {
    **{"first": lambda values: values[0], "last": lambda values: values[-1]},
    **{"lowest": np.min, "highest": np.max, "mean": np.mean, "total": np.sum},
}


class _Unrecorded(Exception):
    """A cautious expression compared the points of a run with something that the run does not record."""


@dataclass
class Scope:
    record: TracedRecord
    #: The runs among which `of` looks.
    others: Sequence[TracedRecord] = ()
    #: Names that take precedence over the run's.
    given: Mapping[str, Any] = field(default_factory=dict)
    #: `of` takes the other run's repeat with this seed. If there is none, it takes the repeats' `average`.
    seed: int | None = None
    average: Callable[[list[float]], float] = statistics.median
    #: `of` adds the runs that it reads to this list.
    consulted: list[TracedRecord] = field(default_factory=list)
    #: Whether a comparison with a blank is undecided, as a claim needs, rather than false.
    cautious: bool = False
    pointwise: bool = False

    def value(self, text: object) -> Any:
        """Evaluate an expression to one number, interval or text for the run."""
        return self._checked(self._single, text)

    def along(self, text: object) -> Array:
        """Evaluate an expression at each of the run's points."""
        return self._checked(self._points, text)

    def holds(self, condition: object) -> bool:
        return condition is None or self.interval(condition).low > 0

    def interval(self, text: object) -> Interval:
        return self._checked(lambda node: Interval.of(self._single(node)), text)

    def _checked(self, evaluate: Callable[[ast.expr], Any], text: object) -> Any:
        tree = parse(str(text))
        try:
            with np.errstate(all="ignore"):
                return evaluate(tree)
        except _Unrecorded:
            return BLANK
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot work out {text!r}: does it use text as a number? ({error})") from error

    def _single(self, node: ast.expr) -> Any:
        return (replace(self, pointwise=False) if self.pointwise else self)._evaluate(node)

    def _points(self, node: ast.expr) -> Array:
        value = replace(self, pointwise=True)._evaluate(node)
        value = value.high if isinstance(value, Interval) else value
        return np.broadcast_to(np.asarray(value, dtype=float), (self.record.size,))

    def _evaluate(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=value):
                return float(value) if type(value) is int else value
            case ast.Name() | ast.Attribute():
                return self._look_up(dotted(node))
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [self._evaluate(item) for item in items]
            case ast.UnaryOp(op=op, operand=operand):
                return _apply(_OPERATORS[type(op)], self._evaluate(operand))
            case ast.BinOp(op=op, left=left, right=right):
                return _apply(_OPERATORS[type(op)], self._evaluate(left), self._evaluate(right))
            case ast.BoolOp(op=op, values=values):
                return _join(type(op), [self._evaluate(value) for value in values])
            case ast.Compare(left=left, ops=ops, comparators=rest):
                pairs = zip(ops, pairwise(map(self._evaluate, [left, *rest])), strict=True)
                return _join(ast.And, [self._compared(op, *pair) for op, pair in pairs])
        assert isinstance(node, ast.Call)
        return self._call(dotted(node.func), node.args)

    def _compared(self, op: ast.cmpop, left: Any, right: Any) -> Any:
        numbers = all(isinstance(part, float | np.ndarray | Interval) for part in (left, right))
        if not (self.cautious and numbers and (np.isnan(left).all() or np.isnan(right).all())):
            return _compare(op, left, right)
        if self.pointwise:
            raise _Unrecorded
        return UNDECIDED

    def _look_up(self, name: str) -> Any:
        for known in (self.given, _CONSTANTS):
            if name in known:
                return known[name]
        record = self.record
        if (self.pointwise or name not in record.run) and record.traces(name):
            return record.along(name) if self.pointwise else _reduce("last", record.along(name))
        value = record.run.get(name, math.nan)
        return float(value) if type(value) is int else value

    def _call(self, name: str, arguments: list[ast.expr]) -> Any:
        if name in _ELEMENTWISE:
            return _apply(_ELEMENTWISE[name], *map(self._evaluate, arguments))
        if name == "of":
            return self._of(*arguments)
        if name in ("time_to", "iterations_to"):
            default = parse("cpu_seconds" if name == "time_to" else "iteration")
            clock = self._points(arguments[1] if len(arguments) > 1 else default)
            return self.record.time_to(float(self._single(arguments[0])), clock)
        x, *rest = map(self._points, arguments)
        if name in _REDUCTIONS:
            return _reduce(name, x[rest[0] > 0] if rest else x)
        if name == "until":
            recorded = all(self.record.traces(n) or n in self.record.run for n in names(arguments[0]))
            kept = self._is_kept(arguments[0])
            return self.record.until(x > 0, rest[0], kept=kept) if recorded else math.nan
        if name in ("slope", "fit"):
            return _line(x, *rest)[name == "fit"]
        running = self._running(name, x)
        return running if self.pointwise else _reduce("last", running)

    def _is_kept(self, condition: ast.expr) -> bool:
        """Whether a thinned trace is sure to hold the first point that meets the condition."""
        match condition:
            case ast.Compare(
                ast.Name("suboptimality" | "relative_suboptimality" | "gap"), [ast.LtE()], [gap]
            ):
                return is_kept_target(Interval.of(self._single(gap)).high)
        return False

    def _running(self, name: str, x: Array) -> Array:
        if name == "previous":
            return np.r_[math.nan, x][:-1]
        if name == "summed":
            return np.nancumsum(x)
        if name == "recent":
            iteration = self.record.along("iteration")
            starts = np.searchsorted(iteration, 0.8 * iteration)
            return np.array([x[start : end + 1].mean() for end, start in enumerate(starts)])
        if name != "at_best":
            return (np.fmin if name == "least" else np.fmax).accumulate(x)
        objective = self.record.along("objective")
        improved = objective <= np.fmin.accumulate(objective)
        return x[np.maximum.accumulate(np.where(improved, np.arange(len(x)), 0))]

    def _of(self, condition: ast.expr, quantity: ast.expr) -> Any:
        counterparts, values = self._counterparts(condition), []
        self.consulted += counterparts
        for group in group_by(counterparts, lambda other: other.configuration).values():
            same = [other for other in group if self.seed is not None and other["seed"] == self.seed]
            scopes = (replace(self, record=other, given={}, consulted=[]) for other in same or group)
            values.append(combine((scope.interval(dotted(quantity)) for scope in scopes), self.average))
        best = combine(values, min)
        return best.low if best.exact or best.blank else best

    def _counterparts(self, condition: ast.expr) -> list[TracedRecord]:
        """Find the runs that meet the condition, and are like this one in all that it does not mention."""
        record, read = self.record, names(condition)
        topics = {name.split(".")[0] for name in read}
        free = {name.removeprefix("requested_") for name in read}
        fixed = [key for key in ("dataset", "lam", "problem", "machine") if key not in free]
        preferred = [] if topics & {"solver", "label", "block"} else ["solver", "label"]
        found = list(self.others)
        for key, value in ((key, record[key]) for key in fixed):
            found = [other for other in found if other.run.get(key) == value]
        found = [other for other in found if Interval.of(Scope(other)._single(condition)).low > 0]
        found = [other for other in found if other["solver"] == record["solver"] or not preferred]
        for key in preferred if "lam" in free else ("optimum_id", *preferred):  # Each λ has its own optimum.
            found = [other for other in found if other[key] == record[key]] or found
        return found


def _apply(function: Callable[..., Any], *arguments: Any) -> Any:
    if not any(isinstance(argument, Interval) for argument in arguments):
        return function(*arguments)
    if any(isinstance(argument, np.ndarray) and argument.ndim for argument in arguments):
        return function(*(part.high if isinstance(part, Interval) else part for part in arguments))
    return range_of(function, *arguments)


def _join(op: type, values: list[Any]) -> Any:
    return reduce(lambda left, right: _apply(_OPERATORS[op], left, right), values)


def _compare(op: ast.cmpop, left: Any, right: Any) -> Any:
    if isinstance(op, ast.In | ast.NotIn):
        if isinstance(right, str):
            found = isinstance(left, str) and left in right
        elif isinstance(right, list):
            found = _join(ast.Or, [False, *(_compare(ast.Eq(), left, item) for item in right)])
        else:
            found = False
        return found if isinstance(op, ast.In) else _apply(np.logical_not, found)
    if isinstance(op, ast.Eq | ast.NotEq) and (isinstance(left, str | None) or isinstance(right, str | None)):
        left, right = (None if part != part else part for part in (left, right))  # A blank equals None.
        return (left == right) == isinstance(op, ast.Eq)
    return _apply(_OPERATORS[type(op)], left, right)


def _reduce(name: str, values: Array) -> float:
    values = values[~np.isnan(values)]
    return float(_REDUCTIONS[name](values)) if len(values) else math.nan


def _line(y: Array, x: Array, selected: Array | float = 1.0) -> tuple[float, float]:
    """Return the slope and R² of the least-squares line."""
    keep = np.isfinite(x) & np.isfinite(y) & (selected > 0)
    if keep.sum() < 3:
        return math.nan, math.nan
    (xx, xy), (_, yy) = np.cov(x[keep], y[keep])
    return float(xy / xx), float(xy**2 / (xx * yy))
