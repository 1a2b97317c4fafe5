import asyncio
import json
import socket
from dataclasses import replace

import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from support import git, signal, write

from nightfold import client, settings
from nightfold.mcp.remote import RemoteBackend
from nightfold.mcp.server import build_server
from nightfold.team import members

LESSON = {"headline": "The kiln tests need a seeded queue", "body": "Without one they hang."}
TRAP = "The kiln timer drops the last firing"
BACKING = {"topic": "Kiln", "falsifier": "a log with every batch", "claim": "defect"}


def incident(server, team):
    server.ask(team.ana, "PUT", "/v1/lanes/kiln", {"title": "Firing"})
    act = {"lane": "kiln", "kind": "incident", "text": TRAP}
    return server.ask(team.ana, "POST", "/v1/acts", act)["id"]


@pytest.fixture
def use(server, home, monkeypatch):
    write(home, {"nightfold/config.toml": 'embedding_model = "none"'})
    monkeypatch.setenv("NIGHTFOLD_URL", server.url)
    return lambda token: monkeypatch.setenv("NIGHTFOLD_TOKEN", token)


def test_the_commands_work_against_a_server_and_keep_nothing_here(cli, use, team, store):
    use(team.ana)
    lines = [signal("Renew the kiln permit"), {"signal_id": "x"}, signal("Pay up", actor="ben")]
    said = cli("signal", input="\n".join(map(json.dumps, lines)), status=1)
    decisions = [json.loads(line) for line in said.splitlines()]
    assert [each["status"] for each in decisions] == ["reconciled", "refused", "refused"]
    permit = decisions[0]["insight_id"]
    assert [x["id"] for x in cli("insights", "surface", "--owner", "ana", "--json")] == [permit]
    assert cli("insights", "outcome", permit, "accepted") == "Accepted: Renew the kiln permit\n"
    assert cli("insights", "stats", "--json")[0]["accepted"] == 1

    lesson = cli("insights", "save", *LESSON.values(), "--scope", "team", "--json")["insight_id"]
    assert LESSON["body"] in cli("insights", "show", lesson)
    assert [x["id"] for x in cli("insights", "list", "--status", "reconciled", "--json")] == [
        lesson
    ]
    assert [item["id"] for item in cli("digest", "--since", "1d", "--json")["learned"]] == [lesson]
    write(store, {"MEMORY.md": "- The seeded queue lives on port 6543\n"})
    hits = cli("recall", "seeded queue", store, "--json")["hits"]
    assert [hit["source"] for hit in hits] == ["MEMORY.md:1", f"insight {lesson}"]
    cli("note", "--set", "Stopped at the kiln")
    assert cli("note", "--json") == {"seat": "ana", "note": "Stopped at the kiln"}

    assert "Only a person" in cli("insights", "promote", lesson, status=1)
    assert "acts for ana alone" in cli("insights", "promote", lesson, "--as", "lead", status=1)
    use(team.lead)
    assert "its own seat alone" in cli("note", "--seat", "ana", status=1)
    assert cli("insights", "promote", lesson, "--json")["vouched"]
    assert not settings.has_ledger()


def test_a_missing_token_or_server_is_one_line(cli, use, monkeypatch):
    assert "needs a token" in cli("note", status=1)
    use("nf_guess")
    assert "Set NIGHTFOLD_TOKEN" in cli("signal", input="{}", status=1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NIGHTFOLD_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "Cannot reach the server" in cli("note", status=1)


@pytest.mark.parametrize("way", ["http", "beside the store"])
def test_mcp_tools_act_for_the_tokens_seat_behind_the_fence(server, team, use, way):
    async def call(token, tool, **arguments):
        use(token)
        remote = client.connected()
        async with create_mcp_http_client({"Authorization": f"Bearer {token}"}) as http:
            if way == "http":
                target = streamable_http_client(f"{server.url}/mcp", http_client=http)
            else:
                target = build_server(RemoteBackend(None, remote.seat(), remote))
            async with Client(target) as session:
                result = await session.call_tool(tool, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    async def conversation():
        saved = await call(team.ana, "save_insight", **LESSON)
        await call(team.ana, "save_note", text="Stopped at the kiln")
        hers, his = await asyncio.gather(
            *(call(token, "recall", query="seeded queue") for token in (team.ana, team.ben))
        )
        assert ([hit["insight_id"] for hit in hers["hits"]], his["hits"]) == ([saved["id"]], [])
        assert await call(team.ben, "read_note") == {"note": ""}
        assert (await call(team.dream, "packet"))["packet"]["memory"] == "Stopped at the kiln"
        assert "may not change memory" in await call(team.dream, "submit", operations=[])
        dreamt = await call(team.dream, "save_insight", headline="Glaze cracks cold", body="Seen.")
        waiting = server.ask(team.lead, "GET", "/v1/insights?status=needs_review")
        assert [insight["id"] for insight in waiting] == [dreamt["id"]]
        backing = {"cites": [incident(server, team)], **BACKING}
        cited = await call(team.dream, "save_insight", headline=TRAP, body="Seen.", **backing)
        shown = server.ask(team.ben, "GET", f"/v1/insights/{cited['id']}")
        assert shown.items() >= {"status": "reconciled", **BACKING}.items()

    asyncio.run(conversation())


def test_the_save_command_cites_acts_and_gives_what_a_claim_needs(cli, use, server, team):
    use(team.dream)
    options = [f"--{name}={text}" for name, text in BACKING.items()]
    saved = cli(
        "insights", "save", TRAP, "Seen.", "--cite", incident(server, team), *options, "--json"
    )
    shown = cli("insights", "show", saved["insight_id"], "--json")
    assert shown.items() >= {"status": "reconciled", **BACKING}.items()


def test_the_save_command_keeps_a_falsifier_with_no_server(cli, home):
    write(home, {"nightfold/config.toml": 'embedding_model = "none"'})
    options = [f"--{name}={text}" for name, text in BACKING.items()]
    saved = cli("insights", "save", TRAP, "Seen.", *options, "--json")
    assert "falsify: a log with every batch" in cli("insights", "show", saved["insight_id"])


def test_an_agents_dream_ends_by_promoting(server, team, tmp_path):
    git(tmp_path, "init", "--bare", "remote")
    clone = write(tmp_path / "clone", {"README.md": "# Pottery\n"})
    for command in ("init", "add .", "commit -m Start", f"remote add origin {tmp_path}/remote"):
        git(clone, *command.split(maxsplit=3))
    git(clone, "push", "origin", "main")
    members.configure_team(replace(server.ledger, team=team.name), wiki=str(clone))
    new = {"headline": TRAP, "body": "Seen.", "cites": [incident(server, team)], **BACKING}
    claim = server.ask(team.dream, "POST", "/v1/insights", new)["insight_id"]
    server.ask(team.lead, "POST", f"/v1/insights/{claim}/promote")
    server.ask(team.dream, "POST", "/v1/lease/end", {"summary": "Stopped at the kiln. " * 200})
    assert TRAP in git(tmp_path / "remote", "show", f"nightfold/claim-{claim}:docs/wiki/kiln.md")
    note = server.ask(team.ana, "GET", "/v1/seats/ana/note")["text"]
    assert "Promoted: docs/wiki/kiln.md" in note
