"""One handler for each event. A handler returns the hook's exit status."""

from __future__ import annotations

import json
import os
import sys
import time

from nightfold.hooks import board
from nightfold.hooks.detaching import detach

RECHECK = 300  # seconds for which further turns of one conversation start no job
PATIENCE = 0.4  # seconds that a hook waits in all: for stdin, then for a fresh briefing
WEEK = 7 * 86_400
_LARGEST = 64 << 20  # bytes of stdin


class Call:
    """What the agent sent. Claude Code, Codex and Gemini CLI name these fields alike."""

    def __init__(self, event: str) -> None:
        self.event = event
        self.at = time.time()
        self.deadline = time.monotonic() + PATIENCE
        self.fields = _received()
        self.transcript = self.text("transcript_path")
        self.conversation = self.text("session_id") or self.transcript
        self.folder = board.project_folder(self.text("cwd") or os.getcwd())

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) and "\0" not in value else ""


def stop(call: Call) -> int:
    previous = _note(call)
    name = board.key(call.folder)
    is_recent = 0 <= call.at - board.read("checked", name).get("at", 0) < RECHECK
    if call.conversation and not (previous == "stop" and is_recent):
        board.write("checked", name, {"at": call.at})
        detach(call.event, call.folder, "")
    return 0


def have_read(call: Call) -> int:
    _note(call)
    if call.conversation:
        detach(call.event, call.folder, call.transcript)
    return 0


def session_start(call: Call) -> int:
    _note(call)
    if not call.fields:
        return 0
    name = board.key(call.folder)
    lines, is_fresh = _briefing(name)
    detach(call.event, call.folder, "")
    while not is_fresh and time.monotonic() < call.deadline:
        time.sleep(0.02)
        lines, is_fresh = _briefing(name)
    if context := "\n".join(_untold(lines, name, call.at)):
        output = {"hookEventName": "SessionStart", "additionalContext": context}
        # Unbuffered: a closed pipe would otherwise fail at exit, and change the status.
        os.write(1, json.dumps({"hookSpecificOutput": output}).encode() + b"\n")
    return 0


HANDLERS = {
    "stop": stop,
    "session-start": session_start,
    "session-end": have_read,
    "pre-compact": have_read,
}


def _note(call: Call) -> object:
    """Record the event, and return the conversation's previous one."""
    board.write("fired", call.event, {"at": call.at})
    if not call.conversation:
        return None
    name = board.key(call.conversation)
    known = board.read("conversations", name)
    latest = {
        "id": call.conversation,
        "event": call.event,
        "at": call.at,
        "folder": call.folder,
        "transcript": call.transcript or known.get("transcript", ""),
        "stopped": call.at if call.event == "stop" else known.get("stopped"),
    }
    board.write("conversations", name, latest)
    return known.get("event")


def _briefing(name: str) -> tuple[list[list[str]], bool]:
    """Return the lines that a job left, and whether they are fresh. If not, without reminders."""
    if not (found := board.read("briefings", name)):
        return [], False
    is_fresh = all(board.stamp(path) == stamp for path, stamp in found.get("stamps", {}).items())
    return [[id, text] for id, text in found["lines"] if is_fresh or not id], is_fresh


def _untold(lines: list[list[str]], name: str, now: float) -> list[str]:
    """A line with an id is a reminder, which is given once a week. The others are always given."""
    told = {id: at for id, at in board.read("told", name).items() if 0 <= now - at < WEEK}
    untold = [(id, text) for id, text in lines if id not in told]
    if reminders := {id: now for id, _ in untold if id}:
        board.write("told", name, told | reminders)
    return [text for _, text in untold]


def _received() -> dict[str, object]:
    """Return stdin's JSON object, or an empty one. The pipe need not be closed after it."""
    data = bytearray()
    deadline = time.monotonic() + PATIENCE
    while len(data) < _LARGEST and _is_ready(deadline) and (chunk := os.read(0, 1 << 20)):
        data += chunk
        if chunk.rstrip().endswith(b"}"):
            try:
                found = json.loads(data.decode("utf-8-sig", "surrogateescape"))
            except ValueError:
                continue
            return found if isinstance(found, dict) else {}
    return {}


def _is_ready(deadline: float) -> bool:
    if sys.stdin is None or os.isatty(0) or (left := deadline - time.monotonic()) <= 0:
        return False
    if sys.platform == "win32":  # where `select` takes only sockets
        return True
    import select

    return bool(select.select([0], [], [], left)[0])
