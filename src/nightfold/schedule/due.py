"""When a dream is due, and if it is not, why. Nothing here reads a clock or a disk."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from nightfold.errors import BadInput
from nightfold.proposals.changes import counted
from nightfold.schedule.hours import next_start, shift_at, time_of, zone_of
from nightfold.schedule.nights import night_of
from nightfold.settings import Schedule, Settings

# A dream that ran a little after one backstop must not miss the next for that.
_SLACK = timedelta(hours=3)


@dataclass(frozen=True, slots=True, kw_only=True)
class Facts:
    """What is known of one store, or one seat. Every time has a zone."""

    last_dream: datetime | None = None  # the last one that left a proposal
    conversations: int = 0  # since then
    new_since: datetime | None = None  # when the first thing happened that it has not seen
    live: int = 0  # conversations under way
    pending_since: datetime | None = None  # of a proposal that holds dreams back
    runs: Sequence[datetime] = ()  # when dreams began, failed ones too


@dataclass(frozen=True, slots=True)
class Due:
    is_due: bool
    reason: str  # one sentence
    not_before: datetime | None = None  # when waiting alone lifts `reason`, if it ever does


def due(facts: Facts, settings: Settings, now: datetime) -> Due:
    """Of several obstacles, return the one that lasts longest. Raises `BadInput` on a setting."""
    now = now.astimezone(UTC)  # where a day has 24 hours
    occasion = (_by_cron if settings.schedule.cron else _by_use)(facts, settings, now)
    obstacles = [*_obstacles(facts, settings, now), *[occasion] * (not occasion.is_due)]
    return max(obstacles, key=lambda x: x.not_before or now, default=occasion)


def expiry(created: datetime, schedule: Schedule) -> datetime:
    """Return when a proposal that is still pending gives way to a fresh one."""
    return created.astimezone(UTC) + timedelta(days=schedule.pending_days)


def _obstacles(facts: Facts, settings: Settings, now: datetime) -> Iterator[Due]:
    schedule, hours = settings.schedule, settings.hours
    if facts.pending_since and now < (end := expiry(facts.pending_since, schedule)):
        yield Due(False, "A proposal is pending.", end)
    if facts.live:
        yield Due(False, "A conversation is live.")
    if schedule.outside_hours and (shift := shift_at(now, hours)):
        yield Due(False, "It is within working hours.", shift.end)
    tonight = night_of(now, hours)
    # No night is longer than a week, and placing a run in its night is not free.
    recent = (run for run in facts.runs if now - run < timedelta(days=8))
    if not schedule.runs_per_night:
        yield Due(False, "The night's budget is set to no runs.")
    elif sum(night_of(run, hours) == tonight for run in recent) >= schedule.runs_per_night:
        reason = f"The night's budget of {counted(schedule.runs_per_night, 'run')} is spent."
        yield Due(False, reason, next_start(now, hours) or _next(time.min, None, now))


def _by_use(facts: Facts, settings: Settings, now: datetime) -> Due:
    schedule = settings.schedule
    rested = None
    if facts.last_dream:
        rested = facts.last_dream.astimezone(UTC) + timedelta(hours=schedule.min_hours)
    backstop = _backstop(facts, settings, rested)
    if rested and now <= rested:
        return Due(False, f"The last dream was within {schedule.min_hours:g} hours.", rested)
    if facts.conversations >= schedule.min_conversations:
        return Due(True, f"{counted(facts.conversations, 'new conversation')}.")
    if backstop and backstop <= now:
        return Due(True, f"Something is new, and the {schedule.backstop} backstop has passed.")
    if not (facts.conversations or facts.new_since):
        return Due(False, "Nothing is new since the last dream.")
    reason = f"Only {facts.conversations} of {schedule.min_conversations} conversations so far."
    return Due(False, reason, backstop)


def _backstop(facts: Facts, settings: Settings, rested: datetime | None) -> datetime | None:
    """Return the first backstop that had something to dream on. It holds until a dream runs."""
    if settings.schedule.backstop is False:
        return None
    clock, zone = time_of(settings.schedule.backstop, "schedule.backstop"), _zone(settings)
    since = facts.new_since or (facts.last_dream if facts.conversations else None)
    return since and _next(clock, zone, max(since, rested - _SLACK) if rested else since)


def _by_cron(facts: Facts, settings: Settings, now: datetime) -> Due:
    from cronsim import CronSim, CronSimError

    cron, zone = settings.schedule.cron or "", _zone(settings)
    since = facts.last_dream or facts.new_since
    start = (since or now).astimezone(zone)
    try:
        # The machine's zone is known only as an offset, so count on its wall clock instead.
        first = next(CronSim(cron, start if zone else start.replace(tzinfo=None))).astimezone(UTC)
    except (CronSimError, StopIteration) as error:
        hint = "Give five fields, such as '0 3 * * sun'."
        raise BadInput(f"`schedule.cron` is {cron!r}, which names no time.", hint=hint) from error
    if since is None or first <= now:
        return Due(True, f"The schedule ({cron}) has come round.")
    return Due(False, f"The schedule ({cron}) has not come round.", first)


def _zone(settings: Settings) -> ZoneInfo | None:
    if settings.schedule.zone or not settings.hours:
        return zone_of(settings.schedule.zone, "schedule.zone")
    return zone_of(settings.hours.zone, "hours.zone")


def _next(clock: time, zone: ZoneInfo | None, after: datetime) -> datetime:
    today = after.astimezone(zone).date()
    times = (datetime.combine(today + timedelta(days), clock, zone) for days in range(3))
    return next(utc for moment in times if (utc := moment.astimezone(UTC)) > after)
