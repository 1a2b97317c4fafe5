"""Claude Code's sessions."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from nightfold.memory.locating import places
from nightfold.transcripts.reader import Reader
from nightfold.transcripts.records import (
    Record,
    decode,
    dig,
    digest,
    objects,
    string,
    texts,
    total,
)
from nightfold.transcripts.turns import Usage

# Inside a JSON string a quote is escaped, so these match structure and never text.
_FAILED = re.compile(rb'"is_error"\s*:\s*true').match
_ROLE = re.compile(rb'role"\s*+:\s*+"(\w)').search  # a leading quote would stop it too often

_SHELLS = ("Bash", "PowerShell")
_HOUSEKEEPING = ("summary", "file-history-snapshot", "queue-operation")
_NOT_TYPED = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly")
_REJECTED = ("The user doesn't want to", "Permission for this tool use was denied")
_REASON = r"(?:the user said|following reason for the rejection):\s"
_NEVER_RAN = (
    r"<tool_use_error>|\[Request interrupted|Claude requested permissions|Permission to use "
    r"|.{0,300}(?:requires? approval|was blocked\. For security)"
)
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_LOOK_BACK = 64  # replies; parallel calls put some distance between a call and its result


@dataclass
class Claude(Reader):
    name = "claude-code"

    # Replies stay undecoded until a failure asks for its command.
    passed: deque[bytes] = field(default_factory=lambda: deque(maxlen=_LOOK_BACK))
    unanswered: int = 0  # how many of the last of them came after the last result

    @staticmethod
    def recognises(record: Record) -> bool:
        linked = "uuid" in record or "sessionId" in record
        kind = record.get("type")
        return kind in _HOUSEKEEPING or (linked and isinstance(kind, str))

    def wants(self, line: bytes) -> bool:
        cursor = self.cursor
        role = _ROLE(line)
        if role and role[1] == b"a" and b'"user"' not in line:
            if "agent" in self.speakers:
                return True
            self.passed.append(line)
            self.unanswered += 1
            return False
        if role and b'"tool_use_id"' in line:
            if cursor.following:
                self._catch_up()
            self.unanswered = 0
            awaited = cursor.calls and any(call.encode() in line for call in cursor.calls)
            return bool(awaited) or _has_failure(line)
        return b'"user"' in line or b'"queued_command"' in line or b'"compact_boundary"' in line

    def read(self, record: Record) -> None:
        kind, id = record.get("type"), string(record, "uuid")
        self._locate(record, id)
        content = dig(record, "message", "content")
        if kind == "user" and content is not None:
            self._user(record, id or digest(self.at, content), content)
        elif kind == "assistant" and content is not None:
            self.agent(id or digest(self.at, content), texts(content))
            self._note_calls(content)
        elif kind == "attachment":
            self._queued(record, id)
        elif record.get("subtype") == "compact_boundary":
            self.alias(id)  # a later fork begins here
        elif kind == "summary":
            self.cursor.strange = self.cursor.strange and self.cursor.strange - 1

    def pause(self) -> None:
        self._catch_up()

    def usage(self, records: Iterable[Record]) -> Iterator[Usage]:
        meta = decode(places.head(self.path.with_suffix(".meta.json")))
        subagent = string(meta, "agentType") or "subagent"
        for record in records:
            message = record.get("message")
            tokens, model = dig(message, "usage"), string(message, "model")
            if record.get("type") == "assistant" and tokens and model != "<synthetic>":
                yield Usage(
                    string(message, "id") or string(record, "uuid"),
                    self.clock(record.get("timestamp")),
                    model,
                    subagent if record.get("isSidechain") else "",
                    total(tokens, *_INPUT),
                    total(tokens, "output_tokens"),
                )

    def _locate(self, record: Record, id: str) -> None:
        """A fork gets a new session id, so a conversation is named after its first record."""
        self.clock(record.get("timestamp"))
        self.cursor.project = self.cursor.project or string(record, "cwd")
        if not self.cursor.conversation and (id or "message" in record):
            session = string(record, "sessionId")
            self.join(session if record.get("isSidechain") else id or session, session)

    def _user(self, record: Record, id: str, content: object) -> None:
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        if not results:
            self.person(id, texts(content) if _is_typed(record) else ())
        for result in results:
            call = string(result, "tool_use_id")
            error = "\n".join(texts(result.get("content"))) if result.get("is_error") else None
            if error and error.startswith(_REJECTED):
                self.cursor.calls.pop(call, None)
                reason = re.split(_REASON, error, maxsplit=1)[1:] if _is_typed(record) else []
                self.person(id, [text.partition("\n\nNote: The user's next")[0] for text in reason])
            elif error and re.match(_NEVER_RAN, error):
                self.cursor.calls.pop(call, None)
            else:
                if error is not None and call not in self.cursor.calls:
                    self._look_back(call)
                self.returned(call, error)

    def _queued(self, record: Record, id: str) -> None:
        queued = record.get("attachment")
        if not isinstance(queued, dict) or queued.get("type") != "queued_command":
            return
        if queued.get("commandMode", "prompt") == "prompt" and all(
            map(_is_typed, (record, queued))
        ):
            prompt = queued.get("prompt")
            self.person(id or digest(self.at, prompt), texts(prompt))

    def _note_calls(self, content: object) -> None:
        for block in objects(content):
            if block.get("type") == "tool_use" and block.get("name") in _SHELLS:
                self.called(string(block, "id"), string(block, "input", "command"))

    def _look_back(self, call: str) -> None:
        mark = f'"{call}"'.encode()
        self._recover(next((line for line in reversed(self.passed) if mark in line), b""))

    def _catch_up(self) -> None:
        for line in reversed([*islice(reversed(self.passed), self.unanswered)]):
            self._recover(line)
        self.unanswered = 0

    def _recover(self, line: bytes) -> None:
        if b'"command"' in line:
            record = decode(line)
            self.clock(record.get("timestamp"))
            self._note_calls(dig(record, "message", "content"))


def _has_failure(line: bytes) -> bool:
    """`rfind` skips along, and so is faster than a search by the pattern."""
    at = len(line)
    while (at := line.rfind(b'"is_error"', 0, at)) >= 0:
        if _FAILED(line, at):
            return True
    return False


def _is_typed(record: Record) -> bool:
    return not (
        any(map(record.get, _NOT_TYPED))
        or dig(record, "origin", "kind") not in (None, "human")
        or record.get("promptSource") == "system"
        or string(record, "entrypoint").startswith("sdk-")
    )
