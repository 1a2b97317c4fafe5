"""Our own routes for the transcripts that a dream's `session_ids` name."""

from datetime import UTC, datetime

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from nightfold.api.entrance import Area
from nightfold.api.v1.envelope import hosted_router, shape
from nightfold.api.visits import Visiting
from nightfold.api.wire import Json, Text
from nightfold.hosted import dreams, sessions

router = hosted_router("/v1/dream_sessions", "dreams")
AREA = Area(router.prefix, shape, largest_body=sessions.LARGEST)

_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.post("", openapi_extra={"requestBody": {"required": True, "content": _FILE}})
async def upload_session(visit: Visiting, request: Request) -> Json:
    """The body is a transcript file, in any format that Nightfold reads."""
    await run_in_threadpool(visit.permit, "write-memory")
    transcript, now = await request.body(), datetime.now(UTC)
    return Json(await run_in_threadpool(sessions.upload, visit.ledger, transcript, now))


@router.get("/{session_id}")
def retrieve_session(visit: Visiting, session_id: Text) -> Json:
    visit.permit("read")
    with visit.ledger.reading() as connection:
        return Json(sessions.get(connection, visit.ledger.team, session_id))


@router.delete("/{session_id}")
def delete_session(visit: Visiting, session_id: Text) -> Json:
    """It no longer counts towards a lesson. What dreams wrote or cited from it stays."""
    visit.permit("write-memory")
    with visit.ledger.writing() as connection:
        dreams.delete_session(connection, visit.ledger.team, session_id)
    return Json({"id": session_id, "type": "dream_session_deleted"})
