"""A data file as the readers see it: decompressed, and available as bytes or as text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from solvers.api.limits import MAX_LINE
from solvers.runtime.errors import InputError

BLOCK_SIZE = 2**18
BATCH_BLOCKS = 16
_HEAD_SIZE = 2**16
_SAMPLE_SIZE = 2**24
_HIGH_BYTES = bytes(range(128, 256))  # A sample that ends in these may end inside a character.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_COMPRESSED: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d[1\x17]": bz2.open, rb"\xfd7zXZ": lzma.open}


class DataFile:
    """`stream` gives the file's bytes, and `head` holds the first of them."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.head = stream.read(_HEAD_SIZE)

    def blocks(self) -> Iterator[str]:
        """Yield the text in blocks of whole lines, for a file that may be too large to hold at once.

        The head decides the encoding, so this suits only formats whose content is numbers.
        """
        return self._blocks(_encoding(self.head.rstrip(_HIGH_BYTES)))

    def batches(self) -> Iterator[list[str]]:
        """Yield the lines without their newlines, a few megabytes at a time.

        An accent may first come anywhere, so the blocks that are not plain ASCII decide the encoding.
        """
        self.stream.seek(0)
        sample = self.stream.read(BLOCK_SIZE)
        while len(sample) < _SAMPLE_SIZE and (block := self.stream.read(BLOCK_SIZE)):
            sample += b"" if block.isascii() else block
        if len(sample) >= _SAMPLE_SIZE and not sample.startswith((b"\xff\xfe", b"\xfe\xff")):
            sample = sample.rstrip(_HIGH_BYTES)
        blocks = self._blocks(_encoding(sample))
        while text := "".join(islice(blocks, BATCH_BLOCKS)):
            if "\0" in text:
                raise InputError("it is binary, damaged by NUL bytes, or UTF-16 without a byte order mark")
            yield text.replace("\ufeff", "").split("\n")[:-1]

    @cached_property
    def first_lines(self) -> list[str]:
        """These are the beginnings of the first lines that are not comments."""
        lines: list[str] = []
        size = 0
        for block in self.blocks():
            for raw in block.replace("\ufeff", "").split("\n"):
                line = raw.partition("#")[0].strip()
                if line and (lines or not line.startswith("%")):
                    lines.append(line[:2000])
                    size += len(line)
                if len(lines) == 200 or size > _HEAD_SIZE:
                    return lines
        return lines

    def _blocks(self, encoding: str) -> Iterator[str]:
        self.stream.seek(0)
        text = io.TextIOWrapper(self.stream, encoding, errors="backslashreplace")
        try:
            while block := text.read(BLOCK_SIZE):
                rest = text.readline(MAX_LINE)
                if len(rest) == MAX_LINE:
                    raise InputError(f"a line is longer than {MAX_LINE:,} characters, which is the limit")
                block += rest
                yield block if block.endswith("\n") else block.removesuffix("\x1a") + "\n"
        finally:
            if not self.stream.closed:
                text.detach()  # Otherwise the wrapper would close the stream.


def not_a_format(cause: str) -> InputError:
    return InputError(
        f"not a data format that we read (LIBSVM, CSV, TSV, Parquet, Excel, ARFF or .npz): {cause}"
    )


@contextmanager
def decompressed(path: Path) -> Iterator[IO[bytes]]:
    """Open the bytes inside any layers of compression."""
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(path.open("rb"))
        for _ in range(3):
            head = stream.read(8)
            stream.seek(0)
            opener = next((opener for magic, opener in _COMPRESSED.items() if re.match(magic, head)), None)
            inner = opener(stream) if opener else _zipped(stream) if head.startswith(b"PK\x03\x04") else None
            stream.seek(0)
            if inner is None:
                break
            stream = stack.enter_context(inner)
        yield stream


def is_workbook(stream: IO[bytes]) -> bool:
    """Return whether this is a file of Excel or of another office program, old or new."""
    stream.seek(0)
    if (head := stream.read(4)) == b"PK\x03\x04":
        return not {"[Content_Types].xml", "mimetype"}.isdisjoint(zipfile.ZipFile(stream).namelist())
    return head == b"\xd0\xcf\x11\xe0"


def _zipped(stream: IO[bytes]) -> IO[bytes] | None:
    """Open the one file in a zip archive. Return None for NumPy's own archives and for workbooks."""
    archive = zipfile.ZipFile(stream)
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if all(name.endswith(".npy") for name in names) or is_workbook(stream):
        return None
    if len(names) > 1:
        raise not_a_format(f"it is a zip archive of {len(names)} files; unpack it first")
    try:
        return archive.open(names[0])
    except RuntimeError as error:
        raise not_a_format(f"it is a zip archive that cannot be opened ({error})") from None


def _encoding(content: bytes) -> str:
    """Numbers do not look like prose, so no text is sampled: the first encoding that fits every byte wins."""
    found = from_bytes(content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    return found[0].encoding
