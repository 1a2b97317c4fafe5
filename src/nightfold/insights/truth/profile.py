"""A JSON or YAML file of facts about people."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from nightfold.insights.signals import Signal
from nightfold.insights.truth.fresh import Fresh, stamp_of
from nightfold.insights.truth.source import Answer, Declaration, settled, shown
from nightfold.memory.compare import Claim

_FILLER = "prefer prefers preferred preference likes favourite favorite has is profile user"
_KEYS = ("key", "field", "path")


class _Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    section: str = ""  # such as "people.{owner}"


class _Fact(NamedTuple):
    path: tuple[str, ...]
    value: object
    is_listed: bool  # a list may be incomplete, so it never contradicts

    @property
    def detail(self) -> str:
        return shown(".".join(self.path), self.value)


class Profile:
    def __init__(self, declaration: Declaration) -> None:
        options = declaration.read(_Options)
        self.name = declaration.name
        self._file, self._section = declaration.path(options.path), options.section
        self._facts = Fresh(lambda: stamp_of(self._file), self._read)

    def ask(self, signal: Signal) -> Answer | None:
        facts = self._facts_about(signal.owner)
        claims = [pair for claim in signal.claims for pair in _pairs(claim)]
        if claims and all(_named(facts, key) for key, _ in claims):
            return settled(_checked(_named(facts, key), value) for key, value in claims)
        return _stated(facts, signal)

    def describe(self, owner: str) -> list[str]:
        """Return the facts about one person, or why there are none to be had."""
        import yaml

        try:
            return [fact.detail for fact in self._facts_about(owner)]
        except (OSError, ValueError, RecursionError, yaml.YAMLError):
            return ["The profile cannot be read."]

    def _read(self) -> list[_Fact]:
        text = self._file.read_text(encoding="utf-8-sig")
        if self._file.suffix.lower() == ".json":
            return list(_facts(msgspec.json.decode(text)))
        import yaml

        return list(_facts(yaml.safe_load(text)))

    def _facts_about(self, owner: str) -> list[_Fact]:
        facts = self._facts()
        is_by_owner = any(fact.path[:1] == _path(owner) for fact in facts)
        section = _path((self._section or "{owner}" * is_by_owner).replace("{owner}", owner))
        depth = len(section)
        return [f._replace(path=f.path[depth:]) for f in facts if f.path[:depth] == section]


def _facts(value: object, path: tuple[str, ...] = (), is_listed: bool = False) -> Iterator[_Fact]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _facts(inner, path + _path(str(key)), is_listed)
    elif isinstance(value, list):
        for inner in value:
            yield from _facts(inner, path, is_listed=True)
    elif value is not None:
        yield _Fact(path, value, is_listed)


def _path(key: str) -> tuple[str, ...]:
    return tuple(re.sub(r"[\s-]+", "_", part) for part in key.casefold().split(".") if part)


def _pairs(claim: object) -> list[tuple[tuple[str, ...], object]]:
    """A claim is `{"key": "seat", "value": "aisle"}`, or just `{"seat": "aisle"}`."""
    if not isinstance(claim, dict):
        return []
    key = next((claim[name] for name in _KEYS if name in claim), None)
    fields = {key: claim["value"]} if key and "value" in claim and isinstance(key, str) else claim
    return [(fact.path, fact.value) for fact in _facts(fields)]


def _named(facts: list[_Fact], key: tuple[str, ...]) -> list[_Fact]:
    """Return the facts at `key`, which may leave out the start of a path if only one ends so."""
    ending = [fact for fact in facts if fact.path[-len(key) :] == key]
    is_clear = len({fact.path for fact in ending}) == 1
    return ending if is_clear else [fact for fact in ending if fact.path == key]


def _checked(facts: list[_Fact], value: object) -> Answer | None:
    for fact in facts:
        if fact.value == value or _plain(fact.value) == _plain(value):
            return Answer(True, fact.detail)
    return None if facts[0].is_listed else Answer(False, facts[0].detail)


def _plain(value: object) -> list[str]:
    return str(value).casefold().split()


def _stated(facts: list[_Fact], signal: Signal) -> Answer | None:
    """Confirm a title that names a fact's key and its value, and says nothing else."""
    title, filler = Claim.of_text(signal.title), _terms(f"{_FILLER} {signal.owner}")
    if title.denied or title.announces:
        return None
    said = title.terms - filler
    for fact in (fact for fact in facts if fact.path and fact.value is not False):
        value = frozenset() if fact.value is True else _terms(str(fact.value))
        key = _terms(fact.path[-1]) - filler
        is_named = key <= said and bool(value or (key and fact.value is True))
        if is_named and value <= title.terms and said <= value | _terms(" ".join(fact.path)):
            return Answer(True, fact.detail)
    return None


def _terms(text: str) -> frozenset[str]:
    return Claim(text.replace("_", " ")).terms
