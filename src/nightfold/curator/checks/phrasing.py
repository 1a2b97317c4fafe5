"""Cut text into clauses of terms, each of which knows its neighbour and how it is negated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from nightfold.memory.compare import lexicon
from nightfold.memory.compare.words import CONTENT, Role, Word, stem, stems, words_of

ROOT = 6  # letters by which "migrate" and "migration" are one word
HEDGES = frozenset(
    "if when whenever unless except only until sometimes maybe might probably perhaps "
    "si cuando salvo sauf quand wenn außer nur 如果 除非 仅 只 場合 경우".split()
)
CAUSES = frozenset({"because", "since", "so", "therefore", "hence", "thus"})

_JOINTS = frozenset({"and", "but", "while", "whereas", "because", "y", "et", "und"})
_ASIDES = frozenset("(—→")
_FULL_STOPS = frozenset(".!?。;")
_NAMESAKES = frozenset({"Sans", "Sin", "Pas", "Nie", "Zero"})  # so spelled, they deny nothing
_GLUE = """
    because since therefore hence thus both either such via again already actually really simply
    other same too am me going being using does doing way thing turn found cause caused mean
    lesson should ever
"""
# No rewording brings in one of these: each has an opposite, or is an amount.
_DECISIVE = """
    one two three four five six seven eight nine ten twice half first last more less above below
    allow deny block accept reject pass fail add delete start stop open closed safe unsafe
    slow fast include exclude skip ignore optional deprecated least most minimum maximum
"""


class Term(NamedTuple):
    key: str
    written: str
    kind: str  # "number", "name" or "choice" for a value, which no paraphrase alters; else ""
    after: str  # the word before it
    denials: int  # the negations that it stands under


@dataclass(frozen=True, eq=False)
class Clause:
    sentence: int
    words: tuple[Word, ...]
    terms: tuple[Term, ...]
    is_aside: bool  # a bracket, dash or arrow opens it, so it speaks of what came before

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @cached_property
    def hedges(self) -> frozenset[str]:
        return HEDGES.intersection(word.written.lower() for word in self.words)

    @property
    def is_negative(self) -> bool:
        return any(word.role in (Role.NEGATION, Role.LATE_NEGATION) for word in self.words)

    def __str__(self) -> str:
        parts = [word.written for word in self.words]
        spelled = (b[1:] if overlaps(a, b) else f" {b}" for a, b in pairwise(["", *parts]))
        return "".join(spelled).strip(" :")


def clauses_of(text: str) -> list[Clause]:
    """Return the clauses that say something, in order."""
    found: list[Clause] = []
    is_denying = False
    for sentence, mark, words in _stretches(text):
        # "Never A, B or C" denies all three; "not A, use B" starts afresh.
        is_listed = mark in (",", "、", "and", ":") and _is_item(words)
        terms = tuple(_terms(words, int(is_denying and is_listed)))
        is_aside = not _ASIDES.isdisjoint([mark, *(word.written for word in words[:1])])
        clause = Clause(sentence, words, terms, is_aside)
        is_denying = clause.is_negative or (is_denying and is_listed)
        if clause.terms:
            found.append(clause)
    return found


def keys_of(text: str) -> frozenset[str]:
    return frozenset(key for clause in clauses_of(text) for key in clause.keys)


def overlaps(first: str, second: str) -> bool:
    """Whether two pairs of CJK characters follow each other within one run."""
    return len(first) == len(second) == 2 and first[1] == second[0] >= "\u3040"


def _stretches(text: str) -> Iterator[tuple[int, str, tuple[Word, ...]]]:
    """Yield the words between marks, with their sentence and the mark before them."""
    text = re.sub(r"\n\s*(?:[-*+•]|\d{1,3}[.)])\s|\n\s*\n", " ; ", text)
    text = re.sub(r"\s--?\s", " — ", text).replace("()", "")
    sentence, mark = 0, ""
    words: list[Word] = []
    for word in (word for chunk in text.split() for word in words_of(chunk)):
        is_mark = word.role is Role.STOP or word.stem == ":"
        # A label stays with its value: "Port: 8080".
        if word.stem == ":" and mark != ":":
            words.append(word)
        elif is_mark or word.written.lower() in _JOINTS:
            yield sentence, mark, tuple(words)
            sentence += word.stem in _FULL_STOPS
            mark, words = word.written.lower(), [] if is_mark else [word]
        elif words and word.written in _NAMESAKES:
            words.append(Word(stem(word.stem), Role.PLAIN, word.written))
        else:
            words.append(word)
    yield sentence, mark, tuple(words)


def _is_item(words: tuple[Word, ...]) -> bool:
    named = [word for word in words if word.role is not Role.FILLER]
    is_plain = all(word.role in CONTENT for word in named)
    return is_plain and (len(named) == 1 or any(word.stem == "or" for word in words))


def _terms(words: tuple[Word, ...], denials: int) -> Iterator[Term]:
    denials += any(word.role is Role.LATE_NEGATION for word in words)
    after = ""
    for word in words:
        if word.role is Role.NEGATION:
            denials += 1
        elif word.role is Role.COLON:
            denials = denials if after in ("not", "never", "avoid") else 0
        elif word.role in CONTENT and (word.role is not Role.PLAIN or word.stem not in _light()):
            yield Term(_key(word), word.written, _kind(word, not after), after, denials)
        if word.stem not in ("a", "an", "the"):
            after = _key(word)


def _key(word: Word) -> str:
    return word.stem[:ROOT] if word.stem.isalpha() and word.stem.isascii() else word.stem


def _kind(word: Word, is_first: bool) -> str:
    if word.role is Role.NUMBER:
        return "number"
    if word.role is Role.NAME or (word.written[0].isupper() and not is_first):
        return "name"
    return "choice" if word.stem in _choices() else ""


@cache
def _light() -> frozenset[str]:
    return stems(lexicon.LIGHT + _GLUE) - stems("user host load read write written default")


@cache
def _choices() -> frozenset[str]:
    return stems(" ".join([*lexicon.ALTERNATIVES, lexicon.SCOPES, _DECISIVE]))
