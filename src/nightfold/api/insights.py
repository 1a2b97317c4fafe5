"""Routes for signals and insights. Each docstring here is shown in the schema."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Depends, Query, Request

from nightfold.api import sight
from nightfold.api.visits import Visiting
from nightfold.api.wire import Body, Count, Json, Moment, Name, Text
from nightfold.errors import BadInput
from nightfold.insights import outcomes, surfacing
from nightfold.insights.insight import Status, listed
from nightfold.insights.saving import Draft
from nightfold.insights.signals import InsightKind, Scope, Signal, read_signal
from nightfold.morning import digest
from nightfold.team import dreaming
from nightfold.team.findings import Claim

LONGEST_QUERY = 2_000  # characters

router = APIRouter(prefix="/v1", tags=["insights"])


class NewInsight(Body):
    headline: Text
    body: Text
    tags: tuple[Text, ...] = ()
    supersedes: Name | None = None
    kind: InsightKind = "lesson"
    scope: Scope = "user"
    project: Text = ""
    cites: tuple[Name, ...] = ()
    topic: Text = ""
    falsifier: Text = ""
    claim: Claim = "other"


class Surfacing(Body):
    channel: Name = "default"
    limit: Count = 3


class Outcome(Body):
    outcome: Literal["accepted", "dismissed", "snoozed"]
    note: Text = ""


def _signal_schema() -> dict[str, Any]:
    """Signals are validated by the door, which is more lenient than a model would be."""
    parts = msgspec.json.schema(Signal)["$defs"]
    schema = parts["Signal"] | {"required": ["signal_id", "source", "raw_context"]}
    schema["properties"]["raw_context"] = parts["RawContext"]
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


async def _raw(request: Request) -> bytes:
    return await request.body()


@router.post("/signals", openapi_extra=_signal_schema())
def send_signal(
    visit: Visiting,
    given: Annotated[bytes, Depends(_raw)],
    dry_run: bool = False,
    project: Text = "",
) -> Json:
    """Decide on a signal. `project` is for one of that scope that names none."""
    visit.permit("send-signal")
    signal = _placed(given, project)
    return Json(dreaming.send_signal(visit.door, visit.caller, signal, dry_run=dry_run))


def _placed(given: bytes, project: str) -> bytes | dict[str, Any]:
    """Left to itself, the door would take the server's own folder for the project."""
    if read_signal(given, _now()).scope != "project":
        return given
    fields = msgspec.json.decode(given)
    if not (project := (fields.get("project") or "").strip("\0") or project):
        raise BadInput("The signal names no project.", hint="Name one, or give another scope.")
    return {**fields, "project": project}


@router.post("/insights")
def save_insight(visit: Visiting, new: NewInsight) -> Json:
    """Save an insight, and get the decision. One that cites acts is the team's."""
    draft = Draft(**new.model_dump(exclude={"cites", "topic", "falsifier", "claim"}))
    return Json(sight.save(visit, draft, new.cites, new.topic, new.falsifier, new.claim))


@router.get("/insights")
def list_insights(
    visit: Visiting, status: Annotated[tuple[Status, ...], Query()] = (), limit: Count = 200
) -> Json:
    """List the team's insights and the seat's own, the newest first."""
    visit.permit("read")
    return Json(listed(visit.ledger, statuses=status, owner=visit.caller.seat, limit=limit))


@router.get("/insights/{insight_id}")
def show_insight(visit: Visiting, insight_id: Name) -> Json:
    """Get an insight, with its sightings."""
    visit.permit("read")
    return Json(sight.insight(visit, insight_id))


@router.post("/insights/{insight_id}/retract")
def retract(visit: Visiting, insight_id: Name) -> Json:
    """Withdraw an insight. Its author or a person may."""
    return Json(sight.retract(visit, insight_id))


@router.post("/insights/{insight_id}/promote")
def promote(visit: Visiting, insight_id: Name) -> Json:
    """Vouch for an insight. Only a person may."""
    return Json(sight.promote(visit, insight_id))


@router.post("/insights/{insight_id}/reject")
def reject(visit: Visiting, insight_id: Name) -> Json:
    """Turn an insight down. Only a person may."""
    return Json(sight.reject(visit, insight_id))


@router.post("/insights/{insight_id}/outcome")
def record_outcome(visit: Visiting, insight_id: Name, given: Outcome) -> Json:
    """Record what became of a suggestion."""
    visit.permit("surface", insight_id)
    insight = sight.insight(visit, insight_id)
    if insight.kind == "lesson" or insight.status == "needs_review":
        visit.permit("review", insight_id)  # to dismiss it would be to reject it
    return Json(outcomes.record_outcome(insight.id, given.outcome, given.note, ledger=visit.ledger))


@router.post("/surface")
def surface(visit: Visiting, wish: Surfacing) -> Json:
    """Hand out the seat's best suggestions, and start their cooldown."""
    visit.permit("surface")
    seat = visit.caller.seat
    return Json(surfacing.surface_candidates(seat, wish.channel, wish.limit, door=visit.door))


@router.get("/producers")
def list_producers(visit: Visiting) -> Json:
    """Count the outcomes of each of the team's producers."""
    visit.permit("read")
    return Json(outcomes.producers(visit.ledger))


@router.get("/search")
def search(
    visit: Visiting,
    query: Annotated[Text, Query(max_length=LONGEST_QUERY)],
    project: Text = "",
    limit: Count = 10,
) -> Json:
    """Search the team's insights and the seat's own."""
    return Json(sight.search(visit, query, project, limit))


@router.get("/digest")
def own_digest(visit: Visiting, since: Moment | None = None) -> Json:
    """Get what is new or waiting for this seat, as of now."""
    visit.permit("read")
    return Json(digest.of_insights(visit.door, visit.caller.seat, since, _now()))


def _now() -> datetime:
    return datetime.now().astimezone()
