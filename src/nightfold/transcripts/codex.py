"""Codex's rollouts, with paginated or legacy history."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from nightfold.transcripts.reader import Reader
from nightfold.transcripts.records import (
    Record,
    command_in,
    decode,
    dig,
    digest,
    string,
    texts,
    total,
)
from nightfold.transcripts.turns import Usage

_EXIT = re.compile(r"(?:Exit code:|Process exited with code) (-?\d+)").search
_IDE_REQUEST = "## My request for Codex:"


class Codex(Reader):
    """Speech is taken from events, since injected text is a `user` message too, but no event."""

    name = "codex"
    usage_marks = (b'"token_count"', b'"turn_context"', b'"session_meta"')

    @staticmethod
    def recognises(record: Record) -> bool:
        kinds = ("session_meta", "event_msg", "response_item")
        return record.get("type") in kinds and "payload" in record

    def wants(self, line: bytes) -> bool:
        if "agent" in self.speakers or b'"call_id"' in line:
            return True
        return b'"item_completed"' in line or b'"user_message"' in line

    def read(self, record: Record) -> None:
        self.clock(record.get("timestamp"))
        payload = record.get("payload")
        if not isinstance(payload, dict):
            return
        if not self.cursor.conversation:
            self._begin(payload if record.get("type") == "session_meta" else {})
        if record.get("type") == "event_msg":
            item = payload.get("item") if payload.get("type") == "item_completed" else payload
            self._event(item if isinstance(item, dict) else {})
        elif record.get("type") == "response_item":
            self._response(payload)

    def usage(self, records: Iterable[Record]) -> Iterator[Usage]:
        model = subagent = ""
        for record in records:
            payload = record.get("payload")
            if record.get("type") == "session_meta" and not self.cursor.conversation:
                self._begin(payload or {})
                if dig(payload, "source", "subagent"):
                    named = string(payload, "agent_role") or string(payload, "source", "subagent")
                    subagent = named or "subagent"
            model = string(payload, "model") or model
            if tokens := dig(payload, "info", "last_token_usage"):
                # The event is repeated, with the same running total, when rate limits change.
                id = self.scoped(digest(dig(payload, "info", "total_token_usage")))
                spent = total(tokens, "input_tokens"), total(tokens, "output_tokens")
                yield Usage(id, self.clock(record.get("timestamp")), model, subagent, *spent)

    def _begin(self, header: Record) -> None:
        id, source = string(header, "id") or digest(str(self.path)), dig(header, "source")
        parent = string(source, "subagent", "thread_spawn", "parent_thread_id")
        self.join(string(header, "forked_from_id") or parent or id, id)
        self.cursor.project = string(header, "cwd")
        self.cursor.unattended = source in ("exec", "mcp") or bool(dig(source, "subagent"))

    def _event(self, event: Record) -> None:
        said = texts(event.get("message") or event.get("content"))
        match event.get("type"):
            case "user_message" | "UserMessage":
                # A legacy fork copies events under new times, but in the same order.
                self.cursor.count += 1
                id = self.scoped(digest(event.get("id") or self.cursor.count, said))
                self.person(id, [text.rpartition(_IDE_REQUEST)[2] for text in said])
            case "agent_message" | "AgentMessage":
                self.agent(self.scoped(digest(event.get("id") or self.cursor.count, said)), said)
            case "CommandExecution" | "exec_command_end" if isinstance(event.get("exit_code"), int):
                id = string(event, "call_id") or string(event, "id")
                output = string(event, "aggregated_output") or string(event, "stderr")
                self.called(id, command_in(event))
                self.returned(id, output if event["exit_code"] else None)

    def _response(self, item: Record) -> None:
        id = string(item, "call_id")
        match item.get("type"):
            case "function_call" | "custom_tool_call" | "local_shell_call":
                arguments = item.get("arguments") or item.get("input") or item.get("action")
                self.called(id, command_in(arguments))
            case "function_call_output" | "custom_tool_call_output" if id in self.cursor.calls:
                code, output = _outcome("\n".join(texts(item.get("output"))))
                if code is not None:  # else it is still running, or was refused
                    self.returned(id, output if code else None)


def _outcome(text: str) -> tuple[object, str]:
    if text.startswith("{"):
        result = decode(text)
        return dig(result, "metadata", "exit_code"), string(result, "output")
    header, _, output = text.partition("Output:\n")
    code = _EXIT(header)
    return code and int(code[1]), output
