"""`instincts`: what failed commands and their fixes have taught in a project."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import click

from nightfold import settings
from nightfold.cli.options import json_option, store_argument
from nightfold.cli.terminal import emit, say
from nightfold.memory.store import Store


@click.command()
@store_argument
@json_option
def instincts(store: Store, as_json: bool) -> None:
    """List the fixes that a project's commands keep needing."""
    project = store.project()
    rows = _rows(project.key) if project and settings.has_ledger() else []
    if as_json:
        emit({"instincts": rows})
        return
    for row in rows:
        say(f"{row['id']}  {row['confidence']:.1f}  {row['title']} Last seen {row['last_seen']}.")
    if not rows:
        say("No instincts yet. One takes the same fix of a failed command in two conversations.")


def _rows(project_key: str) -> list[dict[str, Any]]:
    from nightfold.learning.instincts.strength import described, top
    from nightfold.ledger import open_ledger

    today = datetime.now().astimezone().date()
    return [described(one, today) for one in top(open_ledger(), project_key, today, None)]
