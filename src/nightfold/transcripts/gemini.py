"""Gemini CLI's chats: a log of edits to a list of messages, or in old versions the list."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from nightfold.memory.locating import places
from nightfold.transcripts.reader import Reader
from nightfold.transcripts.records import Record, command_in, dig, objects, string, texts, total
from nightfold.transcripts.turns import Usage

_FAILED = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE).search
_FINISHED = ("success", "error")
_ATTACHED = "--- Content from referenced files ---"


@dataclass
class Gemini(Reader):
    name = "gemini"
    rewrites = True
    usage_marks = (b"{",)  # any record may edit a reply

    messages: dict[str, Record] = field(default_factory=dict)

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and ("projectHash" in record or "messages" in record)

    def read(self, record: Record) -> None:
        if not self.cursor.conversation:
            self._begin(record)
        match record:
            case {"messages": messages} | {"$set": {"messages": messages}}:
                self.messages = {string(message, "id"): message for message in objects(messages)}
            case {"$rewindTo": str(id)}:
                while id in self.messages:
                    self.messages.popitem()
            case {"$patch": dict(patch)}:
                self._patch(patch)
            case {"id": str(id)}:
                self.messages[id] = record

    def pause(self) -> None:
        for id, message in self.messages.items():
            self.clock(message.get("timestamp"))
            said = texts(message.get("displayContent") or message.get("content"))
            if message.get("type") == "user":
                text = "\n".join(said).partition(_ATTACHED)[0].lstrip()
                self.person(self.scoped(id), [] if text.startswith(("/", "?")) else [text])
            elif message.get("type") == "gemini":
                self.agent(self.scoped(id), said)
                for call in objects(message.get("toolCalls")):
                    self._call(call)

    def usage(self, records: Iterable[Record]) -> Iterator[Usage]:
        for record in records:
            if not self.cursor.conversation:
                self._begin(record)
            # What was rewound was paid for all the same, so the log is not replayed.
            for message in objects(record.get("messages")) or [record]:
                if tokens := message.get("tokens"):
                    yield Usage(
                        self.scoped(string(message, "id")),
                        self.clock(message.get("timestamp")),
                        string(message, "model"),
                        "subagent" if self.cursor.unattended else "",
                        total(tokens, "input"),
                        total(tokens, "output", "thoughts"),
                    )

    def _begin(self, header: Record) -> None:
        folders = self.path.absolute().parents
        nested = len(folders) > 2 and folders[1].name == "chats"
        self.cursor.unattended = nested or header.get("kind") == "subagent"
        self.join(folders[0].name if nested else string(header, "sessionId"))
        marker = folders[nested].parent / ".project_root"
        self.cursor.project = places.head(marker).strip()

    def _patch(self, patch: Record) -> None:
        for update in [patch, *objects(patch.get("updates"))]:
            self.messages.get(string(update, "id"), {}).update(update)
        for id in texts(patch.get("removeIds")):
            self.messages.pop(id, None)

    def _call(self, call: Record) -> None:
        if call.get("name") != "run_shell_command" or call.get("status") not in _FINISHED:
            return
        responses = [dig(x, "functionResponse", "response") for x in objects(call.get("result"))]
        output = "\n".join(string(x, "output") or string(x, "error") for x in responses)
        failed = call["status"] == "error" or _FAILED(output)
        self.called(string(call, "id"), command_in(call.get("args")))
        self.returned(string(call, "id"), output.split("Output: ", 1)[-1] if failed else None)
