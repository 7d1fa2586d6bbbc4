"""Finding the columns of a training table in another table."""

from collections import Counter

from harness.data.examples import Columns
from harness.data.formats.options import LABEL_NAMES
from harness.data.formats.table.layout import Layout, columns_of, without
from solvers.api.arrays import listing
from solvers.runtime.errors import InputError


def as_in_training(layout: Layout, training: Columns) -> tuple[Layout, list[int]]:
    """Find the labels and the features by name if both tables have a header, or else by position."""
    if not (layout.labels or training.labels):  # A model that was fitted in Python knows no label's name.
        used = {training.names[at] for at in training.features if training.names}
        usual = [at for at, name in enumerate(layout.names) if name.lower() in LABEL_NAMES]
        layout = layout._replace(labels=[at for at in usual if layout.names[at] not in used][:1])
    unlabelled = [name for at, name in enumerate(training.names) if at not in training.labels]
    is_alike = layout.names == training.names or (layout.names == unlabelled and not layout.labels)
    if is_alike or not (layout.names and training.names):
        return _by_position(layout, training)
    labels, features = ([training.names[at] for at in part] for part in (training.labels, training.features))
    positions = {name: at for at, name in enumerate(layout.names)}
    if set(labels) <= set(positions) or any(layout.names[at] in features for at in layout.labels):
        features += labels
    if missing := [name for name in features if name not in positions]:
        raise InputError(
            f"it lacks the column{'s' * (len(missing) > 1)} {listing(missing)} of the training file: "
            f"{columns_of(layout.names, layout.width)}"
        )
    counts = Counter(layout.names) | Counter(features)
    if repeated := [name for name in features if counts[name] > 1]:
        raise InputError(f"its header differs from the training file's, and {repeated[0]!r} is repeated")
    found, count = [positions[name] for name in features], len(training.features)
    return layout._replace(labels=found[count:] or layout.labels), found[:count]


def _by_position(layout: Layout, training: Columns) -> tuple[Layout, list[int]]:
    """The tables have the same columns, except that one of them may lack the labels."""
    if layout.width == training.width and (training.labels or not layout.labels):
        return layout._replace(labels=layout.labels or training.labels), list(training.features)
    here, there = without(range(layout.width), layout.labels), without(range(training.width), training.labels)
    if len(here) != len(there):
        raise InputError(
            f"it has {layout.width} columns and the training file {training.width}: "
            "give both the same columns, or a header each"
        )
    position = dict(zip(there, here, strict=True))
    return layout, [position[at] for at in training.features]
