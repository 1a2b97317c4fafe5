"""How sure an instinct is. That is derived from its sightings, and never stored."""

from __future__ import annotations

from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from nightfold.learning.instincts.fixes import SOURCE

if TYPE_CHECKING:
    from nightfold.insights.insight import Insight
    from nightfold.ledger import Ledger

LEAST = 0.3
PERIOD = 60  # days without a sighting that cost a tenth
_BY_CONVERSATIONS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9)


def confidence(insight: Insight, today: date) -> float:
    """Return 0.3 for one conversation, up to 0.9 for six or for a person's word, less decay."""
    seen = min(conversations(insight), len(_BY_CONVERSATIONS) - 1)
    peak = _BY_CONVERSATIONS[-1 if insight.vouched else seen]
    return lowered(peak, periods(last_seen(insight), today))


def periods(since: date, today: date) -> int:
    return max((today - since).days // PERIOD, 0)


def lowered(value: float, tenths: int) -> float:
    return max(round(value - tenths / 10, 2), 0.0)


def conversations(insight: Insight) -> int:
    return len({seen.conversation for seen in insight.sightings})


def last_seen(insight: Insight) -> date:
    return max((seen.night for seen in insight.sightings), default=insight.created_at.date())


def stands(insight: Insight) -> bool:
    """Whether nothing has archived, settled or withdrawn it."""
    from nightfold.insights.insight import STANDING

    return insight.status in STANDING and insight.outcome != "dismissed"


def is_active(insight: Insight, today: date) -> bool:
    """Whether it is an instinct that recurred and has not faded."""
    recurred = insight.vouched or conversations(insight) > 1
    is_standing = insight.source == SOURCE and stands(insight)
    return is_standing and recurred and confidence(insight, today) >= LEAST


def described(instinct: Insight, today: date) -> dict[str, Any]:
    return {
        "id": instinct.id,
        "title": instinct.title,
        "trigger": str(instinct.signal.extra.get("trigger", "")),
        "action": str(instinct.signal.extra.get("action", instinct.title)),
        "confidence": confidence(instinct, today),
        "conversations": conversations(instinct),
        "last_seen": last_seen(instinct),
    }


def top(ledger: Ledger, project_key: str, today: date, limit: int | None) -> list[Insight]:
    """Return a project's active instincts, the surest first."""
    active = [x for x in lessons(ledger, source=SOURCE, project=project_key) if is_active(x, today)]
    return sorted(active, key=lambda x: (confidence(x, today), last_seen(x)), reverse=True)[:limit]


def fade(ledger: Ledger, now: datetime) -> list[str]:
    """Archive the instincts below 0.3 and revive those seen since. Returns the archived ids."""
    from nightfold.insights.insight import OPEN, amend

    instincts = lessons(ledger, source=SOURCE)
    weak = {x.id for x in instincts if confidence(x, now.date()) < LEAST}
    faded = [x.id for x in instincts if x.status in OPEN and x.id in weak]
    revived = [x.id for x in instincts if _has_faded(x) and x.id not in weak]
    if faded or revived:
        with ledger.writing() as connection:
            amend(connection, faded, now, status="stale")
            amend(connection, revived, now, status="reconciled")
    return faded


def lessons(ledger: Ledger, **columns: str) -> list[Insight]:
    """Return the lessons that have these values, the oldest first."""
    from nightfold.insights.insight import load, of_team

    query = of_team(ledger).filter_by(kind="lesson", **columns).order_by("created_at", "id")
    with ledger.reading() as connection:
        return load(connection, query)


def _has_faded(insight: Insight) -> bool:
    """One that a person or a source of truth made stale stays so."""
    is_settled = insight.outcome or insight.classification == "already_true"
    return insight.status == "stale" and not is_settled
