"""What a curator may refer to, and what it may answer."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

import msgspec

from nightfold.memory.entries import Address, fingerprint
from nightfold.transcripts.turns import Speaker


class Evidence(msgspec.Struct, frozen=True):
    """Something from the day that an operation may cite. Its text is masked."""

    id: str  # starts with "v"
    text: str
    speaker: Speaker
    source: str
    conversation: str
    at: datetime


class Cite(msgspec.Struct, frozen=True):
    id: str  # of an entry, or of evidence
    quote: str


class Operation(msgspec.Struct, frozen=True):
    op: Literal["add", "reword", "merge", "supersede", "archive", "flag", "observe", "narrate"]
    entries: tuple[str, ...] = ()  # for a merge or a supersede, the survivor first
    text: str = ""
    reason: str = ""
    cites: tuple[Cite, ...] = ()
    kind: str = ""  # of an observation
    scope: str = ""
    topic: str = ""
    falsifier: str = ""
    claim: str = ""


def entry_id(address: Address) -> str:
    """An id lasts while its entry does, so `submit` needs no memory of the packet."""
    return "e" + fingerprint(address.path, address.digest, str(address.occurrence))[:7]
