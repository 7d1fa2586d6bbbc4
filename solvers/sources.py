"""Hashes of source code, which decide what to recompile and which cells to rerun."""

import hashlib
import re
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_IMPORT = re.compile(r"^\s*(?:from (solvers[\w.]*) import (\([^)]*\)|.*)|import (solvers[\w.]*))", re.M)


def source_digest(*files: Path) -> str:
    """A hash of these files and of every module of `solvers` that they import, at any depth."""
    digests = {}
    pending = [file.resolve() for file in files]
    while pending:
        file = pending.pop()
        if file not in digests:
            stat = file.stat()
            digests[file], imported = _scan(file, stat.st_mtime_ns, stat.st_size)
            pending += imported
    return text_digest("".join(sorted(digests.values())))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@cache
def _scan(file: Path, *_stamp: int) -> tuple[str, tuple[Path, ...]]:
    text = file.read_text(encoding="utf-8", errors="replace")
    modules = []
    for package, names, plain in _IMPORT.findall(text):
        modules += [plain or package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    paths = (ROOT / f"{module.replace('.', '/')}.py" for module in modules)
    return hashlib.sha256(text.encode()).hexdigest(), tuple(path for path in paths if path.is_file())
