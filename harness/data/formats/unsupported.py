"""Formats that we know but do not read, so that the error can say what the file is."""

import re
from typing import NoReturn

from harness.data.formats.file import DataFile, not_a_format
from harness.data.formats.options import ReadOptions

_SIGNATURES = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)": "HTML or XML, perhaps an error page",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
    rb"\s*(\{\s*\"|\[\s*[\[{])": "JSON",
    rb"%%MatrixMarket": "Matrix Market text",
    rb"ARROW1|FEA1": "Feather; save it as CSV",
    rb"(RD[AXB]\d\n)?[AXB]\n\0\0\0": "R's own format (RDS or RData); save it with write.csv",
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": "a Stata file; save it as CSV",
    rb"\x89HDF|MATLAB": "HDF5 or a MATLAB file",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    rb"(?s).{257}ustar": "a tar archive; unpack it first",
    rb"\x80[\x02-\x05]": "a pickle",
}


def recognises(file: DataFile) -> bool:
    return _description(file) is not None


def read(file: DataFile, options: ReadOptions) -> NoReturn:
    raise not_a_format(f"it is {_description(file)}")


def _description(file: DataFile) -> str | None:
    return next((text for signature, text in _SIGNATURES.items() if re.match(signature, file.head)), None)
