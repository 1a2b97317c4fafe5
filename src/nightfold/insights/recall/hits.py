"""What recall answers."""

from __future__ import annotations

from typing import Any

import msgspec

from nightfold.insights.insight import Sighting


class Hit(msgspec.Struct, frozen=True, kw_only=True):
    """An entry, which has a `path` and `line`, or an insight, which has an id and sightings."""

    text: str
    source: str  # "path:line" or "insight ID"
    status: str  # "current", "superseded" or "archived" for an entry; an insight's own
    current: bool
    path: str | None = None
    line: int | None = None
    headings: tuple[str, ...] = ()
    insight_id: str | None = None
    sightings: tuple[Sighting, ...] = ()
    note: str | None = None  # why it was retired, or how it was annotated
    found_by: tuple[str, ...] = ()  # "text", "meaning" or both


class Recollection(msgspec.Struct, frozen=True):
    hits: tuple[Hit, ...] = ()
    text_only: str | None = None  # why meaning was not searched
    waiting: int = 0  # texts that have no vector yet, which only full text can find

    def as_json(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))
