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

#: The first format that recognises a file reads it. Any other file is read as a table, whose reader is
#: imported only then, since Arrow is slow to import.
FORMATS = (npz, unsupported, libsvm)


def read_file(path: Path, options: ReadOptions = ReadOptions()) -> Examples:  # noqa: B008
    with errors_naming(path), decompressed(path) as stream:
        file = DataFile(stream)
        if reader := _reader(file):
            return reader.read(file, options)
        from harness.data.formats.table.reader import read

        return read(file, options)


def stream_file(path: Path, options: ReadOptions, training: Columns) -> Iterator[Examples]:
    """Yield the rows to predict on, in batches if the format allows. A row without a label has NaN or ""."""
    options = options._replace(training=training, label_is_optional=True)
    with errors_naming(path), decompressed(path) as stream:
        file = DataFile(stream)
        if reader := _reader(file):
            yield from libsvm.stream(file) if reader is libsvm else [reader.read(file, options)]
        else:
            from harness.data.formats.table.stream import batches

            yield from batches(file, options, training)


def _reader(file: DataFile) -> ModuleType | None:
    reader = None if containers.recognises(file) else next((r for r in FORMATS if r.recognises(file)), None)
    file.stream.seek(0)
    return reader
