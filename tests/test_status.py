import json
import subprocess
import sys
from datetime import date, datetime, timedelta

import pytest
from support import read, write

from nightfold.curator.desk import Desk
from nightfold.dream import dream
from nightfold.install import installation, timers
from nightfold.memory.store import open_store
from nightfold.morning import notify
from nightfold.overnight.status import status
from nightfold.proposals.state import State, save
from nightfold.schedule import activity

NOW = datetime(2026, 6, 15, 10).astimezone()
DAY = timedelta(days=1)


@pytest.fixture(autouse=True)
def no_programs(monkeypatch, tmp_path):
    """So that the machine's own timers are never asked."""
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))


@pytest.fixture
def memory(store):
    return open_store(write(store, {"MEMORY.md": "- Use pnpm\n- Use pnpm\n"}))


def test_on_a_new_machine_it_says_what_is_missing_and_creates_nothing(cli, home, memory):
    assert "No agent's memory" in cli("status")
    report = cli("status", memory.path, "--json")
    assert report["hooks"] == report["timer"] == {"state": "not_installed", "last_fired": None}
    assert (report["stores"][0]["full"], report["stores"][0]["last_dream"]) == (0.01, None)
    assert read(home) == {}


def test_a_pending_proposal_is_why_no_dream_is_due(memory, cli):
    proposal = dream(memory, now=NOW).proposal
    Desk(night=date(2026, 6, 14), spent=0.42).save(State(memory))
    [row] = status(now=NOW + 2 * DAY).stores
    assert (row.last_dream.when, row.last_dream.result) == (NOW, "dreamed")
    assert (row.pending.id, row.pending.changes) == (proposal.id, 1)
    assert (row.next.is_due, row.next.reason) == (False, "A proposal is pending.")
    assert "$0.42 of $5.00 on the night of 2026-06-14" in cli("status")
    cli("reject", memory.path)
    assert status(now=NOW).stores[0].pending is None


def test_a_failed_dream_and_a_killed_one_show(memory, cli):
    def broken(snapshot, context):
        raise ValueError("a pass broke")

    with pytest.raises(ValueError, match="broke"):
        dream(memory, passes=[broken], now=NOW)
    assert "2026-06-15 10:00, failed: a pass broke" in cli("status")
    save(State(memory).folder / "dreaming.json", NOW + DAY)
    assert status().stores[0].last_dream.result == "stopped"


def test_a_damaged_state_does_not_hide_another_store(memory, tmp_path):
    other = open_store(write(tmp_path / "other", {"MEMORY.md": "- Tabs in makefiles\n"}))
    for each in (memory, other):
        dream(each, now=NOW)
    (State(memory).folder / "history.json").write_text("{")
    rows = {row.path: row for row in status().stores}
    assert "damaged" in rows[str(memory.path)].error
    assert rows[str(other.path)].last_dream.result == "dreamed"


def test_hooks_count_as_firing_only_once_one_has(cli, home):
    installation(["claude"], timer=False).carry_out()
    assert "installed for claude, but never fired" in cli("status")
    call = json.dumps({"session_id": "one", "cwd": str(home)})
    hook = [sys.executable, "-m", "nightfold", "hook", "session-start"]
    subprocess.run(hook, input=call, text=True, check=True, capture_output=True)
    report = status()
    assert (report.hooks.state, list(report.events)) == ("firing", ["session-start"])


def test_a_timer_that_stopped_is_told_from_one_that_never_fired(monkeypatch):
    monkeypatch.setattr(timers, "is_set", lambda: True)
    assert status(now=NOW).timer.state == "never_fired"
    activity.note_timer(NOW)
    assert [status(now=NOW + n * DAY).timer.state for n in (0, 2)] == ["firing", "silent"]


def test_a_notification_that_was_not_sent_shows_without_its_url(cli, home):
    write(home, {"nightfold/config.toml": '[notify]\ndigest = ["tulip-door"]'})
    notify.after_tick(NOW)
    shown = cli("status")
    assert "Target 1 of `notify.digest` is no Apprise URL" in shown
    assert "tulip" not in shown
