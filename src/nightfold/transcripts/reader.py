"""What the readers of all formats share: the state of one transcript, and making turns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import ClassVar

from nightfold.transcripts.records import Record, moment
from nightfold.transcripts.turns import Call, Cursor, Speaker, Turn, Usage
from nightfold.transcripts.typed import typed

FOLLOWING = 3  # commands after a failure, among which its fix is looked for
ERROR_LENGTH = 500
OPEN_CALLS = 32  # an interrupted call never gets its result


@dataclass
class Reader(ABC):
    """Takes the records of one transcript in order, and gathers `turns`."""

    name: ClassVar[str]
    rewrites: ClassVar[bool] = False  # whether a later record can change an earlier one
    usage_marks: ClassVar[tuple[bytes, ...]] = (b'"usage"',)

    path: Path
    cursor: Cursor
    speakers: Collection[str]
    origins: dict[str, str]  # conversations by alias, across transcripts
    at: datetime  # of the latest record that had a time
    turns: list[Turn] = field(default_factory=list)

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether only this format has such a record."""

    @abstractmethod
    def read(self, record: Record) -> None: ...

    def wants(self, line: bytes) -> bool:
        """Whether the line is worth decoding. In doubt, it is."""
        return True

    def pause(self) -> None:  # noqa: B027
        """Bring `turns` and the cursor up to date, since both are about to be handed over."""

    def usage(self, records: Iterable[Record]) -> Iterator[Usage]:
        """Yield what replies cost. Of several with one id, the last is right."""
        return iter(())

    def clock(self, value: object) -> datetime:
        self.at = moment(value) or self.at
        return self.at

    def join(self, origin: str, *aliases: str) -> None:
        """Belong to the conversation known as `origin`, or begin it."""
        self.cursor.conversation = self.origins.get(origin, origin)
        self.alias(origin, *aliases)

    def alias(self, *aliases: str) -> None:
        for alias in filter(None, aliases):
            self.origins.setdefault(alias, self.cursor.conversation)
            self.cursor.aliases.append(alias)

    def person(self, id: str, blocks: Iterable[str]) -> None:
        self.cursor.strange = None
        if "person" in self.speakers and not self.cursor.unattended:
            self._add(id, "person", "\n\n".join(filter(None, map(typed, blocks))), self.at)

    def agent(self, id: str, blocks: Iterable[str]) -> None:
        self.cursor.strange = None
        if "agent" in self.speakers:
            self._add(id, "agent", "\n\n".join(blocks).strip(), self.at)

    def called(self, id: str, command: str) -> None:
        if command and "tool" in self.speakers:
            calls = self.cursor.calls
            calls[id] = Call(command, self.at)
            if len(calls) > OPEN_CALLS:
                del calls[next(iter(calls))]

    def returned(self, id: str, error: str | None) -> None:
        """Keep the call if it failed, or if it follows one that did."""
        cursor = self.cursor
        call = cursor.calls.pop(id, None)
        if call is None or (error is None and not cursor.following):
            return
        cursor.following = cursor.following - 1 if error is None else FOLLOWING
        said = None if error is None else error.strip()[:ERROR_LENGTH] or "failed"
        self._add(self.scoped(id), "tool", call.command, call.at, said)

    def scoped(self, id: str) -> str:
        """Some agents number things afresh in each conversation."""
        return f"{self.cursor.conversation}:{id}"

    def _add(
        self, id: str, speaker: Speaker, text: str, at: datetime, error: str | None = None
    ) -> None:
        if text:
            where = self.cursor.conversation, self.cursor.project
            self.turns.append(Turn(id, speaker, text, at, *where, self.name, error))
