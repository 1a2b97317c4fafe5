"""Save an insight on purpose. It is a signal like any other, with tighter limits."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from itertools import count

from nightfold.errors import BadInput, Refused
from nightfold.insights.curation import Actor, supersede
from nightfold.insights.insight import WITHDRAWN, Decision, Insight, one
from nightfold.insights.reconcile import Door
from nightfold.insights.signals import InsightKind, Provenance, Scope
from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import secrets_in
from nightfold.schedule.nights import night_of

LONGEST_HEADLINE = 120  # characters
LARGEST_BODY = 2_048  # bytes of UTF-8
MOST_TAGS = 8
LONGEST_TAG = 64  # characters
SAVED = "saved"  # the source
SCORE = 0.8


@dataclass(frozen=True, slots=True)
class Draft:
    """What an author wants kept. Raises `BadInput` over a limit, and `Refused` with a secret."""

    headline: str
    body: str
    tags: tuple[str, ...] = ()
    supersedes: str | None = None
    kind: InsightKind = "lesson"
    scope: Scope = "user"
    project: str = ""

    def __post_init__(self) -> None:
        size = len(self.body.encode(errors="replace")) if self.body.strip() else 0
        _limit("The headline", len(self.headline.strip()), LONGEST_HEADLINE, "characters")
        _limit("The body", size, LARGEST_BODY, "bytes")
        _limit("It", len(self.tags), MOST_TAGS, "tags", least=0)
        for tag in self.tags:
            _limit("A tag", len(tag.strip()), LONGEST_TAG, "characters")
        for secret in secrets_in("\n".join((self.headline, self.body, *self.tags))):
            hint = "Say where it is kept instead of what it is."
            raise Refused(f"It holds a secret ({secret.kind}), so nothing was saved.", hint=hint)


def save(door: Door, draft: Draft, author: Actor, *, now: datetime | None = None) -> Decision:
    """Send a draft through the door. Saved again that night, it changes only if withdrawn."""
    now = now or datetime.now().astimezone()
    replaced = _insight(door, draft.supersedes).id if draft.supersedes else ""
    context = {"kind": draft.kind, "title": draft.headline, "summary": draft.body, "score": SCORE}
    signal = {
        "source": SAVED,
        "actor": author.name,
        "raw_context": context,
        "domain_hints": list(dict.fromkeys(tag.strip() for tag in draft.tags)),
        "scope": draft.scope,
        "project": draft.project,
    }
    provenance = Provenance(supersedes=replaced, is_deliberate=True)
    # The door ignores an id that it knows, so each save after a withdrawal needs the next one.
    for turn in count():
        signal["signal_id"] = fingerprint(repr(draft), str(night_of(now, door.hours)), str(turn))
        decision = door.reconcile(signal, provenance=provenance, now=now)
        if not decision.insight_id or _insight(door, decision.insight_id).status not in WITHDRAWN:
            break
    if replaced and decision.insight_id:
        supersede(door.ledger, replaced, decision.insight_id, author, now=now)
    return decision


def _insight(door: Door, insight_id: str) -> Insight:
    with door.ledger.reading() as connection:
        return one(connection, door.ledger, insight_id)


def _limit(what: str, size: int, most: int, unit: str, *, least: int = 1) -> None:
    if not least <= size <= most:
        raise BadInput(f"{what} has {size:,} {unit}.", hint=f"Give {least} to {most:,} {unit}.")
