"""`signal`: the door, for any producer that can write JSON."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, cast

import click
import msgspec

from nightfold.cli.terminal import emit
from nightfold.errors import BadInput

if TYPE_CHECKING:
    from io import BufferedIOBase

    from nightfold.insights.reconcile import Door
    from nightfold.insights.stream import Record

REHEARSED = 2_000  # signals that a dry run judges against each other


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the decisions, and record nothing.")
def signal(dry_run: bool) -> None:
    """Reconcile signals from standard input.

    Reads JSON Lines, and prints one decision a line. Exits 1 if a signal was malformed.
    """
    from nightfold.insights.reconcile import Door
    from nightfold.insights.stream import batches

    if sys.stdin.isatty():
        raise click.UsageError("Pipe signals in, as in `nightfold signal < signals.jsonl`.")
    door, has_failed = Door.open(dry_run=dry_run), False
    arriving = batches(cast("BufferedIOBase", sys.stdin.buffer))
    for batch in _regrouped(arriving) if dry_run else arriving:
        for line in _answers(door, batch, dry_run):
            has_failed |= "error" in line
            emit(line, indent=None)
    sys.exit(int(has_failed))


def _regrouped(arriving: Iterator[list[Record]]) -> Iterator[list[Record]]:
    """A dry run remembers nothing between batches, so its batches are large."""
    records = chain.from_iterable(arriving)
    while batch := list(islice(records, REHEARSED)):
        yield batch


def _answers(door: Door, batch: Sequence[Record], dry_run: bool) -> Iterator[dict[str, Any]]:
    now = datetime.now().astimezone()
    read = [record.read(now) for record in batch]
    sound = [one for one in read if not isinstance(one, BadInput)]
    decisions = iter(door.reconcile_all(sound, dry_run=dry_run, now=now))
    for record, one in zip(batch, read, strict=True):
        if isinstance(one, BadInput):
            place = {"line": record.line, "signal_id": record.signal_id, "insight_id": None}
            yield {**place, "status": "refused", "error": one.message, "hint": one.hint}
        else:
            yield msgspec.to_builtins(next(decisions))
