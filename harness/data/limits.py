"""What is too large to read, so that it is refused at once and not after the machine has begun to swap."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from solvers.errors import InputError

MAX_FEATURES = 2**27
MAX_ENTRIES = 2**31 - 1  # Sparse indices are int32.
MAX_CLASSES = 100_000
MAX_LINE = 2**28


@cache
def memory_size() -> int:
    """The machine's memory in bytes, or the container's where that is less."""
    import psutil

    sizes = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            sizes.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(sizes)


def check_memory(size: int, what: str) -> None:
    """Preparing data takes a second copy of it, so it may fill half of the memory."""
    if size > 2**24 and 2 * size > (limit := memory_size()):
        raise InputError(
            f"{what} would take {size / 2**30:,.1f} GiB or more, which is over half of this machine's "
            f"{limit / 2**30:,.1f} GiB of memory"
        )
