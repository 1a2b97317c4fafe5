import os
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest
from databases import fresh_database
from servers import serving

ROOMY = "[server]\nrequests_per_minute = 100_000\nbad_tokens_per_minute = 100_000"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for all tests, each of which has teams of its own. PostgreSQL is the stricter."""
    kind = "postgresql" if os.environ.get("TEST_POSTGRES_URL") else "sqlite"
    with (
        fresh_database(kind, tmp_path_factory.mktemp("ledger")) as url,
        serving(url, config=ROOMY) as running,
    ):
        yield running


@dataclass
class Team:
    """The tokens of a person, two agents, a dream of ana's, and a namesake in another team."""

    name: str
    lead: str
    ana: str
    ben: str
    dream: str
    stranger: str


@pytest.fixture
def team(server):
    name = uuid.uuid4().hex
    lead = server.token("lead", team=name, is_human=True)
    ana, ben = (
        server.ask(lead, "POST", "/v1/seats", {"name": seat})["token"] for seat in ("ana", "ben")
    )
    later = datetime.now(UTC) + timedelta(hours=6)
    hours = {"zone": "UTC", "start": f"{later:%H}:00", "end": f"{later:%H}:30"}
    change = {"hours": hours, "dreams": True, "dreamer": "agent"}
    server.ask(lead, "PATCH", "/v1/seats/ana", change)
    dream = server.ask(ana, "POST", "/v1/lease")["token"]
    return Team(name, lead, ana, ben, dream, server.token("ana", team=f"{name}-2", is_human=True))
