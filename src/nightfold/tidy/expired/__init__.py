"""Offer finished and expired status for the archive, and report deadlines that passed unmet."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import msgspec

from nightfold.memory.decisions import is_among_records
from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.links import is_pointer, links_in
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dates import dates_in, has_date
from nightfold.memory.time.dating import Day, Proof
from nightfold.memory.wording.genre import Genre, explains, genres
from nightfold.memory.wording.rules import Force, force
from nightfold.memory.wording.tense import Telling, gives_a_command, telling, timeless
from nightfold.proposals.changes import Change, Citation, Finding, Retire, counted
from nightfold.tidy.context import Context
from nightfold.tidy.expired import signs
from nightfold.tidy.expired.signs import Sign
from nightfold.tidy.roles import is_note

DAYS = {Sign.TICKED: 30, Sign.DONE: 30, Sign.UNDERWAY: 90, Sign.WINDOW: 7, Sign.DUE: 7}

_REASONS = {
    Sign.TICKED: "Ticked off",
    Sign.DONE: "Finished work",
    Sign.UNDERWAY: "Noted as under way long ago",
    Sign.WINDOW: "True only until a date that has passed",
}
_STATUS_FILE = (
    r"(?:^|/)(?:(?:project|current|active|open)[-_]?)?"
    r"(?:todos?|tasks|status|progress|backlog|wip|work|state|sprint|(?<=active)[-_]?context)\.\w+$"
)
_TICKS_ARE_CONTENT = (
    r"(?i)(?<![a-z])(?:plans?|roadmap|specs?|criteria|requirements|definition of done|scope"
    r"|features|template|examples?|runbook|procedure|protocol|skills?|validation|verification"
    r"|compliance|evidence|before|every|each|supported)(?![a-z])"
)
# An entry of a topic file is worth a closer look only with a year and one of these.
_HINTS = (
    "[x]", "due", "deadline", "until", "through", "till ", "in progress", "waiting", "wip", "[ ]",
    "todo", "hasta", "vence", "jusqu", "échéance", " bis ", "frist", "まで", "까지", "截止", "마감",
)  # fmt: skip


class _Lapsed(NamedTuple):
    entry: Entry
    sign: Sign
    label: Entry | None  # what it is reviewed together with
    newest: Day | None


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    for document in snapshot.documents():
        file = _File(snapshot, context, document)
        if file.candidates and file.is_open_to_us():
            yield from file.review()


class _File(msgspec.Struct, frozen=True, dict=True):
    snapshot: Snapshot
    context: Context
    document: Document

    @cached_property
    def keeps_status(self) -> bool:
        """Whether status piles up here. In a topic file, finished work is mostly the subject."""
        path = self.document.path
        return path == self.snapshot.layout.index or bool(re.search(_STATUS_FILE, path.lower()))

    @cached_property
    def candidates(self) -> Sequence[Entry]:
        if self.keeps_status:
            return self.document.entries
        return [
            entry
            for entry in self.document.entries
            if "[x]" in entry.text[:10].lower()
            or ("20" in entry.text and any(map(entry.text.lower().__contains__, _HINTS)))
        ]

    def is_open_to_us(self) -> bool:
        snapshot, layout, path = self.snapshot, self.snapshot.layout, self.document.path
        if not (layout.may_move and snapshot.is_writable(path)) or is_among_records(layout, path):
            return False
        return path == layout.index or is_note(snapshot, path)

    def review(self) -> Iterator[Change | Finding]:
        groups: defaultdict[tuple[Sign, Entry | None], list[_Lapsed]] = defaultdict(list)
        for lapsed in filter(None, map(self._lapsed, self.candidates)):
            if lapsed.sign is Sign.DUE:
                yield from self._overdue(lapsed)
            elif not self._must_stay(lapsed):
                groups[lapsed.sign, lapsed.label].append(lapsed)
            elif lapsed.sign is Sign.WINDOW:
                yield from self._ended(lapsed)
        yield from map(self._archive, groups.values())

    def _lapsed(self, entry: Entry) -> _Lapsed | None:
        sign = None if entry.kind is Kind.CODE else signs.own_sign(entry)
        label = entry.lead or entry.section
        if not self.keeps_status:
            is_aside = entry.kind is Kind.ITEM and sign is not Sign.DONE
            if not (is_aside or (entry.kind is Kind.PARAGRAPH and sign in (Sign.WINDOW, Sign.DUE))):
                return None  # such as the file's own `Status:` line
        elif under := signs.section_sign(entry, self.document.title):
            sign, label = under if sign in (None, Sign.TICKED, Sign.DONE) else (sign, label)
        elif entry.kind is Kind.ROW and sign is Sign.DONE:
            return None  # a table of what is done and what is not is read as a whole
        if sign is None:
            return None
        newest = self._newest(entry)
        if newest is None:
            is_over = self.keeps_status and self._is_in_done_checklist(entry)
            return _Lapsed(entry, Sign.TICKED, label, None) if is_over else None
        is_old = self.context.today - _latest_reading(newest.day) > timedelta(DAYS[sign])
        return _Lapsed(entry, sign, label, newest) if is_old else None

    def _newest(self, entry: Entry) -> Day | None:
        """Return the latest day that the entry or its labels name, or on which it was written."""
        days = [
            Day(day, Proof(entry.path, block.text.strip()))
            for block in (entry, *entry.parents)
            for day in dates_in(block.body)
        ]
        if has_date(entry.body) and not dates_in(entry.body):
            return None  # "4 May" may be later than any of them
        if written := self.context.dating.day(self.snapshot, entry):
            days.append(written)
        return max(days, key=lambda found: found.day, default=None)

    def _is_in_done_checklist(self, entry: Entry) -> bool:
        items = self._checklists.get(entry.parents, [])
        return len(items) > 1 and entry in items

    @cached_property
    def _checklists(self) -> dict[tuple[Entry, ...], list[Entry]]:
        """The checklists that are all ticked, and in which no date could be recent."""
        lists = defaultdict(list)
        for entry in filter(signs.has_box, self.document.entries):
            lists[entry.parents].append(entry)
        return {
            parents: items
            for parents, items in lists.items()
            if all(signs.own_sign(item) is Sign.TICKED for item in items)
            and not any(has_date(block.body) for block in (*parents, *items))
        }

    def _must_stay(self, lapsed: _Lapsed) -> bool:
        entry, sign = lapsed.entry, lapsed.sign
        if entry.content_id in self.context.kept or signs.teaches(entry) or _points(entry):
            return True
        if len(self.document.entries) == 1 and not self.keeps_status:
            return True  # its pointer would lead to an empty file
        if signs.has_box(entry) and self._ticks_are_content(entry):
            return True
        if force(self.snapshot, entry) > Force.NONE or entry in self._explained:
            return True
        if self._outlasts_its_section(lapsed):
            return True
        genre = genres(self.document)[entry]
        if sign in (Sign.UNDERWAY, Sign.WINDOW):
            return genre >= Genre.LESSON or signs.has_box(entry) or "TODO" in entry.text
        if genre > Genre.FINISHED or signs.leaves_work(entry):
            return True
        return genre is not Genre.RECEIPT and signs.states_a_fact(entry)

    def _outlasts_its_section(self, lapsed: _Lapsed) -> bool:
        """A heading says that the work is over, but not a command or a remark noted under it."""
        entry = lapsed.entry
        if entry.kind is not Kind.CODE and signs.own_sign(entry):
            return False
        if gives_a_command(entry):
            return True
        is_done = lapsed.sign is Sign.DONE
        return is_done and (telling(entry) is Telling.STATEMENT or entry in self._timeless)

    @cached_property
    def _timeless(self) -> set[Entry]:
        return set(timeless(self.document.entries))

    @cached_property
    def _explained(self) -> set[Entry]:
        """An entry and its reason make a lesson, of which neither half goes."""
        pairs = pairwise(self.document.entries)
        return {e for a, b in pairs if b.kind is not Kind.CODE and explains(b, a) for e in (a, b)}

    def _ticks_are_content(self, entry: Entry) -> bool:
        names = [entry.path, *(parent.body for parent in entry.parents)]
        return any(re.search(_TICKS_ARE_CONTENT, name) for name in names)

    def _overdue(self, lapsed: _Lapsed) -> Iterator[Finding]:
        entry = lapsed.entry
        deadline = max(dates_in(entry.body), default=None)
        if deadline and Genre.HISTORY < genres(self.document)[entry] < Genre.LESSON:
            message = f"The deadline of {deadline} has passed, and nothing says that it was met."
            yield Finding.of("stale", message, [self.document.address(entry)], about="deadline")

    def _ended(self, lapsed: _Lapsed) -> Iterator[Finding]:
        if end := max(dates_in(lapsed.entry.body), default=None):
            message = f"This was to last until {end}, which has passed."
            yield Finding.of("stale", message, [self.document.address(lapsed.entry)], about="ended")

    def _archive(self, group: Sequence[_Lapsed]) -> Change:
        first = group[0]
        newest = max(filter(None, (lapsed.newest for lapsed in group)), default=None)
        place = f' under "{first.label.body.strip("*: ")}"' if first.label else ""
        age = f"the newest date is {newest.day}" if newest else "the whole checklist is done"
        proof = newest.proof if newest else Proof(first.entry.path, first.entry.text.strip())
        return Change.of(
            "archive",
            f"{_REASONS[first.sign]}: {counted(len(group), 'entry')}{place}; {age}.",
            [Retire(self.document.address(lapsed.entry)) for lapsed in group],
            safe=False,
            citations=[Citation(*proof)],
        )


def _points(entry: Entry) -> bool:
    return is_pointer(entry) or any(link.names_markdown for link in links_in(entry.text))


def _latest_reading(day: date) -> date:
    """A bare month is read as its first day, but lasts to its end."""
    return day + timedelta(30) if day.day == 1 else day
