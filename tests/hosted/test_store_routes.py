"""The official SDK against a real server, on both databases."""

import hashlib
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import anthropic
import pytest
from anthropic import BadRequestError, ConflictError, NotFoundError
from databases import fresh_database
from servers import serving

from nightfold.hosted import stores

ROOT = "/v1/memory_stores"


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def server(request, tmp_path_factory):
    with (
        fresh_database(request.param, tmp_path_factory.mktemp("ledger")) as url,
        serving(url, config="[server]\nrequests_per_minute = 100_000") as running,
    ):
        yield running


@pytest.fixture(scope="module")
def client(server):
    """Strict, so that an answer which does not fit the SDK's types fails."""
    http = anthropic.DefaultHttpxClient(trust_env=False)
    options = {"http_client": http, "max_retries": 0, "_strict_response_validation": True}
    with anthropic.Anthropic(base_url=server.url, api_key="nf_unknown", **options) as sdk:
        yield sdk


@pytest.fixture
def team():
    return uuid.uuid4().hex


@pytest.fixture
def token(server, team):
    return server.token("ana", team=team)


@pytest.fixture
def api(client, token):
    return client.with_options(api_key=token).beta.memory_stores


@pytest.fixture
def kiln(api):
    return api.create(name="Kiln").id


def fill(server, team, store_id, paths):
    with replace(server.ledger, team=team).writing() as connection:
        files = dict.fromkeys(paths, b"Fired.")
        stores.write_files(connection, team, store_id, files, "drm_1", datetime.now(UTC))


def failure(kind, call, *arguments, **options):
    with pytest.raises(kind) as raised:
        call(*arguments, **options)
    assert raised.value.body["type"] == "error"
    return raised.value.body["error"]


def unchanged(memory):
    return {"type": "content_sha256", "content_sha256": memory.content_sha256}


def test_a_store_is_made_changed_and_deleted(api):
    made = api.create(name="Kiln", description="Firings", metadata={"a": "1", "b": "2"})
    api.memories.create(made.id, path="/a.md", content="Cone 6")
    assert api.retrieve(made.id) == made == api.update(made.id, name="Kiln")
    changed = api.update(made.id, description="", metadata={"a": None, "c": "3"})
    assert (changed.name, changed.description) == ("Kiln", "")
    assert changed.metadata == {"b": "2", "c": "3"}
    assert changed.updated_at > made.updated_at
    assert api.retrieve(made.id) == changed
    assert api.delete(made.id).to_dict() == {"id": made.id, "type": "memory_store_deleted"}
    assert failure(NotFoundError, api.retrieve, made.id)["type"] == "not_found_error"


def test_stores_list_newest_first_even_if_one_goes_between_pages(api):
    a, b, c, d = (api.create(name=name) for name in "abcd")
    api.archive(a.id)
    assert list(api.list(limit=1)) == [d, c, b]
    assert list(api.list(created_at_gte=b.created_at, created_at_lte=c.created_at)) == [c, b]
    first = api.list(limit=2, include_archived=True)
    api.delete(b.id)
    assert [store.name for store in first.get_next_page().data] == ["a"]


def test_a_stores_fields_have_limits(api):
    full = {f"{n:064}": "v" * 512 for n in range(16)}
    made = api.create(name="n" * 255, description="d" * 1_024, metadata=full)
    for change in (
        *({"name": name} for name in ("", "n" * 256, "a\tb", "a\0")),
        {"description": "d" * 1_025},
        {"metadata": {"one more": ""}},
    ):
        error = failure(BadRequestError, api.update, made.id, **change)
        assert error["type"] == "invalid_request_error"
    for metadata in ({"": ""}, {"k" * 65: ""}, {"k": "v" * 513}):
        failure(BadRequestError, api.create, name="n", metadata=metadata)
    assert list(api.list()) == [made]


def test_an_archived_store_allows_only_reading_and_erasing(api, kiln):
    memory = api.memories.create(kiln, path="/a.md", content="Cone 6")
    archived = api.archive(kiln)
    assert archived.archived_at == archived.updated_at
    assert api.archive(kiln) == archived
    failure(ConflictError, api.update, kiln, name="Oven")
    failure(ConflictError, api.memories.create, kiln, path="/b.md", content="")
    failure(ConflictError, api.memories.update, memory.id, memory_store_id=kiln, content="")
    assert api.memories.retrieve(memory.id, memory_store_id=kiln).content == "Cone 6"
    assert api.memories.delete(memory.id, memory_store_id=kiln).type == "memory_deleted"
    assert api.memory_versions.redact(memory.memory_version_id, memory_store_id=kiln).redacted_at


