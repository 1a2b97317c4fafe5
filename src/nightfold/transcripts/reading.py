"""Reading what is new in transcripts, in batches that each end at a cursor."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from io import FileIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from nightfold.transcripts import sources
from nightfold.transcripts.claude import Claude
from nightfold.transcripts.codex import Codex
from nightfold.transcripts.gemini import Gemini
from nightfold.transcripts.openclaw import OpenClaw
from nightfold.transcripts.opencode import OpenCode
from nightfold.transcripts.plain import Plain
from nightfold.transcripts.reader import Reader
from nightfold.transcripts.records import Record, decode
from nightfold.transcripts.sources import LONGEST_LINE, Source
from nightfold.transcripts.turns import Batch, Cursor, Turn, Usage

BATCH_TURNS = 2_000
BATCH_BYTES = 16 << 20
PATIENCE = 20  # records of a known format without a message, before that counts as drift
_NEWLINE = ord("\n")
_SEALED = 512  # bytes at each end of what was read

_READERS: dict[str, type[Reader]] = {
    kind.name: kind for kind in (Gemini, Codex, OpenClaw, Plain, Claude, OpenCode)
}


def read_new(
    paths: Iterable[Path],
    cursors: Mapping[str, Cursor],
    *,
    speakers: Collection[str] = ("person", "tool"),
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Batch]:
    """Yield what `cursors`, keyed by `str(path)`, have not passed. They are left unchanged.

    A turn is given once a call. A later call gives it again, under the same id, if it meets a
    copy. `progress` is told the bytes done and their total.
    """
    changed: list[tuple[Source, Cursor]] = []
    for path in dict.fromkeys(paths):
        cursor = cursors.get(str(path)) or Cursor()
        try:
            if (source := sources.examine(path)).stamp != cursor.stamp:
                changed.append((source, cursor))
        except OSError as error:
            yield from _unreadable(path, cursor, error)
    if changed:
        origins = {alias: x.conversation for x in cursors.values() for alias in x.aliases}
        yield from _read_all(changed, speakers, origins, progress or (lambda done, total: None))


def usage(paths: Iterable[Path]) -> Iterator[Usage]:
    """Yield the tokens of each reply once. What cannot be read is left to `read_new` to report."""
    seen: set[str] = set()
    origins: dict[str, str] = {}
    for path in paths:
        try:
            transcript = _Transcript(sources.examine(path), Cursor(), (), origins)
            replies = {reply.id: reply for reply in transcript.usage()}
        except OSError:
            continue
        yield from (reply for id, reply in replies.items() if id not in seen)
        seen.update(replies)


def _read_all(
    changed: list[tuple[Source, Cursor]],
    speakers: Collection[str],
    origins: dict[str, str],
    progress: Callable[[int, int], None],
) -> Iterator[Batch]:
    seen: set[str] = set()
    done, total = 0, sum(_left(*pair) for pair in changed)
    # Subagents last and the oldest first, so that a conversation is known before it is joined.
    changed.sort(key=lambda pair: (pair[0].path.name.startswith("agent-"), pair[0].modified))
    for source, cursor in changed:
        end = done + _left(source, cursor)
        try:
            for batch in _Transcript(source, _copy(cursor), speakers, origins).batches():
                cursor = batch.cursor
                yield replace(batch, turns=list(_unseen(batch.turns, seen)))
                if not cursor.stamp:
                    progress(done := max(done, end - _left(source, cursor)), total)
        except OSError as error:
            yield from _unreadable(source.path, cursor, error)
        progress(done := end, total)


@dataclass
class _Transcript:
    source: Source
    cursor: Cursor
    speakers: Collection[str]
    origins: dict[str, str]
    reader: Reader | None = None
    has_long_line: bool = False

    def batches(self) -> Iterator[Batch]:
        self.cursor.stamp = ""
        given = self.cursor.given
        if (records := sources.document(self.source)) is not None:
            self._restart()
            for record in records:
                self._read(record)
        else:
            with sources.opened(self.source) as file:
                yield from self._stream(file)
        turns = self._take()
        if records is not None or (self.reader and self.reader.rewrites):
            turns = list(_unseen(turns, set(given)))
            while len(turns) > BATCH_TURNS:
                first, turns = turns[:BATCH_TURNS], turns[BATCH_TURNS:]
                given = [*given, *(turn.id for turn in first)]
                yield Batch(str(self.source.path), first, Cursor(given=given))
            self.cursor.given = [*given, *(turn.id for turn in turns)]
        yield self._last(turns)

    def usage(self) -> Iterator[Usage]:
        records = sources.document(self.source) or self._marked_records()
        for first in records:
            if reader := self._recognise(first):
                yield from reader.usage(chain([first], records))

    def _marked_records(self) -> Iterator[Record]:
        with sources.opened(self.source) as file:
            for line in iter(partial(file.readline, LONGEST_LINE), b""):
                if not self.reader or any(mark in line for mark in self.reader.usage_marks):
                    yield decode(line)

    def _stream(self, file: BinaryIO) -> Iterator[Batch]:
        self._resume(file)
        cursor = self.cursor
        offset = cursor.offset
        for line in iter(partial(file.readline, LONGEST_LINE), b""):
            if line[-1] != _NEWLINE:
                if len(line) == LONGEST_LINE:
                    self.has_long_line = True  # its pieces are no JSON, and are passed over as such
                elif not decode(line):
                    break  # it is still being written
            offset += len(line)
            reader = self.reader
            wanted = reader is None or cursor.strange is not None or reader.wants(line)
            if wanted and not line.isspace():
                self._read(decode(line))
            if reader and (
                offset - cursor.offset > BATCH_BYTES or len(reader.turns) >= BATCH_TURNS
            ):
                self._advance(file, offset)
                if not reader.rewrites:
                    yield Batch(str(self.source.path), self._take(), _copy(cursor))
        self._advance(file, offset)

    def _resume(self, file: BinaryIO) -> None:
        cursor, kind = self.cursor, _READERS.get(self.cursor.format)
        resumable = kind and not kind.rewrites and file.seekable()
        if kind and resumable and cursor.seal == _seal(file, cursor.offset):
            file.seek(cursor.offset)
            self._open(kind)
        else:
            self._restart()

    def _restart(self) -> None:
        self.cursor = Cursor(problem=self.cursor.problem)

    def _advance(self, file: BinaryIO, offset: int) -> None:
        self.cursor.offset = offset
        self.cursor.seal = _seal(file, offset) if file.seekable() else 0

    def _read(self, record: Record) -> None:
        if self.cursor.strange is not None:
            self.cursor.strange += 1
        if reader := self.reader or self._recognise(record):
            reader.read(record)

    def _recognise(self, record: Record) -> Reader | None:
        kind = next((kind for kind in _READERS.values() if kind.recognises(record)), None)
        return self._open(kind) if kind else None

    def _open(self, kind: type[Reader]) -> Reader:
        self.cursor.format = kind.name
        modified = datetime.fromtimestamp(self.source.modified, UTC)
        self.reader = kind(self.source.path, self.cursor, self.speakers, self.origins, modified)
        return self.reader

    def _take(self) -> list[Turn]:
        if not self.reader:
            return []
        self.reader.pause()
        turns, self.reader.turns = self.reader.turns, []
        return turns

    def _last(self, turns: list[Turn]) -> Batch:
        cursor, path, problem = self.cursor, self.source.path, ""
        if self.has_long_line:
            problem = f"{path} has a line over {LONGEST_LINE >> 20} MiB, which was not read."
        elif cursor.strange and not cursor.format:
            problem = f"{path} is in no transcript format that Nightfold knows."
        elif cursor.strange and cursor.strange >= PATIENCE:
            problem = f"{path} looks like a {cursor.format} transcript, but has no known message."
        news = problem if problem != cursor.problem else ""
        cursor = replace(cursor, stamp=self.source.stamp, problem=problem)
        return Batch(str(path), turns, cursor, news or None)


def _seal(file: BinaryIO, offset: int) -> int:
    """Read past the buffer, which would be filled anew for each of these few bytes."""
    seal, length = 0, min(offset, _SEALED)
    with FileIO(file.fileno(), closefd=False) as raw:
        position = raw.tell()
        for start in (0, offset - length):
            raw.seek(start)
            seal = zlib.crc32(raw.read(length), seal)
        raw.seek(position)
    return seal


def _left(source: Source, cursor: Cursor) -> int:
    return source.size - cursor.offset if cursor.offset <= source.size else source.size


def _copy(cursor: Cursor) -> Cursor:
    return replace(cursor, aliases=[*cursor.aliases], calls={**cursor.calls})


def _unseen(turns: Iterable[Turn], seen: set[str]) -> Iterator[Turn]:
    for turn in turns:
        if turn.id not in seen:
            seen.add(turn.id)
            yield turn


def _unreadable(path: Path, cursor: Cursor, error: OSError) -> Iterator[Batch]:
    """The cursor keeps no stamp, so the file is tried again. One that has expired is no news."""
    problem = f"{path} cannot be read: {error.strerror or error}."
    if problem != cursor.problem and not isinstance(error, FileNotFoundError):
        yield Batch(str(path), [], replace(cursor, stamp="", problem=problem), problem)
