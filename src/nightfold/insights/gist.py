"""Whether two short texts say the same in other words.

`compare` serves a dream, where a doubtful match is only a finding. Here a wrong match hides a
signal, so the words may differ only in ways that are known to leave the sense alone.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import chain, combinations, pairwise

from nightfold.insights import phrasebook
from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.compare.words import CONTENT, Role, Word, stem, stems, words_of
from nightfold.memory.time.dates import dates_in

SHARED_PER_EXTRA = 4  # terms in common for each that only one text has
LONGEST_REORDERED = 8  # terms; longer texts must keep their order
MOST_PIECES = 4  # into which a rewording may cut a text's order

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b\.?"
_DAY = r"(?<![\d-])\d\d?(?:st|nd|rd|th)?\b(?![:-]\d)"
_DATE = (
    rf"(?i)(?:\b{_MONTH} (?:the )?{_DAY}|\b{_DAY} (?:of )?{_MONTH})(?P<year>,? 20\d\d\b)?"
    r"|\b20\d\d-\d\d-\d\d\b|(?:20\d\d ?[年년] ?)?(?<!\d)\d\d? ?[月월] ?\d\d? ?[日号일]"
)
_A_DAY, _A_YEAR = "day_", "year_"
_NEGATIONS = (Role.NEGATION, Role.LATE_NEGATION)
_TELLING = ("from", "to", "before", "after")  # they say what part the next term plays

Place = tuple[str, int]  # a term, and how many times it came before


class Gist:
    """A text with its dates, synonyms and set phrases each spelled one way."""

    def __init__(self, text: str) -> None:
        self.claim = Claim.of_text(text)
        self.words = tuple(_words(self.claim.text))
        self.stems = frozenset(word.stem for word in self.words)
        self.years = frozenset(s for s in self.stems if s.startswith(_A_YEAR))
        self.places = _places(self.words)
        self.terms = frozenset(term for term, _ in self.places)

    @property
    def states_a_day(self) -> bool:
        return any(term.startswith(_A_DAY) for term in self.terms)

    @cached_property
    def literals(self) -> frozenset[str]:
        """Its numbers, dates and identifiers."""
        return self.terms & {w.stem for w in self.words if w.role in (Role.NAME, Role.NUMBER)}

    @cached_property
    def names(self) -> frozenset[str]:
        """The terms that have a capital though they open no sentence."""
        pairs = pairwise(self.words)
        return self.terms & {b.stem for a, b in pairs if b.written[0].isupper() and a.stem != "."}

    @cached_property
    def denials(self) -> list[list[str]]:
        """For each negation, the terms that follow it in its clause."""
        found: list[list[str]] = []
        is_denying = False
        for word in self.words:
            if word.role in _NEGATIONS and not is_denying:
                found.append([])
            is_denying = word.role in _NEGATIONS or (is_denying and word.role is not Role.STOP)
            if is_denying and word.stem in self.terms:
                found[-1].append(word.stem)
        return found

    def between(self, first: Place, second: Place) -> set[str]:
        """Return the small words that join two of its terms."""
        words = self.words[self.places[first] + 1 : self.places[second]]
        return {w.stem for w in words if w.stem not in self.terms} - {"a", "an", "the"}

    def link_to(self, place: Place) -> str:
        """Return the small word that leads to a term, if there is one."""
        before = reversed(self.words[max(self.places[place] - 3, 0) : self.places[place]])
        nearest = next((w for w in before if w.stem not in ("a", "an", "the")), None)
        is_link = nearest and (nearest.role is Role.LINK or nearest.stem in (*_TELLING, "for"))
        return nearest.stem if nearest and is_link else ""


@lru_cache(maxsize=4_096)
def gist(text: str) -> Gist:
    return Gist(text)


def say_the_same(a: Gist, b: Gist) -> bool:
    """Swapping `a` and `b` never changes the answer."""
    if a.terms == b.terms and a.claim.wording == b.claim.wording:
        return True
    return (
        _have_the_same_terms(a, b)
        and not (a.years and b.years and a.years != b.years)
        and _deny_the_same(a, b)
        and not _oppose(a, b)
        and not _swap_parts(a, b)
        and compare(a.claim, b.claim).relation is not Relation.CONFLICT
    )


def _have_the_same_terms(a: Gist, b: Gist) -> bool:
    """Only the longer may have terms of its own, and only a few plain ones after its first."""
    short, long = sorted((a, b), key=lambda one: len(one.terms))
    is_needed = stem("need") in short.stems  # "hotel needed" asks for what "book a hotel" does
    extra = long.terms - short.terms - (stems("book buy") if is_needed else frozenset())
    if not short.terms or not short.terms <= long.terms:
        return False
    telling = long.literals | long.names | stems(phrasebook.TURNS) | {"done", *_TELLING}
    if extra & telling or next(iter(long.places))[0] in extra:
        return False
    return all(map(str.isascii, extra)) and len(extra) * SHARED_PER_EXTRA <= len(short.terms)


def _deny_the_same(a: Gist, b: Gist) -> bool:
    return len(a.denials) == len(b.denials) and all(
        any(not ours or ours[0] in theirs for theirs in other.denials)
        for one, other in ((a, b), (b, a))
        for ours in one.denials
    )


def _oppose(a: Gist, b: Gist) -> bool:
    conditions = [{w.stem for w in one.words if w.role is Role.CONDITION} for one in (a, b)]
    ours, theirs = a.stems - b.stems, b.stems - a.stems
    return (
        conditions[0] != conditions[1]
        or _signs(a) != _signs(b)
        or any(x in ours and y in theirs for pair in _opposites() for x, y in (pair, pair[::-1]))
    )


def _signs(one: Gist) -> list[str]:
    """Operators and lone capitals, which are no words: `>=`, C++, -5, plan A."""
    return sorted(re.findall(r"[<>+≤≥]|!=|(?<=\w)#|(?<!\S)-(?=\w)|(?<=\w )A\b", one.claim.text))


def _swap_parts(a: Gist, b: Gist) -> bool:
    """Whether terms have moved with no change in the small words that would account for it."""
    shared = [place for place in a.places if place in b.places]
    if any(len({a.link_to(place), b.link_to(place)} & {*_TELLING}) > 1 for place in shared):
        return True
    fixed = [place for place in shared if not _moves_freely(place, a)]
    order = [b.places[place] for place in fixed]
    if order == sorted(order):
        return _is_passive(a) != _is_passive(b)
    if len(fixed) > LONGEST_REORDERED or _trade_places(a, b, fixed):
        return True
    return any(
        a.between(x, y) == b.between(y, x) not in ({"and"}, {"or"}) or _are_exchanged(a, b, x, y)
        for x, y in combinations(fixed, 2)
        if b.places[x] > b.places[y]
    )


def _trade_places(a: Gist, b: Gist, ours: list[Place]) -> bool:
    """Whether two phrases stand in each other's place around a third, in the same sentence."""
    theirs = sorted(ours, key=b.places.__getitem__)
    runs = 1 + sum(theirs.index(y) != theirs.index(x) + 1 for x, y in pairwise(ours))
    small = [Counter(w.stem for w in one.words if w.role is Role.LINK) for one in (a, b)]
    is_reversed = any(b.places[x] > b.places[y] > b.places[z] for x, y, z in combinations(ours, 3))
    return runs > MOST_PIECES or (is_reversed and small[0] == small[1])


