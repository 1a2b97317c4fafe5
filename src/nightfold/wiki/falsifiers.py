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


def lack_of(claim: str, falsifier: str) -> str | None:
    """Return what the claim lacks, if the falsifier is none or only says the claim again."""
    words = re.findall(r"\w+", falsifier.casefold())
    if not set(words) - set(_EMPTY.split()):
        return "a falsifier: what would be seen if it were false"
    ours, theirs = gist(claim), gist(falsifier)
    adds = theirs.terms - ours.terms - gist(_EMPTY).terms
    turns = bool(ours.denials) != bool(theirs.denials)
    if adds or turns or compare(ours.claim, theirs.claim).relation is Relation.CONFLICT:
        return None
    return "a falsifier that does more than repeat the claim"
