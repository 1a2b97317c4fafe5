"""opencode's sessions, as `sources` puts them together: a header, then messages with parts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from nightfold.transcripts.reader import Reader
from nightfold.transcripts.records import Record, command_in, dig, digest, objects, string, total
from nightfold.transcripts.turns import Usage


class OpenCode(Reader):
    name = "opencode"
    _session = ""

    @staticmethod
    def recognises(record: Record) -> bool:
        return "id" in record and "directory" in record

    def read(self, record: Record) -> None:
        if self.recognises(record):
            self.cursor.project, self.cursor.conversation = string(record, "directory"), ""
            self.cursor.unattended = bool(record.get("parentID"))
            if self.cursor.unattended:
                self.join(string(record, "parentID"))
            self._session = string(record, "id")
            return
        self.clock(dig(record, "time", "created"))
        id, parts = _identity(record), objects(record.get("parts"))
        if not self.cursor.conversation:
            self.join(id, self._session)
        say = self.person if record.get("role") == "user" else self.agent
        say(id, [string(part, "text") for part in parts if _is_said(part)])
        for part in parts:
            if part.get("tool") == "bash":
                self._call(string(part, "callID"), part.get("state"))

    def usage(self, records: Iterable[Record]) -> Iterator[Usage]:
        delegated = False
        for record in records:
            if self.recognises(record):
                delegated = bool(record.get("parentID"))
            elif tokens := record.get("tokens"):
                yield Usage(
                    _identity(record),
                    self.clock(dig(record, "time", "created")),
                    string(record, "modelID"),
                    (string(record, "agent") or "subagent") if delegated else "",
                    total(tokens, "input") + total(dig(tokens, "cache"), "read", "write"),
                    total(tokens, "output", "reasoning"),
                )

    def _call(self, id: str, state: object) -> None:
        if (status := string(state, "status")) in ("completed", "error"):
            failed = status == "error" or dig(state, "metadata", "exit")
            self.called(id, command_in(dig(state, "input")))
            self.returned(id, string(state, "error") or string(state, "output") if failed else None)


def _identity(message: Record) -> str:
    """A fork gives its copies new ids, but keeps their times."""
    return digest(message.get("role"), dig(message, "time", "created") or message.get("id"))


def _is_said(part: Record) -> bool:
    return part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
