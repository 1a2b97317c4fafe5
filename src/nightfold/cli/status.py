"""`status`."""

from __future__ import annotations

import shlex
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.display import brief
from nightfold.opening import opened_store

if TYPE_CHECKING:
    from nightfold.overnight.status import Status, StoreStatus, Trigger
    from nightfold.schedule.due import Due


@click.command("status")
@click.argument("store", required=False, type=click.Path(path_type=Path, readable=False))
@json_option
def status_command(store: Path | None, as_json: bool) -> None:
    """Show what ran, what waits and what is due.

    For STORE, or else for every store; and whether the hooks and the timer really fire.
    """
    from nightfold.overnight.status import status

    report = status([opened_store(store)] if store else None)
    if as_json:
        emit(msgspec.to_builtins(report))
        return
    for row in report.stores:
        _show_store(row)
        say()
    if not report.stores:
        say("No agent's memory was found here. Name a folder or file: nightfold status PATH")
    _show_triggers(report)


def _show_store(row: StoreStatus) -> None:
    say(brief(Path(row.path)), bold=True)
    if row.full is not None:
        _line("Full", f"{row.full:.0%} of what loads", "red" if row.full > 1 else None)
    if last := row.last_dream:
        is_sound = last.result == "dreamed"
        text = f"{_time(last.when)}{'' if is_sound else ', failed'}: {last.summary}"
        _line("Last dream", text, None if is_sound else "red")
    elif not row.error:
        _line("Last dream", "never")
    if row.pending:
        _line("Pending", f"{row.pending.summary}, since {_time(row.pending.created)}", "yellow")
        _line("", shlex.join(["nightfold", "review", row.path]))
    if row.next:
        _line("Next dream", _next(row.next))
    if spend := row.spend:
        _line("Spend", f"${spend.dollars:.2f} of ${spend.cap:.2f} on the night of {spend.night}")
    if row.error:
        _line("Error", row.error, "red")


def _next(due: Due) -> str:
    if due.is_due:
        return f"due now. {due.reason}"
    end = f" That holds until {_time(due.not_before)}." if due.not_before else ""
    return f"not now. {due.reason}{end}"


def _show_triggers(report: Status) -> None:
    say("This machine", bold=True)
    installed = f"installed for {', '.join(report.agents)}"
    _show_trigger(
        "Hooks", report.hooks, installed, "Restart the agent, and check its hooks are on."
    )
    for event, fired in report.events.items():
        _line("", f"{event}: {_time(fired)}")
    _show_trigger("Timer", report.timer, "installed", "`nightfold tick` runs it by hand.")
    for problem in report.unsent:
        _line("Not sent", problem, "red")


def _show_trigger(label: str, trigger: Trigger, installed: str, remedy: str) -> None:
    last = _time(trigger.last_fired) if trigger.last_fired else ""
    match trigger.state:
        case "not_installed":
            earlier = f", though fired on {last}" if last else ""
            _line(label, f"not installed{earlier}. See `nightfold install`.")
        case "never_fired":
            _line(label, f"{installed}, but never fired. {remedy}", "yellow")
        case "silent":
            _line(label, f"{installed}, but silent since {last}. {remedy}", "yellow")
        case "firing":
            _line(label, f"{installed}, last fired {last}")


def _line(label: str, text: str, colour: str | None = None) -> None:
    say(f"  {label:<12}{text}", fg=colour)


def _time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
