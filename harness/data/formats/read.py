"""The table of file formats. A file is recognised by its content and never by its name.

To add a format, write a module with `recognises(file)` and `read(file, options)`, as `npz` has, and put it
first in `FORMATS`.
"""

from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from harness.data.errors import errors_naming
from harness.data.examples import Columns, Examples
from harness.data.formats import npz, unsupported
from harness.data.formats.file import DataFile, decompressed
from harness.data.formats.libsvm import reader as libsvm
from harness.data.formats.options import ReadOptions
from harness.data.formats.table import containers
from harness.data.formats.table import reader as table
from harness.data.formats.table import stream as table_stream

#: The first format that recognises a file reads it. The table reader accepts anything, so it comes last.
FORMATS = (npz, unsupported, libsvm, table)


def read_file(path: Path, options: ReadOptions = ReadOptions()) -> Examples:  # noqa: B008
    with errors_naming(path), decompressed(path) as stream:
        file = DataFile(stream)
        return _reader(file).read(file, options)


def stream_file(path: Path, options: ReadOptions, training: Columns) -> Iterator[Examples]:
    """Yield the rows to predict on, in batches if the format allows. A row without a label has NaN or ""."""
    options = options._replace(training=training, label_is_optional=True)
    with errors_naming(path), decompressed(path) as stream:
        file = DataFile(stream)
        if (reader := _reader(file)) is table:
            yield from table_stream.stream(file, options, training)
        else:
            yield from libsvm.stream(file) if reader is libsvm else [reader.read(file, options)]


def _reader(file: DataFile) -> ModuleType:
    reader = table if containers.recognises(file) else next(r for r in FORMATS if r.recognises(file))
    file.stream.seek(0)
    return reader
