"""The ledger's tables. A change here needs a migration, which a test checks."""

from __future__ import annotations

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TextClause,
    TypeDecorator,
    false,
    text,
)


class Moment(TypeDecorator[datetime]):
    """A time with a zone. SQLite keeps none, so both databases store UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData()


def _text(name: str, *, key: bool = False) -> Column[str]:
    return Column(name, Text, primary_key=key, nullable=False)


def _index_of(rows: TextClause, name: str, *columns: str) -> Index:
    return Index(name, "team", *columns, sqlite_where=rows, postgresql_where=rows)


# A database uses a partial index only for a query that repeats its condition, with no parameters.
READY = text(
    "kind = 'suggestion' AND status IN ('candidate', 'reconciled', 'surfaced')"
    " AND quiet_until IS NULL AND coalesce(outcome, 'snoozed') = 'snoozed'"
)
LAPSED = text("kind = 'suggestion' AND status = 'stale' AND classification = 'optional_residue'")

insights = Table(
    "insights",
    metadata,
    _text("id", key=True),
    _text("team"),
    _text("space"),  # see `Signal.space`
    *map(_text, ("scope", "project", "owner", "kind", "status", "classification")),
    *map(_text, ("title", "body", "action", "topic", "falsifier", "claim", "source", "author")),
    Column("tags", JSON, nullable=False),
    Column("signal", JSON, nullable=False),  # the earliest, to check it against the truth again
    Column("score", Float, nullable=False),
    Column("vouched", Boolean, nullable=False),  # a person promoted it
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("promoted_at", Moment),
    Column("expires_at", Moment),
    Column("quiet_until", Moment),  # a cooldown or a snooze
    *(Column(name, Text) for name in ("outcome", "superseded_by", "annotation")),
    _index_of(READY, "insights_by_rank", "source", "owner", "score", "created_at", "id"),
    _index_of(READY, "insights_by_expiry", "expires_at"),
    _index_of(LAPSED, "insights_by_lapse", "expires_at"),
    _index_of(text("quiet_until IS NOT NULL"), "insights_by_cooldown", "quiet_until"),
    Index("insights_by_space", "space", "kind", "status"),
    Index("insights_by_change", "team", "updated_at"),
)

# The ids of insights that were folded into another, which whoever was given one may still use.
aliases = Table(
    "aliases",
    metadata,
    _text("id", key=True),
    _text("insight_id"),
    Index("aliases_by_insight", "insight_id"),
)

sightings = Table(
    "sightings",
    metadata,
    _text("id", key=True),  # its decision's
    _text("insight_id"),
    Column("night", Date, nullable=False),
    Column("at", Moment, nullable=False),
    *map(_text, ("source", "quote", "speaker", "conversation")),
    Column("counts", Boolean, nullable=False),  # False for Nightfold's own words
    Column("wording", JSON, nullable=False),  # see `matching.Wording`
    Index("sightings_by_insight", "insight_id", "at"),
)

decisions = Table(
    "decisions",
    metadata,
    _text("id", key=True),
    *map(_text, ("team", "signal_id", "source", "status", "classification", "reason")),
    Column("insight_id", Text),
    Column("context", JSON, nullable=False),
    Column("capabilities", JSON, nullable=False),
    Column("decided_at", Moment, nullable=False),
    Index("decisions_by_insight", "insight_id"),
    Index("decisions_by_time", "team", "decided_at"),
)

outcomes = Table(
    "outcomes",
    metadata,
    Column("serial", Integer, primary_key=True),
    *map(_text, ("team", "insight_id", "outcome", "note")),
    Column("at", Moment, nullable=False),
    Index("outcomes_by_insight", "insight_id"),
)

# Kept up to date as outcomes arrive, so that ranking never counts rows.
producers = Table(
    "producers",
    metadata,
    _text("team", key=True),
    _text("source", key=True),
    *(
        Column(name, Integer, nullable=False, server_default="0")
        for name in ("accepted", "dismissed", "snoozed")
    ),
)

seats = Table(
    "seats",
    metadata,
    _text("team", key=True),
    _text("name", key=True),
    Column("is_human", Boolean, nullable=False),
    Column("note", Text, nullable=False, server_default=""),
    Column("note_saved_at", Moment),
    Column("hours", JSON(none_as_null=True)),  # this and `dreams` are the team's where null
    Column("dreams", Boolean),
    Column("dreamer", Text, nullable=False, server_default="worker"),  # or the seat's own "agent"
    Column("presence", Text, nullable=False, server_default="idle"),  # or "active"
    Column("seen_at", Moment),
)

# An inverted index of `Claim.terms`, which works alike on both databases and in every script.
postings = Table(
    "postings",
    metadata,
    _text("space", key=True),
    _text("term", key=True),
    _text("insight_id", key=True),
    Index("postings_by_insight", "insight_id"),
    sqlite_with_rowid=False,
)

terms = Table(
    "terms",
    metadata,
    _text("space", key=True),
    _text("term", key=True),
    Column("insights", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# Hashes of what a person had erased, so that it is not learned again.
forgotten = Table("forgotten", metadata, _text("team", key=True), _text("memory", key=True))

teams = Table(
    "teams",
    metadata,
    _text("team", key=True),
    Column("hours", JSON(none_as_null=True)),  # see `settings.Hours`
    Column("dreams", Boolean, nullable=False, server_default=false()),
    Column("wiki", Text),  # a clone on the server, whose remote takes the pull requests
)

tokens = Table(
    "tokens",
    metadata,
    _text("hash", key=True),
    *map(_text, ("team", "seat")),
    Column("lease", Text),  # for a dream's token
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("revoked_at", Moment),
    Index("tokens_by_seat", "team", "seat"),
)

refusals = Table(
    "refusals",
    metadata,
    Column("serial", Integer, primary_key=True),
    *map(_text, ("team", "seat", "action", "target", "reason")),
    Column("lease", Text),
    Column("at", Moment, nullable=False),
    Index("refusals_by_time", "team", "at"),
)

lanes = Table(
    "lanes",
    metadata,
    _text("team", key=True),
    _text("id", key=True),
    *map(_text, ("title", "state", "owner")),
    Column("updated_at", Moment, nullable=False),
    Index("lanes_by_owner", "team", "owner"),
)

acts = Table(
    "acts",
    metadata,
    _text("team", key=True),
    _text("id", key=True),
    *map(_text, ("lane", "seat", "kind", "text")),
    Column("answers", Text),  # the id of an ask
    Column("at", Moment, nullable=False),
    Column("night", Date, nullable=False),
    Index("acts_by_lane", "team", "lane", "at"),
    Index("acts_by_seat", "team", "seat", "at"),
)

leases = Table(
    "leases",
    metadata,
    _text("id", key=True),
    *map(_text, ("team", "seat", "state", "holder", "summary")),
    Column("night", Date, nullable=False),
    *(Column(name, Moment, nullable=False) for name in ("since", "until", "expires_at")),
    Column("ended_at", Moment),
    Index("leases_by_seat", "team", "seat", "night"),
)

digests = Table(
    "digests",
    metadata,
    _text("team", key=True),
    Column("day", Date, primary_key=True),
    Column("page", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("sent_at", Moment),
)

memory_stores = Table(
    "memory_stores",
    metadata,
    Column("serial", Integer, primary_key=True),
    *map(_text, ("id", "team", "name", "description")),
    Column("metadata", JSON, nullable=False),
    *(Column(name, Moment, nullable=False) for name in ("created_at", "updated_at")),
    Column("archived_at", Moment),
    Index("memory_stores_by_id", "id", unique=True),
    Index("memory_stores_by_age", "team", "serial"),
)

memories = Table(
    "memories",
    metadata,
    _text("id", key=True),
    *map(_text, ("store_id", "version_id")),
    Column("path", LargeBinary, nullable=False),  # bytes sort alike under every collation
    Column("created_at", Moment, nullable=False),
    Index("memories_by_path", "store_id", "path", unique=True),
)

memory_versions = Table(
    "memory_versions",
    metadata,
    Column("serial", Integer, primary_key=True),
    *map(_text, ("id", "store_id", "memory_id", "operation", "created_by")),
    Column("created_at", Moment, nullable=False),
    Column("redacted_at", Moment),
    *(Column(name, Text) for name in ("redacted_by", "path", "sha256")),
    Column("size", Integer),
    Column("content", LargeBinary),  # PostgreSQL's text cannot hold a NUL
    Index("memory_versions_by_id", "id", unique=True),
    Index("memory_versions_by_age", "store_id", "serial"),
    Index("memory_versions_by_memory", "store_id", "memory_id", "serial"),
)

dream_sessions = Table(
    "dream_sessions",
    metadata,
    _text("id", key=True),
    *map(_text, ("team", "format")),
    Column("turn_count", Integer, nullable=False),
    Column("turns", LargeBinary, nullable=False),  # masked
    Column("created_at", Moment, nullable=False),
)

dreams = Table(
    "dreams",
    metadata,
    Column("serial", Integer, primary_key=True),
    *map(_text, ("id", "team", "status", "store_id", "model")),
    *(Column(name, JSON, nullable=False) for name in ("session_ids", "inherited")),
    Column("in_place", Boolean, nullable=False),
    *(Column(name, Text) for name in ("instructions", "output_id", "error_type", "error_message")),
    *(Column(name, Integer, nullable=False) for name in ("input_tokens", "output_tokens")),
    Column("dollars", Float, nullable=False, server_default="0"),
    Column("starts", Integer, nullable=False, server_default="0"),
    Column("holder", Text),  # a worker's claim, which lasts until `held_until`
    Column("created_at", Moment, nullable=False),
    *(Column(name, Moment) for name in ("held_until", "ended_at", "archived_at")),
    Column("declined", JSON),  # ids, which outlive the record
    Column("record", LargeBinary),  # see `hosted.dreams.Record`
    Index("dreams_by_id", "id", unique=True),
    Index("dreams_by_age", "team", "serial"),
    Index("dreams_by_status", "status"),
)
