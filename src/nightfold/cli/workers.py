"""`worker`."""

from __future__ import annotations

import logging
import signal
from threading import Event

import click

from nightfold.cli.terminal import say


@click.command()
@click.option(
    "--concurrency",
    type=click.IntRange(1, 12),
    default=2,
    show_default=True,
    help="Jobs to run at a time.",
)
@click.option(
    "--every",
    type=click.IntRange(1, 59),
    metavar="SECONDS",
    help="How often to look for due work. By default 10.",
)
def worker(concurrency: int, every: int | None) -> None:
    """Run a team's dreams and digests, beside its servers.

    On PostgreSQL, any number of workers share the work. When told to stop, a worker first finishes
    the jobs in hand.
    """
    from nightfold.ledger import open_ledger
    from nightfold.workers import EVERY, background

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    ledger, stop = open_ledger(), Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with background(ledger, every=every or EVERY, concurrency=concurrency):
        say(f"Working on the ledger in {ledger.engine.dialect.name}.")
        stop.wait()
