"""`signal`: the door, for any producer that can write JSON."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click
import msgspec

from nightfold.cli.terminal import emit
from nightfold.client import Client, connected
from nightfold.errors import BadInput, NightfoldError, Refused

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
    arriving, has_failed = batches(cast("BufferedIOBase", sys.stdin.buffer)), False
    if server := connected():
        lines = _sent(server, chain.from_iterable(arriving), dry_run)
    else:
        door, groups = Door.open(dry_run=dry_run), _regrouped(arriving) if dry_run else arriving
        lines = (line for batch in groups for line in _answers(door, batch, dry_run))
    for line in lines:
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
            yield _refusal(record, one)
        else:
            yield msgspec.to_builtins(next(decisions))


def _sent(server: Client, records: Iterator[Record], dry_run: bool) -> Iterator[dict[str, Any]]:
    from nightfold.memory.project import Project

    server.seat()  # a bad token stops the command, where a bad signal only fails its line
    options = {"dry_run": dry_run, "project": Project(Path.cwd(), None).key}
    for record in records:
        try:
            yield server.call("POST", "/v1/signals", dict[str, Any], record.text, **options)
        except (BadInput, Refused) as error:
            yield _refusal(record, error)


def _refusal(record: Record, error: NightfoldError) -> dict[str, Any]:
    place = {"line": record.line, "signal_id": record.signal_id, "insight_id": None}
    return {**place, "status": "refused", "error": error.message, "hint": error.hint}
