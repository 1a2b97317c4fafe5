"""What an entry says of its own state: done, under way, due, or true only for a while.

A genre is a guess, good enough to order an index. Taking an entry out of memory needs a plain sign.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from nightfold.memory.entries import Entry, Kind
from nightfold.memory.time.dates import has_date, replace_dates
from nightfold.memory.wording.cues import Cue, clauses, cues

_BOX = r"(?m)^[-*+•> \t]*+(?:\d+[.)] )?\[([ xX~/-])\](?![(\[])"
# These see an entry in lower case, with "@" for each date.
_THEN_DATE = r"[*: ]{1,5}(?:(?:is|on|by|date|the|el|le|am|zum|\w+day)[*:, ]{1,4}){0,2}@"
_DUE = (
    rf"\b(?:due|deadline|eta|target date|fecha límite|vence|échéance|frist|fällig){_THEN_DATE}"
    r"|(?:截止|期限|締切|마감)\w{0,2}[:： ]{0,2}@|@ ?(?:までに|之?前完成|截止)"
)
_BY = rf"\b(?:by|before|(?:scheduled|planned) for){_THEN_DATE}"
_UNTIL = (
    rf"\b(?:until|till|through|ends|hasta|jusqu'au|bis){_THEN_DATE}"
    r"|@ ?(?:まで|까지)|(?:持续|冻结)[到至] ?@"
)
_PASSING = (
    r"\b(?:freeze|frozen|ooo|out|away|leave|vacation|holiday|on[- ]call|paused|on hold|maintenance"
    r"|unavailable|offline|closed|blocked|embargo\w*|trial|sale|covering|temporar\w+|vacaciones"
    r"|congé|urlaub)\b|冻结|休假|暂停|凍結|休暇|停止|동결|휴가"
)
_UNDERWAY = (
    r"^[\W\d]*(?:(?:status|as of)\W+)?(?:in[ -]progress|in flight|wip|(?:still )?waiting (?:on|for)"
    r"|awaiting|(?:currently )?working on|currently (?:debugging|investigating|migrating|fixing)"
    r"|en curso|en cours|in arbeit)\b|^[\W\d]*(?:进行中|正在|等待|進行中|作業中|진행 중)"
    r"|(?:[—–(:,-] ?|\b(?:is|are|still) )"
    r"(?:in progress|(?:awaiting|waiting (?:on|for)) [\w -]{1,30})(?: since| as of)?[\W\d]*$"
)
_PAST = r"\b(?:was|were|had|did)\b"
_OPEN = (
    r"\b(?:todo|fixme|tbd|pending|remaining|remains|still|not yet|yet to|follow[- ]?ups?|deferred"
    r"|blocked|missing|except|partial(?:ly)?|needs?|next|pendientes?)\b|[❌⏳🚧⬜]|待|未"
)
_LESSON = (
    r"\b(?:because|root cause|caused by|turns out|turned out|lesson|learn(?:ed|t)|gotcha|note|keep"
    r"|workaround|otherwise|instead|so that|never|always|must|if|unless|porque|parce|weil)\b"
    r"|原因|因为|教训|注意|ため|때문"
)


class Sign(Enum):
    TICKED = auto()
    DONE = auto()
    UNDERWAY = auto()
    WINDOW = auto()  # true until a date
    DUE = auto()


def own_sign(entry: Entry) -> Sign | None:
    boxes = set(re.findall(_BOX, entry.text.lower()))
    if boxes == {"x"} and re.match(_BOX, entry.text):
        return Sign.TICKED
    text = _masked(entry)
    if not boxes and _says_done(text):
        return Sign.DONE
    if re.search(_PAST, text):
        return None
    is_dated = "@" in text
    if is_dated and re.search(_DUE, text):
        return Sign.DUE
    if is_dated and re.search(_BY, text) and (boxes or _is_task(entry)):
        return Sign.DUE
    if boxes:
        return None
    if is_dated and re.search(_UNTIL, text) and re.search(_PASSING, text):
        return Sign.WINDOW
    return Sign.UNDERWAY if re.search(_UNDERWAY, text) else None


def section_sign(entry: Entry, title: Entry | None) -> tuple[Sign, Entry] | None:
    """Return what the labels above an entry say of it, and the one that names that work."""
    labels = [p for p in entry.parents if p is not title and p.kind is not Kind.TABLE_HEAD]
    for label in labels:
        said = cues(replace_dates(label.body, ";"))
        is_report = said & {Cue.DONE, Cue.LOG, Cue.RECEIPT}
        if is_report and not said & {Cue.REFERENCE, Cue.BASICS, Cue.UNDERWAY, Cue.PLAN}:
            dated = (p for p in labels[labels.index(label) :] if has_date(p.body))
            return Sign.DONE, next(dated, label)
    if labels and re.search(_UNDERWAY, _masked(labels[-1])):
        return Sign.UNDERWAY, labels[-1]
    return None


def has_box(entry: Entry) -> bool:
    return re.search(_BOX, entry.text) is not None


def leaves_work(entry: Entry) -> bool:
    is_unticked = bool(set(re.findall(_BOX, entry.text.lower())) - {"x"})
    return is_unticked or re.search(_OPEN, _masked(entry)) is not None


def teaches(entry: Entry) -> bool:
    text = _masked(entry)
    return bool(re.search(_LESSON, text) or cues(text) & {Cue.LESSON, Cue.RESOLVE, Cue.REASON})


def states_a_fact(entry: Entry) -> bool:
    text = _masked(entry)
    return Cue.FACT in cues(text) or re.search(r"\b(?:now|see)\b", text) is not None


def _says_done(text: str) -> bool:
    """The verdict stands by itself: `Done: ...`, `PR 12 merged @`; not `done by the proxy`."""
    verdicts = (clause.strip(" *@") for clause in clauses(re.sub(r" (?:on|in) @", " @", text)))
    short = [v for v in verdicts if len(re.sub(r"\bpr #?\d+", "", v).split()) == 1]
    is_struck = re.fullmatch(r"~~[^~]+~~[^~]{0,40}", text) is not None
    return is_struck or text.startswith("✅") or any(Cue.DONE in cues(v) for v in short)


def _is_task(entry: Entry) -> bool:
    return Cue.UNFINISHED in cues(_masked(entry)) or any(map(_lists_work, entry.parents))


def _lists_work(label: Entry) -> bool:
    return not has_date(label.body) and bool(cues(label.body) & {Cue.PLAN, Cue.UNFINISHED})


def _masked(entry: Entry) -> str:
    return _mask(entry.body)


@lru_cache(maxsize=1 << 14)
def _mask(body: str) -> str:
    return replace_dates(re.sub(r"`[^`]*`", "code", body).replace("@", ""), "@").lower()
