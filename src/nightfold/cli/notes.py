"""`note`."""

from __future__ import annotations

import sys

import click

from nightfold import settings
from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say


@click.command()
@click.option("--seat", default="me", show_default=True, metavar="NAME", help="Whose note.")
@click.option("--set", "text", metavar="TEXT", help="Replace the note; - reads standard input.")
@json_option
def note(seat: str, text: str | None, as_json: bool) -> None:
    """Read or replace a seat's private note, of up to 8 KB."""
    from nightfold.insights import seats
    from nightfold.ledger import open_ledger

    if text == "-":
        given = sys.stdin.buffer.read(seats.LARGEST_NOTE + 1)
        text = given.decode(errors="replace")
    if text is not None:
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
