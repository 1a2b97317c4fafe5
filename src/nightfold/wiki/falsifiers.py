"""Whether a falsifier names something to look for."""

from __future__ import annotations

import re

from nightfold.insights.gist import gist
from nightfold.memory.compare import Relation, compare

# A falsifier made of these alone says only that the claim would be false.
_EMPTY = (
    "a above an be claim does false hold if is it n na no none not nothing of opposite otherwise "
    "out see seen so statement tbd that the this to todo true turns unknown untrue was were "
    "would wrong"
)
_ORDERING = ("before", "after", "than")


def lack_of(claim: str, falsifier: str) -> str | None:
    """Return what the claim lacks, if the falsifier is none or only says the claim again."""
    if not _words(falsifier):
        return "a falsifier: what would be seen if it were false"
    return (
        None if _differs(claim, falsifier) else "a falsifier that does more than repeat the claim"
    )


def _differs(claim: str, falsifier: str) -> bool:
    ours, theirs = gist(claim), gist(falsifier)
    said, seen = _words(claim), _words(falsifier)
    # A gist leaves out light verbs, and "keeps" in the place of "drops" is all the difference.
    replaces = ours.terms - theirs.terms and {w[:4] for w in seen} - {w[:4] for w in said}
    is_reordered = said != seen and sorted(said) == sorted(seen)
    return bool(
        theirs.terms - ours.terms - gist(_EMPTY).terms
        or replaces
        or bool(ours.denials) != bool(theirs.denials)
        or (is_reordered and any(word in said for word in _ORDERING))
        or compare(ours.claim, theirs.claim).relation is Relation.CONFLICT
    )


def _words(text: str) -> list[str]:
    empty = _EMPTY.split()
    return [word for word in re.findall(r"\w+", text.casefold()) if word not in empty]
