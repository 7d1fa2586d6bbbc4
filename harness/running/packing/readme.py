"""What a pack tells its reader: the one command, the tuned values and the versions of the packages."""

import json
import re
import shlex
from collections.abc import Iterable
from importlib import metadata

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.analysis.experiments import StoredExperiment
from harness.analysis.record import records_of
from harness.analysis.selection import grouped
from harness.analysis.wording import cell, column_name, listing, printable, solver_name
from harness.figures.tables.export import Table, markdown
from harness.running.invocation import Invocation
from harness.running.packing.own_files import OwnFiles
from harness.store.files import Record
from solvers.api.installed import providers


def reader_files(
    stored: StoredExperiment, commands: list[Invocation], own: OwnFiles, with_data: bool
) -> dict[str, str]:
    """Return README.md and requirements.txt."""
    versions, absent_modules = _installed(own.outside_modules)
    versions |= _versions(stored.records, absent_modules)
    made_by = f"riskbench {versions.pop('riskbench', '')}".strip()
    if commits := listing(run["commit"] for run in stored.records if run.get("commit")):
        made_by += f" (commit {commits})"
    if python := versions.pop("python", ""):
        made_by += f" with Python {python}"
    environment = Environment(
        loader=PackageLoader(__package__, "."), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"markdown": markdown, "code": _code}
    folders = {folder for one in commands for folder in one.config_dirs}
    readme = environment.get_template("README.md.jinja").render(
        name=stored.name,
        description=str(stored.description),
        runs=len(stored.records),
        made_by=f"{made_by}, on {listing(run['machine'] for run in stored.records)}",
        verify=shlex.join(["riskbench", "verify", stored.name, "--against", ".", "--rerun"]),
        commands=list(dict.fromkeys(printable(one.line) for one in commands)),
        lacks_configs=bool(folders - {name.partition("/")[0] for name in own.texts}),
        code=sorted(name for name in own.texts if name.endswith(".py")),
        absent_data=[place for place, file in own.data.items() if not (with_data and file)],
        absent_modules=absent_modules,
        tuned=_tuned(stored),
    )
    pins = "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))
    return {"README.md": readme, "requirements.txt": pins}


def _code(text: str) -> str:
    """Write a code span, which no backtick in the text can end."""
    fence = "`" + max(re.findall("`+", text), key=len, default="")
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def _versions(records: list[Record], absent_modules: list[str]) -> dict[str, str]:
    """The version of each package in the newest run that had it. A peer lists its own as `NAME VERSION`."""
    found: dict[str, str] = {}
    unpublished = {name for module in absent_modules for name in providers().get(module, ())}
    for record in sorted(records, key=lambda record: record["created"]):
        versions = json.loads(record.get("versions") or "{}")
        peers = re.findall(r"([\w.-]+) (\d+\.[\w.+!]+)", versions.pop("peer", ""))
        found |= {name: version for name, version in peers if name not in unpublished} | versions
    return found


def _installed(modules: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """Return the versions of the packages behind these modules, and the modules that came from no index.

    A package that was installed from a path or a URL may share its name with a stranger's on the index.
    """
    versions: dict[str, str] = {}
    absent = []
    for module in modules:
        packages = list(map(metadata.distribution, providers().get(module, ())))
        if packages and not any(package.read_text("direct_url.json") for package in packages):
            versions |= {package.name: package.version for package in packages}
        else:
            absent.append(module)
    return versions, absent


def _tuned(stored: StoredExperiment) -> str:
    keys = ["dataset", "problem", "lam"]
    tuned = [run for run in records_of(stored.runs, stored.traces[:0]) if run["tuned"]]
    rows = [
        [*(cell(run, key) for key in keys), solver_name(run), run["tuned"]]
        for run, *_ in grouped(tuned, [*keys, "label", "tuned"])
    ]
    rules = [f"Tuning: {rule}." for rule in dict.fromkeys(run["tuning_rule"] for run in tuned) if rule]
    return Table([*map(column_name, keys), "solver", "tuned to"], rows, rules).markdown() if rows else ""
