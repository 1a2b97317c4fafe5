import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from support import read, write

from nightfold.insights import seats
from nightfold.insights.insight import listed
from nightfold.ledger import open_ledger
from nightfold.mcp.local import LocalBackend
from nightfold.mcp.server import build_server
from nightfold.memory.store import open_store
from nightfold.proposals.state import State

MEMORY = "- The staging database listens on port 6543\n- Use pnpm\n- Use pnpm\n"
LESSON = {"headline": "The kiln tests need a seeded queue", "body": "Without one they hang."}


def talk(server, conversation):
    async def run():
        async with Client(server, read_timeout_seconds=60) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                text = result.content[0].text
                assert result.is_error == fails, text
                assert fails or json.loads(text) == result.structured_content
                return text if fails else result.structured_content

            await conversation(client, call)

    asyncio.run(run())


def test_the_official_client_drives_every_tool_over_stdio(store, home):
    before = read(write(store, {"MEMORY.md": MEMORY}))
    write(home, {"nightfold/config.toml": 'embedding_model = "none"'})

    async def conversation(client, call):
        assert {tool.name for tool in (await client.list_tools()).tools} == {
            *("recall", "search_insights", "save_insight", "read_note", "save_note"),
            *("check", "packet", "submit"),
        }
        assert (await call("recall", query="staging port"))["hits"][0]["source"] == "MEMORY.md:1"
        assert await call("read_note") == {"note": ""}
        _, saved = await asyncio.gather(  # both find that there is no ledger yet
            call("save_note", text="Stopped at the 税 tables."),
            call("save_insight", **LESSON, tags=["tests"]),
        )
        assert await call("read_note") == {"note": "Stopped at the 税 tables."}
        [hit] = (await call("search_insights", query="seeded queue"))["hits"]
        assert hit["insight_id"] == saved["id"]
        assert [change["kind"] for change in (await call("check"))["changes"]] == ["merge"]
        packet = await call("packet")
        assert packet["has_news"]
        [port] = [entry for entry in packet["packet"]["entries"] if "6543" in entry["text"]]
        flag = {"op": "flag", "entries": [port["id"]], "reason": "This may be out of date."}
        answer = await call("submit", operations=[flag, {"op": "adopt"}])
        assert any("out of date" in finding["message"] for finding in answer["findings"])
        assert [refusal["operation"] for refusal in answer["refused"]] == [{"op": "adopt"}]
        proposal = State(open_store(store)).proposal()
        assert (proposal.id, proposal.status) == (answer["proposal"], "pending")
        await call("submit", operations=[])
        assert not (await call("packet"))["has_news"]

    arguments = ["-m", "nightfold", "mcp", str(store)]
    names = ("HOME", "USERPROFILE", "NIGHTFOLD_HOME", "HF_HUB_OFFLINE")
    env = {name: os.environ[name] for name in names}
    talk(StdioServerParameters(command=sys.executable, args=arguments, env=env), conversation)
    assert read(store) == before


def test_without_a_store_it_serves_the_rest_and_finds_one_made_later(home):
    async def conversation(_, call):
        assert (await call("recall", query="port"))["hits"] == []
        assert "Name one, as in" in await call("check", fails=True)
        assert "Give 1 to 120" in await call("save_insight", headline="", body="x", fails=True)
        write(home, {"MEMORY.md": MEMORY})
        assert len((await call("check"))["changes"]) == 1

    talk(build_server(LocalBackend(None, "agent")), conversation)


def test_an_agent_cannot_withdraw_what_a_person_saved(cli):
    mine = cli("insights", "save", "Invoices round half up", "Finance asked for it.", "--json")

    async def conversation(_, call):
        await call("save_insight", **LESSON, supersedes=mine["insight_id"])

    talk(build_server(LocalBackend(None, "agent")), conversation)
    found = {insight.author: insight for insight in listed(open_ledger(), limit=None)}
    assert found["unknown"].status == mine["status"]
    assert found["unknown"].annotation == f"agent superseded it with {found['agent'].id}."


def test_an_agent_cannot_sit_in_the_seat_of_a_person():
    seats.add_seat(open_ledger(), "ana", is_human=True)

    async def conversation(_, call):
        assert "is a person's" in await call("save_insight", **LESSON, fails=True)
        assert "is a person's" in await call("read_note", fails=True)

    talk(build_server(LocalBackend(None, "Ana")), conversation)
