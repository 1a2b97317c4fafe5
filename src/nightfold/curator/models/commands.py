"""One request through the user's own `claude`, `codex` or `gemini`, with tools and hooks off."""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from nightfold.curator.models.calls import Outcome, Request, Result, answer_schema
from nightfold.curator.models.routes import Route

CREDENTIALS = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY")
ENVIRONMENT = {
    "NIGHTFOLD_DREAMING": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    # Even without tools, an @path in the packet would have that file read and sent.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    # --skip-trust comes too late for the working folder's settings to be read.
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
}
# Commands pass on the provider's error as prose. The first match counts.
SYMPTOMS: tuple[tuple[str, Outcome], ...] = (
    (r"insufficient_quota|credit balance|usage limit|hit your.{0,20} limit|per ?day", "quota"),
    (r"\b429\b|rate.limit", "rate limit"),
    (r"quota|\b402\b", "quota"),
    (r"\b401\b|api.key|not logged in|/login|auth method", "bad key"),
    (r"\b403\b", "forbidden"),
    (r"\b5(?:0[0234]|29)\b|overloaded|high demand|at capacity", "overload"),
    (r"\b4(?:00|04|13)\b|invalid_request", "bad request"),
)


class Command(NamedTuple):
    program: str
    key_variable: str
    # Given a folder for its files, returns the arguments and the standard input.
    prepare: Callable[[Request, Path], tuple[list[str], str]]
    read: Callable[[str], Result]


