"""The decorator for compiled loops, and the cache that keeps them between processes."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config
from numba.core.caching import FunctionCache
from platformdirs import user_cache_path

from solvers.sources import source_digest

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise. Infinities and NaN keep their meaning.
REORDERED = {"reassoc", "contract", "nsz"}


def cache_folder() -> Path:
    """Where compiled code and parsed datasets are kept."""
    return Path(os.environ.get("RISKBENCH_CACHE") or user_cache_path("riskbench"))


def kernel(function: F) -> F:
    """Compile on first use, with IEEE arithmetic in the order written, and release the GIL."""
    return _compile(function, fastmath=False)


def vector_kernel(function: F) -> F:
    """Like `kernel`, for loops whose sums may be reordered."""
    return _compile(function, fastmath=REORDERED)


def _compile(function: F, fastmath: bool | set[str]) -> F:
    dispatcher: Any = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy")(function)
    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    settings: Any = config
    previous, settings.CACHE_DIR = settings.CACHE_DIR, _folder_for(function.__code__.co_filename)
    try:
        dispatcher._cache = _SharedCache(function)
    except RuntimeError:
        pass  # No folder can be written, so each process compiles for itself.
    finally:
        settings.CACHE_DIR = previous
    return cast(F, dispatcher)


@cache
def _folder_for(file: str) -> str:
    """numba's own stamp misses an edit to a callee in another file, so the folder is named by all of them."""
    return str(cache_folder() / "compiled" / source_digest(Path(file)))


class _SharedCache(FunctionCache):
    """A cache that several processes can write, and whose damage costs only a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        from filelock import FileLock

        try:
            with FileLock(Path(self.cache_path) / "lock"):
                try:
                    super().save_overload(sig, data)
                except Exception:
                    self.flush()
                    super().save_overload(sig, data)
        except OSError:
            pass  # A full or read-only disk: the code still runs from memory.
