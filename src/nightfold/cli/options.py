"""Arguments and options that several commands share."""

from __future__ import annotations

import functools
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import click

from nightfold.errors import BadInput
from nightfold.hooks import board
from nightfold.memory.budget import Budget
from nightfold.memory.locating.detection import layout_names
from nightfold.memory.store import Store
from nightfold.opening import opened_store
from nightfold.proposals.state import State

Command = Callable[..., None]
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}

# A command that takes a store and names none. One inside a quotation is the memory's own text.
_HINT = (
    r"`nightfold (dream|check|show|review|reject|reconsider|adopt|undo|history|snapshot|restore)"
    r'(?=(?: --[a-z-]+| [0-9a-f]{8}| ID)*`[^”"]*$)'
)


def _note_json(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    ctx.meta["json"] = value  # so that an error is JSON too
    return value


def _check_budget(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    try:
        if value is not None:
            Budget().with_limits(value)
    except BadInput as error:
        raise click.BadParameter(str(error)) from error
    return value


def read_moment(_: click.Context, __: click.Parameter, value: str | None) -> datetime | None:
    if value is None:
        return None
    try:
        if span := re.fullmatch(r"(\d+)([hdw])", value):
            return (datetime.now() - timedelta(**{_UNITS[span[2]]: int(span[1])})).astimezone()
        return datetime.fromisoformat(value).astimezone()
    except (ValueError, OverflowError, OSError) as error:
        raise click.BadParameter("Give a date, an ISO 8601 time, or 12h, 3d or 2w.") from error


json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_note_json, help="Print one JSON document."
)
repo_option = click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The project that the memory is about. Found by default.",
)
layout_option = click.option(
    "--layout",
    type=click.Choice(layout_names(), case_sensitive=False),
    metavar="NAME",
    help=f"One of {', '.join(layout_names())}. Detected by default.",
)
budget_option = click.option(
    "--budget",
    callback=_check_budget,
    metavar="LIMITS",
    help="How much of the index loads: 120 (lines), 12kb, '2200 chars' or 120,12kb.",
)


def store_argument(command: Command) -> Command:
    """Give a command the optional STORE, opened, with `--layout` and `--budget` if it has them."""

    @click.argument("store", required=False, type=click.Path(path_type=Path, readable=False))
    @functools.wraps(command)
    def opened(store: Path | None, **options: Any) -> None:
        click.get_current_context().meta["store"] = store
        layout, budget = options.pop("layout", None), options.pop("budget", None)
        with _briefing_afterwards(opened_store(store, layout, budget)) as found:
            command(found, **options)

    return opened


@contextmanager
def _briefing_afterwards(store: Store) -> Iterator[Store]:
    """If a command changes the store's records, spare the next `session-start` its wait."""
    records = [str(State(store).folder / name) for name in ("history.json", "decisions.json")]
    before = [*map(board.stamp, records)]
    try:
        yield store
    finally:
        if before != [*map(board.stamp, records)] and board.stamp(board.place("briefings")):
            from nightfold.overnight.briefing import catch_up

            catch_up(store, datetime.now().astimezone())


def invocation(command: str) -> str:
    """Return what to type to run another command on the same store."""
    store = click.get_current_context().meta.get("store")
    return f"nightfold {command} {shlex.quote(str(store))}" if store else f"nightfold {command}"


def runnable(message: str) -> str:
    """Make the library's hints work as printed, by naming the store as the user did."""
    return re.sub(_HINT, lambda hint: f"`{invocation(hint[1])}", message)
