"""One language's relative phrases: how to find them, read them and write them as dates."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from datetime import date
from functools import cache, cached_property, partial
from pathlib import Path

import msgspec

from nightfold.memory.time.relative_dates import chinese, english
from nightfold.memory.time.relative_dates.english import Reading
from nightfold.memory.time.relative_dates.periods import Period, period

_NOTHING = "(?!)"
_COMPOSITIONS = {"en": english.compositions, "zh": chinese.compositions}
_LONGEST_WORD = 8  # characters


class Grammar(msgspec.Struct, dict=True, kw_only=True, eq=False, forbid_unknown_fields=True):
    """A table of `languages.toml`, which explains the fields."""

    name: str
    hint: list[str]
    phrases: dict[str, list[str]]
    counted: dict[str, str]
    numbers: str
    units: dict[str, str]
    forms: dict[str, tuple[str, str]]
    not_after: str
    not_before: str
    habit: str
    event: str
    state: str
    spaced: bool = False
    part: str = _NOTHING
    governs: str = _NOTHING
    bounds: str = _NOTHING
    ongoing: str = _NOTHING
    carries: str = _NOTHING
    words: str = _NOTHING
    said_before: str = _NOTHING
    said_after: str = _NOTHING
    joins: dict[str, str] = {}

    def find(self, text: str) -> Iterator[tuple[re.Match[str], Reading]]:
        """Yield the phrases in order. Of two that overlap, the earlier and then the longer wins."""
        if not self.mentions(text.lower()):
            return
        found = [(m, read) for p, read in self._readings for m in compiled(p).finditer(text)]
        end = 0
        for match, read in sorted(found, key=lambda pair: (pair[0].start(), -pair[0].end())):
            if match.start() >= end and not self._splits_a_word(match):
                end = match.end()
                yield match, read

    def mentions(self, lower: str) -> bool:
        """Whether a text in lower case may hold a phrase. Cheap enough to ask of every file."""
        if not self.spaced and lower.isascii():
            return False
        for hint in self.hint:
            at = -1
            while (at := lower.find(hint, at + 1)) >= 0:
                if self._any_core.search(lower, max(at - 24, 0), at + len(hint) + 24):
                    return True
        return False

    def spell(self, when: Period, governor: str, *, as_noun: bool) -> str:
        """Return the date as it reads after `governor`, which is included."""
        text = governor.lower() + self.forms[when.unit][as_noun].format(when.stamp)
        for apart, joined in self.joins.items():
            if text.startswith(apart):
                return joined + text.removeprefix(apart)
        return text

    def _splits_a_word(self, phrase: re.Match[str]) -> bool:
        start, end = phrase.span()
        starts = range(max(start - _LONGEST_WORD, 0), end)
        words = filter(None, (compiled(self.words).match(phrase.string, at) for at in starts))
        return any(word.start() < edge < word.end() for word in words for edge in (start, end))

    @cached_property
    def _readings(self) -> list[tuple[str, Reading]]:
        edges = r"(?<![\w/.@#=$-])(?:{})(?![\w/=(-]|\.\w)" if self.spaced else "{}"
        return [(edges.format(_wrappable(p)), read) for p, read in self._patterns()]

    @cached_property
    def _any_core(self) -> re.Pattern[str]:
        patterns = (re.sub(r"\(\?P<\w+>", "(?:", p) for p, _ in self._patterns())
        # To ignore case would slow both the compiling and every search.
        lower = re.sub(r"(?<!\\)[A-ZÀ-Þ]", lambda letter: letter[0].lower(), "|".join(patterns))
        return re.compile((r"\b(?:{})" if self.spaced else "{}").format(_wrappable(lower)))

    def _patterns(self) -> Iterator[tuple[str, Reading]]:
        for unit, patterns in self.phrases.items():
            for offset, pattern in enumerate(patterns, start=-2):
                if pattern:
                    yield pattern, partial(_fixed, unit, offset)
        count = rf"(?P<count>\d{{1,3}}|{'|'.join(self.numbers.split())})"
        for way, shape in self.counted.items():
            for unit, name in self.units.items():
                read = partial(self._count, unit, -1 if way == "back" else 1)
                yield shape.format(count=count, unit=f"(?:{name})"), read
        if compositions := _COMPOSITIONS.get(self.name):
            yield from compositions()

    def _count(self, unit: str, sign: int, match: re.Match[str], day: date) -> Period:
        word = match["count"]
        named = (n for n, p in enumerate(self.numbers.split(), 1) if compiled(p).fullmatch(word))
        return period(day, unit, sign * (next(named, 0) or int(word)))


def _fixed(unit: str, offset: int, match: re.Match[str], day: date) -> Period:
    return period(day, unit, offset)


def _wrappable(pattern: str) -> str:
    """Let a line break stand for a space, except where the pattern needs a fixed width."""
    return re.sub(r" \?| (?!\))", lambda m: r"\s{0,12}" if "?" in m[0] else r"\s{1,12}", pattern)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


@cache
def grammars() -> list[Grammar]:
    tables = tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8"))
    return [msgspec.convert({"name": name, **table}, Grammar) for name, table in tables.items()]
