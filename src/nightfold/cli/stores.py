"""`stores`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

import click

from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.display import brief
from nightfold.errors import BadInput
from nightfold.memory.locating.discovery import all_stores
from nightfold.memory.locating.stranding import Stranded, stranded_among
from nightfold.memory.store import Store


@click.command()
@json_option
def stores(as_json: bool) -> None:
    """List the stores on this machine, fullest first."""
    found = all_stores()
    stranded = {each.store.path: _stranding(each) for each in stranded_among(found)}
    rows = [{**_row(store), "stranded": stranded.get(store.path)} for store in found]
    rows.sort(key=lambda row: -(row["full"] or 0))
    if as_json:
        emit(rows)
    elif not rows:
        say("No agent's memory was found here. Name a folder or file: nightfold dream PATH")
    else:
        say(f"{'full':>5} {'files':>6}  {'layout':<13} store", bold=True)
        for row in rows:
            full = "-" if row["full"] is None else f"{row['full']:.0%}"
            line = f"{full:>5} {row['files']:>6,}  {row['layout']:<13} {brief(row['path'])}"
            is_over = (row["full"] or 0) > 1
            say(f"{line} {row.get('error', '')}".rstrip(), fg="red" if is_over else None)
            if row["stranded"]:
                _show_stranding(**row["stranded"])


def _stranding(stranded: Stranded) -> dict[str, Any]:
    from nightfold.recovery import folded_into

    into = str(stranded.heir or "STORE")
    command = shlex.join(["nightfold", "fold", str(stranded.store.path), "--into", into])
    live = folded_into(stranded.store)
    return {
        "former": stranded.former,
        "project": stranded.project,
        "folded_into": live.path if live else None,
        "command": None if live else command,
    }


def _show_stranding(
    former: Path | None, project: Path | None, folded_into: Path | None, command: str | None
) -> None:
    if folded_into:
        say(f"{'':14}folded into {brief(folded_into)}, which has all of it", dim=True)
        return
    gone = brief(former) if former else "its project folder"
    guess = f", and seems to be {brief(project)} now" if project else ""
    say(f"{'':14}stranded: {gone} is gone{guess}", fg="yellow")
    say(f"{'':14}{command}")


def _row(store: Store) -> dict[str, Any]:
    row = {"path": store.path, "layout": store.layout.name, "files": 0, "full": None}
    try:
        snapshot = store.snapshot()
    except BadInput as error:
        return {**row, "error": error.message}
    return {**row, "files": len(snapshot.paths), "full": snapshot.fullness()}
