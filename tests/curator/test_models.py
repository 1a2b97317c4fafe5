"""The real SDKs against the stand-in, and commands against small scripts."""

import json
import os
import subprocess
import sys
import time

import msgspec
import pytest
from stand_in import HANG, Fault, Raw, StandIn

from nightfold.curator.models import Consultation
from nightfold.errors import BadInput

ANSWER = '{"operations": []}'
HOSTED = ["anthropic:claude-sonnet-5-5", "openai:gpt-4o", "gemini:gemini-3.5-flash-lite"]


@pytest.fixture
def server(monkeypatch):
    with StandIn(ANSWER) as server:
        for name in [name for name in os.environ if name.startswith(PROVIDER_VARIABLES)]:
            monkeypatch.delenv(name)
        keys = {"FIRST": "the-first-key", "SECOND": "the-second-key"}
        for name, value in (server.environment() | keys).items():
            monkeypatch.setenv(name, value)
        yield server


PROVIDER_VARIABLES = ("ANTHROPIC", "OPENAI", "GOOGLE", "OLLAMA")
TWO_KEYS = 'keys.openai = ["FIRST", "SECOND"]\n'


@pytest.fixture
def configure(home):
    def write(table):
        (home / "nightfold").mkdir(exist_ok=True)
        (home / "nightfold/config.toml").write_text(f"[curator]\n{table}")

    return write


def outcomes(consultation):
    return [attempt.outcome for attempt in consultation.attempts]


def asked(*models, **options):
    consultation = Consultation(models, **options)
    consultation.ask("Tidy up.", "The packet.")
    return consultation


@pytest.mark.parametrize("model", HOSTED)
def test_each_provider_gets_its_own_key_the_packet_and_the_schema(server, model):
    consultation = Consultation([model])
    assert consultation.ask("Tidy up.", "The packet.") == ANSWER

    (request,), (attempt,) = server.requests, consultation.attempts
    provider = model.partition(":")[0]
    assert request.key == f"dummy-for-{provider}"
    assert all(part in str(request.body) for part in ("Tidy up.", "The packet.", "supersede"))
    assert attempt.key == f"{provider.upper()}_API_KEY"
    assert (attempt.input_tokens, attempt.output_tokens, attempt.reply) == (120, 30, ANSWER)
    assert 0 < consultation.spent < 0.001


@pytest.mark.parametrize("model", HOSTED)
@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (Fault(429, retry_after=0), ["rate limit", "answered"]),
        (Fault(503, retry_after=0), ["overload", "answered"]),
        (Fault(429, exhausted=True), ["quota"]),
        (Fault(401), ["bad key"]),
        (Fault(403), ["forbidden"]),
        (Fault(400), ["bad request"]),
        (Fault(404), ["unavailable"]),
        ("I would rather not {say}.", ["no json"]),
    ],
)
def test_failures_are_told_apart_and_only_passing_ones_retried(server, model, fault, expected):
    server.script = [fault, ANSWER]
    consultation = asked(model)
    assert outcomes(consultation) == expected
    assert len(server.requests) == len(expected)
    assert consultation.failed == (expected[-1] != "answered")
    assert b"dummy-for" not in msgspec.json.encode(consultation.attempts)


@pytest.mark.parametrize("model", HOSTED)
@pytest.mark.parametrize(
    "raw", [Raw("<p>Sign in</p>", "text/html"), Raw("{"), Raw("{}"), Raw("[]")]
)
def test_a_server_that_talks_nonsense_is_a_failed_attempt(server, configure, model, raw):
    configure("max_calls = 1")
    server.script = [raw]
    assert asked(model).failed


@pytest.mark.parametrize("model", HOSTED)
def test_a_retry_hint_is_waited_out(server, model):
    server.script = [Fault(429, retry_after=0.2), ANSWER]
    first, second = asked(model).attempts
    assert 0.19 < (second.at - first.at).total_seconds() - first.seconds < 1.9


def test_a_hint_beyond_the_time_cap_is_not_waited_for(server):
    server.script = [Fault(429, retry_after=3600)]
    consultation = asked("openai:a")
    assert (outcomes(consultation), consultation.failed) == (["rate limit"], True)
    assert consultation.stopped == "the cap of 900 seconds"


def test_a_model_is_tried_on_every_key_before_the_next_and_dead_ends_stay_dead(server, configure):
    configure(TWO_KEYS + 'models = ["openai:strong", "openai:cheap"]')
    server.script = [Fault(401), Fault(429, exhausted=True), ANSWER]
    consultation = asked()
    consultation.ask("Tidy up.", "Another packet.")
    assert [(request.body["model"], request.key) for request in server.requests] == [
        ("strong", "the-first-key"),
        ("strong", "the-second-key"),
        ("cheap", "the-second-key"),
        ("cheap", "the-second-key"),
    ]
    assert not consultation.failed


