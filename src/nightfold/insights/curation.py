"""What a seat may say of an insight: supersede or retract it; and a person, promote or reject."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select, update

from nightfold.errors import BadInput, Refused
from nightfold.insights import filing, matching, seats
from nightfold.insights.insight import STANDING, WITHDRAWN, Insight, amend, one
from nightfold.insights.matching import Wording
from nightfold.insights.tally import recounting
from nightfold.ledger import Ledger, tables


@dataclass(frozen=True, slots=True)
class Actor:
    name: str
    is_person: bool

    @classmethod
    def named(cls, ledger: Ledger, name: str | None) -> Actor:
        """Return a seat, or with no name, the person at this machine."""
        if name is None:
            return cls("unknown", is_person=True)
        return cls(seats.folded(name), seats.is_person(ledger, name))

    def may_withdraw(self, insight: Insight) -> bool:
        return self.is_person or self.name == insight.author != "unknown"


def supersede(
    ledger: Ledger, insight_id: str, successor_id: str, by: Actor, *, now: datetime | None = None
) -> Insight:
    """Withdraw an insight in favour of another. An agent that did not write it only annotates."""
    now = now or datetime.now().astimezone()
    with ledger.writing() as connection:
        old, new = (one(connection, ledger, each) for each in (insight_id, successor_id))
        if old.id == new.id or new.status in WITHDRAWN:
            hint = "Name another insight, which still stands."
            raise BadInput(f"Insight {new.id} cannot supersede {old.id}.", hint=hint)
        if old.status in WITHDRAWN:
            return old
        if by.may_withdraw(old):
            _withdraw(connection, ledger, old, now, status="superseded", superseded_by=new.id)
        else:
            amend(connection, [old.id], now, annotation=f"{by.name} superseded it with {new.id}.")
        return one(connection, ledger, old.id)


def retract(ledger: Ledger, insight_id: str, by: Actor, *, now: datetime | None = None) -> Insight:
    now = now or datetime.now().astimezone()
    with ledger.writing() as connection:
        insight = one(connection, ledger, insight_id)
        if not by.may_withdraw(insight):
            message = f"Only its author or a person may retract insight {insight.id}."
            raise Refused(message, hint="Save one that supersedes it, which annotates it.")
        if insight.status != "retracted":
            _withdraw(connection, ledger, insight, now, status="retracted")
        return one(connection, ledger, insight.id)


def promote(ledger: Ledger, insight_id: str, by: Actor, *, now: datetime | None = None) -> Insight:
    """Vouch for an insight. One that needed review joins any that it repeats."""
    now = now or datetime.now().astimezone()
    with ledger.writing() as connection:
        insight = _for_review(connection, ledger, insight_id, by)
        if insight.annotation or insight.status not in (*STANDING, "needs_review"):
            state = "superseded" if insight.annotation else insight.outcome or insight.status
            raise Refused(f"Insight {insight.id} is {state}.", hint="Save a new one instead.")
        if insight.status == "needs_review":
            _admit(connection, ledger, insight, now)
        elif not insight.vouched:
            amend(connection, [insight.id], now, vouched=True)
        return one(connection, ledger, insight.id)


def reject(ledger: Ledger, insight_id: str, by: Actor, *, now: datetime | None = None) -> Insight:
    """Turn an insight down. It stays in the index, so that a rewording stays away too."""
    now = now or datetime.now().astimezone()
    with ledger.writing() as connection:
        insight = _for_review(connection, ledger, insight_id, by)
        if insight.status == "promoted":
            hint = "Retract it, and remove its entry with `nightfold forget`."
            raise Refused(f"Insight {insight.id} is in memory already.", hint=hint)
        if insight.status not in WITHDRAWN:
            ruling = {"status": "suppressed", "outcome": "dismissed", "vouched": False}
            with recounting(connection, insight.id):
                amend(connection, [insight.id], now, **ruling)
        return one(connection, ledger, insight.id)


def _for_review(connection: Connection, ledger: Ledger, insight_id: str, by: Actor) -> Insight:
    if not by.is_person:
        message = f"{by.name} is no person's seat, so it cannot promote or reject."
        raise Refused(message, hint="Leave the review to a person.")
    return one(connection, ledger, insight_id)


def _admit(connection: Connection, ledger: Ledger, insight: Insight, now: datetime) -> None:
    # Only its first sighting counts: that Nightfold repeated itself is no evidence.
    seen = tables.sightings.c
    first = select(seen.id).where(seen.insight_id == insight.id).order_by(seen.at, seen.id).limit(1)
    counting = update(tables.sightings).where(seen.id == connection.scalar(first))
    connection.execute(counting.values(counts=True))
    ruling = {"status": "reconciled", "classification": "optional_residue", "vouched": True}
    amend(connection, [insight.id], now, **ruling)
    space = insight.signal.space(ledger.team)
    ids = matching.repeated(connection, space, Wording.of(insight.signal), insight.id)
    twins = filing.found(connection, ledger, ids, insight.kind)
    filing.joined(connection, space, [x for x in twins if not filing.is_unreviewed(x)])


def _withdraw(
    connection: Connection, ledger: Ledger, insight: Insight, now: datetime, **values: object
) -> None:
    attic = matching.attic(insight.signal.space(ledger.team))
    matching.index(connection, attic, insight.id, matching.unindex(connection, insight.id))
    amend(connection, [insight.id], now, **values)
