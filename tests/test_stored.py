"""What each format version wrote opens whole. Add a folder to `stored/`; never change one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from nightfold.memory.store import open_store
from nightfold.proposals.state import FORMAT, State

STORED = Path(__file__).with_name("stored")


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, store, home):
    source = STORED / str(request.param)
    shutil.copytree(source / "memory", store, dirs_exist_ok=True)
    shutil.copytree(source / "state", State(open_store(store)).folder)
    with closing(sqlite3.connect(home / "nightfold/ledger.sqlite")) as ledger:
        ledger.executescript((source / "ledger.sql").read_text(encoding="utf-8"))
    return source


def test_a_stored_proposal_is_shown_and_adopted(stored, cli, store):
    proposal = cli("show", store, "--json")
    [lesson] = [change for change in proposal["changes"] if change["kind"] == "add"]
    assert [citation["quote"] for citation in lesson["citations"]] == [
        "Never deploy on Fridays."
    ] * 2
    assert "conflict" in {finding["kind"] for finding in proposal["findings"]}
    assert cli("adopt", store, "--only", lesson["id"], "--json")["skipped"] == []
    assert "Never deploy on Fridays." in (store / "MEMORY.md").read_text(encoding="utf-8")


def test_a_stored_adoption_is_undone_and_the_store_dreamed_on_again(stored, cli, store):
    assert [event["kind"] for event in cli("history", store, "--json")] == [
        "dream",
        "adopt",
        "dream",
    ]
    cli("undo", store)
    assert (store / "MEMORY.md").read_bytes() == (stored / "original.md").read_bytes()
    assert "merge" in {c["kind"] for c in cli("dream", store, "--replace", "--json")["changes"]}


def test_a_stored_ledger_keeps_its_insights_sightings_and_notes(stored, cli):
    listed = {insight["title"]: insight for insight in cli("insights", "list", "--json")}
    assert {title: len(insight["sightings"]) for title, insight in listed.items()} == {
        "Never deploy on Fridays.": 2,
        "Renew the passport": 1,
    }
    assert cli("note", "--seat", "ana").strip() == "Stopped at the basket."
