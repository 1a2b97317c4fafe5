import json
import re
import shutil
from datetime import UTC, date, datetime

import pytest
from support import git, signal, write

from nightfold.dream import dream
from nightfold.insights.reconcile import Door
from nightfold.learning.rollups import page, periods, proposing
from nightfold.learning.rollups.facts import Facts
from nightfold.learning.rollups.tasks import Task
from nightfold.memory.store import open_store
from nightfold.planning import PASSES
from nightfold.proposals.state import State

WEEK = "rollups/2026-W23.md"


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "app"
    folder = write(root / ".claude/memory", {"MEMORY.md": "# Memory\n\n- Prices are in cents.\n"})
    git(root, "init")
    commit(folder, "Add the quince importer", "2026-06-02")
    (folder / "rollups").mkdir()
    return folder


@pytest.fixture
def night(folder, cli):
    """Dream on a day of 2026 and adopt. Returns the rollups that were written."""

    def run(month, day):
        store = open_store(folder)
        passes = [*PASSES, proposing(State(store), store.project())]
        proposal = dream(
            store, passes=passes, now=datetime(2026, month, day, 12, tzinfo=UTC)
        ).proposal
        assert not proposal.withheld
        assert all(change.safe and change.kind == "rollup" for change in proposal.changes)
        if proposal.changes:
            cli("adopt", folder)
        return sorted(change.edits[0].path for change in proposal.changes)

    return run


def commit(folder, subject, day):
    git(folder.parents[1], "add", ".")
    git(folder, "commit", "--allow-empty", "-m", subject, day=day)


@pytest.mark.parametrize(
    ("name", "span"),
    [
        ("2026-W53", (date(2026, 12, 28), date(2027, 1, 3))),
        ("2024-02", (date(2024, 2, 1), date(2024, 2, 29))),
        ("2026-q4", (date(2026, 10, 1), date(2026, 12, 31))),
        *((name, None) for name in ("2025-W53", "2026-13", "2026-Q5", "2026-Q0", "June")),
    ],
)
def test_a_period_is_read_from_its_name(name, span):
    period = periods.named(name)
    assert (period and period[1:]) == span


def test_adopting_and_committing_rollups_leaves_nothing_for_the_next_dream(folder, night):
    assert night(6, 3) == ["rollups/2026-06.md", "rollups/2026-Q2.md", WEEK]
    commit(folder, "Adopt the rollups", "2026-06-03")
    assert night(6, 3) == night(6, 4) == []


def test_the_narrative_is_kept_and_a_finished_period_never_changes(folder, night):
    night(6, 3)
    week = folder / WEEK
    week.write_text(week.read_text() + "\nA slow start.\n\n## Risks\nNone.\n")
    write(folder.parents[1], {"medlar.py": ""})
    commit(folder, "Add the medlar exporter", "2026-06-05")
    night(6, 9)
    finished = week.read_text()
    assert "medlar" in finished
    assert finished.endswith("## Narrative\n\nA slow start.\n\n## Risks\nNone.\n")
    commit(folder, "Backdated", "2026-06-06")
    assert WEEK not in night(6, 10)
    assert week.read_text() == finished


def test_someone_elses_rollup_is_left_alone(folder, night):
    write(folder, {WEEK: "# My week\n\nMostly meetings.\n"})
    assert night(6, 3) == ["rollups/2026-06.md", "rollups/2026-Q2.md"]


def test_a_store_gets_rollups_only_if_it_asks(folder, night, home):
    (folder / "rollups").rmdir()
    assert night(6, 3) == []
    write(home, {"nightfold/config.toml": f"[stores.'{folder}']\nrollups = true\n"})
    assert WEEK in night(6, 3)


def test_a_long_period_fits_and_its_text_stays_text():
    secret = "ghp_" + "Zq8vTn3LkW0xRb7YhM2cPd9GsJ5fUa4EoK6i"
    summary = f"<!-- [x](y.md) @z.md\n# {secret}"
    tasks = [Task(date(2026, 6, 2), "done", f"T-{n}", summary) for n in range(500)]
    text = page.render(periods.named("2026-06"), Facts([], tasks, [], [], []), [], is_finished=True)
    assert len(text.splitlines()) == 100
    assert r"\<!-- \[x\](y.md) \@z.md #" in text
    assert secret not in text
    assert text.endswith("… and 411 more in this period\n")


def test_tasks_insights_tokens_and_subagents_are_summed_up(folder, night, home):
    root, when = folder.parents[1], "2026-06-02T12:00:00Z"
    message = {"id": "m", "model": "small", "usage": {"input_tokens": 1200, "output_tokens": 30}}
    reply = {
        "type": "assistant",
        "uuid": "u",
        "sessionId": "s",
        "cwd": str(root),
        "timestamp": when,
    }
    sessions = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
    agent = {
        "s/subagents/agent-1.jsonl": json.dumps({**reply, "isSidechain": True, "message": message}),
        "s/subagents/agent-1.meta.json": '{"agentType": "tester"}',
    }
    write(sessions, agent)
    runs = [{"ts": when, "agent_type": "tester", "status": s} for s in ("done", "done", "failed")]
    tasks = "- [x] T-1 | created: 2026-05-01 | completed: 2026-06-02\n  summary: Index prices\n"
    log = "\n".join(map(json.dumps, runs))
    write(root, {"tasks/TASKS.md": tasks, ".claude/hooks/.log/subagent.jsonl": log})
    lesson = signal(
        "Deploy only from main", day=2, kind="lesson", scope="project", project=str(root)
    )
    Door.open().reconcile(lesson, now=datetime(2026, 6, 2, 13, tzinfo=UTC))
    night(6, 5)
    shutil.rmtree(sessions)
    night(6, 9)
    text = (folder / WEEK).read_text()
    assert "status: finished" in text
    assert "- 2026-06-02 done: T-1 Index prices\n" in text
    assert "- Insights noticed: 1 lesson\n" in text
    assert "- small, tester: 1,200 in, 30 out\n" in text
    assert "- tester on small: 2 succeeded, 1 failed\n" in text


def test_rollups_are_shown_backfilled_and_recalled(folder, cli):
    shown = cli("rollup", folder, "2026-W23", "--json")
    assert "quince importer" in shown["text"]
    assert shown["path"] is None
    cli("rollup", folder, "--backfill")
    assert "pending" in cli("rollup", folder, "--backfill", status=1)
    cli("adopt", folder)
    assert (folder / WEEK).read_text() == shown["text"]
    assert "rollups/2026-" in cli("recall", "quince importer", folder)
    assert "Nothing is on record" in cli("rollup", folder, "2020-01")
    assert "no period" in cli("rollup", folder, "2026-W99", status=1)
