"""Guess which new statement an old one became. A guess names a loss and never excuses one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from nightfold.audit.statements import Statement
from nightfold.audit.wording import likeness

ALIKE = 0.5  # the share of words that makes a pair
_SAME_SPOT = 0.35  # what it adds to follow the same block under the same labels
_SAME_PLACE = 0.05
_RAREST = 12  # words of a statement that are looked up
_COMMON = 24  # a word in more statements than this finds none
_CANDIDATES = 6


def pair_up(old: Sequence[Statement], new: Sequence[Statement]) -> dict[Statement, Statement]:
    """Return likely pairs, each statement in at most one."""
    if not old or not new:
        return {}
    holders: dict[str, list[int]] = defaultdict(list)
    for number, statement in enumerate(new):
        for word in statement.words:
            holders[word].append(number)
    spots = {each.spot: number for number, each in enumerate(new)}
    scored = []
    for first, statement in enumerate(old):
        beside = spots.get(statement.spot)
        for second in {*_sharing_words(statement, holders), beside}:
            if second is not None and (score := _score(statement, new[second])) >= ALIKE:
                scored.append((-score, first, second))
    pairs: dict[Statement, Statement] = {}
    taken: set[int] = set()
    for _, first, second in sorted(scored):
        if old[first] not in pairs and second not in taken:
            pairs[old[first]] = new[second]
            taken.add(second)
    return pairs


def _sharing_words(statement: Statement, holders: dict[str, list[int]]) -> list[int]:
    rarest = sorted((len(holders[word]), word) for word in statement.words if word in holders)
    found = Counter(
        n for count, word in rarest[:_RAREST] if count <= _COMMON for n in holders[word]
    )
    return [number for number, _ in found.most_common(_CANDIDATES)]


def _score(old: Statement, new: Statement) -> float:
    score = likeness(old.words, new.words)
    if old.place == new.place:
        score += _SAME_SPOT if old.follows and old.follows == new.follows else _SAME_PLACE
    return score
