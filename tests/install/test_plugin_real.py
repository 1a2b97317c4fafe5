"""The real agents. Run `.ci/tools FOLDER`, and set TEST_TOOLS to it."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import time
from datetime import date, timedelta
from pathlib import Path

import pexpect
import pytest
from stand_in import StandIn

from nightfold.hooks import board
from nightfold.install import installed

ROOT = Path(__file__).parents[2]
TOOLS = Path(os.environ.get("TEST_TOOLS", "")).absolute()
LESSON = "Always use pnpm, never npm."
pytestmark = pytest.mark.skipif(not os.environ.get("TEST_TOOLS"), reason="TEST_TOOLS is not set")


@pytest.fixture
def server(home, monkeypatch):
    """A user with a project, whose agents know no model but the stand-in."""
    node = Path(shutil.which("node") or "/usr/bin/node").parent
    for name in set(os.environ) - {"HOME", "NIGHTFOLD_HOME", "HF_HUB_OFFLINE"}:
        monkeypatch.delenv(name)
    folders = [TOOLS / "bin", sysconfig.get_path("scripts"), node, os.defpath]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.setenv("TERM", "xterm-256color")
    (project := home / "shop").mkdir()
    monkeypatch.chdir(project)
    with StandIn("Understood.") as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [os.environ["ANTHROPIC_API_KEY"][-20:]]},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        }
        (home / ".claude.json").write_text(json.dumps(first_run))
        yield server


def run(*words):
    done = subprocess.run(words, input="", capture_output=True, text=True, timeout=30)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def converse(server, said):
    """Hold a conversation of one turn on a terminal, and return what the model was sent."""
    server.requests.clear()
    claude = pexpect.spawn("claude", [said], encoding="utf-8", timeout=25, dimensions=(40, 120))
    try:
        claude.expect("Understood")
        claude.expect([pexpect.TIMEOUT], timeout=1)  # the Stop hook runs after the reply
        claude.send("/exit")
        claude.expect([pexpect.TIMEOUT], timeout=0.3)  # or Enter is taken as part of a paste
        claude.send("\r")
        claude.expect(pexpect.EOF)
    finally:
        claude.close(force=True)
    return str([request.body for request in server.requests])


def test_claude_finds_the_marketplace_and_the_plugin_valid(server):
    for folder in (ROOT, ROOT / "src/nightfold/install/plugin"):
        assert "Validation passed\n" in run("claude", "plugin", "validate", folder)


def test_a_correction_on_two_nights_reaches_the_next_conversation(server, home, cli, monkeypatch):
    store = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", os.getcwd()) / "memory"
    store.mkdir(parents=True)
    (store / "MEMORY.md").write_text("# Memory\n\n- The shop runs on Postgres\n")
    (home / "nightfold").mkdir()
    (home / "nightfold/config.toml").write_text(
        "[schedule]\nmin_conversations = 2\nbackstop = false\n"
    )
    run("claude", "plugin", "marketplace", "add", ROOT)
    run("claude", "plugin", "install", "nightfold@nightfold")
    assert installed()["claude"]

    converse(server, LESSON)
    assert cli("history", "--json") == []
    [transcript] = store.parent.glob("*.jsonl")
    move_back_a_day(transcript)
    converse(server, f"No, {LESSON.lower()} Now fix the basket test.")
    deadline = time.monotonic() + 15
    while not cli("history", "--json") and time.monotonic() < deadline:
        time.sleep(0.1)

    assert "pnpm" not in (store / "MEMORY.md").read_text()
    cli("adopt", "--all")
    sent = converse(server, "Add a date library.")
    assert LESSON in sent
    assert "nightfold:dream-review" in sent
    cli("tick")  # what the last hook's detached job does, which may not have finished
    assert [event["kind"] for event in cli("history", "--json")].count("dream") == 1


def move_back_a_day(transcript):
    def earlier(stamp):
        return f"{stamp[1]}{date.fromisoformat(stamp[2]) - timedelta(days=1)}"

    transcript.write_text(re.sub(r'("timestamp":")([\d-]{10})', earlier, transcript.read_text()))


def test_claude_reads_what_install_wrote(server, cli):
    cli("install", "claude", "--no-timer")
    assert re.search("nightfold: .* Connected", run("claude", "mcp", "list"))
    run("claude", "-p", "Hello.")
    assert all(board.read("fired", hook) for hook in ("session-start", "stop", "session-end"))
    assert "dream-review" in str(server.requests)


def test_codex_reads_what_install_wrote(server, home, cli):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(server.codex_config())
    cli("install", "codex", "--no-timer")
    [listed] = json.loads(run("codex", "mcp", "list", "--json"))
    assert (listed["name"], listed["transport"]["args"]) == ("nightfold", ["mcp"])
    # In place of trusting them with /hooks: this home has no hooks but ours.
    run("codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "Hello.")
    assert all(board.read("fired", hook) for hook in ("session-start", "stop", "session-end"))
    assert "dream-review" in str(server.requests)
