"""A table's cells, as one Arrow array of text for each column."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
from pyarrow import csv

from harness.data.formats.table.layout import Layout
from harness.data.spelling import cell_text

BATCH_BYTES = 2**23
TEXT = pa.large_string()


class Cells(NamedTuple):
    columns: dict[int, pa.Array]
    #: Each row begins on this line of the file.
    lines: list[int]

    def texts(self, at: int) -> list[str]:
        cells = self.columns[at].to_pylist()
        return list(map({cell: cell_text(cell) for cell in set(cells)}.__getitem__, cells))


def read_cells(layout: Layout, columns: list[int]) -> Cells:
    """Arrow parses the usual table. Reading any other row by row is slower, but can name a line at fault."""
    size = 1 + BATCH_BYTES // (1 + max(map(len, layout.lines), default=0))
    batches = _by_arrow(layout, columns, size) or list(_by_rows(layout, columns, size))
    empty = [] if batches else [pa.array([], TEXT)]
    return Cells(
        {at: pa.concat_arrays(empty or [batch.columns.pop(at) for batch in batches]) for at in columns},
        [layout.before + line for batch in batches for line in batch.lines],
    )


def _by_arrow(layout: Layout, columns: list[int], size: int) -> list[Cells] | None:
    """Return None unless each line holds one whole example."""
    numbered = enumerate(layout.lines[layout.start - 1 :], layout.start)
    lines = [n for n, line in numbered if layout.may_be_row(line) and n not in layout.skipped]
    types = {str(at): TEXT for at in columns}
    convert = csv.ConvertOptions(column_types=types, include_columns=list(types))
    parse = csv.ParseOptions(delimiter=layout.delimiter)
    names = [str(at) for at in range(layout.width)]
    batches = []
    for first in range(0, len(lines), size):
        part = lines[first : first + size]
        text = "\n".join([*(layout.lines[n - 1] for n in part), ""]).encode()
        # Arrow accepts a quote that is left open, and does not see one that follows a space.
        if b'"' in text and (text.count(b'"') % 2 or f'{layout.delimiter} "'.encode() in text):
            return None
        read = csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1)
        try:
            table = csv.read_csv(pa.py_buffer(text), read, parse, convert)
        except pa.ArrowInvalid:
            return None
        batch = Cells(dict(zip(columns, (c.combine_chunks() for c in table.columns), strict=True)), part)
        if len(table) != len(part) or _may_repeat_header(batch, layout.names, text):
            return None
        batches.append(batch)
    return batches


def _may_repeat_header(batch: Cells, names: list[str], text: bytes) -> bool:
    """Searching the text for the plain names is much quicker than comparing cells."""
    if not names:
        return False
    plain = (names[at].encode() for at in batch.columns if names[at].isascii() and names[at].isalnum())
    return all(name in text for name in plain) and all(names[at] in batch.texts(at) for at in batch.columns)


def _by_rows(layout: Layout, columns: list[int], size: int) -> Iterator[Cells]:
    rows = layout.rows()
    while batch := list(islice(rows, size)):
        arrays = {at: pa.array([row[at] for _, row in batch], TEXT) for at in columns}
        yield Cells(arrays, [line for line, _ in batch])
