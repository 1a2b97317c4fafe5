"""Which entries bind the agent, and how firmly."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from weakref import WeakKeyDictionary

import msgspec

from nightfold.memory import frontmatter
from nightfold.memory.entries import STATEMENTS, Document, Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.clauses import clauses, prose, without_code, without_quotations
from nightfold.memory.wording.genre import is_bare_report
from nightfold.memory.wording.phrases import CUE_ENDINGS
from nightfold.memory.wording.vocabulary import Sign, signs

_PIN_COMMENT = re.compile(r"<!--\s*pin(?:ned)?\s*-->", re.IGNORECASE)
_TASK = re.compile(r"^[ \t]*(?:[-*+•] +|\d{1,3}[.)] +)?\[[ xX]\] .*", re.MULTILINE)
_ADVICE_MARK = re.compile(r"[⚠⛔🚫❗💡]")
_ARROW = re.compile(r"→|->")
_WORDED = STATEMENTS | {Kind.HEADING, Kind.LEAD}


class Force(IntEnum):
    NONE = 0
    GUIDANCE = 1  # probably advice, not surely a rule
    RULE = 2
    PINNED = 3  # marked by the owner


def force(snapshot: Snapshot, entry: Entry) -> Force:
    """Return how firmly a block binds the agent, by its words, its headings and its file."""
    document = snapshot.document(entry.path)
    file = _file(document) if document else _File()
    if _is_pinned(entry, file, snapshot.layout.rule_patterns):
        return Force.PINNED
    if entry.kind not in _WORDED:
        return Force.NONE
    if file.is_feedback and entry.kind in STATEMENTS:
        return Force.RULE
    place = _place(entry.parents if entry.kind in STATEMENTS else (*entry.parents, entry), file)
    if entry.kind is Kind.CODE and not entry.text.lstrip().startswith(("`", "~")):
        return place.floor  # indented code has no fence to know it by
    if place.floor and is_bare_report(entry):
        place = _Place()  # no heading makes a rule of "Merged PR #12"
    return _read(entry.text).force(place)


def is_rule(snapshot: Snapshot, entry: Entry) -> bool:
    return force(snapshot, entry) >= Force.RULE


def force_of_text(text: str) -> Force:
    """Return the force of the words alone, with no headings or file around them."""
    return Force.PINNED if _has_pin(text) else _read(text).force(_Place())


class _Place(msgspec.Struct, frozen=True):
    """What the headings and leads above an entry say about it."""

    floor: Force = Force.NONE
    is_todo: bool = False


class _Wording(msgspec.Struct, frozen=True):
    """What an entry says. Orders are kept apart, since in a to-do list they bind nobody."""

    stated: Force
    ordered: Force
    is_task: bool

    def force(self, place: _Place) -> Force:
        if self.is_task:
            return Force.NONE
        return max(self.stated, place.floor, Force.NONE if place.is_todo else self.ordered)


@lru_cache(maxsize=1 << 17)  # every draft of an index asks about the same entries again
def _read(text: str) -> _Wording:
    if text.endswith(CUE_ENDINGS):
        return _Wording(Force.NONE, Force.NONE, is_task=False)
    text = without_code(text)
    is_task = _TASK.fullmatch(text) is not None
    stated = Force.GUIDANCE if _ADVICE_MARK.search(text) else Force.NONE
    ordered = Force.NONE
    for found in _signs_by_clause(prose(_TASK.sub("", text))):
        if Sign.RULE in found:
            return _Wording(Force.RULE, ordered, is_task)
        if Sign.ADVICE in found:
            stated = Force.GUIDANCE
        if Sign.ORDER in found:
            ordered = max(ordered, Force.RULE if Sign.STANDING in found else Force.GUIDANCE)
    if len(_ARROW.findall(text)) > 1:
        ordered = max(ordered, Force.GUIDANCE)
    return _Wording(stated, ordered, is_task)


def _signs_by_clause(text: str) -> Iterator[set[Sign]]:
    """Quotations count only beside a speaker, and a to-do label voids the clause after it."""
    unquoted = without_quotations(text)
    found = [signs(clause) for clause in clauses(unquoted)]
    if unquoted != text and any(Sign.SPEAKER in each for each in found):
        found = [signs(clause) for clause in clauses(text)]
    previous: set[Sign] = set()
    for each in found:
        if Sign.TODO not in previous:
            yield each
        previous = each


def _place(blocks: tuple[Entry, ...], file: _File) -> _Place:
    """The nearest heading or lead that says anything decides, but advice lowers no rule."""
    place = _Place()
    for block in blocks:
        said = _announced(block.body, block.kind, block is file.title)
        if said and not (said.floor is Force.GUIDANCE and place.floor is Force.RULE):
            place = said
    return place


@lru_cache(maxsize=1 << 14)
def _announced(label: str, kind: Kind, is_title: bool) -> _Place | None:
    parts = list(clauses(prose(without_code(label))))
    if kind is Kind.TABLE_HEAD:
        parts = parts[:1]
    found = set[Sign]().union(*map(signs, parts))
    if is_title:
        return _Place(Force.RULE) if Sign.RULES_TITLE in found and len(parts) == 1 else None
    opens_a_rule = kind is Kind.LEAD and parts and Sign.RULE in signs(parts[-1])
    if Sign.RULES_FOLLOW in found or opens_a_rule:
        return _Place(Force.RULE)
    if Sign.TODO in found or Sign.ASIDE in found:
        return _Place(is_todo=Sign.TODO in found)
    if Sign.ADVICE_FOLLOWS in found or Sign.RULE in found:
        return _Place(Force.GUIDANCE)
    return None


class _File(msgspec.Struct, frozen=True):
    """What a document says about its own blocks."""

    title: Entry | None = None
    is_pinned: bool = False
    is_feedback: bool = False
    pins: frozenset[Entry] = frozenset()


_FILES: WeakKeyDictionary[Document, _File] = WeakKeyDictionary()


def _file(document: Document) -> _File:
    if document not in _FILES:
        fields = frontmatter.fields(document)
        _FILES[document] = _File(
            title=document.title,
            is_pinned=fields.get("pinned", "").lower() in ("true", "yes"),
            is_feedback=fields.get("type", "").lower() == "feedback",
            pins=frozenset(_pins(document)),
        )
    return _FILES[document]


def _is_pinned(entry: Entry, file: _File, patterns: tuple[str, ...]) -> bool:
    if file.is_pinned or entry in file.pins or not file.pins.isdisjoint(entry.parents):
        return True
    return any(re.search(p, entry.text) or re.search(p, entry.body) for p in patterns)


def _has_pin(text: str) -> bool:
    if "🚨" not in text and "<!--" not in text:
        return False
    text = without_code(text)
    return "🚨" in text or _PIN_COMMENT.search(text) is not None


def _pins(document: Document) -> Iterator[Entry]:
    """Yield the blocks that carry a pin, and those that a pin on a line of its own stands for."""
    for number, block in enumerate(document.blocks):
        if block.kind not in (Kind.FRONTMATTER, Kind.CODE) and _has_pin(block.text):
            yield block
            if block.kind is Kind.COMMENT and (target := _pinned_by(document, number)):
                yield target


def _pinned_by(document: Document, number: int) -> Entry | None:
    """A pin stands for the block after it, unless it sits with the heading above it."""
    blocks, pin = document.blocks, document.blocks[number]
    above = blocks[number - 1] if number else None
    below = blocks[number + 1] if number + 1 < len(blocks) else None
    if above and above.kind is Kind.HEADING:
        touches_below = below is not None and below.start == pin.end
        if not touches_below or (above.end == pin.start and above is not document.title):
            return above
    return below