def test_any_text_comes_back_as_it_went_in(api, kiln):
    texts = ["", "a\0b", "\ufeffe\u0301\r\n\u2028\U0010ffff窯", "\1" * 102_400]
    for number, text in enumerate(texts):
        made = api.memories.create(kiln, path=f"/窯 %_{number}", content=text)
        assert (made.content, made.content_size_bytes) == (None, len(text.encode()))
        assert made.content_sha256 == hashlib.sha256(text.encode()).hexdigest()
        assert api.memories.retrieve(made.id, memory_store_id=kiln).content == text
    assert [memory.content for memory in api.memories.list(kiln, view="full")] == texts
    assert api.memories.retrieve(made.id, memory_store_id=kiln, view="basic") == made
    failure(BadRequestError, api.memories.create, kiln, path="/big", content="é" * 51_201)


def test_a_path_follows_the_rules(api, kiln):
    for path in ("/a" * 20, "/" + "é" * 511 + "a", "/B", "/b", "/...", "/c\\d"):
        memory = api.memories.create(kiln, path=path, content="")
        assert memory.path == path
    shapes = ["", "/", "x", "/x/", "/x//y", "/x/.", "/../x", "/x" * 21, "/" + "é" * 512]
    for path in (*shapes, "/e\u0301", "/x\n", "/x\0", "/x\u200b", "/x\u2028", "/x\u2029"):
        failure(BadRequestError, api.memories.create, kiln, path=path, content="")
        failure(BadRequestError, api.memories.update, memory.id, memory_store_id=kiln, path=path)


def test_a_path_at_above_or_below_another_conflicts(api, kiln):
    first = api.memories.create(kiln, path="/glaze/ash", content="")
    other = api.memories.create(kiln, path="/glaze/ash.md", content="")
    for path in ("/glaze/ash", "/glaze", "/glaze/ash/oak"):
        for error in (
            failure(ConflictError, api.memories.create, kiln, path=path, content=""),
            failure(ConflictError, api.memories.update, other.id, memory_store_id=kiln, path=path),
        ):
            assert error["type"] == "memory_path_conflict_error"
            assert error["conflicting_memory_id"] == first.id
            assert error["conflicting_path"] == first.path
    moved = api.memories.update(first.id, memory_store_id=kiln, path="/glaze/ash/oak")
    assert (moved.id, moved.created_at) == (first.id, first.created_at)


def test_a_stale_precondition_changes_nothing_and_is_not_retried(api, kiln):
    old = api.memories.create(kiln, path="/a.md", content="Cone 6")
    new = api.memories.update(old.id, memory_store_id=kiln, content="Cone 8", view="full")
    with pytest.raises(ConflictError, match="memory_precondition_failed_error") as raised:
        api.memories.update(old.id, memory_store_id=kiln, content="", precondition=unchanged(old))
    assert raised.value.response.headers["x-should-retry"] == "false"
    stale = {"memory_store_id": kiln, "expected_content_sha256": old.content_sha256}
    failure(ConflictError, api.memories.delete, old.id, **stale)
    assert api.memories.retrieve(old.id, memory_store_id=kiln) == new
    api.memories.delete(old.id, memory_store_id=kiln, expected_content_sha256=new.content_sha256)
    failure(NotFoundError, api.memories.retrieve, old.id, memory_store_id=kiln)


def test_eight_clients_with_preconditions_lose_no_write(api, kiln):
    memory_id = api.memories.create(kiln, path="/log.md", content="").id

    def append(line):
        while True:
            seen = api.memories.retrieve(memory_id, memory_store_id=kiln)
            change = {"content": f"{seen.content}{line}\n", "precondition": unchanged(seen)}
            with suppress(ConflictError):
                return api.memories.update(memory_id, memory_store_id=kiln, **change)

    with ThreadPoolExecutor(8) as clients:
        list(clients.map(append, range(16)))
    lines = api.memories.retrieve(memory_id, memory_store_id=kiln).content.split()
    assert sorted(map(int, lines)) == list(range(16))
    assert len(list(api.memory_versions.list(kiln))) == 17


def test_a_list_takes_a_prefix_and_a_depth(server, team, api, kiln):
    paths = ["Z", "n-old/a", "n.md", "n/a", "n/b/c", "n/b/d", "n/é", "n0"]
    fill(server, team, kiln, paths)

    def listed(**options):
        return [item.path[1:] for item in api.memories.list(kiln, limit=1, **options)]

    assert listed() == paths
    assert listed(path_prefix="/n/") == ["n/a", "n/b/c", "n/b/d", "n/é"]
    assert listed(depth=1) == ["Z", "n-old/", "n.md", "n/", "n0"]
    kinds = [item.type for item in api.memories.list(kiln, depth=1, path_prefix="/n/")]
    assert kinds == ["memory", "memory_prefix", "memory"]
    for wrong in ({"path_prefix": "/n"}, {"depth": 2}, {"limit": 0}, {"limit": 101}):
        failure(BadRequestError, api.memories.list, kiln, **wrong)
    for page in ("?", "é", "_w==", "OTk5OTk5OTk5OTk5OTk5OTk5OTk5"):
        failure(BadRequestError, api.memories.list, kiln, page=page)
        failure(BadRequestError, api.memory_versions.list, kiln, page=page)


