"""Dreams through Anthropic's own SDK, against a real server on each database."""

import json
import sqlite3
import time
import uuid
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from threading import Event

import anthropic
import pytest
import zstandard
from databases import fresh_database
from servers import serving
from sqlalchemy import select
from stand_in import Fault, StandIn

from nightfold.errors import BadInput
from nightfold.hosted import dreams, running, sessions, stores
from nightfold.ledger import tables

SECRET = "ghp_" + "k3Xv9Qw2Lm8Zp4Rt6Yb1Nc5Hd7Jf0Gs2AeUo"
LESSON = "From now on, always run the migrations before you seed the database."
FACT = "- The invoices live in the billing bucket.\n"
NOTES = f"# Notes\n\n{FACT}- The kiosk runs on a Raspberry Pi.\n{FACT}"
TIDIED = f"# Notes\n\n{FACT}- The kiosk runs on a Raspberry Pi.\n"
NOTHING = '{"operations": []}'


def transcript(text, day=1):
    turn = {"role": "user", "content": text, "timestamp": f"2026-03-{day:02}T12:00:00Z"}
    return json.dumps(turn).encode()


@pytest.fixture(scope="module")
def model():
    with StandIn(NOTHING) as stand_in:
        yield stand_in


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def server(request, model, tmp_path_factory):
    config = f'[curator]\nmodels = ["ollama:tiny"]\nbase_urls = {{ollama = "{model.url}/v1"}}'
    with (
        fresh_database(request.param, tmp_path_factory.mktemp("ledger")) as url,
        serving(url, config=config) as started,
    ):
        yield started


class Client:
    def __init__(self, server, team=None, *, is_human=True):
        self.server, self.team = server, team or uuid.uuid4().hex
        self.token = server.token(uuid.uuid4().hex, team=self.team, is_human=is_human)
        self.sdk = anthropic.Anthropic(base_url=server.url, api_key=self.token, max_retries=0)
        self.dreams, self.stores = self.sdk.beta.dreams, self.sdk.beta.memory_stores

    def store(self, files):
        store_id = self.stores.create(name="Shop").id
        for path, content in files.items():
            self.stores.memories.create(store_id, path=path, content=content)
        return store_id

    def memories(self, store_id):
        return {memory.path: memory for memory in self.stores.memories.list(store_id, view="full")}

    def files(self, store_id):
        return {path: memory.content for path, memory in self.memories(store_id).items()}

    def upload(self, body):
        return self.sdk.post("/v1/dream_sessions", cast_to=object, content=body)["id"]

    def start(self, store_id, *bodies, model="none", in_place=False, **options):
        ids = [self.upload(body) for body in bodies or [transcript("Hello there.")]]
        if in_place:
            options["output_behavior"] = {"type": "update_existing", "memory_store_id": store_id}
        inputs = [
            {"type": "memory_store", "memory_store_id": store_id},
            {"type": "sessions", "session_ids": ids},
        ]
        return self.dreams.create(inputs=inputs, model=model, **options)

    def finish(self, dream):
        deadline = time.monotonic() + 60
        while (dream := self.dreams.retrieve(dream.id)).status in dreams.UNFINISHED:
            assert time.monotonic() < deadline
            time.sleep(0.03)
        return dream

    def dream(self, *given, **options):
        dream = self.finish(self.start(*given, **options))
        assert dream.status == "completed", dream.error
        return dream, dream.outputs[0].memory_store_id

    def about(self, dream, part, method="GET", status=200):
        return self.server.ask(self.token, method, f"/v1/dreams/{dream.id}/{part}", status=status)


@pytest.fixture
def client(server, model):
    model.script, model.requests = [NOTHING], []
    return Client(server)


@pytest.fixture
def held(model, client):
    """Has the model wait with its answer. Yields that it was asked, and that it may go on."""
    asked, released = Event(), Event()
    model.script = [lambda _: (asked.set(), released.wait(60), NOTHING)[-1]]
    yield asked, released
    released.set()


def test_a_new_store_holds_the_changes_and_no_secret_and_the_input_is_untouched(client):
    files = {"/MEMORY.md": NOTES, "/ci.md": f"Token: {SECRET}\n", "/env.txt": f"T={SECRET}\n"}
    source = client.store(files)
    started = client.start(source)
    assert (started.status, started.outputs, started.model.id) == ("pending", [], "none")
    dream = client.finish(started)
    output = client.files(dream.outputs[0].memory_store_id)
    assert client.files(source) == files
    assert output["/MEMORY.md"].count(FACT) == 1
    assert files.keys() <= output.keys()
    changes = client.about(dream, "changes")
    assert {"merge", "redact"} <= {c["kind"] for c in changes["changes"]}
    assert {c["status"] for c in changes["changes"]} == {"adopted"}
    assert client.about(dream, "audit")["ok"]
    assert SECRET not in json.dumps([output, changes])


