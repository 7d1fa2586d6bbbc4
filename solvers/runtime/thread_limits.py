"""Limits on the threads of BLAS and OpenMP, for calls that may overlap in one process.

BLAS has one limit for the whole process, so calls that each restored what they found would leave one
another's behind. OpenMP has a limit for each thread.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = Lock()
_requests: list[int] = []
#: By its file, each BLAS library that is limited now, with the limit that it had before.
_originals: dict[str, tuple[Any, int]] = {}


@contextmanager
def limited_threads(threads: int) -> Iterator[None]:
    """While calls overlap, BLAS has the least of their limits. The last to end restores the original."""
    blas, openmp = _libraries(len(sys.modules))
    before = [(library, own) for library in openmp if (own := library.get_num_threads()) != threads]
    with _lock:
        for library in blas:
            if library.filepath not in _originals:
                _originals[library.filepath] = library, library.get_num_threads()
        _requests.append(threads)
        _limit_blas()
    try:
        for library, _ in before:
            library.set_num_threads(threads)
        yield
    finally:
        for library, original in before:
            library.set_num_threads(original)
        with _lock:
            _requests.remove(threads)
            _limit_blas()
            if not _requests:
                _originals.clear()


@lru_cache(1)
def _libraries(_modules: int) -> tuple[list[Any], list[Any]]:
    """The BLAS and OpenMP libraries. Finding them takes milliseconds, and only an import brings a new one."""
    loaded = ThreadpoolController()
    return loaded.select(user_api="blas").lib_controllers, loaded.select(user_api="openmp").lib_controllers


def _limit_blas() -> None:
    for library, original in _originals.values():
        library.set_num_threads(min(_requests) if _requests else original)
