"""The names that figures and claims may use. Any other is a misspelling, which would read as a blank."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from harness.analysis.record import DERIVED, TracedRecord
from harness.analysis.syntax import ColumnName, dotted, names, parse
from harness.config.catalog import Catalog
from harness.config.experiments import named
from harness.config.targets import Target
from harness.containers import listed
from harness.data.preprocessing.recipe import OVERRIDABLE
from solvers.api.typed import keywords
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import nearest

#: What our solvers and problems record, so that it is blank, and no mistake, where none of them ran.
MEASURED = {
    *("iteration", "cpu_seconds", "wall_seconds", "passes", "objective", "lower_bound", "nonzeros", "x", "y"),
    *("test_error", "test_mse", "test_auc", "test_f1", "test_sequence_error", "peer_tolerance"),
    *("planes", "dropped_planes", "merged_planes", "epsilon", "gradient_norm", "hessian_bound"),
    *("direction_iterations", "direction_bound_share", "switched", "active_rows", "labelings", "face"),
    *("mu", "spread", "domain_spread", "convexity", "risk_convexity", "lipschitz", "trials", "distance"),
    *("rho", "power_iterations", "test_precision"),
    *("duality_gap", "smoothed_objective", "smoothed_bound", "linearized_objective"),
    *("kernel_evaluations", "inner_products", "updates", "support_vectors"),
    *("loss", "norm", "bias", "nu", "slack", "margin"),
}
#: Columns that may be blank in every run, and `blank` itself.
_OPTIONAL = {
    *("blank", "block", "requested_dataset", "stands_in_for", "dataset_label", "problem_label"),
    *("optimum_lower", "optimum_upper", "budget_seconds", "n_test", "n_classes", "commit", "worker"),
}
_STATUSES = {"converged", "stalled", "budget", "failed"}
_GROUPS = {"solver": "solver", "problem": "problem", "dataset": "dataset", "requested_dataset": "dataset"}


class Vocabulary:
    """The columns and values of some stored runs, and those that the catalog's other configs would give."""

    def __init__(
        self,
        records: Sequence[TracedRecord],
        missing: Iterable[Mapping[str, Any]],
        catalog: Catalog | None = None,
    ) -> None:
        self.records, self.missing, self.catalog = records, list(missing), catalog or Catalog()
        tables = {id(record.table): record.table for record in records}.values()
        self.run_columns = _OPTIONAL.union(*(record.run for record in records))
        self.run_columns |= {f"reference.{name}" for name in MEASURED.union(*tables)}
        self.columns = self.run_columns.union(MEASURED, DERIVED, *tables)

    def check(self, expression: object, given: Iterable[str] = ()) -> None:
        """Check the columns that an expression reads, and the names that it compares them with."""
        if isinstance(expression, ColumnName):
            return self._check_column(expression, self.run_columns, "the grouping of the runs")
        tree, place = parse(str(expression)), repr(str(expression))
        for name in sorted(names(tree)):
            self._check_column(name, self.columns.union(given), place)
        for column, value in _comparisons(tree):
            self.check_value(column, value, place)

    def _check_column(self, name: str, known: set[str], place: str) -> None:
        if name in known or not self.records:
            return
        group = name.partition(".")[0]
        known = known.union(self._settings(group) if "." in name else ())
        if name not in known and not self._plugin_may_record(name) and not self._plugin_may_take(name):
            hint = near if (near := nearest(name, known)).endswith("?") else "no stored run has it"
            raise InputError(f"unknown column {name} in {place}: {hint}")

    def check_value(self, column: str, value: str, place: str) -> None:
        known = {record[column] for record in self.records if isinstance(record[column], str)}
        if value in known or not self.records:
            return
        if group := _GROUPS.get(column):
            known |= {*self.catalog.names(group), *(entry.get(group) or "" for entry in self.missing)} - {""}
        elif column == "status":
            known |= _STATUSES
        elif column == "block":
            known |= {entry["block"] for entry in self.missing} | self._blocks
        elif column == "label":
            known |= self._labels("solver")
        elif self._plugin_may_take(column):
            return
        elif choices := self._settings(column.partition(".")[0]).get(column):
            known |= choices
        elif not nearest(value, known).endswith("?"):
            return  # It takes any text, so only a near miss can be told from a value that did not run.
        if value not in known:
            raise InputError(f"unknown {column} {value!r} in {place}: {nearest(value, known)}")

    def check_label(self, name: str) -> None:
        columns = (*_GROUPS, "label", "dataset_label", "problem_label")
        known = {str(record[key]) for record in self.records for key in columns if record[key]}
        # A name with settings is a whole entry of a legend, which is only known once the figure is drawn.
        if name in known or "=" in name or not self.records:
            return
        for group in ("solver", "dataset", "problem"):
            known |= {*self.catalog.names(group), *self._labels(group)}
        if name not in known:
            raise InputError(
                f"unknown solver, dataset or problem {name!r} in `labels`: {nearest(name, known)}"
            )

    def _labels(self, group: str) -> set[str]:
        return {str(self.catalog.get(group, name).get("label") or name) for name in self.catalog.names(group)}

    @cached_property
    def _blocks(self) -> set[str]:
        return {block for name in self.catalog.names("experiment") for block in blocks_of(name, self.catalog)}

    def _plugin_may_record(self, name: str) -> bool:
        """Whether a plug-in that has no trace here might record this column.

        It might if its source holds the name, or if its source is not at hand.
        """
        wanted = {record["solver"] for record in self.records} | {e.get("solver") for e in self.missing}
        traced = {record["solver"] for record in self.records if record.size}
        if wanted - traced - {None, "", *self.catalog.names("solver")}:
            return True
        targets = (t for group in ("solver", "problem") for t in self._targets(group, without=traced))
        texts = (text for target in targets for _, text in target.sources)
        return any(re.search(rf"""["']{re.escape(name)}["']""", text) for text in texts)

    def _plugin_may_take(self, name: str) -> bool:
        """Whether a plug-in might have this setting, to judge by its text, since drawing never runs it."""
        group, _, key = name.partition(".")
        groups = {"solver": ["solver"], "problem": ["problem", "regularizer"]}.get(group, [])
        texts = (text for group in groups for target in self._targets(group) for _, text in target.sources)
        return bool(key) and any(re.search(rf"\b{re.escape(key)}\s*[:=]", text) for text in texts)

    def _targets(self, group: str, without: Collection[str] = ()) -> Iterator[Target]:
        for spec in (self.catalog.get(group, n) for n in self.catalog.names(group) if n not in without):
            with suppress(InputError):  # A broken plug-in is reported when it is run.
                yield from (Target.parse(text, spec["folder"]) for text in listed(spec.get("target")))

    def _settings(self, group: str) -> dict[str, set[str]]:
        """The columns `group.*` that any config of ours has, each with its values if they are a few words."""
        if group == "dataset":
            return {f"dataset.{key}": set() for key in OVERRIDABLE}
        found: dict[str, set[str]] = {}
        for target in self._targets(group) if group in ("solver", "problem") else ():
            with suppress(InputError, ImportError):  # A peer may not be installed.
                for key, (kind, _) in keywords(target.load()).items() if target.is_ours else ():
                    found.setdefault(f"{group}.{key}", set()).update(_words(kind))
        for target in self._targets("regularizer") if group == "problem" else ():
            found |= {
                f"problem.{key}": set() for key in (keywords(target.load(), 0) if target.is_ours else ())
            }
        return found


def blocks_of(experiment: str, catalog: Catalog) -> set[str]:
    parts = catalog.get("experiment", experiment).get("parts") or [experiment]
    return {block.name for part in parts for block in named(part, catalog).blocks}


def _words(kind: Any) -> list[str]:
    """The texts that an annotation lists."""
    if get_origin(kind) is Literal:
        return [word for word in get_args(kind) if isinstance(word, str)]
    return [word for part in get_args(kind) for word in _words(part)]


def _comparisons(tree: ast.expr) -> Iterator[tuple[str, str]]:
    """Each column with a text that it is tested for, by `==`, `!=` or `in` a list."""
    for node in (node for node in ast.walk(tree) if isinstance(node, ast.Compare)):
        for op, (left, right) in zip(node.ops, pairwise([node.left, *node.comparators]), strict=True):
            if isinstance(op, ast.Eq | ast.NotEq):
                pairs = [(left, right), (right, left)]
            else:
                pairs = [(left, item) for item in getattr(right, "elts", ())]
            for column, value in pairs:
                if isinstance(column, ast.Name | ast.Attribute) and isinstance(value, ast.Constant):
                    yield from [(dotted(column), value.value)] if isinstance(value.value, str) else []
