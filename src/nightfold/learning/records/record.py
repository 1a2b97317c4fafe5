"""What every reader of records gives, and how the files behind them are opened."""

from __future__ import annotations

import stat
from collections.abc import Iterator
from datetime import date, datetime, time
from pathlib import Path
from typing import TypeVar

import msgspec

from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import mask
from nightfold.transcripts.turns import Turn

T = TypeVar("T")

LARGEST = 50_000_000  # bytes of a log


class Remark(msgspec.Struct, frozen=True):
    """Something that an agent wrote down, and that may hold beyond its task."""

    id: str
    statement: str
    quote: str
    score: float
    at: datetime
    source: str
    conversation: str


class Record(msgspec.Struct, frozen=True):
    key: str  # the file's path from the store
    mark: str  # changes when the file does
    remarks: list[Remark] = []
    turns: list[Turn] = []
    problem: str | None = None


class Occasion(msgspec.Struct, frozen=True):
    """Where and when remarks were made."""

    source: str
    conversation: str
    at: datetime

    def remark(self, statement: str, quote: str, score: float) -> Remark:
        statement, quote = (mask(" ".join(text.split())) for text in (statement, quote))
        identity = fingerprint(self.source, self.conversation, statement)
        return Remark(identity, statement, quote, score, self.at, self.source, self.conversation)


def mark_of(path: Path) -> str | None:
    """Return `None` for anything but a plain file: a link may lead out of the store."""
    try:
        status = path.lstat()
    except OSError:
        return None
    return f"{status.st_size}-{status.st_mtime_ns}" if stat.S_ISREG(status.st_mode) else None


def modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime).astimezone()


def noon(day: date) -> datetime:
    """A day without a time is taken at noon, which is in that night under most working hours."""
    return datetime.combine(day, time(12)).astimezone()


def rows(path: Path, shape: type[T]) -> Iterator[T]:
    """Yield the lines of a log that fit `shape`. Hooks append at once, so some are torn."""
    decoder = msgspec.json.Decoder(shape, strict=False)
    with path.open("rb") as log:
        log.seek(max(path.stat().st_size - LARGEST, 0))
        for line in log:
            try:
                yield decoder.decode(line)
            except (ValueError, RecursionError, msgspec.DecodeError):
                continue


def unreadable(key: str, mark: str, error: OSError) -> Record:
    """Its mark matches no file, so that it is tried again."""
    return Record(key, f"unread {mark}", problem=f"Cannot read {key}: {error.strerror}.")


def unrecognised(key: str, mark: str) -> Record:
    return Record(key, mark, problem=f"Nothing in {key} is in a format that Nightfold knows.")
