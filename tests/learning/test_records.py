import json
import os
from datetime import UTC, date, datetime

import pytest
from support import TODAY, write

from nightfold.learning.records import archive_checkpoints, read_records
from nightfold.memory.store import open_store
from nightfold.planning import propose
from nightfold.proposals.draft import draft
from nightfold.tidy.context import Context

INDEX = "# Memory\n\n- Run migrations with the deploy role, never as root.\n"
LESSON = "The invoice export needs the VPN to be up."
CHECKPOINT = ".cache/checkpoints/abc-123.md"
HANDOFF = "handoffs/2026-06/tester.yaml"
OBSERVATIONS = ".cache/instincts/observations.jsonl"


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "app/.claude/memory", {"MEMORY.md": INDEX})


def records(folder, files, seen=None):
    store = open_store(write(folder, files))
    return list(read_records(store, store.snapshot(), seen or {}))


def said(folder, files):
    return [remark.statement for record in records(folder, files) for remark in record.remarks]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_a_note_is_dated_by_its_name_and_read_once(folder):
    [record] = records(folder, {"2026-06-03.md": f"Met on 2026-01-09.\n\n- **Lesson:** {LESSON}\n"})
    assert [(r.statement, r.at.date()) for r in record.remarks] == [(LESSON, date(2026, 6, 3))]
    assert records(folder, {}, {record.key: record.mark}) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("2026-06-03.md", "## Status\n- Queue is empty, never any backlog.\n- Pushed the fix.\n"),
        ("2026-06-03.md", "## Next\n- Always check the export first.\n"),
        ("2026-06-03.md", "## Lessons\n- [ ] Write up the outage.\n- None so far this week.\n"),
        ("2026-06-03.md", "## Lessons\n- Run migrations with the deploy role, never as root\n"),
        ("2026-06-03.md", "## Lessons\n- As per MEMORY.md, deploys use their own role.\n"),
        ("2026-06-03.md", f"## Lessons\n- {LESSON} [src: 0a1b2c3d]\n"),
        ("2026-06-03.md", f"---\nmoved_from: MEMORY.md\n---\n## Lessons\n- {LESSON}\n"),
        ("heartbeat-2026-06-03.md", f"## Lessons\n- {LESSON}\n"),
        ("rollups/2026-06-03.md", f"## Lessons\n- {LESSON}\n"),
        (".cache/archive/2026-06/2026-06-03.md", f"## Lessons\n- {LESSON}\n"),
    ],
)
def test_status_plans_echoes_and_our_own_words_teach_nothing(folder, path, text):
    assert said(folder, {path: text}) == []


def test_a_checkpoint_belongs_to_its_conversation_and_is_no_live_memory(folder):
    [record] = records(folder, {CHECKPOINT: f"## Goal\nShip it.\n\n## Gotchas\n- {LESSON}\n"})
    assert [(r.statement, r.conversation) for r in record.remarks] == [(LESSON, "abc-123")]
    assert open_store(folder).snapshot().paths == ("MEMORY.md",)


def test_only_processed_checkpoints_go_to_the_archive(folder):
    unread = ".cache/checkpoints/new.md"
    snapshot = open_store(write(folder, {CHECKPOINT: LESSON, unread: "Busy."})).snapshot()
    passes = [archive_checkpoints({CHECKPOINT})]
    proposal = propose(snapshot, Context(TODAY), datetime.now(UTC), passes=passes)
    files = draft(snapshot, proposal.changes, TODAY).snapshot.files
    archived = f".cache/archive/2026-06/{CHECKPOINT}"
    assert set(files) == {"MEMORY.md", unread, archived}
    assert files[archived].startswith(LESSON.encode())


