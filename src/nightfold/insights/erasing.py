"""Erase what a person had forgotten from the ledger, and know it again without keeping it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from nightfold.errors import Unavailable
from nightfold.insights import matching
from nightfold.insights.gist import gist, say_the_same
from nightfold.insights.matching import Wording
from nightfold.insights.signals import Signal
from nightfold.insights.tally import recounting
from nightfold.ledger import Ledger, tables, upsert
from nightfold.memory.entries import memory_of
from nightfold.memory.secrets import mask

SHORTEST_QUOTED = 12  # characters; a shorter text turns up inside others by chance

_WORD = r"[\u3040-\ud7af]|[^\W_\u3040-\ud7af]+"  # in CJK, each character

# What is left of a decision on such a signal.
FORGOTTEN: dict[str, Any] = {
    "status": "suppressed",
    "classification": "noise",
    "reason": "A person had this forgotten.",
    "insight_id": None,
    "context": (),
}
_REMEMBERED = select(tables.forgotten.c.memory).where(
    tables.forgotten.c.team == bindparam("team"),
    tables.forgotten.c.memory.in_(bindparam("memories", expanding=True)),
)


def is_forgotten(connection: Connection, ledger: Ledger, signal: Signal) -> bool:
    wording = Wording.of(signal)
    memories = [*_memories(wording.title), *_memories(wording.body)]
    return bool(connection.scalar(_REMEMBERED, {"team": ledger.team, "memories": memories}))


def erase(ledger: Ledger, texts: Collection[str]) -> int:
    """Erase the team's insights that say or quote any of `texts`. Return how many there were."""
    texts = {mask(text) for text in texts if text.strip()}  # as the ledger would hold them
    with ledger.writing() as connection:
        doomed = set(_holders(connection, ledger, texts))
        _blank_records(connection, ledger, texts, doomed)
        for insight_id in doomed:
            _delete(connection, insight_id)
        rows = [{"team": ledger.team, "memory": m} for text in texts for m in _memories(text)]
        if rows:
            connection.execute(upsert(connection, tables.forgotten).on_conflict_do_nothing(), rows)
    _checkpoint(ledger)
    return len(doomed)


def _memories(text: str) -> list[str]:
    """Return the hashes of a text's words and, unless it is vague, of its gist in order."""
    wording = Wording(text)
    if not any(map(str.isalnum, text)):
        return []
    in_order = " ".join(term for term, _ in gist(text).places)
    return [memory_of(text), *([] if wording.is_vague else [wording.key(in_order)])]


def _holders(connection: Connection, ledger: Ledger, texts: Collection[str]) -> Iterator[str]:
    insight, seen = tables.insights.c, tables.sightings.c
    query = select(insight.id, insight.signal, seen.quote, seen.wording).where(
        seen.insight_id == insight.id, insight.team == ledger.team
    )
    for insight_id, signal, quote, wording in connection.execute(query).all():
        said = (gist(part) for part in (wording["title"], wording.get("body")) if part)
        is_repeat = any(say_the_same(one, gist(text)) for one in said for text in texts)
        if is_repeat or _quotes([signal, quote, wording], texts):
            yield insight_id


def _quotes(value: object, texts: Collection[str]) -> bool:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return any(_quotes(item, texts) for item in items)
    held = _letters(value) if isinstance(value, str) else ""
    return any(len(text) >= SHORTEST_QUOTED and text in held for text in map(_letters, texts))


def _letters(text: str) -> str:
    """Return the words of `text` between spaces, so that "port 300" is not in "port 3000"."""
    return f" {' '.join(re.findall(_WORD, text.casefold()))} "


def _blank_records(
    connection: Connection, ledger: Ledger, texts: Collection[str], doomed: Collection[str]
) -> None:
    """Decisions keep their ids, so that a signal that is sent again still changes nothing."""
    decision, outcome = tables.decisions.c, tables.outcomes.c
    decisions = select(tables.decisions).where(decision.team == ledger.team)
    for row in connection.execute(decisions).all():
        if row.insight_id in doomed or _quotes([row.signal_id, row.reason, row.context], texts):
            blanking = update(tables.decisions).where(decision.id == row.id)
            connection.execute(blanking.values(signal_id="", **FORGOTTEN))
    notes = select(outcome.serial, outcome.note).where(outcome.team == ledger.team)
    quoting = [serial for serial, note in connection.execute(notes) if _quotes(note, texts)]
    connection.execute(update(tables.outcomes).where(outcome.serial.in_(quoting)).values(note=""))


def _delete(connection: Connection, insight_id: str) -> None:
    matching.unindex(connection, insight_id)
    for table in tables.metadata.tables.values():
        if "insight_id" in table.c and table is not tables.decisions:
            connection.execute(delete(table).where(table.c.insight_id == insight_id))
    with recounting(connection, insight_id):
        connection.execute(delete(tables.insights).where(tables.insights.c.id == insight_id))


def _checkpoint(ledger: Ledger) -> None:
    """SQLite's write-ahead log holds the erased pages until it is emptied."""
    with ledger.reading() as connection:
        is_sqlite = connection.dialect.name == "sqlite"
        if is_sqlite and connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            message = "Another program is reading the ledger, so its log may still hold the text."
            raise Unavailable(message, hint="Close that program, then forget it again.")
