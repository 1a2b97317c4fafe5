"""Changes and conflicts as the page shows them, in the order in which they deserve attention."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from nightfold.memory.entries import Address
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals import Change, Finding, Proposal
from nightfold.proposals import changes as edits
from nightfold.proposals.overview import Group, entries_of, grouped
from nightfold.proposals.review import wording
from nightfold.web.words import Span, difference

# By what a wrong decision costs: a leak, then a false memory, then a lost one, then untidiness.
_KINDS = ("redact", "supersede", "add", "reword", "archive", "merge", "date", "move")


@dataclass(frozen=True, slots=True)
class Passage:
    verb: str
    place: str
    spans: list[Span]


@dataclass(frozen=True, slots=True)
class Card:
    change: Change
    verdict: str
    has_rule: bool
    passages: list[Passage]
    wording: str | None


@dataclass(frozen=True, slots=True)
class Notice:
    """A finding, with the entries that it is about."""

    finding: Finding
    verdict: str
    sides: list[Passage]
    chosen: int | None  # the side that survives, from 1


def ranked(proposal: Proposal, snapshot: Snapshot) -> list[tuple[Group, list[Card]]]:
    """What needs a person comes first; within a group, what touches a rule, then the best cited."""

    def urgency(group: Group) -> tuple[bool, int]:
        kind = group.changes[0].kind
        return not group.needs_review, _KINDS.index(kind) if kind in _KINDS else len(_KINDS)

    groups = sorted(grouped(list(proposal.changes)), key=urgency)
    return [(group, _cards(group, proposal, snapshot)) for group in groups]


def notices(proposal: Proposal, snapshot: Snapshot) -> list[Notice]:
    survivors = {
        frozenset(change.entries): change.entries[0]
        for change in proposal.changes
        if change.kind == "supersede" and change.entries and change.id not in proposal.rejected
    }
    found = []
    for finding in proposal.findings:
        survivor = survivors.get(frozenset(finding.entries))
        chosen = finding.entries.index(survivor) + 1 if survivor else None
        verdict = "dismissed" if finding.id in proposal.rejected else "open"
        found.append(
            Notice(finding, "settled" if chosen else verdict, _sides(finding, snapshot), chosen)
        )
    return found


def _cards(group: Group, proposal: Proposal, snapshot: Snapshot) -> list[Card]:
    cards, shown = [], set[edits.Edit]()
    for change in group.changes:
        # Moves to one file share their pointer, which is worth reading once.
        fresh = [edit for edit in change.edits if edit not in shown]
        shown.update(fresh)
        passages = [passage for edit in fresh for passage in _passages(edit, snapshot)]
        has_rule = any(is_rule(snapshot, entry) for entry in entries_of(change, snapshot))
        verdict = _verdict(change, proposal)
        cards.append(Card(change, verdict, has_rule, passages, wording(change, snapshot)))
    return sorted(cards, key=lambda card: (not card.has_rule, -len(card.change.citations)))


def _verdict(change: Change, proposal: Proposal) -> str:
    if change.id in proposal.adopted:
        return "adopted"
    if change.id in proposal.rejected:
        return "rejected"
    if change.id in proposal.accepted:
        return "accepted"
    return "safe" if change.safe else "open"


def _passages(edit: edits.Edit, snapshot: Snapshot) -> Iterator[Passage]:
    match edit:
        case edits.Add():
            yield Passage("adds", edit.path, [Span("ins", edit.text)])
        case edits.Move():
            text = "\n".join(_text(address, snapshot) for address in edit.entries)
            yield Passage("moves", _place(edit.entries[0]), [Span("same", text)])
        case edits.Rewrite():
            old = _text(edit.entry, snapshot)
            yield Passage("rewrites", _place(edit.entry), difference(old, edit.applied_to(old)))
        case edits.Retire():
            yield from _retirement(edit, snapshot)
        case edits.RetireFile():
            yield Passage("archives", edit.path, [Span("del", _file(edit.path, snapshot))])
        case edits.Regenerate():
            yield Passage("writes", edit.path, difference(_file(edit.path, snapshot), edit.text))
        case edits.Redact():
            yield Passage("erases", edit.path, [Span("same", "A secret, which is never shown.")])


def _retirement(edit: edits.Retire, snapshot: Snapshot) -> Iterator[Passage]:
    old = _text(edit.entry, snapshot)
    new = _text(edit.successor, snapshot) if edit.successor else ""
    spans = difference(old, new)
    gone = [Span("del", old)] if old == new else [span for span in spans if span.mark != "ins"]
    yield Passage("archives", _place(edit.entry), gone)
    if edit.successor:
        yield Passage("keeps", _place(edit.successor), [s for s in spans if s.mark != "del"])


def _sides(finding: Finding, snapshot: Snapshot) -> list[Passage]:
    """Each side of a conflict, with the words marked that its neighbour lacks."""
    if finding.kind != "conflict":
        return []
    texts = [_text(address, snapshot) for address in finding.entries]
    return [
        Passage(
            "", _place(address), [s for s in difference(texts[n - 1], texts[n]) if s.mark != "del"]
        )
        for n, address in enumerate(finding.entries)
    ]


def _text(address: Address, snapshot: Snapshot) -> str:
    entry = snapshot.find(address)
    return entry.text if entry else ""


def _file(path: str, snapshot: Snapshot) -> str:
    return snapshot.files.get(path, b"").decode(errors="replace")


def _place(address: Address) -> str:
    return f"{address.path}:{address.line}"
