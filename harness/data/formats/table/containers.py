"""Parquet files, workbooks and ARFF files, each turned into the lines of a CSV file.

From there on they are read as any other table is, so a table gives the same data however it was saved.
"""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import chain, islice
from typing import Any, NamedTuple

from harness.data.formats.file import DataFile, is_workbook
from solvers.api.arrays import listing
from solvers.runtime.errors import InputError

BATCH_CELLS = 2**19


class Container(NamedTuple):
    #: This describes the file in a few words.
    form: str
    #: Each line is one row, even if a cell has a line break.
    batches: Iterator[list[str]]
    #: If this is true, the first line has the names of the columns, and each of the others is an example.
    has_schema: bool


def recognises(file: DataFile) -> bool:
    return _is_parquet(file) or is_workbook(file.stream) or _is_arff(file)


def container_of(file: DataFile, sheet: str | None) -> Container | None:
    if is_workbook(file.stream):
        return _workbook(file, sheet)
    if _is_parquet(file):
        return Container("a Parquet table", _parquet(file), True)
    return Container("an ARFF table", _arff(file), True) if _is_arff(file) else None


def _is_parquet(file: DataFile) -> bool:
    return file.head.startswith(b"PAR1\x15")


def _is_arff(file: DataFile) -> bool:
    return bool(file.first_lines) and file.first_lines[0].lower().startswith("@relation")


def _parquet(file: DataFile) -> Iterator[list[str]]:
    import pyarrow as pa
    from pyarrow import compute, parquet

    with _unreadable_as("Parquet", pa.ArrowException):
        table = parquet.ParquetFile(file.stream)
        names = table.schema_arrow.names
        # In a CSV file, pandas puts an index first, and gives it no name if it has none.
        is_index = [bool(re.fullmatch(r"__index_level_\d+__", name)) for name in names]
        order = sorted(range(len(names)), key=lambda at: not is_index[at])
        header = [_line("" if is_index[at] else names[at] for at in order)]
        for batch in table.iter_batches(1 + BATCH_CELLS // max(len(names), 1), use_threads=False):
            lines = compute.binary_join_element_wise(*(_cells(batch[at]) for at in order), ",")
            yield header + lines.to_pylist()
            header = []
        yield header


def _cells(column: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_integer(column.type) or column.type in (pa.float32(), pa.float64()):
        return column.cast(pa.string()).fill_null('""')
    return pa.array([_line([value]) for value in column.to_pylist()], pa.string())


def _workbook(file: DataFile, sheet: str | None) -> Container:
    from python_calamine import CalamineError, CalamineWorkbook

    file.stream.seek(0)
    with _unreadable_as("a workbook", CalamineError):
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.stream.read()))
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"dataset.sheet names {sheet!r}, but the sheets are {listing(book.sheet_names)}")
        for name in book.sheet_names if sheet is None else [sheet]:
            if rows := book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False):
                return Container(f"the sheet {name!r} of a workbook", iter([list(map(_line, rows))]), False)
    raise InputError("there are no rows")


def _arff(file: DataFile) -> Iterator[list[str]]:
    import arff

    with _unreadable_as("ARFF", arff.ArffException, ValueError):
        table = arff.load(chain.from_iterable(file.batches()), return_type=arff.DENSE_GEN)
        names = [name for name, _ in table["attributes"]]
        lines = map(_line, chain([names], table["data"]))
        while batch := list(islice(lines, 2 + BATCH_CELLS // len(names))):
            yield batch


def _line(values: Iterable[Any]) -> str:
    return ",".join(map(_cell, values))


def _cell(value: Any) -> str:
    """Text is always quoted, so that none is taken for a comment."""
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime):  # pandas stores a date as its midnight, and writes a CSV file without it.
        return str(value).removesuffix(" 00:00:00")
    text = "" if value is None else value.decode(errors="replace") if type(value) is bytes else str(value)
    return '"' + text.replace('"', '""') + '"'


@contextmanager
def _unreadable_as(form: str, *errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(f"it cannot be read as {form}: {str(error).replace(', at line -1', '')}") from None
