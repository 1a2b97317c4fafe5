"""JSON Lines of `{role, content, timestamp}`, which any program can write."""

from __future__ import annotations

from nightfold.transcripts.reader import Reader
from nightfold.transcripts.records import Record, digest, string, texts

_PEOPLE = ("user", "human")
_AGENTS = ("assistant", "agent", "model")
_CONVERSATION = ("conversation", "conversation_id", "session", "session_id", "sessionId")


class Plain(Reader):
    name = "plain"

    @staticmethod
    def recognises(record: Record) -> bool:
        return isinstance(record.get("role"), str) and "content" in record

    def read(self, record: Record) -> None:
        role = string(record, "role").strip().casefold()
        content, time = record.get("content"), record.get("timestamp")
        if role not in _PEOPLE + _AGENTS:
            return
        cursor = self.cursor
        self.clock(time)
        cursor.count += 1
        # With no time, nothing tells a copy from the same words said again.
        id = digest(role, content, time or (str(self.path), cursor.count))
        named = next((str(record[key]) for key in _CONVERSATION if record.get(key)), "")
        cursor.conversation = named or cursor.conversation or id
        cursor.project = string(record, "project") or string(record, "cwd") or cursor.project
        say = self.person if role in _PEOPLE else self.agent
        say(digest(cursor.conversation, id), texts(content))
