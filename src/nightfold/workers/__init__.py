"""Get the due jobs done: in this process on SQLite, and through a shared queue on PostgreSQL."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.util import find_spec
from threading import Event, Thread

from nightfold.errors import BadInput, extra_hint
from nightfold.ledger import Ledger
from nightfold.workers import jobs

EVERY = 10  # seconds between two looks for due work

_log = logging.getLogger(__name__)


def tick(ledger: Ledger, now: datetime) -> list[jobs.Job]:
    """Do what is due in every team, here and now. Return the jobs that failed, which are logged."""
    return [job for job in jobs.due(ledger, now) if not _attempt(job, ledger, now)]


@contextmanager
def background(
    ledger: Ledger, *, every: int = EVERY, concurrency: int = 1
) -> Iterator[Callable[[], None]]:
    """Work in a thread until the block ends, and then finish the jobs in hand.

    Yields a function that has due work looked for now, rather than at the next tick.
    """
    stop, woken = Event(), Event()
    if ledger.engine.dialect.name == "sqlite":
        thread = Thread(target=_work_alone, args=(ledger, every, stop, woken))
    else:
        if not find_spec("procrastinate"):
            raise BadInput("Workers need procrastinate.", hint=extra_hint("postgres"))
        from nightfold.workers import queue

        queue.prepare(ledger)
        thread = Thread(target=queue.work, args=(ledger, every, concurrency, stop, woken))
    thread.name, thread.daemon = "nightfold-worker", True
    thread.start()
    try:
        yield woken.set
    finally:
        stop.set()
        woken.set()
        thread.join()


def _work_alone(ledger: Ledger, every: int, stop: Event, woken: Event) -> None:
    while not stop.is_set():
        try:
            for job in jobs.due(ledger, datetime.now().astimezone()):
                if not stop.is_set():
                    _attempt(job, ledger, datetime.now().astimezone())
        except Exception:  # noqa: BLE001 - a server with no thread would look well, and not dream
            _log.exception("The due work could not be listed.")
        woken.wait(every)
        woken.clear()


def _attempt(job: jobs.Job, ledger: Ledger, now: datetime) -> bool:
    try:
        job.run(ledger, now)
    except Exception:  # noqa: BLE001 - whatever one seat's fault is, the others still dream
        _log.exception("%s failed.", job)
        return False
    return True
