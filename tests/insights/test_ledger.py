import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from nightfold.errors import BadInput, Unavailable
from nightfold.ledger import open_ledger, tables


def test_the_migrations_build_exactly_the_tables(ledger):
    with ledger.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_the_default_ledger_is_the_owners_alone(home):
    open_ledger()
    assert (home / "nightfold/ledger.sqlite").stat().st_mode & 0o077 == 0


def test_a_damaged_ledger_is_named_with_a_next_step(home):
    (home / "bad.sqlite").write_text("not a database" * 100)
    with pytest.raises(Unavailable, match=r"bad\.sqlite failed.*restore it"):
        open_ledger(f"sqlite:///{home / 'bad.sqlite'}")


def test_another_database_is_refused():
    with pytest.raises(BadInput, match="cannot be kept in mysql"):
        open_ledger("mysql://localhost/memory")
