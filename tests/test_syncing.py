"""`push` and `pull`, against a real server."""

import pytest
from servers import serving
from support import read, write

from nightfold.memory.store import open_store
from nightfold.syncing.landing import Landing
from nightfold.syncing.remote import Remote

FILES = {"MEMORY.md": b"- Glaze on Fridays.\r\n", "kiln/cones.md": "- Cone 6 is 1222 °C.".encode()}


@pytest.fixture(scope="module")
def server():
    with serving() as server:
        yield server, server.token("ana", is_human=True)


@pytest.fixture(autouse=True)
def connection(home, server, monkeypatch):
    monkeypatch.setenv("NIGHTFOLD_URL", server[0].url)
    monkeypatch.setenv("NIGHTFOLD_TOKEN", server[1])


@pytest.fixture
def api(server):
    def ask(method, path, body=None):
        return server[0].ask(server[1], method, f"/v1/memory_stores/{path}", body)

    return ask


@pytest.fixture
def hosted(api):
    def files(store_id):
        memories = api("GET", f"{store_id}/memories?view=full")["data"]
        return {memory["path"][1:]: memory["content"].encode() for memory in memories}

    return files


@pytest.fixture
def shared(cli, store, tmp_path):
    """The id of a pushed store, and a second folder that was pulled from it."""
    write(store, FILES)
    store_id = cli("push", store, "--json")["store_id"]
    cli("pull", store_id, tmp_path / "other")
    return store_id, tmp_path / "other"


def test_edits_and_deletions_travel_both_ways_byte_for_byte(cli, store, shared):
    store_id, other = shared
    assert read(other) == FILES
    write(other, {"clay.md": "- Stoneware.\n", ".archive/2026-01/clay.md": "- Porcelain.\n"})
    (other / "kiln/cones.md").unlink()
    write(store, {"MEMORY.md": "- Glaze on Mondays.\n"})
    cli("push", other)
    assert cli("push", store, "--json")["written"] == ["MEMORY.md"]
    assert cli("pull", store_id, store, "--json")["deleted"] == ["kiln/cones.md"]
    cli("pull", store_id, other)
    assert read(store) == read(other)
    assert sorted(read(store)) == [".archive/2026-01/clay.md", "MEMORY.md", "clay.md"]
    assert "0 files written, 0 deleted" in cli("push", store)


def test_a_file_changed_on_both_sides_is_named_and_kept_on_both(cli, store, shared, hosted):
    store_id, other = shared
    write(other, {"MEMORY.md": "- Theirs.\n", "kiln/cones.md": "- Cone 10.\n"})
    cli("push", other)
    write(store, {"MEMORY.md": "- Ours.\n"})
    (store / "kiln/cones.md").unlink()
    for command in (("push", store), ("pull", store_id, store)):
        assert cli(*command, "--json", status=1)["conflicts"] == sorted(FILES)
    assert (read(store), hosted(store_id)) == ({"MEMORY.md": b"- Ours.\n"}, read(other))

    cli("push", store, "--overwrite", "MEMORY.md", status=1)
    cli("pull", store_id, store, "--overwrite", "kiln/cones.md")
    settled = {"MEMORY.md": b"- Ours.\n", "kiln/cones.md": b"- Cone 10.\n"}
    assert read(store) == hosted(store_id) == settled


def test_a_write_that_lands_during_a_push_survives(cli, store, shared, api, hosted, monkeypatch):
    store_id, listing = shared[0], Remote.memories

    def overtaken(remote):
        memories = listing(remote)
        for memory in memories.values():
            api("POST", f"{store_id}/memories/{memory.id}", {"content": "Late."})
        api("POST", f"{store_id}/memories", {"path": "/new.md", "content": "Late."})
        return memories

    monkeypatch.setattr(Remote, "memories", overtaken)
    write(store, {"MEMORY.md": "- Ours.\n", "new.md": "- Ours.\n"})
    (store / "kiln/cones.md").unlink()
    assert len(cli("push", store, "--json", status=1)["conflicts"]) == 3
    assert hosted(store_id) == dict.fromkeys([*FILES, "new.md"], b"Late.")


