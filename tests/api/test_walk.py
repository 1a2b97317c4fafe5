"""Every route, with each kind of token. A route that is not listed here fails the first test."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from support import signal

from nightfold.insights.reconcile import Door
from nightfold.team import digest

OWN, SHARED = "The marzipan cache needs warming", "The quince queue drops retries"
NOTE, ACT = "Stopped at the nougat report", "Which praline bucket is ours?"
INSIGHT = "/v1/insights/{insight_id}"
SEAT = "/v1/seats/{seat}"
STORE = "/v1/memory_stores/{store_id}"  # its ids are unknown here; tests/hosted walks real ones
MEMORY, VERSION = STORE + "/memories/{memory_id}", STORE + "/memory_versions/{version_id}"
DREAM, SESSION = "/v1/dreams/{dream_id}", "/v1/dream_sessions/{session_id}"

# A body, then the status for: another agent, a person of another team, and ana's dream.
ROUTES = {
    "POST /v1/signals": (signal("Renew the lease", actor="unknown"), 200, 200, 403),
    "POST /v1/insights": ({"headline": "Seed the kiln first", "body": "It hangs."}, 200, 200, 200),
    "GET /v1/insights": (None, 200, 200, 200),
    f"GET {INSIGHT}": (None, 404, 404, 200),
    f"POST {INSIGHT}/retract": (None, 404, 404, 403),
    f"POST {INSIGHT}/promote": (None, 403, 404, 403),
    f"POST {INSIGHT}/reject": (None, 403, 404, 403),
    f"POST {INSIGHT}/outcome": ({"outcome": "dismissed"}, 404, 404, 403),
    "POST /v1/surface": ({}, 200, 200, 403),
    "GET /v1/producers": (None, 200, 200, 200),
    "GET /v1/search": (None, 200, 200, 200),
    "GET /v1/digest": (None, 200, 200, 200),
    "GET /v1/me": (None, 200, 200, 200),
    "PUT /v1/me/presence": ({"presence": "idle"}, 200, 200, 403),
    "GET /v1/team": (None, 200, 200, 200),
    "PATCH /v1/team": ({"dreams": False}, 403, 200, 403),
    "GET /v1/team/digest": (None, 404, 404, 404),
    "GET /v1/seats": (None, 200, 200, 200),
    "POST /v1/seats": ({"name": "cy"}, 403, 200, 403),
    f"GET {SEAT}/note": (None, 403, 200, 200),
    f"PUT {SEAT}/note": ({"text": "Mine"}, 403, 200, 200),
    f"PATCH {SEAT}": ({"dreams": False}, 403, 200, 403),
    "GET /v1/lanes": (None, 200, 200, 200),
    "POST /v1/acts": ({"lane": "kiln", "kind": "status", "text": "Begun"}, 200, 404, 403),
    "PUT /v1/lanes/{lane_id}": ({"title": "Moved"}, 200, 200, 403),
    "GET /v1/acts": (None, 200, 200, 200),
    "GET /v1/asks": (None, 200, 200, 200),
    "POST /v1/lease": (None, 409, 409, 403),
    "GET /v1/packet": (None, 200, 200, 200),
    "POST /v1/memory_stores": ({"name": "Kiln"}, 200, 200, 403),
    "GET /v1/memory_stores": (None, 200, 200, 200),
    f"GET {STORE}": (None, 404, 404, 404),
    f"POST {STORE}": ({}, 404, 404, 403),
    f"DELETE {STORE}": (None, 404, 404, 403),
    f"POST {STORE}/archive": (None, 404, 404, 403),
    f"POST {STORE}/memories": ({"path": "/a.md", "content": ""}, 404, 404, 403),
    f"GET {STORE}/memories": (None, 404, 404, 404),
    f"GET {MEMORY}": (None, 404, 404, 404),
    f"POST {MEMORY}": ({}, 404, 404, 403),
    f"DELETE {MEMORY}": (None, 404, 404, 403),
    f"GET {STORE}/memory_versions": (None, 404, 404, 404),
    f"GET {VERSION}": (None, 404, 404, 404),
    f"POST {VERSION}/redact": (None, 404, 404, 403),
    "POST /v1/dream_sessions": ({"role": "user", "content": "Hello."}, 200, 200, 403),
    f"GET {SESSION}": (None, 404, 404, 404),
    f"DELETE {SESSION}": (None, 404, 404, 403),
    "POST /v1/dreams": ({"inputs": [], "model": "none"}, 400, 400, 403),
    "GET /v1/dreams": (None, 200, 200, 200),
    f"GET {DREAM}": (None, 404, 404, 404),
    f"POST {DREAM}/cancel": (None, 404, 404, 403),
    f"POST {DREAM}/archive": (None, 404, 404, 403),
    f"GET {DREAM}/changes": (None, 404, 404, 404),
    f"GET {DREAM}/audit": (None, 404, 404, 404),
    f"POST {DREAM}/undo": (None, 404, 404, 403),
    "GET /v1/refusals": (None, 200, 200, 200),
    f"DELETE {SEAT}/tokens": (None, 403, 200, 403),
    "POST /v1/lease/end": ({}, 404, 401, 200),  # the stranger has just revoked its own token
}
UNLISTED = ["GET /openapi.json", "POST /mcp", "GET /review/", "POST /review/actions", "GET /docs"]


@pytest.fixture
def own(server, team):
    """Give ana a day, and return the id of the insight that is hers alone."""
    server.ask(team.ana, "PUT", "/v1/seats/ana/note", {"text": NOTE})
    server.ask(team.ana, "PUT", "/v1/lanes/kiln", {"title": "The toffee lane"})
    server.ask(team.ana, "POST", "/v1/acts", {"lane": "kiln", "kind": "ask", "text": ACT})
    server.ask(team.ana, "POST", "/v1/signals", signal("Order the marzipan labels"))
    shared = {"headline": SHARED, "body": "Seen twice.", "scope": "team"}
    server.ask(team.ana, "POST", "/v1/insights", shared)
    own = {"headline": OWN, "body": "Else it is slow."}
    return server.ask(team.ana, "POST", "/v1/insights", own)["insight_id"]


def walk(server, token, insight_id, routes=ROUTES):
    answers, ids = {}, defaultdict(lambda: "x", insight_id=insight_id, seat="ana", lane_id="kiln")
    for route in routes:
        method, path = route.format_map(ids).split()
        body, query = ROUTES.get(route, [None])[0], {"query": "marzipan cache quince queue"}
        answers[route] = server.send(token, method, path, json=body, params=query)
    statuses = {route: answer.status_code for route, answer in answers.items()}
    return statuses, "".join(answer.text for answer in answers.values())


def expected(column):
    return {route: row[column] for route, row in ROUTES.items()}


def test_the_walk_covers_the_schema(server, team):
    paths = server.ask(team.ana, "GET", "/openapi.json")["paths"]
    served = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert served == {*ROUTES, "GET /health"}


def test_only_health_answers_without_a_good_token(server, team):
    server.ask(team.lead, "DELETE", "/v1/seats/ben/tokens")
    for token in (None, "nf_guess", team.ben):
        statuses, _ = walk(server, token, "x", [*ROUTES, *UNLISTED])
        assert set(statuses.values()) == {401}
    assert server.ask(None, "GET", "/health") == {"status": "ok"}


def test_another_seat_sees_what_is_the_teams_and_nothing_private(server, team, own):
    statuses, said = walk(server, team.ben, own)
    assert statuses == expected(1)
    assert SHARED in said
    assert ACT in said
    assert "marzipan" not in said
    assert "nougat" not in said


def test_a_namesake_in_another_team_sees_and_changes_nothing(server, team, own):
    reads = [route for route in ROUTES if route.startswith("GET") and "packet" not in route]
    reads.remove("GET /v1/digest")  # these two say what time it is
    before = walk(server, team.ana, own, reads)
    statuses, said = walk(server, team.stranger, own)
    assert statuses == expected(2)
    assert not [
        word for word in ("marzipan", "quince", "nougat", "praline", "toffee") if word in said
    ]
    assert walk(server, team.ana, own, reads) == before


def test_a_dream_is_fenced_and_each_refusal_is_audited(server, team, own):
    statuses, said = walk(server, team.dream, own)
    assert statuses == expected(3)
    assert NOTE in said
    refusals = server.ask(team.lead, "GET", "/v1/refusals")
    assert len(refusals) == list(statuses.values()).count(403)
    assert all(row["lease"] and row["reason"] in said for row in refusals)
    assert server.ask(team.ben, "GET", "/v1/refusals") == []
    server.ask(team.dream, "GET", "/v1/me", status=401)


def test_nobody_reaches_a_seats_own_by_a_side_door(server, team, own):
    server.ask(team.lead, "POST", "/v1/seats", {"name": " ANA "}, status=409)
    server.ask(team.lead, "GET", "/v1/seats/ana/note", status=403)
    correction = {"headline": "The cache is warm", "body": "Always.", "supersedes": own}
    for token in (team.ben, team.lead):
        server.ask(token, "POST", "/v1/insights", correction, status=404)
    server.ask(team.lead, "PATCH", "/v1/team", {"wiki": str(server.home)}, status=422)


def test_the_teams_digest_holds_no_seats_own_insight(server, team, own):
    days = "mon tue wed thu fri sat sun".split()
    later = datetime.now(UTC) + timedelta(hours=2)
    hours = {"zone": "UTC", "days": days, "start": f"{later:%H}:00", "end": f"{later:%H}:00"}
    server.ask(team.lead, "PATCH", "/v1/team", {"hours": hours})
    digest.publish(replace(server.ledger, team=team.name), later)
    page = server.ask(team.ben, "GET", "/v1/team/digest")
    assert [item["title"] for item in page["sections"]["learned"]] == [SHARED]


def test_an_agent_cannot_reject_a_lesson_by_dismissing_it(server, team, own):
    server.ask(
        team.ana, "POST", f"/v1/insights/{own}/outcome", {"outcome": "dismissed"}, status=403
    )


def test_the_review_page_is_a_persons_and_shows_what_is_the_teams(server, team):
    door = Door(replace(server.ledger, team=team.name))
    hers = door.reconcile(signal(OWN, source="dreaming", actor="ana"))
    assert hers.status == "needs_review"
    dreamt = server.ask(team.dream, "POST", "/v1/insights", {"headline": SHARED, "body": "Maybe."})
    ids = {"user": hers.insight_id, "team": dreamt["insight_id"]}
    for token in (team.ana, team.dream):
        server.ask(token, "GET", "/review/", status=403)
    assert SHARED not in server.send(team.stranger, "GET", "/review/").text
    page = server.send(None, "GET", "/review/", params={"token": team.lead}).text
    assert (SHARED in page, OWN in page) == (True, False)
    for scope, is_taken in (("user", False), ("team", True)):
        action, origin = {"do": "promote", "id": ids[scope]}, {"Origin": server.url}
        server.send(team.lead, "POST", "/review/actions", json=action, headers=origin)
        assert server.ask(team.ana, "GET", f"/v1/insights/{ids[scope]}")["vouched"] == is_taken
