"""Find the lessons in an agent's own Markdown, which is mostly a report of what it did.

The picker judges what people say to an agent. A report is full of words that sound like orders,
so only what its writer set down as a lesson, a decision or the user's wish is offered to it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from nightfold.learning.records.record import Occasion, Remark
from nightfold.memory.entries import SOURCE, Document, Entry, Kind

LONGEST = 400  # characters of a lesson; more is a story
LABELLED = 0.7  # the score of what its writer called a lesson

_LESSON = (
    r"lessons?(?: learn(?:ed|t))?|learn(?:ings?|ed|t)|gotchas?|pitfalls?|note to self"
    r"|(?:user )?preferences?|经验教训|教训|教訓|偏好|学び|교훈"
)
_LASTING = rf"{_LESSON}|takeaways?|decisions?|conventions?|corrections?|rules?|remember|决定|规则"
_WISH = (
    r"\b(?:user|owner|operator|human)(?: \w+)? (?:prefers|wants|insists|dislikes|corrected me"
    r"|(?:said|told me|asked me|reminded me)(?: that| to|:)?(?= (?:always|never|not|don't)))"
    r"|\b(?:from now on|going forward)\b|用户(?:偏好|希望|要求)|以后|今後"
)
_LABEL = r"(?i)[\W_]*(?:key |main |important )?(?:{})[*_ ]*(?:[:：][*_ ]*|$)"
_OPEN = r"(?i)[\W_]*(?:\[[ x~]\]|(?:to-?do|next(?: \w+)?|status|pending|none|n/a)\b|待办|无$)"
_PASSING = (
    r"(?i)\b(?:today|tomorrow|yesterday|tonight|this (?:run|time|session)|for now|heartbeat)\b"
)
# Enough to pass over most files without parsing them.
_SIGNS = (
    "lesson", "learn", "gotcha", "pitfall", "note to self", "prefer", "takeaway", "decision",
    "convention", "correct", "rule", "remember", "user", "owner", "operator", "human",
    "from now on", "going forward", "always", "never", "教", "偏好", "学び", "교훈", "决定", "规则",
    "用户", "以后", "今後",
)  # fmt: skip


def may_teach(source: bytes) -> bool:
    lowered = source.lower()
    return any(sign.encode() in lowered for sign in _SIGNS)


def remarks_in(document: Document, occasion: Occasion) -> Iterator[Remark]:
    for entry in document.entries:
        if entry.kind in (Kind.ITEM, Kind.PARAGRAPH) and not _is_set_aside(entry):
            yield from _remarks_of(entry, occasion)


def picked(text: str, occasion: Occasion) -> Iterator[Remark]:
    from nightfold.learning.picking import lessons_in

    if not SOURCE.search(text):
        for pick in lessons_in(text):
            if lasts(pick.quote):
                yield occasion.remark(pick.statement, pick.quote, pick.score)


def lasts(text: str) -> bool:
    """Whether it is a statement of a lesson's size, and no to-do, question or status."""
    is_short = len(text.split()) < 3 and len(text.encode()) < len(text) + 12
    if is_short or len(text) > LONGEST or text.endswith(("?", "？", ":", "：")):
        return False
    return not (re.match(_OPEN, text) or re.search(_PASSING, text))


def _remarks_of(entry: Entry, occasion: Occasion) -> Iterator[Remark]:
    label = re.match(_LABEL.format(_LASTING), entry.body)
    said = entry.body[label.end() :] if label else entry.body
    labels = [entry.body, *(parent.body for parent in entry.parents[-1:])]
    if any(re.match(_LABEL.format(_LESSON), text) for text in labels):
        if lasts(said):
            yield occasion.remark(said, entry.body, LABELLED)
    elif _is_offered(said, labels):
        yield from picked(said, occasion)


def _is_offered(said: str, labels: list[str]) -> bool:
    is_labelled = any(re.match(_LABEL.format(_LASTING), text) for text in labels)
    return is_labelled or bool(re.search(rf"(?i){_WISH}|^\W*(?:always|never)\b", said))


def _is_set_aside(entry: Entry) -> bool:
    """A quotation may be a web page's orders, and a to-do list binds nobody."""
    is_planned = any(re.match(_OPEN, parent.body) for parent in entry.parents[-1:])
    return is_planned or entry.body.startswith(">")
