"""A page starts at a key, so rows that come or go between two pages shift nothing."""

from __future__ import annotations

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Select

from nightfold.errors import BadInput

Item = TypeVar("Item")
Key = TypeVar("Key")


@dataclass(frozen=True)
class Page(Generic[Item]):
    data: list[Item]
    next_page: str | None


@dataclass(frozen=True, slots=True)
class Window:
    """Which page is wanted."""

    limit: int = 20
    page: str | None = None  # an earlier page's `next_page`

    def start(self, read: Callable[[str], Key]) -> Key | None:
        """Return the key of the first item. `read` raises `ValueError` for another list's."""
        if not self.page:
            return None
        try:
            return read(base64.b64decode(self.page, b"-_", validate=True).decode())
        except ValueError as error:
            hint = "Send the `next_page` of the page before, unchanged."
            raise BadInput("That is no page of this list.", hint=hint) from error


def cursor(key: str) -> str:
    return base64.urlsafe_b64encode(key.encode()).decode()


def newest_first(
    connection: Connection,
    query: Select[Any],
    serial: ColumnElement[int],
    window: Window,
    build: Callable[[Row[Any]], Item],
) -> Page[Item]:
    """Return one page of a query that selects `serial`."""
    if (start := window.start(_serial)) is not None:
        query = query.where(serial <= start)
    rows = connection.execute(query.order_by(serial.desc()).limit(window.limit + 1)).all()
    following = cursor(str(rows[-1]._mapping[serial])) if len(rows) > window.limit else None
    return Page([build(row) for row in rows[: window.limit]], following)


def _serial(key: str) -> int:
    if not 0 <= (serial := int(key)) < 2**31:
        raise ValueError("no row has such a serial")
    return serial
