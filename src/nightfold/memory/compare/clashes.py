"""The ways in which two claims about one subject contradict each other."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nightfold.memory.compare import lexicon
from nightfold.memory.compare.claims import Claim
from nightfold.memory.compare.words import CONTENT, Role, Word, stems

LONGEST = 14  # terms; a longer claim says several things, and one odd word proves little


class Clash(NamedTuple):
    why: str
    is_exact: bool  # nothing else sets the two claims apart


def clash(a: Claim, b: Claim) -> Clash | None:
    if a.conditions != b.conditions or _identifiers_differ(a, b):
        return None
    if a.subject and b.subject and a.subject - b.terms and b.subject - a.terms:
        return None
    return _negation(a, b) or _value(a, b) or _field(a, b) or _left(a, b) or _left(b, a)


def own_terms(claim: Claim, other: Claim) -> set[str]:
    """Return the terms of `claim` that `other` lacks. A path covers its own last parts."""
    paths = [term for term in other.content if "/" in term]
    own = claim.content.keys() - other.content.keys()
    return {term for term in own if not any(path.endswith(f"/{term}") for path in paths)}


def weighty(terms: set[str]) -> set[str]:
    return terms - stems(lexicon.LIGHT)


def _negation(a: Claim, b: Claim) -> Clash | None:
    shared = a.content.keys() & b.content.keys()
    ours, theirs = a.denied & shared, b.denied & shared
    if ours == theirs or ours & theirs or len(shared) > LONGEST:
        return None
    own = [weighty(own_terms(a, b)), weighty(own_terms(b, a))]
    extra = own[0] | own[1]
    if all(own) or len(extra) > len(shared) // 2 or extra & stems(lexicon.SCOPES):
        return None
    # "Never log tokens" and "Log requests" deny and affirm one verb, of different things.
    if weighty(set(a.denied | b.denied) - shared) or len(shared) < 2:
        return None
    return Clash("one denies what the other says", not extra)


def _value(a: Claim, b: Claim) -> Clash | None:
    """The same words around another number, another of a family, or another name."""
    ours, theirs = own_terms(a, b), own_terms(b, a)
    shared = a.content.keys() & b.content.keys()
    if not (ours and theirs and shared) or len(shared) > LONGEST:
        return None
    old, new = _rival_values(a, ours - a.denied, b, theirs - b.denied)
    if not (old and new) or a.denied & shared != b.denied & shared:
        return None
    rest = weighty(ours - old - a.denied), weighty(theirs - new - b.denied)
    extra = rest[0] | rest[1]
    if extra & (stems(lexicon.SCOPES) | a.literals | b.literals) and not _trails(a, b, old, new):
        return None
    if a.announces or b.announces:
        is_one_subject = min(map(len, rest)) <= 1 and len(extra) <= 2 + len(shared)
    else:
        is_one_subject = not extra or (not all(rest) and _trails(a, b, old, new))
    if not is_one_subject:
        return None
    return Clash(f"{a.spelled(old)} against {b.spelled(new)}", not extra)


def _rival_values(
    a: Claim, ours: set[str], b: Claim, theirs: set[str]
) -> tuple[set[str], set[str]]:
    old, new = _amounts(a) & ours, _amounts(b) & theirs
    if not (old and new and _measures(a, old) & _measures(b, new)) or len(old | new) > 4:
        old, new = set(), set()
    for term in ours:
        if rivals := _alternatives().get(term, frozenset()) & theirs:
            old, new = old | {term}, new | rivals
    if old:
        return (set(), set()) if _leads(a, old) and _leads(b, new) else (old, new)
    return _linked(a, ours, b), _linked(b, theirs, a)


def _leads(claim: Claim, value: set[str]) -> bool:
    """Whether the supposed value is what the claim is about, as in "Vite is fast"."""
    return bool(claim.subject & value)


def _amounts(claim: Claim) -> set[str]:
    numbers = {word.stem for word in claim.words if word.role is Role.NUMBER}
    return numbers - _identifiers(claim).keys()


def _measures(claim: Claim, numbers: set[str]) -> set[str]:
    """Return the terms next to some numbers, which say what they are numbers of."""
    terms = [word.stem for word in claim.words if word.role in CONTENT]
    spots = (n for n, term in enumerate(terms) if term in numbers)
    return {term for n in spots for term in terms[max(n - 2, 0) : n + 2]} - numbers


def _linked(claim: Claim, own: set[str], other: Claim) -> set[str]:
    """Return the name that follows a link, if it is all that the claim has of its own."""
    words = [word for word in claim.words if word.role not in (Role.FILLER, Role.CHANGE)]
    spots = [n for n, word in enumerate(words) if word.stem in weighty(own)]
    if not spots or spots[0] == 0 or spots[-1] - spots[0] != len(spots) - 1 or len(spots) > 2:
        return set()
    value = words[spots[0] : spots[-1] + 1]
    frame = weighty(claim.content.keys() & other.content.keys())
    is_named = all(word.role is Role.NAME or word.written[0].isupper() for word in value)
    link = words[spots[0] - 1]
    if link.role not in (Role.LINK, Role.COLON) or not frame or not is_named:
        return set()
    # A project uses many things at once, but only one for a given purpose.
    if link.stem.startswith("us") and not any(w.role in CONTENT for w in words[spots[-1] + 1 :]):
        return set()
    return {word.stem for word in value}


def _trails(a: Claim, b: Claim, old: set[str], new: set[str]) -> bool:
    """Whether both open alike, and what else they say is a remark after the value."""

    def clause(claim: Claim, value: set[str]) -> set[str]:
        said: set[str] = set()
        for word in claim.words:
            if said & value and (word.role is Role.STOP or word.stem in ("and", "becaus")):
                break
            if word.role in CONTENT:
                said.add(word.stem)
        return weighty(said - value)

    return clause(a, old) == clause(b, new) and len(clause(a, old)) >= 2


def _field(a: Claim, b: Claim) -> Clash | None:
    """One label, and straight after it another number: "Version: 1.2" and "Version: 1.4, out"."""
    if not a.subject or a.subject != b.subject:
        return None
    ours, theirs = (next(_after_subject(claim), None) for claim in (a, b))
    if not (ours and theirs and ours.role is theirs.role is Role.NUMBER):
        return None
    if ours.stem in b.content or theirs.stem in a.content:
        return None
    is_version = "." in ours.stem and "." in theirs.stem
    units = [list(_after_subject(claim))[1:2] for claim in (a, b)]
    if not is_version and [w.stem for w in units[0]] != [w.stem for w in units[1]]:
        return None
    if (own_terms(a, b) | own_terms(b, a)) & stems(lexicon.SCOPES) and not is_version:
        return None
    return Clash(f"{ours.written} against {theirs.written}", False)


def _after_subject(claim: Claim) -> Iterator[Word]:
    return (word for term, word in claim.content.items() if term not in claim.subject)


def left_behind(claim: Claim) -> set[str]:
    """Return what an announcement gives up: "Switched CI from Travis to Buildkite" gives Travis."""
    left: set[str] = set()
    is_leaving = False
    for word in claim.words if claim.announces else ():
        if word.stem in ("from", "replaced", "longer", "instead"):
            is_leaving = True
        elif word.stem in ("to", "with", "by", "→") or word.role is Role.STOP:
            is_leaving = False
        elif is_leaving and word.role in CONTENT:
            left.add(word.stem)
    return left


def _left(news: Claim, other: Claim) -> Clash | None:
    left = left_behind(news)
    if not weighty(left) or other.announces or not left <= other.content.keys() - other.denied:
        return None
    arrived = weighty(own_terms(news, other))
    is_about_it = (news.content.keys() & other.content.keys()) - left
    if not (arrived and is_about_it) or len(other.content) > LONGEST:
        return None
    is_exact = not weighty(own_terms(other, news))
    return Clash(f"one gives up {news.spelled(left)}, which the other still names", is_exact)


def _identifiers(claim: Claim) -> dict[str, str]:
    """Return the numbers that name a thing, each with the kind of thing: 12 in "PR 12"."""
    pairs = zip(claim.words, claim.words[1:], strict=False)
    numbered = stems(lexicon.NUMBERED)
    found = {b.stem: a.stem for a, b in pairs if b.role is Role.NUMBER and a.stem in numbered}
    return found | {term: "#" for term in claim.literals if term[0] == "#" and term[1:].isdigit()}


def _identifiers_differ(a: Claim, b: Claim) -> bool:
    ours, theirs = _identifiers(a), _identifiers(b)
    return bool(ours and theirs) and ours != theirs


@cache
def _alternatives() -> dict[str, frozenset[str]]:
    return {term: family for family in map(stems, lexicon.ALTERNATIVES) for term in family}


def has_alternatives(term: str) -> bool:
    return term in _alternatives()


def may_outdate(news: Claim, other: Claim) -> bool:
    """Whether `news`, if it is the later one, might replace `other`. Far looser than `clash`."""
    if news.subject and news.subject == other.subject:
        return bool(own_terms(other, news))
    if not news.announces:
        return False
    ours, theirs = _amounts(news), _amounts(other)
    is_recounted = theirs - ours and _measures(news, ours) & _measures(other, theirs)
    return bool(is_recounted or weighty(left_behind(news)) & other.terms)
