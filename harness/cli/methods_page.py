"""Writes the manual's page of problems and solvers from the code: `make docs`."""

from collections.abc import Iterable, Mapping
from typing import Any

from harness.cli.listing import pairs
from harness.config.binding import bind_problem, candidates
from harness.config.catalog import Catalog, Spec
from harness.config.typed import keywords

_OPENING = """# Problems and solvers

`make docs` generates this page. `riskbench list pairs` prints the same pairs with your own plug-ins
and the installed peers. Each paper's page explains its options and settings."""


def page(catalog: Catalog) -> str:
    problems = [catalog.get("problem", name) for name in catalog.names("problem")]
    every = [catalog.get("solver", name) for name in catalog.names("solver")]
    ours = {spec["name"]: spec for spec in every if "requires" not in spec}
    fits = pairs(catalog).items()
    sections = {
        "Problems": _table(
            ["problem", "what it is", "options"],
            ([*_named(spec), _defaults(bind_problem(spec, {}).keywords)] for spec in problems),
        ),
        "Solvers": _table(
            ["solver", "what it is", "settings"],
            ([*_named(spec), _settings(catalog, spec)] for spec in ours.values()),
        ),
        "Which solver runs on which problem": _table(
            ["problem", "solvers"],
            ([f"`{title}`", ", ".join(f"`{n}`" for n in names if n in ours)] for title, names in fits),
        ),
        "Peers": _table(
            ["peer", "what it is", "to install it"],
            ([*_named(s), s["requires"].get("install", "")] for s in every if s["name"] not in ours),
        ),
    }
    return "\n\n".join([_OPENING, *(f"## {title}\n\n{table}" for title, table in sections.items())])


def _named(spec: Spec) -> list[str]:
    return [f"`{spec['name']}`", " ".join(spec["description"].split())]


def _settings(catalog: Catalog, spec: Spec) -> str:
    targets = candidates(catalog, spec["name"], {}) if "target" in spec else ()
    each = ({key: d for key, (_, d) in keywords(t.load()).items()} | preset for t, preset in targets)
    return "; or ".join(filter(None, map(_defaults, each)))


def _defaults(values: Mapping[str, Any]) -> str:
    words = {"None": "null", "True": "true", "False": "false"}
    return ", ".join(f"`{key}={words.get(str(value), value)}`" for key, value in values.items())


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    print(page(Catalog()))
