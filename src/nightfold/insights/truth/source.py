"""What a source of truth is, and what it is made from."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

import msgspec

from nightfold.insights.signals import Signal
from nightfold.memory.secrets import REDACTED

TIMEOUT = 2.0  # seconds

_SECRET_NAME = r"(?i)pass(?:word|wd|phrase|code)|secret|token|(?:api|private).?key|cvv|\bpin\b"

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Answer:
    confirms: bool  # False: it contradicts the signal
    detail: str


class Source(Protocol):
    name: str

    def ask(self, signal: Signal) -> Answer | None:
        """Return `None` where the source does not settle it. May be called from any thread."""


@dataclass(frozen=True, slots=True)
class Declaration:
    """One `[[truth]]` table. An entry point takes it and returns a `Source`."""

    name: str
    options: Mapping[str, Any] = field(repr=False)  # all but the keys that every kind has
    home: Path
    timeout: float = TIMEOUT

    def read(self, shape: type[T]) -> T:
        """Return the options as a `msgspec.Struct`. A misfit is reported as a bad declaration."""
        return msgspec.convert(self.options, shape)

    def path(self, written: str) -> Path:
        return Path(os.path.abspath(self.home / os.path.expanduser(written)))


def settled(answers: Iterable[Answer | None]) -> Answer | None:
    """Sum up the answers to a signal's claims: one false claim, or all of them true."""
    given = list(answers)
    for answer in given:
        if answer and not answer.confirms:
            return answer
    details = dict.fromkeys(answer.detail for answer in given if answer)
    return Answer(True, "; ".join(details)) if given and all(given) else None


def is_secret(name: str) -> bool:
    return re.search(_SECRET_NAME, name.replace("_", " ")) is not None


def shown(name: str, value: object) -> str:
    """A password may look like any word, so it is known by the name of its field."""
    return f"{name}={REDACTED if is_secret(name) else value}"
