"""A hosted store as the engine sees it."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from nightfold.errors import BadInput, NotFound
from nightfold.hosted import erasing, folders, pages, stores, versions
from nightfold.hosted.paths import PathConflict
from nightfold.ledger import tables
from nightfold.memory.store import open_store

NOW = datetime(2026, 3, 2, tzinfo=UTC)
FOLDERS = {
    "folder": {
        "memory.md": b"- Fire on Mondays\n",
        "photo.txt": b"x",
        ".draft.md": b"x",
        ".obsidian/a.md": b"x",
        ".archive/2026-01/old.md": b"x",
        "deep/er/a.md": b"a\0",
    },
    "claude": {"MEMORY.md": b"- [A](a.md)\n", "a.md": b"\xef\xbb\xbf---\r\ntype: user\r\n---\r\n"},
    "hermes": {"MEMORY.md": "One\n§\nTwo\n".encode(), "USER.md": b"Ana", "stray.md": b"x"},
    "openclaw": {"SOUL.md": b"Calm", "memory/2026-01-01.md": b"- Fired", "src/a.md": b"x"},
    "decisions": {"0001-use-gas.md": b"# Use gas\n", "0002-use-wood.md": b"# Use wood\n"},
}


@pytest.mark.parametrize("layout", FOLDERS)
def test_files_read_as_they_would_in_a_folder(store, layout):
    for path, source in FOLDERS[layout].items():
        (store / path).parent.mkdir(parents=True, exist_ok=True)
        (store / path).write_bytes(source)
    hosted, local = folders.snapshot_of(FOLDERS[layout]), open_store(store).unmasked_snapshot()
    assert hosted.layout.name == layout
    assert (hosted.layout, hosted.files, hosted.others) == (local.layout, local.files, local.others)


@pytest.fixture
def kiln(ledger):
    """The first three arguments of most calls, in an open transaction."""
    with ledger.writing() as connection:
        place = connection, ledger.team, stores.create(connection, ledger.team, "Kiln", NOW).id
        stores.write_files(*place, {"a.md": b"A", "b.md": b"B", "c": b"C"}, "drm_1", NOW)
        yield place


def test_writing_files_makes_a_version_for_each_that_differs(kiln):
    changed = {"a.md": b"A", "b.md": b"", "c": None, "c/d.txt": b"D", "never.md": None}
    stores.write_files(*kiln, changed, "drm_2", NOW)
    made = versions.listing(*kiln, pages.Window(), actors=["drm_2"]).data
    operations = {version.path: version.operation for version in made}
    assert operations == {"/b.md": "modified", "/c": "deleted", "/c/d.txt": "created"}
    snapshot = stores.snapshot(*kiln)
    assert (snapshot.files, snapshot.others) == ({"a.md": b"A", "b.md": b""}, {"c/d.txt"})


def test_one_bad_file_stops_them_all(kiln):
    before = stores.files(*kiln)
    for error, bad in (
        (PathConflict, {"c/d": b""}),
        (BadInput, {"../d": b""}),
        (BadInput, {"d": b"\xff"}),
        (BadInput, {"d": b"x" * 102_401}),
    ):
        with pytest.raises(error):
            stores.write_files(*kiln, {"a.md": None, **bad}, "drm_2", NOW)
    with pytest.raises(NotFound):
        stores.write_files(kiln[0], "strangers", kiln[2], {"a.md": None}, "drm_2", NOW)
    assert stores.files(*kiln) == before


def test_erasing_leaves_no_row_and_tells_whoever_keeps_copies(kiln, monkeypatch):
    told = []
    monkeypatch.setattr(erasing, "PURGES", [lambda *arguments: told.append(arguments)])
    latest = versions.listing(*kiln, pages.Window()).data[0]
    stores.write_files(*kiln, {"c": None}, "drm_2", NOW)
    erasing.redact(*kiln, latest.id, "apikey_ana", NOW)
    erasing.delete_store(*kiln)
    assert told == [(*kiln, b"C"), (*kiln, None)]
    for table in (tables.memory_stores, tables.memories, tables.memory_versions):
        assert kiln[0].execute(select(table)).all() == []
