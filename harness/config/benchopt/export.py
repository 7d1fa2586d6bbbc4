"""`riskbench benchopt DIR`: our solver as a file of that benchmark."""

from pathlib import Path

from jinja2 import Template

from harness.config.benchopt.folder import OBJECTIVE, is_benchmark
from harness.config.benchopt.target import BenchmarkTarget
from solvers.runtime.errors import InputError

_TEMPLATE = Path(__file__).with_name("solver.py.jinja")


def write_solver(folder: Path, force: bool = False) -> Path:
    """Write `solvers/riskbench.py`. Without `force`, a file of that name with other content is kept."""
    if not is_benchmark(folder):
        raise InputError(f"{folder} is no benchopt benchmark: it should hold {OBJECTIVE} and solvers/")
    form = BenchmarkTarget.of(folder.resolve()).form()
    text = Template(_TEMPLATE.read_text(encoding="utf-8"), keep_trailing_newline=True).render(form=form)
    file = folder / "solvers" / "riskbench.py"
    try:
        if not force and file.exists() and file.read_bytes() != text.encode():
            raise InputError(f"{file} exists and has other content: give --force to replace it")
        file.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from error
    return file
