"""Nightfold's own folder, and the settings in it. None is needed to start."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from nightfold.errors import BadInput
from nightfold.home import home_folder


class StoreSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Standing choices for one store, such as its `--layout` and `--budget`."""

    layout: str | None = None
    budget: str | int | None = None
    rollups: bool = False  # write them although the store has no folder for them yet
    adopt: Literal["off", "safe"] | None = None  # by default as `Settings.adopt` says


class Hours(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Working hours. A shift that ends at or before its start runs overnight."""

    zone: str | None = None  # by default the machine's
    days: tuple[str, ...] = ("mon", "tue", "wed", "thu", "fri")  # on which a shift starts
    start: Any = "09:00"  # text or a TOML time, a union that msgspec cannot decode
    end: Any = "18:00"


class Schedule(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """When a dream is due."""

    min_hours: Annotated[float, msgspec.Meta(ge=0, le=100_000)] = 24
    min_conversations: Annotated[int, msgspec.Meta(ge=0)] = 5
    backstop: Any = "03:00"  # text, a TOML time, or false
    cron: str | None = None  # replaces the three above
    zone: str | None = None  # by default that of the working hours, or else the machine's
    outside_hours: bool = True
    live_minutes: Annotated[float, msgspec.Meta(ge=0, le=100_000)] = 30
    pending_days: Annotated[float, msgspec.Meta(ge=0, le=100_000)] = 7
    runs_per_night: Annotated[int, msgspec.Meta(ge=0)] = 1


class Price(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Dollars for a million tokens."""

    input: Annotated[float, msgspec.Meta(ge=0)]
    output: Annotated[float, msgspec.Meta(ge=0)]


class CuratorSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Which models a dream may ask, and how much."""

    models: tuple[str, ...] = ()
    keys: dict[str, tuple[str, ...]] = {}  # names of variables, by provider, address or model
    base_urls: dict[Literal["anthropic", "openai", "gemini", "ollama"], str] = {}
    free: tuple[str, ...] = ()  # models and key variables
    free_only: bool = False
    prices: dict[str, Price] = {}
    max_calls: Annotated[int, msgspec.Meta(ge=0)] = 12
    max_tokens: Annotated[int, msgspec.Meta(ge=0)] = 250_000
    max_seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 900
    max_dollars: Annotated[float, msgspec.Meta(ge=0)] = 5  # for a night, not a dream
    call_seconds: Annotated[float, msgspec.Meta(gt=0)] = 300
    reply_tokens: Annotated[int, msgspec.Meta(gt=0)] = 8_000
    prompt: str | None = None  # a file that replaces the built-in prompt

    def __post_init__(self) -> None:
        for name, variables in self.keys.items():
            # The value stays out of the message: it may be a key, pasted by mistake.
            if not all(re.fullmatch("[A-Z_][A-Z0-9_]*", variable) for variable in variables):
                raise ValueError(f"the keys of {name!r} must be upper-case names of variables")


class NotifySettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Apprise URLs. They often hold a token, so none is ever shown."""

    digest: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()


class ServerSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What one server process takes from its clients."""

    max_body_bytes: Annotated[int, msgspec.Meta(gt=0)] = 1_048_576
    requests_per_minute: Annotated[int, msgspec.Meta(gt=0)] = 6_000  # for each token
    bad_tokens_per_minute: Annotated[int, msgspec.Meta(gt=0)] = 120  # from each address


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    rule_patterns: tuple[str, ...] = ()
    stores: dict[str, StoreSettings] = {}
    ledger: str | None = None  # a database URL
    hours: Hours | None = None
    schedule: Schedule = Schedule()
    adopt: Literal["off", "safe"] = "off"  # for the stores that git does not track
    truth: tuple[dict[str, Any], ...] = ()  # each kind of source checks its own table
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"  # a name, a folder, or "none"
    curator: CuratorSettings = msgspec.field(default_factory=CuratorSettings)
    notify: NotifySettings = NotifySettings()
    server: ServerSettings = ServerSettings()

    def __post_init__(self) -> None:
        for pattern in self.rule_patterns:
            try:
                re.compile(pattern)
            except (re.error, OverflowError) as error:
                raise ValueError(f"the rule pattern {pattern!r} is invalid ({error})") from error
        for name in self.stores:
            if not os.path.isabs(os.path.expanduser(name)):
                raise ValueError(f"the store {name!r} is not an absolute path or one under ~")

    def of_store(self, path: Path) -> StoreSettings:
        """Return the table for the store at `path`, by whichever of its names it is listed."""
        for name, table in self.stores.items():
            if os.path.realpath(os.path.expanduser(name)) == os.path.realpath(path):
                return table
        return StoreSettings()


def home() -> Path:
    """Return the folder of Nightfold's state. It may not exist yet."""
    return Path(home_folder())


def ledger_url() -> str | None:
    """Return the database that the user named, if any."""
    return os.environ.get("NIGHTFOLD_LEDGER") or load().ledger


def ledger_file() -> Path:
    return home() / "ledger.sqlite"


def has_ledger() -> bool:
    """Whether there is one to open. Without one, a dream need not even load its libraries."""
    return bool(ledger_url()) or ledger_file().exists()


def load() -> Settings:
    path = home() / "config.toml"
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Settings)
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}."
        raise BadInput(message, hint="Make it a file that you may read.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text.", hint="Save it as UTF-8.") from error
    except msgspec.DecodeError as error:
        raise BadInput(f"Cannot use {path}: {error}.", hint="Correct or remove that.") from error
