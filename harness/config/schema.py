"""Checking what users write against typed Structs, with errors that name the file, the key and the cause."""

import re
import sys
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta, inspect

from solvers.runtime.errors import InputError
from solvers.runtime.spelling import nearest, unknown

#: The common types of a field. Each description completes the sentence "… must be".
Flag: TypeAlias = Annotated[bool, Meta(description="true or false")]
Count: TypeAlias = Annotated[int, Meta(ge=1, description="a whole number of 1 or more")]
Whole: TypeAlias = Annotated[int, Meta(ge=0, description="a whole number of 0 or more")]
Positive: TypeAlias = Annotated[float, Meta(gt=0, le=sys.float_info.max, description="a positive number")]
Share: TypeAlias = Annotated[float, Meta(ge=0, lt=1, description="at least 0 and below 1")]
Pair: TypeAlias = Annotated[tuple[Any, Any], Meta(description="a list of two numbers, expressions or nulls")]
Names: TypeAlias = Annotated[list[str], Meta(description="a list of names")]
Mappings: TypeAlias = Annotated[list[dict[Any, Any]], Meta(description="a list of mappings")]
Labels: TypeAlias = Annotated[
    dict[str, Annotated[str, Meta(min_length=1)]],
    Meta(description="a mapping from names to their wording, such as {bmrm: Bundle}"),
]
Scale: TypeAlias = Literal["quick", "standard", "paper"]


def shaped(where: str, content: Any, shape: Any, *, strict: bool = True, dec_hook: Any = None) -> Any:
    """Convert a mapping to a Struct or a dataclass, or raise an `InputError` that begins with `where`.

    The error suggests the key that a misspelt one was meant to be. Where a field's type is a `Literal` or has
    a description, the error uses those words. Without `strict`, 1e3 also counts as a whole number.
    `dec_hook` is msgspec's, and builds the fields of types that it does not know.
    """
    try:
        return msgspec.convert(content, shape, strict=strict, dec_hook=dec_hook)
    except msgspec.ValidationError as error:
        cause = _explained(str(error), content, shape)
        raise InputError(f"{where}: {cause}" if where else cause) from None


def checked(key: str, value: Any, kind: Any) -> Any:
    """Convert a single value, as `shaped` would if it were the field `key`."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise InputError(_described(key, value, inspect.type_info(kind)) or f"{key}: {error}") from None


def _explained(message: str, content: Mapping[str, Any], shape: Any) -> str:
    types = {field.encode_name: field.type for field in getattr(inspect.type_info(shape), "fields", ())}
    if stray := re.fullmatch(r"Object contains unknown field `([^`]*)`", message):
        return str(unknown("key", stray[1], types))
    path = message.rpartition(" - at `$.")[2].removesuffix("`")
    key = path if path in types else path.partition("[")[0]
    return (key in types and _described(key, content[key], types[key])) or message.replace("`$.", "`")


def _described(key: str, value: Any, kind: inspect.Type) -> str | None:
    """Say what the value should have been, if its type has words for that."""
    for option in getattr(kind, "types", [kind]):
        if words := (getattr(option, "extra_json_schema", None) or {}).get("description"):
            return f"{key} must be {words}, not {value!r}"
        if isinstance(option, inspect.LiteralType):
            return f"{key} cannot be {value}: {nearest(value, map(str, option.values))}"
    return None
