"""What a seat sends through the door, awake or dreaming, and the dream that needs no model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from nightfold.curator.cutting import clipped
from nightfold.errors import BadInput, NightfoldError, Refused, Unavailable
from nightfold.fence import Caller
from nightfold.insights import filing, saving
from nightfold.insights.curation import Actor
from nightfold.insights.insight import OPEN, STANDING, Decision, amend, one
from nightfold.insights.reconcile import Door
from nightfold.insights.saving import Draft
from nightfold.insights.signals import DREAMING, read_signal
from nightfold.ledger import Ledger
from nightfold.memory.entries import fingerprint
from nightfold.proposals.changes import counted
from nightfold.schedule.nights import night_of
from nightfold.team import access, findings, leases
from nightfold.team.findings import Claim, Finding
from nightfold.team.lanes import Act, act_named, rows, stored
from nightfold.team.leases import Lease
from nightfold.team.members import door_for, moment
from nightfold.team.packet import acts_between

MOST_CITES = 20
LONGEST_TOPIC = 80  # characters
LONGEST_FALSIFIER = 400
WORKER_LEASE = timedelta(minutes=10)


def save_insight(
    door: Door,
    caller: Caller,
    draft: Draft,
    cites: Sequence[str] = (),
    topic: str = "",
    falsifier: str = "",
    claim: Claim = "other",
    *,
    now: datetime | None = None,
) -> Decision:
    """Save an insight. One that cites acts is the team's, and has them as its sightings.

    What a dream saves without citing is Nightfold's own observation, and waits for a person.
    It is the team's too, since no person could see it otherwise.
    """
    access.permit(door.ledger, caller, "save-insight")
    if draft.supersedes:
        access.permit(door.ledger, caller, "withdraw-insight", draft.supersedes)
    _check(draft, cites, topic, falsifier)
    now, said = moment(now), (" ".join(stored(text).split()) for text in (falsifier, topic))
    finding = Finding(draft.headline, draft.body, claim, next(said), next(said), draft.tags)
    if cites:
        decisions = [findings.sight(door, act, finding, now) for act in _cited(door, draft, cites)]
    elif caller.lease:
        name = fingerprint(repr(draft), str(night_of(now, door.hours)))
        signal = finding.signal(
            now, signal_id=name, source=DREAMING, actor=caller.seat, scope="team"
        )
        return door.reconcile(signal, now=now)
    else:
        decisions = [saving.save(door, draft, Actor(caller.seat, caller.is_human), now=now)]
    return _described(door.ledger, decisions, finding, now)


def send_signal(
    door: Door,
    caller: Caller,
    given: Mapping[str, Any] | bytes | str,
    *,
    dry_run: bool = False,
    now: datetime | None = None,
) -> Decision:
    """Send a signal as the caller. Only a person may name another actor."""
    access.permit(door.ledger, caller, "send-signal")
    signal = read_signal(given, now := moment(now))
    if signal.source in (DREAMING, findings.ACT):
        reason = f"The source {signal.source!r} is Nightfold's to set."
        access.refuse(door.ledger, caller, "send-signal", signal.source, reason)
    if signal.actor == "unknown":
        signal = replace(signal, actor=caller.seat)
    if signal.actor != caller.seat and not caller.is_human:
        reason = "An agent sends signals as itself alone."
        access.refuse(door.ledger, caller, "send-signal", signal.actor, reason)
    return door.reconcile(signal, dry_run=dry_run, now=now)


def dream_seat(
    ledger: Ledger,
    caller: Caller,
    now: datetime | None = None,
    *,
    holder: str = "worker",
    lasts: timedelta = WORKER_LEASE,
) -> Lease:
    """Dream for a seat, and return the ended lease. Raises `Refused` if it is not due.

    Every step may be repeated, so after a death or an outage the lease just expires.
    """
    door = door_for(ledger, caller)
    lease, _ = leases.take(door, caller, holder, lasts=lasts, now=now)
    try:
        return end_dream(door, lease.caller, _save_day(door, lease, moment(now)), now=now)
    except Unavailable:
        raise
    except NightfoldError as error:
        return leases.end(door, lease.caller, error.message, failed=True, now=now)


def end_dream(
    door: Door, caller: Caller, summary: str, failed: bool = False, *, now: datetime | None = None
) -> Lease:
    """Promote what can be, and end the lease. A dreaming agent has no shell to do that with."""
    from nightfold.team.wiki import promote

    access.permit(door.ledger, caller, "end-dream")
    with door.ledger.reading() as connection:
        is_running = leases.lease_of(connection, caller).state == "running"
    if is_running and not failed:
        promoted = promote(door, caller, now=moment(now))
        summary = clipped(stored(summary[:16_000]), leases.LONGEST_SUMMARY // 2)  # room for these
        summary += f"\nPromoted: {', '.join(promoted.pages) or 'nothing'}"
        summary += f"\nLeft: {' '.join(promoted.left) or 'nothing'}"
    return leases.end(door, caller, summary, failed, now=now)


def _save_day(door: Door, lease: Lease, now: datetime) -> str:
    with door.ledger.reading() as connection:  # no model reads it, so the day is not cut
        day = rows(connection, acts_between(door.ledger, lease.seat, lease.since, lease.until), Act)
    taught = ((act, findings.finding_in(act)) for act in reversed(day))
    saved = {findings.sight(door, act, found, now).insight_id for act, found in taught if found}
    if not day:
        return "The day had no acts."
    return (
        f"Stopped at act {day[0].id} of lane {day[0].lane}, with "
        f"{counted(len(saved - {None}), 'insight')} from {counted(len(day), 'act')}."
    )


def _check(draft: Draft, cites: Sequence[str], topic: str, falsifier: str) -> None:
    if len(cites) > MOST_CITES or len(topic) > LONGEST_TOPIC or len(falsifier) > LONGEST_FALSIFIER:
        hint = (
            f"Give at most {MOST_CITES} acts, {LONGEST_TOPIC} characters of topic "
            f"and {LONGEST_FALSIFIER} of falsifier."
        )
        raise BadInput("The insight is over a limit.", hint=hint)
    if cites and draft.supersedes:
        hint = "Save the correction without citing, or cite without superseding."
        raise BadInput("An insight that cites acts supersedes none.", hint=hint)


def _cited(door: Door, draft: Draft, cites: Sequence[str]) -> list[Act]:
    with door.ledger.reading() as connection:
        acts = [act_named(connection, door.ledger, name) for name in dict.fromkeys(cites)]
    for act in acts:
        if not findings.is_about(draft.headline, act):
            hint = "Keep to the act's words and figures, or save it without citing."
            raise Refused(f"Act {act.id} does not say what the headline says.", hint=hint)
    return acts


def _described(
    ledger: Ledger, decisions: Sequence[Decision], finding: Finding, now: datetime
) -> Decision:
    """Make one insight of those that the decisions name, and add what the finding knows of it."""
    given = {"topic": finding.topic, "falsifier": finding.falsifier}
    given["claim"] = finding.claim if finding.claim == "defect" else ""
    with ledger.writing() as connection:
        named = (one(connection, ledger, d.insight_id) for d in decisions if d.insight_id)
        if not (standing := {x.id: x for x in named if x.status in STANDING}):
            return decisions[0]
        insights = list(standing.values())
        insight = filing.joined(connection, insights[0].signal.space(ledger.team), insights)
        news = {
            name: text for name, text in given.items() if text not in ("", getattr(insight, name))
        }
        if news and insight.status in OPEN:
            amend(connection, [insight.id], now, **news)
    return replace(next(d for d in decisions if d.insight_id), insight_id=insight.id)