def test_a_lesson_needs_two_nights_in_one_store_or_in_those_it_came_from(client):
    source, other = (client.store({"/MEMORY.md": TIDIED}) for _ in range(2))
    _, first = client.dream(source, transcript(LESSON, 1))
    _, elsewhere = client.dream(other, transcript(LESSON, 2))
    assert client.files(first) == client.files(elsewhere) == {"/MEMORY.md": TIDIED}
    dream, second = client.dream(first, transcript(LESSON, 2))
    assert "run the migrations" in "".join(client.files(second).values())
    [change] = client.about(dream, "changes")["changes"]
    assert [citation["quote"] for citation in change["citations"]] == [LESSON, LESSON]


def test_a_change_to_a_rule_waits_for_a_person_on_the_review_page(client, server):
    rule = "- Never run the migrations before you seed the database.\n"
    source = client.store({"/MEMORY.md": TIDIED + rule})
    dream, output = client.dream(source, transcript(LESSON, 1), transcript(LESSON, 2))
    [change] = client.about(dream, "changes")["changes"]
    assert (change["kind"], change["status"]) == ("supersede", "open")
    assert client.files(output) == client.files(source)

    page = f"/review/dreams/{dream.id}/"
    assert change["id"] in server.send(None, "GET", page, params={"token": client.token}).text
    agent = Client(server, client.team, is_human=False)
    assert server.send(agent.token, "GET", page).status_code == 403
    for action in ({"do": "accept", "id": change["id"]}, {"do": "adopt"}):
        body, origin = {**action, "proposal": dream.id}, {"Origin": server.url}
        server.ask(client.token, "POST", f"{page}actions", body, headers=origin)
    assert rule not in client.files(output)["/MEMORY.md"]
    assert rule in client.files(source)["/MEMORY.md"]


def test_a_write_made_during_an_in_place_dream_survives_it_and_its_undo(client, model, held):
    asked, released = held
    store = client.store({"/MEMORY.md": NOTES})
    dream = client.start(store, model="ollama:tiny", in_place=True, instructions="Mind the kiosk.")
    assert asked.wait(60)
    with pytest.raises(anthropic.ConflictError) as conflict:
        client.start(store, in_place=True)
    assert conflict.value.response.headers["x-should-retry"] == "false"
    late = "\n## Later\n\n- The printer is on the second floor.\n"
    memory = client.memories(store)["/MEMORY.md"]
    client.stores.memories.update(memory.id, memory_store_id=store, content=NOTES + late)
    released.set()
    dream = client.finish(dream)
    assert [output.memory_store_id for output in dream.outputs] == [store]
    assert dream.usage.input_tokens > 0
    assert "Mind the kiosk." in json.dumps(model.requests[0].body)
    tidied = client.files(store)["/MEMORY.md"]
    assert (tidied.count(FACT), tidied.endswith(late)) == (1, True)
    client.about(dream, "undo", "POST")
    assert client.files(store) == {"/MEMORY.md": NOTES + late}
    again = client.about(dream, "undo", "POST", status=409)["error"]["message"]
    assert f"undone already. GET /v1/dreams/{dream.id}/changes" in again


def test_undo_brings_no_secret_back_and_redaction_erases_the_record(client, server):
    store = client.store({"/MEMORY.md": f"{NOTES}- The CI token is {SECRET}\n"})
    leaked = client.memories(store)["/MEMORY.md"].memory_version_id
    dream, _ = client.dream(store, transcript(f"Use {SECRET} today."), in_place=True)
    client.about(dream, "undo", "POST")
    restored = client.files(store)["/MEMORY.md"]
    assert (restored.count(FACT), SECRET in restored) == (2, False)
    with server.ledger.reading() as connection:
        for column in (tables.dreams.c.record, tables.dream_sessions.c.turns):
            assert SECRET.encode() not in b"".join(filter(None, connection.scalars(select(column))))
    client.stores.memory_versions.redact(leaked, memory_store_id=store)
    client.about(dream, "changes", status=409)


def test_a_canceled_or_failed_dream_writes_nothing_and_lists_filter_by_that(client, model, held):
    asked, released = held
    store = client.store({"/MEMORY.md": NOTES})
    canceled = client.start(store, model="ollama:tiny")
    assert asked.wait(60)
    with pytest.raises(anthropic.BadRequestError):
        client.dreams.archive(canceled.id)
    assert client.dreams.cancel(canceled.id).ended_at == client.dreams.cancel(canceled.id).ended_at
    model.script = [Fault(400)]
    released.set()
    failed = client.finish(client.start(store, model={"id": "ollama:tiny"}, in_place=True))
    assert (failed.status, failed.error.type, failed.outputs) == ("failed", "model_error", [])
    with pytest.raises(anthropic.BadRequestError):
        client.dreams.cancel(failed.id)
    assert [each.id for each in client.stores.list()] == [store]
    assert client.files(store) == {"/MEMORY.md": NOTES}

    def listed(**filters):
        return [dream.id for dream in client.dreams.list(limit=1, **filters)]

    assert listed() == [failed.id, canceled.id]
    assert listed(statuses=["canceled", "running"]) == [canceled.id]
    assert listed(created_at_gt=canceled.created_at) == [failed.id]
    assert listed(created_at_lt=failed.created_at) == [canceled.id]
    assert client.dreams.archive(failed.id) == client.dreams.archive(failed.id)
    assert (listed(), len(listed(include_archived=True))) == ([canceled.id], 2)


