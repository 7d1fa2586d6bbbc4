"""The keys that the kinds of figure and table share. Each kind is a Struct that adds its own."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

from msgspec import Meta, Struct, structs

from harness.analysis.selection import Selection
from harness.analysis.syntax import ColumnName, Expression, Text, converted
from harness.analysis.vocabulary import Vocabulary
from harness.config.schema import Count, Flag, Labels, Names
from harness.figures.tables.export import Table
from solvers.runtime.errors import InputError
from solvers.runtime.subjects import about

if TYPE_CHECKING:
    from harness.figures.drawing.canvas import Canvas

#: The columns that usually make one panel, or one case of a table.
CASE = (ColumnName("dataset"), ColumnName("problem"), ColumnName("lam"))

FileName = Annotated[
    str, Meta(pattern=r"^\w[\w.-]{0,99}\Z", description="made of letters, digits, '_', '-' and '.'")
]


class Spec(Struct, kw_only=True, forbid_unknown_fields=True):
    """One entry under an experiment's `figures`. docs/figures.md describes the keys."""

    name: FileName
    kind: str
    blocks: Names
    where: Expression | None = None
    title: Text | None = None
    note: Text | None = None
    labels: Labels = {}
    notes: Flag = True

    def references(self) -> Iterator[Expression | ColumnName]:
        """Yield every expression and every name of a column in the spec."""
        return _references(self)

    def check_names(self, vocabulary: Vocabulary) -> None:
        """Raise `InputError` if the spec misspells a column, a solver, a dataset or a problem."""
        for reference in self.references():
            vocabulary.check(reference)
        for name in self.labels:
            vocabulary.check_label(name)


class TableSpec(Spec):
    """A kind that is written as CSV, Markdown and LaTeX."""

    def table(self, selection: Selection) -> Table:
        raise NotImplementedError


class PlotSpec(Spec):
    """A kind that is written as PNG and PDF.

    It draws on the canvas that it is given and imports no matplotlib, so that checking a spec stays quick.
    """

    width: Annotated[float, Meta(ge=1, le=100, description="a number of inches from 1 to 100")] | None = None
    font_size: Annotated[float, Meta(ge=3, le=40, description="a number of points from 3 to 40")] = 8.0

    def draw(self, canvas: "Canvas", selection: Selection) -> None:
        raise NotImplementedError


class GridSpec(PlotSpec):
    """A plot of several series, whose panels are drawn once for each of its `views`."""

    sharey: Flag = False
    series: tuple[ColumnName, ...] = (ColumnName("label"),)
    views: tuple[dict[str, Any], ...] = ()
    columns: Count | None = None

    def __post_init__(self) -> None:
        if self.views:
            self.each_view()

    def each_view(self) -> list[Self]:
        """Return the spec with each view's changes. Its `title` and `where` are then the view's own."""
        common = structs.asdict(self) | {"title": None, "where": None, "views": ()}
        whole_figure = {*GridSpec.__struct_fields__, "panels", "max_panels"} - {"title", "where"}
        with about("in a view"):
            if fixed := [key for view in self.views for key in view if key in whole_figure]:
                raise InputError(f"{fixed[0]} can only be set for the whole figure")
            return [converted(common | view, type(self)) for view in self.views or [{}]]

    def references(self) -> Iterator[Expression | ColumnName]:
        return _references((self.where, *self.each_view()))


#: The class of each kind, by the name that users give as `kind`.
KINDS: dict[str, type[Spec]] = {}
S = TypeVar("S", bound=type[Spec])


def kind(name: str) -> Callable[[S], S]:
    """Register a subclass of `PlotSpec` or `TableSpec` as the kind with this name."""

    def register(spec: S) -> S:
        KINDS[name] = spec
        return spec

    return register


def _references(value: object) -> Iterator[Expression | ColumnName]:
    if isinstance(value, Expression | ColumnName):
        yield value
    elif isinstance(value, Struct | tuple):
        for part in structs.astuple(value) if isinstance(value, Struct) else value:
            yield from _references(part)
