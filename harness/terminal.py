"""Tables for the terminal."""

import json
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tabulate import tabulate


def aligned(rows: Iterable[Sequence[object]], indent: str = "") -> str:
    """Columns as wide as they look, each cell as it was written and on one line."""
    cells = [["".join(c if c.isprintable() else " " for c in str(value)) for value in row] for row in rows]
    return textwrap.indent(tabulate(cells, tablefmt="plain", disable_numparse=True), indent)


def budget_text(run: Mapping[str, Any]) -> str:
    budget = json.loads(run["config"])["budget"]
    units = {"seconds": "s", "iterations": "iterations"}
    parts = [f"{budget[key]:.12g} {unit}" for key, unit in units.items() if budget[key] is not None]
    return " or ".join(parts) or "no limit"