def test_a_handoff_that_is_invalid_yaml_still_gives_what_was_settled(folder):
    handoff = """status: done
summary: fixed: the "export
timestamp: 2026-06-04T10:00:00Z
decisions_made:
  - decision: Keep money in cents
    rationale: floats drift: 0.1 is inexact
  - decision: Renamed the export helper
rejected_hypotheses: [{hypothesis: "The cache is stale", reason: it fails when cold}]
incidents:
- INC-12
- The mailer drops attachments over 10 MB
blockers_encountered:
  - description: Port 5432 is taken in CI
    resolution: >
      bind to
      port 0
  - description: The sandbox key has expired
    resolution: unresolved, asked the owner
"""
    run = {"ts": "2026-06-04", "agent_type": "tester", "session_id": "s9", "handoff_path": HANDOFF}
    files = {HANDOFF: handoff, "../hooks/.log/subagent.jsonl": lines(run)}
    remarks = records(folder, files)[0].remarks
    assert [remark.statement for remark in remarks] == [
        "Keep money in cents: floats drift: 0.1 is inexact.",
        "Ruled out: The cache is stale (it fails when cold).",
        "The mailer drops attachments over 10 MB",
        "Port 5432 is taken in CI. Resolved by: bind to port 0.",
    ]
    assert {(r.conversation, r.at) for r in remarks} == {
        ("s9", datetime(2026, 6, 4, 10, tzinfo=UTC))
    }


def test_aliases_are_never_expanded_and_a_strange_handoff_is_reported(folder):
    bomb = "".join(f"{'a' * (n + 2)}: &n{n + 1} [{f'*n{n}, ' * 9}]\n" for n in range(30))
    assert said(folder, {HANDOFF: f"{bomb}incidents: *n30\n"}) == []
    assert HANDOFF in records(folder, {HANDOFF: b"\xff\0"})[0].problem


def test_the_log_speaks_only_for_a_failed_subagent_without_a_handoff(folder):
    run = {"ts": "2026-06-04T10:00:00Z", "agent_type": "tester", "files_modified": ["pay.py"]}
    log = lines(
        {**run, "status": "failed", "session_id": "a"},
        {**run, "status": "failed", "session_id": "b", "handoff_path": "x.yaml"},
        {**run, "status": "success", "session_id": "c"},
    )
    assert said(folder, {"../hooks/.log/subagent.jsonl": log + '{"ts'}) == [
        "The tester subagent fails on `pay.py`."
    ]


def test_observations_are_followed_across_a_cut(folder):
    def call(day, cmd, code):
        return {"ts": f"2026-06-0{day}T10:00:00Z", "tool": "Bash", "cmd": cmd, "exit": code}

    old = [call(1, "make", 0), call(2, "ls", 0), call(3, "npm test", 1)]
    [first] = records(folder, {OBSERVATIONS: lines(*old)})
    seen = {first.key: first.mark}
    assert records(folder, {}, seen) == []
    [second] = records(folder, {OBSERVATIONS: lines(*old[1:], call(3, "pnpm test", 0))}, seen)
    assert [(t.text, t.error) for t in second.turns] == [
        ("npm test", "Exit code 1"),
        ("pnpm test", None),
    ]
    assert second.turns[0].id == first.turns[-1].id


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_link_out_of_the_store_is_not_read(folder, tmp_path):
    write(tmp_path, {"other.yaml": f"incidents:\n- {LESSON}\n"})
    (folder / "handoffs").mkdir()
    (folder / "handoffs/a.yaml").symlink_to(tmp_path / "other.yaml")
    assert records(folder, {}) == []


def test_a_checkpoint_takes_the_name_that_transcripts_have_for_its_conversation(folder):
    store = open_store(write(folder, {CHECKPOINT: f"Lesson: {LESSON}\n"}))
    [record] = read_records(store, store.snapshot(), {}, {"abc-123": "first-turn"})
    assert [remark.conversation for remark in record.remarks] == ["first-turn"]


def test_a_wish_of_the_user_is_picked_from_among_the_days_work(folder):
    note = "- Fixed the footer.\n- From now on, always write commit messages in Spanish.\n"
    [statement] = said(folder, {"2026-06-03.md": note})
    assert "commit messages in Spanish" in statement
