"""The ledger: SQLite by default, PostgreSQL by URL. It knows tables, and nothing of their use."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Connection,
    Engine,
    RowMapping,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import (
    ArgumentError,
    DatabaseError,
    DataError,
    IntegrityError,
    OperationalError,
    ProgrammingError,
)

from nightfold import settings
from nightfold.errors import BadInput, Unavailable, extra_hint

REVISION = "0001"  # the latest migration; a test keeps it true
ALONE = "local"  # the team of one
BUSY_WAIT = 60  # seconds that a writer waits for the others


@dataclass(frozen=True, slots=True)
class Ledger:
    """One team's view of a database. Every query names `team`, or a key made from it."""

    engine: Engine
    team: str = ALONE

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that no other writer of this team overlaps."""
        with self._explained(), self.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                key = zlib.crc32(f"nightfold {self.team}".encode()) >> 1
                connection.execute(select(func.pg_advisory_xact_lock(key)))
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DataError, IntegrityError, ProgrammingError):
            raise  # a fault of ours, which should be seen as one
        except DatabaseError as error:
            cause = str(error.orig).strip().splitlines()[0]
            message = f"The ledger at {self.engine.url.render_as_string()} failed: {cause}."
            hint = "Check its disk or server; if it is damaged, restore it or move it away."
            raise Unavailable(message, hint=hint) from error


def open_ledger(url: str | None = None, *, team: str = ALONE) -> Ledger:
    """Open the ledger at `url`, or that of the settings, and bring its schema up to date."""
    if not (url := url or settings.ledger_url()):
        settings.home().mkdir(mode=0o700, parents=True, exist_ok=True)
        settings.ledger_file().touch(mode=0o600)
        url = f"sqlite:///{settings.ledger_file()}"
    return Ledger(_engine(url), team)


def fields_of(row: RowMapping) -> dict[str, Any]:
    """Return a row with plain strings for keys, as `msgspec.convert` wants them."""
    return {str(name): value for name, value in row.items()}


def upsert(connection: Connection, table: Table) -> Any:
    """Return an insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


@cache
def _engine(url: str) -> Engine:
    engine = _connect(url)
    ledger = Ledger(engine, team="")
    with ledger.reading() as connection:
        is_current = _revision(connection) == REVISION
        if not is_current and connection.dialect.name == "sqlite":
            with suppress(OperationalError):  # another process is doing the same
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    if not is_current:
        with ledger.writing() as connection:
            _migrate(connection)
    return engine


def _connect(url: str) -> Engine:
    hint = "Give sqlite:///FILE or postgresql://USER@HOST/NAME."
    try:
        address = make_url(url)
    except (ArgumentError, ValueError) as error:
        raise BadInput("The ledger's URL cannot be read.", hint=hint) from error
    if address.get_backend_name() == "sqlite":
        engine = create_engine(address, connect_args={"timeout": BUSY_WAIT}, hide_parameters=True)
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    if address.get_backend_name() not in ("postgres", "postgresql"):
        raise BadInput(f"A ledger cannot be kept in {address.get_backend_name()}.", hint=hint)
    try:
        address = address.set(drivername="postgresql+psycopg")
        options = {"connect_timeout": 10}
        return create_engine(
            address, connect_args=options, pool_pre_ping=True, hide_parameters=True
        )
    except ModuleNotFoundError as error:
        raise BadInput("PostgreSQL needs a driver.", hint=extra_hint("postgres")) from error


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `writing` begins its own transactions
    # What is deleted is overwritten, or `forget` would leave it in the file.
    connection.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = FULL")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if (_revision(connection) or "") > REVISION:
        raise BadInput("The ledger was written by a newer Nightfold.", hint="Upgrade Nightfold.")
    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, REVISION)
