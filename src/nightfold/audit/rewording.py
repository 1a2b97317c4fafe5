"""The guard's audit, which excuses a faithful rewording. The gate never uses it.

An excuse hides a loss for good, so `compare` has to agree and nothing exact may have changed.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from nightfold.audit.comparison import audit
from nightfold.audit.differences import Audit, Difference
from nightfold.audit.loading import Sight
from nightfold.audit.statements import LABELS
from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.compare.clashes import own_terms, weighty
from nightfold.memory.compare.words import Role
from nightfold.memory.entries import STATEMENTS, Entry, Kind
from nightfold.memory.snapshot import Snapshot

_PROSE = STATEMENTS - {Kind.CODE}
_CANDIDATES = 8
_RAREST = 6  # terms of an entry that are looked up
_COMMON = 100  # a term in more entries than this finds none
_NEGATIONS = (Role.NEGATION, Role.LATE_NEGATION)


def lenient_audit(before: Snapshot, after: Snapshot) -> Audit:
    """As `audit`, without rewordings, and without the archive, which its owner may clear out."""
    is_archived = before.layout.is_archived
    found = [d for d in audit(before, after).differences if not is_archived(d.entry.path)]
    successors = _Successors(before, after, found)
    excused = {d: heir for d in found if (heir := successors.of(d))}
    heirs = set(excused.values())
    return Audit(
        tuple(d for d in found if d not in excused and not (d.kind == "added" and d.entry in heirs))
    )


class _Successors:
    """The entries of AFTER that may say what a lost one did."""

    def __init__(self, before: Snapshot, after: Snapshot, found: list[Difference]) -> None:
        self._before, self._after = before, after
        self._written = {d.became or d.entry for d in found if d.became or d.kind == "added"}
        self._was, self._now = (Sight(side, lambda text, _: text) for side in (before, after))

    def of(self, difference: Difference) -> Entry | None:
        entry, became = difference.entry, difference.became
        was_displaced = became is not None and became.key == entry.key
        if difference.kind not in ("dropped", "altered") or was_displaced:
            return None
        if became and entry.kind in LABELS and became.kind in LABELS:
            return became if entry.body.strip("*_: ") == became.body.strip("*_: ") else None
        if entry.kind not in _PROSE:
            return None
        old = Claim.of(entry)
        has_to_load = difference.rule and self._was.loads(entry)
        for new in self._candidates(old):
            assert new.entry
            is_seen = not has_to_load or self._now.loads(new.entry)
            if is_seen and _is_faithful(old, new) and self._takes_over(difference, old, new):
                return new.entry
        return None

    def _takes_over(self, difference: Difference, old: Claim, new: Claim) -> bool:
        """An entry that was there before only stands in for a sure repeat that was dropped."""
        verdict = compare(new, old)
        if verdict.relation not in (Relation.SAME, Relation.CONTAINS):
            return False
        if new.entry in self._written:
            return True
        is_log = self._before.layout.is_log(difference.entry.path)
        return verdict.sure and difference.kind == "dropped" and not is_log

    def _candidates(self, old: Claim) -> Iterator[Claim]:
        holders = sorted((self._holders.get(term, []) for term in sorted(old.terms)), key=len)
        rarest = [some for some in holders if 0 < len(some) <= _COMMON][:_RAREST]
        votes = Counter(claim for some in rarest for claim in some)
        return (claim for claim, _ in votes.most_common(_CANDIDATES))

    @cached_property
    def _holders(self) -> dict[str, list[Claim]]:
        changed = set(self._before.changed_paths(self._after))
        paths = (path for path in self._after.paths if path in changed)
        holders = defaultdict(list)
        for document in filter(None, map(self._after.document, paths)):
            for claim in (Claim.of(e) for e in document.entries if e.kind in _PROSE):
                for term in claim.terms:
                    holders[term].append(claim)
        return holders


def _is_faithful(old: Claim, new: Claim) -> bool:
    """Whether `new` keeps every number, path, negation, condition and weighty word of `old`."""
    numbers = iter(_numbers(new))
    return (
        not weighty(own_terms(old, new))
        and all(number in numbers for number in _numbers(old))  # in the same order
        and _paths(old) <= _paths(new)
        and old.conditions <= new.conditions
        and old.denied == new.denied & old.content.keys()
        and _keeps_negations(old, new)
        and _is_under_ban(old) == _is_under_ban(new)
    )


def _keeps_negations(old: Claim, new: Claim) -> bool:
    """A further negation has to come with something further to deny."""
    more = _negations(new) - _negations(old)
    return more == 0 or (more > 0 and bool(new.denied - old.content.keys()))


def _numbers(claim: Claim) -> list[str]:
    """Taken from the text itself, since a claim sets the dates of writing aside."""
    return re.findall(r"(?:[<>≤≥]=? ?|(?<![\w-])-)?\d++(?:[.,:/-]\d++)*+%?", claim.text)


def _paths(claim: Claim) -> Counter[str]:
    """Paths, and the words of code, where case and every sign count."""
    code = " ".join(claim.text.split("`")[1::2]).split()
    tokens = (token.rstrip(".") for token in re.findall(r"[\w~./\\-]+", claim.text))
    paths = [token for token in tokens if re.search(r"\w[/\\.]\w|^[~.]*/\w", token)]
    counts = Counter[str](paths)
    counts |= Counter(word for word in code if not re.fullmatch(r"[\w-]+", word))
    return counts


def _negations(claim: Claim) -> int:
    return sum(word.role in _NEGATIONS for word in claim.words)


def _is_under_ban(claim: Claim) -> bool:
    labels = claim.entry.parents[-1:] if claim.entry else ()
    return any(_negations(Claim.of(label)) for label in labels)
