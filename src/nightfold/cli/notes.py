"""`note`."""

from __future__ import annotations

import sys

import click

from nightfold import settings
from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.client import connected


@click.command()
@click.option("--seat", metavar="NAME", help="Whose note: me, or on a server, the token's.")
@click.option("--set", "text", metavar="TEXT", help="Replace the note; - reads standard input.")
@json_option
def note(seat: str | None, text: str | None, as_json: bool) -> None:
    """Read or replace a seat's private note, of up to 8 KB."""
    from nightfold.insights import seats
    from nightfold.ledger import open_ledger

    if text == "-":
        given = sys.stdin.buffer.read(seats.LARGEST_NOTE + 1)
        text = given.decode(errors="replace")
    server = connected()
    if seat is None:
        seat = server.seat() if server else "me"
    if server:
        kept = server.note(seat, text)
    elif text is not None:
        kept = seats.save_note(open_ledger(), seat, text)
    else:
        kept = seats.read_note(open_ledger(), seat) if settings.has_ledger() else ""
    if as_json:
        emit({"seat": seats.folded(seat), "note": kept})
    elif text is not None:
        say(f"Saved {len(kept.encode()):,} of {seats.LARGEST_NOTE:,} bytes.")
    else:
        for line in kept.splitlines():
            say(line)
