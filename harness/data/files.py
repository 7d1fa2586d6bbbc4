"""Any data file, recognised by its content and not by its name."""

import bz2
import codecs
import gzip
import hashlib
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from harness.data.examples import Examples
from harness.data.limits import MAX_LINE
from solvers.errors import InputError

BLOCK = 2**18
_COMPRESSED: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d[1\x17]": bz2.open, rb"\xfd7zXZ": lzma.open}
_FOREIGN = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)": "HTML or XML, perhaps an error page",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
    rb"\s*(\{\s*\"|\[\s*[\[{])": "JSON",
    rb"(?i)(\s*%.*\n)*\s*@relation": "ARFF",
    rb"%%MatrixMarket": "Matrix Market text",
    rb"PAR1": "Parquet",
    rb"\x89HDF|MATLAB": "HDF5 or a MATLAB file",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook; save it as CSV",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    rb"(?s).{257}ustar": "a tar archive; unpack it first",
    rb"\x80[\x02-\x05]": "a pickle",
}
_LIBSVM_LINE = re.compile(r"([^\s,;:]+(\s*,\s*[^\s,;:]+)*\s+)?(qid:|[-\d.]*:[^\s:,;]*(,\d+)?(\s|$))")
_LABELS_ALONE = re.compile(r"[-+\d.eE]+(\s*,\s*\d+)*")


class Reading(NamedTuple):
    """What a user may have to say about a table."""

    label: str | None = None
    ignore: tuple[str, ...] = ()
    decimal: str | None = None


def read_file(path: Path, how: Reading = Reading()) -> Examples:  # noqa: B008
    with blaming(path), opened(path) as stream:
        head = stream.read(2**16)
        stream.seek(0)
        if head.startswith((b"PK\x03\x04", b"\x93NUMPY")):
            from harness.data.npz import read_npz

            return read_npz(stream, how.label)
        encoding = _encoding(head)
        blocks = _blocks(io.TextIOWrapper(stream, encoding, errors="backslashreplace"))
        if _is_libsvm(head.decode(encoding, "replace")):
            from harness.data.libsvm import read_libsvm

            return read_libsvm(blocks)
        from harness.data.tables import read_table

        return read_table(blocks, *how)


def content_sha256(path: Path) -> str:
    """The checksum of the file once it is unpacked."""
    with blaming(path), opened(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


@contextmanager
def blaming(origin: Path | str) -> Iterator[None]:
    """Name the file in whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{origin}{',' if str(error).startswith('line ') else ':'} {error}") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"{origin} cannot be read: {cause}") from None


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The bytes inside any layers of compression."""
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


def _zipped(stream: IO[bytes]) -> IO[bytes] | None:
    """The one file in a zip archive, or None for NumPy's own archives."""
    archive = zipfile.ZipFile(stream)
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if all(name.endswith(".npy") for name in names):
        return None
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise _foreign("a workbook or another office document; save it as CSV")
    if len(names) > 1:
        raise _foreign(f"a zip archive of {len(names)} files; unpack it first")
    try:
        return archive.open(names[0])
    except RuntimeError as error:
        raise _foreign(f"a zip archive that cannot be opened ({error})") from None


def _foreign(what: str) -> InputError:
    return InputError(f"not a data format that we read (LIBSVM text, CSV, TSV or .npz): it is {what}")


def _encoding(head: bytes) -> str:
    for pattern, what in _FOREIGN.items():
        if re.match(pattern, head[:4096]):
            raise _foreign(what)
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in head:
        for encoding, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
            if head.count(0) == high_bytes.count(0) > 0.8 * len(high_bytes):
                return encoding
        raise _foreign("binary")
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


def _is_libsvm(head: str) -> bool:
    """By a vote of the first lines, so that a broken line gets its own reader's message."""
    lines = [line for raw in head.splitlines() if (line := raw.partition("#")[0].strip()[:2000])][:200]
    like = sum(bool(_LIBSVM_LINE.match(line)) for line in lines)
    unlike = len(lines) - like - sum(bool(_LABELS_ALONE.fullmatch(line)) for line in lines)
    return not lines or like >= max(unlike, 1)


def _blocks(text: IO[str]) -> Iterator[str]:
    """Whole lines, a few at a time, each ending in a plain newline."""
    while block := text.read(BLOCK):
        rest = text.readline(MAX_LINE)
        if len(rest) == MAX_LINE:
            raise InputError(f"a line is longer than {MAX_LINE:,} characters, which is the limit")
        block += rest
        yield block if block.endswith("\n") else block.removesuffix("\x1a") + "\n"
