"""Decide how two claims relate. Only the same words in the same order are ever sure to agree."""

from __future__ import annotations

import re
from enum import StrEnum

import msgspec
from msgspec.structs import replace

from nightfold.memory.compare import lexicon
from nightfold.memory.compare.claims import Claim
from nightfold.memory.compare.clashes import clash, has_alternatives, own_terms, weighty
from nightfold.memory.compare.words import CONTENT, Role, stems

SELF_CONTAINED = 4  # terms; a shorter claim takes its subject from its headings
REWORDED = 4  # shared terms for each one that a rewording may drop
ANCHOR = 2  # terms that a shared path or command is worth

_JOINTS = frozenset({"and", ",", ";", ".", "—", "，", "。", "；"})


class Relation(StrEnum):
    SAME = "same"
    CONTAINS = "contains"  # the first says all that the second does, and more
    CONTAINED = "contained"
    CONFLICT = "conflict"
    DIFFERENT = "different"


class Verdict(msgspec.Struct, frozen=True):
    relation: Relation
    sure: bool  # enough to merge or supersede; anything less is a finding at most
    why: str

    @property
    def agrees(self) -> bool:
        """Whether one claim repeats the other, in whole or in part."""
        return self.relation in (Relation.SAME, Relation.CONTAINS, Relation.CONTAINED)


def compare(a: Claim, b: Claim) -> Verdict:
    """Return how `a` relates to `b`. Swapping them only swaps `CONTAINS` and `CONTAINED`."""
    verdict = _by_words(a, b)
    if verdict.relation is Relation.DIFFERENT:
        return verdict
    ours, theirs = a.scope - b.scope - b.terms, b.scope - a.scope - a.terms
    if not (ours or theirs):
        return verdict
    scopes = stems(lexicon.SCOPES)
    is_fragment = len(a.terms & b.terms) < _self_contained(a, b, verdict)
    if ours and theirs and (is_fragment or (ours & scopes and theirs & scopes)):
        return _different("they stand under different headings")
    return replace(verdict, sure=False)


def _self_contained(a: Claim, b: Claim, verdict: Verdict) -> int:
    """Return how many terms two claims must share to need no heading for their subject."""
    if verdict.agrees:
        return SELF_CONTAINED
    return 1 if a.announces or b.announces else SELF_CONTAINED - 1  # the value is not shared


def _by_words(a: Claim, b: Claim) -> Verdict:
    if a.terms == b.terms and a.wording == b.wording:
        return Verdict(Relation.SAME, True, "the same words")
    if found := clash(a, b):
        return Verdict(Relation.CONFLICT, found.is_exact, found.why)
    shared = a.content.keys() & b.content.keys()
    if len(shared) < 2:
        return _different("they have little in common")
    if bool(a.denied & shared) != bool(b.denied & shared):
        return _different("only one has a negation")
    if _name_other_things(a, b) or _differ_in_signs(a, b):
        return _different("they have different subjects")
    covers_b, covers_a = _covers(a, b), _covers(b, a)
    if (covers_a or covers_b) and _swaps_roles(a, b):
        return _different("the same things play different parts")
    if _goes_on(a, b) or _goes_on(b, a):
        relation = Relation.CONTAINS if _goes_on(a, b) else Relation.CONTAINED
        return Verdict(relation, True, "one has the other's words, and goes on")
    if covers_a and covers_b:
        return Verdict(Relation.SAME, False, "the same in other words")
    if covers_a or covers_b:
        relation = Relation.CONTAINS if covers_b else Relation.CONTAINED
        return Verdict(relation, False, "one says what the other does, and more")
    return _different("each says something of its own")


def _name_other_things(a: Claim, b: Claim) -> bool:
    """Whether they are two of a kind: one template, filled in with another word."""
    if a.subject & b.subject and a.subject - b.subject and b.subject - a.subject:
        return True
    ours, theirs = own_terms(a, b), own_terms(b, a)
    if len(a.content) != len(b.content) or not weighty(ours | theirs):
        return False
    is_swapped = sum(x != y for x, y in zip(a.content, b.content, strict=True)) <= 2
    return is_swapped and bool(ours and theirs) and not _is_one_field_reworded(a, b)


