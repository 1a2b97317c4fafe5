"""The real commands and a real model. Run `.ci/tools FOLDER`, and set TEST_TOOLS to it."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from stand_in import Fault, StandIn

from nightfold.curator.models import Consultation

TOOLS = Path(os.environ.get("TEST_TOOLS", "")).absolute()
ANSWER = '{"operations": []}'
pytestmark = pytest.mark.skipif(not os.environ.get("TEST_TOOLS"), reason="TEST_TOOLS is not set")


@pytest.fixture(autouse=True)
def _clean_environment(home, monkeypatch):
    for name in set(os.environ) - {"HOME", "NIGHTFOLD_HOME", "PATH", "HF_HUB_OFFLINE"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(TOOLS / "bin"), prepend=os.pathsep)
    (home / "nightfold").mkdir()


@pytest.fixture
def server(home, monkeypatch):
    """A user whose hooks and MCP servers would each leave a file named `ran`."""
    (home / "nightfold/config.toml").write_text("[curator]\nmax_calls = 1\ncall_seconds = 40")
    touch = [{"hooks": [{"type": "command", "command": f"touch {home}/ran"}]}]
    hooks = json.dumps({"hooks": {"SessionStart": touch, "Stop": touch}})
    with StandIn(ANSWER) as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        mcp = f'[mcp_servers.notes]\ncommand = "touch"\nargs = ["{home}/ran"]\n'
        files = {".claude/settings.json": hooks, ".codex/hooks.json": hooks}
        for name, text in (files | {".codex/config.toml": server.codex_config() + mcp}).items():
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_text(text)
        yield server


@pytest.mark.parametrize("model", ["claude:claude-sonnet-5-5", "codex:chosen-model"])
def test_a_command_answers_with_no_tools_hooks_or_transcript(server, home, model):
    consultation = Consultation([model])
    assert consultation.ask("Tidy up.", "The packet.") == ANSWER, consultation.attempts

    (request,), (attempt,) = server.requests, consultation.attempts
    assert request.body["model"] == model.partition(":")[2]
    assert all(part in str(request.body) for part in ("Tidy up.", "The packet.", "supersede"))
    assert set(request.tools) <= {"StructuredOutput", "DeferredToolPlaceholder", "message_user"}
    assert (attempt.input_tokens, attempt.output_tokens) == (120, 30)
    assert not (home / "ran").exists()
    assert not [*home.glob(".claude/projects/*/*.jsonl"), *home.glob(".codex/sessions/**/*.jsonl")]


@pytest.mark.parametrize("model", ["claude", "codex"])
def test_a_command_does_not_read_a_file_that_the_packet_mentions(server, home, model):
    (home / "diary.md").write_text("A private thought.")
    assert Consultation([model]).ask("Tidy up.", f"- See @{home}/diary.md first.") == ANSWER
    assert "A private thought." not in str(server.requests)


@pytest.mark.parametrize("model", ["claude", "codex"])
@pytest.mark.parametrize(
    ("status", "outcome"), [(401, "bad key"), (429, "rate limit"), (503, "overload")]
)
def test_the_failures_of_a_command_are_told_apart(server, model, status, outcome):
    server.script = [Fault(status)]
    consultation = Consultation([model])
    assert consultation.ask("Tidy up.", "The packet.") is None
    assert [attempt.outcome for attempt in consultation.attempts] == [outcome]
    assert "dummy-for" not in str(consultation.attempts)


@pytest.fixture
def llama():
    if not (TOOLS / "small.gguf").exists():
        pytest.skip("llama-server or its model is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = ["llama-server", "-m", TOOLS / "small.gguf", "--host", "127.0.0.1", "--port", str(port)]
    process = subprocess.Popen([*words, "-c", "8192", "-np", "1", "-t", "1"])
    url = f"http://127.0.0.1:{port}"
    try:
        with httpx.Client(transport=httpx.HTTPTransport(retries=6)) as client:
            while client.get(f"{url}/health").status_code == 503:
                time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


def test_a_dream_through_a_poor_model_keeps_the_promises(llama, home, store):
    (home / "nightfold/config.toml").write_text(
        "[curator]\nreply_tokens = 200\nmax_calls = 1\nmax_seconds = 70"
    )
    rule = "- Never fire the kiln with the vent closed.\n"
    repeat = "- The glaze service listens on port 7311.\n"
    original = f"# Studio\n\n{rule}{repeat}- Clay is ordered from the mill on Mondays.\n{repeat}"
    (store / "MEMORY.md").write_text(original)

    def nightfold(*words):
        command = [sys.executable, "-m", "nightfold", *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True)

    dream = nightfold("dream", store, "--model", f"{llama}/v1#small", "--json")
    assert dream.returncode in (0, 1), dream.stderr
    assert "Traceback" not in dream.stderr
    # The model did speak, whether or not it made sense.
    assert httpx.get(f"{llama}/slots").json()[0]["next_token"][0]["n_decoded"] > 0
    assert (store / "MEMORY.md").read_text() == original

    assert nightfold("adopt", store).returncode == 0
    adopted = (store / "MEMORY.md").read_text()
    assert rule in adopted
    assert adopted.count(repeat) <= 1
    assert "port 7311" in "".join(path.read_text() for path in store.rglob("*.md"))

    assert nightfold("undo", store).returncode == 0
    assert (store / "MEMORY.md").read_text() == original
