"""Tell the lines of a log that report work from those that hold for good.

People note a rule where they learn it, in the day's log, and often word it as a plain fact. What
gives it away is that it tells of no event, while the lines around it do.
"""

from __future__ import annotations

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache, lru_cache
from pathlib import Path

from nightfold.memory.entries import Entry, Kind
from nightfold.memory.time.dates import has_date
from nightfold.memory.wording.clauses import clauses, prose, without_code, without_quotations
from nightfold.memory.wording.vocabulary import SPACED, Sign, signs, unspaced_language

LONGEST_STATEMENT = 400  # characters; more is an account of something

_CHECKED_OFF = "✅✓✔☑→"
_FEATURE = r"\S{1,4} \*\*[^*\n]{1,60}\*\* [-–—] "  # a name in bold, then what it does
_SUBORDINATE = r" (?:when|while|if|once|that|which|where|because) "
_COMMAND = r"`(?:[$.~]?[ /]|[A-Z_]+=\S* |[a-z][\w./-]*+ [^\s=]|[\w./-]+\.sh\b|bin/|scripts/)"
_EVIDENCE = (
    r"(?i)\[x\]|[#!]\d{2}|\b(?:pr|mr) ?#?\d|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b|\d/\d"
    r"|\d\+? (?:\w+ )?(?:tests?|specs?|files?|commits?|passed|passing|failed|insertions)\b"
)


class Telling(Enum):
    REPORT = auto()  # the past tense, a tick, a pull request, a commit or a count
    STATEMENT = auto()  # the present tense or an order, and no event
    SENTENCE = auto()  # closed by a full stop, but of no tense that shows
    FRAGMENT = auto()  # as in a list of features


def is_checked_off(entry: Entry) -> bool:
    """In a log, a ticked line or a table row says what was done, though it may read as an order."""
    return entry.kind is Kind.ROW or any(mark in entry.text for mark in _CHECKED_OFF)


def telling(entry: Entry) -> Telling:
    if is_checked_off(entry) or entry.kind is Kind.CODE or len(entry.text) > LONGEST_STATEMENT:
        return Telling.REPORT
    return _telling(entry.text)


def gives_a_command(entry: Entry) -> bool:
    """Whether the entry says what to run, and not what was run."""
    if entry.kind is Kind.CODE:
        return True
    if not any(re.match(_COMMAND, code) for code in re.findall(r"`[^`]+`", entry.text)):
        return False
    # A commit or a number among the arguments is no sign of an event.
    return _telling(re.sub(r"`[^`]+`", "`code`", entry.text)) is not Telling.REPORT


def timeless(entries: Iterable[Entry]) -> dict[Entry, bool]:
    """Return a log's statements, each with whether it stands out from the reports around it.

    A list of features is work done too, even where one of its lines has a verb.
    """
    lists: defaultdict[Entry | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        lists[entry.lead or entry.section].append(entry)
    stands_out: dict[Entry, bool] = {}
    for listed in lists.values():
        count = Counter(map(telling, listed))
        reports, fragments = count[Telling.REPORT], count[Telling.FRAGMENT]
        wanted = {Telling.STATEMENT} if fragments <= reports * 2 else set()
        if reports * 2 > len(listed):
            wanted.add(Telling.SENTENCE)
        found = [entry for entry in listed if telling(entry) in wanted]
        # Many statements side by side describe a design. Two may be all that a dream left.
        stands_out |= dict.fromkeys(found, len(found) <= max(reports, 2) and fragments <= reports)
    return stands_out


@lru_cache(maxsize=1 << 14)
def _telling(text: str) -> Telling:
    if re.search(_EVIDENCE, text) or has_date(text):
        return Telling.REPORT
    if re.match(_FEATURE, text) and not text.endswith((".", "。")):
        return Telling.FRAGMENT
    plain = without_quotations(prose(without_code(text)))
    tenses = set(map(_tense, clauses(plain)))
    if Telling.REPORT in tenses:
        return Telling.REPORT
    if Telling.STATEMENT in tenses:
        return Telling.STATEMENT
    is_sentence = plain.endswith((".", "。", "!", "！")) and not re.search(r"\d", plain)
    return Telling.SENTENCE if is_sentence else Telling.FRAGMENT


def _tense(clause: str) -> Telling:
    language = unspaced_language(clause)
    main = re.split(_SUBORDINATE, clause, maxsplit=1)[0]
    past, present = (p.search(main) for p in _tenses(*([language] if language else SPACED)))
    # Chinese marks a finished act after the verb, wherever in the clause that stands.
    if past and (language == "chinese" or not present or past.start() < present.start()):
        is_attribute = not language and past.start() > 0 and Sign.ORDER in signs(clause)
        return Telling.STATEMENT if is_attribute else Telling.REPORT  # "Keep failed jobs"
    return Telling.STATEMENT if present or Sign.ORDER in signs(clause) else Telling.FRAGMENT


@cache
def _tenses(*languages: str) -> list[re.Pattern[str]]:
    """Return what shows the past in these languages, and what shows the present."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [
        re.compile("|".join(tables[language][tense] for language in languages).replace("\n", ""))
        for tense in ("past", "present")
    ]
