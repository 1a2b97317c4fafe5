"""What the hooks and the timer have noted: when each last fired, and the conversations."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from nightfold.hooks import board

T = TypeVar("T")
Seconds = Annotated[float, msgspec.Meta(ge=0, le=2**34)]  # since the epoch

KEPT = timedelta(days=90)


class Conversation(msgspec.Struct, frozen=True):
    id: str
    event: str  # the last one
    at: Seconds
    folder: str
    transcript: str = ""
    stopped: Seconds | None = None  # when its last turn ended

    @property
    def is_open(self) -> bool:
        return self.event not in ("stop", "session-end")


class _Fired(msgspec.Struct, frozen=True):
    at: Seconds


def last_fired() -> dict[str, datetime]:
    """Return when "timer" and each hook event last fired. One that never did is absent."""
    return {path.name: moment(fired.at) for path, fired in _shelf("fired", _Fired)}


def note_timer(now: datetime) -> None:
    board.write("fired", "timer", {"at": now.timestamp()})


def conversations() -> list[Conversation]:
    return [conversation for _, conversation in _shelf("conversations", Conversation)]


def prune(now: datetime) -> None:
    for path, conversation in _shelf("conversations", Conversation):
        if now - moment(conversation.at) > KEPT:
            path.unlink(missing_ok=True)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds).astimezone()


def _shelf(name: str, shape: type[T]) -> Iterator[tuple[Path, T]]:
    for path in sorted(Path(board.place(name)).glob("[!.]*")):
        with suppress(msgspec.ValidationError):
            yield path, msgspec.convert(board.read(name, path.name), shape)
