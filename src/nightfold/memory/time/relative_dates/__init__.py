"""Find the phrases that name a time by the day of writing, and say the date instead."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date

import msgspec

from nightfold.memory.time.relative_dates.english import Reading
from nightfold.memory.time.relative_dates.grammar import Grammar, compiled, grammars
from nightfold.memory.time.relative_dates.periods import Period, period

_REACH = 300  # characters of a sentence that are read on each side of a phrase
_ANY_DAY = date(2001, 1, 10)
_NOT_OUR_WORDS = (
    r"(?sm)```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|``.{1,500}?``|`[^`]{1,500}`|<!--.{0,500}?-->"
    r'|"[^"]{1,500}"|“[^“”]{1,500}”|„[^„“]{1,500}“|«[^«»]{1,500}»|「[^「」]{1,500}」|『[^『』]{1,500}』'
    r"|(?<!\w)['‘][^'‘’\n]{1,200}['’](?!\w)|^[ \t]*(?:[-*+] )?>[^\n]*|~~[^~]{1,500}~~"
    r"|\[\[[^\[\]]{1,200}\]\]|\[[^\[\]]{1,200}\]\([^()]{0,500}\)|https?://\S+"
)
_SENTENCE_END = r"[.!?;](?<!e\.g\.)(?<!vs\.)\s|[。！？；|]|\n\s*(?:[-*+]|\d+[.)])\s"
_HEARER = r" (?:to )?(?:(?:the|our|my|an?|al|à) )?(?:(?!that |que |dass )\w+ )?"  # "told us today"
_ALREADY_DATED = r"[ ,]{0,2}[(（]? ?\d{4}[-/年]"


class Phrase(msgspec.Struct, frozen=True):
    """Characters `start:end` of a text, with any word in front that changes along with them."""

    start: int
    end: int
    _grammar: Grammar
    _match: re.Match[str]
    _read: Reading
    _governor: str
    _part: str
    _as_noun: bool

    def period(self, written: date) -> Period | None:
        """Return `None` if the phrase is ambiguous on that day."""
        return self._read(self._match, written)

    def absolute(self, when: Period) -> str:
        """Return what to write in the phrase's place."""
        if self._part:  # "by early next week" becomes "by early in the week of ..."
            text = self._grammar.spell(when, f"{self._governor}{self._part} ", as_noun=False)
        else:
            text = self._grammar.spell(when, self._governor, as_noun=self._as_noun)
        prose = self._match.string
        # The capital of "Friday next week" is not the sentence's.
        follows_a_word = prose[max(self.start - 4, 0) : self.start].rstrip()[-1:].isalnum()
        opens = prose[self.start].isupper() and not follows_a_word
        return text[0].upper() + text[1:] if opens else text


def may_be_relative(text: str) -> bool:
    """A quick test that passes every text in which `phrases_in` finds something."""
    lower = text.lower()
    return any(grammar.mentions(lower) for grammar in grammars())


def phrases_in(text: str) -> list[Phrase]:
    """Return the phrases that speak of one occasion, in order. They never overlap."""
    if not may_be_relative(text):
        return []
    prose = compiled(_NOT_OUR_WORDS).sub(lambda match: "\0" * len(match[0]), text)
    found = [phrase for grammar in grammars() for phrase in _phrases(grammar, prose)]
    kept: list[Phrase] = []
    for phrase in sorted(found, key=lambda phrase: phrase.start):
        if not kept or phrase.start >= kept[-1].end:
            kept.append(phrase)
    return kept


def _phrases(grammar: Grammar, prose: str) -> Iterator[Phrase]:
    for match, read in grammar.find(prose):
        start, end = match.span()
        before = compiled(_SENTENCE_END).split(prose[max(start - _REACH, 0) : start])[-1]
        after = compiled(_SENTENCE_END).split(prose[end : end + _REACH])[0]
        part = _ending(rf"\b{grammar.part}", before)
        before = before.removesuffix(part)
        left, right = (re.sub(r"\s+", " ", re.sub(r"[*_]", "", s)) for s in (before, after))
        when = read(match, _ANY_DAY)
        if _means_otherwise(grammar, left, right) or _is_reported(grammar, left, right, when):
            continue
        if not (part or _is_occasion(grammar, left, right, when)):
            continue
        governor = _ending(grammar.governs, before)
        as_noun = bool(_ending(grammar.governs, left) or compiled(grammar.carries).match(right))
        if as_noun and not governor and grammar.joins:
            continue  # markup or a line break stands between two words that may have to merge
        start -= len(governor) + len(part)
        kept = re.sub(r"(?i)[ -](?:in )?$", "", part).lower()
        yield Phrase(start, end, grammar, match, read, governor, kept, as_noun)


def _means_otherwise(grammar: Grammar, left: str, right: str) -> bool:
    """Whether the phrase is part of a longer one, has its date beside it, or holds on any day."""
    return bool(
        compiled(grammar.not_after).search(left)
        or compiled(grammar.not_before).match(right)
        or compiled(_ALREADY_DATED).match(right)
        or compiled(grammar.habit).search(f"{left} {right}")
    )


def _is_reported(grammar: Grammar, left: str, right: str, when: Period | None) -> bool:
    """Whether the phrase is in reported speech, where it may count from the day of speaking."""
    verb = compiled(grammar.said_before).search(left)
    if verb is None:
        return compiled(grammar.said_after).search(right) is not None
    dates_the_verb = grammar.spaced and compiled(_HEARER).fullmatch(left, verb.end())
    return not dates_the_verb or _is_ahead(when)


def _is_ahead(when: Period | None) -> bool:
    return when is not None and when.first > _ANY_DAY


def _is_occasion(grammar: Grammar, left: str, right: str, when: Period | None) -> bool:
    """Whether the sentence around a phrase ties it to the day of writing."""
    sentence = f"{left} {right}"
    if when == period(_ANY_DAY, "week") and compiled(grammar.ongoing).search(sentence):
        return True
    if when == period(_ANY_DAY, "day"):
        if compiled(grammar.bounds).search(left):
            return True
        if compiled(grammar.state).search(sentence):
            return False
        if not left.strip(" -") and grammar.name == "en":  # "Today it writes compressed files"
            sentence = " ".join(right.strip(", ").split()[:2])
    return _is_ahead(when) or compiled(grammar.event).search(sentence) is not None


def _ending(pattern: str, text: str) -> str:
    match = compiled(rf"(?:{pattern})\Z").search(text, max(len(text) - 20, 0))
    return match[0] if match else ""
