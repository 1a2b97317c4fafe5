"""Seats: the people and agents of a team. Each has a note, which only it reads."""

from __future__ import annotations

from datetime import datetime

from sqlalchemy import ColumnElement, select

from nightfold.errors import BadInput
from nightfold.insights.signals import ANYONE
from nightfold.ledger import Ledger, tables, upsert
from nightfold.memory.secrets import mask

LARGEST_NOTE = 8_192  # bytes of UTF-8
LONGEST_NAME = 300  # characters, as for a signal's actor


def add_seat(ledger: Ledger, name: str, *, is_human: bool = False) -> str:
    """Add a seat, or say anew what it is, and return its name as kept. Its note stays."""
    return _save(ledger, name, is_human=is_human)


def is_person(ledger: Ledger, name: str) -> bool:
    """Whether the team has a person of this name. A name that it does not know is no person."""
    with ledger.reading() as connection:
        return bool(connection.scalar(select(tables.seats.c.is_human).where(_is(ledger, name))))


def read_note(ledger: Ledger, name: str) -> str:
    with ledger.reading() as connection:
        return connection.scalar(select(tables.seats.c.note).where(_is(ledger, name))) or ""


def save_note(ledger: Ledger, name: str, text: str, *, now: datetime | None = None) -> str:
    """Replace a seat's note, and return it as kept. A new name becomes an agent's seat."""
    text = text.replace("\0", "").encode(errors="replace").decode()
    # Measured twice: before masking to bound its cost, and after, since a mask can be longer.
    if len(text.encode()) > LARGEST_NOTE or len((text := mask(text)).encode()) > LARGEST_NOTE:
        message = f"The note is over the limit of {LARGEST_NOTE:,} bytes."
        raise BadInput(message, hint="Shorten it; the earlier note was kept.")
    _save(ledger, name, note=text, note_saved_at=now or datetime.now().astimezone())
    return text


def folded(name: str) -> str:
    """Return a seat's or an owner's name as the ledger spells it."""
    name = name.strip().casefold()
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        hint = f"Give 1 to {LONGEST_NAME} printable characters."
        raise BadInput(f"{name[:40]!r} cannot be a name.", hint=hint)
    return name


def owners_read_by(name: str) -> list[str]:
    return sorted({folded(name), *ANYONE})


def _is(ledger: Ledger, name: str) -> ColumnElement[bool]:
    return (tables.seats.c.team == ledger.team) & (tables.seats.c.name == folded(name))


def _save(ledger: Ledger, name: str, **values: object) -> str:
    if (name := folded(name)) in ANYONE:
        raise BadInput(f"The name {name!r} stands for everyone.", hint="Give the seat another.")
    with ledger.writing() as connection:
        row = {"team": ledger.team, "name": name, "is_human": False, **values}
        saving = upsert(connection, tables.seats).values(row)
        connection.execute(
            saving.on_conflict_do_update(index_elements=["team", "name"], set_=values)
        )
    return name
