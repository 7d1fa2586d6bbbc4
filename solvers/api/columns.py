"""The columns of a frame to predict on, matched by name with those that a model was trained on."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from solvers.api.arrays import column_names, listing
from solvers.api.features import as_features
from solvers.runtime.errors import InputError


@contextmanager
def naming_columns(X: Any) -> Iterator[None]:
    """An error about an entry of X gives its column's name in place of its number, if X has names."""
    try:
        yield
    except InputError as error:
        if (entry := re.match(r"(X\[\d+, )(\d+)(\].*)", str(error))) and (names := column_names(X)):
            raise InputError(f"{entry[1]}{names[int(entry[2])]!r}{entry[3]}") from None
        raise


def in_training_order(X: Any, trained: list[Any] | None) -> Any:
    """X with the training columns in their order. Where either side has no names, position decides."""
    given = column_names(X)
    if given is None or trained is None or given == trained:
        return X
    place, known = {name: j for j, name in enumerate(given)}, set(trained)
    if place.keys() == known:
        if not len(given) == len(trained) == len(known):
            raise InputError(
                "the columns of X differ from those in training, and repeated names cannot match"
            )
        with naming_columns(X):
            return as_features(X)[:, [place[name] for name in trained]]
    if any(names == list(range(len(names))) for names in (given, trained)):
        return X  # pandas numbers the columns of a frame that was given no names.
    faults = {
        "missing": [name for name in trained if name not in place],
        "not seen in training": [name for name in given if name not in known],
    }
    found = "; ".join(f"{fault}: {listing(names)}" for fault, names in faults.items() if names)
    raise InputError(
        f"the columns of X are not those that the model was trained on ({found}). "
        "To match them by position, pass X.to_numpy()"
    )
