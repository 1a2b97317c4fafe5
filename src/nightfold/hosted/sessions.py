"""Transcripts that clients upload for dreams. Only their turns are kept, masked."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, delete, select

from nightfold import transcripts
from nightfold.errors import BadInput, NotFound
from nightfold.ledger import Ledger, fields_of, tables, upsert
from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import storable
from nightfold.transcripts import Turn, sources

LARGEST = 32 << 20  # bytes of a transcript, once decompressed
MOST_TEXT = 4_000_000  # characters in its turns
MOST_TURNS = 20_000

_SPLIT = "Upload it in parts."
_session = tables.dream_sessions.c


class Session(msgspec.Struct, frozen=True, tag="dream_session"):
    id: str
    format: str
    turn_count: int
    created_at: datetime


def upload(ledger: Ledger, transcript: bytes, now: datetime) -> Session:
    """The same bytes get the same id, so that sending them twice earns no lesson a second night."""
    session_id = "sesn_" + hashlib.sha256(f"{ledger.team}\0".encode() + transcript).hexdigest()[:24]
    said = _turns_in(transcript)
    row = {"id": session_id, "team": ledger.team, "format": said[0].agent, "created_at": now}
    row |= {"turn_count": len(said), "turns": msgspec.msgpack.encode(said)}
    with ledger.writing() as connection:
        connection.execute(upsert(connection, tables.dream_sessions).on_conflict_do_nothing(), row)
        return get(connection, ledger.team, session_id)


def get(connection: Connection, team: str, session_id: str) -> Session:
    query = select(*(_session[name] for name in Session.__struct_fields__))
    if not (row := connection.execute(query.filter_by(team=team, id=session_id)).first()):
        hint = "Send its transcript to POST /v1/dream_sessions, and use the id that comes back."
        raise NotFound(f"There is no session {session_id[:64]!a}.", hint=hint)
    return msgspec.convert(fields_of(row._mapping), Session)


def turns(connection: Connection, team: str, session_id: str) -> list[Turn]:
    """Return none for a session that was deleted."""
    saved = connection.scalar(select(_session.turns).filter_by(team=team, id=session_id))
    return msgspec.msgpack.decode(saved, type=list[Turn]) if saved else []


def remove(connection: Connection, team: str, session_id: str) -> None:
    get(connection, team, session_id)
    connection.execute(delete(tables.dream_sessions).filter_by(team=team, id=session_id))


def _turns_in(transcript: bytes) -> list[Turn]:
    with TemporaryDirectory() as folder:
        # Some formats look for files up to three folders above, and must find only empty ones.
        path = Path(folder, "a", "b", "c", "upload.json")
        path.parent.mkdir(parents=True)
        path.write_bytes(transcript)
        _decompress(path)
        batches = transcripts.read_new([path], {}, speakers=("person", "agent", "tool"))
        said = list(map(_masked, _bounded(turn for batch in batches for turn in batch.turns)))
    if not said:
        hint = "Send a transcript in a format that Nightfold reads, as the request's body."
        raise BadInput("No turn could be read from that.", hint=hint)
    return said


def _decompress(path: Path) -> None:
    try:
        with sources.opened(sources.examine(path)) as file:
            plain = file.read(LARGEST + 1)
    except OSError as error:
        raise BadInput("The transcript cannot be decompressed.", hint="Send it plain.") from error
    if len(plain) > LARGEST:
        raise BadInput(f"The transcript is over {LARGEST:,} bytes.", hint=_SPLIT)
    path.write_bytes(plain)


def _bounded(said: Iterable[Turn]) -> Iterator[Turn]:
    size = 0
    for count, turn in enumerate(said, start=1):
        size += len(turn.text) + len(turn.error or "")
        if size > MOST_TEXT or count > MOST_TURNS:
            message = f"A session has at most {MOST_TURNS:,} turns and {MOST_TEXT:,} characters."
            raise BadInput(message, hint=_SPLIT)
        yield turn


def _masked(turn: Turn) -> Turn:
    """A turn's project is a folder of the client's, which means nothing here."""
    return replace(
        turn,
        id=fingerprint(ascii(turn.id)),
        text=storable(turn.text),
        error=turn.error and storable(turn.error),
        conversation=storable(turn.conversation)[:100],
        project="",
    )
