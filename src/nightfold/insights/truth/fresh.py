"""Read something once, and again when it changes."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from pathlib import Path
from time import monotonic, thread_time
from typing import Generic, TypeVar

CHEAP = 0.005  # seconds; a stamp that costs less is taken every time
PATIENCE = 10  # a dearer one is trusted for this many times its cost

T = TypeVar("T")


class Fresh(Generic[T]):
    """Calling it returns `read()`, which runs only when `stamp()` differs from the last time."""

    def __init__(self, stamp: Callable[[], object], read: Callable[[], T]) -> None:
        self._stamp, self._read = stamp, read
        self._kept: tuple[object, T] | None = None
        self._trusted_until = 0.0
        self._lock = threading.Lock()

    def __call__(self) -> T:
        with self._lock:
            if self._kept and monotonic() < self._trusted_until:
                return self._kept[1]
            start = thread_time()
            stamp = self._stamp()  # first, so that a write during the read shows next time
            cost = thread_time() - start
            if not self._kept or self._kept[0] != stamp:
                self._kept = stamp, self._read()
            elif cost > CHEAP:
                self._trusted_until = monotonic() + PATIENCE * cost
            return self._kept[1]


def stamp_of(file: Path | str) -> tuple[int, ...]:
    status = os.stat(file)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
