"""Turn the `[[truth]]` tables of the settings into sources. Nothing is opened here."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote

import msgspec

from nightfold import settings
from nightfold.errors import BadInput
from nightfold.insights.signals import Signal
from nightfold.insights.truth.consulting import Watched
from nightfold.insights.truth.source import TIMEOUT, Declaration, Source, is_secret

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "nightfold.truth"
BUILT_IN = {
    "memory": "nightfold.insights.truth.memory:Memory",
    "profile": "nightfold.insights.truth.profile:Profile",
    "repository": "nightfold.insights.truth.repository:Checkout",
    "sql": "nightfold.insights.truth.sql:Database",
}

_HINT = "Correct its [[truth]] table in config.toml."
_PASSWORD = r"://[^:/@]*:([^/]+)@|password=([^&\s]+)"


class _Common(msgspec.Struct, frozen=True):
    """The keys that every kind has."""

    kind: str
    name: str = ""
    enabled: bool = True
    timeout: Annotated[float, msgspec.Meta(gt=0, le=600)] = TIMEOUT
    kinds: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    title: str = ""  # a pattern

    def __post_init__(self) -> None:
        try:
            re.compile(self.title)
        except (re.error, OverflowError) as error:
            raise ValueError(f"`title` is no regular expression ({error})") from error

    def concerns(self, signal: Signal) -> bool:
        return (
            _admits(self.kinds, signal.raw_context.kind, signal.kind)
            and _admits(self.domains, *signal.domain_hints)
            and _admits(self.owners, signal.owner)
            and _admits(self.projects, signal.project)
            and re.search(self.title, signal.title, re.IGNORECASE) is not None
        )


def load_sources(declared: Sequence[Mapping[str, Any]]) -> list[Source]:
    """Return the sources, in order. Raises `BadInput`.

    The same table gives the same source again, with what it has read and whether it is resting.
    """
    sources: dict[str, Source] = {}
    for number, table in enumerate(declared, start=1):
        name = str(table.get("name") or table.get("kind", number))
        if name in sources and not table.get("name"):
            name = f"{name} {number}"
        if name in sources or name == "search":  # a decision lists the search beside the sources
            raise BadInput(f"The name {name!r} of a source of truth is taken.", hint=_HINT)
        try:
            sources[name] = _source(name, msgspec.json.encode(dict(table)), settings.home())
        except (ValueError, ImportError, msgspec.ValidationError) as error:
            message = f"Cannot use the source of truth {name!r}: {error}."
            raise BadInput(message, hint=_HINT) from error
    return list(sources.values())


@lru_cache(maxsize=256)
def _source(name: str, encoded: bytes, home: Path) -> Source:
    table = msgspec.json.decode(encoded)
    common = msgspec.convert(table, _Common)
    if not common.enabled:
        return Watched(name, None)
    options = {key: value for key, value in table.items() if key not in _Common.__struct_fields__}
    source = _entry_point(common.kind).load()(Declaration(name, options, home, common.timeout))
    return Watched(name, source, common.timeout, common.concerns, tuple(_secrets(options)))


def _entry_point(kind: str) -> EntryPoint:
    from importlib.metadata import EntryPoint, entry_points

    if kind in BUILT_IN:  # spares a scan of every installed package
        return EntryPoint(kind, BUILT_IN[kind], GROUP)
    installed = entry_points(group=GROUP)
    if kind not in installed.names:
        known = ", ".join(sorted({*BUILT_IN, *installed.names}))
        raise ValueError(f"its kind {kind!r} is none of {known}")
    return installed[kind]


def _admits(wanted: Sequence[str], *given: str) -> bool:
    return not wanted or not {*map(str.casefold, wanted)}.isdisjoint(map(str.casefold, given))


def _secrets(options: Mapping[str, Any]) -> Iterator[str]:
    for key, value in options.items():
        if value and is_secret(key):
            yield str(value)
        for password in map("".join, re.findall(_PASSWORD, str(value))):
            yield from (password, unquote(password))
