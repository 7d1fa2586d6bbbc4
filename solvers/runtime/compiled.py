"""The decorator for compiled loops, and the cache that keeps them between processes."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from platformdirs import user_cache_path

from solvers.runtime.sources import source_digest, text_digest

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise. Infinities and NaN keep their meaning.
REORDERED = {"reassoc", "contract", "nsz"}

#: The entries of `numba.config` that change the compiled code, with their defaults.
_CODE_SETTINGS = {
    "BOUNDSCHECK": None,
    "CPU_FEATURES": None,
    "CPU_NAME": None,
    "DEBUG_JIT": 0,
    "DEBUG_NRT": 0,
    "DEBUGINFO_DEFAULT": 0,
    "DISABLE_INTEL_SVML": 0,
    "DISABLE_JIT": 0,
    "ENABLE_AVX": 1,
    "ENABLE_PROFILING": 0,
    "EXTEND_VARIABLE_LIFETIMES": 0,
    "LLVM_REFPRUNE_FLAGS": "all",
    "LLVM_REFPRUNE_PASS": 1,
    "LOOP_VECTORIZE": 1,
    "NRT_STATS": 0,
    "OPT": 3,
    "SLP_VECTORIZE": 0,
}


def code_settings() -> str:
    """Those of numba's settings that change the compiled code and are not at their defaults."""
    values = {name: getattr(config, name) for name in _CODE_SETTINGS}
    if getattr(values["OPT"], "is_opt_max", False):  # As a number, it equals the default.
        values["OPT"] = "max"
    changed = {name: value for name, value in values.items() if value != _CODE_SETTINGS[name]}
    # numba's level of optimisation is an int that prints as `_OptLevel(0)`.
    return ", ".join(f"{name}={int(v) if isinstance(v, int) else v}" for name, v in changed.items())


#: numba reads some of them once, as it starts, and others again at each compilation.
_INITIAL_SETTINGS = code_settings()


def cache_folder() -> Path:
    """Where compiled code and parsed datasets are kept."""
    return Path(os.environ.get("RISKBENCH_CACHE") or user_cache_path("riskbench"))


def kernel(function: F) -> F:
    """Compile on first use, with IEEE arithmetic in the order written, and release the GIL."""
    return _compile(function, fastmath=False)


def vector_kernel(function: F) -> F:
    """Like `kernel`, for loops whose sums may be reordered."""
    return _compile(function, fastmath=REORDERED)


def inner(function: F) -> F:
    """Like `vector_kernel`, for one that only compiled code calls, and which so needs no wrapper or cache."""
    return cast(F, register_jitable(**options())(function))


def options(fastmath: bool | set[str] = REORDERED, **others: bool) -> Any:
    """numba's options for any compiled function. A wrapper for C's sake would only lengthen the compiling."""
    return {"fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True, **others}


def _compile(function: F, fastmath: bool | set[str]) -> F:
    dispatcher: Any = numba.njit(**options(fastmath, nogil=True))(function)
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
    dispatcher.compile = _without_collection()(dispatcher.compile)
    return cast(F, dispatcher)


@contextmanager
def _without_collection() -> Iterator[None]:
    """The compiler makes millions of objects, and the garbage collector would add a tenth to its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
def _folder_for(file: str) -> str:
    """The folder is named by what numba's own key misses: callees in other files, and numba's settings."""
    # Whether numba found Intel's library of vector functions decides which functions the code calls.
    key = [source_digest(Path(file)), _INITIAL_SETTINGS, getattr(config, "USING_SVML", False)]
    return str(cache_folder() / "compiled" / text_digest(repr(key)))


class _SharedCache(FunctionCache):
    """A cache that several processes can write, and whose damage costs only a compilation."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), code_settings()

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
