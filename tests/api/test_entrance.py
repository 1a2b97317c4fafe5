from dataclasses import replace

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from servers import serving
from sqlalchemy import create_engine
from support import signal

from nightfold.api.app import build_app
from nightfold.api.entrance import Area, Entrance
from nightfold.api.failures import Failure
from nightfold.api.limits import Rate
from nightfold.errors import Refused
from nightfold.ledger import open_ledger
from nightfold.settings import ServerSettings
from nightfold.team import members

HOSTILE = [
    rb'"a\u0000b"',
    rb'"\ud800"',
    b'"\xff"',
    b"1e999",
    b"NaN",
    b"9" * 5_000,
    b"[" * 50_000 + b"]" * 50_000,
]
TEMPLATES = [
    ("POST", "/v1/insights", b'{"headline": "A claim", "body": "Why", "project": X}'),
    ("POST", "/v1/signals", b'{"signal_id": "1", "source": "s", "raw_context": {"title": X}}'),
    ("POST", "/v1/surface", b'{"limit": X}'),
    ("POST", "/v1/surface", b"{X: 1}"),
    ("PUT", "/v1/seats/lead/note", b'{"text": X}'),
    ("PATCH", "/v1/team", b'{"hours": {"zone": X}}'),
    ("PATCH", "/v1/team", b'{"hours": {"zone": "UTC", "start": X}}'),
    ("POST", "/v1/insights", b'{"headline": X, "body": X, "tags": [X], "cites": [X]}'),
    ("POST", "/mcp", b'{"jsonrpc": "2.0", "id": X, "method": "ping"}'),
]


def test_what_no_database_can_store_is_never_a_fault(server, team):
    headers = {"Content-Type": "application/json", "Accept": "application/json"}
    faults = []
    for method, path, template in TEMPLATES:
        for value in HOSTILE:
            body = template.replace(b"X", value)
            answer = server.send(team.lead, method, path, content=body, headers=headers)
            faults += [(path, value[:12])] * answer.is_server_error
    assert faults == []
    for path in (
        "/v1/insights/%00",
        "/v1/acts?since=0001-01-01T00:00:00%2B14:00",
        "/v1/asks?limit=1e99",
    ):
        server.ask(team.lead, "GET", path, status=422)


def test_a_token_comes_in_either_header_and_not_in_the_address(server, team):
    assert server.ask(None, "GET", "/v1/me", headers={"x-api-key": team.ben})["seat"] == "ben"
    server.ask(None, "GET", "/v1/me", params={"token": team.ben}, status=401)


def test_a_signal_never_takes_the_servers_folder_for_its_project(server, team):
    sent = signal("Pin the linter", scope="project")
    server.ask(team.ana, "POST", "/v1/signals", sent, status=400)
    decision = server.ask(team.ana, "POST", "/v1/signals", sent, params={"project": "kiln"})
    assert (
        server.ask(team.ana, "GET", f"/v1/insights/{decision['insight_id']}")["project"] == "kiln"
    )


def test_a_server_on_sqlite_keeps_its_limits_and_stops_cleanly():
    limits = "[server]\nmax_body_bytes = 100\nrequests_per_minute = 3\nbad_tokens_per_minute = 2"
    with serving(config=limits) as server:
        ana, ben, note = server.token("ana"), server.token("ben"), "/v1/seats/ana/note"
        server.ask(ana, "PUT", note, {"text": "x" * 100}, status=413)
        chunks = iter([b'{"text": "', b"x" * 60, b"x" * 60, b'"}'])
        server.ask(ana, "PUT", note, content=chunks, status=413)
        server.ask(ana, "PUT", note, {"text": "x" * 80})
        assert 0 < int(server.send(ana, "GET", note).headers["Retry-After"]) <= 20
        guesses = [server.send(f"nf_{n}", "GET", note).status_code for n in range(3)]
        assert guesses == [401, 401, 429]
        server.ask(ben, "GET", "/v1/me")
    assert server.process.returncode == 0


def test_a_bucket_refills_evenly_and_a_refusal_costs_nothing():
    times = iter([0, 0, 29, 31, 31])
    rate = Rate(2, clock=lambda: next(times))
    for is_allowed in (True, True, False, True, False):
        if is_allowed:
            rate.spend("ana")
        else:
            with pytest.raises(Failure, match="429"):
                rate.spend("ana")


def test_an_area_has_its_own_error_shape_and_body_limit():
    app, ledger = FastAPI(), open_ledger()
    area = Area("/other", shape=lambda failure: {"code": failure.status}, largest_body=4)
    app.add_middleware(Entrance, ledger=ledger, limits=ServerSettings(), areas=[area])

    @app.post("/{name}")
    def refuse():
        raise Refused("Not now.", hint="Wait.")

    client = TestClient(app, headers={"x-api-key": members.add_seat(ledger, "ana")})
    assert client.post("/other", content="1234").json() == {"code": 409}
    assert client.post("/other", content="12345").json() == {"code": 413}
    assert client.post("/others", content="12345").json() == {"error": "Not now.", "hint": "Wait."}


def test_an_outage_is_a_503_that_names_no_file(tmp_path):
    lost = replace(open_ledger(), engine=create_engine(f"sqlite:///{tmp_path}/gone/ledger"))
    client = TestClient(build_app(lost, ServerSettings()), headers={"x-api-key": "nf_any"})
    for answer in map(client.get, ("/health", "/v1/me")):
        assert answer.status_code == 503
        assert "gone" not in answer.text


def test_a_port_in_use_is_one_line(server, cli):
    assert "Cannot listen" in cli("serve", "--port", server.url.rpartition(":")[2], status=1)
