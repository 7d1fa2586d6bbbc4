"""The words on figures: names of quantities, of settings and of datasets."""

import ast
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from harness.analysis.record import TracedRecord
from harness.analysis.relabel import without_suffix
from harness.analysis.syntax import dotted, parse

_QUANTITIES = {
    "cpu_seconds": "CPU seconds",
    "wall_seconds": "wall seconds",
    "iteration": "iterations",
    "passes": "passes over the data",
    "objective": "objective J",
    "suboptimality": "J − J*",
    "relative_suboptimality": "(J − J*) / |J*|",
    "gap": "duality gap",
    "test_accuracy": "test accuracy (%)",
    "test_mse": "test mean squared error",
    "lam": "λ",
    "n_samples": "training examples",
    "label": "solver",
    "requested_dataset": "dataset",
    "problem_label": "problem",
}
_PHRASES = {"least": "least {} so far", "most": "greatest {} so far", "at_best": "{}, best iterate"}
DATASET_COLUMNS = ("requested_dataset", "dataset", "dataset_label")
_NAMED_GROUPS = {"label": "solver", "solver": "solver", "problem": "problem", "problem_label": "problem"}
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def short(value: float) -> str:
    """Write a number as a paper would: 0.02, 10⁻⁴, 3×10⁻⁶, 2⁻¹⁷."""
    fraction, bits = math.frexp(value)
    if fraction == 0.5 and bits < -4:
        return "2" + str(bits - 1).translate(RAISED)
    if value == 0 or not math.isfinite(value) or 1e-2 <= abs(value) < 1e4:
        return f"{value:.6g}".replace("-", "−")
    return _with_power(value)


def _with_power(value: float) -> str:
    mantissa, exponent = f"{value:.3e}".split("e")
    factor = f"{float(mantissa):g}×".replace("-", "−")
    return ("" if factor == "1×" else factor) + power(int(exponent))


def power(exponent: int) -> str:
    return "10" + str(exponent).translate(RAISED)


def percentage(target: float) -> str:
    return f"{100 * target:g}%" if target >= 0.01 else short(target)


def column_name(name: str) -> str:
    return _QUANTITIES.get(name, name.split(".")[-1].replace("_", " "))


def quantity(expression: object) -> str:
    """Put an expression into words, for an axis or a column."""
    node = parse(str(expression))
    if isinstance(node, ast.Name | ast.Attribute):
        return column_name(dotted(node))
    if isinstance(node, ast.Call):
        function, (first, *rest) = dotted(node.func), [ast.unparse(part) for part in node.args]
        if function in _PHRASES or (function == "last" and not rest):
            return _PHRASES.get(function, "{}").format(quantity(first))
        if function in ("time_to", "iterations_to") and isinstance(node.args[0], ast.Constant):
            clock = rest[0] if rest else "cpu_seconds" if function == "time_to" else "iteration"
            return f"{quantity(clock)} to {percentage(float(first))}"
        if function == "until":
            return f"{quantity(rest[0])} until {first.replace('<=', '≤').replace('>=', '≥')}"
    return str(expression)


def is_in_seconds(expression: object) -> bool:
    return quantity(expression).startswith((_QUANTITIES["cpu_seconds"], _QUANTITIES["wall_seconds"]))


def dataset_name(record: TracedRecord, options: bool = True) -> str:
    name = _reworded(record, "dataset", str(record["dataset_label"] or record["dataset"]))
    original = record.stands_in_for and record.wording.get(record["requested_dataset"], record.stands_in_for)
    if not options:
        name = without_settings(name, [key for key in record.run if key.startswith("dataset.")])
    return f"{name} (stand-in for {original})" if original and "stand-in" not in name else name


def cell(record: TracedRecord, key: str) -> str:
    """The value of a run's column, in words."""
    if key in DATASET_COLUMNS:
        return dataset_name(record, options=key != "requested_dataset")
    value: Any = (record["problem_label"] if key == "problem" else None) or record[key]
    if key in _NAMED_GROUPS and value is not None:
        return _reworded(record, _NAMED_GROUPS[key], str(value))
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e9 else short(value)
    return "default" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def column_of(records: Sequence[TracedRecord], key: str) -> list[str]:
    """The cells of several runs. If one number is written with a power of ten, they all are."""
    cells = [cell(record, key) for record in records]
    numbers = [record[key] for record in records]
    if all(isinstance(n, float) and 0 < n < math.inf for n in numbers) and any("10⁻" in c for c in cells):
        return [c if c.startswith("2⁻") else _with_power(n) for c, n in zip(cells, numbers, strict=True)]
    return cells


def solver_name(record: TracedRecord) -> str:
    """The run's label, less the settings that were tuned."""
    return without_settings(cell(record, "label"), re.findall(r"(\w+)=", record["tuned"] or ""))


def with_tuned_values(label: str, records: Iterable[TracedRecord]) -> str:
    """Put the values in a label such as `SGD (step=tuned)`, if these runs all have the same ones."""
    if len(chosen := {record["tuned"] or "" for record in records}) > 1:
        return label
    settings = {setting.partition("=")[0]: setting for setting in chosen.pop().split(", ")}
    return re.sub(r"(\w+)=tuned", lambda found: settings.get(found[1], found[0]), label)


def _reworded(record: TracedRecord, group: str, label: str) -> str:
    """The figure's own wording for a whole label, or for the name that comes before its settings."""
    if label in record.wording:
        return record.wording[label]
    name = next((n for n in (without_suffix(label), record[group]) if n in record.wording), None)
    return label if name is None else record.wording[name] + label.removeprefix(without_suffix(label))


def describe(record: TracedRecord, keys: Iterable[str]) -> str:
    """The values of some of a run's columns, such as `adult9, λ = 10⁻⁴`."""
    bare = (*DATASET_COLUMNS, "problem", "problem_label", "solver", "label", "machine", "block")
    parts = (
        cell(record, key) if key in bare else f"{column_name(key)} = {cell(record, key)}" for key in keys
    )
    return ", ".join(dict.fromkeys(parts))


def without_settings(label: str, keys: Iterable[str]) -> str:
    """A label such as `AGM (scheme=dual, epsilon=0.1)`, less some of the settings in its brackets."""
    name, _, settings = label.removesuffix(")").rpartition(" (")
    dropped = {key.split(".")[-1] for key in keys}
    parts = settings.split(", ")
    kept = [part for part in parts if "=" not in part or part.partition("=")[0] not in dropped]
    return label if not name or kept == parts else f"{name} ({', '.join(kept)})" if kept else name


def settings_of(records: Iterable[TracedRecord], keys: Sequence[str] = ("dataset",), most: int = 5) -> str:
    """Name some runs in brief, as in `adult9 (λ = 10⁻⁵, 10⁻⁴); web8 (λ = 10⁻⁵)`."""
    found: dict[str, dict[str, None]] = {}
    for record in sorted(records, key=lambda record: record["lam"]):
        found.setdefault(" on ".join(cell(record, key) for key in keys), {})[cell(record, "lam")] = None
    return listing((f"{name} (λ = {', '.join(lams)})" for name, lams in found.items()), most)


def printable(text: str) -> str:
    """Make a text one line, without control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def in_brief(reason: str) -> str:
    """Why a run is missing, without the advice that follows. The report gives the whole."""
    if re.match(r"dataset \S+ is not in |could not download ", reason):
        return "the data was not at hand"
    return textwrap.shorten(reason.strip().partition("\n")[0], 120, placeholder=" …")


def listing(items: Iterable[str], most: int = 6) -> str:
    distinct = list(dict.fromkeys(items))
    more = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return "; ".join(distinct[:most]) + more
