"""Tables for the terminal."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def aligned(rows: Iterable[Sequence[object]], indent: str = "") -> str:
    cells = [["".join(c if c.isprintable() else " " for c in str(value)) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True)) for row in cells)
    return "\n".join(indent + line.rstrip() for line in lines)


def budget_text(run: Mapping[str, Any]) -> str:
    budget = json.loads(run["config"])["budget"]
    units = {"seconds": "s", "iterations": "iterations"}
    parts = [f"{budget[key]:.12g} {unit}" for key, unit in units.items() if budget[key] is not None]
    return " or ".join(parts) or "no limit"