def _are_exchanged(a: Gist, b: Gist, x: Place, y: Place) -> bool:
    """Whether two names or figures that changed places might have changed parts as well."""
    if not any({x[0], y[0]} <= kind for kind in (a.names | b.names, a.literals | b.literals)):
        return False
    is_told = a.link_to(x) == b.link_to(x) != a.link_to(y) == b.link_to(y)
    is_contrast = any((x[0] in denied) != (y[0] in denied) for denied in a.denials + b.denials)
    return not (is_told or is_contrast or _is_passive(a) != _is_passive(b))


def _moves_freely(place: Place, one: Gist) -> bool:
    """A lone date may stand anywhere, as may an errand: "book a hotel", "hotel booking"."""
    if place[0].startswith(_A_DAY):
        return sum(term.startswith(_A_DAY) for term in one.terms) == 1
    return place[0] in stems(phrasebook.ERRANDS)


def _is_passive(one: Gist) -> bool:
    return re.search(r"(?:ed|en) by\b|被", one.claim.text) is not None


def _places(words: tuple[Word, ...]) -> dict[Place, int]:
    seen: Counter[str] = Counter()
    places = {}
    for position, word in enumerate(words):
        is_light = word.role is not Role.NAME and word.stem in stems(phrasebook.LIGHT)
        if word.role in CONTENT and not is_light and not word.stem.startswith(_A_YEAR):
            places[word.stem, seen[word.stem]] = position
            seen[word.stem] += 1
    return places


def _words(text: str) -> Iterator[Word]:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = re.sub(_DATE, _spelled_date, text)
    text = re.sub(r"([$€£])(\d+(?:[.,]\d+)*)", r"\2\1", text)
    text = _phrases().sub(lambda found: f" {phrasebook.PHRASES.get(found[0].lower(), '')} ", text)
    previous = ""
    for word in chain.from_iterable(map(words_of, text.split())):
        written = word.written.lower()
        if word.role is Role.PLAIN and _is_cjk(written):
            # One at a time, since pairs would straddle the words that a rewording moves.
            letters = written[1:] if len(previous) == 2 and previous[1] == written[0] else written
            yield from (Word(_usual(letter), Role.PLAIN, letter) for letter in letters)
        elif word.role in (Role.PLAIN, Role.CHANGE):
            usual = _usual(stem(written) if word.role is Role.CHANGE else word.stem)
            yield Word(usual, Role.NUMBER if usual.isdigit() else Role.PLAIN, word.written)
        else:
            yield word
        if written in phrasebook.DONE.split() and previous not in ("be", "get"):
            yield Word("done", Role.PLAIN, "done")
        previous = written


def _spelled_date(found: re.Match[str]) -> str:
    text = found[0].title()
    has_year = re.search(r"20\d\d", text) is not None
    completed = f"2000年{text}" if _is_cjk(text[-1]) else f"{text.replace(' The', '')} 2000"
    if not (days := dates_in(text if has_year else completed)):
        return found[0]
    return f" {_A_DAY}{days[0]:%m%d} " + f"{_A_YEAR}{days[0].year} " * has_year


def _is_cjk(word: str) -> bool:
    return "\u3040" <= word[0] <= "\ud7af"


def _usual(term: str) -> str:
    return _synonyms().get(term, term)


@cache
def _synonyms() -> dict[str, str]:
    groups = ([stem(word) for word in group.split()] for group in phrasebook.SYNONYMS)
    return {word: group[0] for group in groups for word in group}


@cache
def _opposites() -> list[list[str]]:
    return [pair.split() for pair in phrasebook.OPPOSITES]


@cache
def _phrases() -> re.Pattern[str]:
    longest_first = sorted(phrasebook.PHRASES, key=len, reverse=True)
    bounded = (rf"\b{p}\b" if p[0].isascii() and p != "$" else re.escape(p) for p in longest_first)
    return re.compile("|".join(bounded), re.IGNORECASE)
