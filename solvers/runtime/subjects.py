"""Saying what an error concerns."""

from collections.abc import Iterator
from contextlib import contextmanager

from solvers.runtime.errors import InputError


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name the file, block, figure or claim that an InputError concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
