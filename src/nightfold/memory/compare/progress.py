"""An old state beside a new one, in other words: what was lacking is there, or has a new name.

Such claims share little but their subject, so none of these matches is ever sure.
"""

from __future__ import annotations

import re

from nightfold.memory.compare import lexicon
from nightfold.memory.compare.claims import Claim
from nightfold.memory.compare.words import stems, terms_of

_MADE = r"(?:implemented|configured|set up|supported|enabled|built|written|done|fixed|in place)"
_THING = r"([\w`./-]+(?: [\w`./-]+){0,4}?)"
_LACKING = (
    rf"(?i)\W*(?:there (?:is|are) |we have )?no {_THING}"
    rf" (?:(?:is |are |has been )?{_MADE}|exists?|yet)(?: yet)?\W*(?:$|[,;(—]|- )"
    rf"|\W*{_THING}[*:]* (?:(?:is|are|has|have) )?(?:still )?(?:not (?:yet )?(?:been )?{_MADE}"
    r"|does not exist|missing|unresolved|unimplemented|pending|broken)(?: yet)?\W*(?:$|[,;(—]|- )"
)
_UNDONE = (
    r"(?i)\b(?:no|not|never|missing|unresolved|unimplemented|pending|broken|todo|planned|needs?"
    r"|needed|will|would|should|must|blocked|if|when|once)\b|n't|❌|\[ \]"
)
_NAME = r"`([^`\s]+)`"
_RENAMED = (
    rf"(?i)\brenamed (?:[\w-]+ ){{0,3}}?{_NAME} (?:to|→|->) {_NAME}"
    rf"|{_NAME} (?:was |is |has been )?renamed (?:to|→|->) {_NAME}"
)
_REMOVED = r"(?i)\W*(?:we )?(?:removed|dropped|uninstalled|no longer use) ([\w`.-]+)(?:$|[;,.] )"


def overtaken(old: Claim, new: Claim) -> str | None:
    """Return why `old` cannot hold beside `new`, if so."""
    if (thing := _lacking(old)) and _describes(new, thing):
        return f"one says that {old.spelled(thing)} is lacking, and the other that it is there"
    if (names := renaming(new)) and still_uses(old, *names):
        return f"one renames {names[0]}, which the other still names"
    if (removed := re.match(_REMOVED, new.text)) and _relies_on(old, _terms(removed[1])):
        return f"one gives up {removed[1]}, which the other still names"
    return None


def renaming(claim: Claim) -> tuple[str, str] | None:
    """Return the old and the new name, if the claim reports a renaming."""
    found = re.search(_RENAMED, claim.text) if "enamed" in claim.text else None
    # A name that was changed "in" one file lives on in the others.
    if found and not claim.text.startswith(" in ", found.end()):
        old, new = (name.removesuffix("()") for name in found.groups() if name)
        return old, new
    return None


def upgraded(claim: Claim) -> frozenset[str]:
    """Return the platforms that the claim reports an upgrade or a downgrade of."""
    is_news = "graded " in claim.text or "umped " in claim.text
    return claim.terms & stems(lexicon.PLATFORMS) if is_news else frozenset()


def still_uses(claim: Claim, old: str, new: str) -> bool:
    if f"`{old}" not in claim.text or _mentions(claim, new):
        return False
    return _mentions(claim, old) and not claim.announces and not claim.denied & _terms(old)


def _mentions(claim: Claim, name: str) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", claim.text) is not None


def _lacking(claim: Claim) -> frozenset[str]:
    found = re.match(_LACKING, claim.text)
    return _terms(found[1] or found[2]) if found else frozenset()


def _describes(claim: Claim, thing: frozenset[str]) -> bool:
    """Whether the claim opens with the thing, and speaks of it as there and working."""
    opening = set([term for term in claim.content if term not in ("add", "fix")][: len(thing)])
    is_telling = len(thing) > 1 or re.search(rf"(?i)\b{_MADE}", claim.text[:40])
    return bool(is_telling) and opening == thing and not re.search(_UNDONE, claim.text)


def _relies_on(claim: Claim, thing: frozenset[str]) -> bool:
    if not thing <= claim.terms - claim.denied or thing & stems(lexicon.LIGHT):
        return False
    return (
        not claim.announces
        and re.search(r"(?i)\b(?:uses?|used|runs? on)\b", claim.text) is not None
    )


def _terms(text: str) -> frozenset[str]:
    return frozenset(term for chunk in text.split() for term in terms_of(chunk))
