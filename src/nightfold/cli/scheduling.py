"""`tick` and `hook`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nightfold import hooks
from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.display import brief
from nightfold.opening import opened_store
from nightfold.proposals.changes import counted

if TYPE_CHECKING:
    from nightfold.overnight.tick import Outcome


@click.command()
@click.argument("store", required=False, type=click.Path(path_type=Path, readable=False))
@json_option
def tick(store: Path | None, as_json: bool) -> None:
    """Dream on every store that is due. The timer runs this.

    Prints nothing unless on a terminal, and exits 1 if a dream failed.
    """
    from nightfold.overnight.tick import timer

    is_watched = sys.stdout.isatty()
    stores = [opened_store(store)] if store else None
    firing = timer(stores, by_hand=is_watched)
    outcomes = firing.outcomes
    if as_json:
        rows = [asdict(x) | {"not_before": _iso(x.not_before)} for x in outcomes]
        emit({"stores": rows, "unsent": firing.unsent})
    elif is_watched:
        for line in [*map(_described, outcomes)] or ["Found no memory store."]:
            say(line)
        for line in firing.unsent:
            say(line, fg="yellow")
    if any(outcome.status == "failed" for outcome in outcomes):
        click.get_current_context().exit(1)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="EVENT")
def hook(words: tuple[str, ...]) -> None:
    """Handle an agent's event. Its hooks run this.

    EVENT is stop, session-start, session-end, pre-compact or pre-tool-use, and the agent's JSON
    comes on stdin. Exits 0 whatever happens, but 2 to deny a dreaming agent a tool.
    """
    click.get_current_context().exit(hooks.run(list(words)))


def _iso(moment: datetime | None) -> str | None:
    return moment.astimezone().isoformat() if moment else None


def _described(outcome: Outcome) -> str:
    line = f"{brief(outcome.store)}: {outcome.status}. {outcome.reason}"
    if outcome.not_before:
        line += f" Until {outcome.not_before.astimezone():%a %Y-%m-%d %H:%M}."
    return line + f" Adopted {counted(outcome.adopted, 'change')}." * bool(outcome.adopted)
