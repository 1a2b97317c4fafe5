"""What the agent and the user write each day. It depends on the seed, never on the store.

Each statement carries a marker that occurs in no other: a five-digit number or an invented name.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import product

from benchmarks.year import wording as words

START = datetime(2025, 1, 6, 10, tzinfo=UTC)
MARKER = r"\b(?:\d{5}|(?:[bdfgklmnprstvz][aeiou]){3}x)\b"


@dataclass(frozen=True)
class Statement:
    kind: str  # fact, rule, correction, log or remark
    marker: str
    subject: str = ""  # shared by the successive values of a fact


@dataclass(frozen=True)
class Note:
    statement: Statement
    text: str
    section: str | None  # None for the end of the index
    has_own_file: bool = False
    overwrites: str | None = None  # the marker to replace in place, if the index still has it


@dataclass
class Day:
    number: int
    notes: list[Note] = field(default_factory=list)
    late_notes: list[Note] = field(default_factory=list)  # between the dream and the adoption
    turns: list[tuple[Statement | None, str]] = field(default_factory=list)

    @property
    def morning(self) -> datetime:
        return START + timedelta(days=self.number - 1)


@dataclass
class _Fact:
    part: str
    setting: str
    unit: str
    template: str
    value: str


class World:
    def __init__(self, seed: int, wording: str) -> None:
        self.rng, self.wording = random.Random(seed), wording
        self.parts = [" ".join(pair) for pair in product(words.AREAS, words.PARTS)]
        self.subjects = self._shuffled(list(product(self.parts, words.SETTINGS)))
        self.numbers = self._shuffled([str(n) for n in range(10_000, 65_000)])
        syllables = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
        self.names = self._shuffled(["".join(s) + "x" for s in product(syllables[::3], repeat=3)])
        self.facts: list[_Fact] = []
        self.repeats: dict[int, list[tuple[Statement, str]]] = {}

    def day(self, number: int) -> Day:
        day = Day(number)
        day.notes += [self._new_fact() for _ in self._times(1.4) if self.subjects]
        if self.facts:
            day.notes += [self._reworded() for _ in self._times(0.3)]
            day.notes += [self._changed() for _ in self._times(0.5)]
            day.late_notes += [self._changed(in_place=True) for _ in self._times(0.15)]
        day.notes += [self._rule() for _ in self._times(0.2)]
        day.notes += [self._log(day) for _ in self._times(3)]
        day.late_notes += [self._log(day) for _ in self._times(0.15)]
        self._converse(day)
        return day

    def _converse(self, day: Day) -> None:
        day.turns += [(None, self._filled(words.REQUESTS)) for _ in range(3)]
        for _ in self._times(0.7):
            remark = Statement("remark", self.names.pop())
            text = self._filled(words.REMARKS, name=remark.marker)
            day.turns.append((remark, text + "."))
            day.notes += [Note(remark, text, None) for _ in self._times(0.1)]
        for _ in self._times(0.08):
            correction = Statement("correction", self.names.pop())
            text = self._filled(words.CORRECTIONS, name=correction.marker)
            for delay in (0, *self.rng.sample(range(1, 15), self.rng.randint(1, 2))):
                self.repeats.setdefault(day.number + delay, []).append((correction, text))
        day.turns += self.repeats.pop(day.number, [])

    def _new_fact(self) -> Note:
        part, (setting, unit) = self.subjects.pop()
        fact = _Fact(part, setting, unit, self._pick(words.FACTS), self.numbers.pop())
        self.facts.append(fact)
        return self._stated(fact, fact.template, has_own_file=self.rng.random() < 0.04)

    def _reworded(self) -> Note:
        return self._stated(self._recalled(), self._pick(words.FACTS))

    def _changed(self, *, in_place: bool = False) -> Note:
        fact = self._recalled()
        old, fact.value = fact.value, self.numbers.pop()
        if in_place:
            return self._stated(fact, fact.template, overwrites=old)
        forms = [fact.template, self._pick(words.FACTS), self._pick(words.NEWS)]
        return self._stated(fact, self.rng.choice(forms), old=old)

    def _recalled(self) -> _Fact:
        """Work comes back to recent subjects more often than to old ones."""
        return self.rng.choice(self.facts[-40:] if self.rng.random() < 0.6 else self.facts)

    def _stated(
        self,
        fact: _Fact,
        template: str,
        *,
        old: str = "",
        has_own_file: bool = False,
        overwrites: str | None = None,
    ) -> Note:
        value = fact.value + fact.unit
        text = template.format(part=fact.part, setting=fact.setting, value=value, old=old)
        statement = Statement("fact", fact.value, f"{fact.part} {fact.setting}")
        section = self._filed_under("Configuration")
        return Note(statement, text[0].upper() + text[1:], section, has_own_file, overwrites)

    def _rule(self) -> Note:
        rule = Statement("rule", self.names.pop())
        text = self._filled(words.RULES, name=rule.marker)
        return Note(rule, text, self._filed_under("Conventions"))

    def _log(self, day: Day) -> Note:
        log = Statement("log", self.numbers.pop())
        text = self._filled(words.LOGS, number=log.marker, date=str(day.morning.date()))
        return Note(log, text, self._filed_under("Work log"))

    def _filed_under(self, section: str) -> str | None:
        return section if self.rng.random() < 0.75 else None

    def _filled(self, templates: Sequence[str], **fields: str) -> str:
        return self._pick(templates).format(part=self.rng.choice(self.parts), **fields)

    def _pick(self, templates: Sequence[str]) -> str:
        return self.rng.choice(words.usable(templates, self.wording))

    def _times(self, mean: float) -> Iterator[int]:
        return iter(range(int(mean) + (self.rng.random() < mean % 1)))

    def _shuffled(self, items: list) -> list:
        self.rng.shuffle(items)
        return items
