"""Figures and absences that a claim reports in passing, whatever else it says.

Two status notes seldom share enough words to be compared as wholes, yet "31 route handlers" and
"44 route handlers" cannot both be current. Such a match is never sure.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from nightfold.memory.compare import lexicon
from nightfold.memory.compare.claims import Claim
from nightfold.memory.compare.words import stems, terms_of

ABSENT, PRESENT = "absent", "present"
SMALLEST_COUNT = 8  # fewer of a thing are usually some of them, and not all

_VERSION = (
    r"(?i)^\W*(?:(?:all|current|latest|project|app|package) )*(?:versions?|release|版本|버전)\b"
    r"(?:[^\w.]+(?:is|now|at|are|\w+ at)\b){0,3}[^\w.]+v?(\d+\.\d+(?:\.\d+)?)"
)
_PROGRESS = r"(?i)^\W*(overall|total|(?:test |code )?coverage)\b[a-z ]{0,12}\W{1,8}(\d[\d.]* ?%)"
_COUNT = r"(?<![\w./~<>#+-])(\d[\d,]*) (?:([a-z]+) )?([a-z]{3,} [a-z]{2,}s)\b"
_LACKING = r"(?i)^\W*(?:there is no|no) ([\w`./-]+(?: [\w-]+)?)\W*?(?:$|[-—(:.]| exists?\b)"
_DROPPED = r"(?i)^\W*(\w[\w ./-]{2,40}?)[^\w,;]{1,16}(?:eliminated|removed|dropped|deleted)\b"
_LABELLED = r"^\W*(\w[\w ./-]{2,40}?)[*`]*(?::| \|| (?:exists|is in|lives in)\b)"
_MADE = r"(?i)\b(?:creates?|created|added|adds)\b"

_RELEASE = r"(?<![\w/-])([A-Z][\w.]+)[*`:| ]{1,6}[v^~]?(\d{1,2})(\.\d+)?(?![\w%+/-]|[.\d]*\+)"
_GONE_HEADING = r"(?i)\W*(?:eliminated|removed|dropped)\b"
_OPEN_HEADING = r"(?i)\W*(?:pending|planned|to ?do|not (?:yet )?(?:started|implemented))\b"
_ITEM = r"\W*?\*\*([^*]{4,40})\*\*"


class Reading(NamedTuple):
    topic: frozenset[str]
    value: str


def readings(claim: Claim) -> Iterator[Reading]:
    text = claim.text
    if found := re.match(_VERSION, text):
        yield Reading(frozenset({"version"}), found[1])
    if "→" not in text and (found := re.match(_PROGRESS, text)):
        yield Reading(_topic(found[1]) | {"%"}, found[2])
    yield from _platforms(claim)
    yield from _standing(claim)
    for number, adjective, noun in re.findall(_COUNT, text) if re.search(r"\d ", text) else ():
        is_plain = len(_topic(noun)) == 2 and (not adjective or terms_of(adjective))
        if is_plain and int(number.replace(",", "")[:18]) >= SMALLEST_COUNT:
            yield Reading(_topic(noun) | {"#"}, number)
    yield from _existence(claim)


def _platforms(claim: Claim) -> Iterator[Reading]:
    """Yield the release that the project is on, such as React 18. A move names two, and is none."""
    platforms = claim.terms & stems(lexicon.PLATFORMS)
    if not platforms or claim.announces or claim.denied or claim.conditions or "→" in claim.text:
        return
    place = (claim.terms | claim.scope) & stems(lexicon.SCOPES)
    for name, major, minor in re.findall(_RELEASE, claim.text):
        # Under a low major number it is the minor one that moves: Python 3.12, Go 1.22.
        release = major + minor if int(major) <= 3 else major
        if _topic(name) <= platforms and _topic(name) and (minor or int(major) > 3):
            yield Reading(_topic(name) | place | {"@"}, f"{name} {release}".title())


def _standing(claim: Claim) -> Iterator[Reading]:
    """Yield what a tick, or the heading above, says of the thing that an item names in bold."""
    item = re.match(_ITEM, claim.text)
    if not (item and claim.entry and len(topic := _topic(item[1])) > 1):
        return
    heading = "".join(claim.entry.headings[-1:])
    if re.match(_GONE_HEADING, heading):
        yield Reading(topic, ABSENT)
    elif claim.text.startswith(("✅", "[x]")):
        yield Reading(topic | {"✓"}, "done")
    elif re.match(_OPEN_HEADING, heading) and "✅" not in claim.text:
        yield Reading(topic | {"✓"}, "still to do")


def _existence(claim: Claim) -> Iterator[Reading]:
    if found := re.match(_LACKING, claim.text) or re.match(_DROPPED, claim.text):
        code = re.search("`([^`]+)`", found[1])
        if code or len(_topic(found[1])) > 1:
            yield Reading(_topic(code[1] if code else found[1]), ABSENT)
    elif not re.search(r"(?i)\b(?:no|not|never|missing)\b", claim.text) and not any(
        mark in claim.text for mark in ("❌", "~~", "[ ]")
    ):
        if (found := re.match(_LABELLED, claim.text)) and not found[0].endswith("|"):
            yield Reading(_topic(found[1]), PRESENT)
        if re.search(_MADE, claim.text):
            for code in re.findall("`([^`]+)`", claim.text):
                name = re.sub(r"^\d+_|\.sql$", "", code)  # a migration is named for what it makes
                yield Reading(_topic(name), PRESENT)


def _topic(words: str) -> frozenset[str]:
    return frozenset(term for chunk in words.split() for term in terms_of(chunk))