def test_each_page_of_a_full_store_costs_the_same(server, team, token, api, kiln):
    paths = [f"notes/{number:04}.md" for number in range(2_000)]
    fill(server, team, kiln, paths)
    pages = list(api.memories.list(kiln, limit=100).iter_pages())
    assert [memory.path[1:] for page in pages for memory in page.data] == paths

    def seconds(page):
        start = time.perf_counter()
        server.ask(token, "GET", f"{ROOT}/{kiln}/memories", params={"limit": 100, "page": page})
        return time.perf_counter() - start

    rounds = [[seconds(p) for p in ("", pages[9].next_page, pages[18].next_page)] for _ in range(7)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    print([f"{time * 1_000:.1f} ms" for time in best])
    assert max(best) < 3 * min(best)
    for lists in (api.memories, api.memory_versions):
        assert len(lists.list(kiln, limit=100, view="full").data) == 20
    error = failure(BadRequestError, api.memories.create, kiln, path="/more", content="")
    assert "2,000 memories" in error["message"]


def test_versions_record_each_change_and_outlive_the_memory(server, team, api, kiln):
    memory = api.memories.create(kiln, path="/a.md", content="Cone 6")
    assert api.memories.update(memory.id, memory_store_id=kiln, content="Cone 6") == memory
    api.memories.update(memory.id, memory_store_id=kiln, path="/b.md")
    api.memories.delete(memory.id, memory_store_id=kiln)
    fill(server, team, kiln, ["dreamt.md"])

    def listed(**filters):
        found = api.memory_versions.list(kiln, limit=2, view="full", **filters)
        return [(version.operation, version.path, version.content) for version in found]

    own = [
        ("deleted", "/b.md", None),
        ("modified", "/b.md", "Cone 6"),
        ("created", "/a.md", "Cone 6"),
    ]
    assert listed(memory_id=memory.id) == listed(api_key_id="apikey_ana") == own
    assert listed(operation="deleted") == own[:1]
    assert listed(created_at_lte=memory.created_at) == own[2:]
    latest = api.memory_versions.list(kiln).data[0]
    assert (latest.created_by.session_id, latest.content) == ("drm_1", None)
    dreamt = [("created", "/dreamt.md", "Fired.")]
    assert listed(session_id="drm_1") == listed(created_at_gte=latest.created_at) == dreamt
    assert listed(service_account_id="svac_1") == []


def test_redaction_erases_a_version_that_is_no_longer_current(api, kiln):
    memory = api.memories.create(kiln, path="/a.md", content="The door code is 4417")
    version, where = memory.memory_version_id, {"memory_store_id": kiln}
    failure(ConflictError, api.memory_versions.redact, version, **where)
    api.memories.update(memory.id, content="Ask for the door code", **where)
    assert "4417" in api.memory_versions.retrieve(version, **where).content
    gone = api.memory_versions.redact(version, **where)
    assert {gone.content, gone.path, gone.content_sha256, gone.content_size_bytes} == {None}
    assert gone.redacted_by.api_key_id == "apikey_ana"
    assert api.memory_versions.redact(version, **where) == gone
    assert api.memory_versions.retrieve(version, **where) == gone


def test_another_team_finds_nothing_even_through_its_own_store(server, team, api, kiln):
    memory = api.memories.create(kiln, path="/a.md", content="Cone 6")
    stranger = server.token("ana", team=f"{team}-2", is_human=True)
    assert server.ask(stranger, "GET", ROOT) == {"data": [], "next_page": None}
    theirs = server.ask(stranger, "POST", ROOT, {"name": "Kiln"})["id"]
    ids = {"memory_id": memory.id, "version_id": memory.memory_version_id}
    paths = server.ask(stranger, "GET", "/openapi.json")["paths"]
    routes = [(verb, path) for path in paths if "{store_id}" in path for verb in paths[path]]
    assert len(routes) >= 12
    for verb, path in routes:
        body = {"path": "/b.md", "content": ""} if "/memories" in path else {}
        for store_id in (kiln, theirs) if path.count("{") == 2 else (kiln,):
            server.ask(stranger, verb, path.format(store_id=store_id, **ids), body, status=404)
    assert list(api.memories.list(kiln)) == [memory]


def test_every_failure_has_the_hosted_envelope(server, client, token, kiln):
    error = failure(anthropic.AuthenticationError, client.beta.memory_stores.list)
    assert error["type"] == "authentication_error"
    memories, json = f"{ROOT}/{kiln}/memories", {"content-type": "application/json"}
    for verb, path, body, status in (
        ("POST", memories, b"{", 400),
        ("POST", memories, b"\xff", 400),
        ("POST", memories, b'{"path": "/a", "content": "\\ud800"}', 400),
        ("POST", memories, b'{"path": "/a", "content": null}', 400),
        ("POST", memories, b" " * 1_048_577, 413),
        ("GET", f"{memories}/%00", b"", 400),
        ("GET", f"{ROOT}/{kiln}/nothing", b"", 404),
        ("PATCH", memories, b"{}", 405),
    ):
        answer = server.ask(token, verb, path, content=body, headers=json, status=status)
        assert (answer["type"], set(answer["error"])) == ("error", {"type", "message"})
