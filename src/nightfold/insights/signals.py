"""Signals: anything noticed, by any producer. Validated here, once, and masked on the way in."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from nightfold.errors import BadInput
from nightfold.memory.entries import fingerprint
from nightfold.memory.project import Project
from nightfold.memory.secrets import mask

LARGEST = 64_000  # bytes of JSON
DEEPEST = 12  # levels of nesting
DREAMING = "dreaming"  # the source of Nightfold's own observations
ME = "me"  # the owner of what is learned for a team of one
ANYONE = ("both", "unknown")  # owners whose insights every reader may get
NEVER = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)  # the latest expiry

_SHAPE = "Correct it and send it again."

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=300)]
Scope = Literal["project", "user", "team"]
InsightKind = Literal["suggestion", "lesson"]


class RawContext(msgspec.Struct, frozen=True):
    kind: str = ""
    title: Annotated[str, msgspec.Meta(max_length=2_000)] = ""
    summary: str = ""
    suggested_action: str = ""
    score: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.7
    expires_at: datetime | None = None


class Signal(msgspec.Struct, frozen=True, kw_only=True):
    signal_id: Name  # stable at its source
    source: Name
    actor: Name = "unknown"  # who sent it, and whose it is unless it names an owner
    addressee: Annotated[str, msgspec.Meta(max_length=300)] = msgspec.field(
        default="", name="owner"
    )
    raw_context: RawContext
    created_at: datetime
    domain_hints: tuple[str, ...] = ()
    claims: tuple[Any, ...] = ()
    source_refs: tuple[Any, ...] = ()
    scope: Scope = "user"
    project: str = ""  # for the scope "project"
    topic: str = ""
    falsifier: str = ""
    claim: Literal["defect", "other"] = "other"
    extra: dict[str, Any] = {}  # the other fields of `raw_context`, for sources of truth

    @property
    def title(self) -> str:
        return " ".join((self.raw_context.title.strip() or self.raw_context.summary[:300]).split())

    @property
    def kind(self) -> InsightKind:
        return "lesson" if self.raw_context.kind.casefold() == "lesson" else "suggestion"

    @property
    def owner(self) -> str:
        return "both" if self.scope == "team" else (self.addressee or self.actor).casefold()

    def space(self, team: str) -> str:
        """Signals meet only within a space, so one project's lesson never lands in another."""
        return space_of(team, self.scope, self.project, self.owner)


class Provenance(msgspec.Struct, frozen=True):
    """What only Nightfold's own readers may say of a signal. No JSON field sets it."""

    speaker: str = ""  # "person" where a person typed the quote
    conversation: str = ""
    quote: str = ""
    supersedes: str = ""  # an insight that it corrects, and so does not repeat
    is_deliberate: bool = False  # it was saved on purpose, so no withdrawal keeps it away


def space_of(team: str, scope: Scope, project: str, owner: str) -> str:
    return fingerprint(team, scope, project if scope == "project" else "", owner)


def read_signal(given: Mapping[str, Any] | bytes | str, now: datetime) -> Signal:
    """Return a signal from its JSON or its fields. Raises `BadInput`, which names the field."""
    try:
        line = given if isinstance(given, bytes | str) else msgspec.json.encode(given)
        line = line.encode(errors="replace") if isinstance(line, str) else line
        if len(line) > LARGEST:
            hint = "Send a summary, and put a reference to the rest in `source_refs`."
            raise BadInput(f"The signal is over the limit of {LARGEST:,} bytes.", hint=hint)
        if isinstance(given, Mapping):  # encoding has turned a NaN into null
            _check_numbers(given)
        fields = _cleaned(_decoded(line), depth=0)
        signal = msgspec.convert(_spelled_out(fields, now), Signal, strict=False)
    except (ValueError, TypeError, RecursionError, msgspec.MsgspecError) as error:
        raise BadInput(f"The signal is malformed: {error}.", hint=_SHAPE) from error
    if not signal.title:
        raise BadInput("The signal has no `raw_context.title` or `.summary`.", hint=_SHAPE)
    if signal.scope == "project" and not signal.project:
        return msgspec.structs.replace(signal, project=Project(Path.cwd(), None).key)
    return signal


def moment(written: object, usual_time: time = time(12), last_year: int = 8999) -> datetime | None:
    """Read an ISO 8601 date or time. One without a zone is local.

    A bare date is taken at noon, so that it names that night under most working hours.
    """
    text = str(written).strip().upper()
    try:
        found = datetime.fromisoformat(text + f"T{usual_time}" * (len(text) <= 10))
    except ValueError:
        return None
    if not 1970 < found.year <= last_year:
        return None
    if found.year == NEVER.year:  # in most zones, converting it would overflow
        return NEVER
    return found if found.tzinfo else found.astimezone()


def _decoded(line: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except msgspec.DecodeError:
        # Python's own encoder writes NaN, which is no JSON, and its decoder can say where.
        with suppress(json.JSONDecodeError):
            _check_numbers(json.loads(line))
        raise


def _check_numbers(value: object, path: str = "$") -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"`{mask(path)}` is {value}, which is no finite number")
    if isinstance(value, Mapping):
        for name, item in value.items():
            _check_numbers(item, f"{path}.{name}")
    elif isinstance(value, list | tuple):
        for place, item in enumerate(value):
            _check_numbers(item, f"{path}[{place}]")


def _cleaned(value: Any, depth: int) -> Any:
    """Mask secrets, drop nulls, and take out the NUL that PostgreSQL cannot store."""
    if depth > DEEPEST:
        raise ValueError(f"it is nested more than {DEEPEST} levels deep")
    if isinstance(value, str):
        return mask(value.replace("\0", ""))
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_cleaned(k, 0): _cleaned(v, depth + 1) for k, v in value.items() if v is not None}
    return value


def _spelled_out(fields: dict[str, Any], now: datetime) -> dict[str, Any]:
    """Accept what scripts really send: a numeric id, stray spaces, any ISO 8601 time."""
    if isinstance(context := fields.get("raw_context"), dict):
        fields |= _gathered(context, fields)
    for name in ("signal_id", "source", "actor", "owner", "scope", "claim"):
        if type(fields.get(name)) in (str, int):
            text = str(fields[name]).strip()
            fields[name] = text if name == "signal_id" else text.casefold()
    if fields.get("actor") == "":
        del fields["actor"]
    fields["created_at"] = _required(moment(fields.get("created_at", now)), "created_at")
    return fields


def _gathered(context: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    """The owner and the fields of `raw_context` may stand inside it or beside it. Inside wins."""
    known = RawContext.__struct_fields__
    context = {name: fields[name] for name in known if name in fields} | context
    if expiry := context.pop("expires_at", None):
        context["expires_at"] = _required(moment(expiry, time.max, NEVER.year), "expires_at")
    return {
        "raw_context": context,
        "owner": context.get("owner") or fields.get("owner", ""),
        "extra": {name: value for name, value in context.items() if name not in known},
    }


def _required(found: datetime | None, field: str) -> datetime:
    if found is None:
        raise ValueError(f"`{field}` is no ISO 8601 time, such as 2026-03-30T09:00Z")
    return found
