"""Sources of truth: what is known already, asked read-only."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from nightfold.insights.insight import Capability
from nightfold.insights.signals import Signal


@dataclass(frozen=True, slots=True)
class Answer:
    confirms: bool  # False: it contradicts the signal
    detail: str


class Source(Protocol):
    name: str

    def ask(self, signal: Signal) -> Answer | None: ...


@dataclass(frozen=True, slots=True)
class Check:
    """What the sources said of one signal."""

    status: Literal["suppressed", "stale"] | None = None  # None where nothing settles it
    reason: str = ""
    context: tuple[str, ...] = ()
    capabilities: dict[str, Capability] = field(default_factory=dict)


def load_sources(declared: Sequence[Mapping[str, Any]]) -> list[Source]:
    return []


def consult(sources: Sequence[Source], signal: Signal, *, skip: bool = False) -> Check:
    return Check()
