"""The containers that records come in: lines, zstd, JSON documents and SQLite.

One session of a database has the path `<database>/<session id>`.
"""

from __future__ import annotations

import io
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from stat import S_ISREG
from typing import Any, BinaryIO, NamedTuple

from nightfold.transcripts.records import Record, decode, string

LONGEST_LINE = 48 << 20
BLOCK = 1 << 18

_ZSTD = b"\x28\xb5\x2f\xfd"
_SQLITE = b"SQLite format 3\0"
DATABASES = (".db", ".sqlite")


class Source(NamedTuple):
    path: Path
    file: Path
    stamp: str  # changes whenever the content does
    size: int
    modified: float


def examine(path: Path) -> Source:
    file = path.parent if path.parent.suffix in DATABASES and path.parent.is_file() else path
    status = os.stat(file)
    if not S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise OSError("it is not a regular file")
    stamp = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    if file.suffix in DATABASES and os.path.exists(log := f"{file}-wal"):
        # Only writing moves the time of a log that holds something.
        written = os.stat(log)
        stamp += f":{written.st_size}:{written.st_mtime_ns}" if written.st_size else ""
    return Source(path, file, stamp, status.st_size, status.st_mtime)


@contextmanager
def opened(source: Source) -> Iterator[BinaryIO]:
    """Open the file, decompressed. Only a file that was not compressed can seek."""
    with open(source.file, "rb", buffering=BLOCK) as file:
        start = file.read(len(_ZSTD))
        file.seek(0)
        if start != _ZSTD:
            yield file
            return
        with _zstd() as zstd:
            yield io.BufferedReader(zstd.stream_reader(file, read_across_frames=True), BLOCK)


def document(source: Source) -> Iterator[Record] | None:
    """Return the records of a transcript that is not JSON Lines, or None if it is."""
    with open(source.file, "rb") as file:
        start = file.readline(4096).removeprefix(b"\xef\xbb\xbf")
        if start.startswith(_SQLITE):
            return _database(source)
        spread = start.strip() == b"{" or source.file.suffix == ".json"
        record = decode(start + file.read()) if spread and source.size < LONGEST_LINE else {}
    if "directory" in record:
        return _stored_session(source.file, record)
    return iter([record]) if "messages" in record else None


def sessions_in(database: Path) -> list[tuple[str, str]]:
    """Return the id and the folder of each session."""
    with _connected(database) as connection:
        return [(id, _folder(header)) for id, header in _headers(connection)]


def _folder(header: Record) -> str:
    return string(header, "directory") or string(header, "cwd")


@contextmanager
def _zstd() -> Iterator[Any]:
    import zstandard

    try:
        yield zstandard.ZstdDecompressor()
    except zstandard.ZstdError as error:
        raise OSError(str(error)) from error


@contextmanager
def _connected(database: Path) -> Iterator[sqlite3.Connection]:
    try:
        address = f"{database.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.set_authorizer(_without_views)
            yield connection
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _without_views(action: int, _: object, __: object, ___: object, view: str | None) -> int:
    """A view is a program, and one in an uploaded database might never end."""
    return sqlite3.SQLITE_DENY if view else sqlite3.SQLITE_OK


def _database(source: Source) -> Iterator[Record]:
    with _connected(source.file) as connection:
        read = _events if _is_openclaws(connection) else _messages
        only = None if source.path == source.file else source.path.name
        for id, header in _headers(connection, only):
            yield header
            yield from read(connection, id)


def _is_openclaws(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA table_info(transcript_events)").fetchall())


def _headers(connection: sqlite3.Connection, only: str | None = None) -> list[tuple[str, Record]]:
    if _is_openclaws(connection):
        listed = "SELECT DISTINCT session_id FROM transcript_events"
        ids = [only] if only else [id for (id,) in connection.execute(listed)]
        return [(id, next(_events(connection, id), {})) for id in ids]
    rows = connection.execute(
        "SELECT id, parent_id, directory FROM session WHERE id = coalesce(?, id)"
        " ORDER BY parent_id IS NOT NULL",
        [only],
    )
    return [(id, {"id": id, "parentID": parent, "directory": at}) for id, parent, at in rows]


def _events(connection: sqlite3.Connection, session: str) -> Iterator[Record]:
    query = connection.cursor()
    query.row_factory = sqlite3.Row  # type: ignore[assignment, unused-ignore]
    rows = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq"
    for row in map(dict, query.execute(rows, [session])):
        if row.get("event_json"):
            yield decode(row["event_json"])
        elif row.get("event_zstd"):
            with _zstd() as zstd:
                yield decode(zstd.stream_reader(row["event_zstd"]).read(LONGEST_LINE))


def _messages(connection: sqlite3.Connection, session: str) -> Iterator[Record]:
    messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    for id, data in connection.execute(messages, [session]):
        parts = connection.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [id])
        yield decode(data) | {"id": id, "parts": [decode(part) for (part,) in parts]}


def _stored_session(file: Path, header: Record) -> Iterator[Record]:
    """Old opencode keeps `session/<project>/`, `message/<session>/` and `part/<message>/`."""
    storage = file.absolute().parent.parent.parent
    yield header
    # An id is one name, so that a transcript cannot point at another folder.
    for message in _documents(storage / "message" / Path(string(header, "id")).name):
        yield message | {"parts": _documents(storage / "part" / Path(string(message, "id")).name)}


def _documents(folder: Path) -> list[Record]:
    return [decode(path.read_bytes()) for path in sorted(folder.glob("*.json"))]
