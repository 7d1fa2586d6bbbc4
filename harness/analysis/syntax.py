"""The grammar of the expressions in figures and claims: a small part of Python's, never passed to `eval`."""

import ast
import copy
from functools import cache
from typing import Any, TypeVar

from harness.config.schema import shaped
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import nearest

T = TypeVar("T")
#: The numbers of arguments that each function takes.
ARITY = {
    **dict.fromkeys(("log", "log2", "log10", "exp", "sqrt", "abs", "ceil", "floor"), (1,)),
    **dict.fromkeys(("least", "most", "at_best", "previous", "summed", "recent", "iterations_to"), (1,)),
    **dict.fromkeys(("first", "last", "lowest", "highest", "mean", "total", "time_to"), (1, 2)),
    **dict.fromkeys(("min", "max", "until", "of"), (2,)),
    **dict.fromkeys(("slope", "fit"), (2, 3)),
    "where": (3,),
}
_NODES = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Load, ast.Call, ast.List, ast.Tuple),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.UnaryOp, ast.USub, ast.Not),
    *(ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.In, ast.NotIn),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)


class Text(str):
    """A field of text. YAML may have read it as a number, as it does `section: 5.1`."""


class Expression(str):
    """A field that holds an expression over the stored columns."""

    @property
    def columns(self) -> frozenset[str]:
        return names(parse(self))


class ColumnName(str):
    """A field that names one of a run's columns."""

    @property
    def columns(self) -> frozenset[str]:
        return frozenset({self})


def converted(content: Any, shape: type[T]) -> T:
    """Convert a mapping to a Struct that may have fields of the three types above."""
    return shaped("", content, shape, strict=False, dec_hook=_text_field)


def _text_field(kind: type[str], value: object) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f"expected text or a number, not {value!r}")
    if kind is Expression:
        parse(str(value))
    return kind(str(value).strip())


@cache
def parse(text: str) -> ast.expr:
    try:
        tree = ast.parse(" ".join(text.splitlines()).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError) as error:
        hint = " (inside YAML's {…} or […], quote it if it has a comma)" if "(" in text else ""
        raise InputError(f"cannot read the expression {text!r}{hint}") from error
    for node in ast.walk(tree):
        if not isinstance(node, _NODES) or (isinstance(node, ast.Attribute) and not _is_name(node)):
            hint = " (a power is written **)" if isinstance(node, ast.BitXor) else ""
            raise InputError(f"the expression {text!r} may not use {type(node).__name__}{hint}")
        if isinstance(node, ast.Call):
            _check_call(node, text)
    return tree


def _is_name(node: ast.expr) -> bool:
    return _is_name(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


def _check_call(call: ast.Call, text: str) -> None:
    name = ast.unparse(call.func)
    if name not in ARITY:
        raise InputError(f"unknown function {name} in {text!r}: {nearest(name, ARITY)}")
    if len(call.args) not in ARITY[name]:
        counts = " or ".join(map(str, ARITY[name]))
        raise InputError(f"{name} takes {counts} arguments, not {len(call.args)}, in {text!r}")


@cache
def dotted(node: ast.expr) -> str:
    return ast.unparse(node)


@cache
def names(node: ast.AST) -> frozenset[str]:
    """The columns that an expression reads."""
    if isinstance(node, ast.Name | ast.Attribute):
        return frozenset({dotted(node)}) - {"true", "false", "inf"}
    children = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return frozenset().union(*map(names, children))


def on_clock(text: str, clock: str) -> str:
    """The expression with this column wherever it reads seconds."""
    tree = copy.deepcopy(parse(text))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in ("cpu_seconds", "wall_seconds"):
            node.id = clock
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "time_to" and len(node.args) == 1:
            node.args.append(ast.Name(clock))
    return ast.unparse(tree)
