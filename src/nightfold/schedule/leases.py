"""Leases, which keep two unattended runs from doing the same work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nightfold.errors import Refused
from nightfold.hooks import board

FOR_EVER = -1


@contextmanager
def lease(name: str, *, wait: float) -> Iterator[None]:
    """Raises `Refused` if another process holds it. It ends with its holder, however that dies."""
    import filelock

    try:
        held = filelock.FileLock(Path(board.make("leases"), name), timeout=wait).acquire()
    except filelock.Timeout:
        raise Refused("Another run holds the lease.", hint="Let it finish.") from None
    with held:
        yield
