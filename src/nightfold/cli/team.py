"""`team`: the operator's commands. They work on the ledger itself, so they need no token."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.errors import BadInput
from nightfold.proposals.changes import counted
from nightfold.settings import Hours

if TYPE_CHECKING:
    from nightfold.ledger import Ledger
    from nightfold.team.members import Seat, Team

_SWITCH = {"on": True, "off": False, "team": None}

team_option = click.option("--team", default="local", show_default=True, metavar="NAME")


@click.group()
def team() -> None:
    """Add seats, and set a team's hours, dreaming and wiki."""


@team.command("add-seat")
@click.argument("name")
@click.option("--human", is_flag=True, help="A person, who may review and adopt.")
@team_option
@json_option
def add_seat(name: str, human: bool, team: str, as_json: bool) -> None:
    """Add a seat and print its token, which is not shown again."""
    from nightfold.team import members

    token = members.add_seat(_ledger(team), name, human)
    if as_json:
        emit({"token": token})
    else:
        say(token)


@team.command()
@team_option
@json_option
def seats(team: str, as_json: bool) -> None:
    """List the seats, with the hours and dreaming in force."""
    from nightfold.team import members

    found = members.seats(_ledger(team))
    _report({"seats": found}, [*map(_seat_line, found)] or ["The team has no seats."], as_json)


@team.command()
@click.argument("name")
@team_option
@json_option
def revoke(name: str, team: str, as_json: bool) -> None:
    """Revoke all of a seat's tokens. `add-seat` gives it a new one."""
    from nightfold.team import members

    count = members.revoke_seat(_ledger(team), name)
    _report({"revoked": count}, [f"Revoked {counted(count, 'token')}."], as_json)


@team.command("set")
@click.argument("seat", required=False)
@click.option("--hours", metavar="START-END", help="Such as 09:00-18:00, or none.")
@click.option("--days", metavar="DAYS", help="With --hours; mon-fri by default.")
@click.option("--zone", metavar="NAME", help="With --hours; the server's by default.")
@click.option("--dreaming", type=click.Choice(list(_SWITCH)), help="team: follow the team.")
@click.option("--dreamer", type=click.Choice(["worker", "agent"]), help="Who dreams for a seat.")
@click.option("--wiki", metavar="CLONE", help="The team's clone for pull requests, or none.")
@team_option
@json_option
def set_(seat: str | None, team: str, as_json: bool, **options: str | None) -> None:
    """Change the settings of the team, or of one SEAT, and print them."""
    from nightfold.team import members

    values = _values(**options)
    if seat is not None:
        if "wiki" in values:
            raise click.UsageError("--wiki is the team's, so name no seat.")
        changed = members.configure_seat(_ledger(team), seat, **values)
        _report(changed, [_seat_line(changed)], as_json)
        return
    if "dreamer" in values or options["dreaming"] == "team":
        raise click.UsageError("--dreamer and --dreaming team are a seat's, so name one.")
    whole = members.configure_team(_ledger(team), **values)
    _report(whole, [f"{whole.team}: {_routine(whole)}; wiki: {whole.wiki or 'none'}"], as_json)


@team.command()
@click.option("--limit", type=click.IntRange(0, 100_000), default=50, show_default=True)
@team_option
@json_option
def refusals(limit: int, team: str, as_json: bool) -> None:
    """List what the fence refused, the newest first."""
    from nightfold.team import access

    found = access.refusals(_ledger(team), limit)
    lines = [
        f"{x.at.astimezone():%Y-%m-%d %H:%M} {x.seat}{' (dreaming)' * bool(x.lease)}: "
        f"{f'{x.action} {x.target}'.strip()}. {x.reason}"
        for x in found
    ]
    _report({"refusals": found}, lines or ["Nothing was refused."], as_json)


def _ledger(name: str) -> Ledger:
    from nightfold.insights.seats import folded
    from nightfold.ledger import open_ledger

    return open_ledger(team=folded(name))


def _values(**options: str | None) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if (hours := options["hours"]) is not None:
        values["hours"] = _hours(hours, options["days"], options["zone"])
    elif options["days"] or options["zone"]:
        raise click.UsageError("--days and --zone go with --hours.")
    if dreaming := options["dreaming"]:
        values["dreams"] = _SWITCH[dreaming]
    if dreamer := options["dreamer"]:
        values["dreamer"] = dreamer
    if wiki := options["wiki"]:
        values["wiki"] = None if wiki == "none" else _clone(Path(wiki).expanduser())
    return values


def _hours(text: str, days: str | None, zone: str | None) -> Hours | None:
    start, _, end = text.partition("-")
    return None if text == "none" else Hours(zone, (days or "mon-fri",), start, end)


def _clone(folder: Path) -> str:
    if not (folder / ".git").exists():
        raise BadInput(f"{folder} is no git clone.", hint="Clone the team's repository there.")
    return str(folder.resolve())


def _seat_line(seat: Seat) -> str:
    kind = "person" if seat.is_human else "agent"
    return f"{seat.name}: {kind}, {seat.presence}; {_routine(seat)}" + (
        f", by its {seat.dreamer}" if seat.dreams and seat.hours else ""
    )


def _routine(whose: Seat | Team) -> str:
    if not (hours := whose.hours):
        return "no working hours, so no dreams"
    shift = f"{','.join(hours.days)} {hours.start}-{hours.end} {hours.zone or 'local time'}"
    return f"{shift}; dreaming {'on' if whose.dreams else 'off'}"


def _report(document: object, lines: list[str], as_json: bool) -> None:
    if as_json:
        emit(msgspec.to_builtins(document))
    else:
        for line in lines:
            say(line)
