"""Tell which thing, or which occasion, a claim is about. Neither is a value that can go stale."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from nightfold.memory.compare import lexicon
from nightfold.memory.compare.words import CONTENT, Role, Word, stems

# "Node 18 is required" and "Worker 2 is the leader" say what fills a place.
_FILLS = (
    r"(?:(?:is|are) (?:now )?)?(?:required|needed|used|pinned|installed|supported)|is (?:the|our)\b"
)
_ORDINAL_MARKS = ("号", "번", "호")


def identifiers(words: Sequence[Word]) -> dict[str, str]:
    """Return the numbers that name a thing, each with the kind of thing: 12 in "PR 12"."""
    found = {w.stem: "#" for w in words if w.stem[0] == "#" and w.stem[1:].isdigit()}
    for spot, word in enumerate(words):
        if word.role is Role.NUMBER:
            if words[spot + 1 : spot + 2] and words[spot + 1].stem.startswith(_ORDINAL_MARKS):
                found[word.stem] = "#"
            elif spot and _names(words, spot):
                found[word.stem] = words[spot - 1].stem
    return found


def _names(words: Sequence[Word], spot: int) -> bool:
    before, kind, number, after = words[:spot], words[spot - 1], words[spot], words[spot + 1 :]
    if kind.stem in stems(lexicon.NUMBERED) or kind.stem.endswith("第"):
        return True
    if _has_unit(number, after) or re.match(_FILLS, " ".join(w.written for w in after[:3])):
        return False
    if kind.role not in (Role.PLAIN, Role.NAME):
        return kind.stem in ("for", "of", "in") and bool(re.fullmatch(r"20[1-3]\d", number.stem))
    is_quantity = kind.stem in stems(lexicon.MEASURING) | stems(lexicon.PLATFORMS)
    if not is_quantity and spot > 1 and words[spot - 2].stem in ("for", "of"):
        return True
    return bool(after) and not any(map(_ends_subject, before)) and _is_in_subject(before, after)


def _is_in_subject(before: Sequence[Word], after: Sequence[Word]) -> bool:
    """Whether a number between these words comes ahead of all that is said about it."""
    kind, following = before[-1].stem, after[0]
    if _is_verb(following) or re.fullmatch(r"[a-z]+[^e]ed", following.written):
        return True
    if kind in stems(lexicon.MEASURING):
        return False
    is_release = kind in stems(lexicon.PLATFORMS) and following.role is not Role.PLAIN
    opens = sum(word.role is not Role.FILLER for word in before) == 1
    if opens and not is_release and following.role is not Role.STOP:
        return True
    return any(map(_ends_subject, takewhile(lambda word: word.role is not Role.STOP, after)))


def _has_unit(number: Word, after: Sequence[Word]) -> bool:
    return number.written[-1] == "%" or any(w.stem in stems(lexicon.UNITS) for w in after[:1])


def may_identify(words: Sequence[Word], term: str) -> bool:
    """Whether a number could as well name a thing as measure one, as in "restart pod 2"."""
    spot = next(n for n, word in enumerate(words) if word.stem == term)
    kind, after = words[spot - 1], words[spot + 1 :]
    if (
        not (spot and term.isdigit())
        or kind.role is not Role.PLAIN
        or _has_unit(words[spot], after)
    ):
        return False
    is_count = any(word.role is Role.PLAIN for word in after[:1])
    return not is_count and kind.stem not in stems(lexicon.MEASURING) | stems(lexicon.PLATFORMS)


def is_acting(words: Sequence[Word], term: str) -> bool:
    """Whether a verb follows straight on `term`, which then is, or ends, the subject."""
    for spot, (word, after) in enumerate(pairwise(words)):
        if word.stem == term:
            # "Orion expires in May", but not "weekly backups" or "on Debian servers".
            is_inflected = after.role is Role.PLAIN and re.fullmatch(r"[a-z]+[^s]s", after.written)
            goes_on = any(later.role in CONTENT for later in words[spot + 2 :])
            is_name = word.written[0].isupper()
            return _is_verb(after) or (is_name and goes_on and bool(is_inflected))
        if _is_verb(word) or word.stem.startswith(("use", "prefer")):
            break
    return False


def is_event(words: Sequence[Word]) -> bool:
    """Whether the words tell of something that happened, and not of how things stand."""
    for word, after in pairwise([*_clause(words), Word(".", Role.STOP, ".")]):
        written = word.written.lower()
        if written in ("is", "are", "be") or word.role is Role.CONDITION:
            return False
        # "Stored in Redis" is a state with its verb left out; "stored 40 rows" is not.
        has_object = after.role is Role.NUMBER or after.stem in ("a", "an", "the")
        is_past = word.role is Role.PLAIN and re.fullmatch(r"\w{2,}[^e]ed", written)
        is_attribute = after.role is Role.PLAIN and word is words[0] and written.endswith("ed")
        if (written in lexicon.HAPPENINGS.split() and not is_attribute) or (is_past and has_object):
            return True
    return False


def _clause(words: Sequence[Word]) -> list[Word]:
    first = next((n for n, word in enumerate(words) if word.role in CONTENT), 0)
    return [*words[:first], *takewhile(lambda word: word.role is not Role.STOP, words[first:])]


def _is_verb(word: Word) -> bool:
    return word.written in f"{lexicon.AUXILIARIES} {lexicon.HAPPENINGS}".split()


def _ends_subject(word: Word) -> bool:
    return word.role is Role.COLON or word.stem in ("use", "uses") or _is_verb(word)
