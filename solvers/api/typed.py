"""Checking arguments against their annotations with msgspec, and reading those from a signature."""

import inspect
import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", NoneType: "null"}


def typed(key: str, value: Any, kind: Any) -> Any:
    """The value as the annotation wants it: 1 is also a float, and 1e3 also a whole number.

    Annotations other than scalars and literals take anything.
    """
    plain = float(value) if type(value) is np.float64 else value
    if type(plain) is kind and plain == plain:
        return plain
    kinds = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    for option in kinds:
        if get_origin(option) is Literal:  # msgspec has no literals that are floats.
            if value in get_args(option):
                return value
        elif option not in _WORDS:
            return value
        else:
            with suppress(msgspec.ValidationError):
                return msgspec.convert(_built_in(value, option), option)
    words = (" or ".join(map(str, get_args(k))) if get_origin(k) is Literal else _WORDS[k] for k in kinds)
    raise InputError(f"{key} must be {' or '.join(words)}, not {value!r}")


def _built_in(value: Any, wanted: type) -> Any:
    """A scalar in the form that msgspec knows. NaN becomes a list, which no scalar type accepts."""
    if isinstance(value, np.bool_ | np.str_):
        return value.item()
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    if math.isnan(number := float(value)):
        return []
    return int(value) if wanted is int and number.is_integer() else number  # type: ignore[call-overload]


def bounded(key: str, value: Any, kind: Any, *, zero: bool = False) -> Any:
    """As `typed`, for a finite number above 0, or from 0 on with `zero`."""
    value = typed(key, value, kind)
    if value is not None and not (math.isfinite(value) and (value >= 0 if zero else value > 0)):
        raise InputError(f"{key} must be finite and {'at least' if zero else 'above'} 0, not {value!r}")
    return value


@cache
def keywords(target: Any, leading: int = 2) -> dict[str, tuple[Any, Any]]:
    """The annotation and default of each setting of a solver, or of each option of a problem's class.

    They follow the `leading` arguments, such as the data and λ. A problem has the options of its loss too.
    """
    found: dict[str, tuple[Any, Any]] = {}
    is_class = inspect.isclass(target)
    functions = (
        [vars(c)["__init__"] for c in target.__mro__ if "__init__" in vars(c)] if is_class else [target]
    )
    for function in functions:
        parameters = list(inspect.signature(function).parameters.values())
        try:
            hints = get_type_hints(function)
        except (NameError, TypeError):
            hints = {}
        for position, p in enumerate(parameters):
            if p.default is not p.empty and position >= leading + is_class:
                found.setdefault(p.name, (hints.get(p.name, Any), p.default))
        if loss := function.__qualname__ == "Composite.__init__" and getattr(target, "loss_type", None):
            found = keywords(loss, 0) | found
        if all(p.kind is not p.VAR_KEYWORD for p in parameters):
            break
    return found


def default_keywords(target: Any, leading: int = 2) -> dict[str, Any]:
    return {key: default for key, (_, default) in keywords(target, leading).items()}


def complete(target: Any, given: Mapping[str, Any], what: str, leading: int = 2) -> dict[str, Any]:
    """Every keyword of the target: the given ones checked, and the others at their defaults."""
    known = keywords(target, leading)
    for key in given:
        if key not in known:
            raise unknown(f"{what}:", key, known)
    return {
        key: typed(f"the {what} '{key}'", given[key], kind) if key in given else default
        for key, (kind, default) in known.items()
    }