def test_what_must_not_or_cannot_go_is_named_and_stays(cli, store, shared, hosted, tmp_path):
    key = "ghp_" + "k3Jd8Lq0Zx7Vb2Nm5Rt9Wy4Pc6Hs1Fg8Ae3U"
    write(tmp_path, {"private.md": "- Private.\n"})
    (store / "link.md").symlink_to(tmp_path / "private.md")
    unfit = {"big.md": "word " * 21_000, "latin.md": b"caf\xe9", "d/" * 20 + "a.md": "- Deep."}
    write(store, {"MEMORY.md": f"- Deploy with {key}\n", "fine.md": "- Fine.\n", **unfit})
    output = cli("push", store, status=1)
    assert key not in output
    assert [p for p in ["MEMORY.md", "link.md", *unfit] if f"Held back {p}: " not in output] == []
    assert hosted(shared[0]) == {**FILES, "fine.md": b"- Fine.\n"}


def test_an_undone_pull_is_not_pushed_as_an_edit(cli, store, shared, hosted):
    store_id, other = shared
    write(other, {"MEMORY.md": "- Newer.\n", "clay.md": "- Stoneware.\n"})
    cli("push", other)
    cli("pull", store_id, store)
    cli("undo", store)
    assert read(store) == FILES
    assert cli("push", store, "--json")["waiting"] == ["MEMORY.md", "clay.md"]
    cli("pull", store_id, store)
    assert read(store) == hosted(store_id) == read(other)


def test_a_pull_writes_only_memory_inside_the_folder(cli, store, shared, api, tmp_path):
    (tmp_path / "outside").mkdir()
    (store / "out").symlink_to(tmp_path / "outside")
    unfit = [".git/a.md", ".archive/.GIT/a.md", "out/a.md", "memory.md", "Kiln/a.md", "run.sh"]
    for path in [*unfit, "Twin.md", "twin.md"]:
        api("POST", f"{shared[0]}/memories", {"path": f"/{path}", "content": "- Text.\n"})
    outcome = cli("pull", shared[0], store, "--json", status=1)
    assert sorted(outcome["held"]) == sorted([*unfit, "twin.md"])
    assert read(store) == {**FILES, "Twin.md": b"- Text.\n"}
    assert read(tmp_path / "outside") == {}
    assert cli("push", store, "--json")["deleted"] == []


@pytest.mark.parametrize(
    "path",
    [
        "../a.md",
        "/a.md",
        "a//b.md",
        "a\\..\\b.md",
        "git~1/a.md",
        "MEMORY.md/a.md",
        "a" * 256 + ".md",
    ],
)
def test_a_path_that_no_sound_server_sends_cannot_land(store, path):
    write(store, FILES)
    landing = Landing(store.resolve(), open_store(store).snapshot())
    assert landing.hindrance(path)
    assert landing.hindrance("kiln/new.md") is None


def test_a_store_of_several_pages_arrives_whole(cli, store, tmp_path):
    write(store, {f"{number}.md": f"- Batch {number}.\n" for number in range(45)})
    store_id = cli("push", store, "--json")["store_id"]
    cli("pull", store_id, tmp_path / "other")
    write(store, {"7.md": "- Cracked.\n"})
    cli("push", store)
    assert cli("pull", store_id, tmp_path / "other", "--json")["written"] == ["7.md"]
    assert read(tmp_path / "other") == read(store)


def test_a_wrong_id_leaves_no_folder_and_keeps_the_link(cli, store, shared, tmp_path):
    cli("pull", "memstore_missing", tmp_path / "new", status=1)
    assert not (tmp_path / "new").exists()
    cli("push", store, "--to", "memstore_missing", status=1)
    assert cli("push", store, "--json")["store_id"] == shared[0]


def test_a_store_of_one_file_is_pulled_into_a_folder_and_undone(cli, store, tmp_path):
    write(store, {"CLAUDE.md": "- Wedge the clay.\n", "README.md": "Not memory.\n"})
    cli("pull", cli("push", store / "CLAUDE.md", "--json")["store_id"], tmp_path / "other")
    assert read(tmp_path / "other") == {"CLAUDE.md": b"- Wedge the clay.\n"}
    cli("undo", tmp_path / "other")
    assert read(tmp_path / "other") == {}
