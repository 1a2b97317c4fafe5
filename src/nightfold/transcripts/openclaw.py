"""OpenClaw's sessions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from nightfold.transcripts.reader import Reader
from nightfold.transcripts.records import (
    Record,
    command_in,
    dig,
    digest,
    objects,
    string,
    texts,
    total,
)
from nightfold.transcripts.turns import Usage

_SCHEDULED = (
    "[cron:",
    "Read HEARTBEAT.md",
    "[Subagent",
    "[Inter-session message",
    "[System Message]",
    "A new session was started via",
    "Pre-compaction memory flush",
)
_WRAPPER = r"(?m)^(?:.{1,80}\(untrusted[^()\n]*\):|System: \[.*)$"
_ENVELOPE = r"^\[[^\[\]\n]*\d{4}-\d\d-\d\d \d\d:\d\d[^\[\]\n]*\] *"


class OpenClaw(Reader):
    name = "openclaw"

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        return "id" in record and (kind == "session" or (kind == "message" and "message" in record))

    def read(self, record: Record) -> None:
        self.clock(record.get("timestamp"))
        if record.get("type") == "session":
            self.cursor.project, self.cursor.conversation = string(record, "cwd"), ""
        elif record.get("type") == "message" and isinstance(record.get("message"), dict):
            # A branch copies messages under a new header, so the first names the conversation.
            id = _identity(record)
            self.cursor.conversation = self.cursor.conversation or id
            self._message(id, record["message"])

    def usage(self, records: Iterable[Record]) -> Iterator[Usage]:
        for record in records:
            if tokens := dig(record, "message", "usage"):
                at, model = self.clock(record.get("timestamp")), string(record, "message", "model")
                spent = total(tokens, "input", "cacheRead", "cacheWrite"), total(tokens, "output")
                yield Usage(_identity(record), at, model, "", *spent)

    def _message(self, id: str, message: Record) -> None:
        said = texts(message.get("content"))
        match message.get("role"):
            case "user":
                relayed = dig(message, "provenance", "kind") not in (None, "external_user")
                self.person(id, [] if relayed else map(_unwrapped, said))
            case "assistant":
                self.agent(id, said)
                for block in objects(message.get("content")):
                    if block.get("type") == "toolCall":
                        self.called(string(block, "id"), command_in(block.get("arguments")))
            case "toolResult":
                failed = message.get("isError") or dig(message, "details", "exitCode")
                self.returned(string(message, "toolCallId"), "\n".join(said) if failed else None)


def _identity(record: Record) -> str:
    return digest(record.get("id"), record.get("timestamp"))


def _unwrapped(text: str) -> str:
    """The metadata under a wrapper's heading is fenced, so it goes with pasted blocks."""
    text = re.sub(_ENVELOPE, "", re.sub(_WRAPPER, "", text).lstrip(), flags=re.MULTILINE)
    return "" if text.startswith(_SCHEDULED) else text
