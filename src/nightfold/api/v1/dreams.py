"""The hosted service's five dream routes, and ours for a dream's changes, audit and undo."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import Query, Request
from pydantic import Discriminator, Field, Tag

from nightfold.api.entrance import Area
from nightfold.api.v1.envelope import hosted_router, shape
from nightfold.api.v1.paging import Paging
from nightfold.api.visits import Visit, Visiting
from nightfold.api.wire import Body, Json, Moment, Text
from nightfold.errors import BadInput
from nightfold.hosted import dreams
from nightfold.hosted.pages import Page
from nightfold.hosted.reviewing import Review
from nightfold.hosted.versions import seat_actor

router = hosted_router("/v1/dreams", "dreams")
AREA = Area(router.prefix, shape)

ModelId = Annotated[Text, Field(min_length=1, max_length=256)]


class StoreInput(Body):
    type: Literal["memory_store"]
    memory_store_id: Text


class SessionsInput(Body):
    type: Literal["sessions"]
    session_ids: Annotated[list[Text], Field(min_length=1, max_length=100)]


class Model(Body):
    id: ModelId
    speed: Literal["standard"] | None = None


class CreateNew(Body):
    type: Literal["create_new"]


class UpdateExisting(Body):
    type: Literal["update_existing"]
    memory_store_id: Text


def _form_of(model: object) -> str:
    return "name" if isinstance(model, str) else "object"


# With a discriminator, an error is about the form that was sent and not the first that was tried.
AnyModel = Annotated[
    Annotated[ModelId, Tag("name")] | Annotated[Model, Tag("object")], Discriminator(_form_of)
]
Input = Annotated[StoreInput | SessionsInput, Field(discriminator="type")]
OutputBehavior = Annotated[CreateNew | UpdateExisting, Field(discriminator="type")]


class NewDream(Body):
    inputs: list[Input]
    model: AnyModel
    instructions: Annotated[Text, Field(min_length=1, max_length=4_096)] | None = None
    output_behavior: OutputBehavior | None = None


@router.post("")
def create_dream(visit: Visiting, body: NewDream, request: Request) -> Json:
    """Returns at once, with a pending dream for a worker to take."""
    visit.permit("write-memory")
    store_id, session_ids = _inputs(body)
    with visit.ledger.writing() as connection:
        dream = dreams.create(
            connection,
            visit.ledger.team,
            store_id,
            session_ids,
            datetime.now(UTC),
            model=body.model.id if isinstance(body.model, Model) else body.model,
            instructions=body.instructions,
            in_place=isinstance(body.output_behavior, UpdateExisting),
        )
    if wake := getattr(request.app.state, "wake_workers", None):
        wake()
    return Json(_shown(dream))


@router.get("")
def list_dreams(
    visit: Visiting,
    window: Paging,
    after: Annotated[Moment | None, Query(alias="created_at[gt]")] = None,
    before: Annotated[Moment | None, Query(alias="created_at[lt]")] = None,
    bracketed: Annotated[tuple[dreams.Status, ...], Query(alias="statuses[]")] = (),
    statuses: Annotated[tuple[dreams.Status, ...], Query()] = (),
    include_archived: bool = False,
) -> Json:
    """The team's dreams, the newest first."""
    visit.permit("read")
    with visit.ledger.reading() as connection:
        page = dreams.listing(
            connection,
            visit.ledger.team,
            window,
            after=after,
            before=before,
            statuses=bracketed + statuses,
            include_archived=include_archived,
        )
    return Json(Page(list(map(_shown, page.data)), page.next_page))


@router.get("/{dream_id}")
def retrieve_dream(visit: Visiting, dream_id: Text) -> Json:
    visit.permit("read")
    with visit.ledger.reading() as connection:
        return Json(_shown(dreams.get(connection, visit.ledger.team, dream_id)))


@router.post("/{dream_id}/cancel")
def cancel_dream(visit: Visiting, dream_id: Text) -> Json:
    """A canceled dream writes nothing."""
    visit.permit("write-memory")
    with visit.ledger.writing() as connection:
        dream = dreams.cancel(connection, visit.ledger.team, dream_id, datetime.now(UTC))
    return Json(_shown(dream))


@router.post("/{dream_id}/archive")
def archive_dream(visit: Visiting, dream_id: Text) -> Json:
    visit.permit("write-memory")
    with visit.ledger.writing() as connection:
        dream = dreams.archive(connection, visit.ledger.team, dream_id, datetime.now(UTC))
    return Json(_shown(dream))


@router.get("/{dream_id}/changes")
def dream_changes(visit: Visiting, dream_id: Text) -> Json:
    """Each change with its citations, the findings, and what was adopted or left, and why."""
    visit.permit("read")
    record = _review(visit, dream_id).record()
    adoptions = [adoption.as_json() for adoption in record.adoptions]
    return Json({**record.proposal.as_json(), "adoptions": adoptions})


@router.get("/{dream_id}/audit")
def dream_audit(visit: Visiting, dream_id: Text) -> Json:
    """What the dream's write lost and gained, judged from the bytes alone."""
    visit.permit("read")
    return Json(_review(visit, dream_id).audit().as_json())


@router.post("/{dream_id}/undo")
def undo_dream(visit: Visiting, dream_id: Text) -> Json:
    """Take back what the dream wrote by itself, and keep what was written since."""
    visit.permit("write-memory")
    return Json(_review(visit, dream_id).undo(1).as_json())


def _review(visit: Visit, dream_id: str) -> Review:
    return Review(visit.ledger, dream_id, seat_actor(visit.caller.seat))


def _inputs(body: NewDream) -> tuple[str, list[str]]:
    hint = "Correct it and send it again."
    match sorted(body.inputs, key=lambda given: given.type):
        case [StoreInput(memory_store_id=store_id), SessionsInput(session_ids=session_ids)]:
            output = body.output_behavior
        case _:
            raise BadInput("The inputs are one `memory_store` and one `sessions`.", hint=hint)
    if len(set(session_ids)) < len(session_ids):
        raise BadInput("A session is named twice.", hint=hint)
    if isinstance(output, UpdateExisting) and output.memory_store_id != store_id:
        raise BadInput("`update_existing` must name the input store.", hint=hint)
    return store_id, session_ids


def _shown(dream: dreams.Dream) -> dict[str, object]:
    in_place = {"type": "update_existing", "memory_store_id": dream.store_id}
    return {
        "type": "dream",
        "id": dream.id,
        "status": dream.status,
        "inputs": [_store(dream.store_id), {"type": "sessions", "session_ids": dream.session_ids}],
        "outputs": [_store(dream.output_id)] if dream.output_id else [],
        "model": {"id": dream.model, "speed": "standard"},
        "instructions": dream.instructions,
        "output_behavior": in_place if dream.in_place else {"type": "create_new"},
        "session_id": None,
        "created_at": dream.created_at,
        "ended_at": dream.ended_at,
        "archived_at": dream.archived_at,
        "error": dream.error_type and {"type": dream.error_type, "message": dream.error_message},
        "usage": {
            "input_tokens": dream.input_tokens,
            "output_tokens": dream.output_tokens,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
        },
    }


def _store(store_id: str) -> dict[str, str]:
    return {"type": "memory_store", "memory_store_id": store_id}