def _is_one_field_reworded(a: Claim, b: Claim) -> bool:
    """Whether a long statement about one subject has just one common word for another."""
    odd = [(a.content | b.content)[term] for term in a.content.keys() ^ b.content.keys()]
    is_common = all(
        word.role is Role.PLAIN and word.written.islower() and not has_alternatives(word.stem)
        for word in odd
    )
    is_labelled = all(":" in claim.text for claim in (a, b)) and len(a.subject & b.subject) > 1
    return is_labelled and is_common and len(odd) == 2 and len(a.content) > 6


def _differ_in_signs(a: Claim, b: Claim) -> bool:
    """Whether all that sets them apart is an operator or a letter: `<` and `>`, plan A and B."""
    if len(a.content.keys() ^ b.content.keys()) > 2 or len(a.wording) != len(b.wording):
        return False
    odd = {
        sign for two in zip(a.wording, b.wording, strict=True) if two[0] != two[1] for sign in two
    }
    return all(len(sign) == 1 for sign in odd) and bool(odd - set(",;:.!—–-()'\"*"))


def _covers(whole: Claim, part: Claim) -> bool:
    """Whether `whole` has every literal of `part`, and nearly every other term."""
    missing, added = weighty(own_terms(part, whole)), weighty(own_terms(whole, part))
    shared = len(whole.content.keys() & part.content.keys())
    if own_terms(part, whole) & part.literals or missing & stems(lexicon.SCOPES):
        return False
    if whole.conditions != part.conditions and not missing and len(added) < 2:
        return False
    if not missing:
        return shared * REWORDED >= len(added)
    is_other_subject = missing & part.subject and added & whole.subject
    is_other_opening = next(iter(part.content)) in missing and next(iter(whole.content)) in added
    # A path or a command that both give vouches for the subject, so the words may stray further.
    weight = shared + ANCHOR * bool(whole.anchors & part.anchors)
    # One other character in Chinese or Japanese spoils two pairs.
    lost = sum(1 if term.isascii() or len(term) > 2 else 0.5 for term in missing - whole.scope)
    is_close = lost * REWORDED <= weight
    return is_close and not (is_other_subject or is_other_opening)


def _goes_on(whole: Claim, part: Claim) -> bool:
    """Whether `whole` is `part`, then a new clause that takes nothing back."""
    if not part.terms < whole.terms:
        return False
    size = len(part.wording)
    if whole.wording[:size] != part.wording or len(whole.wording) <= size:
        return False
    is_unqualified = whole.conditions == part.conditions and whole.denied == part.denied
    return whole.wording[size] in _JOINTS and is_unqualified and not whole.announces


def _swaps_roles(a: Claim, b: Claim) -> bool:
    """Whether two terms change places around a third, as in "A calls B" and "B calls A"."""
    if _is_passive(a) != _is_passive(b):
        return False
    place = {term: n for n, term in enumerate(_order(b, a))}
    places = [place[term] for term in _order(a, b)]
    # Moving a phrase to the front reverses two things. Only an exchange reverses three.
    highest, second = -1, -1
    for n in places:
        if n < second:
            return True
        highest, second = (n, second) if n > highest else (highest, n)
    return False


def _is_passive(claim: Claim) -> bool:
    return re.search(r" by | (?:is|are) (?:\w+ed|run|kept|built) ", claim.text) is not None


def _order(claim: Claim, other: Claim) -> list[str]:
    """Return the terms and links that both claims have, in the order of `claim`."""
    ours, theirs = (
        dict.fromkeys(w.stem for w in one.words if w.role in CONTENT or w.role is Role.LINK)
        for one in (claim, other)
    )
    return [term for term in ours if term in theirs and term not in ("is", "are")]


def _different(why: str) -> Verdict:
    return Verdict(Relation.DIFFERENT, False, why)
