"""The user's own SQLite or PostgreSQL database. A signal reaches it only as bound values."""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec

from nightfold.errors import BadInput, extra_hint
from nightfold.insights.signals import Signal
from nightfold.insights.truth.parameters import Parameters, parameters_of
from nightfold.insights.truth.source import Answer, Declaration, settled, shown

Row = list[tuple[str, Any]]  # empty where the query found none

# Strings, quoted names, comments and casts are matched only to be passed over.
_TOKEN = (
    r"""(?s)'[^']*'|"[^"]*"|\$\$.*?\$\$|--[^\n]*|/\*.*?\*/|::"""
    r"|:(?P<name>[^\W\d]\w*)|(?P<more>;(?!\s*(?:--[^\n]*\s*)*\Z))"
)


class _Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    database: str  # a file, or a URL
    confirms: str | tuple[str, ...] = ()
    contradicts: str | tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Query:
    pieces: tuple[str, ...]  # the SQL around the parameters
    names: tuple[str, ...]

    @classmethod
    def parse(cls, sql: str) -> Query:
        tokens = list(re.finditer(_TOKEN, sql))
        if not sql.strip() or any(token["more"] for token in tokens):
            raise ValueError("each query must be one statement")
        bound = [token for token in tokens if token["name"]]
        starts, ends = [0, *(t.end() for t in bound)], [*(t.start() for t in bound), len(sql)]
        pieces = tuple(sql[start:end] for start, end in zip(starts, ends, strict=True))
        return cls(pieces, tuple(token["name"].lower() for token in bound))


class Database:
    def __init__(self, declaration: Declaration) -> None:
        options = declaration.read(_Options)
        self.name = declaration.name
        self._queries = {True: _queries(options.confirms), False: _queries(options.contradicts)}
        if not any(self._queries.values()):
            raise ValueError("it has neither a `confirms` nor a `contradicts` query")
        self._first_row = _driver(options.database, declaration)

    def ask(self, signal: Signal) -> Answer | None:
        return settled(map(self._answer, parameters_of(signal)))

    def _answer(self, parameters: Parameters) -> Answer | None:
        for confirms, queries in self._queries.items():
            # Of several ways to ask, the first for which the signal has the fields is taken.
            if query := next((q for q in queries if parameters.keys() >= {*q.names}), None):
                row = self._first_row(query, [parameters[name] for name in query.names])
                if len(row) > 1 or (row and row[0][1]):  # `count(*)` says no with a row
                    return Answer(confirms, ", ".join(shown(*column) for column in row))
        return None


def _queries(given: str | Sequence[str]) -> list[Query]:
    return [Query.parse(sql) for sql in ([given] if isinstance(given, str) else given)]


def _driver(database: str, declaration: Declaration) -> Callable[[Query, list[Any]], Row]:
    scheme, is_url, rest = database.partition("://")
    if is_url and scheme.partition("+")[0] in ("postgres", "postgresql"):
        return _PostgreSQL(f"postgresql://{rest}", declaration.timeout).first_row
    if is_url and scheme != "sqlite":
        raise ValueError("`database` is no SQLite file and no postgresql:// URL")
    file = declaration.path(rest.removeprefix("/") if is_url else database)
    return partial(_first_sqlite_row, file, declaration.timeout)


def _first_sqlite_row(file: Path, timeout: float, query: Query, values: list[Any]) -> Row:
    deadline = monotonic() + timeout
    address = f"{file.as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True, timeout=timeout)) as connection:
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # or VACUUM INTO would make a file
        connection.set_progress_handler(lambda: monotonic() > deadline, 10_000)
        connection.create_function("mentions", 2, _mentions, deterministic=True)
        return _row(connection.execute("?".join(query.pieces), values))


class _PostgreSQL:
    def __init__(self, url: str, timeout: float) -> None:
        try:
            import psycopg
        except ModuleNotFoundError as error:
            raise BadInput("PostgreSQL needs a driver.", hint=extra_hint("postgres")) from error
        try:
            psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.ProgrammingError:  # its message would quote the password
            raise ValueError("the URL of its `database` cannot be read") from None
        self._connect = partial(psycopg.connect, url, connect_timeout=max(round(timeout), 2))
        self._lost = psycopg.OperationalError
        self._milliseconds = max(round(timeout * 1_000), 1)
        self._idle: dict[None, Any] = {}  # one connection; `pop` and `setdefault` are atomic

    def first_row(self, query: Query, values: list[Any]) -> Row:
        if connection := self._idle.pop(None, None):
            try:
                return self._run(connection, query, values)
            except self._lost:
                if not connection.closed:  # else the server dropped it while it was idle
                    raise
        return self._run(self._connect(), query, values)

    def _run(self, connection: Any, query: Query, values: list[Any]) -> Row:
        sql = "%s".join(piece.replace("%", "%%") for piece in query.pieces)
        try:
            connection.read_only = True
            connection.execute(f"SET LOCAL statement_timeout = {self._milliseconds}")
            return _row(connection.execute(sql, values))
        finally:
            if not connection.closed:
                connection.rollback()
                if self._idle.setdefault(None, connection) is not connection:
                    connection.close()


def _row(cursor: Any) -> Row:
    names = [column[0] for column in cursor.description or ()]
    return list(zip(names, cursor.fetchone() or (), strict=False))


def _mentions(text: object, phrase: object) -> bool:
    """Whether `phrase` is in `text` as whole words, whatever the case and the accents."""
    wanted = _plain(phrase)
    pattern = rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])"  # Chinese has no spaces to go by
    return bool(wanted and re.search(pattern, _plain(text)))


def _plain(value: object) -> str:
    letters = unicodedata.normalize("NFKD", "" if value is None else str(value)).casefold()
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())
