"""What a user may say about how a file is read, and the names and numbers that stand for its columns."""

from typing import NamedTuple

from harness.data.examples import Columns

#: A column or an array with one of these names holds the labels or the weights, unless an option says not.
LABEL_NAMES = ("label", "target", "class", "y")
WEIGHT_NAMES = ("sample_weight", "sample_weights")


class ReadOptions(NamedTuple):
    """The `dataset.KEY` settings that concern a reader. `label` is the key `label_column`."""

    label: str | None = None
    weight: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    sheet: str | None = None
    decimal: str | None = None
    header: bool | None = None
    #: This is set for a test file, which need not have the column that `weight` names.
    weight_is_optional: bool = False
    #: This is set for rows to predict on.
    label_is_optional: bool = False
    #: A test table is read by these columns of its training table.
    training: Columns | None = None


def position(word: str | None, width: int) -> int | None:
    """Return the column, from 0, that a user means by its number from 1, or by "first" or "last"."""
    if word and word.isdecimal():
        return int(word) - 1 if 1 <= int(word) <= width else None
    return {"first": 0, "last": width - 1}.get(word or "")
