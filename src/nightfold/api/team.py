"""Routes for seats, their day and their dreams. Each docstring here is shown in the schema."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query

from nightfold.api import sight
from nightfold.api.visits import Visiting
from nightfold.api.wire import Body, Count, Json, Moment, Name, Text
from nightfold.curator.cutting import LIMIT
from nightfold.errors import NotFound, Refused
from nightfold.insights.seats import folded
from nightfold.settings import Hours
from nightfold.team import access, digest, dreaming, lanes, leases, members, packet

router = APIRouter(prefix="/v1", tags=["team"])


class WorkingHours(Body):
    zone: Name
    days: tuple[Name, ...] = Hours().days
    start: Name = Hours().start
    end: Name = Hours().end


class TeamChange(Body):
    """The wiki's clone is a folder of the server, so only its operator names it."""

    hours: WorkingHours | None = None
    dreams: bool = False


class SeatChange(Body):
    hours: WorkingHours | None = None
    dreams: bool | None = None
    dreamer: members.Dreamer = "worker"


class NewSeat(Body):
    name: Name
    is_human: bool = False


class Presence(Body):
    presence: members.Presence


class Note(Body):
    text: Text


class Lane(Body):
    title: Name
    state: Name = "open"
    owner: Text = ""


class NewAct(Body):
    lane: Name
    kind: lanes.ActKind
    text: Text
    answers: Name | None = None
    id: Name | None = None


class Ending(Body):
    summary: Text = ""
    failed: bool = False


@router.get("/me")
def me(visit: Visiting) -> Json:
    """Say whose token this is, and for a dream's, its lease."""
    return Json(visit.caller._asdict())


@router.put("/me/presence")
def set_presence(visit: Visiting, given: Presence) -> Json:
    """Say whether the seat is at work. `active` holds for half an hour."""
    return Json(members.set_presence(visit.door, visit.caller, given.presence))


@router.get("/team")
def show_team(visit: Visiting) -> Json:
    """Get the team's working hours, and whether it dreams."""
    visit.permit("read")
    return _shown(members.team_of(visit.ledger))


@router.patch("/team")
def configure_team(visit: Visiting, change: TeamChange) -> Json:
    """Change what is given. Only a person may."""
    visit.permit("administer")
    return _shown(members.configure_team(visit.ledger, **_given(change)))


@router.get("/team/digest")
def team_digest(visit: Visiting) -> Json:
    """Get the team's last morning digest."""
    visit.permit("read")
    if page := digest.latest(visit.ledger):
        return Json(sight.narrowed(visit, page))
    raise NotFound("The team has no digest yet.", hint="One is made when working hours start.")


@router.get("/seats")
def list_seats(visit: Visiting) -> Json:
    """List the team's seats."""
    visit.permit("read")
    return Json(members.seats(visit.ledger))


@router.post("/seats")
def add_seat(visit: Visiting, new: NewSeat) -> Json:
    """Add a seat, and get its token, which is shown this once. Only a person may."""
    visit.permit("administer", name := folded(new.name))
    # A token for a seat that exists would open its note.
    if any(seat.name == name for seat in members.seats(visit.ledger)):
        hint = "Only the server's operator can give it another token."
        raise Refused(f"The team has a seat {name!r} already.", hint=hint)
    return Json({"seat": name, "token": members.add_seat(visit.ledger, name, new.is_human)})


@router.get("/seats/{seat:path}/note")
def read_note(visit: Visiting, seat: Name) -> Json:
    """Read a note. Only its own seat may."""
    return Json(members.read_note(visit.door, visit.caller, seat))


@router.put("/seats/{seat:path}/note")
def write_note(visit: Visiting, seat: Name, note: Note) -> Json:
    """Replace a note. Only its own seat may."""
    return Json(members.write_note(visit.door, visit.caller, seat, note.text))


@router.delete("/seats/{seat:path}/tokens")
def revoke_tokens(visit: Visiting, seat: Name) -> Json:
    """Revoke all of a seat's tokens. Only a person may."""
    visit.permit("administer", seat)
    return Json({"revoked": members.revoke_seat(visit.ledger, seat)})


@router.patch("/seats/{seat:path}")
def configure_seat(visit: Visiting, seat: Name, change: SeatChange) -> Json:
    """Change what is given; with null the seat follows its team. Only a person may."""
    visit.permit("administer", seat)
    return Json(members.configure_seat(visit.ledger, seat, **_given(change)))


@router.get("/lanes")
def list_lanes(visit: Visiting) -> Json:
    """List the team's lanes."""
    return Json(lanes.lanes(visit.door, visit.caller))


@router.put("/lanes/{lane_id}")
def put_lane(visit: Visiting, lane_id: Name, lane: Lane) -> Json:
    """Open a lane, or move it."""
    return Json(lanes.put_lane(visit.door, visit.caller, lanes.Lane(lane_id, **lane.model_dump())))


@router.post("/acts")
def post_act(visit: Visiting, act: NewAct) -> Json:
    """Record an act. Sent again with the same `id`, it is kept once."""
    return Json(lanes.post_act(visit.door, visit.caller, lanes.NewAct(**act.model_dump())))


@router.get("/acts")
def list_acts(
    visit: Visiting, lane: Name | None = None, since: Moment | None = None, limit: Count = 200
) -> Json:
    """List the latest acts of a lane or of the team, the oldest first."""
    return Json(lanes.acts(visit.door, visit.caller, lane, since=since, limit=limit))


@router.get("/asks")
def list_asks(visit: Visiting, limit: Count = 200) -> Json:
    """List the latest asks that no act answers."""
    return Json(lanes.unanswered(visit.door, visit.caller, limit=limit))


@router.post("/lease")
def take_lease(visit: Visiting) -> Json:
    """Start the seat's dream if it is due, and get the dream's token."""
    lease, token = leases.take(visit.door, visit.caller, "agent")
    return Json({"lease": lease, "token": token})


@router.post("/lease/end")
def end_lease(visit: Visiting, ending: Ending) -> Json:
    """Promote what can be, and end this token's dream. The summary goes into the seat's note."""
    return Json(dreaming.end_dream(visit.door, visit.caller, ending.summary, ending.failed))


@router.get("/packet")
def seat_packet(visit: Visiting, limit: Annotated[int, Query(ge=1, le=1_000_000)] = LIMIT) -> Json:
    """Get the seat's day, in up to `limit` bytes."""
    return Json(packet.seat_packet(visit.door, visit.caller, limit=limit))


@router.get("/refusals")
def list_refusals(visit: Visiting, limit: Count = 200) -> Json:
    """Read the audit log, the newest first: a person the team's, and an agent its own."""
    visit.permit("read")
    found = access.refusals(visit.ledger, limit, reader=visit.caller)
    return Json([{"team": visit.caller.team, **msgspec.structs.asdict(one)} for one in found])


def _given(change: TeamChange | SeatChange) -> dict[str, Any]:
    given = change.model_dump(exclude_unset=True)
    return given | {"hours": Hours(**change.hours.model_dump())} if change.hours else given


def _shown(team: members.Team) -> Json:
    return Json(msgspec.structs.asdict(team) | {"wiki": bool(team.wiki)})
