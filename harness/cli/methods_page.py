"""Writes the manual's page of problems and solvers from the code: `make docs`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from harness.cli.listing import pairs
from harness.config.catalog import Catalog, Spec
from solvers.api.binding import bind_problem, candidates, solvers_that_fit
from solvers.api.typed import default_keywords
from solvers.linalg.data import placeholder
from solvers.runtime.errors import InputError

_OPENING = """# Problems and solvers

`make docs` generates this page from the code. `riskbench list pairs` prints the same pairs, together with
your own plug-ins and the installed peers. The options and settings are explained in [Losses](losses.md),
[Kernel SVMs](kernels.md), [Structured outputs](structured.md) and [the papers](index.md#the-papers)."""
_BY_PROBLEM = """This table is for each problem's default regularizer. A problem that
[takes an intercept](losses.md#the-intercept) has the same solvers with one, unless a row says otherwise."""
_BY_PAIR = """This table is for the regularizers other than `l2`, with no intercept and no sample weights."""


def page(catalog: Catalog) -> str:
    problems = [catalog.get("problem", name) for name in catalog.names("problem")]
    regularizers = [catalog.get("regularizer", name) for name in catalog.names("regularizer")]
    every = [catalog.get("solver", name) for name in catalog.names("solver")]
    ours = {spec["name"]: spec for spec in every if "requires" not in spec}
    sections = {
        "Problems": _table(
            ["problem", "what it is", "options"],
            ([*_named(spec), _defaults(bind_problem(spec, {}, catalog).keywords)] for spec in problems),
        ),
        "Regularizers": _table(
            ["regularizer", "Ω(w)", "options"],
            (
                [*_named(spec), _defaults(default_keywords(resolve_name(*spec["target"]), 0))]
                for spec in regularizers
            ),
        ),
        "Solvers": _table(
            ["solver", "what it is", "settings"],
            ([*_named(spec), _settings(catalog, spec)] for spec in ours.values()),
        ),
        "Which solver runs on which problem": f"{_BY_PROBLEM}\n\n"
        + _table(["problems", "solvers"], _by_problem(catalog, ours)),
        "Losses and regularizers": f"{_BY_PAIR}\n\n"
        + _table(["losses", "regularizers", "solvers"], _by_pair(catalog, ours)),
        "Peers": _table(
            ["peer", "what it is", "to install it"],
            ([*_named(s), s["requires"].get("install", "")] for s in every if s["name"] not in ours),
        ),
    }
    return "\n\n".join([_OPENING, *(f"## {title}\n\n{table}" for title, table in sections.items())])


def _by_problem(catalog: Catalog, ours: Mapping[str, Spec]) -> Iterator[list[str]]:
    """Return the solvers for each problem. Problems that have the same ones share a row."""
    problems: dict[str, list[str]] = defaultdict(list)
    for title, names in pairs(catalog).items():
        alike = problems[_code(name for name in names if name in ours)]
        if title.split()[0] not in alike:  # A title is the problem's name, and perhaps `intercept=true`.
            alike.append(title)
    return ([_code(titles), solvers] for solvers, titles in problems.items())


def _by_pair(catalog: Catalog, ours: Mapping[str, Spec]) -> Iterator[list[str]]:
    """Return the solvers for each loss and regularizer. Pairs that have the same ones share a row."""
    losses: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in catalog.names("problem"):
        spec = catalog.get("problem", name)
        if spec.get("options") or "regularizer" not in bind_problem(spec, {}).keywords:
            continue
        regularizers = defaultdict(list)
        for regularizer in sorted(set(catalog.names("regularizer")) - {"l2"}):
            bound = bind_problem(spec, {"regularizer": regularizer})
            with suppress(InputError):  # The problem refuses this regularizer.
                problem = bound.problem(placeholder(bound.target.load().task), 0.1)
                fit = solvers_that_fit(catalog, problem, spec)
                regularizers[_code(solver for solver in fit if solver in ours)].append(regularizer)
        for solvers, alike in regularizers.items():
            losses[_code(alike), solvers].append(name)
    return ([_code(names), *key] for key, names in losses.items())


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _named(spec: Spec) -> list[str]:
    return [f"`{spec['name']}`", " ".join(spec["description"].split())]


def _settings(catalog: Catalog, spec: Spec) -> str:
    targets = candidates(catalog, spec["name"], {}) if "target" in spec else ()
    each = (default_keywords(target.load()) | preset for target, preset in targets)
    return "; or ".join(filter(None, map(_defaults, each)))


def _defaults(values: Mapping[str, Any]) -> str:
    words = {"None": "null", "True": "true", "False": "false"}
    return ", ".join(f"`{key}={words.get(str(value), value)}`" for key, value in values.items())


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    print(page(Catalog()))