def call(route: Route, request: Request) -> Result:
    command = RECIPES[route.provider]
    if not (program := shutil.which(command.program)):
        return Result("unavailable", error=f"The {command.program} command is not on PATH.")
    environment = os.environ | ENVIRONMENT
    environment["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(request.reply_tokens)
    if route.key:
        environment[command.key_variable] = route.secret()
    try:
        with tempfile.TemporaryDirectory(prefix="nightfold-", ignore_cleanup_errors=True) as folder:
            arguments, text = command.prepare(request, Path(folder))
            words = [os.path.abspath(program), *arguments]
            words += [f"--model={route.name}"] if route.name else []
            output, errors = _run(words, text, environment, Path(folder), request.seconds)
    except subprocess.TimeoutExpired:
        return Result("timeout", error=f"No answer in {request.seconds:.0f} seconds.")
    except (OSError, tomllib.TOMLDecodeError) as error:
        return Result("unavailable", error=f"Cannot run {command.program}: {error}.")
    try:
        return command.read(output)
    except (ValueError, LookupError, TypeError, AttributeError):  # not its usual output
        return _failure(errors or output or f"{command.program} printed nothing.")


def _run(
    words: list[str], text: str, environment: dict[str, str], folder: Path, seconds: float
) -> tuple[str, str]:
    """Return the output and the errors. Files, unlike pipes, do not wait for a stray child."""
    empty, given, output, errors = (folder / name for name in ("empty", "in", "out", "err"))
    empty.mkdir(exist_ok=True)
    given.write_bytes(text.encode(errors="replace"))
    with given.open("rb") as stdin, output.open("wb") as stdout, errors.open("wb") as stderr:
        process = subprocess.Popen(
            words,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=empty,
            env=environment | {"PWD": str(empty)},
            start_new_session=True,
        )
    try:
        process.wait(seconds)
    finally:
        _kill_with_children(process)
    return output.read_text("utf-8", "replace"), errors.read_text("utf-8", "replace")


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _failure(message: str) -> Result:
    found = (outcome for pattern, outcome in SYMPTOMS if re.search(pattern, message, re.I))
    return Result(next(found, "error"), error=message)


def _file(path: Path, text: str) -> str:
    path.write_text(text, encoding="utf-8")
    return str(path)


def _prepare_claude(request: Request, folder: Path) -> tuple[list[str], str]:
    # --safe-mode, unlike --bare, keeps a subscription's login.
    arguments = "-p --safe-mode --strict-mcp-config --no-session-persistence".split()
    arguments += ["--tools", "", "--output-format", "json", "--max-turns", "3"]
    arguments += ["--system-prompt-file", _file(folder / "prompt", request.instructions)]
    return [*arguments, "--json-schema", json.dumps(answer_schema())], request.packet


def _read_claude(output: str) -> Result:
    report = json.loads(output)
    if isinstance(report, list):  # with the `verbose` setting, every message
        report = report[-1]
    usage, answer = report.get("usage", {}), report.get("structured_output")
    text = json.dumps(answer, ensure_ascii=False) if answer else report.get("result") or ""
    failure = _failure(f"{report.get('api_error_status') or ''} {text or report.get('errors')}")
    kinds = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return Result(
        failure.outcome if report["is_error"] else "answered",
        reply="" if report["is_error"] else text,
        error=failure.error if report["is_error"] else "",
        input_tokens=sum(usage.get(kind, 0) for kind in kinds),
        output_tokens=usage.get("output_tokens", 0),
        dollars=report.get("total_cost_usd"),
    )


def _prepare_codex(request: Request, folder: Path) -> tuple[list[str], str]:
    arguments = "exec --json --ephemeral --skip-git-repo-check -s read-only".split()
    for feature in "shell_tool view_image multi_agent goals hooks plugins apps".split():
        arguments += ["--disable", feature]
    choices = ['web_search="disabled"', "notify=[]", "project_doc_max_bytes=0"]
    choices += [f"mcp_servers.{name}.enabled=false" for name in _codex_servers()]
    for choice in choices:
        arguments += ["-c", choice]
    arguments += ["--output-schema", _file(folder / "schema.json", json.dumps(answer_schema()))]
    return [*arguments, "-"], f"{request.instructions}\n\n{request.packet}"


def _codex_servers() -> list[str]:
    """The user's MCP servers are tools too, and Codex turns them off only by name."""
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    if not path.exists():
        return []
    return list(tomllib.loads(path.read_text("utf-8", "replace")).get("mcp_servers", ()))


def _read_codex(output: str) -> Result:
    events = [json.loads(line) for line in output.split("\n") if line.startswith("{")]
    if (last := events[-1])["type"] != "turn.completed":
        return _failure(last.get("error", last)["message"])
    items = [event["item"] for event in events if event["type"] == "item.completed"]
    texts = [item["text"] for item in items if item["type"] == "agent_message"]
    return Result(
        "answered",
        texts[-1] if texts else "",
        input_tokens=last["usage"]["input_tokens"],
        output_tokens=last["usage"]["output_tokens"],
    )


def _prepare_gemini(request: Request, folder: Path) -> tuple[list[str], str]:
    deny = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
    arguments = ["--skip-trust", "-e", "none", "--policy", _file(folder / "deny.toml", deny)]
    arguments += ["--allowed-mcp-server-names", "none", "-o", "json", "-p", "Answer in JSON."]
    # Only settings turn hooks off, and those of the working folder win over the user's.
    (settings := folder / "empty" / ".gemini").mkdir(parents=True)
    _file(settings / "settings.json", '{"hooksConfig": {"enabled": false}}')
    # An @path has that file read and sent. The packet is JSON, so its escape means the same.
    return arguments, f"{request.instructions}\n\n{request.packet}".replace("@", r"\u0040")


def _read_gemini(output: str) -> Result:
    report: dict[str, Any] = json.loads(output)
    if "error" in report:
        return _failure(json.dumps(report["error"]))
    counts = [model["tokens"] for model in report.get("stats", {}).get("models", {}).values()]
    sent = sum(count["prompt"] for count in counts)
    received = sum(count["total"] for count in counts) - sent
    return Result("answered", report["response"], input_tokens=sent, output_tokens=received)


RECIPES = {
    "claude": Command("claude", "ANTHROPIC_API_KEY", _prepare_claude, _read_claude),
    "codex": Command("codex", "CODEX_API_KEY", _prepare_codex, _read_codex),
    "gemini-cli": Command("gemini", "GEMINI_API_KEY", _prepare_gemini, _read_gemini),
}
