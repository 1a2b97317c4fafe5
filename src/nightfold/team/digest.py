"""A team's morning page. It is made once a working day, by whichever worker comes first."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from datetime import date, datetime

import msgspec
from sqlalchemy import ColumnElement, Connection, select, update

from nightfold import settings
from nightfold.curator.cutting import clipped
from nightfold.insights import news
from nightfold.ledger import ALONE, Ledger, tables, upsert
from nightfold.morning import notify
from nightfold.morning.digest import SHOWN, Digest, Item, Section, add_news, last_morning
from nightfold.schedule.hours import shifts_around, zone_of
from nightfold.settings import Hours
from nightfold.team import lanes

WAITING = ("waiting", "blocked", "review")  # in the state of a lane that needs somebody
LONGEST_ASK = 300  # bytes

_digest, _team, _lease = tables.digests.c, tables.teams.c, tables.leases.c
_log = logging.getLogger(__name__)


def latest(ledger: Ledger) -> Digest | None:
    """Return the team's last digest, as it was made."""
    query = select(_digest.page).where(_digest.team == ledger.team).order_by(_digest.day.desc())
    with ledger.reading() as connection:
        page = connection.scalar(query.limit(1))
    return None if page is None else msgspec.convert(page, Digest)


def due_teams(ledger: Ledger, now: datetime) -> list[str]:
    """Return the teams that are at work, and whose digest is not yet made or not yet sent."""
    with ledger.reading() as connection:
        return [
            team
            for team, hours in _hours(connection).items()
            if (day := _working_day(now, hours)) and _is_due(connection, team, day)
        ]


def publish(ledger: Ledger, now: datetime) -> None:
    """Make and send this shift's digest, unless that is done. Off hours, do nothing."""
    with ledger.reading() as connection:
        hours = _hours(connection, _team.team == ledger.team).get(ledger.team)
    if not (hours and (day := _working_day(now, hours))):
        return
    last = latest(ledger)
    page = _page(ledger, last.created if last else last_morning(now, hours), now)
    row = {"team": ledger.team, "day": day, "page": msgspec.to_builtins(page), "created_at": now}
    with ledger.writing() as connection:
        connection.execute(upsert(connection, tables.digests).on_conflict_do_nothing(), row)
    if _has_targets(ledger.team):
        _send(ledger, day, now)


def _hours(connection: Connection, *which: ColumnElement[bool]) -> dict[str, Hours]:
    rows = connection.execute(
        select(_team.team, _team.hours).where(_team.hours.is_not(None), *which)
    )
    return {team: msgspec.convert(hours, Hours) for team, hours in rows}


def _working_day(now: datetime, hours: Hours) -> date | None:
    """Return the local date on which the shift under way began."""
    zone = zone_of(hours.zone, "hours.zone")
    shifts = (shift for shift in shifts_around(now, hours) if shift.start <= now < shift.end)
    return next((shift.start.astimezone(zone).date() for shift in shifts), None)


def _of(team: str, day: date) -> ColumnElement[bool]:
    return (_digest.team == team) & (_digest.day == day)


def _is_due(connection: Connection, team: str, day: date) -> bool:
    made = connection.execute(select(_digest.sent_at).where(_of(team, day))).first()
    return made is None or (made.sent_at is None and _has_targets(team))


def _has_targets(team: str) -> bool:
    """The targets in the settings are the operator's, who is not to be sent other teams' news."""
    return team == ALONE and bool(settings.load().notify.digest)


def _send(ledger: Ledger, day: date, now: datetime) -> None:
    """It is marked as sent first, so that no two workers send it, and unmarked if nobody got it."""
    today = update(tables.digests).where(_of(ledger.team, day))
    with ledger.writing() as connection:
        claim = today.where(_digest.sent_at.is_(None)).values(sent_at=now)
        page = connection.scalar(claim.returning(_digest.page))
    if page is None:
        return
    targets = settings.load().notify.digest
    problems = notify.send_digest(msgspec.convert(page, Digest), targets)
    for problem in problems:
        _log.warning("%s", problem)
    if len(problems) == len(targets):
        with ledger.writing() as connection:
            connection.execute(today.values(sent_at=None))


def _page(ledger: Ledger, since: datetime, now: datetime) -> Digest:
    """All seats read it and it is sent out, so it has only the insights that "both" own."""
    page = Digest(now, since, "both", {"problems": [], "learned": [], "promoted": []}, {})
    add_news(page, ledger, {"learned": news.learned(since), "promoted": news.promoted(since)})
    with ledger.reading() as connection:
        found: dict[Section, list[Item]] = {
            "problems": list(_failures(connection, ledger, since)),
            "lanes": list(_lanes(connection, ledger)),
            "asks": list(_asks(connection, ledger)),
        }
    for section, items in found.items():
        page.sections[section] = items[:SHOWN]
        if len(items) > SHOWN:
            page.more[section] = len(items) - SHOWN
    return msgspec.structs.replace(page, owner=None)


def _failures(connection: Connection, ledger: Ledger, since: datetime) -> Iterator[Item]:
    query = select(tables.leases).where(_lease.team == ledger.team, _lease.state == "failed")
    for lease in connection.execute(query.where(_lease.ended_at >= since).order_by(_lease.seat)):
        yield Item("failed", f"The dream of {lease.seat} failed: {lease.summary}", lease.id)


def _lanes(connection: Connection, ledger: Ledger) -> Iterator[Item]:
    for lane in lanes.rows(connection, lanes.lanes_of(ledger), lanes.Lane):
        if any(word in lane.state.casefold() for word in WAITING):
            yield Item("lane", f"{lane.title}: {lane.state}, with {lane.owner}", lane.id)


def _asks(connection: Connection, ledger: Ledger) -> Iterator[Item]:
    """The oldest come first: they have waited longest."""
    for ask in reversed(lanes.rows(connection, lanes.open_asks(ledger), lanes.Act)):
        yield Item("ask", f"{ask.seat}, in {ask.lane}: {clipped(ask.text, LONGEST_ASK)}", ask.id)
