"""What sort of thing each entry is, and so how much an index needs it.

Each heading, lead and table head sets the scene for what stands under it, given the scene that it
stands in. An entry takes the genre of its scene unless its own form says more.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from enum import IntEnum
from functools import cached_property
from weakref import WeakKeyDictionary

import msgspec
from msgspec.structs import replace

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.time.dates import has_date, opens_with_date, replace_dates, stated_date
from nightfold.memory.wording.cues import Cue, clauses, cues, words
from nightfold.memory.wording.held import held


class Genre(IntEnum):
    """In the order in which things leave an index that overflows."""

    RECEIPT = 0  # commits, test output, files changed
    FINISHED = 1  # work logs, ticked boxes, resolved incidents, dated audits
    HISTORY = 2  # history tables, changelogs
    DETAIL = 3  # reference about one component, and whatever gives no sign
    LASTING = 4  # overview, setup, current state, open work, everyday commands
    LESSON = 5  # pitfalls, decisions, conventions, who the user is
    HELD = 6  # what a script reads


# More lines than this under the title are the file's contents, not its introduction.
LONGEST_INTRODUCTION = 12

_LABEL = r"(?m)(?:^|[.;。；] ?|[—–(] ?)([^\n:：.;。；—–(`]{1,40})[:：]"
_BOX = r"(?m)^[-*+•> \t]*(?:\d+[.)] )?\[([ xX])\](?![(\[])"
_COMMIT = r"\W{0,3}(?:(?i:commits?)\W{1,4})?(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}(?![\w-])"
_COUNT = (
    r"(?i)(?<![\d,/])\d[\d,/]*\+? (?:\w+ )?(?:tests?|specs?|files?) (?:\w+ )?"
    r"(?:pass|green|changed|modified)|\d (?:passed|insertions)|\ball tests pass"
)
_TICKET = r"(?i)(?<![\w&])[#!]\d{2,7}\b|\b(?:pr|mr|issue|ticket) \d"
# With one of these a report may say how or why, or what holds from now on.
_INSTRUCTIVE = (
    r"(?i)`|→|->|\b(?:because|by|so|when|if|after|before|since|unless|but|only|not|no|never|always"
    r"|now|instead|to|from|with|via|over|should)\b|n't\b"
)
_OUTLAST_A_DATE = frozenset(
    {Cue.UPDATED, Cue.CUSTOM, Cue.UNFINISHED, Cue.PLAN, Cue.UNDERWAY, Cue.BASICS, Cue.REFERENCE}
)
_judged: WeakKeyDictionary[Document, Mapping[Entry, Genre]] = WeakKeyDictionary()


class _Scene(msgspec.Struct, frozen=True):
    genre: Genre = Genre.DETAIL
    is_open: bool = False  # lists work that is still to do
    log: Entry | None = None  # the label of the log that this is part of
    expires: bool = False  # lasts only while `log` is the newest


def genres(document: Document) -> Mapping[Entry, Genre]:
    """Return the genre of each of `document.entries`. Whether one is a rule plays no part."""
    if document not in _judged:
        _judged[document] = _Genres(document)
    return _judged[document]


def explains(entry: Entry, previous: Entry) -> bool:
    """Whether `entry` is the reason, remedy or next part of `previous`, the entry before it."""
    if entry.section is not previous.section or Kind.ROW in (entry.kind, previous.kind):
        return False
    if entry.lead and entry.lead is not previous.lead:
        return Cue.REASON in _opening(entry.lead)
    if entry.kind is Kind.CODE or Cue.REASON in _opening(entry):
        return True
    in_account = _opening(previous) & {Cue.PROBLEM, Cue.REASON, Cue.SEQUEL}
    repeats_label = clauses(entry.body)[:1] == clauses(previous.body)[:1]
    return Cue.SEQUEL in _opening(entry) and bool(in_account) and not repeats_label


def _opening(entry: Entry) -> frozenset[Cue]:
    return cues("".join(clauses(entry.body)[:1]))


class _Genres(Mapping[Entry, Genre]):
    """Judges an entry when it is asked for: most passes ask about a few in a long file."""

    def __init__(self, document: Document) -> None:
        self._title = document.title
        self._introduction = _introduction(document)
        self._held = held(document)
        self._judged: dict[Entry, Genre | None] = dict.fromkeys(document.entries)
        self._scenes: dict[Entry | None, _Scene] = {None: _Scene()}
        self._contents: defaultdict[Entry, list[Entry]] = defaultdict(list)
        for entry in document.entries:
            for parent in entry.parents:
                self._contents[parent].append(entry)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._judged)

    def __len__(self) -> int:
        return len(self._judged)

    def __getitem__(self, entry: Entry) -> Genre:
        if (genre := self._judged[entry]) is None:
            genre = self._judged[entry] = Genre.HELD if entry in self._held else self._judge(entry)
        return genre

    def _judge(self, entry: Entry) -> Genre:
        scene = self._around(entry)
        if scene.expires and scene.log not in self._newest_logs:
            scene = _Scene(Genre.FINISHED, log=scene.log)
        elif scene.genre is Genre.DETAIL and entry in self._introduction:
            scene = _Scene(Genre.LASTING)
        is_newest = scene.log is not None and scene.log in self._newest_logs
        return _genre(entry, scene, in_newest_log=is_newest)

    def _around(self, block: Entry) -> _Scene:
        return self._under(block.parents[-1] if block.parents else None)

    def _under(self, label: Entry | None) -> _Scene:
        if label is not None and label not in self._scenes:
            outer = self._around(label)
            read = _table_scene if label.kind is Kind.TABLE_HEAD else _scene
            is_title = label is self._title
            self._scenes[label] = outer if is_title else read(label, self._contents[label], outer)
        return self._scenes[label]

    @cached_property
    def _newest_logs(self) -> set[Entry]:
        return _newest([log for label in self._contents if (log := self._under(label).log)])


def _introduction(document: Document) -> set[Entry]:
    entries = [entry for entry in document.entries if entry.section in (None, document.title)]
    if sum(entry.end - entry.start for entry in entries) <= LONGEST_INTRODUCTION:
        return set(entries)
    return {entry for entry in entries[:2] if entry.kind is Kind.PARAGRAPH}


def _newest(labels: Sequence[Entry]) -> set[Entry]:
    """Return the logs that no other is known to follow."""
    days = {label: stated_date(label) for label in labels}
    last_day = max((day for day in days.values() if day), default=date.min)
    numbers = {label: _serial(label.body) for label, day in days.items() if day in (last_day, None)}
    highest = max((number for number in numbers.values() if number is not None), default=None)
    unordered = [label for label, number in numbers.items() if number is None and not days[label]]
    ordered = {label for label, number in numbers.items() if number in (highest, None)}
    # Without years or numbers, all that is known is that a log grows at one of its ends.
    return ordered.difference(unordered[1:-1])


def _scene(label: Entry, entries: Sequence[Entry], outer: _Scene) -> _Scene:
    said = cues(replace_dates(label.body, ";"))
    if Cue.LESSON in said:
        return _Scene(Genre.LESSON)
    if outer.genre is Genre.LESSON and Cue.LOG not in said:
        return outer  # a lesson is often named after the day and the fix that taught it
    if Cue.RECEIPT in said or (Cue.TALLY in said and outer.genre <= Genre.FINISHED):
        return _Scene(Genre.RECEIPT, log=outer.log)
    if Cue.HISTORY in said:
        return _Scene(min(outer.genre, Genre.HISTORY), log=outer.log)
    if _is_log(label, said, outer):
        return _log_scene(label, said, outer)
    return _topic_scene(label, said, entries, outer)


def _is_log(label: Entry, said: frozenset[Cue], outer: _Scene) -> bool:
    if outer.is_open:
        return Cue.LOG in said
    if Cue.LOG in said or _serial(label.body) is not None:
        return True
    if opens_with_date(label.body):
        return Cue.EPISODE in said or not said & {Cue.CUSTOM, Cue.UNFINISHED, Cue.UPDATED}
    return Cue.EPISODE in said and has_date(label.body) and not said & _OUTLAST_A_DATE


def _log_scene(label: Entry, said: frozenset[Cue], outer: _Scene) -> _Scene:
    is_placed = has_date(label.body) or _serial(label.body) is not None
    log = label if is_placed else outer.log
    if said & {Cue.UNDERWAY, Cue.PLAN} and Cue.DONE not in said:
        return _Scene(Genre.LASTING, log=log, expires=log is not None)
    return _Scene(Genre.HISTORY if outer.genre is Genre.HISTORY else Genre.FINISHED, log=log)


def _topic_scene(
    label: Entry, said: frozenset[Cue], entries: Sequence[Entry], outer: _Scene
) -> _Scene:
    is_dated = has_date(label.body)
    if Cue.DONE in said and not (said & {Cue.REFERENCE, Cue.UNDERWAY, Cue.CUSTOM}):
        log = outer.log or (label if is_dated else None)
        return _Scene(min(outer.genre, Genre.FINISHED), log=log)
    if Cue.CUSTOM in said:
        return _Scene(Genre.LESSON)
    if Cue.UNFINISHED in said and not (outer.log and len(words(label.body)) > 4):
        return _Scene(Genre.LASTING, is_open=True)
    if said & {Cue.PLAN, Cue.UNDERWAY}:
        return _Scene(Genre.LASTING, Cue.PLAN in said, outer.log, expires=outer.log is not None)
    if is_dated and Cue.UPDATED in said:
        return _Scene(Genre.LASTING, outer.is_open)
    if outer.genre < Genre.DETAIL or outer.is_open:
        return outer
    if Cue.BASICS in said:
        return replace(outer, genre=Genre.LASTING)
    if Cue.REFERENCE in said and label.kind is Kind.HEADING:
        return _Scene()
    if _tells_of_work(entries, label, is_dated):
        return _Scene(Genre.FINISHED, log=label if is_dated else None)
    return outer


def _tells_of_work(entries: Sequence[Entry], label: Entry, is_dated: bool) -> bool:
    """Whether a section that its label does not give away is a log, going by its own entries."""
    own = [entry for entry in entries if label in (entry.section, entry.lead)]
    reports = sum(bool(_opening(entry) & {Cue.REPORT, Cue.DONE}) for entry in own)
    if not is_dated:
        return reports >= max(len(own) * 2 / 3, 2)
    in_past_tense = sum(bool(re.match(r"\W*[A-Z][a-z]+[^e\W]ed\b", entry.body)) for entry in own)
    return max(reports, in_past_tense) >= max(len(own) / 3, 1)


def _table_scene(head: Entry, rows: Sequence[Entry], outer: _Scene) -> _Scene:
    if Cue.LESSON in cues(head.body):
        return _Scene(Genre.LESSON)
    is_chronicle = sum(opens_with_date(row.body) for row in rows) * 2 > len(rows)
    if is_chronicle and outer.genre in (Genre.DETAIL, Genre.LASTING) and not outer.is_open:
        return _Scene(Genre.HISTORY)
    return outer


def _serial(text: str) -> int | None:
    """Return the number in `Session 14` or `PR #123 merged`, if the text opens so."""
    if counted := re.match(r"\W*第 ?(\d{1,6}) ?[次周週轮回]", text):
        return int(counted[1])
    found = re.match(r"\W*([^\W\d]+(?: [^\W\d]+)?) ?[#!]?(\d{1,6})(?![-./]?\d)", text)
    if found and len(words(found[1])) <= 5 and Cue.SERIAL in cues(found[1]):
        return int(found[2])
    return None


def _genre(entry: Entry, scene: _Scene, *, in_newest_log: bool) -> Genre:
    if scene.genre is Genre.LESSON:
        return Genre.FINISHED if is_bare_report(entry) else Genre.LESSON
    if marked := _marked(entry, scene, in_newest_log=in_newest_log):
        return marked
    if scene.genre <= Genre.DETAIL and _is_receipt(entry, scene):
        return Genre.RECEIPT
    if scene.genre < Genre.DETAIL or entry.kind is Kind.CODE:
        return scene.genre
    if _is_done(entry, scene) or (not scene.is_open and is_bare_report(entry)):
        return Genre.FINISHED
    is_command = Cue.TASK in _opening(entry) and "`" in entry.body
    return Genre.LASTING if is_command else scene.genre


def _marked(entry: Entry, scene: _Scene, *, in_newest_log: bool) -> Genre | None:
    """Return the genre that an entry claims for itself wherever it stands, as by `Gotcha:`."""
    if entry.kind is Kind.CODE or _is_ticked(entry):
        return None
    labels = [cues(label) for label in re.findall(_LABEL, entry.text) if len(label.split()) <= 4]
    said = {cue for label in labels if not label & {Cue.REPORT, Cue.DONE} for cue in label}
    opening = _opening(entry)
    is_decided = Cue.RESOLVE in (cues(entry.body) if opens_with_date(entry.body) else opening)
    if Cue.LESSON in said or is_decided or {Cue.CUSTOM, Cue.SEQUEL} <= said:
        return Genre.LESSON
    if Cue.CUSTOM in said & opening and scene.genre >= Genre.DETAIL:
        return Genre.LESSON
    is_planned = Cue.PLAN in said & opening and (in_newest_log or scene.log is None)
    is_unticked = " " in re.findall(_BOX, entry.text) or re.match(r"\W*(TODO|FIXME)\b", entry.body)
    return Genre.LASTING if Cue.UNFINISHED in said or is_planned or is_unticked else None


def _is_ticked(entry: Entry) -> bool:
    boxes = re.findall(_BOX, entry.text)
    return " " not in boxes and (bool(boxes) or entry.body.lstrip("*").startswith("~~"))


def _is_receipt(entry: Entry, scene: _Scene) -> bool:
    lines = [line for line in entry.text.splitlines() if not line.startswith("```")]
    if sum(bool(re.match(_COMMIT, line)) for line in lines) * 2 > len(lines):
        return True
    is_output = entry.kind is Kind.CODE or (entry.kind is not Kind.ROW and len(entry.body) <= 50)
    return scene.genre is Genre.FINISHED and is_output and bool(re.search(_COUNT, entry.body))


def is_bare_report(entry: Entry) -> bool:
    """Whether it says that a dated or ticketed piece of work was done, and nothing more.

    Agents append to the end of the file, so such a line lands under whichever heading is last.
    """
    if entry.kind is not Kind.ITEM or entry.end - entry.start > 1:
        return False
    text = replace_dates(entry.body, ";")
    if not (_is_ticked(entry) or cues("".join(clauses(text)[:1])) & {Cue.REPORT, Cue.DONE}):
        return False
    teaches = cues(text) & {Cue.LESSON, Cue.CUSTOM, Cue.REASON, Cue.RESOLVE, Cue.FACT}
    is_placed = has_date(entry.body) or re.search(_TICKET, text)
    return bool(is_placed) and not teaches and not re.search(_INSTRUCTIVE, text)


def _is_done(entry: Entry, scene: _Scene) -> bool:
    if _is_ticked(entry):
        return True
    text = replace_dates(entry.body, ";")
    said = cues(text)
    if scene.is_open:
        # "Blocked until the migration is done" is not done: the word must stand by itself.
        verdicts = [clause for clause in clauses(text) if len(clause.split()) == 1]
        return any(Cue.DONE in cues(clause) for clause in verdicts) or text.startswith("✅")
    if Cue.DONE in _opening(entry) and re.match(r"\W*\w+\W*[:：]", text):
        return True
    is_report = bool(said & {Cue.REPORT, Cue.DONE})
    if opens_with_date(entry.body) or _serial(entry.body) is not None:
        return is_report or (scene.genre is Genre.DETAIL and Cue.FACT not in said)
    return scene.genre is Genre.DETAIL and Cue.REPORT in _opening(entry) and has_date(entry.body)
