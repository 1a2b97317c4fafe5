"""The ways in which two claims about one subject contradict each other."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nightfold.memory.compare import lexicon
from nightfold.memory.compare.claims import Claim
from nightfold.memory.compare.identity import is_acting, may_identify
from nightfold.memory.compare.progress import overtaken
from nightfold.memory.compare.words import CONTENT, Role, Word, stems
from nightfold.memory.wording.rules import Force, force_of_text

LONGEST = 14  # terms; a longer claim says several things, and one odd word proves little

_FORMER_VALUE = r"(?i)[(,;] ?(?:was|previously|formerly|used to be):? (\S+(?: [^\s(),;]+)?)[).]*$"


class Clash(NamedTuple):
    why: str
    is_exact: bool  # nothing else sets the two claims apart


def clash(a: Claim, b: Claim) -> Clash | None:
    if _identifiers_differ(a, b):
        return None
    found = _in_like_words(a, b)
    if found is None:
        why = overtaken(a, b) or overtaken(b, a)
        return Clash(why, False) if why else None
    events = [claim for claim in (a, b) if claim.is_event]
    if len(events) == 2 and not (a.announces or b.announces or a.denied != b.denied):
        return None  # two occasions
    # What happened stays true, so it is never replaced without a look.
    is_record = len(events) == 2 or any(not event.announces for event in events)
    return found._replace(is_exact=False) if is_record else found


def _in_like_words(a: Claim, b: Claim) -> Clash | None:
    if a.conditions != b.conditions:
        return None
    if a.subject and b.subject and a.subject - b.terms and b.subject - a.terms:
        return None
    found = _negation(a, b) or _value(a, b) or _field(a, b) or _left(a, b) or _left(b, a)
    return found or _figure(a, b) or _successor(a, b)


def own_terms(claim: Claim, other: Claim) -> set[str]:
    """Return the terms of `claim` that `other` lacks. A path covers its own last parts."""
    own = claim.content.keys() - other.content.keys()
    if "/" not in other.text:
        return own
    paths = [term for term in other.content if "/" in term]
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
    is_doubtful = any(may_identify(c.words, n) for c, value in ((a, old), (b, new)) for n in value)
    is_exact = not (extra or is_doubtful or _may_both_bind(a, b, old | new))
    return Clash(f"{a.spelled(old)} against {b.spelled(new)}", is_exact)


def _may_both_bind(a: Claim, b: Claim, values: set[str]) -> bool:
    """Whether one rule is laid down for two named things, as for one folder and then another."""
    if a.announces or b.announces or values & (_amounts(a) | _amounts(b) | _alternatives().keys()):
        return False
    return all(force_of_text(claim.text) >= Force.RULE for claim in (a, b))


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
    names = value - _amounts(claim)
    return bool(claim.subject & value) or any(is_acting(claim.words, term) for term in names)


def _amounts(claim: Claim) -> set[str]:
    numbers = {word.stem for word in claim.words if word.role is Role.NUMBER}
    return numbers - claim.identifiers.keys()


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
    if link.role is Role.LINK and is_acting(claim.words, value[-1].stem):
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


def _figure(a: Claim, b: Claim) -> Clash | None:
    """One measure of one thing, in sentences that are built differently."""
    old, new = _amounts(a) - b.content.keys(), _amounts(b) - a.content.keys()
    if len(old) != 1 or len(new) != 1 or a.denied or b.denied:
        return None
    (ours,), (theirs,) = old, new
    if f"{ours}.".startswith(f"{theirs}.") or f"{theirs}.".startswith(f"{ours}."):
        return None  # 3.12 and 3.12.4
    own = weighty(own_terms(a, b) - old), weighty(own_terms(b, a) - new)
    places = stems(lexicon.SCOPES) - stems("before after")
    if (own[0] | own[1]) & places or (own[0] & a.literals and own[1] & b.literals):
        return None
    units = _unit(a, ours) & _unit(b, theirs)
    shared = a.content.keys() & b.content.keys()
    topics = [weighty(_opening(claim) - old - new) for claim in (a, b)]
    is_release = bool(units & stems(lexicon.PLATFORMS))
    is_one_topic = any(topic <= shared and (len(topic) > 1 or is_release) for topic in topics)
    if not units or not (is_one_topic or (is_release and (a.announces or b.announces))):
        return None
    return Clash(f"{a.spelled(old)} against {b.spelled(new)}", False)


def _unit(claim: Claim, number: str) -> set[str]:
    """Return what a number counts, or else what it is the number of."""
    spot = max(n for n, word in enumerate(claim.words) if word.stem == number)
    if claim.words[spot].written.endswith("%"):
        return {"%"}
    before, after = claim.words[spot - 1 : spot], claim.words[spot + 1 : spot + 2]
    near = (*before, *after) if "." in number else (*after, *before)
    return set([word.stem for word in near if word.role in (Role.PLAIN, Role.NAME)][:1])


def _opening(claim: Claim) -> set[str]:
    """Return the terms of the first clause."""
    said: set[str] = set()
    for word in claim.words:
        if said and word.role is Role.STOP:
            break
        if word.role in CONTENT:
            said.add(word.stem)
    return said


def _successor(a: Claim, b: Claim) -> Clash | None:
    """One subject uses one thing, and "now uses" another."""
    if not a.subject or a.subject != b.subject or a.denied or b.denied:
        return None
    if a.announces == b.announces or max(len(a.content), len(b.content)) > LONGEST:
        return None
    old, new = (b, a) if a.announces else (a, b)
    if not (re.search(r"\buses? ", old.text) and re.search(r"\bnow uses? ", new.text)):
        return None
    ours, theirs = (weighty(_opening(claim) - claim.subject) for claim in (a, b))
    has_purpose = any(" for " in claim.text for claim in (a, b))
    if not (ours - b.terms and theirs - a.terms) or (has_purpose and not ours & theirs):
        return None
    return Clash(f"{a.spelled(ours - theirs)} against {b.spelled(theirs - ours)}", False)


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
    if claim.announces and (aside := re.search(_FORMER_VALUE, claim.text)):
        left |= Claim.of_text(aside[1]).content.keys()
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


def _identifiers_differ(a: Claim, b: Claim) -> bool:
    return bool(a.identifiers and b.identifiers) and a.identifiers != b.identifiers


@cache
def _alternatives() -> dict[str, frozenset[str]]:
    return {term: family for family in map(stems, lexicon.ALTERNATIVES) for term in family}


def has_alternatives(term: str) -> bool:
    return term in _alternatives()


def may_outdate(news: Claim, other: Claim) -> bool:
    """Whether `news`, if it is the later one, might replace `other`. Far looser than `clash`."""
    if _identifiers_differ(news, other):
        return False
    if news.subject and news.subject == other.subject:
        return bool(own_terms(other, news))
    if not news.announces:
        return False
    ours, theirs = _amounts(news), _amounts(other)
    is_recounted = theirs - ours and _measures(news, ours) & _measures(other, theirs)
    return bool(is_recounted or weighty(left_behind(news)) & other.terms)
