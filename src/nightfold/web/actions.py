"""What the page may ask for, and the library call that each request stands for."""

from __future__ import annotations

import msgspec

from nightfold.errors import Refused
from nightfold.proposals import Adoption
from nightfold.proposals.changes import counted, tally
from nightfold.web.subjects import Memory, Subject


class _Request(msgspec.Struct, frozen=True, tag_field="do", tag=str.lower):
    pass


class _OnProposal(_Request, frozen=True):
    proposal: str  # the one on the screen, so that nobody decides on what they have not seen


class Accept(_OnProposal, frozen=True):
    id: str


class Reject(_OnProposal, frozen=True):
    id: str


class Edit(_OnProposal, frozen=True):
    id: str
    text: str


class Choose(_OnProposal, frozen=True):
    id: str
    number: int


class Adopt(_OnProposal, frozen=True):
    pass


class Undo(_OnProposal, frozen=True):
    number: int  # named, since a second bare undo would adopt again


class Promote(_Request, frozen=True):
    id: str


class Decline(_Request, frozen=True):
    id: str


Action = Accept | Reject | Edit | Choose | Adopt | Undo | Promote | Decline


def perform(subject: Subject, action: Action) -> list[str]:
    """Carry out an action. Return what to tell the person, beyond what the page will show."""
    if isinstance(action, Promote | Decline):
        if not subject.inbox:
            raise Refused("No insights are under review here.", hint="Reload the page.")
        rule = subject.inbox.promote if isinstance(action, Promote) else subject.inbox.reject
        rule(action.id)
        return ["Insight promoted." if isinstance(action, Promote) else "Insight rejected."]
    if not subject.memory or subject.memory.proposal_id() != action.proposal:
        message = f"Proposal {action.proposal} is no longer the latest."
        raise Refused(message, hint="Review the one that replaced it.")
    return _decide(subject.memory, action)


def _decide(memory: Memory, action: Action) -> list[str]:
    match action:
        case Accept():
            memory.accept(action.id)
        case Reject():
            memory.reject([action.id])
        case Edit():
            memory.edit(action.id, action.text)
        case Choose():
            memory.choose(action.id, action.number)
        case Adopt():
            return _report(memory.adopt())
        case Undo():
            return _report(memory.undo(action.number))
    return []


def _report(adoption: Adoption) -> list[str]:
    verb, files = "Took back" if adoption.reverses else "Adopted", len(adoption.written)
    done = f"{verb} {tally(adoption.changes)} in {counted(files, 'file')}."
    skipped = [f"Skipped {s.change.kind} {s.change.id}: {s.reason}" for s in adoption.skipped]
    return [done if files else "Nothing was changed.", *skipped]
