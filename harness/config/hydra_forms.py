"""Hydra's own keys, and experiment files in its `# @package _global_` form, as overrides of ours."""

from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatch
from typing import Any

from harness.config.grammar import written
from harness.containers import listed
from solvers.runtime.errors import InputError

JOBS = "hydra.launcher.n_jobs"
PARAMS = "hydra.sweeper.params"
#: What these ask for is so already: riskbench sweeps, keeps no logs and stays in its folder.
_NEEDLESS = (
    *("hydra/sweeper=basic", "hydra.mode=*", "hydra.verbose=*", "hydra.job.chdir=false"),
    *("hydra/*_logging=*", "hydra.output_subdir=null", "hydra/launcher=joblib"),
    *("hydra.launcher.backend=loky", "hydra.launcher.prefer=processes", "hydra.launcher.verbose=*"),
)
_INSTEAD = {
    "hydra/launcher=*": "write hydra/launcher=joblib or --jobs N, or for a cluster --scheduler ADDRESS",
    "hydra.launcher.*": f"write {JOBS}=N or --jobs N, or for a cluster --scheduler ADDRESS",
    "hydra?sweeper*": "sweep a grid, such as solver.step=logspace(-3,0,4), and add tune=solver.step",
    "hydra.run.*": "write --results-dir DIR, and name=NAME for the folder of the figures",
    "hydra.sweep.*": "write --results-dir DIR, and name=NAME for the folder of the figures",
    "hydra.job.name=*": "write name=NAME",
    "hydra.job.env_*": "set the variable in the shell, or for the number of threads write threads=N",
    "hydra.searchpath=*": "write --config-dir DIR",
    "*": "leave it out",
}


def is_hydras(key: str) -> bool:
    return key.startswith(("hydra.", "hydra/"))


def translated(key: str, value: Any) -> list[str]:
    """Return the overrides that one of Hydra's own keys stands for."""
    if key.startswith(f"{PARAMS}."):
        sweep = value if isinstance(value, str) else written(value)
        return [f"{key.removeprefix(f'{PARAMS}.')}={sweep}"]
    text = f"{key}={written(value)}"
    if text == "hydra/launcher=basic":
        return [f"{JOBS}=1"]
    if any(fnmatch(text, pattern) for pattern in _NEEDLESS):
        return []
    advice = next(advice for pattern, advice in _INSTEAD.items() if fnmatch(text, pattern))
    raise InputError(f"riskbench cannot follow {text}: {advice}")


def flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Turn `budget={seconds:5}` into `budget.seconds=5`. The value of a setting or an option stays whole."""
    if isinstance(value, Mapping) and ("." not in key or is_hydras(key)):
        for inner, item in value.items():
            yield from flattened(f"{key}.{inner}", item)
    else:
        yield key, value


def as_overrides(keys: Mapping[str, Any], inherited: Callable[[str], list[str]]) -> list[str]:
    """Turn a file's defaults list and keys into overrides, in the order in which Hydra applies them."""
    entries = keys.get("defaults") or []
    if not isinstance(entries, list):
        raise InputError("`defaults` must be a list")
    pairs = dict(pair for key in keys if key != "defaults" for pair in flattened(str(key), keys[key]))
    swept = [key for key in pairs if key.startswith(f"{PARAMS}.")]
    texts: list[str] = []
    for entry in entries if "_self_" in entries else [*entries, "_self_"]:
        if entry == "_self_":
            texts += (f"{key}={written(value)}" for key, value in pairs.items() if key not in swept)
        elif isinstance(entry, Mapping):
            for group, choice in entry.items():
                texts += _choice(str(group).split()[-1].lstrip("/"), choice, inherited)
        else:
            group, _, choice = str(entry).lstrip("/").removesuffix("@_here_").rpartition("/")
            texts += _choice(group or "experiment", choice, inherited)
    return texts + [text for key in swept for text in translated(key, pairs[key])]


def _choice(group: str, choice: Any, inherited: Callable[[str], list[str]]) -> list[str]:
    choices = [c.removesuffix(".yaml") if isinstance(c, str) else c for c in listed(choice)]
    if group == "experiment":
        return [text for name in choices for text in inherited(str(name))]
    if choice is None:
        return [] if is_hydras(group) else [f"~{group}"]
    return [f"{group}={','.join(map(written, choices))}"]