def test_a_reply_that_was_cut_off_is_handed_on(server):
    server.script = [cut := '{"operations": [{"op": "flag"}, {"op": "mer']
    assert Consultation(["ollama:a"]).ask("Tidy up.", "The packet.") == cut


def test_free_only_keeps_to_marked_models_and_keys(server, configure):
    configure(TWO_KEYS + 'free_only = true\nfree = ["openai:cheap", "SECOND"]')
    (attempt,) = asked("openai:strong", "openai:cheap").attempts
    assert (attempt.model, attempt.key, attempt.dollars) == ("openai:cheap", "SECOND", 0)
    with pytest.raises(BadInput, match="marked free"):
        Consultation(["openai:strong"])


def test_a_key_alone_chooses_no_model_and_none_beats_the_settings(server, configure):
    assert not asked().is_configured
    configure('models = ["openai:a"]')
    consultation = asked("none")
    assert (consultation.is_configured, consultation.failed, server.requests) == (False, False, [])


def test_another_address_learns_nothing_of_the_openai_account(server, configure, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "dummy-organisation")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: dummy-token")
    asked(f"{server.url}/v1#local")
    asked("ollama:local")
    configure(f'keys."{server.url}/v1" = ["FIRST"]')
    asked(f"{server.url}/v1#local")
    assert [request.key for request in server.requests] == ["", "", "the-first-key"]
    assert "dummy" not in str([request.headers for request in server.requests])


@pytest.mark.parametrize(
    ("table", "calls", "cap"),
    [
        ("max_calls = 2", 2, "2 calls"),
        ("max_tokens = 500\nreply_tokens = 100", 3, "500 tokens"),
        ('max_dollars = 1\nprices."openai:a" = {input = 2500, output = 0}', 2, "$1.00 a night"),
    ],
)
def test_caps_hold_across_questions(server, configure, table, calls, cap):
    configure(table)
    consultation = Consultation(["openai:a"], spent_tonight=0.5)
    replies = [consultation.ask("Tidy up.", "The packet.") for _ in range(5)]
    assert replies.count(ANSWER) == len(server.requests) == calls
    assert (consultation.stopped, consultation.failed) == (f"the cap of {cap}", False)


def test_a_spent_night_falls_back_to_a_model_that_costs_nothing(server):
    consultation = asked("openai:unpriced", "ollama:local", spent_tonight=5)
    assert [attempt.model for attempt in consultation.attempts] == ["ollama:local"]


@pytest.mark.parametrize("model", HOSTED)
def test_a_server_that_never_finishes_is_cut_off(server, configure, model):
    configure("max_seconds = 0.3")
    server.script = [HANG]
    consultation = asked(model, "ollama:local")
    assert (outcomes(consultation), consultation.failed) == (["timeout"], True)
    assert consultation.stopped == "the cap of 0.3 seconds"


@pytest.mark.parametrize("name", ["gpt", "openai:", "http://a/v1", "http://me:hunter2@a/v1#b"])
def test_a_bad_name_is_refused_without_its_password(name):
    with pytest.raises(BadInput, match="does not name a model") as refusal:
        Consultation([name])
    assert "hunter2" not in str(refusal.value)


def test_an_unset_key_is_named(server, configure):
    configure('keys.openai = ["NO_SUCH_KEY"]')
    assert asked("openai:a").attempts[0].error == "NO_SUCH_KEY is not set to a key."


def test_the_package_imports_without_the_extra_and_says_what_is_missing(server):
    code = """
import sys
sys.modules.update(dict.fromkeys(["pydantic_ai", "genai_prices", "openai"]))
from nightfold.curator.models import Consultation
consultation = Consultation(["openai:a"])
consultation.ask("a", "b")
print(consultation.attempts[0].error)"""
    assert "nightfold[models]" in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Make a Python script the only command on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(name, code):
        (tmp_path / name).write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{code}")
        (tmp_path / name).chmod(0o755)

    return install


def test_a_command_runs_in_an_empty_folder_and_knows_it_is_dreaming(command):
    seen = "dict(files=os.listdir(), flag=os.environ['NIGHTFOLD_DREAMING'], text=sys.stdin.read())"
    command("claude", f"print(json.dumps(dict(is_error=False, structured_output={seen})))")
    consultation = asked("codex", "claude")
    assert outcomes(consultation) == ["unavailable", "answered"]
    reply = json.loads(consultation.attempts[1].reply)
    assert reply == {"files": [], "flag": "1", "text": "The packet."}


def test_a_hung_command_is_killed_with_its_children(command, configure, tmp_path):
    configure("call_seconds = 0.7")
    pulse = tmp_path / "pulse"
    beat = f"open({str(pulse)!r}, 'a').write('.' * (child == 0)); time.sleep(0.01)"
    command("codex", f"child = os.fork()\nfor _ in range(1000): {beat}")
    assert outcomes(asked("codex")) == ["timeout"]
    time.sleep(0.05)
    beats = pulse.read_text()
    time.sleep(0.1)
    assert beats
    assert pulse.read_text() == beats