def test_another_team_reaches_nothing_and_no_client_names_its_own_model(client, server):
    store, stranger = client.store({"/MEMORY.md": NOTES}), Client(server)
    dream, _ = client.dream(store)
    for call in (stranger.dreams.retrieve, stranger.dreams.cancel, stranger.dreams.archive):
        with pytest.raises(anthropic.NotFoundError):
            call(dream.id)
    for part, method in (("changes", "GET"), ("audit", "GET"), ("undo", "POST")):
        stranger.about(dream, part, method, status=404)
    assert server.send(stranger.token, "GET", f"/review/dreams/{dream.id}/").status_code == 404
    theirs = {"type": "memory_store", "memory_store_id": stranger.store({})}
    with pytest.raises(anthropic.NotFoundError):
        stranger.dreams.create(inputs=[theirs, dream.inputs[1].to_dict()], model="none")
    with pytest.raises(anthropic.BadRequestError):
        client.start(store, model="ollama:another")
    with pytest.raises(anthropic.BadRequestError):
        client.dreams.create(inputs=[theirs, theirs], model="none")


def test_a_bad_request_for_a_dream_is_told_what_is_wrong_with_it(client, server):
    store = client.store({})
    with pytest.raises(anthropic.BadRequestError, match=r"body\.model\.object\.speed.*standard"):
        client.start(store, model={"id": "none", "speed": "fast"})
    with pytest.raises(anthropic.BadRequestError, match=r"body\.model\.name\W+ is malformed"):
        client.start(store, model="")
    with pytest.raises(anthropic.BadRequestError, match=r"update_existing\.memory_store_id"):
        client.start(store, output_behavior={"type": "update_existing"})
    inputs = [
        {"type": "memory_store", "memory_store_id": store},
        {"type": "sessions", "session_ids": ["sesn_elsewhere"]},
    ]
    with pytest.raises(anthropic.NotFoundError, match="POST /v1/dream_sessions"):
        client.dreams.create(inputs=inputs, model="none")
    cut = {"content": b'{"model": ', "headers": {"Content-Type": "application/json"}}
    answer = server.ask(client.token, "POST", "/v1/dreams", status=400, **cut)
    assert answer["error"]["message"].startswith("The body stops being JSON at character 10.")


def _left_for_a_worker(ledger, now):
    session = sessions.upload(ledger, transcript("Hello there."), now)
    with ledger.writing() as connection:
        store = stores.create(connection, ledger.team, "Shop", now)
        stores.write_files(
            connection, ledger.team, store.id, {"MEMORY.md": NOTES.encode()}, "", now
        )
        return dreams.create(connection, ledger.team, store.id, [session.id], now)


@pytest.mark.parametrize(("deaths", "status"), [(1, "completed"), (running.STARTS, "failed")])
def test_a_dead_workers_dream_is_taken_over_but_not_for_ever(ledger, monkeypatch, deaths, status):
    def die(*_):
        raise SystemExit

    dream = _left_for_a_worker(ledger, now := datetime.now(UTC))
    with monkeypatch.context() as patch:
        patch.setattr(running, "_complete", die)
        for _ in range(deaths):
            with pytest.raises(SystemExit):
                running.run(ledger, dream.id, now)
            assert running.due(ledger, now) == []
            now += running.CLAIM + timedelta(seconds=1)
    assert running.due(replace(ledger, team=""), now) == [(ledger.team, dream.id)]
    running.run(ledger, dream.id, now)
    with ledger.reading() as connection:
        assert dreams.get(connection, ledger.team, dream.id).status == status


def test_a_dream_fails_if_its_session_is_deleted_first(ledger):
    dream = _left_for_a_worker(ledger, now := datetime.now(UTC))
    with ledger.writing() as connection:
        dreams.delete_session(connection, ledger.team, dream.session_ids[0])
    running.run(ledger, dream.id, now)
    with ledger.reading() as connection:
        ended = dreams.get(connection, ledger.team, dream.id)
    assert (ended.status, ended.error_type) == ("failed", "input_session_unavailable")


def test_an_upload_is_bounded_and_leads_to_no_other_file(ledger, tmp_path):
    now = datetime.now(UTC)
    assert sessions.upload(ledger, zstandard.compress(transcript("Hello.")), now).turn_count == 1
    with pytest.raises(BadInput, match="is over"):
        sessions.upload(ledger, zstandard.compress(b" " * (sessions.LARGEST + 1)), now)

    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/1.json").write_text('{"type": "text", "text": "Private."}')
    (tmp_path / "1.json").write_text(json.dumps({"id": str(tmp_path / "parts"), "role": "user"}))
    with pytest.raises(BadInput, match="No turn"):
        sessions.upload(ledger, json.dumps({"id": str(tmp_path), "directory": "/x"}).encode(), now)

    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE VIEW session AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id FROM n)"
        " SELECT id, id AS parent_id, id AS directory FROM n WHERE id = 2"
    )
    with pytest.raises(BadInput, match="No turn"):
        sessions.upload(ledger, database.serialize(), now)
