"""What a seat sees of the insights: the team's and its own. Another's does not exist for it."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from nightfold.api.visits import Visit
from nightfold.errors import BadInput, NotFound
from nightfold.insights import curation
from nightfold.insights.insight import Decision, Insight, one
from nightfold.insights.recall import Recollection, recall
from nightfold.insights.saving import Draft
from nightfold.insights.seats import owners_read_by
from nightfold.morning.digest import Digest, Item
from nightfold.team import dreaming
from nightfold.team.findings import Claim


def insight(visit: Visit, insight_id: str) -> Insight:
    missing = NotFound("There is no such insight.", hint="`nightfold insights list` has the ids.")
    try:
        with visit.ledger.reading() as connection:
            found = one(connection, visit.ledger, insight_id)
    except BadInput as error:
        raise missing from error
    if found.owner not in owners_read_by(visit.caller.seat):
        raise missing
    return found


def narrowed(visit: Visit, page: Digest) -> Digest:
    """Return a digest without the insights that this seat may not see, or that were erased."""

    def is_seen(item: Item) -> bool:
        try:
            return item.kind != "insight" or bool(insight(visit, item.id))
        except NotFound:
            return False

    sections = {name: list(filter(is_seen, items)) for name, items in page.sections.items()}
    return replace(page, sections=sections)


def search(visit: Visit, query: str, project: str, limit: int) -> Recollection:
    visit.permit("read")
    found = recall(
        query, owner=visit.caller.seat, project=project, ledger=visit.ledger, limit=limit
    )
    # Why there is no model is the server's own business, and may name its folders.
    text_only = found.text_only and "The server did not search by meaning."
    return Recollection(found.hits, text_only, found.waiting)


def save(
    visit: Visit,
    draft: Draft,
    cites: Sequence[str] = (),
    topic: str = "",
    falsifier: str = "",
    claim: Claim = "other",
) -> Decision:
    if draft.scope == "project" and not draft.project:  # the door would take the server's folder
        raise BadInput("The insight names no project.", hint="Name one, or give another scope.")
    if draft.supersedes:
        visit.permit("withdraw-insight", draft.supersedes)
        insight(visit, draft.supersedes)
    return dreaming.save_insight(visit.door, visit.caller, draft, cites, topic, falsifier, claim)


def actor(visit: Visit) -> curation.Actor:
    return curation.Actor(visit.caller.seat, visit.caller.is_human)


def retract(visit: Visit, insight_id: str) -> Insight:
    visit.permit("withdraw-insight", insight_id)
    return curation.retract(visit.ledger, insight(visit, insight_id).id, actor(visit))


def promote(visit: Visit, insight_id: str) -> Insight:
    visit.permit("review", insight_id)
    return curation.promote(visit.ledger, insight(visit, insight_id).id, actor(visit))


def reject(visit: Visit, insight_id: str) -> Insight:
    visit.permit("review", insight_id)
    return curation.reject(visit.ledger, insight(visit, insight_id).id, actor(visit))
