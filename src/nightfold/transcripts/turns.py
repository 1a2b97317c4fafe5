"""What every reader gives, whichever agent wrote the transcript."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

import msgspec

Speaker = Literal["person", "agent", "tool"]


class Turn(msgspec.Struct, frozen=True, gc=False):
    """Something typed by a person, said by the agent, or run by it."""

    id: str  # the same in a forked or resumed copy
    speaker: Speaker
    text: str  # for a tool, its command
    at: datetime
    conversation: str  # a fork or a resumption belongs to the conversation that it copies
    project: str  # the folder that the agent worked in; empty if unknown
    agent: str
    error: str | None = None  # for a tool that failed, the start of what it said


class Usage(msgspec.Struct, frozen=True, gc=False):
    """The tokens of one reply of a model."""

    id: str
    at: datetime
    model: str
    subagent: str  # its type, "subagent" if that is not recorded, or empty for the main agent
    input_tokens: int  # with those read from a cache or written to it
    output_tokens: int


class Call(msgspec.Struct, frozen=True, gc=False):
    """A shell command whose result is still to come."""

    command: str
    at: datetime


class Cursor(msgspec.Struct, omit_defaults=True):
    """How far a transcript was read, and what a reader must know to go on from there."""

    stamp: str = ""  # of the file, once it was read to its end
    offset: int = 0
    seal: int = 0  # a checksum of what was read, to notice another file under the same name
    format: str = ""
    problem: str = ""  # the last one reported
    strange: int | None = 0  # records without a message; None once one was understood
    conversation: str = ""
    aliases: list[str] = []  # ids by which a fork or a subagent may refer to the conversation
    project: str = ""
    unattended: bool = False  # a program writes the prompts
    count: int = 0  # of turns that have no id of their own
    following: int = 0  # commands still wanted after the last failure
    calls: dict[str, Call] = {}
    given: list[str] = []  # turn ids, for transcripts that are rewritten and so read whole


class Batch(msgspec.Struct, frozen=True):
    """Store `turns`, and only then `cursor` under `key`."""

    key: str
    turns: list[Turn]
    cursor: Cursor
    problem: str | None = None
