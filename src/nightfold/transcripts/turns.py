"""What every reader gives, whichever agent wrote the transcript."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

import msgspec


class Turn(msgspec.Struct, frozen=True, gc=False):
    """Something typed by a person, said by the agent, or run by it."""

    id: str  # the same in a forked or resumed copy
    speaker: Literal["person", "agent", "tool"]
    text: str  # for a tool, its command
    at: datetime
    conversation: str  # a fork or a resumption belongs to the conversation that it copies
    project: str  # the folder that the agent worked in; empty if unknown
    agent: str
    error: str | None = None  # for a tool that failed, the start of what it said
