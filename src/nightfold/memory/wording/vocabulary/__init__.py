"""How each language gives orders. The words are in the TOML files beside this one.

A file has a list of cues for each `Sign`. A cue is some `words`, and what must come `before` and
`after` one of them, and what must not (`not_before`, `not_after`). These are regular expressions,
in which `{name}` stands for an entry of `[terms]`. They see one clause, in lower case, with `X`
for code and quotations. Each is compiled when its word first occurs.
"""

from __future__ import annotations

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

import msgspec


class Sign(StrEnum):
    """What a cue says of its clause."""

    RULE = "rule"  # it binds the agent
    ORDER = "order"  # it is an imperative
    STANDING = "standing"  # if it is an imperative, it holds for good: "before each push"
    ADVICE = "advice"
    SPEAKER = "speaker"  # it reports someone's words, so the entry's quotations count
    TODO = "todo"  # it announces work to do once

    # These are asked only of headings and leads.
    RULES_FOLLOW = "rules_follow"
    RULES_TITLE = "rules_title"  # it is plain enough to speak for a whole file
    ADVICE_FOLLOWS = "advice_follows"
    ASIDE = "aside"  # what follows only illustrates the section around it


_REACH = 120  # characters that a cue sees on each side of its word, which keeps the cost linear
SPACED = ("english", "spanish", "french", "german")
_WORD = re.compile(r"\w+(?:['-]\w+)*")
_TERM = re.compile(r"\{([a-z_]+)\}")
_SHARED_TERMS = {"word": r"[^\s,]+"}

# Japanese comes before Chinese, whose 不要 ("do not") it uses for "not needed".
_SCRIPTS = {"korean": "[가-힣]", "japanese": "[ぁ-ヿ]", "chinese": "[一-鿿]"}


def signs(clause: str) -> set[Sign]:
    """Return the signs that a clause shows, in any language."""
    found = _vocabulary(*SPACED).signs(clause)
    if language := unspaced_language(clause):
        found |= _vocabulary(language).signs(clause)
    return found


def unspaced_language(clause: str) -> str | None:
    """Return the language of a clause, if its script tells it."""
    if clause.isascii() or max(clause) < "ぁ":
        return None
    return next((name for name, script in _SCRIPTS.items() if re.search(script, clause)), None)


class _Cue(msgspec.Struct, frozen=True):
    sign: Sign
    before: str = ""
    after: str = ""
    not_before: str = ""
    not_after: str = ""

    def holds(self, before: str, after: str) -> bool:
        return bool(
            (not self.before or _ending(self.before).search(before))
            and (not self.after or _opening(self.after).match(after))
            and not (self.not_before and _ending(self.not_before).search(before))
            and not (self.not_after and _opening(self.not_after).match(after))
        )


class _Vocabulary(msgspec.Struct, frozen=True):
    words: re.Pattern[str]
    cues: Mapping[str, list[_Cue]]

    def signs(self, clause: str) -> set[Sign]:
        found: set[Sign] = set()
        if self.cues.keys().isdisjoint(self.words.findall(clause)):
            return found  # as for most clauses
        for match in self.words.finditer(clause):
            if cues := self.cues.get(match[0]):
                start, end = match.span()
                before, after = clause[max(start - _REACH, 0) : start], clause[end : end + _REACH]
                found.update(cue.sign for cue in cues if cue.holds(before, after))
        return found


@cache
def _vocabulary(*languages: str) -> _Vocabulary:
    cues: dict[str, list[_Cue]] = defaultdict(list)
    for language in languages:
        for words, cue in _read(language):
            for word in words:
                cues[word].append(cue)
    if languages == SPACED:
        return _Vocabulary(_WORD, cues)
    return _Vocabulary(re.compile("|".join(sorted(cues, key=len, reverse=True))), cues)


def _read(language: str) -> Iterator[tuple[list[str], _Cue]]:
    tables = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))
    terms = _SHARED_TERMS | tables.pop("terms", {})
    for sign, cues in tables.items():
        for cue in cues:
            words = cue.pop("words").split()
            sides = {side: _expand(source, terms) for side, source in cue.items()}
            yield words, _Cue(Sign(sign), **sides)


def _expand(source: str, terms: Mapping[str, str]) -> str:
    """Write out the terms, and join the lines of an expression too long for one."""
    return _TERM.sub(lambda term: f"(?:{terms[term[1]]})", source).replace("\n", "")


@cache
def _ending(source: str) -> re.Pattern[str]:
    return re.compile(f"(?:{source})$")


@cache
def _opening(source: str) -> re.Pattern[str]:
    return re.compile(source)
