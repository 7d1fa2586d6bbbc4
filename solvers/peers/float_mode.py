"""The thread's floating-point mode, which a library built with -ffast-math changes for good as it loads.

On Linux it then flushes subnormal numbers to 0, for our own arithmetic and the user's too.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_LIBM = ctypes.CDLL("libm.so.6") if sys.platform == "linux" else None


def current() -> bytes:
    mode = ctypes.create_string_buffer(256)  # More than any fenv_t needs.
    if _LIBM:
        _LIBM.fegetenv(mode)
    return mode.raw


@contextmanager
def restored(within: bytes | None = None) -> Iterator[None]:
    """Run in this mode, if one is given, and go back to the present one afterwards."""
    before = current()
    try:
        if _LIBM and within:
            _LIBM.fesetenv(within)
        yield
    finally:
        if _LIBM:
            _LIBM.fesetenv(before)
