"""The keys of a dataset's config that say how it is read and preprocessed. The manual describes each."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta

from harness.config.schema import Count, Flag, Positive, Share, Whole, shaped
from harness.containers import listed
from harness.data.formats.options import ReadOptions

_Name: TypeAlias = str | int | float | bool
_Names: TypeAlias = Annotated[_Name | list[_Name], Meta(description="a name, a number or a list of them")]
_Column: TypeAlias = Annotated[
    int | Annotated[str, Meta(min_length=1)], Meta(description="one column's name or number")
]
_Bases: TypeAlias = Annotated[
    Literal[0, 1] | Annotated[list[Literal[0, 1]], Meta(min_length=1, max_length=2)],
    Meta(description="0, 1, or a pair such as [1,0]"),
]


class Recipe(msgspec.Struct, frozen=True, rename=lambda key: f"dataset.{key}"):
    label_column: _Names | None = None
    weight: _Column | None = None
    ignore: _Names | None = None
    keep: _Names | None = None
    categorical: _Names | None = None
    sheet: _Name | None = None
    header: Flag | None = None
    decimal: Literal["point", "comma"] | None = None
    first_index: _Bases | None = None
    features: Count | None = None
    positive: _Names | None = None
    drop_empty_rows: Flag = False
    test_fraction: Share = 0.0
    shuffle: Flag = False
    sample: Count | None = None
    rows: Count | None = None
    test_rows: Count | None = None
    validation: Share = 0.0
    split_seed: Whole = 0
    divide_by: Positive = 1.0
    normalize: Literal["none", "rows", "max_abs", "standard"] = "none"
    storage: Literal["auto", "dense", "sparse"] = "auto"
    shards: Count | None = None

    @classmethod
    def of(cls, spec: Mapping[str, Any]) -> "Recipe":
        """Check the keys of a config that belong to the recipe. From Python, they may hold NumPy's values."""
        given = {f"dataset.{key}": spec[key] for key in cls.__struct_fields__ if spec.get(key) is not None}
        plain = msgspec.to_builtins(given, enc_hook=lambda value: np.asarray(value).tolist())
        return shaped("", plain, cls, strict=False)

    @property
    def read_options(self) -> ReadOptions:
        label = ",".join(map(str, listed(self.label_column))) or None
        weight = None if self.weight is None else str(self.weight)
        lists = (self.ignore, self.keep, self.categorical)
        ignore, keep, categorical = (tuple(map(str, _split(names))) for names in lists)
        sheet = None if self.sheet is None else str(self.sheet)
        return ReadOptions(label, weight, ignore, keep, categorical, sheet, self.decimal, self.header)

    @property
    def positive_labels(self) -> tuple[str | float, ...]:
        """A fraction stays a number, since it has lost its spelling: 1.1 may have been typed as 1.10."""
        return tuple(label if isinstance(label, float) else str(label) for label in _split(self.positive))

    @property
    def index_bases(self) -> list[int]:
        """LIBSVM indices start at these. One number serves both files, and none leaves it to the data."""
        return listed(self.first_index)


#: A user may set these as `dataset.KEY`. The number of features is a fact about the files.
OVERRIDABLE = tuple(key for key in Recipe.__struct_fields__ if key != "features")


def _split(names: Any) -> list[Any]:
    """Several names may also be given as one text, with commas between them."""
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else listed(names)
