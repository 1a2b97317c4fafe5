import json
import os
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest
from support import git, work_log, write

from nightfold import recovery
from nightfold.dream import dream
from nightfold.hooks import board, events
from nightfold.memory.store import open_store
from nightfold.overnight import briefing
from nightfold.overnight.facts import facts_of
from nightfold.proposals.review import history
from nightfold.schedule.activity import last_fired

NIGHTFOLD = str(Path(sys.executable).with_name("nightfold"))
RULE = "- Never deploy on Fridays.\n"


@pytest.fixture
def app(home):
    index = f"# Memory\n\n{RULE}\n{work_log(45)}"
    write(home / "app", {"README.md": "An app.\n", ".claude/memory/MEMORY.md": index})
    git(home / "app", "init")
    return open_store(home / "app/.claude/memory")


@pytest.fixture
def fire(home, monkeypatch, capfd):
    """Run a handler in this process. Returns what it told the agent, and the jobs it started."""

    def run(event, session="s1"):
        jobs = []
        fields = {"session_id": session, "cwd": str(home / "app/.claude")}
        monkeypatch.setattr(events, "_received", lambda: fields)
        monkeypatch.setattr(events, "detach", lambda *job: jobs.append(job))
        monkeypatch.setattr(events, "PATIENCE", 0)
        assert events.HANDLERS[event](events.Call(event)) == 0
        out = capfd.readouterr().out
        return out and json.loads(out)["hookSpecificOutput"]["additionalContext"], jobs

    return run


def now():
    return datetime.now().astimezone()


def test_twenty_stops_at_once_start_one_dream_and_import_nothing_of_the_project(home, app):
    trap = f"open({str(home / 'imported')!r}, 'w')"
    write(home / "app", {"nightfold/__init__.py": trap, "msgspec.py": trap})
    # No pause, budget or pending proposal would stop a second dream: only the lease and the count.
    limits = "[schedule]\nmin_hours = 0\nruns_per_night = 9\npending_days = 0\nbackstop = false"
    write(home / "nightfold", {"config.toml": f"{limits}\nmin_conversations = 20"})
    command = [NIGHTFOLD, "hook", "stop"]
    hooks = []
    for number in range(20):
        hooks.append(hook := subprocess.Popen(command, stdin=subprocess.PIPE, cwd=home / "app"))
        hook.stdin.write(json.dumps({"session_id": f"s{number}"}).encode())
        hook.stdin.close()
    assert [hook.wait() for hook in hooks] == [0] * 20
    deadline = time.monotonic() + 60
    while not history(app) and time.monotonic() < deadline:
        time.sleep(0.1)
    time.sleep(1)
    assert [event.kind for event in history(app)] == ["dream"]
    assert not (home / "imported").exists()


@pytest.mark.parametrize(
    ("words", "sent"),
    [
        ([], b""),
        (["--nonsense", "more"], b"{}"),
        (["stop"], b"\xff\0 not JSON }"),
        (["session-start"], b""),
        (["session-end"], b'{"session_id": 7, "cwd": ["x"]}'),
        (["pre-compact"], b'{"a":' * 100_000 + b"}"),
    ],
    ids=range(6),
)
def test_a_hook_exits_0_in_silence_whatever_it_is_given(words, sent):
    done = subprocess.run([NIGHTFOLD, "hook", *words], input=sent, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_hook_exits_0_without_a_home_to_write_to(home):
    (home / "nightfold").write_text("a file")
    done = subprocess.run([NIGHTFOLD, "hook", "stop"], input=b'{"session_id": "s"}')
    assert done.returncode == 0


def test_a_hook_inside_a_dream_does_nothing(home):
    environment = {**os.environ, "NIGHTFOLD_DREAMING": "1"}
    subprocess.run([NIGHTFOLD, "hook", "stop"], input=b'{"session_id": "s"}', env=environment)
    assert not (home / "nightfold").exists()


def test_a_hook_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", NIGHTFOLD, "hook", "stop"]
    listed = subprocess.run(command, input="{}", capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip() for line in listed.splitlines()}
    assert "nightfold.hooks.events" in imported
    assert not imported & {"click", "msgspec", "subprocess", "typing", "dataclasses"}


def test_a_conversation_is_live_until_it_stops_and_counts_once(app, fire):
    fire("session-start")
    facts = facts_of(app, now())
    assert (facts.live, facts.conversations) == (1, 0)
    assert [len(fire("stop")[1]) for _ in range(3)] == [1, 0, 0]
    facts = facts_of(app, now())
    assert (facts.live, facts.conversations) == (0, 1)
    assert set(last_fired()) == {"session-start", "stop"}


def test_an_unchanged_reminder_is_given_once_a_week(home, app, fire):
    dream(app)
    briefing.refresh(app, now())
    assert "waiting for review" in fire("session-start")[0]
    assert fire("session-start")[0] == ""
    name = board.key(str(home / "app"))
    board.write("told", name, {k: at - events.WEEK for k, at in board.read("told", name).items()})
    assert "waiting for review" in fire("session-start")[0]


def test_a_briefing_that_is_out_of_date_is_not_given(app, fire, cli):
    dream(app)
    briefing.refresh(app, now())
    write(app.root, {"MEMORY.md": RULE})
    assert fire("session-start")[0] == ""


@pytest.mark.parametrize("commands", [["adopt"], ["adopt", "undo"], ["reject"]])
def test_a_command_leaves_the_next_session_nothing_to_wait_for(home, app, fire, cli, commands):
    briefing.refresh(app, now())
    cli("dream", app.path)
    assert "waiting for review" in fire("session-start")[0]
    for command in commands:
        cli(command, app.path)
        assert events._briefing(board.key(str(home / "app")))[1]


def test_a_briefing_that_never_comes_costs_a_moment_and_keeps_the_instincts(
    home, monkeypatch, capfd
):
    lines = [["id", "A stale reminder"], ["", "An instinct"]]
    board.write("briefings", board.key(str(home)), {"lines": lines, "stamps": {str(home): "old"}})
    monkeypatch.setattr(events, "_received", lambda: {"cwd": str(home)})
    monkeypatch.setattr(events, "detach", lambda *job: None)
    start = time.monotonic()
    events.session_start(events.Call("session-start"))
    assert time.monotonic() - start < 0.8
    told = json.loads(capfd.readouterr().out)["hookSpecificOutput"]
    assert told["additionalContext"] == "An instinct"


def test_a_vanished_rule_is_quoted_on_one_short_line_without_its_secret(app, fire):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    rule = f"- Never paste {secret}\n  into a ticket{', or a chat' * 40}.\n"
    write(app.root, {"MEMORY.md": RULE + rule})
    recovery.record(app)
    write(app.root, {"MEMORY.md": RULE})
    briefing.refresh(app, now())
    (line,) = fire("session-start")[0].splitlines()
    assert "into a ticket" in line
    assert secret not in line
    assert len(line.split("“")[1].split("”")[0]) == briefing.LONGEST_QUOTE


def test_the_end_of_a_session_has_its_transcript_read(home, app):
    from nightfold.learning.lessons import statements
    from nightfold.ledger import open_ledger
    from nightfold.overnight.jobs import run

    message = {"role": "user", "content": "No, always use pnpm in this repo, never npm."}
    turn = {"type": "user", "uuid": "u", "sessionId": "s", "timestamp": now().isoformat()}
    write(
        home, {"s.jsonl": json.dumps({**turn, "cwd": str(home / "app"), "message": message}) + "\n"}
    )
    run("session-end", str(home / "app"), str(home / "s.jsonl"))
    assert "pnpm" in str(list(statements(open_ledger(), str(home / "app"))))
